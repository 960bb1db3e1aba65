//! `matches`, `find` and `findAll`.

use crdsmith_rules::pattern;

use super::strings::limit;
use crate::error::{Outcome, RuntimeError};
use crate::value::Value;

/// Calls `function` on `text`, with the pattern `source`. `most` limits what `findAll` finds.
pub(crate) fn search(
    function: &str,
    text: &str,
    source: &str,
    most: Option<&Value>,
) -> Outcome<Value> {
    let regex =
        crdsmith_patterns::regex(source).map_err(|reason| match pattern::check(source) {
            // The server takes it, so it is only too large for us.
            Ok(()) => RuntimeError::Unsupported(reason),
            Err(_) => RuntimeError::Failed(reason),
        })?;
    Ok(match function {
        "matches" => regex.is_match(text).into(),
        "find" => regex.find(text).map_or("", |found| found.as_str()).into(),
        _ => {
            let matches = regex.find_iter(text).take(limit(most)?);
            let texts: Vec<Value> = matches.map(|found| found.as_str().into()).collect();
            texts.into()
        }
    })
}
