//! The linked versions that convert, and the way from any one to any other.

use std::sync::LazyLock;

use kube::core::ApiResource;
use serde_json::Value;

use super::ConversionError;

/// A root with `convert(hub = ..)`.
pub struct Spoke {
    /// Its own names, and its hub's.
    pub names: fn() -> [ApiResource; 2],
    /// Converts an object in place: to the hub if the flag is set, and otherwise from it.
    pub convert: fn(&mut Value, bool) -> Result<(), ConversionError>,
}

/// Every linked spoke.
#[linkme::distributed_slice]
pub static SPOKES: [Spoke];

static NAMED: LazyLock<Vec<([ApiResource; 2], &Spoke)>> =
    LazyLock::new(|| SPOKES.iter().map(|spoke| ((spoke.names)(), spoke)).collect());

/// The names of the CRDs that have a spoke, sorted.
pub fn crd_names() -> Vec<String> {
    let names = NAMED.iter().map(|([own, _], _)| format!("{}.{}", own.plural, own.group));
    names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// Converts `object` to the API version `desired`, through the hub.
pub(super) fn convert(object: &mut Value, desired: &str) -> Result<(), ConversionError> {
    let find = |version: &str| {
        let mut spokes = NAMED.iter().filter(|([own, _], _)| object["kind"] == own.kind);
        let found = spokes.find(|(names, _)| names.iter().any(|names| names.api_version == version));
        let ([own, _], spoke) = found.ok_or_else(|| ConversionError::new(format!("it has no version `{version}`")))?;
        Ok((own.api_version == version).then_some(spoke))
    };
    let steps = [(find(object["apiVersion"].as_str().unwrap_or_default())?, true), (find(desired)?, false)];
    steps.into_iter().try_for_each(|(spoke, up)| spoke.map_or(Ok(()), |spoke| (spoke.convert)(object, up)))
}
