//! Reads the API server's audit log.
//!
//! The server appends an event, as one line of JSON, for each request that it answers. The whole
//! log is read on each call, but only the lines that mention the user are parsed.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde_json::{Value, json};

use crate::identity::CONTROLLERS;

/// The log's name in the control plane's folder.
pub(crate) const FILE: &str = "audit.log";

/// What the server logs: every request but the control plane's own, without its body.
pub(crate) fn policy() -> Value {
    json!({
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "omitStages": ["RequestReceived"],
        "rules": [
            {"level": "None", "users": ["system:apiserver", CONTROLLERS]},
            {"level": "Metadata"},
        ],
    })
}

/// A request that the API server has answered, or a watch that it has begun. What a request lacks
/// is empty.
///
/// [`ControlPlane::requests`](crate::ControlPlane::requests) gives them, as the example on
/// [`Identity`](crate::Identity) shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// As RBAC names it: `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` or
    /// `deletecollection`.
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
            self.verb.as_str(),
            "create" | "update" | "patch" | "delete" | "deletecollection"
        )
    }

    fn from_event(event: &Value) -> Self {
        let code = event["responseStatus"]["code"].as_u64().unwrap_or(0);
        Self {
            verb: text(event, "/verb"),
            resource: text(event, "/objectRef/resource"),
            subresource: text(event, "/objectRef/subresource"),
            namespace: text(event, "/objectRef/namespace"),
            name: text(event, "/objectRef/name"),
            uri: text(event, "/requestURI"),
            code: u16::try_from(code).unwrap_or(0),
        }
    }
}

/// The requests that `user` has made, oldest first.
pub(crate) fn requests(log: &Path, user: &str) -> io::Result<Vec<Request>> {
    read(BufReader::new(File::open(log)?), user)
}

fn read(log: impl BufRead, user: &str) -> io::Result<Vec<Request>> {
    let quoted_user = json!(user).to_string();
    let mut seen_ids = HashSet::new();
    let mut requests = Vec::new();
    for line in log.split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        if !line.contains(&quoted_user) {
            continue;
        }
        // A line that doesn't parse is still being written, or was cut short by a kill.
        let Ok(event) = serde_json::from_str::<Value>(&line) else {
            continue;
        };
        let actor = event.get("impersonatedUser").unwrap_or(&event["user"]);
        if actor["username"] != user {
            continue;
        }
        // A watch is logged at both its ends.
        if seen_ids.insert(text(&event, "/auditID")) {
            requests.push(Request::from_event(&event));
        }
    }
    Ok(requests)
}

/// The string at `pointer`, or an empty one.
fn text(event: &Value, pointer: &str) -> String {
    let found = event.pointer(pointer).and_then(Value::as_str);
    found.unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn event(id: &str, user: &str, verb: &str) -> Value {
        json!({"auditID": id, "user": {"username": user}, "verb": verb})
    }

    fn verbs(log: &str, user: &str) -> Vec<String> {
        let requests = read(log.as_bytes(), user).unwrap();
        requests.into_iter().map(|request| request.verb).collect()
    }

    #[test]
    fn an_impersonated_request_belongs_to_the_impersonated_user_alone() {
        let mut as_ada = event("1", "admin", "patch");
        as_ada["impersonatedUser"] = json!({"username": "ada"});
        let log = format!("{as_ada}\n{}\n", event("2", "admin", "get"));
        assert_eq!(verbs(&log, "ada"), ["patch"]);
        assert_eq!(verbs(&log, "admin"), ["get"]);
    }

    #[test]
    fn a_watch_counts_once() {
        let watch = event("1", "ada", "watch");
        let log = format!("{watch}\n{}\n{watch}\n", event("2", "ada", "list"));
        assert_eq!(verbs(&log, "ada"), ["watch", "list"]);
    }

    #[test]
    fn a_line_that_was_cut_short_is_passed_over() {
        let torn = r#"{"user": {"username": "ada"}, "ve"#;
        let log = format!("{torn}\n{}\n", event("1", "ada", "get"));
        assert_eq!(verbs(&log, "ada"), ["get"]);
    }
}
