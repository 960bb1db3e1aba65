//! The marker table. It drives the macro's parser and its hints, and a test holds the marker reference to it.

/// How a marker's value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `optional`
    Flag,
    /// `pattern = ".."`
    Text,
    /// `group = ".."` or `group = GROUP`
    TextOrConst,
    /// `scope = "Cluster"`, from a fixed list.
    Choice(&'static [&'static str]),
    /// `review_versions = ["v1"]`
    TextList,
    /// `minimum = -1.5` or `minimum = LIMIT`
    Number,
    /// `max_items = 3` or `max_items = LIMIT`: whole and not negative.
    Count,
    /// `default = {"a": 1}`, or the path of a variant or a const.
    Value,
    /// `enum_values = [1, 2]`
    JsonList,
    /// `not = {"required": ["a"]}`
    JsonObject,
    /// `schema_as = Vec<String>`
    Type,
    /// `crate = ::renamed`
    Path,
    /// `rename = other_name`
    Name,
    /// `exactly_one_of(a, b)`
    Names,
    /// `hub_only(a, b)` or `hub_only(Snapshot = Full)`
    NamesOrPairs,
    /// `label("key" = "value")`
    Pairs,
    /// `rule(expr = "..")`: the markers whose place is [`Place::In`] this one.
    Group,
    /// `deprecated_version`, with or without a group.
    FlagOrGroup,
    /// `items(max_length = 3)`: schema markers, for a part of the value.
    Nested,
}

/// Where a marker may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// On a root.
    Root,
    /// On any type.
    Type,
    /// On a struct with named fields.
    Struct,
    /// On a field.
    Field,
    /// On a field, or inside `items(..)` or `values(..)`.
    Slot,
    /// On a type, on a field, or inside `items(..)` or `values(..)`.
    Schema,
    /// On a root's `metadata` field.
    Metadata,
    /// On a type, a field or a variant.
    Anywhere,
    /// In the parentheses of another marker.
    In(Key),
}

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// What code calls it.
    pub key: Key,
    /// What users write.
    pub name: &'static str,
    /// How its value is written.
    pub form: Form,
    /// Where it may stand.
    pub place: Place,
    /// Whether it may stand there more than once.
    pub repeatable: bool,
    /// Names that other tools use for it, beyond `name` in another case.
    pub known_as: &'static [&'static str],
}

macro_rules! table {
    (@repeatable once) => { false };
    (@repeatable many) => { true };
    ($($key:ident $name:literal, $form:expr, $place:expr, $times:ident $(, $known:literal)*;)*) => {
        /// A marker, or one of the parts of a marker that has parentheses.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Key {
            $(#[doc = concat!("`", $name, "`")] $key,)*
        }

        /// Every marker, in the order of [`Key`].
        pub const TABLE: &[Spec] = {
            use Form::*;
            use Place::{Anywhere, Field, In, Metadata, Root, Schema, Slot, Struct};
            &[$(Spec {
                key: Key::$key,
                name: $name,
                form: $form,
                place: $place,
                repeatable: table!(@repeatable $times),
                known_as: &[$($known),*],
            },)*]
        };
    };
}

table! {
    Root "root", Flag, Place::Type, once, "object";
    Crate "crate", Path, Place::Type, once, "crates";
    SkipDerive "skip_derive", Names, Place::Type, many;
    Allow "allow", Names, Anywhere, many;

    Group "group", TextOrConst, Root, once, "groupName";
    Version "version", TextOrConst, Root, once, "versionName";
    Kind "kind", Text, Root, once;
    ListKind "list_kind", Text, Root, once;
    TypeMeta "type_meta", JsonObject, Root, once;
    Plural "plural", Text, Root, once, "path";
    Singular "singular", Text, Root, once;
    Scope "scope", Choice(&["Namespaced", "Cluster"]), Root, once, "namespaced";
    ShortName "short_name", Text, Root, many, "shortNames";
    Category "category", Text, Root, many, "categories";
    Subresource "subresource", Group, Root, many, "subresources";
    Status "status", Flag, In(Key::Subresource), once;
    Scale "scale", Group, In(Key::Subresource), once;
    SpecPath "spec_path", Text, In(Key::Scale), once, "specReplicasPath";
    StatusPath "status_path", Text, In(Key::Scale), once, "statusReplicasPath";
    SelectorPath "selector_path", Text, In(Key::Scale), once, "labelSelectorPath";
    PrintColumn "print_column", Group, Root, many, "additionalPrinterColumns";
    ColumnAge "age", Flag, In(Key::PrintColumn), once;
    ColumnName "name", Text, In(Key::PrintColumn), once;
    ColumnPath "path", Text, In(Key::PrintColumn), once, "JSONPath";
    ColumnType "type", Text, In(Key::PrintColumn), once;
    ColumnFormat "format", Text, In(Key::PrintColumn), once;
    ColumnDescription "description", Text, In(Key::PrintColumn), once;
    ColumnPriority "priority", Count, In(Key::PrintColumn), once;
    SelectableField "selectable_field", Text, Root, many, "selectable", "selectableFields";
    StorageVersion "storage_version", Flag, Root, once, "storage";
    UnservedVersion "unserved_version", Flag, Root, once;
    SkipVersion "skip_version", Flag, Root, once;
    DeprecatedVersion "deprecated_version", FlagOrGroup, Root, once, "deprecated";
    Warning "warning", Text, In(Key::DeprecatedVersion), once, "deprecationWarning";
    Label "label", Pairs, Root, many, "labels";
    Annotation "annotation", Pairs, Root, many, "annotations";
    ConversionWebhook "conversion_webhook", Group, Root, once;
    WebhookService "service", Text, In(Key::ConversionWebhook), once;
    WebhookNamespace "namespace", Text, In(Key::ConversionWebhook), once;
    WebhookPath "path", Text, In(Key::ConversionWebhook), once;
    WebhookPort "port", Count, In(Key::ConversionWebhook), once;
    WebhookUrl "url", Text, In(Key::ConversionWebhook), once;
    WebhookCaBundle "ca_bundle", Text, In(Key::ConversionWebhook), once;
    ReviewVersions "review_versions", TextList, In(Key::ConversionWebhook), once, "conversionReviewVersions";

    Name "name", Nested, Metadata, once;
    GenerateName "generate_name", Nested, Metadata, once;

    Optional "optional", Flag, Field, once, "omitempty";
    Required "required", Flag, Field, once;
    Nullable "nullable", Flag, Slot, once;
    SchemaAs "schema_as", Type, Anywhere, once;
    Default "default", Value, Schema, once;
    Example "example", Value, Schema, once;
    Title "title", Text, Schema, once;
    Description "description", Text, Schema, once, "doc";
    Format "format", Text, Schema, once;
    Pattern "pattern", Text, Schema, once, "regex";
    ExternalDocs "external_docs", Group, Schema, once;
    DocsUrl "url", Text, In(Key::ExternalDocs), once;
    DocsDescription "description", Text, In(Key::ExternalDocs), once;
    Minimum "minimum", Number, Schema, once, "min";
    Maximum "maximum", Number, Schema, once, "max";
    MultipleOf "multiple_of", Number, Schema, once;
    ExclusiveMinimum "exclusive_minimum", Flag, Schema, once;
    ExclusiveMaximum "exclusive_maximum", Flag, Schema, once;
    MinLength "min_length", Count, Schema, once;
    MaxLength "max_length", Count, Schema, once;
    MinItems "min_items", Count, Schema, once;
    MaxItems "max_items", Count, Schema, once;
    MinProperties "min_properties", Count, Schema, once;
    MaxProperties "max_properties", Count, Schema, once;
    EnumValues "enum_values", JsonList, Schema, once, "Enum";
    OneOf "one_of", JsonList, Schema, once;
    AnyOf "any_of", JsonList, Schema, once;
    AllOf "all_of", JsonList, Schema, once;
    Not "not", JsonObject, Schema, once;
    MaxDescLen "max_desc_len", Count, Schema, once;
    ListType "list_type", Choice(&["atomic", "set", "map"]), Schema, once;
    ListMapKey "list_map_key", Text, Schema, many, "listMapKeys";
    MapType "map_type", Choice(&["atomic", "granular"]), Schema, once, "structType";
    PreserveUnknownFields "preserve_unknown_fields", Flag, Schema, once, "XPreserveUnknownFields";
    EmbeddedResource "embedded_resource", Flag, Schema, once, "XEmbeddedResource";
    IntOrString "int_or_string", Flag, Schema, once, "XIntOrString";
    Schemaless "schemaless", Flag, Schema, once;
    Type "type", Choice(&["string", "integer", "number", "boolean", "array", "object", ""]), Schema, once;
    Schema "schema", JsonObject, Schema, once;
    Rule "rule", Group, Schema, many, "XValidation", "validation";
    Expr "expr", Text, In(Key::Rule), once, "rule", "expression";
    Message "message", Text, In(Key::Rule), once;
    MessageExpression "message_expression", Text, In(Key::Rule), once;
    Reason "reason", Text, In(Key::Rule), once;
    FieldPath "field_path", Text, In(Key::Rule), once;
    OptionalOldSelf "optional_old_self", Flag, In(Key::Rule), once;
    Immutable "immutable", Flag, Schema, once;
    Items "items", Nested, Schema, many;
    Values "values", Nested, Schema, many, "additionalProperties";
    AtMostOneOf "at_most_one_of", Names, Struct, many;
    ExactlyOneOf "exactly_one_of", Names, Struct, many;
    AtLeastOneOf "at_least_one_of", Names, Struct, many;

    Convert "convert", Group, Anywhere, many;
    Hub "hub", Type, In(Key::Convert), once;
    HubOnly "hub_only", NamesOrPairs, In(Key::Convert), many;
    Rename "rename", Name, In(Key::Convert), once;
    SpokeOnly "spoke_only", Flag, In(Key::Convert), once;
    With "with", Path, In(Key::Convert), once;
}

impl Key {
    /// The marker's row in the table.
    #[must_use]
    pub const fn spec(self) -> &'static Spec {
        &TABLE[self as usize]
    }

    /// What users write.
    #[must_use]
    pub const fn name(self) -> &'static str {
        self.spec().name
    }

    /// `==`, for `const` code.
    #[must_use]
    pub const fn is(self, other: Self) -> bool {
        self as u8 == other as u8
    }

    /// The parts that this marker's parentheses must have.
    #[must_use]
    pub const fn required_parts(self) -> &'static [Self] {
        match self {
            Self::Scale => &[Self::SpecPath, Self::StatusPath],
            Self::Rule => &[Self::Expr],
            _ => &[],
        }
    }
}
