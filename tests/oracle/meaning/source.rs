//! A case as the Rust that a user would write.
//!
//! Each declared type is printed once, in the module of its version: the hub's at the top of the
//! case's file, and the spoke's in `old`, where they hide the hub's of the same names.

use super::generate::Case;
use super::model::{
    DefaultImpl, Enum, Field, Head, ListKind, OneOfKind, Presence, Size, Struct, StructForm,
    Tagging, Type, Value, Version, mismatch,
};
use super::spell::{Style, spell};

pub fn source(case: &Case) -> String {
    let mut text = declarations(&case.hub, Version::Hub);
    if let Some(spoke) = &case.spoke {
        text += &format!(
            "pub mod old {{\nuse super::*;\n{}}}\n",
            declarations(spoke, Version::Spoke)
        );
    }
    text
}

fn declarations(ty: &Type, version: Version) -> String {
    let mut text = String::new();
    let is_here = ty.head().is_some_and(|head| head.version == version);
    let declaration = match ty {
        Type::Struct(item) if is_here && item.form != StructForm::InVariant => {
            Some(declare_struct(ty, item))
        }
        Type::Enum(item) if is_here => Some(declare_enum(ty, item)),
        Type::Newtype(item) if is_here => {
            let attributes = attributes(ty, &item.head, markers(&item.content));
            Some(format!(
                "{attributes}pub struct {}(pub {});\n",
                item.head.name,
                rust(&item.content)
            ))
        }
        _ => None,
    };
    if let Some(declaration) = declaration {
        text += &declaration;
        text += &default_impl(ty);
    }
    for part in ty.parts() {
        text += &declarations(part, version);
    }
    text
}

/// The type's name, as it is written where it is used.
pub fn rust(ty: &Type) -> String {
    match ty {
        Type::Leaf(leaf) => leaf.rust.to_owned(),
        Type::Option(inner) => format!("Option<{}>", rust(inner)),
        Type::Pointer(name, inner) => format!("{name}<{}>", rust(inner)),
        Type::List(list) => match list.kind {
            ListKind::Array => format!("[{}; 2]", rust(&list.item)),
            ListKind::Set(name) => format!("{name}<{}>", rust(&list.item)),
            _ => format!("Vec<{}>", rust(&list.item)),
        },
        Type::Map(map) => format!("{}<String, {}>", map.rust, rust(&map.value)),
        Type::Struct(item) if let StructForm::Generic(index) = item.form => {
            format!(
                "{}<{}>",
                item.head.name,
                rust(item.fields[index].ty.without_option())
            )
        }
        declared => declared.head().unwrap().name.clone(),
    }
}

/// The markers that go wherever the type is used.
fn markers(ty: &Type) -> Vec<String> {
    match ty {
        Type::Leaf(leaf) if !leaf.markers.is_empty() => vec![leaf.markers.to_owned()],
        Type::Option(inner) | Type::Pointer(_, inner) => markers(inner),
        Type::List(list) => {
            let mut found = size_markers(list.size, "items");
            match (list.kind, &list.item) {
                (ListKind::MarkedSet, _) => found.push(r#"list_type = "set""#.to_owned()),
                (ListKind::Keyed, Type::Struct(item)) => {
                    found.push(r#"list_type = "map""#.to_owned());
                    let keys = item.fields.iter().filter(|field| field.is_key);
                    found.extend(keys.map(|key| format!("list_map_key = {:?}", key.wire)));
                }
                _ => {}
            }
            found.extend(call("items", &markers(&list.item)));
            found
        }
        Type::Map(map) => {
            let mut found = size_markers(map.size, "properties");
            found.extend(call("values", &markers(&map.value)));
            found
        }
        _ => Vec::new(),
    }
}

fn size_markers(size: Size, of: &str) -> Vec<String> {
    let min = size.min.map(|min| format!("min_{of} = {min}"));
    let max = size.max.map(|max| format!("max_{of} = {max}"));
    min.into_iter().chain(max).collect()
}

/// `name(a, b)`, or nothing if there are no arguments.
fn call(name: &str, arguments: &[String]) -> Option<String> {
    (!arguments.is_empty()).then(|| format!("{name}({})", arguments.join(", ")))
}

fn attribute(name: &str, arguments: &[String]) -> String {
    call(name, arguments).map_or(String::new(), |call| format!("#[{call}] "))
}

fn default_marker(ty: &Type, value: &Value) -> String {
    match ty {
        Type::Enum(item) if item.tagging == Tagging::Name => {
            format!("default = {}", expression(ty, value))
        }
        _ => format!("default = {}", spell(ty, value, &mut Style::Short)),
    }
}

/// The lines above a declaration, with `own` among its markers.
fn attributes(ty: &Type, head: &Head, mut own: Vec<String>) -> String {
    own.extend(head.is_immutable.then(|| "immutable".to_owned()));
    own.extend(
        head.default_marker
            .as_ref()
            .map(|value| default_marker(ty, value)),
    );
    if head.version == Version::Spoke {
        let mut convert = vec![match &head.within {
            Some(hub) => format!("within = super::{hub}"),
            None => format!("hub = super::{}", head.name),
        }];
        convert.extend(call("hub_only", &head.hub_only));
        own.extend(call("convert", &convert));
    }
    let mut derives = Vec::new();
    if let DefaultImpl::Derived(_) = head.default_impl {
        derives.push("Default".to_owned());
    }
    if head.is_ordered {
        derives.push("Eq, PartialOrd, Ord, Hash".to_owned());
    }
    let first = call("custom_resource", &own).unwrap_or("custom_resource".to_owned());
    format!("#[{first}]\n{}", attribute("derive", &derives))
}

fn default_impl(ty: &Type) -> String {
    match &ty.head().unwrap().default_impl {
        DefaultImpl::Written(value) => {
            format!(
                "impl Default for {} {{ fn default() -> Self {{ {} }} }}\n",
                rust(ty),
                expression(ty, value)
            )
        }
        _ => String::new(),
    }
}

fn declare_struct(ty: &Type, item: &Struct) -> String {
    let mut own = Vec::new();
    if let StructForm::Root(group) = &item.form {
        own.push(format!(r#"root, group = "{group}", version = "v1""#));
    }
    if item.head.is_ordered {
        own.push(r#"map_type = "atomic""#.to_owned());
    }
    if let Some(one_of) = &item.one_of {
        let name = match one_of.kind {
            OneOfKind::AtMost => "at_most_one_of",
            OneOfKind::Exactly => "exactly_one_of",
            OneOfKind::AtLeast => "at_least_one_of",
        };
        own.extend(call(name, &one_of.members));
    }
    let mut text = attributes(ty, &item.head, own);
    if item.has_serde_default {
        text += "#[serde(default)] ";
    }
    let parameters = if let StructForm::Generic(_) = item.form {
        "<T>"
    } else {
        ""
    };
    text += &format!("pub struct {}{parameters} {{\n", item.head.name);
    for (index, field) in item.fields.iter().enumerate() {
        let ty = match (
            item.form == StructForm::Generic(index),
            field.ty.is_option(),
        ) {
            (true, true) => "Option<T>".to_owned(),
            (true, false) => "T".to_owned(),
            (false, _) => rust(&field.ty),
        };
        text += &format!("    {}pub {}: {ty},\n", field_attributes(field), field.rust);
    }
    text + "}\n" + &default_functions(item)
}

fn function_name(field: &Field) -> String {
    format!("default_{}", field.rust.trim_start_matches("r#"))
}

fn default_functions(item: &Struct) -> String {
    let mut text = String::new();
    for field in &item.fields {
        if let Presence::Function(value) = &field.presence {
            let body = expression(&field.ty, value);
            text += &format!(
                "fn {}() -> {} {{ {body} }}\n",
                function_name(field),
                rust(&field.ty)
            );
        }
    }
    text
}

fn field_attributes(field: &Field) -> String {
    let mut ours = Vec::new();
    let mut serdes = Vec::new();
    match &field.presence {
        Presence::Plain | Presence::OfType(_) | Presence::OfStruct(_) => {}
        Presence::Flattened => serdes.push("flatten".to_owned()),
        Presence::Nullable => ours.push("nullable".to_owned()),
        Presence::RequiredNullable => ours.push("required, nullable".to_owned()),
        Presence::Optional => ours.push("optional".to_owned()),
        Presence::SerdeDefault => serdes.push("default".to_owned()),
        Presence::Bare => ours.push("default".to_owned()),
        Presence::Marker(value) => ours.push(default_marker(&field.ty, value)),
        Presence::Function(_) => serdes.push(format!("default = {:?}", function_name(field))),
    }
    ours.extend(field.is_immutable.then(|| "immutable".to_owned()));
    ours.extend(
        field
            .is_spoke_only
            .then(|| "convert(spoke_only)".to_owned()),
    );
    let moved = |parent| format!("convert(rename = {parent}.{})", field.rust);
    ours.extend(field.hub_parent.as_ref().map(moved));
    ours.extend(markers(&field.ty));
    let by_default = field.rust.trim_start_matches("r#").replace('_', "");
    if field.wire.to_lowercase() != by_default && !field.is_flattened() {
        serdes.push(format!("rename = {:?}", field.wire));
    }
    attribute("cr", &ours) + &attribute("serde", &serdes)
}

fn declare_enum(ty: &Type, item: &Enum) -> String {
    let mut text = attributes(ty, &item.head, Vec::new());
    text += &match &item.tagging {
        Tagging::Name | Tagging::External => String::new(),
        Tagging::Internal { tag } => format!("#[serde(tag = {tag:?})] "),
        Tagging::Adjacent { tag, content } => {
            format!("#[serde(tag = {tag:?}, content = {content:?})] ")
        }
        Tagging::Untagged => "#[serde(untagged)] ".to_owned(),
    };
    text += &format!("pub enum {} {{\n", item.head.name);
    let mut functions = String::new();
    for (index, variant) in item.variants.iter().enumerate() {
        text += "    ";
        if let DefaultImpl::Derived(Value::Variant(chosen, _)) = item.head.default_impl
            && chosen == index
        {
            text += "#[default] ";
        }
        if item.has_other && index + 1 == item.variants.len() {
            text += "#[serde(other)] ";
        }
        text += &variant.name;
        match &variant.content {
            None => {}
            Some(Type::Struct(inline)) if inline.form == StructForm::InVariant => {
                let declare = |field: &Field| {
                    format!(
                        "{}{}: {}",
                        field_attributes(field),
                        field.rust,
                        rust(&field.ty)
                    )
                };
                text += &format!(
                    " {{ {} }}",
                    Vec::from_iter(inline.fields.iter().map(declare)).join(", ")
                );
                functions += &default_functions(inline);
            }
            Some(content) => {
                text += &format!("({}{})", attribute("cr", &markers(content)), rust(content))
            }
        }
        text += ",\n";
    }
    text + "}\n" + &functions
}

/// The value as Rust. Only its leaves are decoded, so it owes nothing to crdsmith.
fn expression(ty: &Type, value: &Value) -> String {
    match (ty, value) {
        (Type::Pointer(name, inner), _) => format!("{name}::new({})", expression(inner, value)),
        (Type::Newtype(item), _) => {
            format!("{}({})", item.head.name, expression(&item.content, value))
        }
        (_, Value::Leaf(sample)) => format!("parse({:?})", sample.wire.to_string()),
        (_, Value::None) => "None".to_owned(),
        (Type::Option(inner), Value::Some(value)) => format!("Some({})", expression(inner, value)),
        (Type::List(list), Value::List(items)) => {
            let items = Vec::from_iter(items.iter().map(|item| expression(&list.item, item)));
            format!("[{}].into()", items.join(", "))
        }
        (Type::Map(map), Value::Map(entries)) => {
            let entry =
                |(key, value)| format!("({key:?}.to_owned(), {})", expression(&map.value, value));
            format!(
                "[{}].into()",
                Vec::from_iter(entries.iter().map(entry)).join(", ")
            )
        }
        (Type::Struct(item), Value::Struct(values)) => {
            let field = |(field, value): (&Field, _)| {
                format!("{}: {}", field.rust, expression(&field.ty, value))
            };
            let fields = Vec::from_iter(item.fields.iter().zip(values).map(field));
            format!("{} {{ {} }}", item.head.name, fields.join(", "))
        }
        (Type::Enum(item), Value::Variant(index, content)) => {
            let variant = &item.variants[*index];
            let rest = match (&variant.content, content) {
                (Some(ty @ Type::Struct(inline)), Some(value))
                    if inline.form == StructForm::InVariant =>
                {
                    expression(ty, value)
                }
                (Some(ty), Some(value)) => format!("{}({})", variant.name, expression(ty, value)),
                _ => variant.name.clone(),
            };
            format!("{}::{rest}", item.head.name)
        }
        _ => mismatch(ty, value),
    }
}
