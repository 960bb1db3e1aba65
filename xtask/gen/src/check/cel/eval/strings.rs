//! The functions on strings. Positions count characters.

use crdsmith_cel::library;
use crdsmith_rules::{names, pattern};
use crdsmith_schema::value::{has_format, regex};

use super::meter::allow_length;
use super::{Fault, Outcome, Value, error, template};

pub(super) fn call(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    let (text, rest) = match (name, args) {
        ("join", [list, separator @ ..]) => {
            return join(list.items()?, separator.first()).map(Some);
        }
        ("validate", [Value::Format(format), text]) => {
            return Ok(Some(validate(format, text.str()?)));
        }
        (_, []) => return Ok(named_format(name)),
        (_, [first, rest @ ..]) if let Ok(text) = first.str() => (text, rest),
        _ => return Ok(None),
    };
    Ok(Some(match (name, rest) {
        ("contains", [part]) => text.contains(part.str()?).into(),
        ("startsWith", [part]) => text.starts_with(part.str()?).into(),
        ("endsWith", [part]) => text.ends_with(part.str()?).into(),
        ("lowerAscii", _) => text.to_ascii_lowercase().into(),
        ("upperAscii", _) => text.to_ascii_uppercase().into(),
        ("trim", _) => text.trim().into(),
        ("charAt", [at]) => {
            String::from_iter(text[offset(text, at.int()?)?..].chars().next()).into()
        }
        ("substring", [from]) => text[offset(text, from.int()?)?..].into(),
        ("substring", [from, to]) => {
            let part = text.get(offset(text, from.int()?)?..offset(text, to.int()?)?);
            part.map_or_else(|| error("invalid substring range"), Ok)?
                .into()
        }
        ("indexOf" | "lastIndexOf", [part, from @ ..]) => position(
            text,
            part.str()?,
            from.first().map(Value::int).transpose()?,
            name == "lastIndexOf",
        )?
        .into(),
        ("replace", [old, new, most @ ..]) => {
            let (old, new, most) = (old.str()?, new.str()?, limit(most.first())?);
            allow_length(
                text.matches(old)
                    .take(most)
                    .count()
                    .saturating_mul(new.len()),
            )?;
            text.replacen(old, new, most).into()
        }
        ("split", [separator, most @ ..]) => {
            split(text, separator.str()?, limit(most.first())?).into()
        }
        ("strings.quote", _) => template::quote(text, false).into(),
        ("format", [values]) => template::fill(text, values.items()?)?.into(),
        ("format.named", _) => named_format(&format!("format.{text}")).into(),
        _ => return Ok(None),
    }))
}

/// A count, where a negative or absent one means no limit.
fn limit(count: Option<&Value>) -> Outcome<usize> {
    Ok(count
        .map(Value::int)
        .transpose()?
        .and_then(|count| count.try_into().ok())
        .unwrap_or(usize::MAX))
}

/// The byte at which the character `position` starts, or the end if that is just past the last.
fn offset(text: &str, position: i64) -> Outcome<usize> {
    let mut starts = text
        .char_indices()
        .map(|(start, _)| start)
        .chain([text.len()]);
    let found = usize::try_from(position)
        .ok()
        .and_then(|position| starts.nth(position));
    found.map_or_else(|| error(format!("index out of range: {position}")), Ok)
}

fn position(text: &str, part: &str, from: Option<i64>, backwards: bool) -> Outcome<i64> {
    let count = |text: &str| text.chars().count() as i64;
    if part.is_empty() {
        return Ok(from.unwrap_or(if backwards { count(text) } else { 0 }));
    }
    let found = match from {
        Some(from) if from >= count(text) => None,
        Some(from) if backwards => {
            offset(text, from)?;
            text[..offset(text, count(text).min(from + count(part)))?].rfind(part)
        }
        None if backwards => text.rfind(part),
        _ => {
            let start = offset(text, from.unwrap_or(0))?;
            text[start..].find(part).map(|at| start + at)
        }
    };
    Ok(found.map_or(-1, |at| count(&text[..at])))
}

fn split(text: &str, separator: &str, most: usize) -> Vec<Value> {
    if !separator.is_empty() {
        return text.splitn(most, separator).map(Value::from).collect();
    }
    let starts: Vec<usize> = text
        .char_indices()
        .map(|(start, _)| start)
        .take(most)
        .chain([text.len()])
        .collect();
    starts
        .windows(2)
        .map(|ends| text[ends[0]..ends[1]].into())
        .collect()
}

fn join(items: &[Value], separator: Option<&Value>) -> Outcome {
    let separator = separator.map_or(Ok(""), Value::str)?;
    let parts = items.iter().map(Value::str).collect::<Outcome<Vec<_>>>()?;
    allow_length(parts.iter().map(|part| part.len() + separator.len()).sum())?;
    Ok(parts.join(separator).into())
}

pub(super) fn search(name: &str, text: &str, source: &str, most: Option<&Value>) -> Outcome {
    let pattern = regex(source).map_err(|reason| match pattern::check(source) {
        Ok(()) => Fault::Unsupported(reason),
        Err(_) => Fault::Error(reason),
    })?;
    Ok(match name {
        "matches" => pattern.is_match(text).into(),
        "find" => pattern.find(text).map_or("", |found| found.as_str()).into(),
        _ => pattern
            .find_iter(text)
            .take(limit(most)?)
            .map(|found| found.as_str().into())
            .collect::<Vec<_>>()
            .into(),
    })
}

/// The format that the function `name` gives, such as `format.uuid`.
fn named_format(name: &str) -> Option<Value> {
    let format = name
        .strip_prefix("format.")
        .filter(|format| *format != "named")?;
    library::function(name).map(|_| Value::Format(format.into()))
}

/// No value if `text` has the format, and a list of complaints if not.
fn validate(format: &str, text: &str) -> Value {
    let whole = format.strip_suffix("Prefix");
    // The server lets a prefix end in a dash by putting a letter in place of its last two bytes.
    let masked = match text.as_bytes() {
        [start @ .., _, b'-'] if whole.is_some() => String::from_utf8_lossy(start) + "a",
        _ => text.into(),
    };
    let valid = match whole.unwrap_or(format) {
        "dns1123Label" => names::is_dns_label(&masked),
        "dns1123Subdomain" => names::is_dns_subdomain(&masked),
        "dns1035Label" => names::is_dns_label(&masked) && masked.starts_with(char::is_lowercase),
        "qualifiedName" => names::label_key(text).is_ok(),
        "labelValue" => names::label_value(text).is_ok(),
        other => has_format(other, text),
    };
    (!valid)
        .then(|| vec![Value::from(format!("must be a valid {format}"))].into())
        .into()
}
