//! Reads the API server's audit log.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde_json::{Value, json};

use crate::servers::CONTROLLERS;

pub(crate) const FILE: &str = "audit.log";

pub(crate) fn policy() -> Value {
    json!({
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "omitStages": ["RequestReceived"],
        "rules": [{"level": "None", "users": ["system:apiserver", CONTROLLERS]}, {"level": "Metadata"}],
    })
}

/// A request that the API server has answered, or a watch that it has begun. What a request lacks is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// As RBAC names it: `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` or `deletecollection`.
    pub verb: String,
    /// The plural, such as `rolebindings`.
    pub resource: String,
    /// Such as `status`.
    pub subresource: String,
    /// The object's namespace.
    pub namespace: String,
    /// The object's name.
    pub name: String,
    /// The path and the query.
    pub uri: String,
    /// The answer's HTTP status.
    pub code: u16,
}

impl Request {
    /// Whether it asked for a change, whatever came of that.
    #[must_use]
    pub fn is_write(&self) -> bool {
        matches!(
            &*self.verb,
            "create" | "update" | "patch" | "delete" | "deletecollection"
        )
    }
}

pub(crate) fn requests(log: &Path, user: &str) -> io::Result<Vec<Request>> {
    let quoted = json!(user).to_string();
    let mut seen = HashSet::new();
    let mut requests = Vec::new();
    for line in BufReader::new(File::open(log)?).split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        // A line that doesn't parse is still being written, or was cut short by a kill.
        let Some(Ok(event)) = line
            .contains(&quoted)
            .then(|| serde_json::from_str::<Value>(&line))
        else {
            continue;
        };
        let text = |pointer| {
            event
                .pointer(pointer)
                .and_then(Value::as_str)
                .unwrap_or_default()
                .to_owned()
        };
        let actor = event.get("impersonatedUser").unwrap_or(&event["user"]);
        // A watch is logged at both its ends.
        if actor["username"] == user && seen.insert(text("/auditID")) {
            requests.push(Request {
                verb: text("/verb"),
                resource: text("/objectRef/resource"),
                subresource: text("/objectRef/subresource"),
                namespace: text("/objectRef/namespace"),
                name: text("/objectRef/name"),
                uri: text("/requestURI"),
                code: event["responseStatus"]["code"]
                    .as_u64()
                    .and_then(|code| code.try_into().ok())
                    .unwrap_or(0),
            });
        }
    }
    Ok(requests)
}
