//! The controller and the webhook log under the paths by which users know them.

use std::fs;

use crdsmith_tests::workspace_root;
use walkdir::WalkDir;

const MACROS: [&str; 7] = ["error", "warn", "info", "debug", "trace", "event", "span"];

#[track_caller]
fn assert_each_call_names_the_target(folder: &str) {
    let mut calls = 0;
    for entry in WalkDir::new(workspace_root().join(folder)) {
        let path = entry.unwrap().into_path();
        if path.is_dir() {
            continue;
        }
        let source = fs::read_to_string(&path).unwrap();
        for name in MACROS {
            for arguments in source.split(&format!("{name}!(")).skip(1) {
                let has_target = arguments.trim_start().starts_with("target: LOG_TARGET,");
                assert!(has_target, "{}: {arguments:.80}", path.display());
                calls += 1;
            }
        }
    }
    assert!(calls > 0);
}

#[test]
fn every_event_and_span_names_the_target() {
    assert_each_call_names_the_target("runtime/controller/src");
    assert_each_call_names_the_target("runtime/webhook/src");
}
