//! Standard output, for a command's result.

use std::io::{self, ErrorKind, Write};

use crate::error::Error;

/// Prints `text` to standard output. A reader that has left, as `head` does, is no error.
///
/// # Errors
///
/// When the output can't be written for another reason, such as a full disk.
pub fn print(text: &str) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(text.as_bytes());
    match written.and_then(|()| stdout.flush()) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        Err(error) => Err(Error(format!("can't write to standard output: {error}"))),
    }
}
