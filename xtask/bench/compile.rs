//! Compile times: one API written for crdsmith and for kube-derive, in a workspace of its own.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use xtask::result::Result;
use xtask::workspace::{cargo, root};

use crate::measure::{cpu_seconds, median};
use crate::row::{Pair, Row};

const STRUCTS_IN_A_KIND: usize = 10;
const ROUNDS: usize = 3;
const PEER: &str = "kube-derive, serde and schemars";

const MANIFEST: &str = r#"
[workspace]
[profile.dev]
debug = 0
incremental = false
[package]
name = "api"
edition = "2024"
[dependencies]
serde_json = "1"
"#;

const OUR_DEPENDENCIES: &str = r#"
crdsmith = { path = "../../../runtime" }
k8s-openapi = { version = "*", features = ["latest"] }
"#;

const PEERS_DEPENDENCIES: &str = r#"
kube = { version = "*", default-features = false, features = ["derive"] }
k8s-openapi = { version = "*", features = ["latest", "schemars"] }
schemars = "1"
serde = { version = "1", features = ["derive"] }
"#;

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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Ours,
    Peer,
}

pub fn rows() -> Result<Vec<Row>> {
    let packages = Pair {
        ours: Package::new(Side::Ours)?,
        peer: Package::new(Side::Peer)?,
    };
    let cold = time_both(&packages, "build", 1)?;
    let work = "a cold build of one kind, with its dependencies";
    let mut rows = vec![Row::of_seconds(work, PEER, cold, 1.0)];
    for verb in ["check", "build"] {
        // This brings the dependencies up to date, so that the rounds measure the one crate.
        time_both(&packages, verb, 1)?;
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            rounds.push(time_both(&packages, verb, 30)?);
        }
        let small = Pair {
            ours: median(rounds.iter().map(|round| round.ours).collect()),
            peer: median(rounds.iter().map(|round| round.peer).collect()),
        };
        let work = format!("`cargo {verb}` of 300 structs");
        rows.push(Row::of_seconds(&work, PEER, small, 0.4));

        let large = Pair {
            ours: packages.ours.time(verb, 300)?,
            peer: small.ours,
        };
        let work = format!("`cargo {verb}` of 3,000 structs");
        rows.push(Row::of_seconds(&work, "itself at 300", large, 11.0));
    }
    Ok(rows)
}

fn time_both(packages: &Pair<Package>, verb: &str, kinds: usize) -> Result<Pair<f64>> {
    Ok(Pair {
        ours: packages.ours.time(verb, kinds)?,
        peer: packages.peer.time(verb, kinds)?,
    })
}

struct Package {
    side: Side,
    folder: PathBuf,
}

impl Package {
    /// With no build folder yet, and with this workspace's versions of every dependency.
    fn new(side: Side) -> Result<Self> {
        let name = if side == Side::Ours { "ours" } else { "peer" };
        let folder = root().join("target/bench").join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(folder.join("src"))?;
        let dependencies = match side {
            Side::Ours => OUR_DEPENDENCIES,
            Side::Peer => PEERS_DEPENDENCIES,
        };
        fs::write(folder.join("Cargo.toml"), [MANIFEST, dependencies].concat())?;
        fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(Self { side, folder })
    }

    /// The CPU seconds that cargo takes once the source is that of so many kinds. A warning fails
    /// it, which covers rustc's limit on const evaluation.
    fn time(&self, verb: &str, kinds: usize) -> Result<f64> {
        let mut source =
            "#![deny(warnings)]\nuse k8s_openapi::apimachinery::pkg::apis::meta::v1::*;\n"
                .to_owned();
        for kind in 0..kinds {
            self.write_kind(&mut source, &format!("Kind{kind}"))?;
        }
        fs::write(self.folder.join("src/lib.rs"), source)?;
        let mut command = cargo(&format!("{verb} --offline --target-dir target"));
        cpu_seconds(command.current_dir(&self.folder))
    }

    fn write_kind(&self, source: &mut String, kind: &str) -> std::fmt::Result {
        if self.side == Side::Ours {
            writeln!(source, "#[crdsmith::custom_resource(root, {NAMES})]")?;
            writeln!(
                source,
                "pub struct {kind} {{ pub metadata: ObjectMeta, pub spec: {kind}Part0 }}"
            )?;
        }
        for part in 0..STRUCTS_IN_A_KIND {
            self.write_attributes(source, kind, part)?;
            writeln!(source, "pub struct {kind}Part{part} {{")?;
            self.write_fields(source, kind, part)?;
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

    fn write_attributes(&self, source: &mut String, kind: &str, part: usize) -> std::fmt::Result {
        if self.side == Side::Ours {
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

    fn write_fields(&self, source: &mut String, kind: &str, part: usize) -> std::fmt::Result {
        let next = if part + 1 < STRUCTS_IN_A_KIND {
            format!("Option<{kind}Part{}>", part + 1)
        } else {
            "Option<bool>".to_owned()
        };
        let fields = FIELDS.into_iter().chain([Field::plain(&next)]);
        for (index, field) in fields.enumerate() {
            writeln!(source, "/// What field {index} is for.")?;
            match self.side {
                _ if field.marker.is_empty() => {}
                Side::Ours => writeln!(source, "#[cr({})]", field.marker)?,
                Side::Peer => writeln!(source, "#[{}]", field.attribute)?,
            }
            if self.side == Side::Peer && field.ty.starts_with("Option") {
                writeln!(
                    source,
                    r#"#[serde(skip_serializing_if = "Option::is_none")]"#
                )?;
            }
            writeln!(source, "pub field_name_{index}: {},", field.ty)?;
        }
        Ok(())
    }
}
