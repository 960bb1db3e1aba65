//! Follows a path through a finished schema. Its twin for `const` code, which has only shapes, is
//! [`View::follow`](crate::shape::view::View::follow).

use crdsmith_rules::facts::Kind;
use crdsmith_rules::path::{Step, To};

use super::node::{Schema, SchemaExt};

/// How much of an object a path can see.
#[derive(Clone, Copy)]
pub enum Sight<'s> {
    /// Only what the schema declares, as a selectable field and a rule's `field_path` do.
    Declared,
    /// All that the server stores, as a column and the scale subresource do. That takes in unknown
    /// fields that are kept, and the fields that every resource has, whose schema this is.
    Stored(&'s Schema),
}

/// A step that leads nowhere.
pub struct DeadEnd<'s, 'p> {
    /// The step.
    pub step: &'p Step,
    /// The node that it starts from.
    pub from: &'s Schema,
    /// That node is an entry of a map, so the step may be a part of a key with a dot in it.
    pub in_map: bool,
}

/// The node that `steps` lead to, or `None` if they lead where the schema says nothing.
///
/// # Errors
///
/// The first step that leads nowhere, in the path or in one of its filters.
pub fn follow<'s, 'p>(
    start: &'s Schema,
    steps: &'p [Step],
    sight: Sight<'s>,
) -> Result<Option<&'s Schema>, DeadEnd<'s, 'p>> {
    follow_from(start, true, steps, sight)
}

fn follow_from<'s, 'p>(
    start: &'s Schema,
    starts_at_root: bool,
    steps: &'p [Step],
    sight: Sight<'s>,
) -> Result<Option<&'s Schema>, DeadEnd<'s, 'p>> {
    let mut node = start;
    let mut in_map = false;
    for (index, step) in steps.iter().enumerate() {
        let is_root = starts_at_root && index == 0;
        let is_last = index + 1 == steps.len();
        let reached = match sight {
            Sight::Declared => declared(node, &step.to, is_last),
            Sight::Stored(resource) => {
                let resource = (is_root || node.is_embedded()).then_some(resource);
                stored(node, &step.to, resource)
            }
        };
        let next = match reached {
            Reached::Node(next) => next,
            Reached::Unknown => return Ok(None),
            Reached::Nothing => {
                return Err(DeadEnd {
                    step,
                    from: node,
                    in_map,
                });
            }
        };
        // A filter may test what is stored and not declared, so only this sight can judge it.
        if let To::Filter(tests) = &step.to
            && let Sight::Stored(_) = sight
        {
            for test in tests {
                follow_from(next, false, test, sight)?;
            }
        }
        in_map = node.kind() == Kind::Map;
        node = next;
    }
    Ok(Some(node))
}

/// Where one step leads.
enum Reached<'s> {
    Node(&'s Schema),
    Unknown,
    Nothing,
}

fn declared<'s>(node: &'s Schema, to: &To, is_last: bool) -> Reached<'s> {
    let is_map = node.fields().next().is_none() && node.additional_properties.is_some();
    let next = match to {
        To::Anywhere => return Reached::Unknown,
        To::Field(_) if is_map => node.values(),
        To::Field(name) => node.field(name),
        To::Items | To::Filter(_) => node.items(),
    };
    match next {
        Some(next) => Reached::Node(next),
        None if is_map && is_last => Reached::Unknown,
        None => Reached::Nothing,
    }
}

/// `resource` has the fields that `node` has without declaring them.
fn stored<'s>(node: &'s Schema, to: &To, resource: Option<&'s Schema>) -> Reached<'s> {
    let is_scalar = matches!(
        node.kind(),
        Kind::String | Kind::Integer | Kind::Number | Kind::Boolean
    );
    let keeps_anything = node.preserves_unknown() && !is_scalar;
    match to {
        To::Anywhere => Reached::Unknown,
        To::Field(name) => {
            let implicit = resource.and_then(|resource| resource.field(name));
            match implicit.or(node.child(name)) {
                Some(next) => Reached::Node(next),
                None if keeps_anything || node.additional_properties.is_some() => Reached::Unknown,
                None => Reached::Nothing,
            }
        }
        To::Items | To::Filter(_) => match node.items() {
            Some(_) if keeps_anything => Reached::Unknown,
            Some(items) => Reached::Node(items),
            None if node.kind().is_open() => Reached::Unknown,
            None => Reached::Nothing,
        },
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn schema(json: Value) -> Schema {
        serde_json::from_value(json).unwrap()
    }

    /// The type that the path ends at, `?` if the schema doesn't say, or the step that fails.
    fn end(path: &str, sight: Sight<'_>) -> String {
        let port = json!({"type": "object", "properties": {"number": {"type": "integer"}}});
        let root = schema(json!({"type": "object", "properties": {
            "ports": {"type": "array", "items": port},
            "labels": {"type": "object", "additionalProperties": {"type": "string"}},
            "extra": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
        }}));
        let steps = crdsmith_rules::path::column(path).unwrap();
        match follow(&root, &steps, sight) {
            Ok(Some(node)) => node.type_.clone().unwrap(),
            Ok(None) => "?".to_owned(),
            Err(dead_end) => format!("no {}", &path[dead_end.step.range.clone()]),
        }
    }

    #[test]
    fn a_stored_object_has_more_than_its_schema_declares() {
        let resource = schema(json!({"properties": {"kind": {"type": "string"}}}));
        let cases = [
            (".ports[0].number", "integer", "integer"),
            (".labels.tier", "string", "string"),
            (".ports[0].name", "no name", "no name"),
            (".kind", "no kind", "string"),
            (".ports[0].kind", "no kind", "no kind"),
            (".extra.any", "no any", "?"),
            (".ports[?(@.name==1)].number", "integer", "no name"),
        ];
        for (path, declared, stored) in cases {
            assert_eq!(end(path, Sight::Declared), declared, "{path}");
            assert_eq!(end(path, Sight::Stored(&resource)), stored, "{path}");
        }
    }
}
