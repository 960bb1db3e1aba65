//! A type that only its `JsonSchema` describes, with nothing of ours added.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};

use super::excuses::excuse;
use super::structural;
use crate::build::defaults::unsteady;
use crate::build::draft::Draft;
use crate::build::foreign::fault::take_stowed;
use crate::build::steady::holds_the_time;
use crate::openapi::{Schema, SchemaMut};
use crate::shape::foreign::Describe;
use crate::trace::Trace;

/// `None` if the type is recursive, or if its variants or its keywords don't fit a CRD.
pub fn read(describe: Describe) -> Option<Draft> {
    let settings = SchemaSettings::openapi3().with(|settings| settings.inline_subschemas = true);
    let mut generator = settings.into_generator();
    let mut described = describe(&mut generator);
    for transform in generator.transforms_mut() {
        transform.transform(&mut described);
    }

    let mut faults = Vec::new();
    let take_faults =
        |node: &mut schemars::Schema| faults.extend(take_stowed(node.as_object_mut()));
    RecursiveTransform(take_faults).transform(&mut described);

    let mut draft = Draft::from(serde_json::from_value::<Schema>(described.to_value()).ok()?);
    restate_all(&mut draft.schema, &mut draft.trace)?;
    for fault in faults {
        draft.trace.fault(fault);
    }
    excuse(&mut draft);
    Some(draft)
}

/// Makes each node structural, from the leaves up.
fn restate_all(node: &mut Schema, trace: &mut Trace) -> Option<()> {
    if node.ref_path.is_some() {
        return None;
    }
    for child in node.children_mut() {
        restate_all(child, trace)?;
    }
    let combinators = [&mut node.all_of, &mut node.any_of, &mut node.one_of];
    for branch in combinators.into_iter().flatten().flatten() {
        restate_all(branch, trace)?;
    }
    // These formats are our own, for std's socket addresses.
    node.format.take_if(|format| format.starts_with("socket"));
    if node.default.take_if(|it| holds_the_time(&it.0)).is_some() {
        trace.fault(unsteady());
    }
    structural::restate(node)
}
