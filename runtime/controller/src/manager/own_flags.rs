//! Lets an operator keep a flag of its own that has the name of one that the manager got later.
//!
//! clap panics on two flags of one name. Only the finished command shows whether there are two, so
//! the check is deferred until then.

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

/// The IDs of the flags that the first release lacks. Each is also its flag's other name.
const LATER_FLAGS: &[&str] = &[
    "crdsmith-watch-namespace",
    "crdsmith-kube-api-timeout",
    "crdsmith-log-encoding",
    #[cfg(feature = "webhook")]
    "crdsmith-webhook-configuration",
    #[cfg(feature = "webhook")]
    "crdsmith-webhook-shutdown-delay",
    #[cfg(feature = "webhook")]
    "crdsmith-conversion-service",
];

/// Flattened into the options, it adds the check and no flag.
#[derive(Clone, Debug)]
pub(super) struct OwnFlagsWin;

impl Args for OwnFlagsWin {
    fn augment_args(command: Command) -> Command {
        command.defer(step_aside)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for OwnFlagsWin {
    fn from_arg_matches(_: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self)
    }

    fn update_from_arg_matches(&mut self, _: &ArgMatches) -> Result<(), clap::Error> {
        Ok(())
    }
}

fn step_aside(mut command: Command) -> Command {
    for &id in LATER_FLAGS {
        let usual_name = id.trim_start_matches("crdsmith-");
        let is_rival = |flag: &Arg| flag.get_id() != id && answers_to(flag, usual_name);
        if command.get_arguments().any(is_rival) {
            command = command.mut_arg(id, |flag| flag.long(id));
        }
    }
    command
}

fn answers_to(flag: &Arg, name: &str) -> bool {
    let aliases = flag.get_all_aliases().unwrap_or_default();
    flag.get_long() == Some(name) || aliases.contains(&name)
}
