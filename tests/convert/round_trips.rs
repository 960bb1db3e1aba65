//! Seeded round trips, and that the check for them can fail.

use crdsmith::testing::check_round_trips;

#[test]
fn nothing_is_lost_between_any_two_versions() {
    check_round_trips::<crate::api::v1::Gate>(1, 150).unwrap();
    check_round_trips::<rbac_operator::api::v1::RoleBindingTemplate>(2, 150).unwrap();
}

/// `Narrow` has no room for all that `Wide` allows.
mod narrowing {
    use crdsmith::custom_resource;
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

    #[custom_resource(
        root,
        group = "convert.example.com",
        version = "v2",
        kind = "Counter",
        storage_version
    )]
    pub struct Wide {
        pub metadata: ObjectMeta,
        pub count: i32,
    }

    #[custom_resource(root, group = "convert.example.com", version = "v1", kind = "Counter", convert(hub = Wide))]
    pub struct Narrow {
        pub metadata: ObjectMeta,
        #[cr(convert(with = byte))]
        pub count: u8,
    }

    mod byte {
        pub fn to_hub(count: u8) -> Result<i32, std::convert::Infallible> {
            Ok(count.into())
        }

        pub fn from_hub(count: i32) -> Result<u8, std::num::TryFromIntError> {
            count.try_into()
        }
    }
}

#[test]
fn a_value_that_does_not_convert_is_reported_the_same_each_time() {
    let error = check_round_trips::<narrowing::Wide>(7, 50).unwrap_err();
    let text = error.to_string();
    assert!(
        text.starts_with("Counter convert.example.com/v2 (seed 7, case "),
        "{text}"
    );
    assert!(text.contains("count: out of range"), "{text}");
    assert_eq!(check_round_trips::<narrowing::Narrow>(7, 50), Err(error));
}

#[test]
fn a_kind_with_no_conversion_does_not_pass() {
    let error =
        check_round_trips::<rbac_operator::api::v1::ClusterRoleBindingTemplate>(1, 1).unwrap_err();
    assert!(error.to_string().contains("convert(hub = ..)"), "{error}");
}
