//! Lists of markers.
//!
//! A list is cut at its commas, and each marker is parsed alone: its name finds its row in the
//! marker table, and the row's form says what may follow. A marker with a mistake is reported and
//! left out. One with parts holds such a list again.

use crdsmith_rules::markers::{Form, Key, Spec, TABLE};
use crdsmith_rules::{Finding, Problem};
use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};
use syn::Error;
use syn::ext::IdentExt;

use super::host::Host;
use super::{unknown, value};
use crate::errors::{Errors, from_syn};
use crate::expression::lacks_comma;
use crate::hints::usage;
use crate::model::{Marker, Markers, Value};
use crate::syntax::{is_punct, split_at_commas};

const MISSING_COMMA: &str = "expected `,` between markers";

/// Adds the markers in `tokens` to those that the same host already has.
pub fn parse_into(markers: &mut Vec<Marker>, tokens: TokenStream, host: Host, errors: &mut Errors) {
    // What follows a list without its brackets is the rest of that list, and no mistake of its own.
    let mut follows_a_mistake = false;
    for tokens in split_at_commas(tokens) {
        if follows_a_mistake && matches!(tokens.as_slice(), [TokenTree::Literal(_)]) {
            continue;
        }
        for tokens in split_at_missing_commas(&tokens, host, errors) {
            let marker = parse(tokens, host, errors);
            follows_a_mistake = marker.is_none();
            if let Some(marker) = marker {
                add(markers, marker, errors);
            }
        }
    }
}

/// Cuts before the name of another marker, so that neither is lost and then missed.
fn split_at_missing_commas<'a>(
    tokens: &'a [TokenTree],
    host: Host,
    errors: &mut Errors,
) -> Vec<&'a [TokenTree]> {
    let names_a_marker =
        |token: &TokenTree| host.specs().any(|spec| token.to_string() == spec.name);
    let goes_on =
        |last: &TokenTree, next: &TokenTree| !(lacks_comma(last, next) && names_a_marker(next));
    let parts: Vec<&[TokenTree]> = tokens.chunk_by(goes_on).collect();
    for part in parts.iter().skip(1) {
        let help = format!("add one before `{}`", part[0]);
        errors.push(Finding::new(
            Problem::MalformedMarker,
            part[0].span(),
            MISSING_COMMA,
            help,
        ));
    }
    parts
}

fn add(markers: &mut Vec<Marker>, marker: Marker, errors: &mut Errors) {
    let spec = marker.key.spec();
    let Some(earlier) = markers.iter_mut().find(|earlier| earlier.key == spec.key) else {
        markers.push(marker);
        return;
    };
    if !spec.repeatable {
        errors.push(Finding::new(
            Problem::DuplicateMarker,
            marker.name_span,
            format!("`{}` stands twice here", spec.name),
            "remove one of them",
        ));
        return;
    }
    match (&mut earlier.value, marker.value) {
        (Value::Group(parts), Value::Group(more)) if repeats_are_one(spec) => {
            for part in more {
                add(parts, part, errors);
            }
        }
        (_, value) => markers.push(Marker { value, ..marker }),
    }
}

/// Two `items(..)` are one, and so are two `subresource(..)` or `convert(..)`. Two rules are two.
fn repeats_are_one(spec: &Spec) -> bool {
    spec.form == Form::Nested || matches!(spec.key, Key::Subresource | Key::Convert)
}

fn parse(tokens: &[TokenTree], host: Host, errors: &mut Errors) -> Option<Marker> {
    match tokens {
        [TokenTree::Ident(name), after_name @ ..] if !continues_a_prefix(after_name) => {
            parse_named(name, after_name, host, errors)
        }
        // A marker that a `macro_rules!` passed on as a `meta`.
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => {
            parse(&Vec::from_iter(group.stream()), host, errors)
        }
        [first, ..] => {
            errors.push(unknown::not_a_name(first.span(), tokens, host));
            None
        }
        [] => None,
    }
}

/// Whether a name is followed by the colon of kubebuilder's `validation:MaxLength`.
fn continues_a_prefix(after_name: &[TokenTree]) -> bool {
    let [TokenTree::Punct(colon), TokenTree::Ident(_), ..] = after_name else {
        return false;
    };
    colon.as_char() == ':' && colon.spacing() == Spacing::Alone
}

fn parse_named(
    name: &Ident,
    after_name: &[TokenTree],
    host: Host,
    errors: &mut Errors,
) -> Option<Marker> {
    let written = name.unraw().to_string();
    let is_meant = |spec: &&Spec| spec.name == written && host.admits(spec.position);
    let Some(spec) = TABLE.iter().find(is_meant) else {
        errors.push(unknown::name(name, after_name, host));
        return None;
    };

    let count_before = errors.count();
    let value = match parse_value(spec, name.span(), after_name, errors) {
        Ok(value) => value,
        Err(error) => {
            let finding = from_syn(Problem::MalformedMarker, &error);
            errors.push(finding.with_help(Some(usage(spec))));
            return None;
        }
    };
    // A part that was refused would be missed a second time.
    if errors.count() > count_before && spec.form != Form::Nested {
        return None;
    }

    let marker = Marker {
        key: spec.key,
        name_span: name.span(),
        value,
    };
    if let Some(part) = missing_part(&marker) {
        errors.push(Finding::new(
            Problem::MissingMarker,
            marker.name_span,
            format!("`{written}` needs `{}`", part.name()),
            usage(part.spec()),
        ));
        return None;
    }
    Some(marker)
}

fn missing_part(marker: &Marker) -> Option<Key> {
    let mut required = marker.key.required_parts().iter().copied();
    required.find(|part| !marker.parts().has(*part))
}

/// A mistake in a part goes to `errors`. One in the marker itself is returned.
fn parse_value(
    spec: &Spec,
    name_span: Span,
    after_name: &[TokenTree],
    errors: &mut Errors,
) -> syn::Result<Value> {
    let span = after_name.first().map_or(name_span, TokenTree::span);
    let content = || in_parentheses(spec, span, after_name);
    match spec.form {
        Form::Flag => flag(spec, span, after_name),
        Form::Value if spec.key == Key::Default && after_name.is_empty() => Ok(Value::Flag),
        Form::FlagOrGroup if after_name.is_empty() => Ok(Value::Group(Vec::new())),
        Form::Group | Form::FlagOrGroup => Ok(group(content()?, Host::In(spec.key), errors)),
        Form::Nested => Ok(group(content()?, Host::Nested, errors)),
        Form::Names => value::names(content()?),
        Form::FieldPaths => value::field_paths(content()?),
        Form::NamesOrPairs => value::names_or_pairs(content()?),
        Form::Pairs => value::pairs(content()?),
        _ => value::assigned(spec, after_equals(spec, span, after_name)?),
    }
}

fn flag(spec: &Spec, span: Span, after_name: &[TokenTree]) -> syn::Result<Value> {
    match after_name.first() {
        None => Ok(Value::Flag),
        Some(TokenTree::Ident(_)) => Err(Error::new(span, MISSING_COMMA)),
        Some(_) => Err(Error::new(span, format!("`{}` takes no value", spec.name))),
    }
}

fn group(content: TokenStream, host: Host, errors: &mut Errors) -> Value {
    let mut parts = Vec::new();
    parse_into(&mut parts, content, host, errors);
    Value::Group(parts)
}

fn in_parentheses(spec: &Spec, span: Span, after_name: &[TokenTree]) -> syn::Result<TokenStream> {
    let name = spec.name;
    match after_name {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Parenthesis => {
            let content = group.stream();
            // `check` has more to say about an empty webhook.
            if content.is_empty() && spec.key != Key::ConversionWebhook {
                return Err(Error::new(span, format!("`{name}()` is empty")));
            }
            Ok(content)
        }
        [TokenTree::Group(_), next, ..] => Err(Error::new(next.span(), MISSING_COMMA)),
        _ => Err(Error::new(span, format!("`{name}` takes parentheses"))),
    }
}

fn after_equals(spec: &Spec, span: Span, after_name: &[TokenTree]) -> syn::Result<TokenStream> {
    if let [equals, value @ ..] = after_name
        && is_punct(equals, '=')
        && !value.is_empty()
    {
        return Ok(value.iter().cloned().collect());
    }
    let message = format!("`{}` needs `=` and a value", spec.name);
    Err(Error::new(span, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Parsed {
        markers: Vec<Marker>,
        /// The first line of each error.
        messages: Vec<String>,
    }

    fn on_a_field(source: &str) -> Parsed {
        let mut markers = Vec::new();
        let mut errors = Errors::default();
        let tokens = source.parse().unwrap();
        parse_into(&mut markers, tokens, Host::Field, &mut errors);
        let first_line = |text: &String| text.lines().next().unwrap().to_owned();
        let messages = errors.texts().iter().map(first_line).collect();
        Parsed { markers, messages }
    }

    fn keys(markers: &[Marker]) -> Vec<Key> {
        markers.iter().map(|marker| marker.key).collect()
    }

    #[test]
    fn a_mistake_leaves_the_other_markers_standing() {
        let parsed = on_a_field("optional = 1, max_length = -1, min_length = 1, min_length = 2");
        assert_eq!(keys(&parsed.markers), [Key::MinLength]);
        let expected = [
            "`optional` takes no value",
            "`max_length` takes a whole number that is not negative",
            "`min_length` stands twice here",
        ];
        assert_eq!(parsed.messages, expected);
    }

    #[test]
    fn two_items_are_one_and_two_rules_are_two() {
        let items = on_a_field("items(min_length = 1), items(max_length = 2)").markers;
        assert_eq!(keys(&items), [Key::Items]);
        assert_eq!(keys(items[0].parts()), [Key::MinLength, Key::MaxLength]);

        let rules = on_a_field(r#"rule(expr = "a"), rule(expr = "b")"#).markers;
        assert_eq!(keys(&rules), [Key::Rule, Key::Rule]);
    }

    #[test]
    fn a_refused_part_is_not_also_missed() {
        assert_eq!(
            on_a_field("rule(expr = 1)").messages,
            ["`expr` takes a string"]
        );
        assert_eq!(
            on_a_field(r#"rule(message = "m")"#).messages,
            ["`rule` needs `expr`"]
        );
    }

    #[test]
    fn a_word_is_a_const_unless_it_is_json() {
        let value = |source| on_a_field(source).markers.remove(0).value;
        assert!(matches!(value("default = Mode::Full"), Value::Const(_)));
        assert!(matches!(value("maximum = ::api::LIMIT"), Value::Const(_)));
        assert!(matches!(value("default = true"), Value::Json(_)));
    }

    #[test]
    fn a_wrong_choice_suggests_the_nearest() {
        assert_eq!(
            on_a_field(r#"list_type = "atomc""#).messages,
            [r#"`list_type` takes no "atomc"; did you mean "atomic"?"#]
        );
    }
}
