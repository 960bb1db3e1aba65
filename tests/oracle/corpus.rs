//! Other projects' CRDs and objects, whose verdicts are known.

use crdsmith_gen::__private::{check, input};
use crdsmith_tests::shared_path;

#[test]
fn real_crds_have_no_errors() {
    let Some(folder) = shared_path("corpus/crds") else { return };
    for crd in input::read_crds(&[folder]).unwrap() {
        let errors: Vec<_> = check::crd(&crd.definition).into_iter().filter(check::Finding::is_error).collect();
        assert_eq!(errors, [], "{}", crd.name());
    }
}
