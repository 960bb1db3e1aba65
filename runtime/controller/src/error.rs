//! The error of a pass, and of the manager.
//!
//! It boxes any cause. It can't be a [`std::error::Error`] itself, as `From` for all of those would
//! then overlap with `From` for itself; so it converts into the usual boxes instead.

use std::error::Error as StdError;
use std::fmt::{self, Debug, Display};

use kube::core::Status;

type AnyError = dyn StdError + Send + Sync;
/// Whatever holds an error: a box, or a type like `anyhow::Error`.
type Cause = Box<dyn AsRef<AnyError> + Send + Sync>;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any error, and whether trying again can help. `?` makes one from any [`std::error::Error`].
///
/// ```
/// use std::num::ParseIntError;
///
/// use crdsmith::controller::{Error, Result};
///
/// fn replicas(annotation: &str) -> Result<u32> {
///     // No retry will mend an annotation, so the object waits until someone edits it.
///     let refuse = |cause| Error::from(cause).context("reading the replicas").terminal();
///     annotation.parse().map_err(refuse)
/// }
///
/// let error = replicas("many").unwrap_err();
/// assert_eq!(error.to_string(), "reading the replicas: invalid digit found in string");
/// assert!(error.is_terminal());
/// assert!(error.downcast_ref::<ParseIntError>().is_some());
/// ```
pub struct Error {
    cause: Cause,
    /// What was being done, innermost first.
    context: Vec<String>,
    terminal: bool,
}

impl Error {
    /// An error from a message or from another error. The pass is retried with backoff.
    pub fn new(cause: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        Self::wrap(cause.into())
    }

    /// An error from an `anyhow::Error`, an `eyre::Report` or a boxed error. It keeps every cause,
    /// and is terminal if one of them came from a terminal error.
    ///
    /// ```
    /// use anyhow::Context as _;
    /// use crdsmith::controller::Error;
    /// use crdsmith::kube::{self, core::Status};
    ///
    /// let refusal = Status::failure("it is forbidden", "Forbidden").with_code(403);
    /// let ours: anyhow::Result<()> = Err(kube::Error::Api(refusal.boxed())).context("listing");
    ///
    /// let error = ours.map_err(Error::wrap).unwrap_err();
    /// assert_eq!(error.to_string(), "listing: it is forbidden");
    /// assert_eq!(error.api_status().unwrap().code, 403);
    ///
    /// let theirs = anyhow::Error::from(error.terminal().into_std());
    /// assert!(theirs.chain().any(|cause| cause.is::<kube::Error>()));
    /// assert!(Error::wrap(theirs).is_terminal());
    /// ```
    pub fn wrap(cause: impl AsRef<dyn StdError + Send + Sync> + Send + Sync + 'static) -> Self {
        let mut error = Self {
            cause: Box::new(cause),
            context: Vec::new(),
            terminal: false,
        };
        let earlier = error.downcast_ref::<Standard>();
        error.terminal = earlier.is_some_and(|earlier| earlier.0.terminal);
        error
    }

    /// The same as a [`std::error::Error`], which `?` turns into an `anyhow::Error` or the like. It
    /// prints as this does, and its sources are the causes. The example of [`wrap`](Self::wrap)
    /// runs it.
    #[must_use]
    pub fn into_std(self) -> impl StdError + Send + Sync + 'static {
        Standard(self)
    }

    /// Marks it as one that no retry can mend: the object waits for its next change.
    #[must_use]
    pub fn terminal(self) -> Self {
        Self {
            terminal: true,
            ..self
        }
    }

    /// Says what was being done, in front of the message.
    #[must_use]
    pub fn context(mut self, doing: impl Into<String>) -> Self {
        self.context.push(doing.into());
        self
    }

    /// Whether it was marked [`terminal`](Self::terminal).
    #[must_use]
    pub fn is_terminal(&self) -> bool {
        self.terminal
    }

    /// The first error of type `E` among its causes, such as an [`OwnerError`](crate::OwnerError).
    #[must_use]
    pub fn downcast_ref<E: StdError + 'static>(&self) -> Option<&E> {
        self.causes().find_map(|cause| cause.downcast_ref())
    }

    /// The API server's answer, when a refusal of its caused the error.
    #[must_use]
    pub fn api_status(&self) -> Option<&Status> {
        // anyhow's box hides the type of the error in it, but not that of its source.
        self.downcast_ref::<Box<Status>>().map(Box::as_ref)
    }

    fn causes(&self) -> impl Iterator<Item = &(dyn StdError + 'static)> {
        std::iter::successors(Some(self.outermost()), |&cause| cause.source())
    }

    fn outermost(&self) -> &(dyn StdError + 'static) {
        (*self.cause).as_ref()
    }
}

/// An [`Error`] that is a [`std::error::Error`].
struct Standard(Error);

impl StdError for Standard {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(self.0.outermost())
    }
}

impl Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.0, f)
    }
}

/// A `main` that returns the box prints this.
impl Debug for Standard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.0, f)
    }
}

impl<E: StdError + Send + Sync + 'static> From<E> for Error {
    fn from(cause: E) -> Self {
        Self::new(cause)
    }
}

impl From<Error> for Box<dyn StdError + Send + Sync> {
    fn from(error: Error) -> Self {
        Box::new(error.into_std())
    }
}

impl From<Error> for Box<dyn StdError> {
    fn from(error: Error) -> Self {
        Box::new(error.into_std())
    }
}

/// One line with every cause, fit for a condition's message.
impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<String> = self.context.iter().rev().cloned().collect();
        for cause in self.causes() {
            // kube prints a refusal together with a dump of its fields.
            if let Some(kube::Error::Api(status)) = cause.downcast_ref() {
                let dump = cause.to_string();
                for part in &mut parts {
                    *part = part.replace(&dump, &status.message);
                }
                add_unless_quoted(&mut parts, status.message.clone());
                break;
            }
            add_unless_quoted(&mut parts, cause.to_string());
        }
        f.write_str(&parts.join(": "))
    }
}

/// Many errors print their source as well as return it.
fn add_unless_quoted(parts: &mut Vec<String>, text: String) {
    if !parts.iter().any(|part| part.contains(&text)) {
        parts.push(text);
    }
}

/// The same as `Display`, because this is what a `main` that returns the error prints.
impl Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, thiserror::Error)]
    #[error("no backup: {0}")]
    struct Quoting(#[source] kube::Error);

    #[test]
    fn context_reads_from_the_outside_in() {
        let error = Error::new("refused").context("inner").context("outer");
        assert_eq!(error.to_string(), "outer: inner: refused");
    }

    #[test]
    fn a_trip_through_a_box_keeps_the_message_the_causes_and_the_mark() {
        let status = Status::failure("it is gone", "Gone").with_code(410);
        let error = Error::from(kube::Error::Api(status.boxed())).context("reading");
        let boxed: Box<AnyError> = error.terminal().into();
        assert_eq!(boxed.to_string(), "reading: it is gone");

        let again = Error::new(boxed);
        assert_eq!(again.to_string(), "reading: it is gone");
        assert_eq!(again.api_status().unwrap().code, 410);
        assert!(again.is_terminal());
    }

    #[test]
    fn a_refusal_shows_once_and_as_its_message_alone() {
        let status = Status::failure("it is forbidden", "Forbidden").with_code(403);
        let error = Error::from(Quoting(kube::Error::Api(status.boxed())));
        assert_eq!(error.to_string(), "no backup: it is forbidden");
        assert_eq!(error.api_status().unwrap().code, 403);
    }
}
