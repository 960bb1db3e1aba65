//! `crdsmith-envtest`.

use std::fmt::{Debug, Display};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use crdsmith_envtest::{
    Attempt, ControlPlane, Error, Identity, Process, Request, eventually, free_port,
};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::{Client, Config};

use super::{Portable, any, gives, is, sends};

implements!(ControlPlane: Debug + Portable);
const _: fn() -> Result<ControlPlane, Error> = ControlPlane::start;
const _: fn(&[&str]) -> Result<ControlPlane, Error> = ControlPlane::start_with;
const _: fn() -> Option<ControlPlane> = ControlPlane::start_or_skip;
const _: fn() -> Option<&'static ControlPlane> = ControlPlane::shared;
const _: fn(&ControlPlane) -> Result<(), Error> = ControlPlane::start_controllers;
const _: fn(&ControlPlane) = ControlPlane::kill_api_server;
const _: fn(&ControlPlane) -> Result<(), Error> = ControlPlane::start_api_server;
const _: fn(&ControlPlane) -> &Identity = ControlPlane::admin;
const _: fn(&ControlPlane) -> Client = ControlPlane::client;
const _: fn(&ControlPlane) -> &Path = ControlPlane::kubeconfig;
const _: fn(&ControlPlane, &str, &[&str]) -> Result<Identity, Error> = ControlPlane::user;
const _: fn(&ControlPlane) -> Command = ControlPlane::kubectl_command;
const _: fn(&ControlPlane, &[&str], &str) -> Result<String, Error> = ControlPlane::kubectl;
const _: fn(&ControlPlane, &str) -> Result<Vec<Request>, Error> = ControlPlane::requests;

fn plane(plane: &ControlPlane, namespace: &str, name: &str, crds: &[CustomResourceDefinition]) {
    sends::<Result<Identity, Error>>(plane.service_account(namespace, name));
    gives::<Result<(), Error>>(plane.install_crds(crds));
}

implements!(Identity: Clone + Debug + Portable);
const _: fn(&Identity) -> &str = Identity::name;
const _: fn(&Identity) -> Client = Identity::client;
const _: fn(&Identity) -> Config = Identity::config;
const _: fn(&Identity) -> &Path = Identity::kubeconfig;

implements!(Process: Debug + Portable);
const _: fn(&Process) -> u32 = Process::id;
const _: fn(&mut Process) -> Option<ExitStatus> = Process::exit_status;
const _: fn(&Process) -> String = Process::log;
const _: fn() -> Result<u16, Error> = free_port;

fn process(command: &Command, log: impl Into<PathBuf>) {
    is::<Result<Process, Error>>(Process::spawn(command, log));
}

implements!(Request: Clone + Debug + Eq + Portable);
const _: fn(&Request) -> bool = Request::is_write;

fn request(request: Request) {
    is::<String>(request.verb);
    is::<String>(request.resource);
    is::<String>(request.subresource);
    is::<String>(request.namespace);
    is::<String>(request.name);
    is::<String>(request.uri);
    is::<u16>(request.code);
}

implements!(Error: Debug + Display + std::error::Error + From<Box<kube::Error>> + Portable);
const _: fn(&'static str) -> Error = Error::NotInstalled;
const _: fn(Box<kube::Error>) -> Error = Error::Api;

fn error(error: Error) {
    match error {
        Error::Program {
            program, output, ..
        } => {
            is::<String>(program);
            is::<String>(output);
        }
        Error::Crd { name, reason, .. } => {
            is::<String>(name);
            is::<String>(reason);
        }
        Error::Io { action, cause, .. } => {
            is::<String>(action);
            is::<io::Error>(cause);
        }
        _ => {}
    }
}

struct Own;

impl Attempt for Own {
    type Output = u8;

    fn into_result(self) -> Result<u8, String> {
        any()
    }
}

fn attempts<A: Attempt, T, E: Debug>(what: &str, check: impl AsyncFnMut() -> A) {
    gives::<A::Output>(eventually::<A>(what, check));
    is::<fn(bool) -> Result<(), String>>(Attempt::into_result);
    is::<fn(Option<T>) -> Result<T, String>>(Attempt::into_result);
    is::<fn(Result<T, E>) -> Result<T, String>>(Attempt::into_result);
}
