//! Reads the installed CRD, however odd or deep it is.

use crdsmith_net::{Connection, Kind, Stored};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde::Deserialize;
use serde_json::Value;

use super::client::explain;
use crate::error::Error;

/// A schema is read to this many levels of JSON. Below that, objects merge by key and lists whole.
const SCHEMA_DEPTH: usize = 80;

pub(super) async fn get_crd(
    connection: &Connection,
    name: &str,
) -> Result<CustomResourceDefinition, Error> {
    let cannot_get = |cause: String| Error(format!("can't get the CRD {name}: {cause}"));
    let kind = Kind::of::<CustomResourceDefinition>();
    let found = connection.get(&kind, None, name).await;
    let Some(stored) = found.map_err(|error| cannot_get(explain(&error)))? else {
        let cause = "it was not found; `kubectl get crds` lists their names";
        return Err(cannot_get(cause.to_owned()));
    };
    decode(&stored).map_err(|error| cannot_get(error.to_string()))
}

/// Leaves out the conditions, whose times may be far off.
fn decode(stored: &Stored) -> serde_json::Result<CustomResourceDefinition> {
    let mut crd = stored.shallow()?.value;
    crd["metadata"] = serde_json::to_value(stored.metadata())?;
    crd["status"]["conditions"] = Value::Null;
    cut(&mut crd["spec"], SCHEMA_DEPTH);
    CustomResourceDefinition::deserialize(crd)
}

/// Empties each container that is `levels` down.
fn cut(value: &mut Value, levels: usize) {
    let children = match value {
        Value::Object(fields) if levels == 0 => return fields.clear(),
        Value::Array(items) if levels == 0 => return items.clear(),
        Value::Object(fields) => Vec::from_iter(fields.values_mut()),
        Value::Array(items) => Vec::from_iter(items),
        _ => return,
    };
    for child in children {
        cut(child, levels - 1);
    }
}
