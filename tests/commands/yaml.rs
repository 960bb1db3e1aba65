//! The YAML that we write.

use crdsmith_gen::__private::{input, yaml};
use serde_json::{Value, json};

/// Text that some dialect would read as something else, or not at all.
const TRICKY: &[&str] = &[
    "",
    " ",
    "On",
    "yes",
    "y",
    "N",
    "null",
    "~",
    "=",
    "<<",
    "1_000",
    "0o7",
    "0x1F",
    "0b1",
    "017",
    "1:30",
    "1e3",
    "-_1",
    ".5",
    ".inf",
    "-.INF",
    ".NaN",
    "2001-12-14",
    "2001-12-14 21:59:43.10 -5",
    "2001-12-14T21:59:43Z",
    "-",
    "- ",
    "? ",
    ":",
    ": ",
    " #",
    "#",
    "---",
    "...",
    "%",
    "@",
    "`",
    "&a",
    "*a",
    "!",
    "|",
    ">",
    "'",
    "\"",
    "\\",
    "[",
    "{{",
    ",",
    "\n",
    "\n\n",
    "\r",
    "\t",
    "\0",
    "\u{1b}",
    "\u{7f}",
    "\u{85}",
    "\u{a0}",
    "\u{2028}",
    "\u{2029}",
    "\u{feff}",
    "\u{ffff}",
    "é",
    "😀",
    "word",
    "two words",
];

fn text(rng: &mut fastrand::Rng) -> String {
    let text: String = (0..rng.usize(1..5))
        .map(|_| TRICKY[rng.usize(..TRICKY.len())])
        .collect();
    if rng.u8(..) == 0 {
        text.repeat(600)
    } else {
        text
    }
}

fn value(rng: &mut fastrand::Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 6 } else { 10 }) {
        0 => [
            Value::Null,
            true.into(),
            i64::MAX.into(),
            rng.i64(..).into(),
        ][rng.usize(..4)]
        .clone(),
        1 => [0.5, -1.25e-9, 1e-300, 1e30, -2.5e200][rng.usize(..5)].into(),
        2..6 => text(rng).into(),
        6 | 7 => (0..rng.u8(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..4))
            .map(|_| (text(rng), value(rng, depth - 1)))
            .collect(),
    }
}

/// Seeded documents full of [`TRICKY`] text.
fn samples(count: u64) -> impl Iterator<Item = Value> {
    let each = TRICKY.iter().map(|text| json!({ "data": { *text: text } }));
    each.chain(
        (0..count).map(|seed| json!({ "data": value(&mut fastrand::Rng::with_seed(seed), 3) })),
    )
}

#[test]
fn any_value_reads_back_the_same() {
    for sample in samples(3000) {
        let written = yaml::to_string(&sample);
        let read = input::parse("sample", written.as_bytes())
            .unwrap_or_else(|error| panic!("{error}\n{written}"));
        assert_eq!(read[0].value, sample, "{written}");
    }
}

#[test]
fn the_layout_is_controller_gens() {
    let value = json!({
        "spec": {"versions": [{"name": "v1", "served": true}, ["a", "b"]], "empty": {}, "none": []},
        "description": "One.\n\n  Two.",
        "maximum": 10.0,
        "path": ".spec.size",
        "rule": "self == 'a' ? 1 : 2",
        "timeout": "10s",
    });
    let expected = "\
description: |-
  One.

    Two.
maximum: 10
path: .spec.size
rule: 'self == ''a'' ? 1 : 2'
spec:
  empty: {}
  none: []
  versions:
  - name: v1
    served: true
  - - a
    - b
timeout: 10s
";
    assert_eq!(yaml::to_string(&value), expected);
}

#[test]
fn what_only_another_dialect_would_misread_is_quoted() {
    for text in [
        "1:30",
        "=",
        "2001-12-14",
        "2001-12-14T21:59:43Z",
        "0o7",
        "1_000",
        "y",
        "Off",
        "<<",
        "1e3",
    ] {
        assert_eq!(
            yaml::to_string(&json!({ text: text })),
            format!("\"{text}\": \"{text}\"\n")
        );
    }
    assert_eq!(
        yaml::to_string(&json!("a\u{85}b\n\u{2028}")),
        "\"a\\u0085b\\n\\u2028\"\n"
    );
    assert_eq!(
        yaml::to_string(&json!([1e30, 1e-9])),
        "- 1.0e+30\n- 1.0e-9\n"
    );
}

#[test]
fn kubectl_reads_what_we_wrote() {
    let Some(plane) = crdsmith_tests::control_plane() else {
        return;
    };
    let samples: Vec<_> = samples(3000).collect();
    let object = json!({"apiVersion": "example.com/v1", "kind": "Sample", "metadata": {"name": "a"}, "spec": samples});
    let printed = plane.kubectl(
        &["label", "--local", "-f", "-", "-o", "json", "a=b"],
        &yaml::to_string(&object),
    );
    let read: Value = serde_json::from_str(&printed.unwrap()).unwrap();
    for (index, sample) in samples.iter().enumerate() {
        assert_eq!(&read["spec"][index], sample, "{}", yaml::to_string(sample));
    }
}
