//! The hook that refuses a bad schedule.

use std::net::TcpStream;

use backup_operator::Schedules;
use backup_operator::api::Yedek;
use crdsmith::admission::{Request, Validator};
use crdsmith::kube::api::{Api, PostParams};
use crdsmith_envtest::{ControlPlane, free_port};
use k8s_openapi::api::batch::v1::CronJob;
use serde_json::json;

use crate::cluster::{CONFIG, Cluster, yedek};

#[tokio::test]
async fn a_bad_schedule_is_refused_only_when_a_flag_asks() {
    let Some(mut cluster) = Cluster::new("admission").await else {
        return;
    };
    let port = free_port().unwrap();
    let addr = format!("--webhook-addr=127.0.0.1:{port}");
    cluster.start_operator(&[&addr]);
    cluster.schedules("unhooked").await;
    assert!(TcpStream::connect(("127.0.0.1", port)).is_err());
    let requests = cluster.plane.requests(cluster.account.name()).unwrap();
    let is_new = |resource: &str| resource == "secrets" || resource.ends_with("configurations");
    assert!(!requests.iter().any(|request| is_new(&request.resource)));
    cluster.signal(0, "TERM").await;
    cluster.create(&yedek("stored", "daily")).unwrap();

    let url = format!("--webhook-url=https://127.0.0.1:{port}");
    cluster.start_operator(&["--admission", &addr, &url]);
    cluster
        .plane
        .await_webhooks("backup-operator")
        .await
        .unwrap();
    let refusal = cluster
        .create(&yedek("bad", "61 * * * *"))
        .unwrap_err()
        .to_string();
    let expected =
        r#"The Yedek "bad" is invalid: spec.schedule: Invalid value: "61 * * * *": the minute"#;
    assert!(refusal.contains(expected), "{refusal}");
    cluster.schedules("good").await;

    cluster.says("stored", "CronJobFailed").await;
    assert_eq!(
        cluster.get("yedek/stored")["metadata"]["finalizers"][0],
        "ornek.com/s3-temizle"
    );
    cluster.kubectl(&["delete", "yedek/stored", "--timeout=180s"]);

    assert_eq!(cluster.signal(1, "TERM").await, Some(0));
    cluster.create(&yedek("while-down", "daily")).unwrap();
    // Another test's server may get that port.
    cluster.kubectl(&["apply", "--server-side", "-f", &format!("{CONFIG}/webhook")]);
}

#[tokio::test]
async fn it_takes_the_schedules_that_a_cron_job_takes() {
    let Some(plane) = ControlPlane::shared() else {
        return;
    };
    let lines = "@daily|@midnight|@reboot|@Daily|@daily |@every 1h30m|@every 90|@every -1.5s|@every 1d|\
        * * * *|* * * * * *| *\t* * * * |TZ=UTC * * * * *|CRON_TZ=UTC 0 3 * * *|daily| ";
    let mut schedules = Vec::from_iter(lines.split('|').map(String::from));
    let fields = "? */5 */0 */ */-1 */2/3 *-5 5/2 0 7 13 24 32 60 +1 -0 0--0 1- 1-3 3-1 1-2-3 1,2 1,, , \
        L 1W 1#2 MON sun-Sat sat-sun jan-3 DEC/2 monday 01 1.0";
    for text in fields.split(' ') {
        for position in 0..5 {
            let mut line = ["*"; 5];
            line[position] = text;
            schedules.push(line.join(" "));
        }
    }

    let cron_jobs = Api::<CronJob>::namespaced(plane.client(), "default");
    let dry_run = PostParams {
        dry_run: true,
        ..PostParams::default()
    };
    let pod = json!({ "restartPolicy": "Never", "containers": [{ "name": "a", "image": "a" }] });
    for schedule in schedules {
        let spec = json!({ "schedule": schedule, "jobTemplate": { "spec": { "template": { "spec": pod } } } });
        let cron_job = serde_json::from_value(json!({ "metadata": { "name": "a" }, "spec": spec }));
        let server = cron_jobs
            .create(&dry_run, &cron_job.unwrap())
            .await
            .map(drop);

        let object: Yedek = serde_json::from_value(yedek("a", &schedule)).unwrap();
        let ours = Schedules
            .validate(&object, &Request::create())
            .await
            .unwrap();
        assert_eq!(
            ours.is_allowed(),
            server.is_ok(),
            "{schedule:?}: {ours:?}, {server:?}"
        );
    }
}
