//! The roots of `crdsmith` and `crdsmith-gen`, and `crdsmith::testing`.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::process::ExitCode;

use crdsmith::ConversionError;
use crdsmith::testing::{RoundTripError, check_round_trips};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::{Portable, is};

// `program` has the form with a folder.
crdsmith::output_root!();

const _: fn() -> Vec<CustomResourceDefinition> = crdsmith::crds;
const _: fn() -> ExitCode = crdsmith_gen::main;

implements!(ConversionError: Clone + Debug + Display + Eq + Error + Portable);
const _: fn(&ConversionError) -> Option<&str> = ConversionError::field;

fn conversion_error(cause: impl Display) {
    is::<ConversionError>(ConversionError::new(cause));
}

implements!(RoundTripError: Clone + Debug + Display + Eq + Error + Portable);

fn round_trips<K: kube::Resource<DynamicType = ()>>() {
    is::<fn(u64, usize) -> Result<(), RoundTripError>>(check_round_trips::<K>);
}
