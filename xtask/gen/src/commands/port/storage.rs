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

/// A kind's storage version.
pub struct Storage {
    pub version: String,
    /// Why it may be the wrong one.
    pub doubt: Option<&'static str>,
}

/// `None` for a lone version that is stored, which needs no marker.
pub fn choose(tree: &Tree, versions: &[&KubeKeys]) -> Option<Storage> {
    let names = |is_wanted: &dyn Fn(&KubeKeys) -> bool| -> BTreeSet<String> {
        let wanted = versions.iter().filter(|keys| is_wanted(keys));
        wanted.map(|keys| keys.version.clone()).collect()
    };
    let all = names(&|_| true);
    if all.len() < 2 && !versions[0].is_unstored {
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
        doubt: match certain {
            Some(_) => None,
            None if unrefused.is_empty() => Some("a CRD needs one, and no version here is stored"),
            None => Some("the source doesn't tell, and it is the newest"),
        },
    })
}

/// The last argument of each call of `merge_crds`.
fn merged_under(tree: &Tree) -> Vec<String> {
    let mut versions = Vec::new();
    for item in tree.items() {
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
