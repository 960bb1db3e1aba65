//! Every problem that crdsmith reports, in one table. `docs/problems.md` is made from it.

use crate::text;

/// What a finding does to the build and to `gen-crds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// The API server refuses it, or there is nothing to send. It stops both.
    Error,
    /// A slip that the server accepts, and that the first release stops. It stops both, unless lifted.
    Lint,
    /// A slip that a released program may have. It stops nothing, and only `gen-crds` prints it:
    /// rustc would make it an error under `-D warnings`.
    Warning,
}

impl Level {
    /// Whether it fails the build or the command.
    pub const fn stops(self) -> bool {
        !matches!(self, Self::Warning)
    }

    /// What it is in kube-derive's dialect, where a program with a lint used to build.
    pub const fn in_dialect(self) -> Self {
        match self {
            Self::Error => Self::Error,
            Self::Lint | Self::Warning => Self::Warning,
        }
    }

    /// Whether `allow(name)` lifts it.
    pub const fn can_be_lifted(self) -> bool {
        !matches!(self, Self::Error)
    }
}

struct Row {
    name: &'static str,
    level: Level,
    cause: &'static str,
    cure: &'static str,
}

macro_rules! problems {
    ($($variant:ident $name:literal, $level:ident, $cause:literal, $cure:literal;)*) => {
        /// A kind of mistake. Its name is stable, since users write it in `allow(..)`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Problem {
            $(#[doc = $cause] $variant,)*
        }

        impl Problem {
            /// Every problem, in the table's order.
            pub const ALL: &[Problem] = &[$(Problem::$variant,)*];
        }

        const ROWS: &[Row] = &[$(Row { name: $name, level: Level::$level, cause: $cause, cure: $cure },)*];
    };
}

impl Problem {
    /// The stable snake_case name.
    pub const fn name(self) -> &'static str {
        ROWS[self as usize].name
    }

    /// How much it weighs.
    pub const fn level(self) -> Level {
        ROWS[self as usize].level
    }

    /// Whether `allow(name)` lifts it. Each stage knows which `allow`s are in scope, and asks this.
    pub const fn is_lifted_by(self, name: &str) -> bool {
        self.level().can_be_lifted() && text::eq(self.name(), name)
    }

    /// What brings it about, in Markdown.
    pub const fn cause(self) -> &'static str {
        ROWS[self as usize].cause
    }

    /// What to do about it, in Markdown.
    pub const fn cure(self) -> &'static str {
        ROWS[self as usize].cure
    }

    /// The problem with this name.
    pub const fn from_name(name: &str) -> Option<Self> {
        let mut i = 0;
        while i < ROWS.len() {
            if text::eq(ROWS[i].name, name) {
                return Some(Self::ALL[i]);
            }
            i += 1;
        }
        None
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

problems! {
    // Rust items and their markers.
    UnknownMarker "unknown_marker", Error,
        "No marker has this name. It may be misspelt, or spelled as kubebuilder spells it.",
        "Use the name that the message suggests; `docs/markers.md` lists them all.";
    MisplacedMarker "misplaced_marker", Error,
        "The marker means nothing where it stands, as `short_name` on a field or `items(..)` on a map.",
        "Move it to where the message says.";
    MalformedMarker "malformed_marker", Error,
        "The marker's value is missing, or has the wrong form.",
        "Write it as the message shows.";
    DuplicateMarker "duplicate_marker", Error,
        "A marker that can't be repeated stands twice in one place, or a repeatable one has one value twice.",
        "Remove one.";
    MissingMarker "missing_marker", Error,
        "A marker needs another, as `root` needs `group`, or serde's `with` needs `schema_as`.",
        "Add the one that the message names.";
    ConflictingMarkers "conflicting_markers", Error,
        "Two markers contradict each other, in one place or on a field and its type.",
        "Remove one, or make them agree.";
    UnknownVerb "unknown_verb", Lint,
        "An `rbac` marker has a verb that the API server never asks about, so it would grant nothing.",
        "Use a verb from `docs/rbac.md`. If a webhook or a later server asks about yours, add `allow(unknown_verb)` to the marker.";
    InvalidRbac "invalid_rbac", Error,
        "An `rbac` marker has a name that can match nothing, or keys that don't go together.",
        "Write it as the message shows; `docs/rbac.md` lists the keys.";
    InvalidHook "invalid_hook", Error,
        "A `validator` or a `defaulter` has an option that the server refuses or that can match nothing, or has the name of another.",
        "Write it as the message shows; `docs/admission.md` lists the keys.";
    SerdeKey "serde_key", Error,
        "A `#[serde(..)]` key is malformed, or has an effect that one schema can't describe.",
        "Keep to the keys in `docs/markers.md`.";
    SerdeAlias "serde_alias", Lint,
        "serde's `alias` accepts a name that the schema lacks, so the server refuses or drops it first.",
        "Remove it. To rename a field that is in use, add a version with `convert(rename = ..)`.";
    UnsupportedType "unsupported_type", Error,
        "No structural schema describes the type: a tuple, a unit struct, a borrowed type, or a map with other keys than strings.",
        "Use the type that the message suggests, or mark the field `schemaless, preserve_unknown_fields`.";
    MissingTrait "missing_trait", Error,
        "A field's type has no schema, or lacks the `Default` that a marker takes the value of an absent field from.",
        "Add `#[custom_resource]` to a type of your own, and `#[derive(Default)]` under it if it is asked for.";
    RecursiveType "recursive_type", Error,
        "A type contains itself, and a CRD's schema has no references.",
        "Cut the cycle with `schemaless, preserve_unknown_fields` on a field, or in its `items(..)` or `values(..)`.";
    SharedState "shared_state", Error,
        "A field holds a lock, a cell or an atomic, so copies of the object could change each other.",
        "Hold the plain value, and keep what is shared in the controller.";
    WireNameClash "wire_name_clash", Error,
        "Two fields or variants have one name on the wire, or a field has the name of a tag, of `apiVersion` or of `kind`.",
        "Rename one, in Rust or with `#[serde(rename = \"..\")]`.";
    InvalidFlatten "invalid_flatten", Error,
        "A flattened field is not an object, or is a typed map beside named fields.",
        "Give it a field of its own, or flatten a map of `serde_json::Value`.";
    VariantConflict "variant_conflict", Error,
        "An enum's variants can't share one structural schema: they differ in type, or in a field that they both have.",
        "Give every variant named fields, give clashing fields different names, or make the enum externally tagged.";
    ShadowedVariant "shadowed_variant", Lint,
        "Every value of an untagged variant decodes as an earlier one, and loses its other fields.",
        "Put the variant with more fields first, or add a tag or `deny_unknown_fields`.";
    WireTypeMismatch "wire_type_mismatch", Lint,
        "`type`, `int_or_string` or `nullable` admits values that the Rust type can't decode.",
        "Remove the marker, or use `IntOrString`, `serde_json::Value` or an `Option`.";
    BoundOutOfRange "bound_out_of_range", Lint,
        "A `minimum` or a `maximum` is outside the range of the field's integer type.",
        "Change the bound, or use a wider type.";
    UnknownFieldsDropped "unknown_fields_dropped", Lint,
        "`preserve_unknown_fields` is on a struct that has nowhere to hold them, so each write from Rust drops them.",
        "Add a `#[serde(flatten)]` map of `serde_json::Value` to the struct.";
    OneOfAlwaysSet "one_of_always_set", Lint,
        "`exactly_one_of`, `at_most_one_of` or `at_least_one_of` names a field that is required or has a default.",
        "Make the field an `Option` with no default.";
    SerdeDefault "serde_default", Warning,
        "A field with `#[serde(default)]` is left out when it has that value, where serde would write it. A merge patch then never resets it.",
        "Write `#[cr(default)]` to have it always written, or `#[cr(optional)]` to keep leaving it out.";
    DefaultMismatch "default_mismatch", Warning,
        "An absent field means two things: Rust's `Default` is not the schema's default or breaks its bounds, or a value that is left out reads back as another.",
        "State the value once, with `#[cr(default = ..)]` and a derived `Default`, or with a bare `#[cr(default)]`.";
    UnsteadyDefault "unsteady_default", Warning,
        "A computed default changes from call to call, or is the present time, so it is left out of the schema.",
        "Make the field an `Option`, and fill it in from the controller.";
    KubebuilderComment "kubebuilder_comment", Warning,
        "A doc comment holds a marker, which constrains nothing there and joins the description.",
        "Write it in `#[cr(..)]`.";
    UnreadAttribute "unread_attribute", Warning,
        "`#[custom_resource(..)]` stands on a field or a variant, where its markers constrain nothing.",
        "Write them in `#[cr(..)]`.";
    AcronymName "acronym_name", Warning,
        "A variant's acronym is cut apart on the wire, as `GCS` is to `gCS` or `g_c_s`.",
        "Spell it as a word, such as `Gcs`, or give it `#[serde(rename = \"..\")]`.";
    DialectMismatch "dialect_mismatch", Warning,
        "In kube-derive's dialect, Rust writes what the schema refuses or drops: a null for an enum, no value for a required field, or free-form objects.",
        "Add the marker or the serde key that the message names, or take the type out of the dialect.";
    SchemaAsMismatch "schema_as_mismatch", Warning,
        "`schema_as` describes another type of value than Rust reads and writes, and no `with` or `from` converts it.",
        "Remove `schema_as`, or add serde's `with`.";
    InexactRule "inexact_rule", Warning,
        "The server's CEL can't judge a value as Rust decodes it, so `immutable` or a one-of marker may miss a change, or refuse what is none.",
        "Add the bound or use the type that the message names, or judge the field in an admission webhook.";
    RemovableImmutable "removable_immutable", Warning,
        "An `immutable` field is inside an `Option`, or a hand-written `self == oldSelf` is on one. Two updates change it: one removes the `Option`, and one adds another.",
        "Make the `Option` required, or mark it `immutable`.";
    FlattenMismatch "flatten_mismatch", Warning,
        "A flattened field can't be told from its neighbours, so one of its markers would bind them, or serde would misread them.",
        "Give it a field of its own, or do as the message says.";
    AmbiguousVariant "ambiguous_variant", Warning,
        "The schema admits a value for one variant that Rust decodes as another, in part, or not at all.",
        "Add a tag, put the variant that asks for more first, or give the variants' fields different names.";
    UncheckedKey "unchecked_key", Warning,
        "The server admits any string as a map's key, and the Rust type of the keys decodes only some.",
        "Use `String` keys, or a list with `list_type = \"map\"`.";

    // Names and metadata.
    InvalidGroup "invalid_group", Error,
        "The group is not a lower-case domain name with at least one dot.",
        "Use a domain that you own, such as `backups.example.com`.";
    UnapprovedGroup "unapproved_group", Error,
        "A group under `k8s.io` or `kubernetes.io` lacks a valid `api-approved.kubernetes.io` annotation.",
        "Use your own domain, or set the annotation to the approval's URL or to text that starts with `unapproved`.";
    InvalidVersion "invalid_version", Error,
        "A version's name is not a DNS label that starts with a letter.",
        "Use a name such as `v1` or `v1beta1`, without the group.";
    InvalidKind "invalid_kind", Error,
        "The kind or list kind is not a DNS label once in lower case, or the two are the same.",
        "Use at most 63 letters and digits; leave room for `List` at the end of the list kind.";
    InvalidName "invalid_name", Error,
        "A plural, singular, short name or category is not a DNS label, or the CRD is not named `plural.group`.",
        "Use lower-case letters, digits and `-`, and one marker for each name.";
    InvalidScope "invalid_scope", Error,
        "The scope is neither `Namespaced` nor `Cluster`.",
        "Use one of the two.";
    InvalidMetadata "invalid_metadata", Error,
        "A label, an annotation or another part of `metadata` breaks Kubernetes' rules for it.",
        "Keep keys to `prefix/name`, and names and label values to 63 letters, digits, `-`, `_` and `.`.";
    NameClash "name_clash", Lint,
        "A kind, plural, singular or short name is used twice in a group. The server stores the second CRD but never serves it.",
        "Rename one of them.";
    CrdTooLarge "crd_too_large", Lint,
        "The CRD is larger than the 1.5 MiB that etcd stores by default.",
        "Put `max_desc_len = 0` on the fields that embed large types.";

    // Versions.
    DuplicateVersion "duplicate_version", Error,
        "Two versions of a kind have the same name.",
        "Give each its own `version`.";
    StorageVersion "storage_version", Error,
        "A kind has no storage version, or more than one.",
        "Mark exactly one version with `storage_version`.";
    VersionMismatch "version_mismatch", Error,
        "The versions of a kind disagree on what they share: scope, plural, singular, a label, an annotation or the webhook.",
        "Make it the same on each version.";
    UnconvertedVersions "unconverted_versions", Lint,
        "The versions' schemas differ and nothing converts between them, so the server drops what one of them lacks.",
        "Add `convert` markers, or `conversion_webhook` for a webhook of your own.";
    InvalidDeprecationWarning "invalid_deprecation_warning", Error,
        "A deprecation warning is empty, over 256 bytes, not printable, or on a version that is not deprecated.",
        "Write one short line in `deprecated_version(warning = \"..\")`.";
    InvalidWebhook "invalid_webhook", Error,
        "The conversion webhook's address or review versions are missing or malformed.",
        "Give `conversion_webhook` a `service` and a `namespace`, or an https `url`, and list `v1` in `review_versions`.";
    UnreachableWebhook "unreachable_webhook", Lint,
        "The conversion webhook names a service or a namespace that can't exist.",
        "Use the Service's own name and namespace: lower-case letters, digits and `-`, with no dots.";
    InvalidCaBundle "invalid_ca_bundle", Lint,
        "The conversion webhook's CA bundle holds no PEM certificate. The server stores the CRD but never serves it.",
        "Give it the CA's certificate in PEM form, or leave it out for a CA injector to fill in.";

    // Conversion.
    InvalidHub "invalid_hub", Error,
        "A type's hub is a spoke itself, or another sort of type, or of another kind; or a version has no way to the hub.",
        "Give every version but one `convert(hub = ..)`, each naming its counterpart in that one.";
    UnaccountedField "unaccounted_field", Error,
        "A field of a spoke or of its hub has no counterpart, or has two, and no marker says so.",
        "Add `convert(rename = ..)` or `convert(spoke_only)` to the field, or `convert(hub_only(..))` to the struct.";
    UnaccountedVariant "unaccounted_variant", Error,
        "A variant of a spoke or of its hub has no counterpart, and no marker says what it shows as.",
        "Add `convert(rename = ..)` to the variant, or `convert(hub_only(Theirs = Ours))` to the enum.";
    UnknownHubName "unknown_hub_name", Error,
        "A `convert` marker names a field or a variant that does not exist.",
        "Write its Rust name, not its wire name.";
    MismatchedTypes "mismatched_types", Error,
        "A field or a variant has another type in the hub, or may be absent in one version and is needed in the other.",
        "Make them agree, give the spoke's type `convert(hub = ..)`, or give the field `widen`, `first_of`, `keyed_by`, `or` or `with` in its `convert(..)`.";
    RequiredInOneVersion "required_in_one_version", Error,
        "A `hub_only` or `spoke_only` field is required, so an object from the other version can't be valid.",
        "Make it an `Option`, mark it `optional`, or give it a `default`.";
    InvalidMove "invalid_move", Error,
        "A field moves to where conversion can't take it: through what is no struct, out of a list or a variant, or across `status`.",
        "Move it among nested structs, or convert what holds it by `convert(with = module)`.";
    InvalidStandIn "invalid_stand_in", Error,
        "The value of `or` or of `fallback` is not one that its field can have, or would never show.",
        "Write a value that the version which shows it admits.";
    KeptUnderRule "kept_under_rule", Lint,
        "A `rule` or `immutable` reads a value that may be kept in an annotation, where editing it runs no rule.",
        "Give both versions the same field and rule, or guard the hub version with an admission policy and allow this.";

    // The structure of a schema.
    MissingSchema "missing_schema", Error,
        "A version has no `schema.openAPIV3Schema`.",
        "Give every version a schema.";
    InvalidType "invalid_type", Error,
        "A schema has no type, an unknown one, or one that its other keywords rule out; or a list has no `items`.",
        "Set `type`, or mark the field `schemaless` or `int_or_string`.";
    UnsupportedKeyword "unsupported_keyword", Error,
        "The schema uses a part of JSON Schema that CRDs lack, such as `$ref`, `uniqueItems` or `patternProperties`.",
        "Use what the message names instead, or a `rule`.";
    NotStructural "not_structural", Error,
        "A branch of `one_of`, `any_of`, `all_of` or `not` does more than constrain values, or an object is both a struct and a map.",
        "Declare types, descriptions, defaults and rules outside the branches, and give a map a field of its own.";
    InvalidRoot "invalid_root", Error,
        "The root schema has a keyword that is not allowed there, or constrains more of `metadata` than the name.",
        "Move the marker to `spec`, or state it as a `rule` on the root.";
    InvalidEmbeddedResource "invalid_embedded_resource", Error,
        "`embedded_resource` is on something that can't hold a Kubernetes object.",
        "Put it on a struct with fields, or add `preserve_unknown_fields`.";
    InvalidListType "invalid_list_type", Error,
        "`list_type` is unknown, is not on a list, or does not fit the list's items.",
        "Use `set` for scalars, `map` with `list_map_key` for structs, and otherwise `atomic`.";
    InvalidListMapKey "invalid_list_map_key", Error,
        "A list of type `map` has no key, or a key is repeated, unknown, optional, nullable or not a scalar.",
        "Name, by its wire name, a scalar field of the items that is required or has a default.";
    InvalidMapType "invalid_map_type", Error,
        "`map_type` is unknown, or is not on a struct or a map.",
        "Use `atomic` or `granular`; a list takes `list_type`.";

    // Constraints and values.
    InvalidPattern "invalid_pattern", Error,
        "Go's `regexp` package, which the server uses, does not accept the pattern.",
        "Keep to RE2 syntax: no look-around, no back-references, and repeat counts up to 1000.";
    InvalidDefault "invalid_default", Error,
        "A default breaks its own schema or rules, has an unknown field, or is where the server allows none.",
        "Change the default or the constraint. Defaults use wire names.";
    UnusableDefault "unusable_default", Lint,
        "The server accepts a default, but refuses the objects that take it: it repeats a list key, say, or is a map's bad value.",
        "Change the default or the constraint.";
    InvalidExample "invalid_example", Lint,
        "An example breaks its own schema.",
        "Change the example or the constraint.";
    InvalidEnumValue "invalid_enum_value", Lint,
        "A member of `enum_values` is repeated, or breaks the rest of the schema and so can never be used.",
        "Remove the member, or write it with the field's type.";
    InapplicableConstraint "inapplicable_constraint", Lint,
        "A constraint is for another type, such as `max_length` on a list, so it constrains nothing.",
        "Use the constraint for this type, or move it into `items(..)` or `values(..)`.";
    UnsatisfiableConstraint "unsatisfiable_constraint", Lint,
        "No value can meet the constraints, as when a minimum is above its maximum or a required field is not declared.",
        "Correct one of them.";
    ExclusiveWithoutBound "exclusive_without_bound", Lint,
        "`exclusive_minimum` or `exclusive_maximum` has no bound to apply to.",
        "Add `minimum` or `maximum`.";
    UnknownFormat "unknown_format", Lint,
        "The server does not know the format, and so checks nothing.",
        "Use a format that it knows, or a `pattern`.";
    FormatTypeMismatch "format_type_mismatch", Lint,
        "The format is for another type, such as `date-time` on an integer.",
        "Remove the format, or move it into `items(..)` or `values(..)`.";

    // Columns, subresources and selectable fields.
    InvalidColumn "invalid_column", Error,
        "A printer column has no name, an unknown type or format, or a path that does not start with a dot.",
        "Use a type of `string`, `integer`, `number`, `boolean` or `date`, and a path such as `.spec.size`.";
    ColumnPathSyntax "column_path_syntax", Lint,
        "The server can't parse or evaluate a column's JSONPath, so `kubectl get` loses the column.",
        "Keep to fields, indexes and filters with one comparison.";
    UnknownPath "unknown_path", Lint,
        "The path of a printer column or of the scale subresource leads to no field.",
        "Correct the path. Paths use wire names.";
    ColumnTypeMismatch "column_type_mismatch", Lint,
        "A column's type can't show the field that its path names, so the column is blank.",
        "Leave `type` out to have it inferred.";
    DuplicateColumn "duplicate_column", Lint,
        "Two printer columns of a version have the same name.",
        "Rename or remove one.";
    InvalidScalePath "invalid_scale_path", Error,
        "A path of the scale subresource is missing, or is not under `.spec` or `.status` as it must be.",
        "Put `spec_path` under `.spec`, `status_path` under `.status`, and `selector_path` under either.";
    ScaleTypeMismatch "scale_type_mismatch", Lint,
        "A replica path does not name an integer, or the selector path does not name a string.",
        "Point at a field of that type. The selector is in its serialized form, such as `app=web`.";
    StatusWithoutField "status_without_field", Lint,
        "The status subresource is on, but the root has no `status` field, so every status write is pruned.",
        "Add a `status` field, or remove `subresource(status)`.";
    RequiredStatus "required_status", Lint,
        "The root requires `status`, which the status subresource drops from every new object, so none can be created.",
        "Make the field an `Option`, or mark it `optional`.";
    InvalidSelectableField "invalid_selectable_field", Error,
        "A selectable field is unknown, repeated, in `metadata`, not a string, integer or boolean, or one of more than 8.",
        "Name up to 8 scalar fields with dotted paths of wire names.";

    // Rules.
    InvalidRule "invalid_rule", Error,
        "A rule is empty, its message is blank or spans lines, its reason is unknown, or it spans lines and has no message.",
        "Give it a one-line `message`, and a `reason` such as `FieldValueInvalid`.";
    InvalidFieldPath "invalid_field_path", Error,
        "A rule's `field_path` is malformed, or names no field below the rule's place.",
        "Write wire names relative to the rule, as in `.limits.cpu` or `.labels['a.b']`.";

    // Versions of Kubernetes.
    NeedsNewerKubernetes "needs_newer_kubernetes", Error,
        "A function, a syntax or a field came after the oldest Kubernetes that is to be supported.",
        "Go the way round that the message names, or raise `--kubernetes`.";
    DiffersByKubernetes "differs_by_kubernetes", Lint,
        "The oldest supported server takes a rule but gets it wrong, or a later one refuses it.",
        "Write it as the message says, or raise `--kubernetes`.";

    // CEL.
    CelSyntax "cel_syntax", Error,
        "An expression is not CEL, or is too long or too deeply nested.",
        "Write `&&`, `||`, `!` and `==`, and put strings in single quotes. Split a very large rule.";
    CelUnknownName "cel_unknown_name", Error,
        "An expression uses a variable or a function that Kubernetes' CEL does not have.",
        "Start from `self` or `oldSelf`, and use the function that the message names.";
    CelUnknownField "cel_unknown_field", Error,
        "An expression reads a field that the object lacks, or that rules can't see.",
        "Use the wire name, escaped if need be. Of `metadata`, rules see only `name` and `generateName`.";
    CelType "cel_type", Error,
        "An operator or a function is given values of types that it does not take.",
        "Convert one side, as with `string(..)`, `double(..)` or `duration(..)`.";
    CelResultType "cel_result_type", Error,
        "A rule does not give a bool, or a `message_expression` does not give a string.",
        "Compare the value with something, or convert it with `string(..)`.";
    CelLiteral "cel_literal", Error,
        "A constant in an expression is not a valid pattern, duration, timestamp, number or `format` template.",
        "Correct the constant. Patterns are RE2, and durations have no unit above `h`.";
    UntypedRule "untyped_rule", Error,
        "A rule is on a value with no type, such as a `schemaless` one, or on a list or map of such values.",
        "Give the value a type, or drop the rule.";
    UncorrelatedOldSelf "uncorrelated_old_self", Error,
        "A rule uses `oldSelf`, or a field is `immutable`, inside a list whose items have no keys.",
        "Give the list `list_type = \"map\"` and a `list_map_key`, or put the rule on the list itself.";
    RuleCost "rule_cost", Error,
        "The server's estimate for a rule or a `message_expression` is over its budget of 10,000,000.",
        "Add the `max_items`, `max_properties` or `max_length` that the message names, or simplify the rule.";
    TotalRuleCost "total_rule_cost", Error,
        "The estimates for all the expressions in one version's schema add up to more than 100,000,000.",
        "Tighten the bounds that the message names, or drop some rules.";
    UnevaluatedRule "unevaluated_rule", Lint,
        "A rule needs what only the server has, such as a named time zone, so its verdict on a default or an object is unknown.",
        "Try the CRD or the object with `kubectl apply --dry-run=server`.";
    UnguardedOptional "unguarded_optional", Lint,
        "A rule reads an optional field without testing that it is set, so it can fail on an object that leaves it out.",
        "Write `!has(self.name) || ..`, or `self.?name.orValue(..)`.";

    // What one version of a finished CRD shows.
    LargeCrd "large_crd", Warning,
        "The CRD is near or over the 256 KiB that plain `kubectl apply` can copy into its annotation.",
        "Install it with `kubectl apply --server-side`, or put `max_desc_len = 0` on the fields that embed large types.";
    LargeChart "large_chart", Warning,
        "The chart's release is near the 1 MiB that Helm's Secret can hold. Past that, `gen-deploy` fails.",
        "Put `max_desc_len = 0` on the fields that embed large types, or set `chart-max-desc-len` for all of them.";
    NewStorageVersion "new_storage_version", Warning,
        "A version is new since the files were last generated, or since the latest git tag, and is already the storage version. The server then refuses a rollback.",
        "Release the version first, and move `storage_version` in the release after.";
    StatusWithoutSubresource "status_without_subresource", Warning,
        "The root has a `status` field and no status subresource, so `/status` is a 404 and anyone who edits the object can set it.",
        "Add `subresource(status)` to the root.";
    BrokenScale "broken_scale", Warning,
        "The replicas of the scale subresource may be unset, which makes reading the scale a 500, or they are immutable.",
        "Give the field a `default` or make it required, and let it change.";
    BuiltinColumn "builtin_column", Warning,
        "A printer column is named `Name` or `Namespace`, as one of `kubectl`'s own is.",
        "Rename it after what it shows, or remove it.";
    BlankColumn "blank_column", Warning,
        "A printer column can't show its value: its filter never matches, its field is never set, its type does not fit, or `[*]` shows one item.",
        "Correct the path, or write `type = \"string\"`.";
    UnmergeableSet "unmergeable_set", Warning,
        "The items of a set are objects or lists, on which server-side apply fails with a 500.",
        "Use `list_type = \"map\"` with a `list_map_key`, or `list_type = \"atomic\"`.";
    MiswrittenPattern "miswritten_pattern", Warning,
        "A pattern means something else than it seems to: it lacks an anchor, anchors one alternative, or has a typo such as `A-z`.",
        "Write it as `^(..)$`, with no slashes around it. To let anything follow, end it with `.*`.";
    VacuousConstraint "vacuous_constraint", Warning,
        "Every value meets a pattern or a combinator, as every text matches `[a-z]*`.",
        "Anchor the pattern with `^` and `$`, correct the branches, or remove the constraint.";
    ImpossibleConstraint "impossible_constraint", Warning,
        "No value meets a pattern, or a pattern and a length or a format, or a combinator, or the `min_items` of a set.",
        "Correct one of the constraints.";
    TruncatedConstraint "truncated_constraint", Warning,
        "A bound or a `multiple_of` has a fraction that the server cuts off for a whole number, so `minimum = 0.5` lets 0 through; or a float has whole `enum_values`, so 1.5 passes for 1.",
        "State the bound or the members as a `rule`, or count in a smaller unit with an integer.";
    UncheckedScale "unchecked_scale", Warning,
        "A kind can be scaled in a way that its validator is not asked about.",
        "Drop the validator's object selector and match conditions, or validate a version that has the `scale` subresource.";
    ConflictingDefault "conflicting_default", Warning,
        "The defaults of an object's fields fail a rule above them, or fight its `oneOf` or its `max_properties`.",
        "Change or remove a default, or change the constraint.";
    ImpossibleComparison "impossible_comparison", Warning,
        "A rule compares a value with a constant that it can never be, such as a text that its enum lacks, or with itself.",
        "Correct the constant. An enum's values go by their wire names.";
    OrderedAsText "ordered_as_text", Warning,
        "A rule orders quantities, durations, versions or an enum's values letter by letter, so `9Gi` comes after `10Gi`.",
        "Convert both sides, with `quantity(..)`, `duration(..)`, `semver(..)` or `int(..)`.";
    UnreliableEquality "unreliable_equality", Warning,
        "A rule uses `==` on a set of objects, bytes or times, or on a list with a key such as `namespace`, which the server can't compare.",
        "Use `list_type = \"atomic\"`, or compare the items' fields with `all` and `exists`.";
    RuleAlwaysPasses "rule_always_passes", Warning,
        "Every value that the schema admits passes a rule, as when it tests `has` of a field with a default, or repeats a bound.",
        "Correct the rule, or remove it.";
    RuleNeverPasses "rule_never_passes", Warning,
        "No value that the schema admits passes a rule, or two rules together.",
        "Correct the rule, or the constraints on what it reads.";
    RuleNeedsStatus "rule_needs_status", Warning,
        "A rule on the root needs `status`, which the status subresource drops from every new object, so none can be created.",
        "Start the rule with `!has(self.status) ||`.";
    RuleForcesField "rule_forces_field", Warning,
        "A rule refuses every object that lacks an optional field, as `has(self.a) && ..` does, or every one that has it.",
        "Write `!has(self.a) || ..`, or make the field required. `has` is always true of a field with a default.";
    RuleRefusesUnchanged "rule_refuses_unchanged", Warning,
        "A rule such as `self > oldSelf` refuses a value that has not changed, and so blocks every other update of the object.",
        "Let an unchanged value pass.";
    RuleCanError "rule_can_error", Warning,
        "A rule ends in an error on a valid value: its guard is inverted or missing, or it divides by zero, meets the wrong type, or can't parse `1d`.",
        "Guard the read, or bound the value. The message shows a value that fails.";
    MessageCanError "message_can_error", Warning,
        "A `message_expression` ends in an error on a value that its rule refuses, so the server shows another message.",
        "Guard the read, or use a fixed `message`.";
    MisleadingFieldPath "misleading_field_path", Warning,
        "A rule's `field_path` names a field that the rule does not read, so a refusal blames the wrong one.",
        "Name a field that the rule reads.";

    // Versions that disagree.
    LooserVersion "looser_version", Warning,
        "A served version lacks a bound, a rule, a list key or an `immutable` that another has, so a write through it passes that by.",
        "Give the field the same markers in each version.";
    LostSubresource "lost_subresource", Warning,
        "A served version lacks the status or the scale subresource that another has.",
        "Give each version the same `subresource(..)`.";
    LostColumn "lost_column", Warning,
        "The preferred version lacks a printer column or a selectable field of an older one, so `kubectl get` and selectors change.",
        "Repeat the `print_column` or the `selectable_field` on the new version.";
    LossyConversion "lossy_conversion", Warning,
        "Two values of one version look alike in another, or what an absent field means is unknown, so conversion can change a value.",
        "Change the type as the message says, or convert the field with `convert(with = module)`.";

    // Objects.
    UnboundedKept "unbounded_kept", Warning,
        "A version can't show a list or a map that has no bound. It is kept in annotations, and past their 256 KiB the lists and watches of that version fail.",
        "Give it `max_items` or `max_properties`, or let every version have it.";
    UnknownField "unknown_field", Error,
        "An object has a field that its schema lacks. The server refuses it or, without strict validation, drops it.",
        "Correct the field's name, or remove it.";
    InvalidValue "invalid_value", Error,
        "A value in an object breaks its schema, or a required one is missing.",
        "Change the value as the message says.";
    FailedRule "failed_rule", Error,
        "A value fails one of its schema's rules, or a rule ends in an error or costs too much on it.",
        "Change the value as the message says.";
    UnservedVersion "unserved_version", Error,
        "An object's `apiVersion` names a version that its CRD lacks or does not serve.",
        "Use a served version.";
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_unique_and_snake_case() {
        for &problem in Problem::ALL {
            assert_eq!(Problem::from_name(problem.name()), Some(problem));
            assert!(
                problem
                    .name()
                    .bytes()
                    .all(|b| b.is_ascii_lowercase() || b == b'_'),
                "{problem}"
            );
        }
        assert_eq!(Problem::from_name("nothing"), None);
    }

    #[test]
    fn only_its_own_name_lifts_a_problem_and_nothing_lifts_an_error() {
        assert!(Problem::UnguardedOptional.is_lifted_by("unguarded_optional"));
        assert!(!Problem::UnguardedOptional.is_lifted_by("unevaluated_rule"));
        assert!(!Problem::RuleCost.is_lifted_by("rule_cost"));
    }

    #[test]
    fn a_warning_can_be_lifted_as_a_lint_can_but_stops_nothing() {
        let levels = [Level::Error, Level::Lint, Level::Warning];
        assert_eq!(levels.map(Level::stops), [true, true, false]);
        assert_eq!(levels.map(Level::can_be_lifted), [false, true, true]);
    }
}
