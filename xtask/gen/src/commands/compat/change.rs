//! The kinds of change that are reported, in one table.
//!
//! An `Error` is breaking: it rejects a valid object, drops stored data or stops serving something.
//! After a `Warning` objects are safe, but some clients may notice.

use crdsmith_rules::Level;

/// One change in one place.
pub type Finding = crdsmith_rules::Finding<Place, Change>;

/// Where in a CRD a change is.
#[derive(Clone, Debug)]
pub struct Place {
    /// The version's name. Empty for a change to the whole CRD.
    pub version: String,
    /// The field's path, such as `.spec.ports[*].name`. Empty for a change outside the schema.
    pub path: String,
    /// The JSON pointer, in the new CRD, of what changed or of where it was.
    pub pointer: String,
}

impl Place {
    /// A part of a version, or with no `version` of the whole CRD, that is in no schema.
    pub fn outside_schema(version: &str, pointer: String) -> Self {
        Self {
            version: version.to_owned(),
            path: String::new(),
            pointer,
        }
    }
}

impl Change {
    /// The kind whose name its findings have. A rename is only a guess about a removal.
    pub(super) fn reported_as(self) -> Self {
        match self {
            Self::FieldRenamed => Self::FieldRemoved,
            other => other,
        }
    }

    /// A finding of this kind, with its level and its cure.
    pub(super) fn at(self, place: Place, message: String) -> Finding {
        Finding {
            problem: self,
            level: self.level(),
            place,
            related: None,
            involved: Vec::new(),
            message,
            help: self.help().to_owned(),
        }
    }
}

macro_rules! changes {
    ($($variant:ident $name:literal, $level:ident, $help:literal;)*) => {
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

            fn level(self) -> Level {
                match self { $(Self::$variant => Level::$level,)* }
            }

            /// The safe way.
            fn help(self) -> &'static str {
                match self { $(Self::$variant => $help,)* }
            }
        }
    };
}

changes! {
    CrdRemoved "crd_removed", Error,
        "keep the kind under its group and plural, and mark its versions `deprecated_version`";
    ScopeChanged "scope_changed", Error,
        "the scope of a CRD can't change; add a second kind with the new scope";
    KindChanged "kind_changed", Error,
        "keep the name with `kind = \"..\"` or `list_kind = \"..\"`, or add a second kind";
    VersionRemoved "version_removed", Error,
        "keep serving it as a `deprecated_version`; later, migrate its objects and make it an \
         `unserved_version`";
    VersionUnserved "version_unserved", Error,
        "keep serving it as a `deprecated_version` until its clients have moved, and then waive \
         this";
    ConversionRemoved "conversion_removed", Error,
        "keep the conversion webhook for as long as the versions' schemas differ";
    SubresourceRemoved "subresource_removed", Error,
        "keep the subresource in this version, and leave it out of a new one";
    ScaleChanged "scale_changed", Error,
        "keep the paths of `/scale` in this version, and change them in a new one";
    VersionClash "version_clash", Error,
        "make the versions agree, or convert between them with a webhook; waive this if one is \
         added when the CRD is installed";
    FieldRemoved "field_removed", Error,
        "keep it as an optional field that is documented as deprecated, and leave it out of a new \
         version";
    FieldRenamed "field_renamed", Error,
        "keep it as an optional field; for a rename, keep the wire name with \
         `#[serde(rename = \"..\")]`, or use `convert(rename = ..)` in a new version";
    FieldRequired "field_required", Error,
        "make it an optional field, or give it a `default`";
    UnknownFieldsDropped "unknown_fields_dropped", Error,
        "keep `preserve_unknown_fields`, or the map, in this version";
    UnknownFieldTyped "unknown_field_typed", Error,
        "declare it in a new version, or waive this if no stored object has another value under \
         that name";
    TypeChanged "type_changed", Error,
        "add an optional field with the new type, or change it in a new version with \
         `convert(with = ..)`";
    NullableRemoved "nullable_removed", Error,
        "keep `nullable` in this version";
    BoundTightened "bound_tightened", Error,
        "keep the old bound in this version, and tighten it in a new one";
    EnumNarrowed "enum_narrowed", Error,
        "keep accepting the old values, documented as deprecated, and drop them in a new version";
    PatternNarrowed "pattern_narrowed", Error,
        "keep the old pattern in this version, or accept both as `old|new`";
    FormatChanged "format_changed", Error,
        "keep the old format in this version, and change it in a new one";
    RuleAdded "rule_added", Error,
        "add the rule in a new version, or make it apply only when a new optional field is set";
    CombinatorChanged "combinator_changed", Error,
        "keep it in this version, or add only branches that require a new optional field";
    ListKeyChanged "list_key_changed", Error,
        "keep the list's type and keys in this version, and change them in a new one";
    DefaultRefused "default_refused", Error,
        "keep the old default in this version, and let the controller fill in the value";
    NullRefused "null_refused", Error,
        "leave it without `nullable` in this version";
    RuleAffected "rule_affected", Error,
        "keep its type, format and list type in this version, or waive this if the rule means the \
         same";
    TypeWidened "type_widened", Warning,
        "update the clients that decode it before anyone writes the new form";
    DefaultChanged "default_changed", Warning,
        "objects that leave it out change their meaning; keep the old default in this version";
    MergeChanged "merge_changed", Warning,
        "server-side apply will track its owners differently; check the clients that share it";
    StatusSubresourceAdded "status_subresource_added", Warning,
        "clients must now write `status` through `/status`; update them first";
    ScaleAdded "scale_added", Warning,
        "first make sure that no stored object has such a count";
    NameRemoved "name_removed", Warning,
        "keep it for the scripts and clients that use it";
    UnservedVersionRemoved "unserved_version_removed", Warning,
        "first make sure that no cluster lists it in the CRD's `status.storedVersions` or in \
         `managedFields`";
}
