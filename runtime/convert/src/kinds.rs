//! The linked versions that convert, and the way from any one to any other.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::ConversionError;
use crate::link::{Link, Original};
use crdsmith_schema::with::{SIDES, Side};

/// One for each root with `convert(hub = ..)`.
#[linkme::distributed_slice]
pub static CRDSMITH_LINKS: [&'static Link];

/// The names of the CRDs that have a spoke, sorted.
pub fn crd_names() -> Vec<String> {
    let names: BTreeSet<_> = CRDSMITH_LINKS
        .iter()
        .map(|link| link.roots[Side::Hub].names.crd_name())
        .collect();
    names.into_iter().collect()
}

/// The links that take `object` to the API version `to`, each with the side to start from.
pub(crate) fn route_of(
    object: &Value,
    to: &str,
) -> Result<Vec<(&'static Link, Side)>, ConversionError> {
    let [kind, from] = ["kind", "apiVersion"].map(|key| object[key].as_str().unwrap_or_default());
    let links = || {
        CRDSMITH_LINKS
            .iter()
            .copied()
            .filter(|link| link.roots[Side::Spoke].names.kind == kind)
    };
    let mut route = Vec::with_capacity(2);
    for (version, start) in [from, to].into_iter().zip(SIDES) {
        let find = |side| links().find(|link| link.api_version(side) == version);
        match find(Side::Spoke) {
            Some(link) => route.extend((from != to).then_some((link, start))),
            None if find(Side::Hub).is_some() => {}
            None => {
                let cause =
                    format!("this program has no conversion for the kind `{kind}` in `{version}`");
                return Err(ConversionError::new(cause));
            }
        }
    }
    Ok(route)
}

/// Converts `object` in place to the API version `desired`.
pub(crate) fn convert(
    object: &mut Value,
    desired: &str,
    original: Original<'_>,
) -> Result<(), ConversionError> {
    follow(&route_of(object, desired)?, object, original)
}

fn follow(
    route: &[(&Link, Side)],
    object: &mut Value,
    original: Original<'_>,
) -> Result<(), ConversionError> {
    let [before @ .., (link, from)] = route else {
        return Ok(());
    };
    follow(before, object, original)?;
    link.convert(object, *from, false, &|| {
        let mut again = original()?;
        follow(before, &mut again, original).map(|()| again)
    })
}
