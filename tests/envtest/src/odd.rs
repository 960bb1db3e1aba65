//! Odd things that a real server stores, for the tests of whatever reads them back.

use serde_json::{Value, json};

/// Each passes the format `date-time`.
pub const ODD_TIMES: [&str; 8] = [
    "9999-12-31T00:00:00Z",
    "0000-01-01T00:00:00Z",
    "2020-01-01T00:00:00+99:99",
    "2020-01-01T00:00:00-26:00",
    "2020-01-01t00:00:00z",
    "2020-01-01T00:00:00.1234567890123Z",
    "2020-01-01T00:00:00x5Z",
    "2020-01-01T00:00:00ZTrailing",
];

/// JSON objects, each of which has only the next, under `key`.
#[must_use]
pub fn nested(key: &str, depth: usize) -> String {
    let opening = format!("{{{}:", json!(key));
    format!("{}{{}}{}", opening.repeat(depth), "}".repeat(depth))
}

/// JSON patches that any object of this API version takes. The first sets a far-off time.
#[must_use]
pub fn odd_metadata_patches(api_version: &str) -> [String; 12] {
    let add = |path: &str, value: Value| {
        json!([{ "op": "add", "path": format!("/metadata/{path}"), "value": value }]).to_string()
    };
    let managed = |manager: &str, time: &str, depth: usize| {
        let entry = json!({
            "manager": manager, "operation": "Update", "apiVersion": api_version, "time": time,
            "fieldsType": "FieldsV1", "fieldsV1": "SET",
        });
        add("managedFields/-", entry).replace("\"SET\"", &nested("f:odd", depth))
    };
    let usual_time = "2020-01-01T00:00:00Z";
    let many = Value::from_iter((0..2000).map(|number| (format!("key-{number}"), "")));
    let stranger =
        json!({ "apiVersion": "odd.example.com/v1", "kind": "X", "name": "x", "uid": "?" });
    [
        managed("odd", "9999-12-31T00:00:00Z", 1),
        managed("odd", "0000-01-01T00:00:00Z", 1),
        managed("odd", usual_time, 124),
        managed("odd", usual_time, 200),
        managed("odd", "9999-12-31T23:59:59Z", 2000),
        managed("\"odd\" \\ ölçü", usual_time, 1),
        add("managedFields", json!([{}])),
        add("annotations", json!({ "large": "x".repeat(200_000) })),
        add("annotations", json!({ "raw": "\0\u{2028}\r\n\"}]\\" })),
        add("annotations", many),
        add("generateName", "odd-".into()),
        add("ownerReferences", json!([stranger])),
    ]
}
