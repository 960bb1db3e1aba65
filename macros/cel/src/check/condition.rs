//! A webhook's match condition, which has a request to read in the place of `self`.

use std::rc::Rc;

use crdsmith_rules::Kubernetes;

use super::checker::Checker;
use super::options::{Expect, Options};
use super::{constants, releases};
use crate::error::Error;
use crate::syntax::parse::parse;
use crate::types::{AUTHORIZER, Form, RESOURCE_CHECK, Schema, Type};

/// Checks `source` as the server does, for which `object` and `oldObject` have the type `dyn`.
///
/// ```
/// use crdsmith_cel::{Type, match_condition};
/// use crdsmith_rules::Kubernetes;
///
/// let check = |source| match_condition(source, &Type::Dyn, Kubernetes::OLDEST);
/// assert!(check("request.userInfo.username != 'ada'").is_ok());
/// assert!(check("request.user != 'ada'").is_err());
/// assert!(check("isIP(object.spec.host)").is_err());
/// ```
///
/// # Errors
/// Each reason for which the server refuses it, or would if the objects had the type `object`.
pub fn match_condition(
    source: &str,
    object: &Type,
    kubernetes: Kubernetes,
) -> Result<(), Vec<Error>> {
    let options = Options {
        expect: Expect::Bool,
        optional_old_self: false,
    };
    let ast = parse(source).map_err(|error| vec![error])?;
    let request = request();
    let mut checker = Checker::new(&ast, options, Some(&request));
    // The server also declares `namespaceObject`, but gives a match condition null for it.
    checker.variables = vec![
        ("object", object.clone()),
        ("oldObject", object.clone()),
        ("request", request.value_type()),
        ("authorizer", Type::Named(AUTHORIZER)),
        ("authorizer.requestResource", Type::Named(RESOURCE_CHECK)),
    ];
    let typing = checker.run()?;
    constants::check(&ast, &typing.types)?;
    releases::check_library(&ast, &typing, kubernetes)
}

/// What the server shows of an `AdmissionRequest`.
fn request() -> Rc<Schema> {
    let scalar = |ty: Type| Schema::outline(Form::Scalar(ty));
    let text = || scalar(Type::String);
    let texts = || Schema::outline(Form::List(text()));
    let kind = Schema::object_outline(["group", "version", "kind"].map(|name| (name, text())));
    let resource =
        Schema::object_outline(["group", "version", "resource"].map(|name| (name, text())));
    let user = Schema::object_outline([
        ("username", text()),
        ("uid", text()),
        ("groups", texts()),
        ("extra", Schema::outline(Form::Map(texts()))),
    ]);
    Schema::object_outline([
        ("kind", kind.clone()),
        ("resource", resource.clone()),
        ("subResource", text()),
        ("requestKind", kind),
        ("requestResource", resource),
        ("requestSubResource", text()),
        ("name", text()),
        ("namespace", text()),
        ("operation", text()),
        ("userInfo", user),
        ("dryRun", scalar(Type::Bool)),
        ("options", scalar(Type::Dyn)),
    ])
}
