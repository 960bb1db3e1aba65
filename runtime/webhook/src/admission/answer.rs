//! Writes the `AdmissionReview` that answers one.

use crdsmith_net::Misfit;
use crdsmith_schema::admission::Hook;
use k8s_openapi::ByteString;
use serde::Serialize;
use serde_json::{Value, json};

use super::review::Subject;
use super::verdict::{FieldError, Verdict};

/// What came of a review.
pub(super) enum Answer {
    Judged(Verdict),
    /// Allowed, with this JSON patch.
    Patched(Vec<u8>),
    /// The hook gave no answer of its own. The text says what it did, such as "timed out".
    Failed(String),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    api_version: &'static str,
    kind: &'static str,
    response: Response<'a>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<ByteString>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch_type: Option<&'static str>,
}

impl Answer {
    pub fn allowed() -> Self {
        Self::Judged(Verdict::default())
    }

    /// For an object that doesn't decode, so that the hook can't be asked. Its policy says whether
    /// the request goes on without it.
    pub fn unreadable(hook: &Hook, misfit: &Misfit) -> Self {
        let error = on_its_field(misfit);
        let mut verdict = Verdict::default();
        if hook.may_be_ignored() {
            verdict.warn(format!("{} was skipped: {error}", hook.name()));
        } else {
            verdict.refuse(error);
        }
        Self::Judged(verdict)
    }

    /// The JSON of the review.
    pub fn write(self, hook: &Hook, subject: &Subject) -> Vec<u8> {
        let mut response = Response {
            uid: &subject.uid,
            ..Response::default()
        };
        match self {
            Self::Judged(verdict) => {
                response.warnings = verdict.warnings.iter().map(|it| on_one_line(it)).collect();
                if !verdict.is_allowed() {
                    response.status = Some(invalid(hook, subject, &verdict.errors));
                }
            }
            Self::Patched(patch) => {
                response.patch = Some(ByteString(patch));
                response.patch_type = Some("JSONPatch");
            }
            Self::Failed(what) => {
                let message = format!("the {} {what}", hook.phase.marker());
                let status = json!({ "code": 500, "reason": "InternalError", "message": message });
                response.status = Some(status);
            }
        }
        response.allowed = response.status.is_none();
        let envelope = Envelope {
            api_version: "admission.k8s.io/v1",
            kind: "AdmissionReview",
            response,
        };
        serde_json::to_vec(&envelope).expect("its keys are strings")
    }
}

fn on_its_field(misfit: &Misfit) -> FieldError {
    let cause = misfit.inner().to_string();
    // The line and the column are those of a text that the user never saw.
    let (cause, _) = cause.rsplit_once(" at line ").unwrap_or((&cause, ""));
    let message = format!("Invalid value: the operator can't read it: {cause}");
    FieldError::new(misfit.path().to_string(), "FieldValueInvalid", message)
}

/// The server drops a warning that can't be a header.
fn on_one_line(warning: &str) -> String {
    warning.replace(char::is_control, " ")
}

/// The status that the server itself gives an invalid object, which kubectl knows how to print.
fn invalid(hook: &Hook, subject: &Subject, errors: &[FieldError]) -> Value {
    let target = (hook.target)();
    let kind = format!("{}.{}", target.kind, target.group);
    let kind = kind.trim_end_matches('.');
    let mut listed = Vec::from_iter(errors.iter().map(FieldError::to_string)).join(", ");
    if errors.len() > 1 {
        listed = format!("[{listed}]");
    }
    let name = &subject.name;
    json!({
        "code": 422,
        "reason": "Invalid",
        "message": format!("{kind} {name:?} is invalid: {listed}"),
        "details": { "group": target.group, "kind": target.kind, "name": name, "causes": errors },
    })
}
