//! What a marker comes to: its configuration, its findings, and a start that needs its handler.

use std::fs;
use std::future::pending;
use std::process::ExitCode;

use clap::Parser;
use crdsmith::admission::{Defaulter, Request, Result, Validator, Verdict};
use crdsmith_cel::{Type, match_condition};
use crdsmith_gen::__private::crds::{diagnose_hooks, hook_documents};
use crdsmith_gen::__private::{self as generator, Command};
use crdsmith_rules::Kubernetes;
use crdsmith_schema::operators;
use k8s_openapi::api::core::v1::Pod;
use serde_json::json;

use crate::kinds::Widget;
use crate::world::World;

#[derive(Parser)]
pub struct Xtask {
    #[command(subcommand)]
    pub command: Command,
}

struct EveryKey;

#[crdsmith::defaulter(
    manager = "every-key",
    name = "all",
    operations(update),
    subresources(status, resize),
    failure_policy = "Ignore",
    timeout_seconds = 30,
    namespace_selector = "test=every-key",
    object_selector = "a, b!=c",
    match_condition(name = "quoted", expr = "object.metadata.name != 'a: \"b\" # c'"),
    side_effects = "NoneOnDryRun",
    reinvocation_policy = "IfNeeded",
    optional,
    crate = crdsmith
)]
impl Defaulter for EveryKey {
    type Object = Pod;

    async fn set_defaults(&self, _: &mut Pod, _: &Request<Pod>) -> Result<()> {
        Ok(())
    }
}

#[crdsmith::validator(manager = "every-key", namespace_selector = "test=every-key")]
impl Validator for EveryKey {
    type Object = Widget;

    async fn validate_delete(&self, _: &Widget, _: &Request<Widget>) -> Result<Verdict> {
        Ok(Verdict::default())
    }
}

#[tokio::test]
async fn every_key_reaches_a_configuration_that_the_server_takes_and_a_handler_is_needed() {
    let files = hook_documents("every-key");
    insta::assert_snapshot!(files);
    assert_eq!(
        diagnose_hooks(&operators::hooks("every-key"), Kubernetes::OLDEST),
        []
    );
    let Some(world) = World::new("every-key").await else {
        return;
    };
    world
        .run_with("apply --server-side --dry-run=server -f -", &files)
        .ok();

    let unhandled = world.manager(world.options()).run_until(pending()).await;
    let message = unhandled.unwrap_err().to_string();
    assert!(message.starts_with("the validator `EveryKey` at tests/admission/declared.rs:"));
    assert!(
        message.contains("has no handler: pass one to `add_validator`"),
        "{message}"
    );

    let mut twice = world.manager(world.options());
    twice.add_validator(EveryKey).add_validator(EveryKey);
    let message = twice.run_until(pending()).await.unwrap_err().to_string();
    assert!(
        message.contains("would both be `validate.widgets.v1."),
        "{message}"
    );

    let mut without_the_optional = world.manager(world.options());
    without_the_optional.add_validator(EveryKey);
    without_the_optional.run_until(async {}).await.unwrap();
}

macro_rules! validators {
    ($($(#[$marker:meta])* $handler:ident: $kind:ty,)*) => {$(
        struct $handler;

        $(#[$marker])*
        impl Validator for $handler {
            type Object = $kind;

            async fn validate(&self, _: &$kind, _: &Request<$kind>) -> Result<Verdict> {
                Ok(Verdict::default())
            }
        }
    )*};
}

validators! {
    #[crdsmith::validator(manager = "mistaken")]
    Plain: Widget,
    #[crdsmith::validator(manager = "mistaken")]
    Namesake: Widget,
    #[crdsmith::validator(manager = "mistaken", name = "a", object_selector = "a")]
    Selecting: Widget,
    #[crdsmith::validator(manager = "mistaken", name = "b", subresources(resize))]
    Resizing: Widget,
    #[crdsmith::validator(
        manager = "mistaken",
        name = "c",
        operations(create),
        match_condition(name = "typo", expr = "object.spec.listener.prot == 80"),
        match_condition(name = "new", expr = "isIP(object.metadata.name)"),
        match_condition(name = "free", expr = "object.spec.free.any == object.metadata.labels.a")
    )]
    Misspelt: Widget,
}

#[test]
fn what_only_the_whole_program_shows_is_found_on_its_line_and_nothing_is_written() {
    let diagnostics = diagnose_hooks(&operators::hooks("mistaken"), Kubernetes::OLDEST);
    let printed = Vec::from_iter(diagnostics.iter().map(ToString::to_string));
    insta::assert_snapshot!(printed.join("\n\n"));

    let folder = tempfile::tempdir().unwrap();
    let xtask = Xtask::parse_from([
        "xtask",
        "gen-webhooks",
        "--out",
        folder.path().to_str().unwrap(),
    ]);
    assert_eq!(generator::run(&xtask.command), ExitCode::from(1));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[tokio::test]
async fn a_match_condition_compiles_here_when_it_does_on_the_server() {
    let Some(world) = World::new("conditions").await else {
        return;
    };
    let conditions = [
        "true",
        "object.spec.size > oldObject.spec.size",
        "object.spec.enabled",
        "has(object.spec) && object != null",
        "self.spec.size > 0",
        "params.a == 1",
        "variables.a == 1",
        "request.uid == ''",
        "request.name",
        "request.name == 1",
        "request.namespace != '' && request.operation == 'CREATE' && !request.dryRun",
        "request.subResource + request.requestSubResource == request.options.kind",
        "request.kind.kind == request.requestKind.group + request.resource.version",
        "request.requestResource.resource == request.resource.kind",
        "request.userInfo.groups.exists(g, g == request.userInfo.extra['a'][0])",
        "request.userInfo.uid == request.userInfo.username",
        "request.userInfo.name == ''",
        "authorizer.group('').resource('pods').namespace('a').check('get').allowed()",
        "authorizer.requestResource.subresource('status').check('patch').allowed()",
        "authorizer.requestResource.allowed()",
        "authorizer.path('/a').check('get').reason()",
        "quantity(object.spec.memory).isLessThan(quantity('1Gi'))",
        "object.metadata.name.matches('(')",
        "[1, 'a'].size() == 2",
        "object.spec.(",
        "",
    ];
    for expression in conditions {
        let entry = json!({
            "name": "a.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "clientConfig": { "service": { "namespace": "a", "name": "a" } },
            "matchConditions": [{ "name": "a", "expression": expression }],
        });
        let configuration = json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingWebhookConfiguration",
            "metadata": { "name": "conditions" },
            "webhooks": [entry],
        });
        let server = world.run_with("create --dry-run=server -f -", &configuration.to_string());
        let ours = match_condition(expression, &Type::Dyn, Kubernetes::DEFAULT);
        assert_eq!(
            ours.is_ok(),
            server.is_ok,
            "{expression}: {ours:?}, {}",
            server.err
        );
    }
}
