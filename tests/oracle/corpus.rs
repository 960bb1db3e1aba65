//! Other projects' CRDs and objects, whose verdicts are known.

use crdsmith_gen::__private::{Level, input, validate};
use crdsmith_tests::shared_path;

use crate::validate::judge;

fn errors(report: &validate::Report) -> String {
    report
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.level == Level::Error)
        .map(|error| format!("{error}\n"))
        .collect()
}

#[test]
fn real_crds_are_valid() {
    let Some(folder) = shared_path("corpus/crds") else {
        return;
    };
    let report = judge(input::read(&[folder]).unwrap(), &[], &[]);
    assert_eq!(
        report.to_string(),
        "52 valid, 0 invalid, 0 skipped",
        "{}",
        errors(&report)
    );
}

#[test]
fn real_objects_get_the_servers_verdict() {
    let Some(corpus) = shared_path("corpus") else {
        return;
    };
    let crds = input::read_crds(&[corpus.join("crds/gateway-api")]).unwrap();
    let report = |folder| judge(input::read(&[corpus.join(folder)]).unwrap(), &crds, &[]);
    let valid = report("objects/valid");
    assert_eq!(
        valid.to_string(),
        "95 valid, 0 invalid, 0 skipped",
        "{}",
        errors(&valid)
    );
    assert_eq!(
        report("objects/invalid").to_string(),
        "0 valid, 32 invalid, 0 skipped"
    );
}
