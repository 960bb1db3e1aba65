//! The functions on strings. An index counts characters, and an offset bytes.

use super::template;
use crate::error::{Outcome, failure};
use crate::meter::allow_length;
use crate::value::Value;
use crdsmith_cel::scalar::Scalar;

const NOT_FOUND: i64 = -1;

pub(super) fn call(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    match args {
        [list, separator @ ..] if name == "join" => {
            join(list.items()?, separator.first()).map(Some)
        }
        [Value::Scalar(Scalar::String(text)), others @ ..] => call_on(text, name, others),
        _ => Ok(None),
    }
}

fn call_on(text: &str, name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    let result = match (name, args) {
        ("contains", [part]) => text.contains(part.str()?).into(),
        ("startsWith", [part]) => text.starts_with(part.str()?).into(),
        ("endsWith", [part]) => text.ends_with(part.str()?).into(),
        ("lowerAscii", _) => text.to_ascii_lowercase().into(),
        ("upperAscii", _) => text.to_ascii_uppercase().into(),
        ("trim", _) => text.trim().into(),
        ("charAt", [index]) => {
            let start = offset(text, index.int()?)?;
            String::from_iter(text[start..].chars().next()).into()
        }
        ("substring", [from]) => text[offset(text, from.int()?)?..].into(),
        ("substring", [from, to]) => {
            let start = offset(text, from.int()?)?;
            let end = offset(text, to.int()?)?;
            let part = text.get(start..end);
            part.ok_or_else(|| failure("invalid substring range"))?
                .into()
        }
        ("indexOf", [part]) => index_of(text, part.str()?, 0)?.into(),
        ("indexOf", [part, from]) => index_of(text, part.str()?, from.int()?)?.into(),
        ("lastIndexOf", [part]) => index_at(text, text.rfind(part.str()?)).into(),
        ("lastIndexOf", [part, from]) => last_index_of(text, part.str()?, from.int()?)?.into(),
        ("replace", [old, new, most @ ..]) => {
            replace(text, old.str()?, new.str()?, limit(most.first())?)?.into()
        }
        ("split", [separator, most @ ..]) => {
            split(text, separator.str()?, limit(most.first())?).into()
        }
        ("strings.quote", _) => template::quote(text).into(),
        ("format", [values]) => template::fill(text, values.items()?)?.into(),
        _ => return Ok(None),
    };
    Ok(Some(result))
}

/// A count, where a negative or absent one means no limit.
pub(super) fn limit(count: Option<&Value>) -> Outcome<usize> {
    let Some(count) = count else {
        return Ok(usize::MAX);
    };
    Ok(count.int()?.try_into().unwrap_or(usize::MAX))
}

fn length(text: &str) -> i64 {
    text.chars().count() as i64
}

/// The offset of each character.
fn offsets(text: &str) -> impl Iterator<Item = usize> {
    text.char_indices().map(|(offset, _)| offset)
}

/// The byte at which the character `index` starts, or the end if that is just past the last.
fn offset(text: &str, index: i64) -> Outcome<usize> {
    let out_of_range = || failure(format!("index out of range: {index}"));
    let index = usize::try_from(index).map_err(|_| out_of_range())?;
    let mut boundaries = offsets(text).chain([text.len()]);
    boundaries.nth(index).ok_or_else(out_of_range)
}

/// The index of what a search found at `offset`.
fn index_at(text: &str, offset: Option<usize>) -> i64 {
    offset.map_or(NOT_FOUND, |offset| length(&text[..offset]))
}

fn index_of(text: &str, part: &str, from: i64) -> Outcome<i64> {
    if part.is_empty() {
        return Ok(from);
    }
    if from >= length(text) {
        return Ok(NOT_FOUND);
    }
    let start = offset(text, from)?;
    let found = text[start..].find(part).map(|distance| start + distance);
    Ok(index_at(text, found))
}

/// The last match that starts at `from` or before.
fn last_index_of(text: &str, part: &str, from: i64) -> Outcome<i64> {
    if part.is_empty() {
        return Ok(from);
    }
    if from >= length(text) {
        return Ok(NOT_FOUND);
    }
    // A negative index is an error.
    offset(text, from)?;
    let end = offset(text, length(text).min(from + length(part)))?;
    Ok(index_at(text, text[..end].rfind(part)))
}

fn replace(text: &str, old: &str, new: &str, most: usize) -> Outcome<String> {
    let replacements = text.matches(old).take(most).count();
    allow_length(replacements.saturating_mul(new.len()))?;
    Ok(text.replacen(old, new, most))
}

fn split(text: &str, separator: &str, most: usize) -> Vec<Value> {
    if !separator.is_empty() {
        return text.splitn(most, separator).map(Value::from).collect();
    }
    // Go splits into characters here, with no empty part at either end.
    let boundaries: Vec<usize> = offsets(text).take(most).chain([text.len()]).collect();
    let parts = boundaries.windows(2).map(|ends| &text[ends[0]..ends[1]]);
    parts.map(Value::from).collect()
}

fn join(items: &[Value], separator: Option<&Value>) -> Outcome<Value> {
    let separator = separator.map_or(Ok(""), Value::str)?;
    let parts = items.iter().map(Value::str).collect::<Outcome<Vec<_>>>()?;
    allow_length(parts.iter().map(|part| part.len() + separator.len()).sum())?;
    Ok(parts.join(separator).into())
}
