//! The body of a `ConversionReview`, in and out.
//!
//! Its objects are converted in place, and the first that fails is the whole answer. Should a link
//! ask for an object as it was, the body is parsed again.

use std::cell::LazyCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::ConversionError;
use crate::link::convert_to;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Question {
    api_version: String,
    request: Request,
}

#[derive(Deserialize)]
struct Request {
    uid: String,
    #[serde(rename = "desiredAPIVersion")]
    desired: String,
    #[serde(default)]
    objects: Option<Vec<Value>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reply<'a> {
    api_version: &'a str,
    kind: &'a str,
    response: Response<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    result: Status,
    converted_objects: &'a [Value],
}

#[derive(Serialize)]
#[serde(tag = "status")]
enum Status {
    Success,
    Failure { message: String },
}

/// The answer to a review.
pub struct Answer {
    /// The JSON to send, with HTTP status 200 even for a failure: the API server shows no other's
    /// message.
    pub body: Vec<u8>,
    /// Why the conversion failed, if it did.
    pub failure: Option<ConversionError>,
}

/// Converts the objects of a review. `v1` and `v1beta1` reviews have one form.
///
/// # Errors
///
/// When `body` is not a review, or is nested more than 128 deep.
pub fn review(body: &[u8]) -> Result<Answer, serde_json::Error> {
    let question: Question = serde_json::from_slice(body)?;
    let request = question.request;
    let converted = convert_all(request.objects.unwrap_or_default(), &request.desired, body);
    let result = match &converted {
        Ok(_) => Status::Success,
        Err(error) => Status::Failure {
            message: error.to_string(),
        },
    };
    let reply = Reply {
        api_version: &question.api_version,
        kind: "ConversionReview",
        response: Response {
            uid: &request.uid,
            result,
            converted_objects: converted.as_deref().unwrap_or_default(),
        },
    };
    let mut reply_body = Vec::with_capacity(body.len() + 256);
    serde_json::to_writer(&mut reply_body, &reply)?;
    Ok(Answer {
        body: reply_body,
        failure: converted.err(),
    })
}

/// `body` is the review that the objects came in.
fn convert_all(
    mut objects: Vec<Value>,
    desired: &str,
    body: &[u8],
) -> Result<Vec<Value>, ConversionError> {
    let originals = LazyCell::new(|| objects_in(body).unwrap_or_default());
    for (index, object) in objects.iter_mut().enumerate() {
        let original = || Ok(originals.get(index).cloned().unwrap_or_default());
        // A `with` module is the user's code.
        catch_unwind(AssertUnwindSafe(|| convert_to(object, desired, &original)))
            .unwrap_or_else(|_| Err(ConversionError::new("the conversion panicked")))
            .map_err(|error| error.about(object, desired))?;
    }
    Ok(objects)
}

fn objects_in(body: &[u8]) -> Option<Vec<Value>> {
    let question: Question = serde_json::from_slice(body).ok()?;
    question.request.objects
}
