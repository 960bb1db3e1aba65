//! The marker table: a row for each marker, and for each part of one that has parentheses.
//!
//! A row gives a marker its grammar and its hints in the macro. If it names a keyword, it also
//! gives the marker its effect on a schema, and tells `import` and `validate` what to call it. A
//! test holds the marker reference to the table.
//!
//! The order of the rows shows: of two names that are equally near a misspelt one, the hint gives
//! the earlier.

use crate::facts::{Kind, Measure};

/// How a marker's value is written. A const expression may stand for any text, number or value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `optional`
    Flag,
    /// `pattern = ".."`
    Text,
    /// `scope = "Cluster"`, from a fixed list.
    Choice(&'static [&'static str]),
    /// `review_versions = ["v1"]`
    TextList,
    /// `minimum = -1.5`
    Number,
    /// `max_items = 3`: whole and not negative.
    Count,
    /// `default = {"a": 1}`
    Value,
    /// `enum_values = [1, 2]`
    JsonList,
    /// `not = {"required": ["a"]}`
    JsonObject,
    /// `schema_as = Vec<String>`
    Type,
    /// `crate = ::renamed`
    Path,
    /// `keyed_by = name`
    Name,
    /// `rename = other_name` or `rename = scaling.replicas`
    FieldPath,
    /// `exactly_one_of(a, b)`
    Names,
    /// `hub_fields(a, b.c)`
    FieldPaths,
    /// `hub_only(a, b.c)` or `hub_only(Snapshot = Full)`
    NamesOrPairs,
    /// `label("key" = "value")`
    Pairs,
    /// `rule(expr = "..")`: the markers whose position is [`Position::In`] this one.
    Group,
    /// `deprecated_version`, with or without a group.
    FlagOrGroup,
    /// `items(max_length = 3)`: schema markers, for a part of the value.
    Nested,
}

/// Where a marker may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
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

/// What happens when a field's marker sets a keyword that its type has set already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    /// The field's value takes its place.
    Replace,
    /// The greater holds, since both are lower bounds.
    Greater,
    /// The lesser holds, since both are upper bounds.
    Lesser,
    /// Neither is the tighter, so the field's goes under `allOf`.
    Both,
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
    pub position: Position,
    /// Whether it may stand there more than once.
    pub repeatable: bool,
    /// The key that it sets in a CRD, if it stands for just one.
    pub keyword: Option<&'static str>,
    /// The kind of value that it constrains, if it does nothing to any other.
    pub constrains: Option<Kind>,
    /// How a field's value for it meets its type's.
    pub merge: Merge,
    /// Names that other tools use for it, beyond `name` in another case.
    pub known_as: &'static [&'static str],
}

/// Begins a row. The table gives it its key.
const fn marker(name: &'static str, form: Form, position: Position) -> Spec {
    Spec {
        key: Key::Root,
        name,
        form,
        position,
        repeatable: false,
        keyword: None,
        constrains: None,
        merge: Merge::Replace,
        known_as: &[],
    }
}

impl Spec {
    const fn repeatable(mut self) -> Self {
        self.repeatable = true;
        self
    }

    const fn keyword(mut self, keyword: &'static str) -> Self {
        self.keyword = Some(keyword);
        self
    }

    const fn constrains(mut self, kind: Kind) -> Self {
        self.constrains = Some(kind);
        self
    }

    const fn merge(mut self, merge: Merge) -> Self {
        self.merge = merge;
        self
    }

    const fn known_as(mut self, names: &'static [&'static str]) -> Self {
        self.known_as = names;
        self
    }

    /// Its keyword, if that is one of a schema node's own.
    pub const fn schema_keyword(&self) -> Option<&'static str> {
        match self.position {
            Position::Schema | Position::Slot => self.keyword,
            _ => None,
        }
    }
}

macro_rules! table {
    ($($key:ident: $row:expr,)*) => {
        /// A marker, or one of the parts of a marker that has parentheses.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Key {
            $(#[doc = concat!("The table's row `", stringify!($key), "`.")] $key,)*
        }

        /// Every marker, in the order of [`Key`].
        pub const TABLE: &[Spec] = {
            use Form::*;
            use Position::{Anywhere, Field, In, Metadata, Root, Schema, Slot, Struct};
            &[$(Spec { key: Key::$key, ..$row },)*]
        };
    };
}

table! {
    Root: marker("root", Flag, Position::Type).known_as(&["object"]),
    Crate: marker("crate", Path, Position::Type).known_as(&["crates"]),
    SkipDerive: marker("skip_derive", Names, Position::Type).repeatable(),
    Allow: marker("allow", Names, Anywhere).repeatable(),
    // The attribute of the module `kube_derive` adds one.
    KubeDerive: marker("kube_derive", Flag, Position::Type).repeatable(),

    Group: marker("group", Text, Root).keyword("group").known_as(&["groupName"]),
    Version: marker("version", Text, Root).known_as(&["versionName"]),
    Kind: marker("kind", Text, Root).keyword("kind"),
    ListKind: marker("list_kind", Text, Root).keyword("listKind"),
    TypeMeta: marker("type_meta", JsonObject, Root),
    Plural: marker("plural", Text, Root).keyword("plural").known_as(&["path"]),
    Singular: marker("singular", Text, Root).keyword("singular"),
    Scope: marker("scope", Choice(&["Namespaced", "Cluster"]), Root)
        .keyword("scope")
        .known_as(&["namespaced"]),
    ShortName: marker("short_name", Text, Root)
        .repeatable()
        .keyword("shortNames")
        .known_as(&["shortNames"]),
    Category: marker("category", Text, Root)
        .repeatable()
        .keyword("categories")
        .known_as(&["categories"]),
    Subresource: marker("subresource", Group, Root)
        .repeatable()
        .keyword("subresources")
        .known_as(&["subresources"]),
    Status: marker("status", Flag, In(Key::Subresource)).keyword("status"),
    Scale: marker("scale", Group, In(Key::Subresource)).keyword("scale"),
    SpecPath: marker("spec_path", Text, In(Key::Scale))
        .keyword("specReplicasPath")
        .known_as(&["specReplicasPath"]),
    StatusPath: marker("status_path", Text, In(Key::Scale))
        .keyword("statusReplicasPath")
        .known_as(&["statusReplicasPath"]),
    SelectorPath: marker("selector_path", Text, In(Key::Scale))
        .keyword("labelSelectorPath")
        .known_as(&["labelSelectorPath"]),
    PrintColumn: marker("print_column", Group, Root)
        .repeatable()
        .keyword("additionalPrinterColumns")
        .known_as(&["additionalPrinterColumns"]),
    ColumnAge: marker("age", Flag, In(Key::PrintColumn)),
    ColumnName: marker("name", Text, In(Key::PrintColumn)).keyword("name"),
    ColumnPath: marker("path", Text, In(Key::PrintColumn))
        .keyword("jsonPath")
        .known_as(&["JSONPath"]),
    ColumnType: marker("type", Text, In(Key::PrintColumn)).keyword("type"),
    ColumnFormat: marker("format", Text, In(Key::PrintColumn)).keyword("format"),
    ColumnDescription: marker("description", Text, In(Key::PrintColumn)).keyword("description"),
    ColumnPriority: marker("priority", Count, In(Key::PrintColumn)).keyword("priority"),
    SelectableField: marker("selectable_field", Text, Root)
        .repeatable()
        .keyword("selectableFields")
        .known_as(&["selectable", "selectableFields"]),
    StorageVersion: marker("storage_version", Flag, Root).keyword("storage").known_as(&["storage"]),
    UnservedVersion: marker("unserved_version", Flag, Root),
    SkipVersion: marker("skip_version", Flag, Root),
    DeprecatedVersion: marker("deprecated_version", FlagOrGroup, Root)
        .keyword("deprecated")
        .known_as(&["deprecated"]),
    Warning: marker("warning", Text, In(Key::DeprecatedVersion))
        .keyword("deprecationWarning")
        .known_as(&["deprecationWarning"]),
    Label: marker("label", Pairs, Root).repeatable().keyword("labels").known_as(&["labels"]),
    Annotation: marker("annotation", Pairs, Root)
        .repeatable()
        .keyword("annotations")
        .known_as(&["annotations"]),
    ConversionWebhook: marker("conversion_webhook", Group, Root),
    WebhookService: marker("service", Text, In(Key::ConversionWebhook)).keyword("name"),
    WebhookNamespace: marker("namespace", Text, In(Key::ConversionWebhook)).keyword("namespace"),
    WebhookPath: marker("path", Text, In(Key::ConversionWebhook)).keyword("path"),
    WebhookPort: marker("port", Count, In(Key::ConversionWebhook)).keyword("port"),
    WebhookUrl: marker("url", Text, In(Key::ConversionWebhook)).keyword("url"),
    WebhookCaBundle: marker("ca_bundle", Text, In(Key::ConversionWebhook)).keyword("caBundle"),
    ReviewVersions: marker("review_versions", TextList, In(Key::ConversionWebhook))
        .keyword("conversionReviewVersions")
        .known_as(&["conversionReviewVersions"]),

    Name: marker("name", Nested, Metadata),
    GenerateName: marker("generate_name", Nested, Metadata),

    Optional: marker("optional", Flag, Field).known_as(&["omitempty"]),
    Required: marker("required", Flag, Field),
    SchemaAs: marker("schema_as", Type, Anywhere),
    SchemaWith: marker("schema_with", Path, Schema),
    SchemaDefault: marker("schema_default", Path, Field),
    Schemaless: marker("schemaless", Flag, Schema),
    Schema: marker("schema", JsonObject, Schema),
    Description: marker("description", Text, Schema).keyword("description").known_as(&["doc"]),
    MaxDescLen: marker("max_desc_len", Count, Schema),
    Immutable: marker("immutable", Flag, Schema),
    Items: marker("items", Nested, Schema).repeatable().keyword("items"),
    Values: marker("values", Nested, Schema)
        .repeatable()
        .keyword("additionalProperties")
        .known_as(&["additionalProperties"]),
    AtMostOneOf: marker("at_most_one_of", Names, Struct).repeatable(),
    ExactlyOneOf: marker("exactly_one_of", Names, Struct).repeatable(),
    AtLeastOneOf: marker("at_least_one_of", Names, Struct).repeatable(),

    // `import` writes these in this order.
    Nullable: marker("nullable", Flag, Slot).keyword("nullable"),
    Default: marker("default", Value, Schema).keyword("default"),
    Type: marker("type", Choice(&["string", "integer", "number", "boolean", "array", "object", ""]), Schema)
        .keyword("type"),
    Format: marker("format", Text, Schema).keyword("format"),
    IntOrString: marker("int_or_string", Flag, Schema)
        .keyword("x-kubernetes-int-or-string")
        .known_as(&["XIntOrString"]),
    PreserveUnknownFields: marker("preserve_unknown_fields", Flag, Schema)
        .keyword("x-kubernetes-preserve-unknown-fields")
        .known_as(&["XPreserveUnknownFields"]),
    EmbeddedResource: marker("embedded_resource", Flag, Schema)
        .keyword("x-kubernetes-embedded-resource")
        .known_as(&["XEmbeddedResource"]),
    Minimum: marker("minimum", Number, Schema)
        .keyword("minimum")
        .constrains(Kind::Number)
        .merge(Merge::Greater)
        .known_as(&["min"]),
    ExclusiveMinimum: marker("exclusive_minimum", Flag, Schema)
        .keyword("exclusiveMinimum")
        .constrains(Kind::Number),
    Maximum: marker("maximum", Number, Schema)
        .keyword("maximum")
        .constrains(Kind::Number)
        .merge(Merge::Lesser)
        .known_as(&["max"]),
    ExclusiveMaximum: marker("exclusive_maximum", Flag, Schema)
        .keyword("exclusiveMaximum")
        .constrains(Kind::Number),
    MultipleOf: marker("multiple_of", Number, Schema)
        .keyword("multipleOf")
        .constrains(Kind::Number)
        .merge(Merge::Both),
    MinLength: marker("min_length", Count, Schema)
        .keyword("minLength")
        .constrains(Kind::String)
        .merge(Merge::Greater),
    MaxLength: marker("max_length", Count, Schema)
        .keyword("maxLength")
        .constrains(Kind::String)
        .merge(Merge::Lesser),
    MinItems: marker("min_items", Count, Schema)
        .keyword("minItems")
        .constrains(Kind::Array)
        .merge(Merge::Greater),
    MaxItems: marker("max_items", Count, Schema)
        .keyword("maxItems")
        .constrains(Kind::Array)
        .merge(Merge::Lesser),
    MinProperties: marker("min_properties", Count, Schema)
        .keyword("minProperties")
        .constrains(Kind::Map)
        .merge(Merge::Greater),
    MaxProperties: marker("max_properties", Count, Schema)
        .keyword("maxProperties")
        .constrains(Kind::Map)
        .merge(Merge::Lesser),
    ListType: marker("list_type", Choice(&["atomic", "set", "map"]), Schema)
        .keyword("x-kubernetes-list-type"),
    ListMapKey: marker("list_map_key", Text, Schema)
        .repeatable()
        .keyword("x-kubernetes-list-map-keys")
        .known_as(&["listMapKeys"]),
    MapType: marker("map_type", Choice(&["atomic", "granular"]), Schema)
        .keyword("x-kubernetes-map-type")
        .known_as(&["structType"]),
    Pattern: marker("pattern", Text, Schema)
        .keyword("pattern")
        .constrains(Kind::String)
        .merge(Merge::Both)
        .known_as(&["regex"]),
    EnumValues: marker("enum_values", JsonList, Schema).keyword("enum").known_as(&["Enum"]),
    Title: marker("title", Text, Schema).keyword("title"),
    Example: marker("example", Value, Schema).keyword("example"),
    ExternalDocs: marker("external_docs", Group, Schema).keyword("externalDocs"),
    DocsUrl: marker("url", Text, In(Key::ExternalDocs)).keyword("url"),
    DocsDescription: marker("description", Text, In(Key::ExternalDocs)).keyword("description"),
    AllOf: marker("all_of", JsonList, Schema).keyword("allOf").merge(Merge::Both),
    AnyOf: marker("any_of", JsonList, Schema).keyword("anyOf").merge(Merge::Both),
    OneOf: marker("one_of", JsonList, Schema).keyword("oneOf").merge(Merge::Both),
    Not: marker("not", JsonObject, Schema).keyword("not").merge(Merge::Both),
    Rule: marker("rule", Group, Schema)
        .repeatable()
        .keyword("x-kubernetes-validations")
        .known_as(&["XValidation", "validation"]),
    Expr: marker("expr", Text, In(Key::Rule)).keyword("rule").known_as(&["rule", "expression"]),
    Message: marker("message", Text, In(Key::Rule)).keyword("message"),
    MessageExpression: marker("message_expression", Text, In(Key::Rule))
        .keyword("messageExpression"),
    Reason: marker("reason", Text, In(Key::Rule)).keyword("reason"),
    FieldPath: marker("field_path", Text, In(Key::Rule)).keyword("fieldPath"),
    OptionalOldSelf: marker("optional_old_self", Flag, In(Key::Rule)).keyword("optionalOldSelf"),

    Convert: marker("convert", Group, Anywhere).repeatable(),
    Hub: marker("hub", Type, In(Key::Convert)),
    HubOnly: marker("hub_only", NamesOrPairs, In(Key::Convert)).repeatable(),
    Rename: marker("rename", FieldPath, In(Key::Convert)),
    SpokeOnly: marker("spoke_only", Flag, In(Key::Convert)),
    With: marker("with", Path, In(Key::Convert)),
    Within: marker("within", Type, In(Key::Convert)),
    Elsewhere: marker("elsewhere", Names, In(Key::Convert)).repeatable(),
    Widen: marker("widen", Flag, In(Key::Convert)).known_as(&["narrow"]),
    FirstOf: marker("first_of", FieldPath, In(Key::Convert)),
    KeyedBy: marker("keyed_by", Name, In(Key::Convert)),
    MapKey: marker("map_key", Flag, In(Key::Convert)),
    Or: marker("or", Value, In(Key::Convert)),
    SpokeFields: marker("spoke_fields", Names, In(Key::Convert)),
    HubFields: marker("hub_fields", FieldPaths, In(Key::Convert)),
    Fallback: marker("fallback", Group, In(Key::Convert)),
    SpokeFallback: marker("spoke", Value, In(Key::Fallback)),
    HubFallback: marker("hub", Value, In(Key::Fallback)),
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

    /// The key that it sets in a CRD. It is empty for a marker that stands for none, or for several.
    #[must_use]
    pub const fn keyword(self) -> &'static str {
        match self.spec().keyword {
            Some(keyword) => keyword,
            None => "",
        }
    }

    /// Whether it does anything to a value of this kind.
    #[must_use]
    pub const fn applies_to(self, kind: Kind) -> bool {
        matches!(
            (self.spec().constrains, kind),
            (None, _)
                | (_, Kind::Unknown | Kind::Any)
                | (
                    Some(Kind::Number),
                    Kind::Integer | Kind::Number | Kind::IntOrString
                )
                | (Some(Kind::String), Kind::String | Kind::IntOrString)
                | (Some(Kind::Array), Kind::Array)
                | (Some(Kind::Map), Kind::Object | Kind::Map)
        )
    }

    /// The marker that bounds a value of `kind` from the same side as this one.
    #[must_use]
    pub const fn counterpart(self, kind: Kind) -> Option<Self> {
        let [lower, upper] = match kind {
            Kind::Integer | Kind::Number => [Self::Minimum, Self::Maximum],
            Kind::String | Kind::IntOrString => Measure::Length.markers(),
            Kind::Array => Measure::Items.markers(),
            Kind::Object | Kind::Map => Measure::Properties.markers(),
            _ => return None,
        };
        match self.spec().merge {
            Merge::Greater => Some(lower),
            Merge::Lesser => Some(upper),
            Merge::Replace | Merge::Both => None,
        }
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

impl Measure {
    /// Its `min_` and its `max_` marker.
    pub const fn markers(self) -> [Key; 2] {
        match self {
            Self::Length => [Key::MinLength, Key::MaxLength],
            Self::Items => [Key::MinItems, Key::MaxItems],
            Self::Properties => [Key::MinProperties, Key::MaxProperties],
        }
    }
}
