//! Reads an `AdmissionReview`.
//!
//! Nearly every one decodes in one pass, objects and all. In the others each object is decoded by
//! itself, so that one which doesn't fit its type leaves the rest readable.

use crdsmith_net::{Misfit, Stored};
use crdsmith_schema::value::Raw;
use k8s_openapi::api::authentication::v1::UserInfo;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::request::{Operation, Request};

/// One review, with its objects as `K`s.
pub(super) struct Review<'a, K> {
    pub subject: Subject,
    /// `None` on a delete.
    pub object: Option<Result<K, Misfit>>,
    pub request: Request<K>,
    pub sent: Sent<'a>,
}

/// What a review and its object are called.
pub(super) struct Subject {
    pub uid: String,
    pub name: String,
    pub namespace: Option<String>,
}

/// A review's objects as they were sent.
#[derive(Clone, Copy)]
pub(super) struct Sent<'a>(Raw<'a>);

#[derive(Deserialize)]
struct Envelope<K> {
    request: Asked<K>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asked<K> {
    uid: String,
    #[serde(default)]
    name: String,
    namespace: Option<String>,
    sub_resource: Option<String>,
    operation: Operation,
    #[serde(default)]
    user_info: UserInfo,
    dry_run: Option<bool>,
    object: Option<K>,
    old_object: Option<K>,
}

impl<'a, K: DeserializeOwned> Review<'a, K> {
    pub fn read(body: &'a str) -> serde_json::Result<Self> {
        let sent = Sent(Raw::of_checked(body));
        if let Ok(Envelope { mut request }) = serde_json::from_str::<Envelope<K>>(body) {
            let object = request.object.take().map(Ok);
            let old = request.old_object.take();
            return Ok(Self::of(request, object, old, sent));
        }
        let Envelope { request } = serde_json::from_str::<Envelope<IgnoredAny>>(body)?;
        let decode = |object: Raw<'_>| Stored::of_checked(object.text()).decode_mended();
        let object = sent.object().map(decode);
        let old = sent.old().and_then(|old| decode(old).ok());
        Ok(Self::of(request, object, old, sent))
    }

    fn of<O>(
        asked: Asked<O>,
        object: Option<Result<K, Misfit>>,
        old: Option<K>,
        sent: Sent<'a>,
    ) -> Self {
        let subject = Subject {
            uid: asked.uid,
            name: asked.name,
            namespace: asked.namespace,
        };
        let request = Request {
            operation: asked.operation,
            old,
            user: asked.user_info,
            dry_run: asked.dry_run.unwrap_or_default(),
            subresource: asked.sub_resource.filter(|name| !name.is_empty()),
        };
        Self {
            subject,
            object,
            request,
            sent,
        }
    }
}

impl<'a> Sent<'a> {
    pub fn object(self) -> Option<Raw<'a>> {
        self.part("object")
    }

    pub fn old(self) -> Option<Raw<'a>> {
        self.part("oldObject")
    }

    fn part(self, name: &str) -> Option<Raw<'a>> {
        let part = self.0.get("request")?.get(name)?;
        part.is_object().then_some(part)
    }
}
