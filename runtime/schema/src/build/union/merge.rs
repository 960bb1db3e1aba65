//! Merges alternatives: their schemas, their rules and their traces.

use crdsmith_rules::Problem;

use super::alternative::Alternative;
use super::split::{Clash, Part, Split, split};
use super::{branches, guards, int_or_string, overlap, shared};
use crate::build::draft::Draft;
use crate::openapi::{Schema, SchemaMut};
use crate::pointer::rule_pointer;
use crate::trace::{Fault, Origin};

/// How a value is matched to an alternative.
#[derive(Clone, Copy)]
pub struct Decoding<'a> {
    /// A value fits exactly one alternative, not just the first that serde finds.
    pub is_exclusive: bool,
    /// The field that names the alternative.
    pub tag: Option<&'a str>,
    /// A field that the alternative lacks is refused.
    pub denies_unknown_fields: bool,
}

/// One schema for the values of all the alternatives.
pub fn merge(mut alternatives: Vec<Alternative>, decoding: Decoding<'_>) -> Draft {
    let mut merged = Draft::default();
    if !decoding.is_exclusive {
        overlap::warn(&alternatives, &mut merged.trace);
    }
    shared::share_nulls(&mut alternatives, decoding.tag);
    shared::note_strays(&alternatives, &mut merged.trace);
    let mut rule_holder = Schema::default();
    let mut schemas = Vec::new();
    let mut origins = Vec::new();
    for Alternative {
        mut draft, origin, ..
    } in alternatives
    {
        let rule_indexes = match decoding.tag {
            Some(tag) => guards::move_rules(&mut draft.schema, tag, &mut rule_holder),
            None => Vec::new(),
        };
        merged.trace.merge(draft.trace, &rule_indexes);
        // The skeleton shows a variant's required fields as optional. The const checks have judged
        // the rule as written.
        for index in rule_indexes {
            let pointer = rule_pointer(index);
            merged.trace.lift(pointer, Problem::UnguardedOptional);
        }
        merged.is_option |= draft.is_option;
        schemas.push(draft.schema);
        origins.push(origin);
    }
    match merge_schemas(schemas, decoding) {
        Ok(Merged { schema, leak }) => {
            merged.schema = schema;
            if let Some(leak) = leak {
                merged.trace.fault(leaked(&leak, origins[leak.alternative]));
            }
        }
        Err(clash) => {
            merged.schema = Draft::any().schema;
            let origin = origins[clash.alternative];
            merged.trace.fault(conflict(&clash, origin));
        }
    }
    for rule in rule_holder.x_kubernetes_validations.into_iter().flatten() {
        merged.schema.add_rule(rule);
    }
    merged
}

struct Merged {
    schema: Schema,
    /// As in [`Split`].
    leak: Option<Clash>,
}

fn merge_schemas(schemas: Vec<Schema>, decoding: Decoding<'_>) -> Result<Merged, Clash> {
    if let Some(schema) = int_or_string::merge(&schemas) {
        return Ok(Merged { schema, leak: None });
    }
    let numbered = schemas.into_iter().enumerate();
    let parts = numbered.map(|(alternative, schema)| Part {
        alternative,
        schema,
    });
    let Split {
        mut skeleton,
        branches,
        leak,
    } = split(parts.collect(), decoding.denies_unknown_fields)?;
    branches::attach(&mut skeleton, branches, decoding.is_exclusive);
    Ok(Merged {
        schema: skeleton,
        leak,
    })
}

fn leaked(leak: &Clash, origin: Option<Origin>) -> Fault {
    let Clash { path, what, .. } = leak;
    let place = match path.as_str() {
        "" => String::new(),
        _ => format!(" at `{path}`"),
    };
    let message = format!(
        "the variants share one schema, which admits {what}{place} for another's sake, \
         and this one can't hold that"
    );
    let help = "give the fields different names, or make the enum externally tagged";
    Fault::new(Problem::AmbiguousVariant, origin, message, help)
}

fn conflict(clash: &Clash, origin: Option<Origin>) -> Fault {
    let Clash { path, what, .. } = clash;
    let mut message = format!("the variants share one schema, but they differ in {what}");
    if !path.is_empty() {
        message += &format!(" at `{path}`");
    }
    let help =
        "make them agree, give the fields different names, or make the enum externally tagged";
    Fault::new(Problem::VariantConflict, origin, message, help)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn merged(schemas: &[Value]) -> Draft {
        let alternative = |schema: &Value| Alternative {
            draft: Draft::from(serde_json::from_value::<Schema>(schema.clone()).unwrap()),
            origin: None,
            variant: None,
        };
        let decoding = Decoding {
            is_exclusive: true,
            tag: None,
            denies_unknown_fields: false,
        };
        merge(schemas.iter().map(alternative).collect(), decoding)
    }

    fn object(name: &str, field: Value) -> Value {
        json!({"type": "object", "properties": {name: field}, "required": [name]})
    }

    #[test]
    fn alternatives_of_one_key_each_need_no_more_than_one_of() {
        let text = json!({"type": "string"});
        let draft = merged(&[object("a", text.clone()), object("b", text.clone())]);
        let expected = json!({
            "type": "object",
            "properties": {"a": text, "b": text},
            "oneOf": [{"required": ["a"]}, {"required": ["b"]}],
        });
        assert_eq!(json!(draft.schema), expected);
    }

    #[test]
    fn the_skeleton_has_the_loosest_limit_and_each_branch_its_own() {
        let text = |max: i64| json!({"type": "string", "maxLength": max});
        let branch = |max: i64| json!({"properties": {"a": {"maxLength": max}}});
        let draft = merged(&[object("a", text(3)), object("a", text(5))]);
        let mut expected = object("a", text(5));
        expected["oneOf"] = json!([branch(3), branch(5)]);
        assert_eq!(json!(draft.schema), expected);
    }

    #[test]
    fn a_clash_is_told_with_its_path() {
        let list = |item: &str| object("a", json!({"type": "array", "items": {"type": item}}));
        let draft = merged(&[list("string"), list("boolean")]);
        assert_eq!(
            draft.trace.faults().next().unwrap().message,
            "the variants share one schema, but they differ in type at `.a[]`"
        );
    }
}
