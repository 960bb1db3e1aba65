//! A path of Rust names, such as `scaling.replicas`, through the hub's structs.

use crdsmith_rules::presence::Absent;
use crdsmith_rules::text::{cut, eq};
use crdsmith_schema::shape::{Field, Item};

use super::lookup::{as_struct, field_named};

/// The fields among which a name is looked up, and the type that has them.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub(crate) item: &'static Item,
    pub(crate) fields: &'static [Field],
}

/// Where a path leads.
pub(crate) enum Reached {
    Field(Target),
    /// The scope has no field of this name.
    Missing(Scope, &'static str),
    /// It goes on through this field, which holds no struct of ours.
    Closed(&'static Field),
    /// It goes on through a type that has an error of its own.
    Unseen,
}

#[derive(Clone, Copy)]
pub(crate) struct Target {
    /// The type that has the field.
    pub(crate) owner: &'static Item,
    pub(crate) field: &'static Field,
    /// The path of the last parent on the way that may be `None`.
    pub(crate) optional_parent: Option<&'static str>,
}

impl Scope {
    pub(crate) const fn of_struct(item: &'static Item) -> Self {
        let fields = item.fields(0);
        Self { item, fields }
    }

    pub(crate) const fn follow(mut self, path: &'static str) -> Reached {
        let mut optional_parent = None;
        let mut remaining = path;
        loop {
            let (name, later) = cut(remaining, b'.');
            let Some(field) = field_named(self.fields, name) else {
                return Reached::Missing(self, name);
            };
            if later.is_empty() {
                return Reached::Field(Target {
                    owner: self.item,
                    field,
                    optional_parent,
                });
            }
            if may_be_none(field) {
                optional_parent = Some(path.split_at(path.len() - later.len() - 1).0);
            }
            self = match as_struct(field.content()) {
                Some(parent) => Self::of_struct(parent),
                None if field.content().is_unseen() => return Reached::Unseen,
                None => return Reached::Closed(field),
            };
            remaining = later;
        }
    }

    pub(crate) const fn target(self, path: &'static str) -> Option<Target> {
        match self.follow(path) {
            Reached::Field(target) => Some(target),
            _ => None,
        }
    }
}

/// Whether the server refuses an object that lacks it.
pub(crate) const fn is_required(field: &Field) -> bool {
    matches!(field.presence_of_keys().on_the_server(), Absent::Invalid)
}

/// Whether a stored object may have no value for it.
pub(crate) const fn may_be_none(field: &Field) -> bool {
    matches!(field.presence_of_keys().on_the_server(), Absent::None)
}

/// Whether every stored object that has its parent has it.
pub(crate) const fn is_always_set(field: &Field) -> bool {
    let absent = field.presence_of_keys().on_the_server();
    matches!(absent, Absent::Invalid | Absent::Defaulted(_))
}

/// What is left of `path` inside `outer`: nothing if they are one, `None` if it is elsewhere.
pub(crate) const fn below(path: &'static str, outer: &str) -> Option<&'static str> {
    if outer.is_empty() {
        return Some(path);
    }
    let Some((start, rest)) = path.split_at_checked(outer.len()) else {
        return None;
    };
    match rest.as_bytes() {
        [] if eq(start, outer) => Some(rest),
        [b'.', ..] if eq(start, outer) => Some(rest.split_at(1).1),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_inside_another_only_by_whole_names() {
        assert_eq!(below("a.b.c", "a"), Some("b.c"));
        assert_eq!(below("a.b", "a.b"), Some(""));
        assert_eq!(below("a", ""), Some("a"));
        assert_eq!(below("ab.c", "a"), None);
        assert_eq!(below("a", "a.b"), None);
    }
}
