//! An API of any size: kinds of 10 structs, each of 10 documented fields.

use std::fmt::Write;

use xtask::result::Result;

use super::workspace::{Api, Side};

const STRUCTS_IN_A_KIND: usize = 10;
const NAMES: &str = r#"group = "bench.example.com", version = "v1""#;
const PEERS_DERIVES: &str =
    "Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema";

struct Field<'a> {
    ty: &'a str,
    marker: &'a str,
    /// The peer's attribute for the same constraint.
    attribute: &'a str,
}

impl<'a> Field<'a> {
    const fn plain(ty: &'a str) -> Self {
        Self {
            ty,
            marker: "",
            attribute: "",
        }
    }
}

/// The fields of each struct. One more holds the next struct.
const FIELDS: [Field<'_>; 9] = [
    Field {
        ty: "String",
        marker: "min_length = 1, max_length = 63",
        attribute: "schemars(length(min = 1, max = 63))",
    },
    Field {
        ty: "i32",
        marker: "minimum = 0, maximum = 100",
        attribute: "schemars(range(min = 0, max = 100))",
    },
    Field {
        ty: "Vec<String>",
        marker: "max_items = 16",
        attribute: "schemars(length(max = 16))",
    },
    Field {
        ty: "Option<String>",
        marker: r#"pattern = "^[a-z]+$""#,
        attribute: r#"schemars(regex(pattern = "^[a-z]+$"))"#,
    },
    Field {
        ty: "bool",
        marker: "optional",
        attribute: "serde(default)",
    },
    Field::plain("Option<i64>"),
    Field::plain("Option<std::collections::BTreeMap<String, String>>"),
    Field::plain("Option<LabelSelector>"),
    Field::plain("String"),
];

pub fn api(side: Side, kinds: usize) -> Result<Api> {
    let mut source = "use k8s_openapi::apimachinery::pkg::apis::meta::v1::*;\n".to_owned();
    let mut crds = Vec::new();
    for index in 0..kinds {
        let kind = format!("Kind{index}");
        write_kind(side, &mut source, &kind)?;
        crds.push(format!("api::{kind}::crd()"));
    }
    Ok(Api { source, crds })
}

fn write_kind(side: Side, source: &mut String, kind: &str) -> std::fmt::Result {
    if side == Side::Ours {
        writeln!(source, "#[crdsmith::custom_resource(root, {NAMES})]")?;
        writeln!(
            source,
            "pub struct {kind} {{ pub metadata: ObjectMeta, pub spec: {kind}Part0 }}"
        )?;
    }
    for part in 0..STRUCTS_IN_A_KIND {
        write_attributes(side, source, kind, part)?;
        writeln!(source, "pub struct {kind}Part{part} {{")?;
        write_fields(side, source, kind, part)?;
        writeln!(source, "}}")?;
    }
    // Generic code is compiled only where it is used.
    writeln!(
        source,
        "pub fn echo_{}(json: &str) -> serde_json::Result<String> {{",
        kind.to_lowercase()
    )?;
    writeln!(
        source,
        "serde_json::to_string(&serde_json::from_str::<{kind}>(json)?) }}"
    )
}

fn write_attributes(side: Side, source: &mut String, kind: &str, part: usize) -> std::fmt::Result {
    if side == Side::Ours {
        return writeln!(source, "#[crdsmith::custom_resource]");
    }
    if part == 0 {
        writeln!(source, "#[derive(kube::CustomResource, {PEERS_DERIVES})]")?;
        writeln!(
            source,
            r#"#[kube({NAMES}, kind = "{kind}", namespaced, derive = "PartialEq")]"#
        )?;
    } else {
        writeln!(source, "#[derive({PEERS_DERIVES})]")?;
    }
    writeln!(source, r#"#[serde(rename_all = "camelCase")]"#)
}

fn write_fields(side: Side, source: &mut String, kind: &str, part: usize) -> std::fmt::Result {
    let next = if part + 1 < STRUCTS_IN_A_KIND {
        format!("Option<{kind}Part{}>", part + 1)
    } else {
        "Option<bool>".to_owned()
    };
    let fields = FIELDS.into_iter().chain([Field::plain(&next)]);
    for (index, field) in fields.enumerate() {
        writeln!(source, "/// What field {index} is for.")?;
        match side {
            _ if field.marker.is_empty() => {}
            Side::Ours => writeln!(source, "#[cr({})]", field.marker)?,
            Side::Peer => writeln!(source, "#[{}]", field.attribute)?,
        }
        if side == Side::Peer && field.ty.starts_with("Option") {
            writeln!(
                source,
                r#"#[serde(skip_serializing_if = "Option::is_none")]"#
            )?;
        }
        writeln!(source, "pub field_name_{index}: {},", field.ty)?;
    }
    Ok(())
}
