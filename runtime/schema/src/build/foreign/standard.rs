//! The schemas of std's addresses and times, which schemars leaves wider than what they decode.

use serde_json::{Value, json};

use super::keywords::RawNode;
use crate::openapi::{Schema, SchemaExt, SchemaMut};
use crate::reading::Address;

const OCTET: &str = "(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])";
const PORT: &str =
    "(6553[0-5]|655[0-2][0-9]|65[0-4][0-9]{2}|6[0-4][0-9]{3}|[1-5][0-9]{4}|[1-9][0-9]{0,3}|0)";
const GROUP: &str = "[0-9a-fA-F]{1,4}";

/// If the node's format names an address, restates it as the keywords that admit just those. The
/// formats that begin with `socket` are our own: schemars says only that those are strings.
pub fn take_address(raw: &mut RawNode) -> Option<Address> {
    let whole = |pattern: String| format!("^{pattern}$");
    let socket_v4 = || format!("{}:{PORT}", ipv4());
    let socket_v6 = || format!(r"\[({})(%[0-9]{{1,9}})?\]:{PORT}", ipv6());
    let (address, keywords) = match raw.get("format")?.as_str()? {
        // The server's own `ipv4` takes leading zeros, and `::1.2.3.4`.
        "ipv4" => (
            Address::Canonical,
            json!({"format": "ipv4", "maxLength": 15, "pattern": whole(ipv4())}),
        ),
        "ipv6" => (Address::Ip, json!({"format": "ipv6"})),
        "ip" => (
            Address::Ip,
            json!({"maxLength": 45, "anyOf": [{"pattern": whole(ipv4())}, {"format": "ipv6"}]}),
        ),
        "socket-v4" => (
            Address::Canonical,
            json!({"maxLength": 21, "pattern": whole(socket_v4())}),
        ),
        "socket-v6" => (
            Address::Socket,
            json!({"maxLength": 63, "pattern": whole(socket_v6())}),
        ),
        "socket" => (
            Address::Socket,
            json!({"maxLength": 63, "pattern": whole(format!("({}|{})", socket_v4(), socket_v6()))}),
        ),
        _ => return None,
    };
    raw.remove("format");
    if let Value::Object(keywords) = keywords {
        for (keyword, value) in keywords {
            raw.entry(keyword).or_insert(value);
        }
    }
    Some(address)
}

fn ipv4() -> String {
    format!(r"({OCTET}\.){{3}}{OCTET}")
}

/// Eight groups, of which `::` may stand for a run, and an IPv4 address for the last two.
fn ipv6() -> String {
    let groups = |count: usize| format!("({GROUP}:){{{count}}}");
    let up_to = |count: usize| match count {
        0 => String::new(),
        _ => format!("(({GROUP}:){{0,{}}}{GROUP})?", count - 1),
    };
    let shortened = (0..=5).map(|before| format!("{}::{}", up_to(before), groups(5 - before)));
    let starts: Vec<String> = [groups(6)].into_iter().chain(shortened).collect();
    let last_two = format!("{GROUP}:{GROUP}|{}", ipv4());
    format!(
        "({})({last_two})|{}::{GROUP}|{}::",
        starts.join("|"),
        up_to(6),
        up_to(7)
    )
}

/// Rust carries whole seconds out of the nanoseconds, and fails if they overflow.
pub fn restore_time(schema_name: &str, schema: &mut Schema) {
    let nanos = match schema_name {
        "Duration" => "nanos",
        "SystemTime" => "nanos_since_epoch",
        _ => return,
    };
    if schema.fields().count() == 2
        && let Some(field) = schema.field_mut(nanos)
    {
        field.maximum = Some(999_999_999.0);
    }
}
