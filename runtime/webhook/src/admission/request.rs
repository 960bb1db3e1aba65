//! What a hook is told besides the object.

use k8s_openapi::api::authentication::v1::UserInfo;
use serde::Deserialize;

/// What is being done to the object. A patch, an apply and scaling are updates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Operation {
    /// It is new. With `generateName`, a defaulter sees it before it has a name.
    Create,
    /// It is being changed.
    Update,
    /// It is being deleted.
    Delete,
}

/// The request that a hook is asked about. A test makes one to call a hook with.
///
/// ```
/// use crdsmith::admission::{Operation, Request};
/// use k8s_openapi::api::core::v1::Pod;
///
/// let request = Request::update(Pod::default()).by("ada");
/// assert_eq!(request.operation, Operation::Update);
/// assert!(request.old.is_some() && !request.dry_run);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request<K> {
    /// What is being done.
    pub operation: Operation,
    /// The stored object, on an update or a delete. An update lacks it if it doesn't decode, so
    /// that it can be repaired.
    pub old: Option<K>,
    /// Who is asking.
    pub user: UserInfo,
    /// Whether nothing will be stored. A hook must then change nothing either.
    pub dry_run: bool,
    /// Such as `status` or `scale`, if the request is not for the object itself.
    pub subresource: Option<String>,
}

impl<K> Request<K> {
    /// A create, by nobody.
    #[must_use]
    pub fn create() -> Self {
        Self::of(Operation::Create, None)
    }

    /// An update of `old`, by nobody.
    #[must_use]
    pub fn update(old: K) -> Self {
        Self::of(Operation::Update, Some(old))
    }

    /// A delete of `old`, by nobody.
    #[must_use]
    pub fn delete(old: K) -> Self {
        Self::of(Operation::Delete, Some(old))
    }

    /// The same by the user with this name.
    #[must_use]
    pub fn by(mut self, username: &str) -> Self {
        self.user.username = Some(username.to_owned());
        self
    }

    fn of(operation: Operation, old: Option<K>) -> Self {
        Self {
            operation,
            old,
            user: UserInfo::default(),
            dry_run: false,
            subresource: None,
        }
    }
}
