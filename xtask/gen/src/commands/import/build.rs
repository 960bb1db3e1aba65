//! From a version's schema to structs and enums.

use std::collections::{BTreeSet, HashMap, HashSet};

use crdsmith_rules::markers::Key;
use serde_json::{Map, Value, json};

use super::keywords::{self, Keywords};
use super::lints::Lints;
use super::model::{Body, Definition, Group, Id, Item, Marker, Shape, Slot, Use};
use super::{doc, externs, kubernetes, root, words};
use crate::io::input::child_pointer;
use crate::io::view::{
    EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, PRESERVE, RESOURCE_FIELDS, RULES, View,
};

/// The keywords that describe one use of a struct rather than the struct.
const OF_A_USE: [&str; 6] = [
    "nullable",
    "default",
    "example",
    "title",
    "externalDocs",
    "enum",
];

/// The items of a group so far.
#[derive(Default)]
pub struct Items {
    pub group: Group,
    ids: HashMap<Definition, Id>,
}

/// Adds one version of one CRD to its group.
pub struct Builder<'a> {
    pub items: &'a mut Items,
    /// The version's position in the group.
    pub version: usize,
    pub lints: &'a Lints,
    pub reuse_k8s_types: bool,
}

/// Where a node is.
#[derive(Clone)]
struct Place<'a> {
    pointer: String,
    /// See [`Use::trail`].
    trail: Vec<String>,
    /// See [`Use::is_bare`].
    is_bare: bool,
    /// The server keeps unknown fields here, though the node doesn't say so.
    keeps_unknown: bool,
    /// The rules of the nodes around it, and whether one may read it.
    rules: Vec<&'a str>,
    is_read: bool,
    /// The fields by which the list around it tells its items apart.
    keys: &'a [Value],
}

impl<'a> Place<'a> {
    fn inside(&self, parent: &'a Value, pointer: String) -> Self {
        let rules = self
            .rules
            .iter()
            .copied()
            .chain(parent.list(RULES).iter().map(|rule| rule.text("rule")))
            .collect();
        Self {
            pointer,
            trail: self.trail.clone(),
            is_bare: false,
            keeps_unknown: false,
            rules,
            is_read: false,
            keys: &[],
        }
    }

    fn field(&self, parent: &'a Value, name: &str) -> Self {
        let mut place = self.inside(
            parent,
            child_pointer(&format!("{}/properties", self.pointer), name),
        );
        place.trail.push(name.to_owned());
        place.keeps_unknown = parent.flag(EMBEDDED) && name == "metadata";
        place.is_read = crdsmith_cel::escape(name)
            .is_some_and(|name| place.rules.iter().any(|rule| rule.contains(&name)));
        place
    }

    fn element(&self, parent: &'a Value, keyword: &str) -> Self {
        let mut place = self.inside(parent, format!("{}/{keyword}", self.pointer));
        if let Some(name) = place.trail.last_mut().filter(|_| !self.is_bare) {
            *name = words::singular(name);
        }
        Self {
            is_bare: true,
            keeps_unknown: keyword == "items" && (self.keeps_unknown || parent.flag(PRESERVE)),
            is_read: self.is_read || !parent.list(RULES).is_empty(),
            keys: parent.list(LIST_KEYS),
            ..place
        }
    }
}

impl Builder<'_> {
    /// Adds the root of the version at `index` in `crd`.
    pub fn root(&mut self, crd: &Value, index: usize) {
        let version = &crd["spec"]["versions"][index];
        let (node, version_pointer) = (version.root_schema(), format!("/spec/versions/{index}"));
        let place = Place {
            pointer: format!("{version_pointer}/schema/openAPIV3Schema"),
            trail: vec![crd["spec"]["names"].text("kind").to_owned()],
            is_bare: true,
            keeps_unknown: false,
            rules: Vec::new(),
            is_read: false,
            keys: &[],
        };
        let mut definition = self.structure(node, &place, keywords::own(node), true);
        let says_more =
            |field: &&Value| keywords::own(field).keys().any(|keyword| keyword != "type");
        let stated = |name: &str| {
            Some((
                name.to_owned(),
                node["properties"].get(name).filter(says_more)?.clone(),
            ))
        };
        let type_meta: Map<_, _> = ["apiVersion", "kind"]
            .into_iter()
            .filter_map(stated)
            .collect();
        definition
            .markers
            .extend((!type_meta.is_empty()).then(|| Marker::json(Key::TypeMeta, type_meta)));

        let [api_version, kind] =
            ["apiVersion", "kind"].map(|name| place.field(node, name).pointer);
        let mut places = vec![
            version_pointer.as_str(),
            &place.pointer,
            &api_version,
            &kind,
        ];
        places.extend(version.flag("storage").then_some(""));
        definition
            .markers
            .extend(self.lints.allow(&places, |_| true));
        let (uses, root) = (
            vec![self.use_at(node, &place)],
            Some(root::markers(crd, version)),
        );
        self.items.group.items.push(Item {
            definition,
            home: self.version,
            uses,
            resembles: None,
            root,
        });
    }

    fn use_at(&self, node: &Value, place: &Place) -> Use {
        let description = doc::tidy(node.text("description"));
        Use {
            version: self.version,
            trail: place.trail.clone(),
            description,
            is_bare: place.is_bare,
        }
    }

    /// A struct with `node`'s fields and the keywords `wanted`.
    fn structure<'a>(
        &mut self,
        node: &'a Value,
        place: &Place<'a>,
        wanted: Keywords,
        is_root: bool,
    ) -> Definition {
        let required: BTreeSet<_> = node.texts("required").collect();
        let mut fields = Vec::new();
        if is_root {
            let metadata = self.metadata(
                &node["properties"]["metadata"],
                &place.field(node, "metadata"),
                &required,
            );
            fields.push(("metadata".to_owned(), metadata));
        }
        for (name, field) in node
            .entries("properties")
            .filter(|(name, _)| !is_root || !RESOURCE_FIELDS.contains(name))
        {
            let mut slot = self.slot(field, &place.field(node, name));
            let may_be_absent = slot.has(Key::Default) || slot.is_option;
            if required.contains(name) && may_be_absent {
                slot.markers.insert(0, Marker::flag(Key::Required));
            }
            slot.is_option |= !required.contains(name) && !may_be_absent;
            fields.push((name.to_owned(), slot));
        }
        let lacks_resource_fields = || {
            RESOURCE_FIELDS
                .iter()
                .any(|name| node["properties"].get(name).is_none())
        };
        let rest = place.keeps_unknown
            || node.flag(PRESERVE)
            || node.flag("additionalProperties")
            || (node.flag(EMBEDDED) && !is_root && lacks_resource_fields());

        let mut given = json!({"type": "object"});
        if rest {
            given[PRESERVE] = true.into();
        }
        // The order of `required` means nothing, but a name that is repeated or has no field must be stated.
        let declared = fields
            .iter()
            .filter(|(name, _)| required.contains(name.as_str()))
            .count();
        if declared > 0 && declared == node.list("required").len() {
            given["required"] = node["required"].clone();
        }
        Definition {
            body: Body::Struct { fields, rest },
            markers: keywords::markers(wanted, &given, &[]),
        }
    }

    /// A root's `metadata`, where a schema may constrain the name and nothing else.
    fn metadata<'a>(&self, node: &'a Value, place: &Place<'a>, required: &BTreeSet<&str>) -> Slot {
        let mut markers = Vec::from_iter(
            required
                .contains("metadata")
                .then(|| Marker::flag(Key::Required)),
        );
        for (name, key) in [("name", Key::Name), ("generateName", Key::GenerateName)] {
            let Some(field) = node["properties"].get(name) else {
                continue;
            };
            let mut parts = keywords::markers(
                keywords::own(field),
                &json!({"type": "string"}),
                &["nullable"],
            );
            parts.extend(Marker::parts(field, &[("description", Key::Description)]));
            parts.extend(parts.is_empty().then(|| Marker::json(Key::Type, "string")));
            parts.extend(
                self.lints
                    .allow(&[&place.field(node, name).pointer], |_| true),
            );
            markers.push(Marker::group(key, parts));
        }
        Slot {
            shape: Shape::Extern(externs::OBJECT_META),
            is_option: false,
            description: String::new(),
            markers,
        }
    }

    /// `node` as a field that is required, an item or a value.
    fn slot<'a>(&mut self, node: &'a Value, place: &Place<'a>) -> Slot {
        let mut wanted = keywords::own(node);
        let (mut given, mut verbatim, mut has_own_lints) = (json!({}), Vec::new(), false);
        let is_object = matches!(node.text("type"), "object" | "") && !node.flag(INT_OR_STRING);
        let has_fields = node.entries("properties").next().is_some();
        let is_closed = node["type"] == "object" && !node.flag(PRESERVE) && !place.keeps_unknown;
        // There an `Option` of a Rust enum would move its values under `allOf`, so that the server takes a null.
        let is_nullable_element = node.flag("nullable")
            && ["/items", "/additionalProperties"]
                .iter()
                .any(|end| place.pointer.ends_with(end));

        let shape = if let Some(items) = node
            .object("items")
            .filter(|_| matches!(node.text("type"), "array" | ""))
        {
            given["type"] = "array".into();
            let item = self.slot(items, &place.element(node, "items"));
            // A list of Kubernetes' conditions is keyed unless it says otherwise.
            if matches!(item.shape, Shape::Extern(path) if path.ends_with("::Condition")) {
                wanted.entry(LIST_TYPE).or_insert_with(|| "atomic".into());
            }
            Shape::List(Box::new(item))
        } else if let Some(values) = node.object("additionalProperties").filter(|_| is_object) {
            given["type"] = "object".into();
            Shape::Map(Box::new(
                self.slot(values, &place.element(node, "additionalProperties")),
            ))
        } else if let Some(path) = self.reused(node, place) {
            wanted.retain(|keyword, _| OF_A_USE.contains(&keyword.as_str()));
            Shape::Extern(path)
        } else if is_object && (has_fields || (is_closed && !node.flag("additionalProperties"))) {
            let own;
            (wanted, own) = wanted
                .into_iter()
                .partition(|(keyword, _)| OF_A_USE.contains(&keyword.as_str()));
            let mut definition = self.structure(node, place, own, false);
            definition.markers.extend(
                self.lints
                    .allow(&[&place.pointer], |keyword| !OF_A_USE.contains(&keyword)),
            );
            has_own_lints = true;
            Shape::Item(self.intern(definition, node, place))
        } else if let Some(values) = enum_values(node).filter(|_| !is_nullable_element) {
            given = json!({"type": "string", "enum": node["enum"]});
            Shape::Item(self.intern(
                Definition {
                    body: Body::Enum(values),
                    markers: Vec::new(),
                },
                node,
                place,
            ))
        } else {
            let path;
            (path, given) = externs::choose(node);
            verbatim = externs::misfits(path, node);
            Shape::Extern(path)
        };
        // Such keywords on a value of another type constrain nothing, but they are part of the source.
        for keyword in ["items", "additionalProperties", "properties"] {
            let is_used = match &shape {
                Shape::List(_) => keyword == "items",
                Shape::Map(_) => keyword == "additionalProperties",
                _ => keyword == "properties" && is_object,
            };
            let stray = node
                .object(keyword)
                .filter(|value| !is_used && **value != json!({}));
            wanted.extend(stray.map(|value| (keyword.to_owned(), value.clone())));
        }
        let mut markers = keywords::markers(wanted, &given, &verbatim);
        markers.extend(self.lints.allow(&[&place.pointer], |keyword| {
            !has_own_lints || OF_A_USE.contains(&keyword)
        }));
        Slot {
            shape,
            is_option: node.flag("nullable"),
            description: doc::tidy(node.text("description")),
            markers,
        }
    }

    /// The k8s-openapi type to use for `node`. Rules were costed for the source's bounds, so what they read stays.
    fn reused(&self, node: &Value, place: &Place) -> Option<&'static str> {
        if !self.reuse_k8s_types
            || place.is_read
            || place.keeps_unknown
            || !node.list(RULES).is_empty()
        {
            return None;
        }
        let known = kubernetes::recognise(node)?;
        let is_always_set = |key: &Value| {
            let field = key
                .as_str()
                .and_then(|name| known.schema["properties"].get(name));
            known.schema.list("required").contains(key)
                || field.is_some_and(|field| field.get("default").is_some())
        };
        place.keys.iter().all(is_always_set).then_some(known.path)
    }

    fn intern(&mut self, definition: Definition, node: &Value, place: &Place) -> Id {
        let (used, home) = (self.use_at(node, place), self.version);
        let items = &mut self.items.group.items;
        let id = *self
            .items
            .ids
            .entry(definition)
            .or_insert_with_key(|definition| {
                let resembles = kubernetes::recognise(node).map(|known| known.name);
                items.push(Item {
                    definition: definition.clone(),
                    home,
                    uses: Vec::new(),
                    resembles,
                    root: None,
                });
                items.len() - 1
            });
        items[id].uses.push(used);
        id
    }
}

/// The values of `node`, if a Rust enum can stand for them.
fn enum_values(node: &Value) -> Option<Vec<String>> {
    let values: Vec<_> = node
        .list("enum")
        .iter()
        .map(|value| value.as_str().map(str::to_owned))
        .collect::<Option<_>>()?;
    let is_distinct = values.iter().collect::<HashSet<_>>().len() == values.len();
    let is_text = node["type"] == "string" && !node.flag(INT_OR_STRING);
    (is_text && is_distinct && !values.is_empty()).then_some(values)
}
