//! `new` and `add`: make a workspace for an operator, and extend it.
//!
//! A `workspace` starts empty and gets its first `kind`, as it gets any other. A `version` and a
//! `webhook` are for one of the `roots` that the `project` has. Each step fills a `template` with
//! checked `names`, and wires the result into the user's source. All of that is a draft until it is
//! whole, and is taken back unless the `generation` in the workspace itself then passes.

mod args;
mod generation;
mod kind;
mod names;
mod project;
mod roots;
mod template;
mod version;
mod webhook;
mod workspace;

pub use self::args::{Addition, NewArgs};
use self::project::Project;
pub(crate) use self::workspace::new;
use crate::error::{Error, Outcome};
use crate::io::draft::Draft;

pub(crate) fn add(addition: &Addition) -> Result<Outcome, Error> {
    let project = Project::around_current_folder()?;
    let roots = roots::in_project(&project)?;
    let mut draft = Draft::in_folder(&project.folder);
    let generation = match addition {
        Addition::Kind(args) => {
            kind::add(&mut draft, &project, &kind::another(args, &roots)?)?;
            &args.generation
        }
        Addition::Version(args) => {
            version::add(&mut draft, args, &roots)?;
            &args.generation
        }
        Addition::Webhook(args) => {
            webhook::add(&mut draft, &project, args, &roots)?;
            &args.generation
        }
    };
    generation::commit(draft, generation)?;
    Ok(Outcome::Success)
}
