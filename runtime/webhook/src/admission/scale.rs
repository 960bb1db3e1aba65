//! Shows a write to `/scale` as the change that it makes to its object.

use crdsmith_net::{Kind, Stored};
use crdsmith_schema::value::Raw;
use kube::Resource;
use kube::core::ApiResource;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::call::Setting;
use super::handler::Result;
use super::review::Review;

/// Puts the stored object and the scaled one in the place of the review's two Scales.
pub(super) async fn turn_into_update<K>(review: &mut Review<'_, K>, setting: &Setting) -> Result<()>
where
    K: Resource<DynamicType = ()> + DeserializeOwned,
{
    let path = (setting.hook.target)().replicas_path();
    let path = path.ok_or("its kind is not known to have the subresource `scale`")?;
    let replicas = replicas(review.sent.object())?;

    let kind = Kind::dynamic(&ApiResource::erase::<K>(&()));
    let subject = &review.subject;
    let namespace = subject.namespace.as_deref();
    let stored = setting.connection.get(&kind, namespace, &subject.name);
    let stored = stored.await?.ok_or("the object to scale is gone")?;

    let mut scaled = stored.shallow()?;
    *field_at(&mut scaled.value, path) = replicas.into();
    let scaled = Stored::of_checked(&scaled.write(&scaled.value));
    review.object = Some(scaled.decode_mended());
    review.request.old = stored.decode().ok();
    Ok(())
}

/// A Scale leaves out a zero.
fn replicas(scale: Option<Raw<'_>>) -> serde_json::Result<i64> {
    match scale.and_then(|scale| scale.get("spec")?.get("replicas")) {
        Some(replicas) => serde_json::from_str(replicas.text()),
        None => Ok(0),
    }
}

/// The field at a path such as `.spec.replicas`. Missing parents are added.
fn field_at<'v>(object: &'v mut Value, path: &str) -> &'v mut Value {
    let mut field = object;
    for name in path.trim_start_matches('.').split('.') {
        if !field.is_object() {
            *field = Map::new().into();
        }
        field = &mut field[name];
    }
    field
}
