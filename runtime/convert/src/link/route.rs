//! The way from any version of a kind to any other.

use crdsmith_schema::with::Side;
use serde_json::Value;

use super::registry::links;
use super::roots::{Link, Original};
use crate::error::ConversionError;
use crate::walk::Destination;

/// One link, in one direction.
#[derive(Clone, Copy)]
pub(crate) struct Hop {
    pub(crate) link: &'static Link,
    pub(crate) from: Side,
}

impl Hop {
    pub(crate) fn reversed(self) -> Self {
        Self {
            link: self.link,
            from: !self.from,
        }
    }

    /// A converted copy of `object`.
    pub(crate) fn converted(
        self,
        object: &Value,
        destination: Destination,
    ) -> Result<Value, ConversionError> {
        let mut copy = object.clone();
        let original = || Ok(object.clone());
        self.link
            .convert(&mut copy, self.from, destination, &original)?;
        Ok(copy)
    }
}

/// The hops that take `object` to the API version `to`.
pub(crate) fn route(object: &Value, to: &str) -> Result<Vec<Hop>, ConversionError> {
    let kind = object["kind"].as_str().unwrap_or_default();
    let from = object["apiVersion"].as_str().unwrap_or_default();
    let up = link_to_hub(kind, from)?;
    let down = link_to_hub(kind, to)?;
    let mut hops = Vec::with_capacity(2);
    if from == to {
        return Ok(hops);
    }
    if let Some(link) = up {
        let from = Side::Spoke;
        hops.push(Hop { link, from });
    }
    if let Some(link) = down {
        let from = Side::Hub;
        hops.push(Hop { link, from });
    }
    Ok(hops)
}

/// The link whose spoke is this version of the kind. `None` if that is the hub.
fn link_to_hub(kind: &str, api_version: &str) -> Result<Option<&'static Link>, ConversionError> {
    let link_with_it_as = |side| {
        links().find(|link| {
            link.root(Side::Spoke).names.kind == kind && link.api_version(side) == api_version
        })
    };
    if let Some(link) = link_with_it_as(Side::Spoke) {
        return Ok(Some(link));
    }
    if link_with_it_as(Side::Hub).is_some() {
        return Ok(None);
    }
    Err(ConversionError::new(format!(
        "this program has no conversion for the kind `{kind}` in `{api_version}`"
    )))
}

/// Converts `object` in place to the API version `desired`.
pub(crate) fn convert_to(
    object: &mut Value,
    desired: &str,
    original: Original<'_>,
) -> Result<(), ConversionError> {
    convert_along(&route(object, desired)?, object, original)
}

fn convert_along(
    hops: &[Hop],
    object: &mut Value,
    original: Original<'_>,
) -> Result<(), ConversionError> {
    let Some((last, earlier)) = hops.split_last() else {
        return Ok(());
    };
    convert_along(earlier, object, original)?;
    // What the last hop starts from is made again, should it ask.
    let before_last = || {
        let mut again = original()?;
        convert_along(earlier, &mut again, original)?;
        Ok(again)
    };
    last.link
        .convert(object, last.from, Destination::Json, &before_last)
}
