//! Several alternatives in one structural schema.
//!
//! The server wants every field and its type declared once, outside `oneOf`, whose branches may only constrain values.
//! So the alternatives are split into one skeleton that has all their fields, and a branch each for what they ask.

use std::collections::{BTreeMap, BTreeSet};

use crdsmith_rules::Problem;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSON, JSONSchemaProps, JSONSchemaPropsOrArray, ValidationRule,
};

use super::describe::same_but_for_docs;
use super::node::{Node, add_rule, constrain, items, require};
use crate::openapi::Keywords;
use crate::trace::{Fault, Origin, Trace};
use crdsmith_rules::markers::{Merge, Spec, TABLE};

type Schema = JSONSchemaProps;

pub struct Alternative {
    pub node: Node,
    pub origin: Option<Origin>,
}

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// A value fits exactly one alternative, not just the first that serde finds.
    pub exclusive: bool,
    /// The property that names the alternative.
    pub tag: Option<&'a str>,
    /// Decoding refuses a field that the alternative lacks.
    pub strict: bool,
}

/// Why two alternatives can't share a schema: the later one's index, the path from the top, and what differs there.
struct Clash {
    index: usize,
    path: String,
    what: &'static str,
}

pub fn merge(alternatives: Vec<Alternative>, rules: Rules<'_>) -> Node {
    let (mut trace, mut guarded) = (Trace::default(), Schema::default());
    let (mut schemas, mut origins, mut option) = (Vec::new(), Vec::new(), false);
    for Alternative { mut node, origin } in alternatives {
        let indexes = rules
            .tag
            .map(|tag| guard_rules(&mut node.schema, tag, &mut guarded))
            .unwrap_or_default();
        trace.merge(node.trace, &indexes);
        // The skeleton shows a variant's required fields as optional. The const checks have judged the rule as written.
        for index in indexes {
            trace.lift(
                format!("/x-kubernetes-validations/{index}"),
                Problem::UnguardedOptional,
            );
        }
        option |= node.option;
        origins.push(origin);
        schemas.push(node.schema);
    }
    let merged = match int_or_string(&schemas) {
        Some(schema) => Ok(schema),
        None => split(schemas.into_iter().enumerate().collect(), rules.strict).map(
            |(mut skeleton, branches)| {
                attach(&mut skeleton, branches, rules.exclusive);
                skeleton
            },
        ),
    };
    let mut schema = merged.unwrap_or_else(|Clash { index, path, what }| {
        let place = if path.is_empty() {
            String::new()
        } else {
            format!(" at `{path}`")
        };
        let message = format!("the variants share one schema, but they differ in {what}{place}");
        let help =
            "make them agree, give the fields different names, or make the enum externally tagged";
        trace.fault(Fault::new(
            Problem::VariantConflict,
            origins[index],
            message,
            help,
        ));
        Node::any().schema
    });
    guarded
        .x_kubernetes_validations
        .into_iter()
        .flatten()
        .for_each(|rule| _ = add_rule(&mut schema, rule));
    Node {
        schema,
        option,
        trace,
    }
}

/// A branch can't hold rules, so a variant's own go on the whole, where they first ask whether it is that variant.
fn guard_rules(variant: &mut Schema, tag: &str, whole: &mut Schema) -> Vec<usize> {
    let name = variant
        .properties
        .as_ref()
        .and_then(|properties| properties.get(tag)?.enum_.as_ref()?.first());
    let (Some(JSON(name)), Some(tag)) = (name.cloned(), crdsmith_cel::escape(tag)) else {
        return Vec::new();
    };
    let rules = variant
        .x_kubernetes_validations
        .take()
        .into_iter()
        .flatten();
    let guard = |mut rule: ValidationRule| {
        rule.message
            .get_or_insert_with(|| format!("failed rule: {}", rule.rule.trim()));
        // The line break ends a comment that the rule may end in.
        let end = if rule.rule.contains("//") { "\n" } else { "" };
        let was_other = rule.optional_old_self != Some(true) && rule.rule.contains("oldSelf");
        let old = if was_other {
            format!(" || oldSelf.{tag} != {name}")
        } else {
            String::new()
        };
        rule.rule = format!("self.{tag} != {name}{old} || ({}{end})", rule.rule);
        add_rule(whole, rule)
    };
    rules.map(guard).collect()
}

/// Integers beside strings: the one mix of types that the server has a form for.
fn int_or_string(schemas: &[Schema]) -> Option<Schema> {
    let is = |schema: &Schema, name: &str| schema.type_.as_deref() == Some(name);
    let (integers, strings): (Vec<&Schema>, Vec<&Schema>) =
        schemas.iter().partition(|schema| is(schema, "integer"));
    let ([integer], [_, ..]) = (integers.as_slice(), strings.as_slice()) else {
        return None;
    };
    let is_plain =
        |schema: &&Schema| schema.x_kubernetes_validations.is_none() && schema.default.is_none();
    if !strings
        .iter()
        .all(|schema| is(schema, "string") && is_plain(schema))
        || !is_plain(integer)
    {
        return None;
    }
    // Each constraint binds only values of its own type, but `enum` would bind both, so it becomes a pattern.
    let mut branches: Vec<Schema> = strings
        .iter()
        .map(|string| take_constraints(&mut (*string).clone()))
        .collect();
    for branch in &mut branches {
        let Some(members) = branch.enum_.take() else {
            continue;
        };
        let quote = |c: char| {
            if c.is_ascii_punctuation() {
                format!("\\x{:02x}", c as u8)
            } else {
                c.to_string()
            }
        };
        let names = members
            .iter()
            .filter_map(|member| member.0.as_str())
            .map(|name| name.chars().map(quote).collect());
        branch.pattern = Some(format!("^({})$", names.collect::<Vec<String>>().join("|")));
    }
    let mut schema = take_constraints(&mut (*integer).clone());
    schema.format = None;
    if let Some(members) = schema.enum_.take() {
        let exactly = |JSON(value): &JSON| Schema {
            minimum: value.as_f64(),
            maximum: value.as_f64(),
            ..Schema::default()
        };
        constrain(
            &mut schema,
            Schema {
                any_of: Some(members.iter().map(exactly).collect()),
                ..Schema::default()
            },
        );
    }
    match <[Schema; 1]>::try_from(branches) {
        Ok([only]) => {
            (schema.pattern, schema.min_length, schema.max_length) =
                (only.pattern, only.min_length, only.max_length)
        }
        Err(branches) => constrain(
            &mut schema,
            Schema {
                any_of: Some(branches),
                ..Schema::default()
            },
        ),
    }
    schema.any_of = Some(vec![
        Node::of_type("integer").schema,
        Node::of_type("string").schema,
    ]);
    schema.x_kubernetes_int_or_string = Some(true);
    Some(schema)
}

/// The skeleton, and a branch for each of `schemas`, which come with their alternatives' indexes.
fn split(mut schemas: Vec<(usize, Schema)>, strict: bool) -> Result<(Schema, Vec<Schema>), Clash> {
    if schemas
        .iter()
        .all(|(_, schema)| same_but_for_docs(schema, &schemas[0].1))
    {
        let branches = vec![Schema::default(); schemas.len()];
        return Ok((
            schemas
                .into_iter()
                .next()
                .map(|(_, schema)| schema)
                .unwrap_or_default(),
            branches,
        ));
    }
    let mut branches: Vec<Schema> = schemas
        .iter_mut()
        .map(|(_, schema)| take_constraints(schema))
        .collect();
    let mut properties: BTreeMap<String, Vec<(usize, usize, Schema)>> = BTreeMap::new();
    let mut lists = Vec::new();
    for (position, (index, schema)) in schemas.iter_mut().enumerate() {
        for (name, property) in schema.properties.take().into_iter().flatten() {
            properties
                .entry(name)
                .or_default()
                .push((position, *index, property));
        }
        lists.extend(items(schema).map(|items| (*index, std::mem::take(items))));
    }
    let keeps_unknown: Vec<bool> = schemas
        .iter()
        .map(|(_, schema)| schema.x_kubernetes_preserve_unknown_fields == Some(true))
        .collect();
    let indexes: Vec<usize> = schemas.iter().map(|(index, _)| *index).collect();
    let mut skeleton = agree(schemas)?;

    if lists.len() == branches.len() {
        let (items, own) = split(lists, strict).map_err(|clash| clash.under("[]"))?;
        skeleton.items = Some(JSONSchemaPropsOrArray::Schema(Box::new(items)));
        for (branch, own) in branches
            .iter_mut()
            .zip(own)
            .filter(|(_, own)| *own != Schema::default())
        {
            branch.items = Some(JSONSchemaPropsOrArray::Schema(Box::new(own)));
        }
    }
    let mut foreign_fields = vec![Vec::new(); branches.len()];
    for (name, owners) in properties {
        let positions: Vec<usize> = owners.iter().map(|(position, ..)| *position).collect();
        let owners = owners
            .into_iter()
            .map(|(_, index, property)| (index, property))
            .collect();
        let (property, own) =
            split(owners, strict).map_err(|clash| clash.under(&format!(".{name}")))?;
        for (position, own) in positions
            .iter()
            .zip(own)
            .filter(|(_, own)| *own != Schema::default())
        {
            branches[*position]
                .properties
                .get_or_insert_default()
                .insert(name.clone(), own);
        }
        for other in
            (0..branches.len()).filter(|other| !positions.contains(other) && !keeps_unknown[*other])
        {
            match (&property.default, strict) {
                (None, _) => foreign_fields[other].push(name.clone()),
                // The server gives the default to every variant.
                (Some(_), false) => {}
                (Some(_), true) => {
                    let what = "a default, which `deny_unknown_fields` would refuse in the others,";
                    return Err(Clash {
                        index: indexes[positions[0]],
                        path: format!(".{name}"),
                        what,
                    });
                }
            }
        }
        skeleton
            .properties
            .get_or_insert_default()
            .insert(name, property);
    }
    hoist(&mut skeleton, &mut branches);
    // A field of another variant would be stored, and then dropped by the first write from Rust.
    for (branch, names) in branches
        .iter_mut()
        .zip(foreign_fields)
        .filter(|(_, names)| !names.is_empty())
    {
        let any_of = Some(names.into_iter().map(requiring).collect());
        let not = Some(Box::new(Schema {
            any_of,
            ..Schema::default()
        }));
        if branch.not.is_none() {
            branch.not = not
        } else {
            constrain(
                branch,
                Schema {
                    not,
                    ..Schema::default()
                },
            )
        }
    }
    Ok((skeleton, branches))
}

impl Clash {
    fn under(self, step: &str) -> Self {
        Self {
            path: format!("{step}{}", self.path),
            ..self
        }
    }
}

fn requiring(name: String) -> Schema {
    Schema {
        required: Some(vec![name]),
        ..Schema::default()
    }
}

/// What is left of the schemas must be the same, since a branch can't hold it.
fn agree(schemas: Vec<(usize, Schema)>) -> Result<Schema, Clash> {
    let mut schemas = schemas.into_iter();
    let mut first = schemas.next().map(|(_, schema)| schema).unwrap_or_default();
    for (index, mut other) in schemas {
        let nullable = first.nullable.or(other.nullable);
        let preserve = first
            .x_kubernetes_preserve_unknown_fields
            .or(other.x_kubernetes_preserve_unknown_fields);
        (first.nullable, first.x_kubernetes_preserve_unknown_fields) = (nullable, preserve);
        (other.nullable, other.x_kubernetes_preserve_unknown_fields) = (nullable, preserve);
        let what = match () {
            () if same_but_for_docs(&first, &other) => continue,
            () if first.type_ != other.type_ => "type",
            () if first.default != other.default => "their defaults",
            () if first.x_kubernetes_validations != other.x_kubernetes_validations => "their rules",
            () if first.additional_properties != other.additional_properties => {
                "their maps' values"
            }
            () => "how they are merged",
        };
        return Err(Clash {
            index,
            path: String::new(),
            what,
        });
    }
    Ok(first)
}

/// Takes out what only constrains a value.
fn take_constraints(schema: &mut Schema) -> Schema {
    let constraints = TABLE
        .iter()
        .filter(|spec| spec.constrains.is_some() || spec.merge == Merge::Both);
    let keywords = constraints.filter_map(Spec::schema_keyword);
    // Its `anyOf` is a part of that type.
    let is_int_or_string = schema.x_kubernetes_int_or_string == Some(true);
    let mut taken = Schema::default();
    for keyword in keywords.chain(["format", "enum", "required"]) {
        if keyword != "anyOf" || !is_int_or_string {
            schema.move_keyword(keyword, &mut taken);
        }
    }
    taken
}

/// States in the skeleton what holds for every branch: tools and the cost estimate look only there.
fn hoist(skeleton: &mut Schema, branches: &mut [Schema]) {
    let required = |branch: &Schema| BTreeSet::from_iter(branch.required.iter().flatten().cloned());
    for name in branches
        .iter()
        .map(required)
        .reduce(|a, b| &a & &b)
        .unwrap_or_default()
    {
        require(skeleton, &name);
        for branch in branches.iter_mut() {
            branch
                .required
                .iter_mut()
                .for_each(|required| required.retain(|other| *other != name));
            branch.required.take_if(|required| required.is_empty());
        }
    }
    if branches
        .iter()
        .all(|branch| branch.format == branches[0].format)
    {
        branches
            .iter_mut()
            .for_each(|branch| skeleton.format = branch.format.take());
    }
    let loosest = |bound: fn(&Schema) -> Option<i64>| {
        branches
            .iter()
            .map(bound)
            .try_fold(0, |max, own| Some(own?.max(max)))
    };
    skeleton.max_length = loosest(|branch| branch.max_length);
    skeleton.max_items = loosest(|branch| branch.max_items);
    skeleton.max_properties = loosest(|branch| branch.max_properties);
    if branches.iter().all(|branch| branch.enum_.is_some()) {
        let members = skeleton.enum_.get_or_insert_default();
        for member in branches
            .iter()
            .flat_map(|branch| branch.enum_.iter().flatten())
        {
            if !members.contains(member) {
                members.push(member.clone());
            }
        }
    }
}

fn attach(skeleton: &mut Schema, mut branches: Vec<Schema>, exclusive: bool) {
    let is_only = |branch: &Schema, bare: Schema| *branch == bare;
    let only_names = branches.iter().all(|branch| {
        is_only(
            branch,
            Schema {
                enum_: branch.enum_.clone(),
                ..Schema::default()
            },
        )
    });
    if only_names || branches.contains(&Schema::default()) {
        return;
    }
    // Where each branch is one key, `oneOf` already refuses two of them.
    let is_one_key = |branch: &Schema| {
        branch
            .required
            .as_ref()
            .is_some_and(|required| required.len() == 1)
            && is_only(
                branch,
                Schema {
                    required: branch.required.clone(),
                    not: branch.not.clone(),
                    ..Schema::default()
                },
            )
    };
    let keys: BTreeSet<_> = branches.iter().map(|branch| &branch.required).collect();
    let property_count = skeleton.properties.as_ref().map_or(0, BTreeMap::len);
    if exclusive && branches.iter().all(is_one_key) && keys.len() == property_count {
        branches.iter_mut().for_each(|branch| branch.not = None);
    }
    *if exclusive {
        &mut skeleton.one_of
    } else {
        &mut skeleton.any_of
    } = Some(branches);
}
