//! The names that serde's keys give on the wire, under which objects are stored.
//!
//! `program/serde_keys.rs` has the other keys.

use crdsmith::custom_resource;
use serde_json::json;

/// Asserts what a `rename_all` makes of the field `host_name` and of the variant `HostName`.
macro_rules! assert_case {
    ($case:tt, $field:literal, $variant:literal) => {{
        #[custom_resource]
        #[serde(rename_all = $case)]
        struct Fields {
            host_name: bool,
        }

        #[custom_resource]
        #[serde(rename_all = $case)]
        enum Variants {
            HostName,
        }

        assert_eq!(json!(Fields { host_name: true }), json!({$field: true}));
        assert_eq!(json!(Variants::HostName), $variant);
    }};
}

#[test]
fn each_case_gives_the_same_names() {
    assert_case!("lowercase", "host_name", "hostname");
    assert_case!("UPPERCASE", "HOST_NAME", "HOSTNAME");
    assert_case!("PascalCase", "HostName", "HostName");
    assert_case!("camelCase", "hostName", "hostName");
    assert_case!("snake_case", "host_name", "host_name");
    assert_case!("SCREAMING_SNAKE_CASE", "HOST_NAME", "HOST_NAME");
    assert_case!("kebab-case", "host-name", "host-name");
    assert_case!("SCREAMING-KEBAB-CASE", "HOST-NAME", "HOST-NAME");
}

#[test]
fn a_variants_own_keys_are_followed() {
    #[custom_resource]
    enum Target {
        #[serde(rename = "server", rename_all = "kebab-case")]
        Host { host_name: String },
        #[serde(skip)]
        Unresolved,
    }

    let host = Target::Host {
        host_name: "a".to_owned(),
    };
    assert_eq!(json!(host), json!({"server": {"host-name": "a"}}));
    assert!(serde_json::to_value(Target::Unresolved).is_err());
}

#[test]
fn a_struct_reads_its_own_default_and_an_alias() {
    #[custom_resource]
    #[derive(Default)]
    #[serde(rename = "Other", default)]
    struct Limits {
        #[cr(allow(serde_alias))]
        #[serde(alias = "tries", bound = "")]
        retries: i32,
    }

    let read = |value| serde_json::from_value::<Limits>(value).unwrap().retries;
    assert_eq!(read(json!({})), 0);
    assert_eq!(read(json!({"retries": 1})), 1);
    assert_eq!(read(json!({"tries": 2})), 2);
}
