//! The body of a `ConversionReview`, in and out.

use std::cell::LazyCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ConversionError, kinds};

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
    result: Status<'a>,
    converted_objects: Vec<Value>,
}

#[derive(Serialize)]
struct Status<'a> {
    status: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

/// The answer to a review.
pub struct Answer {
    /// The JSON to send, with HTTP status 200 even for a failure: the API server shows no other's message.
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
    let Question {
        api_version,
        request,
    } = serde_json::from_slice(body)?;
    let originals = LazyCell::new(|| {
        serde_json::from_slice::<Question>(body)
            .ok()?
            .request
            .objects
    });
    let converted = request
        .objects
        .into_iter()
        .flatten()
        .enumerate()
        .map(|(at, mut object)| {
            let original = || {
                Ok(originals
                    .iter()
                    .flatten()
                    .nth(at)
                    .cloned()
                    .unwrap_or_default())
            };
            // A `with` module is the user's code.
            let result = catch_unwind(AssertUnwindSafe(|| {
                kinds::convert(&mut object, &request.desired, &original)
            }));
            match result.unwrap_or_else(|_| Err(ConversionError::new("the conversion panicked"))) {
                Ok(()) => Ok(object),
                Err(error) => Err(error.of(&object, &request.desired)),
            }
        });
    let (status, converted_objects, failure) = match converted.collect() {
        Ok(objects) => ("Success", objects, None),
        Err(error) => ("Failure", Vec::new(), Some(error)),
    };
    let result = Status {
        status,
        message: failure.as_ref().map(ToString::to_string),
    };
    let response = Response {
        uid: &request.uid,
        result,
        converted_objects,
    };
    let mut answer = Vec::with_capacity(body.len() + 256);
    serde_json::to_writer(
        &mut answer,
        &Reply {
            api_version: &api_version,
            kind: "ConversionReview",
            response,
        },
    )?;
    Ok(Answer {
        body: answer,
        failure,
    })
}
