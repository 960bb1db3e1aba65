//! From a version's schema to structs and enums.
//!
//! Each node gets the Rust type that comes closest to it, and markers for the keywords in which the
//! two still differ. A struct takes the keywords that describe the struct, and the field that holds
//! it takes the others, so that more nodes come out equal and share an item.

use std::collections::{BTreeSet, HashMap, HashSet};

use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::Presence;
use crdsmith_schema::openapi::implicit::is_implicit;
use crdsmith_schema::openapi::{RESOURCE_FIELDS, Schema, SchemaExt, or_empty, root_schema};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::{Map, json};

use super::keywords::{self, KeywordMap};
use super::lints::Lints;
use super::model::{Body, Definition, Field, Id, Item, Shape, Slot, Use};
use super::site::Site;
use super::{doc, externs, kubernetes, root};
use crate::io::rust::marker::Marker;
use crate::spelling::{respell, written_keyword};

/// The markers that describe one use of a struct rather than the struct.
const OF_A_USE: [Key; 6] = [
    Key::Nullable,
    Key::Default,
    Key::Example,
    Key::Title,
    Key::ExternalDocs,
    Key::EnumValues,
];

fn is_of_a_use(keyword: &str) -> bool {
    OF_A_USE.iter().any(|key| key.keyword() == keyword)
}

/// The items of a group so far.
#[derive(Default)]
pub struct Items {
    /// Each one, at its [`Id`].
    pub list: Vec<Item>,
    ids: HashMap<Definition, Id>,
}

/// Adds one version of one CRD to its group.
pub struct Builder<'a> {
    /// Those of the group.
    pub items: &'a mut Items,
    /// The version's index in the group.
    pub version: usize,
    /// The CRD's slips.
    pub lints: &'a Lints,
    /// Whether a copy of one of Kubernetes' types becomes that type.
    pub reuse_k8s_types: bool,
}

/// The Rust type for a node, and the keywords that its slot's markers must reconcile.
struct Choice {
    shape: Shape,
    wanted: KeywordMap,
    given: KeywordMap,
    /// The markers that the type would refuse.
    misfits: Vec<Key>,
    /// The type is a struct, which allows the slips in its own keywords itself.
    has_own_allow: bool,
}

impl Choice {
    fn new(shape: Shape, wanted: KeywordMap, given: KeywordMap) -> Self {
        Self {
            shape,
            wanted,
            given,
            misfits: Vec::new(),
            has_own_allow: false,
        }
    }
}

impl Builder<'_> {
    /// Adds the root of the version at `index` in `crd`.
    pub fn root(&mut self, crd: &CustomResourceDefinition, index: usize) {
        let version = &crd.spec.versions[index];
        let schema = root_schema(version);
        let version_pointer = format!("/spec/versions/{index}");
        let site = Site::root(&version_pointer, &crd.spec.names.kind);
        let mut definition = self.structure(schema, &site, keywords::of(schema), true);
        definition.markers.extend(type_meta(schema));

        // The root allows the slips of all that has no Rust item of its own.
        let api_version_pointer = site.field_pointer("apiVersion");
        let kind_pointer = site.field_pointer("kind");
        let mut owners: Vec<&str> = vec![
            &version_pointer,
            &site.pointer,
            &api_version_pointer,
            &kind_pointer,
        ];
        if version.storage {
            owners.push("");
        }
        definition.markers.extend(self.lints.allow(&owners));

        self.items.list.push(Item {
            definition,
            home: self.version,
            uses: vec![self.use_of(schema, &site)],
            resembles: None,
            root: Some(root::markers(crd, version)),
        });
    }

    /// A struct with the fields of `object`, and the keywords that are `wanted`.
    fn structure<'a>(
        &mut self,
        object: &'a Schema,
        site: &Site<'a>,
        wanted: KeywordMap,
        is_root: bool,
    ) -> Definition {
        let required: BTreeSet<_> = object.required().iter().map(String::as_str).collect();
        let mut fields = Vec::new();
        if is_root {
            fields.push(self.metadata(object, site, required.contains("metadata")));
        }
        for (name, schema) in object.fields() {
            if is_root && is_implicit(name) {
                continue;
            }
            let slot = self.slot(schema, &site.field(object, name));
            fields.push(field(name, slot, required.contains(name)));
        }

        let is_undeclared = |name| object.field(name).is_none();
        let has_implicit_fields =
            object.is_embedded() && !is_root && RESOURCE_FIELDS.into_iter().any(is_undeclared);
        let keeps_others = site.keeps_unknown
            || object.preserves_unknown()
            || object.allows_other_fields()
            || has_implicit_fields;

        let mut given = keywords::only_type("object");
        if keeps_others {
            given.insert(Key::PreserveUnknownFields.keyword(), true.into());
        }
        // The order of `required` means nothing, but a name that is repeated or has no field must
        // be stated.
        let is_required = |field: &&Field| required.contains(field.wire_name.as_str());
        let declared = fields.iter().filter(is_required).count();
        if declared > 0 && declared == object.required().len() {
            given.insert("required", object.required().into());
        }
        Definition {
            body: Body::Struct {
                fields,
                keeps_others,
            },
            // Only a root has a default of its own, and there the marker is refused.
            markers: keywords::markers(wanted, &given, &[Key::Default]),
        }
    }

    /// A root's `metadata`, where a schema may constrain the name and nothing else.
    fn metadata<'a>(&self, root: &'a Schema, root_site: &Site<'a>, is_required: bool) -> Field {
        let metadata = or_empty(root.field("metadata"));
        let site = root_site.field(root, "metadata");
        let mut markers = Vec::new();
        if is_required {
            markers.push(Marker::flag(Key::Required));
        }
        for (name, key) in [("name", Key::Name), ("generateName", Key::GenerateName)] {
            if let Some(schema) = metadata.field(name) {
                let mut parts = name_markers(schema);
                parts.extend(self.lints.allow(&[&site.field_pointer(name)]));
                markers.push(Marker::group(key, parts));
            }
        }
        Field {
            wire_name: "metadata".to_owned(),
            slot: Slot {
                shape: Shape::Extern(externs::OBJECT_META),
                is_option: false,
                description: String::new(),
                markers,
            },
        }
    }

    /// `schema` as a field that is required, an item or a value.
    fn slot<'a>(&mut self, schema: &'a Schema, site: &Site<'a>) -> Slot {
        let mut choice = self.choose(schema, site);
        let strays = stray_children(schema, &choice.shape);
        let verbatim: Vec<_> = strays.keys().copied().collect();
        choice.wanted.extend(strays);
        // The marker takes only a default that the type can hold, whatever is allowed.
        if self.lints.has(&site.pointer, Problem::UnusableDefault) {
            choice.misfits.push(Key::Default);
        }
        let mut markers = keywords::markers(choice.wanted, &choice.given, &choice.misfits);
        let is_on_slot = |keyword: &str| !choice.has_own_allow || is_of_a_use(keyword);
        markers.extend(self.lints.allow_where(&site.pointer, is_on_slot, &verbatim));
        Slot {
            shape: choice.shape,
            is_option: schema.is_nullable(),
            description: doc::tidy(schema.description_text()),
            markers,
        }
    }

    /// The first Rust type that can stand for `schema`.
    fn choose<'a>(&mut self, schema: &'a Schema, site: &Site<'a>) -> Choice {
        let mut wanted = keywords::of(schema);
        if let Some(items) = schema.items()
            && matches!(schema.value_kind(), Kind::Array | Kind::Any)
        {
            let item = self.slot(items, &site.items(schema));
            // A list of Kubernetes' conditions is keyed unless it says otherwise.
            if matches!(item.shape, Shape::Extern(path) if path.ends_with("::Condition")) {
                let list_type = wanted.entry(Key::ListType.keyword());
                list_type.or_insert_with(|| "atomic".into());
            }
            let shape = Shape::List(Box::new(item));
            return Choice::new(shape, wanted, keywords::only_type("array"));
        }
        if let Some(values) = schema.values()
            && may_be_object(schema)
        {
            let shape = Shape::Map(Box::new(self.slot(values, &site.values(schema))));
            return Choice::new(shape, wanted, keywords::only_type("object"));
        }
        if let Some(path) = self.reused(schema, site) {
            wanted.retain(|keyword, _| is_of_a_use(keyword));
            return Choice::new(Shape::Extern(path), wanted, KeywordMap::new());
        }
        if is_struct(schema, site) {
            return self.choose_struct(schema, site, wanted);
        }
        if let Some(values) = enum_values(schema, site) {
            let mut given = keywords::only_type("string");
            given.insert(Key::EnumValues.keyword(), values.clone().into());
            let definition = Definition {
                body: Body::Enum(values),
                markers: Vec::new(),
            };
            let id = self.intern(definition, schema, site);
            return Choice::new(Shape::Item(id), wanted, given);
        }
        let chosen = externs::choose(schema);
        Choice {
            misfits: chosen.misfits,
            ..Choice::new(Shape::Extern(chosen.path), wanted, chosen.given)
        }
    }

    /// A struct of its own, which leaves to its slot only the keywords that are [`OF_A_USE`].
    fn choose_struct<'a>(
        &mut self,
        schema: &'a Schema,
        site: &Site<'a>,
        wanted: KeywordMap,
    ) -> Choice {
        let (of_use, of_struct) = wanted
            .into_iter()
            .partition(|(keyword, _)| is_of_a_use(keyword));
        let mut definition = self.structure(schema, site, of_struct, false);
        let is_on_struct = |keyword: &str| !is_of_a_use(keyword);
        let allow = self.lints.allow_where(&site.pointer, is_on_struct, &[]);
        definition.markers.extend(allow);
        let id = self.intern(definition, schema, site);
        Choice {
            has_own_allow: true,
            ..Choice::new(Shape::Item(id), of_use, KeywordMap::new())
        }
    }

    /// The path of the k8s-openapi type to use for `schema`.
    fn reused(&self, schema: &Schema, site: &Site) -> Option<&'static str> {
        // Rules were costed for the source's bounds, so what they read stays.
        let is_read = site.is_read || !schema.rules().is_empty();
        if !self.reuse_k8s_types || is_read || site.keeps_unknown {
            return None;
        }
        let known = kubernetes::recognise(schema)?;
        let has_list_keys = site.list_keys.iter().all(|key| known.always_has(key));
        has_list_keys.then_some(known.path)
    }

    /// The item that has this definition, which `schema` is now a use of.
    fn intern(&mut self, definition: Definition, schema: &Schema, site: &Site) -> Id {
        let new_use = self.use_of(schema, site);
        if let Some(&id) = self.items.ids.get(&definition) {
            self.items.list[id].uses.push(new_use);
            return id;
        }
        let id = self.items.list.len();
        self.items.ids.insert(definition.clone(), id);
        self.items.list.push(Item {
            definition,
            home: self.version,
            uses: vec![new_use],
            resembles: kubernetes::recognise(schema).map(|known| known.name),
            root: None,
        });
        id
    }

    fn use_of(&self, schema: &Schema, site: &Site) -> Use {
        Use {
            version: self.version,
            trail: site.trail.clone(),
            description: doc::tidy(schema.description_text()),
            is_bare: site.is_bare,
        }
    }
}

/// Makes `slot` a field, which comes and goes as its schema says.
fn field(name: &str, mut slot: Slot, is_required: bool) -> Field {
    let presence = Presence::in_schema(is_required, slot.default());
    let may_be_unset = presence.may_be_unset();
    // A default, or the `Option` of a nullable field, would make it optional.
    let looks_optional = presence.default().is_some() || slot.is_option;
    if presence.is_required() && looks_optional {
        slot.markers.insert(0, Marker::flag(Key::Required));
    }
    slot.is_option |= may_be_unset;
    Field {
        wire_name: name.to_owned(),
        slot,
    }
}

/// The marker for a root's `apiVersion` and `kind`, if their schemas say more than their type.
fn type_meta(root: &Schema) -> Option<Marker> {
    let mut stated = Map::new();
    for name in ["apiVersion", "kind"] {
        if let Some(schema) = root.field(name)
            && keywords::of(schema).into_keys().any(|key| key != "type")
        {
            let mut value = json!(schema);
            respell(&mut value);
            stated.insert(name.to_owned(), value);
        }
    }
    (!stated.is_empty()).then(|| Marker::json(Key::TypeMeta, stated))
}

/// What goes inside `name(..)` or `generate_name(..)`, which can't be empty.
fn name_markers(schema: &Schema) -> Vec<Marker> {
    let given = keywords::only_type("string");
    // A name is a `String`, which these would contradict.
    let misfits = [Key::Nullable, Key::Type, Key::IntOrString];
    let mut markers = keywords::markers(keywords::of(schema), &given, &misfits);
    let description = schema.description.as_deref();
    markers.extend(Marker::text(Key::Description, description));
    if markers.is_empty() {
        markers.push(Marker::json(Key::Type, "string"));
    }
    markers
}

/// The children of `schema` that `shape` has no room for. On a value of another type they
/// constrain nothing, but they are part of the source.
fn stray_children(schema: &Schema, shape: &Shape) -> KeywordMap {
    let held = match shape {
        Shape::List(_) => "items",
        Shape::Map(_) => "additionalProperties",
        Shape::Item(_) | Shape::Extern(_) if may_be_object(schema) => "properties",
        Shape::Item(_) | Shape::Extern(_) => "",
    };
    let mut strays = KeywordMap::new();
    for keyword in ["items", "additionalProperties", "properties"] {
        if keyword != held
            && let Some(value) = written_keyword(schema, keyword)
            && value.as_object().is_some_and(|child| !child.is_empty())
        {
            strays.insert(keyword, value);
        }
    }
    strays
}

fn may_be_object(schema: &Schema) -> bool {
    matches!(schema.value_kind(), Kind::Object | Kind::Map | Kind::Any)
}

/// An object with no fields is a struct too, unless it keeps whatever it is given.
fn is_struct(schema: &Schema, site: &Site) -> bool {
    let has_fields = schema.fields().next().is_some();
    let is_open = schema.preserves_unknown() || site.keeps_unknown || schema.allows_other_fields();
    may_be_object(schema) && (has_fields || (schema.kind().is_object() && !is_open))
}

/// The values of `schema`, if a Rust enum can stand for them.
fn enum_values(schema: &Schema, site: &Site) -> Option<Vec<String>> {
    // In a list or a map, an `Option` of a Rust enum would move its values under `allOf`, so that
    // the server takes a null.
    let is_nullable_element = schema.is_nullable() && site.is_bare;
    if schema.value_kind() != Kind::String || is_nullable_element {
        return None;
    }
    let mut values = Vec::new();
    for member in schema.members() {
        values.push(member.0.as_str()?.to_owned());
    }
    let is_distinct = values.iter().collect::<HashSet<_>>().len() == values.len();
    (is_distinct && !values.is_empty()).then_some(values)
}
