use k8s_openapi::api::batch::v1::CronJob;

struct Backups;

impl Backups {
    #[crdsmith::rbac(resource = CronJob, verbs(get, lsit, apply))]
    #[crdsmith::rbac(urls = ["/metrics"], verbs(list))]
    fn reconcile(&self) -> CronJob {
        CronJob::default()
    }
}

fn main() {
    Backups.reconcile();
}
