//! The body of a `ConversionReview`, in and out.
//!
//! Its objects stay text, and are read, converted and written one at a time, so that memory follows
//! the size of the body. Only a small review, which most are, is read in one pass. The first object
//! that fails is the whole answer.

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
/// Whatever a review of this size holds, it fits in that free memory.
const SMALL_BYTES: usize = 32 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Question<Object> {
    api_version: String,
    request: Request<Object>,
}

#[derive(Deserialize)]
struct Request<Object> {
    uid: String,
    #[serde(rename = "desiredAPIVersion")]
    desired: String,
    objects: Option<Vec<Object>>,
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
    body: &'a str,
    desired: String,
    /// The answer so far, which ends inside its list of objects.
    reply: Vec<u8>,
    /// Its length with no object.
    opening_len: usize,
    crowded: Vec<String>,
}

/// Converts the objects of a review. `v1` and `v1beta1` reviews have one form.
///
/// # Errors
///
/// When `body` is not a review.
pub fn review(body: &[u8]) -> Result<Answer, serde_json::Error> {
    let body = str::from_utf8(body).map_err(serde_json::Error::custom)?;
    if body.len() <= SMALL_BYTES
        && let Some(question) = Shallow::parse_plain::<Question<Value>>(body)
    {
        let (mut batch, objects) = Batch::open(body, question)?;
        let text_of = |index| texts_in(body).nth(index).unwrap_or_default();
        let mut objects = objects.into_iter().enumerate();
        let converted =
            objects.try_for_each(|(index, object)| batch.convert(object.into(), || text_of(index)));
        return Ok(batch.close(converted.err()));
    }

    let (mut batch, _) = Batch::open(body, serde_json::from_str::<Question<IgnoredAny>>(body)?)?;
    for text in texts_in(body) {
        let converted = match batch.read(text) {
            Ok(object) => batch.convert(object, || text),
            // No server would send this.
            Err(error) if !text.starts_with('{') => return Err(error),
            Err(error) => Err(ConversionError::new(error).about(&head_of(text), &batch.desired)),
        };
        if converted.is_err() {
            return Ok(batch.close(converted.err()));
        }
    }
    Ok(batch.close(None))
}

/// The text of each object in a body that is known to be JSON.
fn texts_in(body: &str) -> impl Iterator<Item = &str> {
    let request = Raw::of_checked(body).get("request");
    let objects = request.and_then(|request| request.get("objects"));
    objects.into_iter().flat_map(Raw::items)
}

impl<'a> Batch<'a> {
    /// Begins the answer, and gives the question's objects.
    fn open<Object>(
        body: &'a str,
        question: Question<Object>,
    ) -> serde_json::Result<(Self, Vec<Object>)> {
        let Request {
            uid,
            desired,
            objects,
        } = question.request;
        let mut reply = Vec::with_capacity(body.len() + 512);
        reply.extend(br#"{"apiVersion":"#);
        serde_json::to_writer(&mut reply, &question.api_version)?;
        reply.extend(br#","kind":"ConversionReview","response":{"uid":"#);
        serde_json::to_writer(&mut reply, &uid)?;
        reply.extend(br#","convertedObjects":["#);
        let batch = Self {
            body,
            desired,
            opening_len: reply.len(),
            reply,
            crowded: Vec::new(),
        };
        Ok((batch, objects.unwrap_or_default()))
    }

    fn close(mut self, failure: Option<ConversionError>) -> Answer {
        if let Some(error) = &failure {
            let message = json!(error.to_string());
            let result = format!(r#"],"result":{{"status":"Failure","message":{message}}}"#);
            self.reply.truncate(self.opening_len);
            self.reply.extend(result.into_bytes());
        } else {
            self.reply.extend(br#"],"result":{"status":"Success"}"#);
        }
        self.reply.extend(b"}}");
        Answer {
            body: self.reply,
            failure,
            crowded: self.crowded,
        }
    }

    /// `text` gives what the object was read from.
    fn convert(
        &mut self,
        mut object: Shallow<'_>,
        text: impl Fn() -> &'a str,
    ) -> Result<(), ConversionError> {
        self.convert_in_place(&mut object, text)
            .map_err(|error| error.about(&object.value, &self.desired))?;
        if kept::is_crowded(&object.value) {
            self.crowded.push(name_of(&object.value));
        }
        if self.reply.len() > self.opening_len {
            self.reply.push(b',');
        }
        object.append_to(&mut self.reply);
        Ok(())
    }

    fn read<'t>(&self, text: &'t str) -> serde_json::Result<Shallow<'t>> {
        let budget = self.body.len().saturating_mul(MEMORY_FACTOR);
        let hops = LazyCell::new(|| route(&head_of(text), &self.desired).unwrap_or_default());
        let need = |path: &[String]| need_along(&hops, path);
        match Shallow::parse_within(text, budget.max(FREE_MEMORY), &need) {
            Err(_) if self.body.len() <= STORABLE_BYTES => Shallow::parse(text),
            read => read,
        }
    }

    /// `text` is read again, should a link ask for the object as it was.
    fn convert_in_place(
        &self,
        object: &mut Shallow<'_>,
        text: impl Fn() -> &'a str,
    ) -> Result<(), ConversionError> {
        let original = || Ok(self.read(text()).map_err(ConversionError::new)?.value);
        // A `with` module is the user's code.
        let convert = || convert_to(&mut object.value, &self.desired, &original);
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
