//! What came of reading some input, for a command that goes on after a fault.

use crate::error::Error;
use crate::io::report::Diagnostic;

/// What could be read, and why the rest could not.
#[derive(Debug)]
pub struct Reading<T> {
    /// What could be read, in order.
    pub found: Vec<T>,
    /// One for each path, file or document that could not.
    pub faults: Vec<Error>,
    /// Warnings of what kubectl would refuse, or read otherwise.
    pub doubts: Vec<Diagnostic>,
}

impl<T> Default for Reading<T> {
    fn default() -> Self {
        Self {
            found: Vec::new(),
            faults: Vec::new(),
            doubts: Vec::new(),
        }
    }
}

impl<T> Reading<T> {
    /// Takes over the faults and doubts of an earlier step, and gives back what that found.
    pub fn absorb<Earlier>(&mut self, earlier: Reading<Earlier>) -> Vec<Earlier> {
        self.faults.extend(earlier.faults);
        self.doubts.extend(earlier.doubts);
        earlier.found
    }

    /// Keeps the fault of a step that failed, or gives back its result.
    pub fn attempt<Done>(&mut self, result: Result<Done, Error>) -> Option<Done> {
        result.map_err(|fault| self.faults.push(fault)).ok()
    }

    /// What was found, for a command that needs all of its input.
    ///
    /// # Errors
    ///
    /// The first fault.
    pub fn whole(self) -> Result<Vec<T>, Error> {
        match self.faults.into_iter().next() {
            Some(fault) => Err(fault),
            None => Ok(self.found),
        }
    }
}
