//! kube-derive's dialect: the schemas that schemars and kube 5 give, from our shapes.
//!
//! The builder walks a type in the dialect as any other, and comes here for the steps that differ:
//! the `parts` that a field's type is made of, `objects` and unions, and `foreign` types. kube makes
//! schemars' output `structural` node by node, and so do these, as each node is built.
//! What else differs asks `Item::is_in_dialect`, here and in the macro.
//!
//! kube's own transforms are not called. They need schemars' derive in every user's build, panic on
//! what they can't merge, and change between releases, which a CRD must not. The tests hold the two
//! to the same result.

mod excuses;
mod foreign;
mod objects;
mod parts;
mod structural;

pub use self::objects::{finish_object, flatten, union};
pub use self::parts::{make_way_for_markers, name_of_one_of, part};
