//! One hook with its handler's type erased, and what it has around it when it is called.

use crdsmith_net::Connection;
use crdsmith_schema::admission::Hook;
use futures::future::{BoxFuture, Shared};

use super::answer::Answer;
use super::handler::Failure;
use super::review::Subject;

/// Ends when handlers may be called.
pub(super) type Gate = Shared<BoxFuture<'static, ()>>;

/// All that an answer takes but the handler and the review.
pub(super) struct Setting {
    pub hook: &'static Hook,
    pub connection: Connection,
    pub gate: Gate,
}

/// Whom an answer is about, and the answer.
pub(super) type Reply = (Subject, Result<Answer, Failure>);

/// A validator or a defaulter of any kind.
pub(super) trait Call: Send + Sync {
    /// Answers the review in `body`, or fails if that is none.
    fn call<'a>(
        &'a self,
        body: &'a str,
        setting: &'a Setting,
    ) -> BoxFuture<'a, serde_json::Result<Reply>>;
}
