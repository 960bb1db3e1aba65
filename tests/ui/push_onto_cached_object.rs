use crdsmith::DeepClone;
use crdsmith::controller::{Key, Lister};
use rbac_operator::api::v1::RoleBindingTemplate;

fn mistake(templates: &Lister<RoleBindingTemplate>, key: &Key) -> Option<()> {
    let template = templates.get(key)?;
    template.status.as_mut()?.bound_namespaces.push("team-a".into());
    Some(())
}

fn cure(templates: &Lister<RoleBindingTemplate>, key: &Key) -> Option<RoleBindingTemplate> {
    let mut template = RoleBindingTemplate::deep_clone(&*templates.get(key)?);
    template.status.as_mut()?.bound_namespaces.push("team-a".into());
    Some(template)
}

fn main() {
    let _ = (mistake, cure);
}
