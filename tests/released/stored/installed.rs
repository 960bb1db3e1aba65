//! Today's `config/` of each example applies over what the release's installed, and takes all of it over.

use crdsmith_envtest::ControlPlane;

#[test]
fn each_examples_config_applies_over_the_releases_and_leaves_none_of_it_behind() {
    let Some(plane) = ControlPlane::start_or_skip() else {
        return;
    };
    let kubectl = |arguments: &[&str]| plane.kubectl(arguments, "").unwrap();
    let root = env!("CARGO_MANIFEST_DIR");
    for name in ["backup-operator", "rbac-operator"] {
        let namespace = format!("{name}-system");
        let released = format!("{root}/released/fixtures/installed/{name}.yaml");
        let config = format!("{root}/../examples/{name}/config");
        kubectl(&["create", "namespace", &namespace]);
        let before = kubectl(&["apply", "--server-side", "-oname", "-f", &released]);
        let selectors = "-ojsonpath={.items[*].spec.selector}";
        let selectors = ["get", "-f", &released, selectors];
        let selected = kubectl(&selectors);

        let after = kubectl(&["apply", "--server-side", "-oname", "-k", &config]);
        for object in before.lines() {
            assert!(after.lines().any(|line| line == object), "{object}");
        }
        assert!(selected.contains(name));
        assert_eq!(kubectl(&selectors), selected);
    }
}
