//! The body of a `ConversionReview`, in and out.
//!
//! Its objects stay text, and are read, converted and written one at a time, so that memory follows
//! the size of the body. The first that fails is the whole answer.

use std::cell::LazyCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crdsmith_schema::value::{Raw, Shallow};
use serde::Deserialize;
use serde::de::{Error as _, IgnoredAny};
use serde_json::{Value, json};

use crate::error::{ConversionError, name_of};
use crate::kept;
use crate::link::{convert_to, need_along, route};

/// How many times the size of its review an object may take while it is converted.
const MEMORY_FACTOR: usize = 8;
/// What it may take in any case.
const FREE_MEMORY: usize = 4 << 20;
/// The API server's limit on a request. A review up to this size may be of a stored object, which
/// must convert whatever that takes.
const STORABLE_BYTES: usize = 3 << 20;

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
    /// Only checked to be a list. The objects are taken from the text.
    #[serde(default, rename = "objects")]
    _objects: Option<Vec<IgnoredAny>>,
}

/// What tells an object's route, and its name.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Head {
    api_version: String,
    kind: String,
    metadata: Names,
}

#[derive(Default, Deserialize)]
struct Names {
    namespace: Option<String>,
    name: Option<String>,
}

/// The answer to a review.
pub struct Answer {
    /// The JSON to send, with HTTP status 200 even for a failure: the API server shows no other's
    /// message.
    pub body: Vec<u8>,
    /// Why the conversion failed, if it did.
    pub failure: Option<ConversionError>,
    /// The objects whose annotations, with what they now keep, come near their limit.
    pub crowded: Vec<String>,
}

/// The objects of one review, on their way.
struct Batch<'a> {
    desired: &'a str,
    body_bytes: usize,
    /// The answer so far, which ends inside its list of objects.
    reply: String,
    crowded: Vec<String>,
}

/// Converts the objects of a review. `v1` and `v1beta1` reviews have one form.
///
/// # Errors
///
/// When `body` is not a review.
pub fn review(body: &[u8]) -> Result<Answer, serde_json::Error> {
    let body = str::from_utf8(body).map_err(serde_json::Error::custom)?;
    let question: Question = serde_json::from_str(body)?;
    let opening = format!(
        r#"{{"apiVersion":{},"kind":"ConversionReview","response":{{"uid":{},"convertedObjects":["#,
        json!(question.api_version),
        json!(question.request.uid),
    );
    let mut batch = Batch {
        desired: &question.request.desired,
        body_bytes: body.len(),
        reply: String::with_capacity(body.len() + 256) + &opening,
        crowded: Vec::new(),
    };

    let request = Raw::of_checked(body).get("request");
    let objects = request.and_then(|request| request.get("objects"));
    let mut failure = None;
    for object in objects.into_iter().flat_map(Raw::items) {
        if let Err(error) = batch.convert(object)? {
            batch.reply.truncate(opening.len());
            failure = Some(error);
            break;
        }
    }

    let result = match &failure {
        None => r#""status":"Success""#.to_owned(),
        Some(error) => format!(
            r#""status":"Failure","message":{}"#,
            json!(error.to_string())
        ),
    };
    batch.reply += &format!(r#"],"result":{{{result}}}}}}}"#);
    Ok(Answer {
        body: batch.reply.into_bytes(),
        failure,
        crowded: batch.crowded,
    })
}

impl Batch<'_> {
    /// The outer error is for what no server would send.
    fn convert(&mut self, text: &str) -> serde_json::Result<Result<(), ConversionError>> {
        let mut object = match self.read(text) {
            Ok(object) => object,
            Err(error) if !text.starts_with('{') => return Err(error),
            Err(error) => {
                let error = ConversionError::new(error);
                return Ok(Err(error.about(&head_of(text), self.desired)));
            }
        };
        if let Err(error) = self.convert_in_place(&mut object, text) {
            return Ok(Err(error.about(&object.value, self.desired)));
        }
        if kept::is_crowded(&object.value) {
            self.crowded.push(name_of(&object.value));
        }
        if !self.reply.ends_with('[') {
            self.reply.push(',');
        }
        self.reply += &object.write(&object.value);
        Ok(Ok(()))
    }

    fn read<'t>(&self, text: &'t str) -> serde_json::Result<Shallow<'t>> {
        let budget = self.body_bytes.saturating_mul(MEMORY_FACTOR);
        let hops = LazyCell::new(|| route(&head_of(text), self.desired).unwrap_or_default());
        let need = |path: &[String]| need_along(&hops, path);
        match Shallow::parse_within(text, budget.max(FREE_MEMORY), &need) {
            Err(_) if self.body_bytes <= STORABLE_BYTES => Shallow::parse(text),
            read => read,
        }
    }

    /// `text` is read again, should a link ask for the object as it was.
    fn convert_in_place(
        &self,
        object: &mut Shallow<'_>,
        text: &str,
    ) -> Result<(), ConversionError> {
        let original = || Ok(self.read(text).map_err(ConversionError::new)?.value);
        // A `with` module is the user's code.
        let convert = || convert_to(&mut object.value, self.desired, &original);
        catch_unwind(AssertUnwindSafe(convert))
            .unwrap_or_else(|_| Err(ConversionError::new("the conversion panicked")))?;

        let annotations = object.value["metadata"]["annotations"].as_object();
        let mut texts = annotations.into_iter().flat_map(|all| all.values());
        if texts.any(|text| object.stands_in(text.as_str().unwrap_or_default())) {
            return Err(ConversionError::new(format!(
                "that version can't show a value that is nested more than {} deep, and no \
                 annotation can keep one",
                Shallow::DEPTH
            )));
        }
        Ok(())
    }
}

/// An object with only the kind and the names of the one in `text`.
fn head_of(text: &str) -> Value {
    let head: Head = serde_json::from_str(text).unwrap_or_default();
    let Names { namespace, name } = head.metadata;
    json!({
        "apiVersion": head.api_version,
        "kind": head.kind,
        "metadata": { "namespace": namespace, "name": name },
    })
}
