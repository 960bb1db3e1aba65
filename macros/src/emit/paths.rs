//! A path in a marker, as the steps that a `const` check follows through shapes.
//!
//! It is parsed here because `const` code is slow. A column's path may filter a list by other
//! paths, and each of those gets a check of its own.

use crdsmith_rules::SyntaxError;
use crdsmith_rules::markers::Key;
use crdsmith_rules::path::{self, Step, To};
use crdsmith_rules::verdict::{self, ScalePath};
use proc_macro2::TokenStream;
use quote::quote;

/// One walk through shapes.
pub struct Walk {
    /// The function of `asserts` that makes it: `path` also asks what is at the end, and `filter`
    /// only that the steps exist.
    pub function: &'static str,
    /// A slice of `Step`.
    pub steps: TokenStream,
}

/// The walks that check this marker's text. There is none if it is no path, or if `check` has
/// reported that it starts in the wrong place.
pub fn walks(key: Key, text: &str) -> Result<Vec<Walk>, SyntaxError> {
    let is_scale_path = |which| verdict::scale_path(which, text).is_ok();
    let steps = match key {
        Key::ColumnPath if verdict::column_path(text).is_ok() => path::column(text)?,
        Key::SelectableField if verdict::selectable_field(text, &[]).is_ok() => {
            path::selectable(text)?
        }
        Key::FieldPath if !text.is_empty() => path::field_path(text)?,
        Key::SpecPath if is_scale_path(ScalePath::Spec) => path::scale(text),
        Key::StatusPath if is_scale_path(ScalePath::Status) => path::scale(text),
        Key::SelectorPath if is_scale_path(ScalePath::Selector) => path::scale(text),
        _ => return Ok(Vec::new()),
    };
    let mut walks = Vec::new();
    add_walks(&mut walks, "path", Vec::new(), &steps);
    Ok(walks)
}

/// `taken` leads to where `steps` begin.
fn add_walks(
    walks: &mut Vec<Walk>,
    mut function: &'static str,
    mut taken: Vec<TokenStream>,
    steps: &[Step],
) {
    for step in steps {
        match &step.to {
            To::Field(name) => taken.push(quote!(__cr::Step::Field(#name))),
            To::Items => taken.push(quote!(__cr::Step::Items)),
            To::Filter(tests) => {
                taken.push(quote!(__cr::Step::Items));
                for test in tests {
                    add_walks(walks, "filter", taken.clone(), test);
                }
            }
            To::Anywhere => {
                function = "filter";
                break;
            }
        }
    }
    let steps = quote!(&[#(#taken),*]);
    walks.push(Walk { function, steps });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walks_of_column(path: &str) -> Vec<String> {
        let describe = |walk: &Walk| {
            let steps = walk.steps.to_string().replace(' ', "");
            format!("{} {}", walk.function, steps.replace("__cr::Step::", ""))
        };
        let walks = walks(Key::ColumnPath, path).unwrap();
        walks.iter().map(describe).collect()
    }

    #[test]
    fn a_filters_own_path_is_walked_from_the_item() {
        let expected = [
            r#"filter &[Field("a"),Items,Field("type")]"#,
            r#"path &[Field("a"),Items,Field("b")]"#,
        ];
        assert_eq!(walks_of_column(".a[?(@.type=='x')].b"), expected);
    }

    #[test]
    fn a_wildcard_ends_the_walk() {
        assert_eq!(walks_of_column(".a.*.b"), [r#"filter &[Field("a")]"#]);
    }
}
