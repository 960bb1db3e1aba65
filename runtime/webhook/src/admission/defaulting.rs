//! Answers a review with a defaulter.

use crdsmith_net::Misfit;
use crdsmith_schema::admission::Hook;
use futures::FutureExt;
use futures::future::BoxFuture;
use kube::Resource;
use serde::Serialize;

use super::answer::Answer;
use super::call::{Call, Reply, Setting};
use super::exempt::is_exempt;
use super::handler::{Defaulter, Result};
use super::patch;
use super::review::Review;

pub(super) struct Defaulting<D>(pub D);

impl<D: Defaulter> Call for Defaulting<D> {
    fn call<'a>(
        &'a self,
        body: &'a str,
        setting: &'a Setting,
    ) -> BoxFuture<'a, serde_json::Result<Reply>> {
        let replying = async {
            let mut review = Review::read(body)?;
            let answer = self.answer(&mut review, body.len(), setting).await;
            Ok((review.subject, answer))
        };
        replying.boxed()
    }
}

impl<D: Defaulter> Defaulting<D> {
    /// `length` is that of the review.
    async fn answer(
        &self,
        review: &mut Review<'_, D::Object>,
        length: usize,
        setting: &Setting,
    ) -> Result<Answer> {
        if is_exempt(&review.request, review.sent) {
            return Ok(Answer::allowed());
        }
        let object = match &mut review.object {
            Some(Ok(object)) => object,
            Some(Err(misfit)) => return Ok(without_defaults(setting.hook, misfit)),
            None => return Ok(Answer::allowed()),
        };
        let before = encode(object, length)?;
        setting.gate.clone().await;
        self.0.set_defaults(object, &review.request).await?;
        let after = encode(object, length)?;
        if before == after {
            return Ok(Answer::allowed());
        }

        let sent = review.sent.object().ok_or("its object is no JSON object")?;
        let patch = patch::between(sent, &before, &after)?;
        Ok(patch.map_or_else(Answer::allowed, Answer::Patched))
    }
}

/// The answer for an object that doesn't decode.
fn without_defaults(hook: &Hook, misfit: &Misfit) -> Answer {
    // The schema is checked next, and says it better.
    if (hook.target)().root().is_some() {
        return Answer::allowed();
    }
    // A foreign kind's schema may well take it, and it would then be stored without its defaults.
    Answer::unreadable(hook, misfit)
}

/// Its JSON but for `managedFields`, which are the server's, and often half of it.
fn encode(object: &mut (impl Resource + Serialize), capacity: usize) -> Result<String> {
    let managed_fields = object.meta_mut().managed_fields.take();
    let mut json = Vec::with_capacity(capacity);
    let written = serde_json::to_writer(&mut json, object);
    object.meta_mut().managed_fields = managed_fields;
    written?;
    Ok(String::from_utf8(json)?)
}
