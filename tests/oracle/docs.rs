//! `docs/problems.md` is the table of problems. `INSTA_UPDATE=always` rewrites it, as it does the snapshots.

use crdsmith_rules::{Level, Problem};
use crdsmith_tests::workspace_root;

const INTRODUCTION: &str = "\
# Problems

Every mistake that crdsmith reports has a stable name, and one of three levels.

| level | what it is | effect |
| --- | --- | --- |
| [error](#errors) | the API server refuses it, or there is nothing to send | stops the build or `gen-crds` |
| [lint](#lints) | the server accepts it, but it is almost surely a mistake | the same; `validate` shows it as a warning |
| [warning](#warnings) | the server accepts it, but it does not do what it says | `gen-crds` prints it and exits 0, or 1 with `--deny-warnings` |

`allow(its_name)` on the field or the type lifts a lint or a warning. rustc never shows a warning, so `-D warnings` has no
effect on them.

This page is made from the table in `macros/rules/src/problem.rs`. After a change there, run
`INSTA_UPDATE=always cargo test --workspace --test oracle docs`.
";

fn page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (heading, level) in [
        ("Errors", Level::Error),
        ("Lints", Level::Lint),
        ("Warnings", Level::Warning),
    ] {
        let mut problems: Vec<_> = Problem::ALL
            .iter()
            .filter(|problem| problem.level() == level)
            .collect();
        problems.sort_by_key(|problem| problem.name());
        if !problems.is_empty() {
            page += &format!("\n## {heading}\n\n| name | cause | cure |\n| --- | --- | --- |\n");
        }
        for problem in problems {
            let cause = problem.cause().replace('|', "\\|");
            let cure = problem.cure().replace('|', "\\|");
            page += &format!("| `{problem}` | {cause} | {cure} |\n");
        }
    }
    page
}

#[test]
fn the_page_of_problems_is_the_table() {
    let path = workspace_root().join("docs/problems.md");
    if std::env::var("INSTA_UPDATE").is_ok_and(|value| value == "always") {
        std::fs::write(&path, page()).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page(),
        "docs/problems.md is stale: run this test with INSTA_UPDATE=always"
    );
}
