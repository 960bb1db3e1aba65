//! An untagged value is the variant that serde takes it for.

use crdsmith::custom_resource;
use serde_json::json;

use crate::kinds::{kind, object, printed, trip};
use crate::support::convert;

kind!("Untagged",
    new {
        #[custom_resource]
        pub struct Spec {
            pub source: Option<Source>,
            pub size: Option<Size>,
            pub probe: Option<Probe>,
            pub allowed: Option<Allowed>,
        }

        #[custom_resource]
        pub enum Source {
            Volume(String),
            Path(String),
        }

        #[custom_resource]
        pub enum Size {
            Small(u8),
            Large(i64),
        }

        #[custom_resource]
        pub enum Probe {
            Named { via: Scheme },
            Other { via: String },
        }

        #[custom_resource]
        pub enum Scheme {
            Http,
        }

        #[custom_resource]
        pub enum Allowed {
            A(String),
            B(String),
        }
    }
    old {
        #[custom_resource(convert(hub = new::Spec))]
        pub struct Spec {
            pub source: Option<Source>,
            pub size: Option<Size>,
            pub probe: Option<Probe>,
            #[cr(allow(lossy_conversion))]
            pub allowed: Option<Allowed>,
        }

        #[custom_resource(convert(hub = new::Source), allow(ambiguous_variant))]
        #[serde(untagged)]
        pub enum Source {
            Volume(String),
            Path(String),
        }

        #[custom_resource(convert(hub = new::Size), allow(lossy_conversion))]
        #[serde(untagged)]
        pub enum Size {
            Small(u8),
            Large(i64),
        }

        #[custom_resource(convert(hub = new::Probe), allow(ambiguous_variant))]
        #[serde(untagged)]
        pub enum Probe {
            Named { via: new::Scheme },
            Other { via: String },
        }

        #[custom_resource(convert(hub = new::Allowed), allow(ambiguous_variant))]
        #[serde(untagged)]
        pub enum Allowed {
            A(String),
            B(String),
        }
    }
);

#[test]
fn the_first_variant_that_decodes_is_taken() {
    let cases = [
        (json!({ "size": 255 }), json!({ "size": { "small": 255 } })),
        (json!({ "size": 256 }), json!({ "size": { "large": 256 } })),
        (
            json!({ "probe": { "via": "Http" } }),
            json!({ "probe": { "named": { "via": "Http" } } }),
        ),
        (
            json!({ "probe": { "via": "Ftp" } }),
            json!({ "probe": { "other": { "via": "Ftp" } } }),
        ),
    ];
    for (spec, shown) in cases {
        trip::<old::Root, new::Root>(spec, shown);
    }
}

#[test]
fn a_variant_that_looks_like_another_comes_back_until_it_is_edited() {
    let spec = json!({ "source": { "path": "/a" } });
    trip::<new::Root, old::Root>(spec.clone(), json!({ "source": "/a" }));
    let mut old = convert(&object::<new::Root>(spec), "v1");
    old["spec"]["source"] = "/b".into();
    assert_eq!(
        convert(&old, "v2")["spec"],
        json!({ "source": { "volume": "/b" } })
    );
}

#[test]
fn variants_that_look_alike_are_a_warning() {
    insta::assert_snapshot!(printed("Untagged"));
}
