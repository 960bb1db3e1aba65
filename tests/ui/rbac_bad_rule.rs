#[crdsmith::rbac(groups = "batch", resources = ["cronjobs"], verbs(get))]
#[crdsmith::rbac(group = "batch/v1", resources = ["CronJob", "pods/*"], verbs = ["get"])]
#[crdsmith::rbac(resources = ["secrets"], resource_names = [], verbs(get))]
#[crdsmith::rbac(group = "", resources = ["secrets"], resource_names = ["tls-*"], namespace = "a", namespace = "b")]
#[crdsmith::rbac(urls = ["metrics"], namespace = "a", verbs(get))]
#[crdsmith::rbac(manager = "My Operator", verbs(get))]
#[crdsmith::rbac(resource = Self::Object, verbs(get))]
#[crdsmith::rbac(resource = String, verbs(get))]
#[crdsmith::rbac(verbs(get))]
fn main() {
    let _ = Backups;
}

#[crdsmith::rbac(manager)]
struct Backups;
