//! The JSON patch that does to a request's own object what a defaulter did to its Rust value.
//!
//! A patch from the request to the re-encoded value would also drop unknown fields and respell the
//! known ones. One between two encodings could name a parent that the request lacks. So those two
//! say what has changed, and the request says where that goes. They are compared as text, and only
//! a list whose items may have moved is decoded again.

use std::fmt::{Display, Write};

use crdsmith_net::{Remains, carry};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::{
    Change, Difference, Differences, ItemEdit, Raw, differences, item_edits,
};
use serde_json::{Result, Value, json};

/// The JSON of the operations so far, each with a comma before it.
#[derive(Default)]
struct Patch(String);

/// The patch that changes `sent` as `before` was changed into `after`, unless there is nothing to do.
pub(super) fn between(sent: Raw<'_>, before: &str, after: &str) -> Result<Option<Vec<u8>>> {
    let fields = differences(Raw::of_checked(before), Raw::of_checked(after));
    let mut patch = Patch::default();
    patch.change_fields(&Pointer::Root, sent, fields)?;
    let operations = patch.0.strip_prefix(',');
    Ok(operations.map(|operations| format!("[{operations}]").into_bytes()))
}

impl Patch {
    fn change_fields(
        &mut self,
        pointer: &Pointer<'_>,
        sent: Raw<'_>,
        mut fields: Differences<'_>,
    ) -> Result<()> {
        // An `add` sets a scalar whatever was there, so the request need not be searched for it.
        for (name, difference) in fields.extract_if(.., |_, difference| gives_scalar(difference)) {
            self.set(&pointer.key(&name), &difference);
        }
        let mut sent_fields = sent.entries();
        while !fields.is_empty()
            && let Some((name, field)) = sent_fields.next()
        {
            if let Some(difference) = fields.remove(&*name) {
                self.change(&pointer.key(&name), field, difference)?;
            }
        }
        for (name, difference) in fields {
            self.set(&pointer.key(&name), &difference);
        }
        Ok(())
    }

    /// Changes a field that the request has.
    fn change(
        &mut self,
        pointer: &Pointer<'_>,
        sent: Raw<'_>,
        difference: Difference<'_>,
    ) -> Result<()> {
        match difference {
            Difference::Within { fields, .. } if sent.is_object() => {
                self.change_fields(pointer, sent, fields)?;
            }
            Difference::Whole(Change { after: None, .. }) => {
                self.push(&json!({ "op": "remove", "path": pointer.to_string() }));
            }
            // Rust left it out, as it was empty.
            Difference::Whole(Change {
                after: Some(after), ..
            }) if sent.is_object() && after.starts_with('{') => {
                let fields = differences(Raw::of_checked("{}"), Raw::of_checked(after));
                self.change_fields(pointer, sent, fields)?;
            }
            Difference::Whole(Change {
                before,
                after: Some(after),
            }) if sent.is_list() && after.starts_with('[') => {
                self.change_items(pointer, sent, before.unwrap_or("[]"), after)?;
            }
            _ => self.set(pointer, &difference),
        }
        Ok(())
    }

    fn change_items(
        &mut self,
        pointer: &Pointer<'_>,
        sent: Raw<'_>,
        before: &str,
        after: &str,
    ) -> Result<()> {
        if let Some(added) = appended(before, after) {
            for item in Raw::of_checked(&added).items() {
                self.add(&pointer.key("-"), item);
            }
            return Ok(());
        }
        if let Some(edits) = edited_in_place(sent, before, after) {
            for (sent, edit) in edits {
                self.change_fields(&pointer.index(edit.index), sent, edit.fields)?;
            }
            return Ok(());
        }
        // Items may have moved, and each takes its unknown fields along.
        let [sent, before, after] = [sent.text(), before, after].map(serde_json::from_str::<Value>);
        let sent = sent?;
        let changed = carry(&sent, &before?, &after?, Remains::Dropped);
        for operation in json_patch::diff(&sent, &changed).0 {
            let path = format!("{pointer}{}", operation.path());
            let mut operation = json!(operation);
            operation["path"] = path.into();
            self.push(&operation);
        }
        Ok(())
    }

    /// Gives a field the whole of its later value, if it has one.
    fn set(&mut self, pointer: &Pointer<'_>, difference: &Difference<'_>) {
        let after = match difference {
            Difference::Within { after, .. } => Some(after.text()),
            Difference::Whole(change) => change.after,
        };
        if let Some(after) = after {
            self.add(pointer, after);
        }
    }

    fn add(&mut self, pointer: &Pointer<'_>, value: &str) {
        let path = Value::from(pointer.to_string());
        self.push(&format_args!(
            r#"{{"op":"add","path":{path},"value":{value}}}"#
        ));
    }

    fn push(&mut self, operation: &dyn Display) {
        write!(self.0, ",{operation}").expect("a string takes any text");
    }
}

fn gives_scalar(difference: &Difference<'_>) -> bool {
    let Difference::Whole(change) = difference else {
        return false;
    };
    change
        .after
        .is_some_and(|after| !after.starts_with(['{', '[']))
}

/// Each edited item as it was sent, and its edit, if each still has its name and its place.
fn edited_in_place<'a>(
    sent: Raw<'a>,
    before: &'a str,
    after: &'a str,
) -> Option<Vec<(Raw<'a>, ItemEdit<'a>)>> {
    let edits = item_edits(Raw::of_checked(before), Raw::of_checked(after))?;
    let mut sent_items = sent.elements().enumerate();
    let name = |item: Raw<'a>| item.get("name").map(Raw::text);
    let with_its_item = |edit: ItemEdit<'a>| {
        let (_, item) = sent_items.find(|(index, _)| *index == edit.index)?;
        // A Rust set has an order of its own.
        let is_it = !edit.fields.contains_key("name") && name(item)? == name(edit.before)?;
        is_it.then_some((item, edit))
    };
    edits.into_iter().map(with_its_item).collect()
}

/// The list of the items that `after` has at its end, if it is `before` otherwise.
fn appended(before: &str, after: &str) -> Option<String> {
    let later = after.strip_prefix(before.strip_suffix(']')?)?;
    Some(format!("[{}", later.strip_prefix(',')?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patch(sent: &Value, before: &Value, after: &Value) -> Value {
        let [sent, before, after] = [sent, before, after].map(Value::to_string);
        let patch = between(Raw::of_checked(&sent), &before, &after).unwrap();
        patch.map_or(json!([]), |patch| serde_json::from_slice(&patch).unwrap())
    }

    #[test]
    fn only_what_changed_is_named_and_a_missing_parent_comes_whole() {
        let sent = json!({ "a": { "time": "60s", "unknown": 1, "gone": 2 }, "n": null });
        let before = json!({ "a": { "time": "1m", "gone": 2, "filled": 0 }, "b": {} });
        let after = json!({ "a": { "time": "1m", "x/y": 3 }, "b": { "c": 4 }, "n": { "d": 5 } });
        let expected = json!([
            { "op": "add", "path": "/a/x~1y", "value": 3 },
            { "op": "remove", "path": "/a/gone" },
            { "op": "add", "path": "/n", "value": { "d": 5 } },
            { "op": "add", "path": "/b", "value": { "c": 4 } },
        ]);
        assert_eq!(patch(&sent, &before, &after), expected);
    }

    #[test]
    fn an_item_keeps_its_unknown_fields_whether_it_is_edited_joined_or_moved() {
        let sent = json!({ "l": [{ "name": "a", "odd": 1 }, { "name": "b", "odd": 2 }] });
        let before = json!({ "l": [{ "name": "a" }, { "name": "b" }] });
        let patch_to = |items: Value| patch(&sent, &before, &json!({ "l": items }));

        let edited = patch_to(json!([{ "name": "a" }, { "name": "b", "n": 3 }]));
        assert_eq!(
            edited,
            json!([{ "op": "add", "path": "/l/1/n", "value": 3 }])
        );
        let joined = patch_to(json!([{ "name": "a" }, { "name": "b" }, { "name": "c" }]));
        assert_eq!(
            joined,
            json!([{ "op": "add", "path": "/l/-", "value": { "name": "c" } }])
        );

        let swapped = patch_to(json!([{ "name": "b" }, { "name": "a" }]));
        let swapped: json_patch::Patch = serde_json::from_value(swapped).unwrap();
        let mut patched = sent.clone();
        json_patch::patch(&mut patched, &swapped).unwrap();
        assert_eq!(patched["l"], json!([sent["l"][1], sent["l"][0]]));
    }

    fn random_value(random: &mut fastrand::Rng, depth: u8) -> Value {
        let kind = random.u8(..if depth == 0 { 2 } else { 5 });
        let mut parts = Vec::new();
        for name in ["a", "b~", "name"] {
            if depth > 0 && random.bool() {
                parts.push((name, random_value(random, depth - 1)));
            }
        }
        match kind {
            0 => json!(random.u8(..3) * 11),
            1 => json!(random.choice([None, Some("x"), Some("\",")])),
            2 => parts.into_iter().map(|(_, item)| item).collect(),
            _ => parts.into_iter().collect(),
        }
    }

    #[test]
    fn a_request_that_rust_sees_whole_becomes_what_rust_made_of_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [before, after] = [(); 2].map(|()| json!({ "o": random_value(&mut random, 3) }));
            let patch = patch(&before, &before, &after);
            let operations: json_patch::Patch = serde_json::from_value(patch).unwrap();
            let mut patched = before.clone();
            json_patch::patch(&mut patched, &operations).unwrap();
            assert_eq!(patched, after, "from {before}");
        }
    }
}
