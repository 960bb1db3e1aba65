//! The docs against what they describe.

use std::fs;
use std::path::Path;

use crdsmith_rules::Problem;
use crdsmith_rules::markers::TABLE;
use crdsmith_tests::pages::WITH_RUST;
use crdsmith_tests::workspace_root;

#[test]
fn the_reference_names_every_marker() {
    let reference = include_str!("../../docs/markers.md");
    let code: Vec<&str> = reference.split('`').skip(1).step_by(2).collect();
    let words: Vec<&str> = code
        .iter()
        .flat_map(|code| code.split(|c: char| c != '_' && !c.is_alphanumeric()))
        .collect();
    assert_eq!(
        Vec::from_iter(
            TABLE
                .iter()
                .map(|spec| spec.name)
                .filter(|name| !words.contains(name))
        ),
        [""; 0]
    );
}

/// The README and each page of `docs/`, with its path from the root.
fn pages() -> Vec<(String, String)> {
    let names = fs::read_dir(workspace_root().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    let paths = names
        .map(|name| format!("docs/{}", name.display()))
        .filter(|path| path.ends_with(".md"));
    let read = |path: String| {
        (
            fs::read_to_string(workspace_root().join(&path)).unwrap(),
            path,
        )
    };
    paths
        .chain(["README.md".to_owned()])
        .map(read)
        .map(|(text, path)| (path, text))
        .collect()
}

#[test]
fn every_page_with_rust_is_a_doctest() {
    for (path, text) in pages() {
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
    for (path, text) in pages() {
        assert!(
            path == "README.md" || readme.contains(&format!("]({path})")),
            "{path}"
        );
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(
                workspace_root().join(&path).with_file_name(target).exists(),
                "{path} links to {target}"
            );
        }
    }
}

/// Every expected compile error and snapshot under `folder`.
fn pinned(folder: &Path) -> String {
    let read = |path: std::path::PathBuf| match path
        .extension()
        .and_then(|extension| extension.to_str())
    {
        Some("stderr" | "snap") => fs::read_to_string(path).unwrap(),
        _ if path.is_dir() => pinned(&path),
        _ => String::new(),
    };
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| read(entry.unwrap().path()))
        .collect()
}

#[test]
fn every_problem_has_its_words_pinned() {
    let pinned = pinned(&workspace_root().join("tests"));
    let words: Vec<&str> = pinned
        .split(|c: char| c != '_' && !c.is_alphanumeric())
        .collect();
    let names = Problem::ALL.iter().map(|problem| problem.name());
    assert_eq!(
        Vec::from_iter(names.filter(|name| !words.contains(name))),
        [""; 0]
    );
}
