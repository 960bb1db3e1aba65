//! An absent field is what Rust decodes it as, in each version.

use crdsmith::custom_resource;
use crdsmith::testing::check_round_trips;
use serde_json::json;

use crate::kinds::{kind, object, printed, trip};
use crate::support::{Cluster, convert};

mod defaults {
    use super::*;

    kind!("Defaults",
        new {
            #[custom_resource]
            pub struct Spec {
                #[cr(optional)]
                pub policy: Policy,
                #[cr(default = 5)]
                pub tries: i32,
                #[cr(default = 1)]
                pub same: i32,
                #[cr(optional)]
                pub tuning: Tuning,
                #[cr(maximum = 0.3)]
                pub ratio: Option<f32>,
            }

            #[custom_resource]
            #[derive(Default)]
            pub enum Policy {
                Retain,
                #[default]
                Delete,
            }

            #[custom_resource]
            #[derive(Default)]
            pub struct Tuning {
                #[cr(optional)]
                pub tls: bool,
                #[cr(optional)]
                pub seconds: i32,
                pub added: Option<i32>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec, hub_only(ratio)))]
            pub struct Spec {
                #[cr(optional)]
                pub policy: Policy,
                #[cr(default = 3)]
                pub tries: i32,
                #[cr(default = 1)]
                pub same: i32,
                #[cr(optional)]
                pub tuning: Tuning,
            }

            #[custom_resource(convert(hub = new::Policy))]
            #[derive(Default)]
            pub enum Policy {
                #[default]
                Retain,
                Delete,
            }

            #[custom_resource(convert(hub = new::Tuning, hub_only(added)))]
            #[serde(default)]
            pub struct Tuning {
                pub tls: bool,
                #[cr(minimum = 0, maximum = 1000, convert(rename = seconds, with = minutes))]
                pub minutes: i32,
            }

            impl Default for Tuning {
                fn default() -> Self {
                    Self { tls: true, minutes: 2 }
                }
            }

            mod minutes {
                pub fn to_hub(minutes: i32) -> Result<i32, &'static str> {
                    minutes.checked_mul(60).ok_or("too many")
                }

                pub fn from_hub(seconds: i32) -> Result<i32, std::convert::Infallible> {
                    Ok(seconds / 60)
                }
            }
        }
    );

    #[test]
    fn each_version_shows_the_others_defaults() {
        let in_new =
            json!({ "policy": "Retain", "tries": 3, "tuning": { "tls": true, "seconds": 120 } });
        trip::<old::Root, new::Root>(json!({}), in_new);
        let in_old =
            json!({ "policy": "Delete", "tries": 5, "tuning": { "tls": false, "minutes": 0 } });
        trip::<new::Root, old::Root>(json!({}), in_old);
        check_round_trips::<new::Root>(1, 100).unwrap();
    }

    #[test]
    fn a_kept_value_returns_to_a_struct_that_rust_left_out() {
        let tuning = json!({ "tls": true, "seconds": 121, "added": 7 });
        trip::<new::Root, old::Root>(
            json!({ "policy": "Retain", "tries": 3, "tuning": tuning }),
            json!({}),
        );
    }

    #[test]
    fn an_incomplete_object_gains_what_rust_would_fill_in_but_no_default() {
        let spec = json!({ "policy": "Delete", "tuning": { "tls": true } });
        let converted = convert(&object::<old::Root>(spec), "v2");
        let expected = json!({ "policy": "Delete", "tuning": { "tls": true, "seconds": 120 } });
        assert_eq!(converted["spec"], expected);
    }

    #[tokio::test]
    async fn apply_resets_a_default_although_the_other_version_has_another() {
        let crd = crdsmith::crds()
            .into_iter()
            .find(|crd| crd.spec.names.kind == "Defaults");
        let Some((cluster, _webhook)) = Cluster::serving(crd.unwrap()).await else {
            return;
        };
        let created = cluster.apply("other", "v1", json!({ "same": 2 })).await;
        assert_eq!(created["spec"]["tries"], 3);
        let seen = cluster.get("v2").await;
        assert_eq!(seen["spec"]["tries"], 3);
        assert_eq!(seen["spec"]["policy"], "Retain");

        cluster.apply("owner", "v2", json!({ "tries": 7 })).await;
        let reset = cluster.apply("owner", "v2", json!({})).await;
        assert_eq!(reset["spec"]["tries"], 5);
    }

    #[test]
    fn a_kept_f32_at_its_bound_comes_back() {
        let shown =
            json!({ "policy": "Delete", "tries": 5, "tuning": { "tls": false, "minutes": 0 } });
        trip::<new::Root, old::Root>(json!({ "ratio": 0.3 }), shown);
    }
}

mod alike {
    use super::*;

    kind!("Alike",
        new {
            #[custom_resource]
            pub struct Spec {
                #[cr(optional)]
                pub mode: Mode,
                #[cr(optional)]
                pub inner: Inner,
            }

            #[custom_resource]
            #[derive(Default)]
            pub enum Mode {
                #[default]
                Incremental,
                Full,
            }

            #[custom_resource]
            #[derive(Default)]
            pub struct Inner {
                #[cr(default = 3)]
                pub tries: i32,
                #[cr(default = 4)]
                pub added: i32,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(optional)]
                pub mode: Mode,
                #[cr(optional)]
                pub inner: Inner,
            }

            #[custom_resource(convert(hub = new::Mode))]
            #[derive(Default)]
            pub enum Mode {
                #[default]
                #[cr(convert(rename = Incremental))]
                Delta,
                Full,
            }

            #[custom_resource(convert(hub = new::Inner, hub_only(added)))]
            #[serde(default)]
            pub struct Inner {
                #[cr(convert(rename = tries))]
                pub attempts: i32,
            }

            impl Default for Inner {
                fn default() -> Self {
                    Self { attempts: 3 }
                }
            }
        }
    );

    #[test]
    fn nothing_is_added_where_absence_means_the_same() {
        let in_old = object::<old::Root>(json!({}));
        let in_new = object::<new::Root>(json!({}));
        assert_eq!(convert(&in_old, "v2"), in_new);
        assert_eq!(convert(&in_new, "v1"), in_old);
        check_round_trips::<new::Root>(1, 100).unwrap();
    }
}

mod of_types {
    use super::*;

    kind!("OfTypes",
        new {
            #[custom_resource]
            pub struct Spec {
                #[cr(optional)]
                pub policy: Policy,
            }

            #[custom_resource(default)]
            #[derive(Default)]
            pub enum Policy {
                Retain,
                #[default]
                Delete,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(optional)]
                pub policy: Policy,
            }

            #[custom_resource(convert(hub = new::Policy), default)]
            #[derive(Default)]
            pub enum Policy {
                #[default]
                Retain,
                Delete,
            }
        }
    );

    #[test]
    fn a_types_own_default_converts_although_rust_leaves_it_out() {
        trip::<old::Root, new::Root>(json!({}), json!({ "policy": "Retain" }));
        trip::<new::Root, old::Root>(json!({}), json!({ "policy": "Delete" }));
        check_round_trips::<new::Root>(1, 20).unwrap();
    }
}

mod needed {
    use super::*;

    #[custom_resource]
    #[derive(Default)]
    pub enum Policy {
        #[default]
        Retain,
        Delete,
    }

    kind!("Needed",
        new {
            #[custom_resource]
            pub struct Spec {
                pub required: Policy,
                #[cr(default = "Delete")]
                pub defaulted: Policy,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(optional)]
                pub required: Policy,
                #[cr(optional)]
                pub defaulted: Policy,
            }
        }
    );

    #[test]
    fn a_version_that_needs_a_value_gets_the_others_default() {
        trip::<old::Root, new::Root>(
            json!({}),
            json!({ "required": "Retain", "defaulted": "Retain" }),
        );
        check_round_trips::<new::Root>(1, 20).unwrap();
    }
}

mod refused {
    use super::*;

    kind!("Refused",
        new {
            #[custom_resource]
            pub struct Spec {
                #[cr(optional)]
                pub wait: Wait,
            }

            #[custom_resource]
            #[derive(Default)]
            pub struct Wait {
                pub seconds: i32,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(optional)]
                pub wait: Wait,
            }

            #[custom_resource(convert(hub = new::Wait))]
            #[derive(Default)]
            pub struct Wait {
                #[cr(convert(with = text))]
                pub seconds: String,
            }

            mod text {
                pub fn to_hub(text: &str) -> Result<i32, std::num::ParseIntError> {
                    text.parse()
                }

                pub fn from_hub(seconds: i32) -> Result<String, std::convert::Infallible> {
                    Ok(seconds.to_string())
                }
            }
        }
    );

    #[test]
    fn a_default_that_a_with_module_refuses_stays_absent() {
        let converted = convert(&object::<old::Root>(json!({})), "v2");
        assert_eq!(converted["spec"], json!({}));
    }
}

mod unseen {
    use super::*;

    #[custom_resource]
    #[serde(default)]
    pub struct Shared<T: Default> {
        pub low: T,
    }

    impl<T: Default> Default for Shared<T> {
        fn default() -> Self {
            Self { low: T::default() }
        }
    }

    kind!("Unseen",
        new {
            #[custom_resource]
            pub struct Spec {
                pub range: Range,
                pub shared: Shared<i32>,
            }

            #[custom_resource]
            pub struct Range {
                pub low: i32,
                pub high: i32,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                pub range: Range<i32>,
                pub shared: Shared<i32>,
            }

            #[custom_resource(convert(hub = new::Range))]
            #[serde(default)]
            pub struct Range<T: Default> {
                pub low: T,
                #[cr(allow(lossy_conversion))]
                pub high: T,
            }

            impl<T: Default> Default for Range<T> {
                fn default() -> Self {
                    Self { low: T::default(), high: T::default() }
                }
            }
        }
    );

    #[test]
    fn a_default_that_cannot_be_seen_is_a_warning_unless_both_versions_share_it() {
        insta::assert_snapshot!(printed("Unseen"));
    }
}
