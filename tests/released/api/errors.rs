//! The controller's errors.

use std::convert::identity;
use std::error::Error as StdError;
use std::fmt::{Debug, Display};

use crdsmith::controller::{Error, Key, OwnerError, Result};

use super::{Portable, any, is};

const _: fn(Result<u8>) -> std::result::Result<u8, Error> = identity;
const _: fn(Result<u8, bool>) -> std::result::Result<u8, bool> = identity;

implements!(Error: Debug + Display + Portable);
implements!(Box<dyn StdError>: From<Error>);
implements!(Box<dyn StdError + Send + Sync>: From<Error>);
const _: fn(Error) -> Error = Error::terminal;
const _: fn(&Error) -> bool = Error::is_terminal;
const _: fn(&Error) -> Option<&kube::core::Status> = Error::api_status;

fn error<Sought: StdError + 'static>(
    cause: impl Into<Box<dyn StdError + Send + Sync>>,
    source: impl StdError + Send + Sync + 'static,
    doing: impl Into<String>,
) {
    is::<Error>(Error::new(cause));
    is::<Error>(Error::from(source));
    is::<Error>(any::<Error>().context(doing));
    is::<fn(&Error) -> Option<&Sought>>(Error::downcast_ref::<Sought>);
}

implements!(OwnerError: Clone + Debug + Display + Eq + StdError + Portable);

fn owner_error(error: OwnerError) {
    match error {
        OwnerError::AlreadyOwned {
            object, kind, name, ..
        } => {
            is::<Key>(object);
            is::<String>(kind);
            is::<String>(name);
        }
        OwnerError::CrossNamespace { object, owner, .. }
        | OwnerError::NamespacedOwner { object, owner, .. } => {
            is::<Key>(object);
            is::<Key>(owner);
        }
        OwnerError::UnsavedOwner { owner, .. } => is::<Key>(owner),
        _ => {}
    }
}
