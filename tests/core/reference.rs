//! The marker reference against the marker table.

use crdsmith_rules::markers::TABLE;

#[test]
fn the_reference_names_every_marker() {
    let reference = include_str!("../../docs/markers.md");
    let code: Vec<&str> = reference.split('`').skip(1).step_by(2).collect();
    let words: Vec<&str> =
        code.iter().flat_map(|code| code.split(|c: char| c != '_' && !c.is_alphanumeric())).collect();
    assert_eq!(Vec::from_iter(TABLE.iter().map(|spec| spec.name).filter(|name| !words.contains(name))), [""; 0]);
}
