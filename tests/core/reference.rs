//! The docs against what they describe.

use std::fs;

use crdsmith_rules::Problem;
use crdsmith_rules::markers::TABLE;
use crdsmith_tests::pages::WITH_RUST;
use crdsmith_tests::workspace_root;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use walkdir::WalkDir;

/// The `names` that are not a word of `text`.
fn missing_from<'a>(text: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let words: Vec<&str> = text
        .split(|c: char| c != '_' && !c.is_alphanumeric())
        .collect();
    names.filter(|name| !words.contains(name)).collect()
}

#[test]
fn the_reference_names_every_marker() {
    let reference = include_str!("../../docs/markers.md");
    let code: Vec<&str> = reference.split('`').skip(1).step_by(2).collect();
    let names = TABLE.iter().map(|spec| spec.name);
    assert_eq!(missing_from(&code.join(" "), names), [""; 0]);
}

struct Page {
    /// From the root of the checkout.
    path: String,
    text: String,
}

/// The README and each page of `docs/`.
fn pages() -> Vec<Page> {
    let mut paths = vec!["README.md".to_owned()];
    for entry in fs::read_dir(workspace_root().join("docs")).unwrap() {
        paths.push(format!("docs/{}", entry.unwrap().file_name().display()));
    }
    paths.retain(|path| path.ends_with(".md"));
    let read = |path: String| {
        let text = fs::read_to_string(workspace_root().join(&path)).unwrap();
        Page { path, text }
    };
    paths.into_iter().map(read).collect()
}

#[test]
fn every_page_with_rust_is_a_doctest() {
    for Page { path, text } in pages() {
        assert_eq!(
            text.contains("```rust"),
            WITH_RUST.contains(&path.as_str()),
            "{path}"
        );
    }
}

/// A fenced block of a page.
struct Block {
    /// What follows the fence, such as `rust,no_run`.
    info: String,
    code: String,
}

fn blocks(text: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut events = Parser::new(text);
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event {
            let mut code = String::new();
            while let Some(Event::Text(part)) = events.next() {
                code += &part;
            }
            let info = info.into_string();
            blocks.push(Block { info, code });
        }
    }
    blocks
}

#[test]
fn no_rust_is_kept_from_the_compiler() {
    let starts_of_rust = ["#[", "use ", "pub ", "fn ", "let ", "impl "];
    let is_rust = |line: &str| starts_of_rust.iter().any(|it| line.starts_with(it));
    for Page { path, text } in pages() {
        for Block { info, code } in blocks(&text) {
            let is_compiled = ["rust", "rust,no_run"].contains(&info.as_str());
            let has_rust = info.starts_with("rust") || code.lines().any(is_rust);
            assert!(is_compiled || !has_rust, "{path} has, as `{info}`:\n{code}");
        }
    }
}

/// The anchor that GitHub gives each heading of a page.
fn anchors(text: &str) -> Vec<String> {
    let is_kept = |c: &char| c.is_alphanumeric() || ['-', '_'].contains(c);
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase();
        words.replace(' ', "-").chars().filter(is_kept).collect()
    };
    let headings = text.lines().filter(|line| line.starts_with("##"));
    headings.map(anchor).collect()
}

#[test]
fn every_link_to_a_heading_finds_it() {
    for Page { path, text } in pages() {
        let links = text.split("](").skip(1);
        let targets = links.filter_map(|link| link.split(')').next());
        for target in targets.filter(|target| !target.contains("://")) {
            let Some((file, anchor)) = target.split_once('#') else {
                continue;
            };
            let mut linked = workspace_root().join(&path);
            if !file.is_empty() {
                linked.set_file_name(file);
            }
            let anchors = anchors(&fs::read_to_string(linked).unwrap());
            let is_found = anchors.iter().any(|it| it == anchor);
            assert!(is_found, "{path} links to {target}");
        }
    }
}

#[test]
fn the_manual_names_the_kube_and_k8s_openapi_that_we_build_on() {
    let manifest = include_str!("../../Cargo.toml");
    for name in ["kube", "k8s-openapi"] {
        let (_, dependency) = manifest.split_once(&format!("\n{name} = ")).unwrap();
        let version = dependency.split('"').nth(1).unwrap();
        let statement = format!("{name} {version}");
        assert!(include_str!("../../README.md").contains(&statement));
        assert!(include_str!("../../docs/crates.md").contains(&statement));
    }
}

#[test]
fn the_readme_lists_every_page_and_no_link_is_broken() {
    let readme = fs::read_to_string(workspace_root().join("README.md")).unwrap();
    for Page { path, text } in pages() {
        assert!(
            path == "README.md" || readme.contains(&format!("]({path})")),
            "{path}"
        );
        let links = text.split("](").skip(1);
        let targets = links.filter_map(|link| link.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            let file = workspace_root().join(&path).with_file_name(target);
            assert!(file.exists(), "{path} links to {target}");
        }
    }
}

#[test]
fn every_source_path_that_a_page_names_exists() {
    let folders = ["macros/", "runtime/", "xtask/gen/", "tests/", "examples/"];
    for Page { path, text } in pages() {
        for code in text.split('`').skip(1).step_by(2) {
            let is_path = folders.iter().any(|folder| code.starts_with(folder));
            let is_pattern = code.contains([' ', '*']) || code.ends_with("/NAME");
            if is_path && !is_pattern {
                assert!(workspace_root().join(code).exists(), "{path} names {code}");
            }
        }
    }
}

/// Every expected compile error and snapshot.
fn pinned() -> String {
    let mut text = String::new();
    for entry in WalkDir::new(workspace_root().join("tests")) {
        let path = entry.unwrap().into_path();
        if path
            .extension()
            .is_some_and(|extension| extension == "stderr" || extension == "snap")
        {
            text += &fs::read_to_string(path).unwrap();
        }
    }
    text
}

#[test]
fn every_problem_has_its_words_pinned() {
    let names = Problem::ALL.iter().map(|problem| problem.name());
    assert_eq!(missing_from(&pinned(), names), [""; 0]);
}
