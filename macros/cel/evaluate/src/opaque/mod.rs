//! The types that Kubernetes' libraries add, which a rule can only reach through functions.
//!
//! Each must read and compute as its Go original does, oddities included, and no crate does that.

mod cidr;
mod quantity;
mod semver;
mod url;

pub(super) use self::cidr::{Cidr, parse_ip};
pub(super) use self::quantity::Quantity;
pub(super) use self::semver::Semver;
pub(super) use self::url::Url;
