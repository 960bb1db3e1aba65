//! What a user implements.

use std::error::Error;

use kube::Resource;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::request::Request;
use super::verdict::Verdict;

/// Why a hook could not answer. `?` makes one of any error, and the request is refused with its
/// text.
pub type Failure = Box<dyn Error + Send + Sync>;

/// A result whose error is a [`Failure`].
pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Judges what a schema can't. Its `impl` takes the marker `#[crdsmith::validator]`.
///
/// It is asked about the operations whose method the `impl` has. It holds the client and the
/// listers that it needs. The [module's page](super) has an example.
pub trait Validator: Send + Sync + 'static {
    /// The kind, in the version that it wants to see.
    type Object: Resource<DynamicType = ()> + DeserializeOwned + Send + Sync + 'static;

    /// Judges an object that is being created, updated or scaled.
    fn validate(
        &self,
        object: &Self::Object,
        request: &Request<Self::Object>,
    ) -> impl Future<Output = Result<Verdict>> + Send {
        let _ = (object, request);
        async { Ok(Verdict::default()) }
    }

    /// Judges whether a stored object may be deleted.
    fn validate_delete(
        &self,
        stored: &Self::Object,
        request: &Request<Self::Object>,
    ) -> impl Future<Output = Result<Verdict>> + Send {
        let _ = (stored, request);
        async { Ok(Verdict::default()) }
    }
}

/// Fills in what a schema can't. Its `impl` takes the marker `#[crdsmith::defaulter]`.
///
/// ```
/// use crdsmith::admission::{Defaulter, Request, Result};
/// use crdsmith::kube::ResourceExt;
/// use k8s_openapi::api::core::v1::ConfigMap;
///
/// struct Author;
///
/// #[crdsmith::defaulter(operations(create))]
/// impl Defaulter for Author {
///     type Object = ConfigMap;
///
///     async fn set_defaults(&self, map: &mut ConfigMap, request: &Request<ConfigMap>) -> Result<()> {
///         let author = request.user.username.clone().unwrap_or_default();
///         map.annotations_mut().insert("example.com/author".into(), author);
///         Ok(())
///     }
/// }
///
/// # #[tokio::main]
/// # async fn main() -> Result<()> {
/// let mut map = ConfigMap::default();
/// Author.set_defaults(&mut map, &Request::create().by("ada")).await?;
/// assert_eq!(map.annotations()["example.com/author"], "ada");
/// # Ok(())
/// # }
/// ```
pub trait Defaulter: Send + Sync + 'static {
    /// The kind, in the version that it wants to see.
    type Object: Resource<DynamicType = ()> + DeserializeOwned + Serialize + Send + Sync + 'static;

    /// Changes an object that is being created or updated. All that it leaves alone stays as the
    /// client sent it. It may be called again for one request, so it should then change no more.
    fn set_defaults(
        &self,
        object: &mut Self::Object,
        request: &Request<Self::Object>,
    ) -> impl Future<Output = Result<()>> + Send;
}
