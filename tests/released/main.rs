//! What release 0.1.0 promised: its public paths, signatures, trait impls, features, markers, flags and exit codes,
//! and the data that it stored.
//!
//! **Later work only adds to this folder.** If something here stops compiling or passing, a user's program, script or
//! cluster breaks in the same way: mend the change, and leave the test alone. The files in `fixtures` were written by
//! the release and are never written again.
//!
//! It uses public API alone, and no helper from another test. `program` is a user's xtask, built as `released-xtask`.

mod api;
mod features;
mod generated;
mod generator_exits;
mod generator_flags;
mod manager_flags;
mod metrics;
mod operator_flags;
mod stored;
mod support;
mod wire_names;
