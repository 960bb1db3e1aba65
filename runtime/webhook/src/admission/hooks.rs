//! The handlers that one server calls.

use std::fmt;
use std::future::ready;

use crdsmith_net::Connection;
use crdsmith_schema::admission::{self, Hook};
use crdsmith_schema::operators;
use futures::FutureExt;

use super::call::{Call, Gate, Setting};
use super::defaulting::Defaulting;
use super::handler::{Defaulter, Validator};
use super::route::Route;
use super::validating::Validating;
use crate::error::Error;

/// The hooks for a [`Server`](crate::Server). A manager keeps its own.
///
/// ```
/// use crdsmith::admission::{Hooks, Request, Result, Validator, Verdict};
/// use crdsmith::kube::Client;
/// use crdsmith::webhook::{Options, Server};
/// use k8s_openapi::api::core::v1::Pod;
///
/// struct Pods;
///
/// #[crdsmith::validator]
/// impl Validator for Pods {
///     type Object = Pod;
///
///     async fn validate(&self, _: &Pod, _: &Request<Pod>) -> Result<Verdict> {
///         Ok(Verdict::default())
///     }
/// }
///
/// async fn serve(client: Client, shutdown: impl Future<Output = ()>) -> Result<()> {
///     let mut hooks = Hooks::new("my-operator");
///     hooks.add_validator(Pods);
///     let options = Options::default();
///     let server = Server::bind_with(client, "my-operator-system", &options, hooks).await?;
///     server.run(shutdown).await;
///     Ok(())
/// }
/// ```
pub struct Hooks {
    operator: String,
    configuration: Option<String>,
    handlers: Vec<(&'static Hook, Box<dyn Call>)>,
    gate: Gate,
}

impl Hooks {
    /// None yet, for the operator with this name.
    #[must_use]
    pub fn new(operator: &str) -> Self {
        Self {
            operator: operator.to_owned(),
            configuration: None,
            handlers: Vec::new(),
            gate: ready(()).boxed().shared(),
        }
    }

    /// Adds the handler of a declared validator.
    pub fn add_validator<V>(&mut self, validator: V) -> &mut Self
    where
        V: Validator + admission::DeclaredValidator,
    {
        let call = Box::new(Validating(validator));
        self.handlers.push((V::hook(), call));
        self
    }

    /// Adds the handler of a declared defaulter.
    pub fn add_defaulter<D>(&mut self, defaulter: D) -> &mut Self
    where
        D: Defaulter + admission::DeclaredDefaulter,
    {
        let call = Box::new(Defaulting(defaulter));
        self.handlers.push((D::hook(), call));
        self
    }

    /// Calls no handler until `ready` has ended, as when caches must fill. A request that can't
    /// wait that long is left to the hook's failure policy.
    pub fn wait_for(&mut self, ready: impl Future<Output = ()> + Send + 'static) -> &mut Self {
        self.gate = ready.boxed().shared();
        self
    }

    /// Names the installed webhook configurations, if they don't have their operator's name.
    pub fn configuration(&mut self, name: &str) -> &mut Self {
        self.configuration = Some(name.to_owned());
        self
    }

    /// Whether none has been added.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.handlers.is_empty()
    }

    /// Checks that each hook of this operator has one handler.
    /// [`Server::bind_with`](crate::Server::bind_with) does that too.
    ///
    /// # Errors
    ///
    /// For the first that has none and is not `optional`, or has two.
    pub fn check(&self) -> Result<(), Error> {
        let added = Vec::from_iter(self.handlers.iter().map(|(hook, _)| *hook));
        for (index, hook) in added.iter().enumerate() {
            let name = hook.name();
            if let Some(other) = added[..index].iter().find(|other| other.name() == name) {
                return Err(Error::Hook(format!(
                    "{hook} and {other} would both be `{name}`: add each once, and tell two of a \
                     kind apart with `name = \"..\"`"
                )));
            }
        }
        let is_added = |hook: &Hook| added.iter().any(|other| std::ptr::eq(*other, hook));
        let is_lacking = |hook: &&Hook| !hook.is_optional && !is_added(hook) && self.owns(hook);
        match admission::hooks().find(is_lacking) {
            Some(hook) => Err(Error::Hook(format!(
                "{hook} is declared, and has no handler: pass one to `add_{}`, or mark it `optional`",
                hook.phase.marker()
            ))),
            None => Ok(()),
        }
    }

    /// A hook is ours unless it is known to be another operator's.
    fn owns(&self, hook: &Hook) -> bool {
        let Some(owner) = operators::stated_for(hook) else {
            return true;
        };
        let mut added = self.handlers.iter();
        owner == self.operator || added.any(|(other, _)| operators::of(other) == owner)
    }

    /// A route for each handler.
    #[doc(hidden)]
    #[must_use]
    pub fn into_routes(self, connection: &Connection) -> Vec<Route> {
        let mut routes = Vec::new();
        for (hook, call) in self.handlers {
            let configuration = self.configuration.clone();
            let configuration = configuration.unwrap_or_else(|| operators::of(hook));
            let setting = Setting {
                hook,
                connection: connection.clone(),
                gate: self.gate.clone(),
            };
            routes.push(Route::new(configuration, setting, call));
        }
        routes
    }
}

impl fmt::Debug for Hooks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.handlers.iter().map(|(hook, _)| hook.name());
        f.debug_list().entries(names).finish()
    }
}
