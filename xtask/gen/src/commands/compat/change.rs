//! The kinds of change that are reported, in one table.

use serde::Serialize;

/// Whether a change fails the check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// It rejects a valid object, drops stored data or stops serving something.
    Breaking,
    /// Objects are safe, but some clients may notice.
    Warning,
}

macro_rules! changes {
    ($($variant:ident $name:literal, $severity:ident, $help:literal;)*) => {
        /// A kind of change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Change {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Change {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The stable name, by which users waive it.
            #[must_use]
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub(super) fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)* }
            }

            /// The safe way.
            pub(super) fn help(self) -> &'static str {
                match self { $(Self::$variant => $help,)* }
            }
        }
    };
}

changes! {
    CrdRemoved "crd_removed", Breaking,
        "keep the kind under its group and plural, and mark its versions `deprecated_version`";
    ScopeChanged "scope_changed", Breaking,
        "the scope of a CRD can't change; add a second kind with the new scope";
    KindChanged "kind_changed", Breaking,
        "keep the name with `kind = \"..\"` or `list_kind = \"..\"`, or add a second kind";
    VersionRemoved "version_removed", Breaking,
        "keep serving it as a `deprecated_version`; later, migrate its objects and make it an `unserved_version`";
    VersionUnserved "version_unserved", Breaking,
        "keep serving it as a `deprecated_version` until its clients have moved, and then waive this";
    ConversionRemoved "conversion_removed", Breaking,
        "keep the conversion webhook for as long as the versions' schemas differ";
    SubresourceRemoved "subresource_removed", Breaking,
        "keep the subresource in this version, and leave it out of a new one";
    FieldRemoved "field_removed", Breaking,
        "keep it as an optional field that is documented as deprecated, and leave it out of a new version";
    FieldRenamed "field_renamed", Breaking,
        "keep the wire name with `#[serde(rename = \"..\")]`, or rename it in a new version with `convert(rename = ..)`";
    FieldRequired "field_required", Breaking,
        "make it an optional field, or give it a `default`";
    UnknownFieldsDropped "unknown_fields_dropped", Breaking,
        "keep `preserve_unknown_fields`, or the map, in this version";
    UnknownFieldTyped "unknown_field_typed", Breaking,
        "declare it in a new version, or waive this if no stored object has another value under that name";
    TypeChanged "type_changed", Breaking,
        "add an optional field with the new type, or change it in a new version with `convert(with = ..)`";
    NullableRemoved "nullable_removed", Breaking,
        "keep `nullable` in this version";
    BoundTightened "bound_tightened", Breaking,
        "keep the old bound in this version, and tighten it in a new one";
    EnumNarrowed "enum_narrowed", Breaking,
        "keep accepting the old values, documented as deprecated, and drop them in a new version";
    PatternNarrowed "pattern_narrowed", Breaking,
        "keep the old pattern in this version, or accept both as `old|new`";
    FormatChanged "format_changed", Breaking,
        "keep the old format in this version, and change it in a new one";
    RuleAdded "rule_added", Breaking,
        "add the rule in a new version, or make it apply only when a new optional field is set";
    CombinatorChanged "combinator_changed", Breaking,
        "keep it in this version, or add only branches that require a new optional field";
    ListKeyChanged "list_key_changed", Breaking,
        "keep the list's type and keys in this version, and change them in a new one";
    TypeWidened "type_widened", Warning,
        "update the clients that decode it before anyone writes the new form";
    DefaultChanged "default_changed", Warning,
        "objects that leave it out change their meaning; keep the old default in this version";
    MergeChanged "merge_changed", Warning,
        "server-side apply will track its owners differently; check the clients that share it";
    StatusSubresourceAdded "status_subresource_added", Warning,
        "clients must now write `status` through `/status`; update them first";
    NameRemoved "name_removed", Warning,
        "keep it for the scripts and clients that use it";
    UnservedVersionRemoved "unserved_version_removed", Warning,
        "first make sure that no cluster lists it in the CRD's `status.storedVersions` or in `managedFields`";
}

/// One change in one place.
#[derive(Clone, Debug)]
pub struct Finding {
    pub change: Change,
    /// Empty for a change to the whole CRD.
    pub version: String,
    /// The field's path, such as `.spec.ports[*].name`. Empty for a change outside the schema.
    pub path: String,
    /// The JSON pointer, in the new CRD, of what changed or of where it was.
    pub pointer: String,
    pub message: String,
}
