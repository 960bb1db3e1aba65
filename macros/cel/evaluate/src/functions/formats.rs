//! Named formats, as in `format.dns1123Label().validate(self)`.

use std::borrow::Cow;

use crdsmith_rules::names;

use crate::error::Outcome;
use crate::host::Host;
use crate::value::Value;
use crdsmith_cel::library;

pub(super) fn call(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    Ok(match (name, args) {
        ("format.named", [format]) => Some(named(&format!("format.{}", format.str()?)).into()),
        (_, []) => named(name),
        _ => None,
    })
}

/// The format that `function` gives, if it is one such as `format.uuid`.
fn named(function: &str) -> Option<Value> {
    let format = function.strip_prefix("format.")?;
    let exists = format != "named" && library::has_function(function);
    exists.then(|| Value::Format(format.into()))
}

/// No value if `text` has the format, and a list of complaints if not.
pub(crate) fn validate(host: Host, format: &str, text: &str) -> Value {
    let is_valid = match format.strip_suffix("Prefix") {
        Some(whole) => has_format(host, whole, &mask_final_dash(text)),
        None => has_format(host, format, text),
    };
    if is_valid {
        return Value::Optional(None);
    }
    let complaint = Value::from(format!("must be a valid {format}"));
    Some(Value::from(vec![complaint])).into()
}

/// The server lets a prefix end in a dash by putting a letter in place of its last two bytes.
fn mask_final_dash(text: &str) -> Cow<'_, str> {
    match text.as_bytes() {
        [start @ .., _, b'-'] => String::from_utf8_lossy(start) + "a",
        _ => text.into(),
    }
}

fn has_format(host: Host, format: &str, text: &str) -> bool {
    match format {
        "dns1123Label" => names::is_dns_label(text),
        "dns1123Subdomain" => names::is_dns_subdomain(text),
        "dns1035Label" => names::is_dns_label(text) && text.starts_with(char::is_lowercase),
        "qualifiedName" => names::label_key(text).is_ok(),
        "labelValue" => names::label_value(text).is_ok(),
        _ => (host.has_format)(format, text),
    }
}
