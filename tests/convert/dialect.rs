//! A version in kube-derive's dialect beside one that is not, as hub and as spoke.

use std::collections::{BTreeMap, BTreeSet};

use crdsmith::testing::check_round_trips;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::json;

use crate::kinds::{kind, printed, trip};

/// The same fields in either. `$dialect` is the marker or nothing, and `$convert` names the hub's types.
macro_rules! types {
    ([$($dialect:tt)*] [$($convert:tt)*] [$($convert_inner:tt)*]) => {
        #[crdsmith::custom_resource($($dialect)* $($convert)*)]
        #[derive(Clone, Debug, PartialEq)]
        #[cr(allow(serde_default))]
        pub struct Spec {
            pub max_age: Option<u32>,
            pub port: Option<IntOrString>,
            pub inner: Option<Inner>,
            #[serde(default)]
            pub is_paused: bool,
            #[serde(default)]
            pub whole: Inner,
            #[serde(default = "three")]
            pub retry_count: u8,
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            pub inners: Vec<Inner>,
            pub tags: Option<BTreeSet<String>>,
            pub by_name: BTreeMap<String, Option<u8>>,
        }

        #[crdsmith::custom_resource($($dialect)* $($convert_inner)*)]
        #[derive(Clone, Debug, Default, PartialEq)]
        #[serde(default)]
        pub struct Inner {
            pub the_note: Option<String>,
            pub the_size: i8,
        }
    };
}

fn three() -> u8 {
    3
}

mod spoke {
    use super::*;

    kind!("PortedSpoke",
        new { types!([] [] []); }
        old { types!([kube_derive,] [convert(hub = new::Spec)] [convert(hub = new::Inner)]); }
    );

    #[test]
    fn its_nulls_names_and_defaults_convert_both_ways() {
        check_round_trips::<new::Root>(1, 300).unwrap();
        trip::<old::Root, new::Root>(
            json!({"max_age": null, "inner": {"the_note": null}, "by_name": {"a": null}}),
            json!({"inner": {}, "retryCount": 3, "byName": {"a": null}}),
        );
        assert!(
            !printed("PortedSpoke").contains("error"),
            "{}",
            printed("PortedSpoke")
        );
    }
}

mod hub {
    use super::*;

    kind!("PortedHub",
        new { types!([kube_derive,] [] []); }
        old { types!([] [convert(hub = new::Spec)] [convert(hub = new::Inner)]); }
    );

    #[test]
    fn its_nulls_names_and_defaults_convert_both_ways() {
        check_round_trips::<new::Root>(1, 300).unwrap();
        trip::<old::Root, new::Root>(
            json!({"isPaused": true, "inners": [{"theSize": 1}], "byName": {}}),
            json!({"is_paused": true, "inners": [{"the_size": 1}], "by_name": {}}),
        );
        assert!(
            !printed("PortedHub").contains("error"),
            "{}",
            printed("PortedHub")
        );
    }
}

mod roots {
    use crdsmith::kube_derive::custom_resource;
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

    use super::*;

    #[custom_resource(root, group = "convert.example.com", version = "v1", storage_version)]
    #[derive(Clone, Debug, PartialEq)]
    pub struct PortedRoot {
        pub metadata: ObjectMeta,
        pub max_age: Option<u32>,
        pub dropped: Option<String>,
    }

    #[crdsmith::custom_resource(root, group = "convert.example.com", version = "v2")]
    #[cr(kind = "PortedRoot", convert(hub = PortedRoot, hub_only(dropped)), allow(unbounded_kept))]
    pub struct Native {
        pub metadata: ObjectMeta,
        pub max_age: Option<u32>,
    }

    #[test]
    fn a_root_with_no_metadata_in_its_schema_keeps_what_the_other_lacks() {
        check_round_trips::<PortedRoot>(1, 300).unwrap();
        // The dialect's `u32` has no maximum.
        let printed = printed("PortedRoot");
        assert!(printed.starts_with("warning[looser_version]"), "{printed}");
        assert_eq!(printed.matches("warning[").count(), 1, "{printed}");
    }
}
