//! Every name that `allow` takes, and every place where it stands.

use crdsmith::custom_resource;

#[custom_resource]
#[cr(allow(serde_alias))]
#[cr(allow(shadowed_variant))]
#[cr(allow(wire_type_mismatch))]
#[cr(allow(bound_out_of_range))]
#[cr(allow(unknown_fields_dropped))]
#[cr(allow(one_of_always_set))]
#[cr(allow(name_clash))]
#[cr(allow(crd_too_large))]
#[cr(allow(unconverted_versions))]
#[cr(allow(unreachable_webhook))]
#[cr(allow(invalid_ca_bundle))]
#[cr(allow(kept_under_rule))]
#[cr(allow(unusable_default))]
#[cr(allow(invalid_example))]
#[cr(allow(invalid_enum_value))]
#[cr(allow(inapplicable_constraint))]
#[cr(allow(unsatisfiable_constraint))]
#[cr(allow(exclusive_without_bound))]
#[cr(allow(unknown_format))]
#[cr(allow(format_type_mismatch))]
#[cr(allow(column_path_syntax))]
#[cr(allow(unknown_path))]
#[cr(allow(column_type_mismatch))]
#[cr(allow(duplicate_column))]
#[cr(allow(scale_type_mismatch))]
#[cr(allow(status_without_field))]
#[cr(allow(required_status))]
#[cr(allow(unevaluated_rule))]
#[cr(allow(unguarded_optional))]
pub struct Lenient {
    #[cr(format = "roman", allow(unknown_format))]
    pub numeral: String,
    pub choice: Choice,
}

#[custom_resource]
pub enum Choice {
    #[cr(allow(serde_alias))]
    #[serde(alias = "Old")]
    New,
}
