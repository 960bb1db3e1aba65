//! The docs against what they describe.

use std::fs;

use crdsmith_rules::Problem;
use crdsmith_rules::markers::TABLE;
use crdsmith_tests::pages::WITH_RUST;
use crdsmith_tests::workspace_root;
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
        assert!(!text.contains("```rust,ignore"), "{path}");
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
