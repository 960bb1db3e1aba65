//! What differs between two installs of one operator.

use crdsmith_schema::operators::admission_service;
use crdsmith_schema::rbac::WEBHOOK_SECRET;
use serde_json::{Value, json};

use crate::deploy::operator::Operator;
use crate::deploy::settings::{Holder, KNOBS, Knob, NAME_LABEL};

/// Adds a knob's value to the object that has its field.
pub type Turn<'a> = Box<dyn Fn(&Knob, &mut Value) + 'a>;

/// The names and values of one install. In a chart they are holes, which Helm fills.
pub struct Install<'a> {
    /// What is installed.
    pub operator: &'a Operator<'a>,
    /// Where.
    pub namespace: String,
    /// What its objects in that namespace are called.
    pub name: String,
    /// What its other objects are called.
    pub cluster_name: String,
    /// The Secret with the webhook's self-made certificates.
    pub secret: String,
    /// The labels of its pods, which never change. Its other objects have them too, except those that
    /// outlive it.
    pub selector: Value,
    /// The container's image.
    pub image: String,
    /// The IP address that it listens on.
    pub any_address: String,
    /// How many bytes of each description its CRDs keep.
    pub max_desc_len: Option<usize>,
    /// Adds to the metadata of an object that has the server call the webhook.
    pub annotate_caller: Box<dyn Fn(&mut Value) + 'a>,
    /// How the knobs get their values.
    pub turn: Turn<'a>,
}

impl<'a> Install<'a> {
    /// The one install that the operator's own names and settings give.
    pub fn plain(operator: &'a Operator<'a>) -> Self {
        let turn = |knob: &Knob, holder: &mut Value| {
            extend(holder, knob.field, operator.settings.value(knob));
        };
        Self {
            operator,
            namespace: operator.namespace(),
            name: operator.name.clone(),
            cluster_name: operator.name.clone(),
            secret: WEBHOOK_SECRET.to_owned(),
            selector: json!({ NAME_LABEL: operator.name }),
            image: operator.image().to_string(),
            any_address: if operator.settings.ipv6 {
                "[::]"
            } else {
                "0.0.0.0"
            }
            .to_owned(),
            max_desc_len: None,
            annotate_caller: Box::new(|_| {}),
            turn: Box::new(turn),
        }
    }

    /// The Service in front of conversion.
    pub fn conversion_service(&self) -> String {
        format!("{}-webhook", self.name)
    }

    /// The Service in front of the hooks.
    pub fn admission_service(&self) -> String {
        admission_service(&self.name)
    }

    /// The metadata of an object in the operator's namespace.
    pub(super) fn metadata(&self, name: &str) -> Value {
        json!({ "name": name, "namespace": self.namespace, "labels": self.selector })
    }

    /// `object`, with the knobs that it holds.
    pub(super) fn turned(&self, holder: Holder, mut object: Value) -> Value {
        for knob in KNOBS.iter().filter(|knob| knob.holder == holder) {
            (self.turn)(knob, &mut object);
        }
        object
    }
}

/// Adds `more` to the list or the map in this field, or else sets the field. An empty one adds nothing.
fn extend(object: &mut Value, field: &str, more: Value) {
    let is_empty = [json!([]), json!({}), json!("")].contains(&more);
    match (object.get_mut(field), more) {
        _ if is_empty => {}
        (Some(Value::Array(items)), Value::Array(more)) => items.extend(more),
        (Some(Value::Object(entries)), Value::Object(more)) => entries.extend(more),
        (_, more) => object[field] = more,
    }
}
