//! `with` over several fields, its fallbacks, and what an edit leaves of a value that it keeps.

use std::convert::Infallible;

use crdsmith::custom_resource;
use crdsmith::testing::check_round_trips;
use serde_json::json;

use crate::kinds::{edited, exact_trip, kind, object, printed, trip};
use crate::support::{convert, try_convert};

mod joint {
    use super::*;

    kind!("Joints",
        new {
            #[custom_resource]
            pub struct Spec {
                pub address: String,
                pub window: Option<Window>,
                pub paused: Option<bool>,
            }

            #[custom_resource]
            pub struct Window {
                pub from: Option<u8>,
                pub to: Option<u8>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(convert(spoke_fields(host, port), hub_fields(address), with = address))]
                #[cr(convert(fallback(spoke = ["unknown", 80])))]
                pub host: String,
                #[cr(default = 80)]
                pub port: u16,
                #[cr(max_items = 2, convert(hub_fields(window.from, window.to), with = hours))]
                pub hours: Option<Vec<u8>>,
                pub paused: Option<bool>,
            }
        }
    );

    mod address {
        use super::Infallible;

        pub fn to_hub((host, port): &(String, u16)) -> Result<String, Infallible> {
            Ok(format!("{host}:{port}"))
        }

        pub fn from_hub(address: &str) -> Result<(String, u16), &'static str> {
            let (host, port) = address.rsplit_once(':').ok_or("no port")?;
            Ok((host.to_owned(), port.parse().map_err(|_| "a bad port")?))
        }
    }

    mod hours {
        use super::Infallible;

        pub fn to_hub(hours: Option<Vec<u8>>) -> Result<(Option<u8>, Option<u8>), Infallible> {
            let hours = hours.unwrap_or_default();
            Ok((hours.first().copied(), hours.get(1).copied()))
        }

        pub fn from_hub(
            (from, to): (Option<u8>, Option<u8>),
        ) -> Result<Option<Vec<u8>>, Infallible> {
            Ok(from.map(|from| [from].into_iter().chain(to).collect()))
        }
    }

    #[test]
    fn several_fields_become_several_others() {
        let old = json!({ "host": "a", "port": 1, "hours": [8, 17] });
        let new = json!({ "address": "a:1", "window": { "from": 8, "to": 17 } });
        trip::<old::Root, new::Root>(old.clone(), new.clone());
        assert_eq!(
            convert(&object::<new::Root>(new), "v1"),
            object::<old::Root>(old)
        );
        check_round_trips::<new::Root>(1, 200).unwrap();
        assert_eq!(printed("Joints"), "");
    }

    #[test]
    fn what_the_functions_lose_is_kept_until_an_edit() {
        let new = json!({ "address": "a:01", "window": { "to": 3 } });
        exact_trip::<new::Root, old::Root>(new.clone(), json!({ "host": "a", "port": 1 }));
        let back = edited::<new::Root, old::Root>(new, |old| old["port"] = 2.into());
        assert_eq!(back, json!({ "address": "a:2", "window": { "to": 3 } }));
    }

    #[test]
    fn a_value_that_does_not_convert_shows_as_the_fallback() {
        let new = json!({ "address": "no port" });
        exact_trip::<new::Root, old::Root>(new.clone(), json!({ "host": "unknown", "port": 80 }));
        let back = edited::<new::Root, old::Root>(new.clone(), |old| old["paused"] = true.into());
        assert_eq!(back["address"], "no port");
        let back = edited::<new::Root, old::Root>(new, |old| old["host"] = "b".into());
        assert_eq!(back["address"], "b:80");
    }

    #[test]
    fn incomplete_objects_convert() {
        exact_trip::<old::Root, new::Root>(json!({}), json!({}));
        assert_eq!(
            convert(&object::<old::Root>(json!({ "port": 1 })), "v2")["spec"],
            json!({})
        );
    }
}

mod whole_struct {
    use super::*;

    kind!("WholeStructs",
        new {
            #[custom_resource]
            pub struct Spec {
                pub retry: Option<Retry>,
                pub limits: Option<Limits>,
            }

            #[custom_resource]
            pub struct Retry {
                pub seconds: u16,
                pub tries: u8,
                pub jitter: Option<u8>,
            }

            #[custom_resource]
            pub struct Limits {
                pub bytes: i32,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(convert(with = retry))]
                pub retry: Option<Retry>,
                #[cr(convert(rename = limits.bytes, with = size))]
                pub size: Option<u8>,
            }

            #[custom_resource]
            pub struct Retry {
                pub minutes: u8,
                pub tries: u8,
            }
        }
    );

    mod retry {
        use super::{Infallible, new, old};

        pub fn to_hub(retry: Option<old::Retry>) -> Result<Option<new::Retry>, Infallible> {
            Ok(retry.map(|old::Retry { minutes, tries }| new::Retry {
                seconds: u16::from(minutes) * 60,
                tries,
                jitter: None,
            }))
        }

        pub fn from_hub(retry: Option<new::Retry>) -> Result<Option<old::Retry>, Infallible> {
            Ok(retry.map(|retry| old::Retry {
                minutes: u8::try_from(retry.seconds / 60).unwrap_or(u8::MAX),
                tries: retry.tries,
            }))
        }
    }

    mod size {
        pub fn to_hub(size: Option<u8>) -> Result<i32, super::Infallible> {
            Ok(size.map_or(0, i32::from))
        }

        pub fn from_hub(bytes: i32) -> Result<Option<u8>, std::num::TryFromIntError> {
            bytes.try_into().map(Some)
        }
    }

    #[test]
    fn an_edit_of_the_struct_keeps_what_the_function_leaves_out() {
        let spec = json!({ "retry": { "seconds": 90, "tries": 3, "jitter": 7 } });
        let after = |key: &str| {
            edited::<new::Root, old::Root>(spec.clone(), |old| old["retry"][key] = 5.into())
        };
        assert_eq!(
            after("tries"),
            json!({ "retry": { "seconds": 90, "tries": 5, "jitter": 7 } })
        );
        assert_eq!(
            after("minutes"),
            json!({ "retry": { "seconds": 300, "tries": 3, "jitter": 7 } })
        );
        assert_eq!(
            edited::<new::Root, old::Root>(spec, |old| *old = json!({})),
            json!({})
        );
    }

    #[test]
    fn with_no_fallback_the_error_names_the_moved_field() {
        let error = try_convert(
            &object::<new::Root>(json!({ "limits": { "bytes": 256 } })),
            "v1",
        )
        .unwrap_err();
        assert!(
            error.contains(": spec.limits.bytes: out of range"),
            "{error}"
        );
    }
}

mod unfit_fallback {
    use super::*;

    kind!("UnfitFallbacks",
        new {
            #[custom_resource]
            pub struct Spec {
                pub port: String,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(pattern = "^[0-9]+$", convert(with = same, fallback(spoke = "none")))]
                pub port: String,
            }
        }
    );

    mod same {
        pub use self::to_hub as from_hub;

        pub fn to_hub(port: &str) -> Result<String, std::num::ParseIntError> {
            port.parse().map(|number: u16| number.to_string())
        }
    }

    #[test]
    fn gen_crds_holds_it_to_the_whole_schema() {
        insta::assert_snapshot!(printed("UnfitFallbacks"));
    }
}
