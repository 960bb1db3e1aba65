//! Takes out the attributes that only the old derives read, and keeps what else they held.

use syn::Attribute;
use syn::spanned::Spanned;

use super::entries::{Entry, comments_in, entries_in, source_of};
use super::plan::{Edit, Note, Plan};

/// Those that no derive reads any more.
const OF_THE_SCHEMA: [&str; 2] = ["schemars", "x_kube"];
/// Those that a derive named `Validate` may still read.
const OF_VALIDATORS: [&str; 2] = ["validate", "garde"];

/// What becomes of the attributes of a type, a variant or a field.
pub struct Fate<'a> {
    pub attributes: &'a [Attribute],
    /// The lines to put among them.
    pub lines: String,
    /// The entries that never reached the CRD.
    pub unreached: Vec<Entry>,
    /// Whether the type derives `Validate`.
    pub is_validated: bool,
}

impl Fate<'_> {
    pub fn add_to(mut self, plan: &mut Plan) {
        for attribute in self.attributes {
            if self.is_removed(attribute) {
                let lines = comments_in(attribute) + &self.remainder(attribute) + &self.lines;
                plan.edits
                    .push(Edit::Replace(attribute.span().byte_range(), lines));
                self.lines.clear();
            }
            plan.notes.extend(self.note(attribute));
        }
        let first = self.attributes.iter().find(|it| !it.path().is_ident("doc"));
        if let Some(first) = first.filter(|_| !self.lines.is_empty()) {
            let start = first.span().byte_range().start;
            plan.edits.push(Edit::Replace(start..start, self.lines));
        }
    }

    fn is_removed(&self, attribute: &Attribute) -> bool {
        let is_among = |names: [&str; 2]| names.iter().any(|name| attribute.path().is_ident(name));
        is_among(OF_THE_SCHEMA) || (is_among(OF_VALIDATORS) && !self.is_validated)
    }

    /// What the CRD never had of an attribute that goes, as a comment.
    fn remainder(&self, attribute: &Attribute) -> String {
        let on_one_line = |entry: &Entry| {
            let text = entry.span.source_text().unwrap_or_default();
            Vec::from_iter(text.lines().map(str::trim)).join(" ")
        };
        let texts = Vec::from_iter(self.unreached_in(attribute).iter().map(on_one_line));
        if texts.is_empty() {
            return String::new();
        }
        format!(
            "// #[{}({})]\n",
            source_of(attribute.path()),
            texts.join(", ")
        )
    }

    fn unreached_in(&self, attribute: &Attribute) -> Vec<Entry> {
        let is_unreached =
            |entry: &Entry| self.unreached.iter().any(|it| it.range() == entry.range());
        entries_in(attribute)
            .into_iter()
            .filter(is_unreached)
            .collect()
    }

    fn note(&self, attribute: &Attribute) -> Option<Note> {
        let unreached = self.unreached_in(attribute);
        let keys = Vec::from_iter(unreached.iter().map(|entry| entry.key.as_str())).join("`, `");
        let help = if self.is_removed(attribute) {
            "nothing reads it, so it is a comment now; a marker would have the server check it"
        } else {
            "it stays for `Validate`; a marker would have the server check it too"
        };
        Some(Note {
            span: unreached.first()?.span,
            message: format!("this never reached the CRD, so it is no marker: `{keys}`"),
            help,
        })
    }
}
