//! Which of a kind's versions is stored.
//!
//! To kube-derive each is, unless it says otherwise, and `merge_crds` then has the last word.

use std::collections::BTreeSet;

use kube::core::Version;
use proc_macro2::TokenTree;
use quote::ToTokens;

use super::entries::{each_level, entries};
use super::kube_keys::KubeKeys;
use super::tree::Tree;

/// The storage version of a kind that has several.
pub struct Storage {
    pub version: String,
    /// The source doesn't tell, and it is merely the newest that may be.
    pub is_a_guess: bool,
}

/// `None` for a lone version, which needs no marker.
pub fn choose(tree: &Tree, versions: &[&KubeKeys]) -> Option<Storage> {
    let names = |is_wanted: &dyn Fn(&KubeKeys) -> bool| -> BTreeSet<String> {
        let wanted = versions.iter().filter(|keys| is_wanted(keys));
        wanted.map(|keys| keys.version.clone()).collect()
    };
    let all = names(&|_| true);
    if all.len() < 2 {
        return None;
    }
    let merged = merged_under(tree);
    let named = names(&|keys| merged.contains(&keys.version));
    let unrefused = names(&|keys| !keys.is_unstored);
    let mut opinions = [&unrefused, &named].into_iter();
    let certain = opinions.find(|names| names.len() == 1);
    let candidates = certain.unwrap_or(if unrefused.is_empty() {
        &all
    } else {
        &unrefused
    });
    let newest = candidates
        .iter()
        .max_by_key(|name| Version::parse(name).priority())?;
    Some(Storage {
        version: newest.clone(),
        is_a_guess: certain.is_none(),
    })
}

/// The last argument of each call of `merge_crds`.
fn merged_under(tree: &Tree) -> Vec<String> {
    let mut versions = Vec::new();
    for item in tree.modules.iter().flat_map(|module| &module.items) {
        each_level(item.to_token_stream(), &mut |level| {
            for pair in level.windows(2) {
                if let [TokenTree::Ident(name), TokenTree::Group(arguments)] = pair
                    && name == "merge_crds"
                {
                    versions.extend(entries(arguments.stream()).pop().map(|last| last.key));
                }
            }
        });
    }
    versions
}
