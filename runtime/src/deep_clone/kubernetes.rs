//! [`DeepClone`] for k8s-openapi's types, whose `Clone` shares nothing.

use k8s_openapi::api::rbac::v1::Subject;
use k8s_openapi::apimachinery::pkg::apis::meta::v1 as meta;

use super::definition::{DeepClone, by_clone};

/// Takes the list of the types that crdsmith knows. Those that go field by field are below.
macro_rules! kubernetes {
    (whole: $($ty:path),* $(,)?) => { by_clone!($($ty),*); };
    (fieldwise: $($ty:path),* $(,)?) => {};
}
crdsmith_schema::k8s_types!(kubernetes);
by_clone!(k8s_openapi::ByteString, k8s_openapi::jiff::Timestamp);

/// A derived `clone_from` reuses nothing, so the types that most resources hold go field by field.
/// The pattern makes a field that k8s-openapi gains a compile error here.
macro_rules! fieldwise {
    ($($ty:path { $($field:ident)* })*) => {$(
        impl DeepClone for $ty {
            const __CLONE_IS_DEEP: bool = true;

            #[inline]
            fn deep_clone(&self) -> Self {
                self.clone()
            }

            #[inline]
            fn deep_clone_into(&self, target: &mut Self) {
                let Self { $($field),* } = self;
                $($field.deep_clone_into(&mut target.$field);)*
            }
        }
    )*};
}

fieldwise! {
    meta::ObjectMeta {
        annotations creation_timestamp deletion_grace_period_seconds deletion_timestamp finalizers
        generate_name generation labels managed_fields name namespace owner_references
        resource_version self_link uid
    }
    meta::Condition { last_transition_time message observed_generation reason status type_ }
    meta::LabelSelector { match_expressions match_labels }
    meta::LabelSelectorRequirement { key operator values }
    meta::OwnerReference { api_version block_owner_deletion controller kind name uid }
    meta::ManagedFieldsEntry {
        api_version fields_type fields_v1 manager operation subresource time
    }
    Subject { api_group kind name namespace }
}
