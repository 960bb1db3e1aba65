use crdsmith::admission::{Defaulter, Hooks, Request, Result, Validator, Verdict};
use k8s_openapi::api::core::v1::Pod;

struct Options;

#[crdsmith::validator(
    failure_polcy = "Ignore",
    operations(create, connect),
    subresources(scale),
    timeout_seconds = 31,
    namespace_selector = "env: prod",
    side_effects = "Some",
    reinvocation_policy = "IfNeeded",
    name = "My Hook",
    match_condition(name = "a", expr = "self.spec.hostNetwork == true"),
    match_condition(name = "a", expr = "request.userInfo.name == 'ada'"),
    match_condition(name = "b c", expr = "object.spec.hostNetwork"),
    match_condition(expr = "true")
)]
impl Validator for Options {
    type Object = Pod;

    async fn validate(&self, _: &Pod, _: &Request<Pod>) -> Result<Verdict> {
        Ok(Verdict::default())
    }
}

#[crdsmith::defaulter(operations(delete), subresources(exec), optional)]
impl Defaulter for Options {
    type Object = Pod;

    async fn set_defaults(&self, _: &mut Pod, _: &Request<Pod>) -> Result<()> {
        Ok(())
    }
}

struct Mismatched;

#[crdsmith::validator(operations(create))]
impl Validator for Mismatched {
    type Object = Pod;

    async fn validate_delete(&self, _: &Pod, _: &Request<Pod>) -> Result<Verdict> {
        Ok(Verdict::default())
    }
}

struct Idle;

#[crdsmith::validator]
impl Validator for Idle {
    type Object = Pod;
}

#[crdsmith::validator]
struct Unmarked;

impl Validator for Unmarked {
    type Object = Pod;
}

struct Consts;

const WORDS: &str = "two words";
const MINUTE: u64 = 60;

#[crdsmith::validator(name = WORDS, timeout_seconds = MINUTE / 2 + 1)]
impl Validator for Consts {
    type Object = Pod;

    async fn validate(&self, _: &Pod, _: &Request<Pod>) -> Result<Verdict> {
        Ok(Verdict::default())
    }
}

fn main() {
    Hooks::new("a").add_validator(Options).add_validator(Unmarked);
}
