//! Compile times: one API written for crdsmith and for kube-derive, in a workspace of its own.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use crate::measure::{cpu_seconds, median};
use crate::workspace::{cargo, root};
use crate::{Result, Row};

const STRUCTS_IN_A_KIND: usize = 10;
const ROUNDS: usize = 3;
const PEER: &str = "kube-derive, serde and schemars";

/// Each field's type, its marker, and the peer's attribute for the same constraint. One more holds the next struct.
const FIELDS: [(&str, &str, &str); 9] = [
    (
        "String",
        "min_length = 1, max_length = 63",
        "schemars(length(min = 1, max = 63))",
    ),
    (
        "i32",
        "minimum = 0, maximum = 100",
        "schemars(range(min = 0, max = 100))",
    ),
    (
        "Vec<String>",
        "max_items = 16",
        "schemars(length(max = 16))",
    ),
    (
        "Option<String>",
        r#"pattern = "^[a-z]+$""#,
        r#"schemars(regex(pattern = "^[a-z]+$"))"#,
    ),
    ("bool", "optional", "serde(default)"),
    ("Option<i64>", "", ""),
    ("Option<std::collections::BTreeMap<String, String>>", "", ""),
    ("Option<LabelSelector>", "", ""),
    ("String", "", ""),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Ours,
    Peer,
}

pub fn rows() -> Result<Vec<Row>> {
    let [ours, peer] = [Side::Ours, Side::Peer].map(Package::new);
    let (ours, peer) = (ours?, peer?);
    let row = |work: String, beside, ours: f64, peer: f64, target| Row {
        work,
        beside,
        seen: format!("{ours:.1} s / {peer:.1} s"),
        figure: ours / peer,
        target,
    };
    let cold = (ours.time("build", 1)?, peer.time("build", 1)?);
    let mut rows = vec![row(
        "a cold build of one kind, with its dependencies".to_owned(),
        PEER,
        cold.0,
        cold.1,
        1.0,
    )];
    for verb in ["check", "build"] {
        // This brings the dependencies up to date, so that the rounds measure the one crate.
        let _ = (ours.time(verb, 1)?, peer.time(verb, 1)?);
        let rounds = (0..ROUNDS).map(|_| Ok((ours.time(verb, 30)?, peer.time(verb, 30)?)));
        let (own, theirs) = rounds.collect::<Result<(Vec<f64>, Vec<f64>)>>()?;
        let own = median(own);
        rows.push(row(
            format!("`cargo {verb}` of 300 structs"),
            PEER,
            own,
            median(theirs),
            0.4,
        ));
        rows.push(row(
            format!("`cargo {verb}` of 3,000 structs"),
            "itself at 300",
            ours.time(verb, 300)?,
            own,
            11.0,
        ));
    }
    Ok(rows)
}

struct Package {
    side: Side,
    folder: PathBuf,
}

impl Package {
    /// With no build folder yet, and with this workspace's versions of every dependency.
    fn new(side: Side) -> Result<Self> {
        let folder =
            root()
                .join("target/bench")
                .join(if side == Side::Ours { "ours" } else { "peer" });
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(folder.join("src"))?;
        let dependencies = match side {
            Side::Ours => {
                "crdsmith = { path = \"../../../runtime\" }\nk8s-openapi = { version = \"*\", features = [\"latest\"] }"
            }
            Side::Peer => {
                "kube = { version = \"*\", default-features = false, features = [\"derive\"] }\n\
                 k8s-openapi = { version = \"*\", features = [\"latest\", \"schemars\"] }\n\
                 schemars = \"1\"\nserde = { version = \"1\", features = [\"derive\"] }"
            }
        };
        let head = "[workspace]\n[profile.dev]\ndebug = 0\nincremental = false\n[package]\nname = \"api\"\nedition = \"2024\"";
        fs::write(
            folder.join("Cargo.toml"),
            format!("{head}\n[dependencies]\nserde_json = \"1\"\n{dependencies}\n"),
        )?;
        fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(Self { side, folder })
    }

    /// The CPU seconds that cargo takes once the source is that of so many kinds. A warning fails it, which covers
    /// rustc's limit on const evaluation.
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
        const NAMES: &str = r#"group = "bench.example.com", version = "v1""#;
        const DERIVES: &str =
            "Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema";
        if self.side == Side::Ours {
            writeln!(source, "#[crdsmith::custom_resource(root, {NAMES})]")?;
            writeln!(
                source,
                "pub struct {kind} {{ pub metadata: ObjectMeta, pub spec: {kind}Part0 }}"
            )?;
        }
        for part in 0..STRUCTS_IN_A_KIND {
            if self.side == Side::Ours {
                writeln!(source, "#[crdsmith::custom_resource]")?;
            } else {
                writeln!(
                    source,
                    "#[derive({}{DERIVES})]",
                    if part == 0 {
                        "kube::CustomResource, "
                    } else {
                        ""
                    }
                )?;
                if part == 0 {
                    writeln!(
                        source,
                        r#"#[kube({NAMES}, kind = "{kind}", namespaced, derive = "PartialEq")]"#
                    )?;
                }
                writeln!(source, r#"#[serde(rename_all = "camelCase")]"#)?;
            }
            writeln!(source, "pub struct {kind}Part{part} {{")?;
            let next = if part + 1 < STRUCTS_IN_A_KIND {
                format!("Option<{kind}Part{}>", part + 1)
            } else {
                "Option<bool>".to_owned()
            };
            for (index, (ty, marker, attribute)) in FIELDS
                .into_iter()
                .chain([(next.as_str(), "", "")])
                .enumerate()
            {
                writeln!(source, "/// What field {index} is for.")?;
                match self.side {
                    _ if marker.is_empty() => {}
                    Side::Ours => writeln!(source, "#[cr({marker})]")?,
                    Side::Peer => writeln!(source, "#[{attribute}]")?,
                }
                if self.side == Side::Peer && ty.starts_with("Option") {
                    writeln!(
                        source,
                        r#"#[serde(skip_serializing_if = "Option::is_none")]"#
                    )?;
                }
                writeln!(source, "pub field_name_{index}: {ty},")?;
            }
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
}
