//! What a rule says: a finding that has no place yet, in a form that needs no heap.

use super::buffer::{Arg, Message};
use crate::problem::Problem;

/// What a rule says. A rule that can't tell passes.
pub type Verdict<'a> = Result<(), Failure<'a>>;

/// Returns from the enclosing function if a verdict failed: `?` for a `const fn`.
#[macro_export]
macro_rules! ensure {
    ($verdict:expr) => {
        if let Err(failure) = $verdict {
            return Err(failure);
        }
    };
}

/// A problem, with what to tell the user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Failure<'a> {
    /// What kind of mistake it is.
    pub problem: Problem,
    message: &'static str,
    help: &'static str,
    args: [Arg<'a>; 3],
}

impl<'a> Failure<'a> {
    /// Both templates take their `{0}` to `{2}` from `args`. An empty `help` stands for none.
    pub const fn new<const N: usize>(
        problem: Problem,
        message: &'static str,
        help: &'static str,
        args: &[Arg<'a>; N],
    ) -> Self {
        const { assert!(N <= 3, "a failure has room for three arguments") };
        let mut failure = Self {
            problem,
            message,
            help,
            args: [Arg::Words(""); 3],
        };
        failure
            .args
            .split_at_mut(args.len())
            .0
            .copy_from_slice(args);
        failure
    }

    /// The same mistake under another name, as when a bad value is a default or an example.
    pub const fn as_problem(mut self, problem: Problem) -> Self {
        self.problem = problem;
        self
    }

    /// What is wrong.
    pub const fn message(&self) -> Message {
        let mut message = Message::new();
        message.template(self.message, &self.args);
        message
    }

    /// What to do about it. It may be empty.
    pub const fn help(&self) -> Message {
        let mut help = Message::new();
        help.template(self.help, &self.args);
        help
    }

    /// The message, the help and the problem's name: the whole text of a compile error.
    pub const fn render(&self) -> Message {
        let mut all = self.message();
        if !self.help.is_empty() {
            all.text("\nhelp: ").template(self.help, &self.args);
        }
        if self.problem.level().can_be_lifted() {
            all.text("\nnote: if this is meant, add `allow(")
                .text(self.problem.name())
                .text(")`");
        } else {
            all.text("\nnote: see `")
                .text(self.problem.name())
                .text("` in crdsmith's docs/problems.md");
        }
        all
    }
}

/// A failed verdict.
pub const fn fail<'a, const N: usize>(
    problem: Problem,
    message: &'static str,
    help: &'static str,
    args: &[Arg<'a>; N],
) -> Verdict<'a> {
    Err(Failure::new(problem, message, help, args))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renders_at_compile_time() {
        const TEXT: Message = Failure::new(
            Problem::UnknownFormat,
            "`{0}` {x}",
            "write {1}",
            &[Arg::Text("a\n{1}"), Arg::DnsName("A_b")],
        )
        .render();
        assert_eq!(
            TEXT.as_str(),
            "`a\\n{1}` {x}\nhelp: write a-b\nnote: if this is meant, add `allow(unknown_format)`"
        );
    }
}
