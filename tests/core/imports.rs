//! No two modules of a crate import each other, directly or by way of others.
//!
//! Each file is read as tokens, so a path counts wherever it stands: in a `use`, in an expression
//! or in a macro. A folder imports whatever its files do. A re-export is an import too, so a file
//! names an item where it is defined, and not through a parent that re-exports it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::{DirEntry, WalkDir};

/// A module's path from its crate's root.
type Module = Vec<String>;

/// The source of each module that has a file. Only a root can have two.
type Sources = BTreeMap<Module, String>;

/// The modules that each module imports.
type Graph = BTreeMap<Module, BTreeSet<Module>>;

fn is_crate_root(folder: &Path) -> bool {
    folder.join("lib.rs").exists() || folder.join("main.rs").exists()
}

fn sources(crate_root: &Path) -> Sources {
    let mut sources = Sources::new();
    let is_own = |entry: &DirEntry| entry.depth() == 0 || !is_crate_root(entry.path());
    for entry in WalkDir::new(crate_root).into_iter().filter_entry(is_own) {
        let file = entry.unwrap().into_path();
        if file.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let relative = file.strip_prefix(crate_root).unwrap().with_extension("");
        let mut module: Module = relative
            .iter()
            .map(|name| name.display().to_string())
            .collect();
        module.pop_if(|name| ["lib", "main", "mod"].contains(&name.as_str()));
        *sources.entry(module).or_default() += &fs::read_to_string(file).unwrap();
    }
    sources
}

fn is_punct(token: &TokenTree, char: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == char)
}

fn after_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [first, second, after @ ..] if is_punct(first, ':') && is_punct(second, ':') => Some(after),
        _ => None,
    }
}

/// The paths that `tokens` begin with, taken from `base`. Braces make it several.
fn leading_paths(mut base: Module, tokens: &[TokenTree]) -> Vec<Module> {
    match tokens.first() {
        Some(TokenTree::Ident(name)) => match name.to_string().as_str() {
            "crate" => base.clear(),
            "super" => _ = base.pop(),
            "self" => {}
            name => base.push(name.to_owned()),
        },
        Some(TokenTree::Group(braces)) if braces.delimiter() == Delimiter::Brace => {
            let inner = Vec::from_iter(braces.stream());
            let branches = inner.split(|token| is_punct(token, ','));
            let branches = branches.filter(|branch| !branch.is_empty());
            return branches
                .flat_map(|branch| leading_paths(base.clone(), branch))
                .collect();
        }
        _ => return vec![base],
    }
    match after_separator(&tokens[1..]) {
        Some(after) => leading_paths(base, after),
        None => vec![base],
    }
}

/// The name in a `mod name` that `tokens` end with, or in a macro's `mod $name`.
fn module_declared_by(tokens: &[TokenTree]) -> Option<String> {
    let (name, mut before) = tokens.split_last()?;
    if before.last().is_some_and(|token| is_punct(token, '$')) {
        before = &before[..before.len() - 1];
    }
    let is_module = matches!(before, [.., TokenTree::Ident(keyword)] if keyword == "mod");
    is_module.then(|| name.to_string())
}

/// Every path of several names in the body of `module`. Unit tests are left out.
fn named_paths(module: &Module, body: TokenStream) -> Vec<Module> {
    let tokens = Vec::from_iter(body);
    let mut paths = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = tokens.split_at(index);
        let continues_a_path = after_separator(&before[index.saturating_sub(2)..]).is_some();
        match token {
            _ if continues_a_path => {}
            TokenTree::Group(group) => {
                let name = module_declared_by(before);
                if name.as_deref() != Some("tests") {
                    let mut inner = module.clone();
                    inner.extend(name);
                    paths.extend(named_paths(&inner, group.stream()));
                }
            }
            TokenTree::Ident(_) if after_separator(&after[1..]).is_some() => {
                paths.extend(leading_paths(module.clone(), after));
            }
            _ => {}
        }
    }
    paths
}

/// Each import as an arrow between siblings, or between a parent and its child.
fn graph(sources: &Sources) -> Graph {
    let mut graph = Graph::new();
    for (importer, source) in sources {
        for mut imported in named_paths(importer, source.parse().unwrap()) {
            while !sources.contains_key(&imported) && imported.pop().is_some() {}
            if imported == *importer {
                continue;
            }
            let shared = importer
                .iter()
                .zip(&imported)
                .take_while(|(a, b)| a == b)
                .count();
            let where_they_part =
                |module: &Module| module.iter().take(shared + 1).cloned().collect();
            graph
                .entry(where_they_part(importer))
                .or_default()
                .insert(where_they_part(&imported));
        }
    }
    graph
}

fn reaches(graph: &Graph, start: &Module, goal: &Module) -> bool {
    let mut seen = BTreeSet::new();
    let mut waiting = vec![start];
    while let Some(module) = waiting.pop() {
        if seen.insert(module) {
            waiting.extend(graph.get(module).into_iter().flatten());
        }
    }
    seen.contains(goal)
}

/// The imports that are part of a circle, such as `crate::a -> crate::b`.
fn circular_imports(sources: &Sources) -> Vec<String> {
    let graph = graph(sources);
    let show = |module: &Module| [&["crate".to_owned()], &module[..]].concat().join("::");
    let mut circular = Vec::new();
    for (importer, all) in &graph {
        for imported in all
            .iter()
            .filter(|imported| reaches(&graph, imported, importer))
        {
            circular.push(format!("{} -> {}", show(importer), show(imported)));
        }
    }
    circular
}

#[test]
fn no_two_modules_of_a_crate_import_each_other() {
    let workspace = crdsmith_tests::workspace_root();
    let is_source = |entry: &DirEntry| entry.file_name() != "target" && entry.file_name() != ".git";
    let entries = WalkDir::new(workspace).into_iter().filter_entry(is_source);
    let folders = entries.map(|entry| entry.unwrap().into_path());
    let crate_roots = Vec::from_iter(folders.filter(|folder| is_crate_root(folder)));
    assert!(crate_roots.contains(&workspace.join("runtime/src")));

    let mut report = String::new();
    for crate_root in crate_roots {
        let folder = crate_root.strip_prefix(workspace).unwrap().display();
        for import in circular_imports(&sources(&crate_root)) {
            report += &format!("{folder}: {import}\n");
        }
    }
    assert!(report.is_empty(), "these imports form circles:\n{report}");
}

#[test]
fn a_circle_is_seen_however_it_is_written() {
    let circular = |files: &[(&str, &str)]| {
        let module = |path: &str| path.split_terminator('/').map(str::to_owned).collect();
        let files = files
            .iter()
            .map(|(path, source)| (module(path), source.to_string()));
        circular_imports(&files.collect())
    };
    let both_ways = ["crate::a -> crate::b", "crate::b -> crate::a"];

    let in_braces = [("a", "use crate::{b::{B, C}};"), ("b", "use super::a;")];
    assert_eq!(circular(&in_braces), both_ways);
    let in_a_macro = [
        ("a", "fn f() { dbg!(crate::b::B); }"),
        ("b", "use super::a::*;"),
    ];
    assert_eq!(circular(&in_a_macro), both_ways);
    let by_folder = [
        ("a/x", "use crate::b::B;"),
        ("a/y", ""),
        ("b", "use crate::a::y::Y;"),
    ];
    assert_eq!(circular(&by_folder), both_ways);
    let by_parent = [("", "pub use a::A;"), ("a", "use crate::Error;")];
    assert_eq!(
        circular(&by_parent),
        ["crate -> crate::a", "crate::a -> crate"]
    );
    let by_a_third = [
        ("a", "use crate::b;"),
        ("b", "use crate::c;"),
        ("c", "use crate::a;"),
    ];
    assert_eq!(circular(&by_a_third).len(), 3);

    let only_in_tests = [("a", "use crate::b;"), ("b", "mod tests { use crate::a; }")];
    assert_eq!(circular(&only_in_tests), [""; 0]);
}
