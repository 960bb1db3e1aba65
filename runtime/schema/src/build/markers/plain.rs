//! The markers that only set their keyword.
//!
//! A marker's `form` in the table says how its value becomes JSON, and its `merge` says what
//! happens if the type has set that keyword already.

use std::slice;

use crdsmith_rules::Problem;
use crdsmith_rules::markers::{Form, Key, Merge};
use serde_json::Value;

use super::application::Application;
use super::verbatim;
use crate::openapi::{Keywords, Schema, SchemaMut};
use crate::shape::{Lit, Marker};
use crate::trace::Fault;

/// What to do with a marker's value, given the one that the node has.
enum Outcome {
    KeepOld,
    TakeNew,
    /// Neither is the tighter, so the new one goes under `allOf`.
    KeepBoth,
}

/// Sets `keyword`, which is the marker's.
pub fn set(application: &mut Application<'_>, keyword: &str) -> Result<(), Fault> {
    remove_what_it_contradicts(application);
    let marker = application.marker;
    let mut stated = Schema::default();
    let outcome = match stated.set_keyword(keyword, json_of(marker)?) {
        Ok(()) => {
            let old = application.schema.keyword(keyword);
            outcome(marker.key.spec().merge, old, stated.keyword(keyword))
        }
        Err(_) if marker.value.is_computed() => {
            let message = format!("`{}` takes a list", marker.key.name());
            let help = "give it an array or a slice";
            return Err(Fault::unplaced(Problem::MalformedMarker, message, help));
        }
        // Of the rest only a number that is not finite fails here, which the const check reports.
        Err(_) => Outcome::KeepOld,
    };
    match outcome {
        Outcome::KeepOld => application.claim_keyword(),
        Outcome::TakeNew => {
            stated.move_keyword(keyword, application.schema);
            application.claim_keyword();
        }
        Outcome::KeepBoth => {
            let index = application.schema.constrain(stated);
            application.claim(format!("/allOf/{index}"));
        }
    }
    Ok(())
}

fn outcome(merge: Merge, old: Option<Value>, new: Option<Value>) -> Outcome {
    let Some((old, new)) = old.zip(new) else {
        return Outcome::TakeNew;
    };
    // Only counts are compared here: a number's bounds have a step of their own.
    match merge {
        Merge::Greater if old.as_i64() > new.as_i64() => Outcome::KeepOld,
        Merge::Lesser if old.as_i64() < new.as_i64() => Outcome::KeepOld,
        Merge::Both if old != new => Outcome::KeepBoth,
        _ => Outcome::TakeNew,
    }
}

/// Removes the type's keywords that can't stand beside the marker's.
fn remove_what_it_contradicts(application: &mut Application<'_>) {
    match application.marker.key {
        Key::ListType if application.marker.value.text() != "map" => {
            application.schema.x_kubernetes_list_map_keys = None;
        }
        Key::IntOrString => {
            if application.sibling(Key::PreserveUnknownFields).is_none() {
                application.schema.x_kubernetes_preserve_unknown_fields = None;
            }
            if application.sibling(Key::Type).is_none() {
                application.schema.type_ = None;
            }
        }
        _ => {}
    }
}

/// The value of the marker's keyword. An empty text or list is none, and so removes the type's.
fn json_of(marker: &Marker) -> Result<Option<Value>, Fault> {
    let json = marker.value.to_json();
    if let Key::Not | Key::OneOf | Key::AnyOf | Key::AllOf = marker.key {
        let branches = match &json {
            Value::Array(branches) => branches.as_slice(),
            branch => slice::from_ref(branch),
        };
        for branch in branches {
            verbatim::parse(branch)?;
        }
    }
    Ok(match marker.key.spec().form {
        Form::Text | Form::Choice(_) if marker.value.text().is_empty() => None,
        Form::JsonList if json.as_array().is_some_and(Vec::is_empty) => None,
        Form::Count => count(&marker.value).map(Value::from),
        Form::Group => {
            let parts = marker.parts().iter();
            let entries = parts.map(|part| (part.key.keyword(), part.value.to_json()));
            Some(entries.collect())
        }
        _ => Some(json),
    })
}

/// A marker's whole number. A const's value comes as a float, and a literal's is exact.
pub fn count(value: &Lit) -> Option<i64> {
    match value {
        Lit::Int(exact) => Some(*exact as i64),
        _ => value.number().map(|count| count as i64),
    }
}
