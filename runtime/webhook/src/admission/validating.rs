//! Answers a review with a validator.

use futures::FutureExt;
use futures::future::BoxFuture;

use super::answer::Answer;
use super::call::{Call, Reply, Setting};
use super::exempt::is_exempt;
use super::handler::{Result, Validator};
use super::review::Review;
use super::scale;

pub(super) struct Validating<V>(pub V);

impl<V: Validator> Call for Validating<V> {
    fn call<'a>(
        &'a self,
        body: &'a str,
        setting: &'a Setting,
    ) -> BoxFuture<'a, serde_json::Result<Reply>> {
        let replying = async {
            let mut review = Review::read(body)?;
            let answer = self.answer(&mut review, setting).await;
            Ok((review.subject, answer))
        };
        replying.boxed()
    }
}

impl<V: Validator> Validating<V> {
    async fn answer(
        &self,
        review: &mut Review<'_, V::Object>,
        setting: &Setting,
    ) -> Result<Answer> {
        if is_exempt(&review.request, review.sent) {
            return Ok(Answer::allowed());
        }
        if review.request.subresource.as_deref() == Some("scale") {
            scale::turn_into_update(review, setting).await?;
        }
        let request = &review.request;
        let verdict = match (&review.object, &request.old) {
            (Some(Ok(object)), _) => {
                setting.gate.clone().await;
                self.0.validate(object, request).await?
            }
            (Some(Err(misfit)), _) => return Ok(Answer::unreadable(setting.hook, misfit)),
            (None, Some(stored)) => {
                setting.gate.clone().await;
                self.0.validate_delete(stored, request).await?
            }
            // What doesn't decode can always be deleted.
            (None, None) => return Ok(Answer::allowed()),
        };
        Ok(Answer::Judged(verdict))
    }
}
