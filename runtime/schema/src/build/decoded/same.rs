//! The test that two values decode alike.
//!
//! The server's `==` has these faults, which [`is_plain`] looks for:
//!
//! - It counts a struct's keys, so a null or an implied value differs from an absent one. A null
//!   even differs from itself.
//! - It passes over an unknown key that only one side has.
//! - It fails on a struct with no fields, and on most base64.
//! - It finds a set's items by their JSON, and a keyed list's by the escaped names of their keys. So
//!   it misses a time, a whole float, and a key such as `namespace`.

use crdsmith_cel::{IP_LIBRARY, LIBRARY_EQUALITY};
use crdsmith_rules::facts::Kind;

use super::doubt::Doubt;
use super::indices::Indices;
use super::logic::{TRUE, all, any, either, has};
use super::node::{Absence, Member, Node};
use super::writer::Writer;
use crate::build::server;
use crate::openapi::SchemaExt;
use crate::reading::{Address, Reading};

/// The two expressions that are compared.
#[derive(Clone, Copy)]
struct Sides<'e> {
    new: &'e str,
    old: &'e str,
}

impl Writer {
    /// Whether `self` and `oldSelf` are the same.
    pub fn is_unchanged(&mut self, node: &Node<'_>) -> String {
        self.same(node, RULE)
    }

    /// Whether these fields of them are.
    pub fn are_unchanged(&mut self, node: &Node<'_>, fields: &[String]) -> String {
        let members = fields.iter().filter_map(|wire| node.member(wire));
        let tests: Vec<_> = members
            .map(|member| self.same_field(&member, RULE))
            .collect();
        all(tests)
    }

    /// Whether a scalar is the same as a literal.
    pub(super) fn same_as_literal(
        &mut self,
        node: &Node<'_>,
        subject: &str,
        literal: &str,
    ) -> String {
        let sides = Sides {
            new: subject,
            old: literal,
        };
        match respelling(node) {
            Some(_) => self.same_scalar(node, sides),
            None => format!("{subject} == {literal}"),
        }
    }

    fn same(&mut self, node: &Node<'_>, sides: Sides<'_>) -> String {
        if is_plain(node) {
            return self.plainly(node, sides);
        }
        match node.schema.value_kind() {
            Kind::Array if let Some(items) = node.items() => self.same_list(node, &items, sides),
            Kind::Map if let Some(values) = node.values() => self.same_map(&values, sides),
            Kind::Map | Kind::Object => self.same_object(node, sides),
            _ => self.same_scalar(node, sides),
        }
    }

    fn plainly(&self, node: &Node<'_>, Sides { new, old }: Sides<'_>) -> String {
        let has_a_length = !matches!(
            node.schema.value_kind(),
            Kind::Boolean | Kind::Integer | Kind::Number | Kind::Object
        );
        if self.is_thrifty && has_a_length {
            format!("[{new}] == [{old}]")
        } else {
            format!("{new} == {old}")
        }
    }

    fn same_scalar(&mut self, node: &Node<'_>, sides: Sides<'_>) -> String {
        let Sides { new, old } = sides;
        let plainly = self.plainly(node, sides);
        match respelling(node) {
            Some(Reading::Constant) => TRUE.to_owned(),
            // The server's estimate for `string` of a value that may be text is that text's length.
            Some(Reading::Quantity) => {
                let text =
                    |value| format!("[type({value}) == int ? string(int({value})) : {value}]");
                format!("{} == {}", text(new), text(old))
            }
            Some(Reading::Seconds) => format!("int({new}) == int({old})"),
            Some(Reading::Microseconds) => {
                format!("{new} - {old} < duration('1us') && {old} - {new} < duration('1us')")
            }
            Some(Reading::Address(Address::Ip)) => self.same_ip(node, sides),
            Some(Reading::OrOther(variants)) => {
                let named = variants.iter().filter(|variant| !variant.other);
                let names = serde_json::Value::from_iter(named.map(|variant| variant.wire));
                any([
                    plainly,
                    format!("!({new} in {names}) && !({old} in {names})"),
                ])
            }
            Some(Reading::Address(_)) => self.doubtfully(Doubt::Socket, node, sides),
            _ if node.schema.format_name() == "byte" => self.doubtfully(Doubt::Bytes, node, sides),
            _ => self.doubtfully(Doubt::Float32, node, sides),
        }
    }

    /// `ip` refuses an IPv4 address that is mapped to IPv6, which is then compared as text.
    fn same_ip(&mut self, node: &Node<'_>, Sides { new, old }: Sides<'_>) -> String {
        let as_text = format!("{new}.lowerAscii() == {old}.lowerAscii()");
        if server::oldest() < IP_LIBRARY {
            self.doubt(Doubt::NoIpLibrary, node);
            return as_text;
        }
        // The first server with `ip` takes its result to be endless, but not a list of one.
        if server::oldest() < LIBRARY_EQUALITY {
            return any([as_text, format!("[ip({new})] == [ip({old})]")]);
        }
        any([as_text, format!("ip({new}) == ip({old})")])
    }

    fn doubtfully(&mut self, doubt: Doubt, node: &Node<'_>, sides: Sides<'_>) -> String {
        self.doubt(doubt, node);
        self.plainly(node, sides)
    }

    fn same_object(&mut self, node: &Node<'_>, sides: Sides<'_>) -> String {
        if is_free_form(node) {
            return self.doubtfully(Doubt::FreeForm, node, sides);
        }
        if let Some(hidden) = node.members().find(|member| member.name().is_none()) {
            self.doubt(Doubt::Unreachable, &hidden.node);
            return self.plainly(node, sides);
        }
        let members = node.members();
        let tests: Vec<_> = members
            .map(|member| self.same_field(&member, sides))
            .collect();
        all(tests)
    }

    /// `objects` are those that hold the field.
    fn same_field(&mut self, member: &Member<'_>, objects: Sides<'_>) -> String {
        let node = &member.node;
        if node.is_read(|reading| matches!(reading, Reading::Constant)) {
            return TRUE.to_owned();
        }
        let Some(name) = member.name() else {
            self.doubt(Doubt::Unreachable, node);
            return TRUE.to_owned();
        };
        let new = &format!("{}.{name}", objects.new);
        let old = &format!("{}.{name}", objects.old);
        let has_new = has(objects.new, &name);
        let has_old = has(objects.old, &name);
        let same = self.same(node, Sides { new, old });
        match member.absence() {
            Absence::Never if node.schema.default.is_none() => same,
            // The server runs rules on a default before it fills in the defaults inside that.
            Absence::Never => any([format!("!{has_new}"), format!("!{has_old}"), same]),
            Absence::Is(implied) => {
                let new_is_implied = self.equals(node, new, &implied);
                let old_is_implied = self.equals(node, old, &implied);
                let if_present = either(&has_old, &same, &new_is_implied);
                let if_absent = any([format!("!{has_old}"), old_is_implied]);
                either(&has_new, &if_present, &if_absent)
            }
            absence => {
                if absence == Absence::Unseen {
                    self.doubt(Doubt::UnseenDefault, node);
                }
                either(
                    &has_new,
                    &all([has_old.clone(), same]),
                    &format!("!{has_old}"),
                )
            }
        }
    }

    fn same_map(&mut self, values: &Node<'_>, Sides { new, old }: Sides<'_>) -> String {
        let key = self.variable('k');
        let entries = Sides {
            new: &format!("{new}[{key}]"),
            old: &format!("{old}[{key}]"),
        };
        let same = all([
            format!("{key} in {old}"),
            self.same_element(values, entries),
        ]);
        format!("{new}.size() == {old}.size() && {new}.all({key}, {same})")
    }

    fn same_list(&mut self, list: &Node<'_>, items: &Node<'_>, sides: Sides<'_>) -> String {
        let Sides { new, old } = sides;
        let is_unordered = list.is_a_set() || list.schema.list_type() == "map";
        if is_unordered && is_plain(items) {
            return format!("sets.equivalent({new}, {old})");
        }
        let item = &self.variable('x');
        if is_unordered {
            let other = &self.variable('y');
            let same = self.same_element(
                items,
                Sides {
                    new: item,
                    old: other,
                },
            );
            let are_old = format!("{new}.all({item}, {old}.exists({other}, {same}))");
            // Keys tell the items apart, but Rust may take several items of a set for one.
            let are_kept = match list.schema.list_type() {
                "map" => format!("{new}.size() == {old}.size()"),
                _ => format!("{old}.all({other}, {new}.exists({item}, {same}))"),
            };
            return all([are_kept, are_old]);
        }
        let indices = Indices::of(list, item, self);
        let index = indices.current();
        let pair = Sides {
            new: &format!("{new}[{index}]"),
            old: &format!("{old}[{index}]"),
        };
        let same = self.same_element(items, pair);
        let are_same = indices.all(new, &same);
        format!("{new}.size() == {old}.size() && {are_same}")
    }

    /// An item or a map's value, which may be null.
    fn same_element(&mut self, node: &Node<'_>, sides: Sides<'_>) -> String {
        let same = self.same(node, sides);
        if !node.schema.is_nullable() {
            return same;
        }
        let is_null = |value: &str| format!("type({value}) == null_type");
        let one_is_null = any([sides.new, sides.old].map(is_null));
        either(
            &one_is_null,
            &all([sides.new, sides.old].map(is_null)),
            &same,
        )
    }
}

const RULE: Sides<'static> = Sides {
    new: "self",
    old: "oldSelf",
};

/// Whether the server's `==` says just what Rust's does.
fn is_plain(node: &Node<'_>) -> bool {
    let schema = node.schema;
    match schema.value_kind() {
        // The server compares these as JSON.
        Kind::Any | Kind::Unknown => true,
        Kind::Array => node.items().is_none_or(|items| is_plain_list(node, &items)),
        Kind::Map if let Some(values) = node.values() => is_plain(&values),
        Kind::Map | Kind::Object => {
            let has_fields = schema.fields().next().is_some();
            has_fields && !is_free_form(node) && node.members().all(|field| is_plain_field(&field))
        }
        _ => respelling(node).is_none() && !matches!(schema.format_name(), "float" | "byte"),
    }
}

fn is_plain_field(member: &Member<'_>) -> bool {
    let node = &member.node;
    let is_absent_one_way = matches!(member.absence(), Absence::Never | Absence::Unset);
    is_absent_one_way && !node.schema.is_nullable() && is_plain(node)
}

fn is_plain_list(list: &Node<'_>, items: &Node<'_>) -> bool {
    let finds_its_items = match list.schema.list_type() {
        "set" => match items.schema.value_kind() {
            Kind::String => !matches!(
                items.schema.format_name(),
                "date" | "date-time" | "duration"
            ),
            kind => matches!(kind, Kind::Boolean | Kind::Integer | Kind::IntOrString),
        },
        "map" => {
            let mut keys = list.schema.list_map_keys().iter();
            keys.all(|key| crdsmith_cel::escape(key).is_none_or(|escaped| escaped == *key))
        }
        _ => !list.is_a_set(),
    };
    finds_its_items && is_plain(items)
}

fn is_free_form(node: &Node<'_>) -> bool {
    node.schema.preserves_unknown() || node.schema.is_embedded()
}

/// The reading by which Rust may write a scalar otherwise than it was stored.
fn respelling(node: &Node<'_>) -> Option<Reading> {
    let is_time = node.schema.format_name() == "date-time";
    node.readings().find(|reading| match reading {
        Reading::Quantity | Reading::OrOther(_) | Reading::Constant => true,
        Reading::Seconds | Reading::Microseconds => is_time,
        Reading::Address(address) => *address != Address::Canonical,
        Reading::Unordered | Reading::Fillable | Reading::Stray | Reading::Closed => false,
    })
}
