//! Whole expressions, from text to verdict. `tests/oracle` compares them with a real server.

use crdsmith_rules::Problem;

use crate::{Access, Demands, Expect, Kind, Kinds, Read, demands, parse};

fn rule(source: &str) -> Demands {
    demands(source, Expect::Bool, false).unwrap_or_else(|errors| panic!("{source}: {errors:?}"))
}

/// Each read as `path: kinds`, with `?` after each guarded step.
fn reads(demands: &Demands) -> Vec<String> {
    demands.reads.iter().map(describe).collect()
}

fn describe(read: &Read) -> String {
    let mut path = String::from(if read.old { "oldSelf" } else { "self" });
    for step in &read.steps {
        match &step.access {
            Access::Field(name) => path += &format!(".{name}"),
            Access::Index => path += "[]",
            Access::Each => path += ".*",
        }
        if step.guarded {
            path += "?";
        }
    }
    if read.kinds == Kinds::ALL {
        format!("{path}: any")
    } else {
        format!("{path}: {}", read.kinds)
    }
}

#[test]
fn certain_mistakes_point_at_their_token_and_name_a_fix() {
    let cases = [
        ("self.a and self.b", Problem::CelSyntax, "and", "`&&`"),
        ("self.a = 1", Problem::CelSyntax, "=", "`==`"),
        ("not self.a", Problem::CelSyntax, "self", "`!`"),
        ("self.in > 0", Problem::CelSyntax, "in", "`__in__`"),
        ("self > 5m", Problem::CelSyntax, "m", "duration('5m')"),
        (r"self.matches('\d')", Problem::CelSyntax, r"\d", r"`\\d`"),
        ("self == 'é", Problem::CelSyntax, "'é", "close it"),
        ("has(self)", Problem::CelSyntax, "self", "has(self.name)"),
        (
            "self.all(x.y, true)",
            Problem::CelSyntax,
            "x.y",
            "self.all(x, x > 0)",
        ),
        (
            "self.starts_with('a')",
            Problem::CelUnknownName,
            "starts_with",
            "`startsWith`",
        ),
        (
            "self.any(x, x > 0)",
            Problem::CelUnknownName,
            "any",
            "exists",
        ),
        (
            "self.all(true)",
            Problem::CelUnknownName,
            "all",
            "self.all(x, x > 0)",
        ),
        (
            "self.existsOne(x, true)",
            Problem::CelUnknownName,
            "existsOne",
            "exists_one",
        ),
        (
            "self.unique() == self",
            Problem::CelUnknownName,
            "unique",
            "list_type",
        ),
        (
            "self == old_self",
            Problem::CelUnknownName,
            "old_self",
            "`oldSelf`",
        ),
        (
            "replicas > 0",
            Problem::CelUnknownName,
            "replicas",
            "`self.replicas`",
        ),
        ("size(self)", Problem::CelResultType, "size(self)", "> 0"),
        ("size(self) == '1'", Problem::CelType, "==", "string(..)"),
        ("self.all(x, size(x))", Problem::CelType, "size(x)", "> 0"),
        ("self in [1, 'a']", Problem::CelType, "'a'", "dyn(..)"),
        ("'%d'.format(['a']) == self", Problem::CelType, "'a'", "%s"),
        (
            "self < duration('1d')",
            Problem::CelLiteral,
            "'1d'",
            "1h30m",
        ),
        (
            "self.find('(?=a)') == ''",
            Problem::CelLiteral,
            "'(?=a)'",
            "",
        ),
    ];
    for (source, problem, token, help) in cases {
        let errors = demands(source, Expect::Bool, false).expect_err(source);
        let [error] = &errors[..] else {
            panic!("{source}: {errors:?}")
        };
        assert_eq!(
            (error.problem, &source[error.place.clone()]),
            (problem, token),
            "{source}"
        );
        assert!(
            !error.help.is_empty() && error.help.contains(help),
            "{source}: {error}"
        );
    }
}

#[test]
fn what_some_schema_allows_is_no_error() {
    for source in [
        "self",
        "self.a in [self.b, 'x']",
        "(self + [1])[0] == 'x'",
        "self.a + self.b == self.c",
        "self + [][0] == 'x'",
    ] {
        rule(source);
    }
}

#[test]
fn reads_have_kinds_and_guards() {
    let cases: [(&str, &[&str]); 5] = [
        ("self.startsWith('a')", &["self: a string"]),
        (
            "!has(self.a) || self.a > oldSelf.x__dash__y + 1",
            &[
                "self: a map or an object",
                "self.a?: an int or a double",
                "oldSelf: a map or an object",
                "oldSelf.x-y: an int",
            ],
        ),
        (
            "self.filter(x, x.on).all(y, y.?n.orValue(0) > 0)",
            &[
                "self: a list",
                "self.*?: a map or an object",
                "self.*?.on: a bool",
                "self.*?.n?: an int",
            ],
        ),
        (
            "self.all(k, v, k.contains('a') && v)",
            &["self: a map", "self[]: a bool"],
        ),
        ("[1].all(self, self > 0)", &[]),
    ];
    for (source, expected) in cases {
        assert_eq!(reads(&rule(source)), expected, "{source}");
    }
    let optional = demands(
        "!oldSelf.hasValue() || oldSelf.value().n % 2 == 0",
        Expect::Bool,
        true,
    )
    .unwrap();
    assert_eq!(
        reads(&optional),
        ["oldSelf: a map or an object", "oldSelf.n: an int"]
    );
    assert_eq!(optional.old_self, Some(1..8));
}

#[test]
fn operands_are_paired() {
    let found = rule("self.min <= self.max");
    let [pair] = &found.pairs[..] else {
        panic!("{found:?}")
    };
    assert_eq!((pair.left, pair.right, pair.range.clone()), (1, 2, 9..11));
    assert_eq!(
        pair.allowed[Kind::Int as usize].to_string(),
        "an int or a double"
    );
    assert_eq!(pair.allowed[Kind::String as usize].to_string(), "a string");
}

#[test]
fn depth_is_refused_before_the_stack_runs_out() {
    let nests = [
        ("(", ")"),
        ("[", "]"),
        ("!(", ")"),
        ("dyn(", ")"),
        ("self.all(x, ", ")"),
        ("true ? true : ", ""),
    ];
    let chains =
        [".a", " + self", ".optMap(x, x)", ".map(x, {x: x})", "[0]"].map(|link| ("", link));
    for (open, close) in nests.into_iter().chain(chains) {
        let nest = |depth| format!("{}self{} == self", open.repeat(depth), close.repeat(depth));
        for depth in [12, 120, 248] {
            drop(demands(&nest(depth), Expect::Bool, false));
        }
        assert!(parse(&nest(12)).is_ok(), "{open}{close}");
        let limit = match close {
            ".optMap(x, x)" => "500000 nodes",
            _ => "250 levels",
        };
        let message = parse(&nest(5_000)).unwrap_err().message;
        assert!(message.ends_with(limit), "{open}{close}: {message}");
    }
    let macros = format!("{}true{}", "self.all(x, ".repeat(200), ")".repeat(200));
    assert!(parse(&macros).unwrap_err().message.ends_with("300 levels"));
    rule(&["true"; 10_000].join("&&"));
}
