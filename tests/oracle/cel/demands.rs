//! The macro's check must never ask more of a schema than the server does, nor raise a lint that the generator does not.

use crdsmith_cel::{Access, Expect, Kind, Read, demands};
use crdsmith_gen::__private::input;
use crdsmith_rules::Problem;
use crdsmith_tests::shared_path;
use serde_json::{Value, json};

use super::findings;

fn kind(schema: &Value) -> Option<Kind> {
    Some(
        match (schema["type"].as_str()?, schema["format"].as_str()) {
            _ if schema["x-kubernetes-int-or-string"] == true => return None,
            ("boolean", _) => Kind::Bool,
            ("integer", _) => Kind::Int,
            ("number", _) => Kind::Double,
            ("string", Some("byte")) => Kind::Bytes,
            ("string", Some("date" | "date-time")) => Kind::Timestamp,
            ("string", Some("duration")) => Kind::Duration,
            ("string", _) => Kind::String,
            ("array", _) => Kind::List,
            _ if schema["additionalProperties"].is_object() => Kind::Map,
            _ => Kind::Object,
        },
    )
}

/// The schema that `read` leads to, and whether its last step is to an optional field. Null if it is unknown.
fn follow(root: &Value, read: &Read) -> Result<(Value, bool), String> {
    let mut schema = root.clone();
    let mut is_optional = false;
    for step in &read.steps {
        let found = child(&schema, &step.access);
        (schema, is_optional) = found.ok_or_else(|| format!("{step:?} leads nowhere"))?;
    }
    Ok((schema, is_optional))
}

/// One step of [`follow`], or `None` if `parent` allows no such access.
fn child(parent: &Value, access: &Access) -> Option<(Value, bool)> {
    let Some(kind) = kind(parent) else {
        return Some((Value::Null, false));
    };
    match (kind, access) {
        (Kind::Object, Access::Field(name)) => field(parent, name),
        (Kind::Map, Access::Each) => Some((json!({"type": "string"}), false)),
        (Kind::Map, _) => Some((parent["additionalProperties"].clone(), false)),
        (Kind::List, Access::Index | Access::Each) => Some((parent["items"].clone(), false)),
        _ => None,
    }
}

fn field(object: &Value, name: &str) -> Option<(Value, bool)> {
    if matches!(name, "metadata" | "kind" | "apiVersion") {
        return Some((Value::Null, false));
    }
    let field = object["properties"].get(name)?;
    let required = object["required"].as_array();
    let is_required = required.is_some_and(|names| names.contains(&json!(name)));
    Some((field.clone(), !is_required && field["default"].is_null()))
}

/// The number of unguarded reads in `source`, or a demand that `schema` does not meet.
fn judge(
    schema: &Value,
    source: &str,
    expect: Expect,
    optional_old_self: bool,
) -> Result<usize, String> {
    let found =
        demands(source, expect, optional_old_self).map_err(|errors| format!("{errors:?}"))?;
    let targets = found
        .reads
        .iter()
        .map(|read| follow(schema, read))
        .collect::<Result<Vec<_>, _>>()?;
    let kinds: Vec<_> = targets.iter().map(|(target, _)| kind(target)).collect();
    if let Some((read, kind)) = found
        .reads
        .iter()
        .zip(&kinds)
        .find(|(r, kind)| kind.is_some_and(|k| !r.kinds.contains(k)))
    {
        return Err(format!(
            "`{}` is {kind:?}, but must be {}",
            &source[read.range.clone()],
            read.kinds
        ));
    }
    for pair in &found.pairs {
        if kinds[pair.left]
            .zip(kinds[pair.right])
            .is_some_and(|(left, right)| !pair.allowed[left as usize].contains(right))
        {
            return Err(format!("{pair:?} is not met"));
        }
    }
    let unguarded = |read: &Read| read.steps.last().is_some_and(|step| !step.guarded);
    Ok(found
        .reads
        .iter()
        .zip(&targets)
        .filter(|(read, (_, optional))| *optional && unguarded(read))
        .count())
}

/// What the macro would wrongly say of the rules on `schema` itself, which the server accepts.
pub fn unmet(schema: &Value) -> Vec<String> {
    let mut wrong = Vec::new();
    for rule in schema["x-kubernetes-validations"]
        .as_array()
        .into_iter()
        .flatten()
    {
        for (key, expect) in [
            ("rule", Expect::Bool),
            ("messageExpression", Expect::String),
        ] {
            let Some(source) = rule[key].as_str() else {
                continue;
            };
            match judge(schema, source, expect, rule["optionalOldSelf"] == true) {
                Ok(lints) if lints > 0 && generator_lints(schema) < lints => {
                    wrong.push(format!("{source}: only the macro has a lint"));
                }
                Ok(_) => {}
                Err(reason) => wrong.push(format!("{source}: {reason}")),
            }
        }
    }
    wrong
}

/// How many unguarded reads the generator finds in `schema`.
fn generator_lints(schema: &Value) -> usize {
    findings(schema)
        .into_iter()
        .filter(|found| found.problem == Problem::UnguardedOptional)
        .count()
}

/// Checks the rules in and below `schema`, and counts them.
fn check_all(schema: &Value) -> usize {
    assert_eq!(unmet(schema), [""; 0]);
    let fields = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values());
    let children = fields
        .chain(schema.get("items"))
        .chain(schema.get("additionalProperties"));
    schema["x-kubernetes-validations"]
        .as_array()
        .map_or(0, Vec::len)
        + children.map(check_all).sum::<usize>()
}

#[test]
fn real_rules_meet_their_demands() {
    let Some(folder) = shared_path("corpus/crds") else {
        return;
    };
    let crds = input::read_crds(&[folder]).unwrap();
    let versions = crds.iter().flat_map(|crd| &crd.definition.spec.versions);
    let rules: usize = versions
        .map(|version| check_all(&json!(version.schema)["openAPIV3Schema"]))
        .sum();
    println!("{rules} rules");
    assert!(rules > 0);
}
