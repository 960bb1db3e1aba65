//! How a control plane is found and how it ends, seen from outside the test process that uses it.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, panic};

use crdsmith_envtest::{__private::SKIP_LOG, Process};
use crdsmith_tests::{control_plane, eventually};

const GUEST: &str = "lifetime::the_shared_control_plane_is_ready";

/// The other tests run this one in a process of its own. With `HOLD` set, it says where its server is and stays.
#[test]
fn the_shared_control_plane_is_ready() {
    let Some(plane) = control_plane() else { return };
    assert_eq!(plane.kubectl(&["get", "--raw=/readyz"], "").unwrap(), "ok");
    if env::var_os("HOLD").is_some() {
        let address = plane
            .admin()
            .config()
            .cluster_url
            .authority()
            .unwrap()
            .to_string();
        writeln!(
            std::io::stderr(),
            "holding {address} {}",
            plane.kubeconfig().display()
        )
        .unwrap();
        std::io::stdin().read_line(&mut String::new()).unwrap();
    }
}

fn guest() -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", GUEST]);
    command
}

/// Runs the guest where the only programs are those in `home`, and gives its success and all that it printed.
fn run_bare(home: &Path, variables: &[(&str, &str)]) -> (bool, String) {
    let mut command = guest();
    command
        .env_clear()
        .env("PATH", home)
        .env("HOME", home)
        .env(SKIP_LOG, home.join("skipped"));
    let output = command.envs(variables.iter().copied()).output().unwrap();
    (
        output.status.success(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

fn script(path: PathBuf, body: &str) {
    fs::write(&path, format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{body}\n")).unwrap();
    fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

#[tokio::test]
async fn killing_the_test_process_ends_the_servers_and_removes_their_folder() {
    let Some(_) = control_plane() else { return };
    let mut guest = guest()
        .env("HOLD", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(guest.stderr.take().unwrap()).lines();
    let line = lines
        .find_map(|line| Some(line.unwrap().strip_prefix("holding ")?.to_owned()))
        .unwrap();
    let (address, kubeconfig) = line.split_once(' ').unwrap();
    TcpStream::connect(address).unwrap();

    guest.kill().unwrap();
    guest.wait().unwrap();
    eventually("the API server is gone", async || {
        TcpStream::connect(address).is_err()
    })
    .await;
    eventually("the folder is gone", async || {
        !Path::new(kubeconfig).parent().unwrap().exists()
    })
    .await;
}

#[test]
fn a_process_outlives_its_thread_but_not_a_panic() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let process = std::thread::spawn(|| Process::spawn(Command::new("sleep").arg("600"), log))
        .join()
        .unwrap()
        .unwrap();
    let id = process.id();
    let alive = || {
        Command::new("sh")
            .args(["-c", &format!("kill -0 {id}")])
            .output()
            .unwrap()
            .status
            .success()
    };
    assert!(alive());
    panic::catch_unwind(panic::AssertUnwindSafe(move || {
        panic!("while holding {process:?}", process = { process })
    }))
    .unwrap_err();
    assert!(!alive());
}

#[test]
fn missing_binaries_skip_a_test_but_fail_it_in_ci() {
    let home = tempfile::tempdir().unwrap();
    let (passed, output) = run_bare(home.path(), &[]);
    assert!(
        passed && output.contains("skipped") && output.contains("micromamba"),
        "{output}"
    );
    assert!(
        fs::read_to_string(home.path().join("skipped"))
            .unwrap()
            .starts_with(&format!("{GUEST}\t"))
    );

    let (passed, output) = run_bare(home.path(), &[("CI", "true")]);
    assert!(!passed && output.contains("KUBEBUILDER_ASSETS"), "{output}");
}

#[test]
fn a_failed_install_fails_the_test_and_leaves_no_prefix() {
    let home = tempfile::tempdir().unwrap();
    let half_install = r#"while [ "$1" != --prefix ]; do shift; done; mkdir -p "$2/bin"; echo disk full >&2; exit 1"#;
    script(home.path().join("conda"), half_install);
    let (passed, output) = run_bare(home.path(), &[]);
    assert!(!passed && output.contains("disk full"), "{output}");
    let left: Vec<_> = fs::read_dir(home.path().join(".cache"))
        .unwrap()
        .map(|it| it.unwrap().file_name())
        .collect();
    assert_eq!(left, ["crdsmith-k8s.lock"]);
}

#[test]
fn a_lost_port_is_retried_and_any_other_failure_shows_the_log() {
    let home = tempfile::tempdir().unwrap();
    let assets = tempfile::tempdir().unwrap();
    script(assets.path().join("kubectl"), "");
    script(assets.path().join("kube-apiserver"), "exec sleep 600");
    let lose_once =
        r#"mkdir "$HOME/tried" && echo "bind: address already in use" || echo "second attempt""#;
    script(assets.path().join("etcd"), lose_once);
    let (passed, output) = run_bare(
        home.path(),
        &[("KUBEBUILDER_ASSETS", assets.path().to_str().unwrap())],
    );
    assert!(
        !passed && output.contains("etcd failed") && output.contains("second attempt"),
        "{output}"
    );
}
