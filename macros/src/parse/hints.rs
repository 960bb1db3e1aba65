//! What to say about a marker that the table lacks.

use crdsmith_rules::markers::{Form, Key, Position, Spec, TABLE};
use crdsmith_rules::problem::Problem;
use crdsmith_rules::text::nearest_of;
use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;

use super::marker::Site;
use crate::errors::{Errors, alternatives};

/// Tokens that don't start with a plain name, such as kubebuilder's `+kubebuilder:validation:MaxLength=3`.
pub fn not_a_marker(tokens: &[TokenTree], site: Site, errors: &mut Errors) {
    let is_prefix = |token: &&TokenTree| match token {
        TokenTree::Punct(punct) => matches!(punct.as_char(), '+' | ':'),
        token => matches!(token, TokenTree::Ident(_)),
    };
    let names = tokens.iter().take_while(is_prefix).map(ToString::to_string);
    let known = names
        .filter_map(|name| TABLE.iter().find(|spec| is_spelling_of(&name, spec)))
        .last();
    let help = match (known, site) {
        (Some(spec), _) => usage(spec),
        (None, Site::In(parent)) => usage(parent.spec()),
        (None, _) => "write `max_length = 63`, for example".to_owned(),
    };
    if let Some(first) = tokens.first() {
        errors.push(
            first.span(),
            Problem::MalformedMarker,
            "expected a marker's name",
            help,
        );
    }
}

/// A name that `site` has no marker for.
pub fn unknown(ident: &Ident, rest: &[TokenTree], site: Site, errors: &mut Errors) {
    let (name, span) = (ident.unraw().to_string(), ident.span());
    let here = || TABLE.iter().filter(|spec| site.admits(spec.position));
    let exact = TABLE.iter().filter(|spec| spec.name == name);
    if let Some(spec) = here().find(|spec| is_spelling_of(&name, spec)) {
        let is_kubebuilder = name.contains(char::is_uppercase) || fold(&name) == fold(spec.name);
        let message = match is_kubebuilder {
            true => format!("`{name}` is kubebuilder's spelling"),
            false => format!("there is no marker `{name}`"),
        };
        errors.push(span, Problem::UnknownMarker, message, rewritten(spec, rest));
    } else if let Some(spec) = exact.min_by_key(|spec| matches!(spec.position, Position::In(_)))
        && !matches!(site, Site::In(_))
    {
        errors.push(
            span,
            Problem::MisplacedMarker,
            format!("`{name}` can't stand here"),
            belongs(spec),
        );
    } else {
        let help = match (
            nearest_of(&name, here().map(|spec| spec.name)),
            elsewhere(&name),
            site,
        ) {
            (Some(near), ..) => format!("did you mean `{near}`?"),
            (_, _, Site::In(parent)) => usage(parent.spec()),
            (_, Some(help), _) => help,
            _ => "docs/markers.md lists them all".to_owned(),
        };
        let within = if let Site::In(parent) = site {
            format!(" in `{}(..)`", parent.name())
        } else {
            String::new()
        };
        errors.push(
            span,
            Problem::UnknownMarker,
            format!("there is no marker `{name}`{within}"),
            help,
        );
    }
}

/// Names that are not markers here, though users expect them to be.
fn elsewhere(name: &str) -> Option<String> {
    Some(match fold(name).as_str() {
        "uniqueitems" => "the server forbids `uniqueItems`: write `list_type = \"set\"`".to_owned(),
        "skip" | "flatten" | "renameall" | "tag" | "untagged" | "transparent" => {
            format!("write `#[serde({name})]`")
        }
        _ => belongs(TABLE.iter().find(|spec| is_spelling_of(name, spec))?),
    })
}

/// Where a marker may stand.
pub fn belongs(spec: &Spec) -> String {
    let place = match spec.position {
        Position::Root => "on a root: a struct under `#[custom_resource(root, ..)]`".to_owned(),
        Position::Type => "on a type".to_owned(),
        Position::Struct => "on a struct with named fields".to_owned(),
        Position::Field | Position::Slot => "on a field".to_owned(),
        Position::Schema | Position::Anywhere => "on a field or on a type".to_owned(),
        Position::Metadata => "on a root's `metadata` field".to_owned(),
        Position::In(Key::Convert) if spec.key == Key::Rename => {
            "in `convert(..)`; to change a wire name, write `#[serde(rename = \"..\")]`".to_owned()
        }
        Position::In(parent) => format!("in `{}(..)`", parent.name()),
    };
    format!("`{}` goes {place}", spec.name)
}

/// How to write a marker.
pub fn usage(spec: &Spec) -> String {
    let name = spec.name;
    let value = match spec.form {
        Form::Flag => String::new(),
        Form::Text | Form::TextOrConst => " = \"..\"".to_owned(),
        Form::Choice(choices) => format!(" = {:?}", choices[0]),
        Form::TextList | Form::JsonList => " = [\"a\", \"b\"]".to_owned(),
        Form::Number | Form::Count | Form::Value => " = 1".to_owned(),
        Form::JsonObject => " = {\"key\": ..}".to_owned(),
        Form::Type => " = SomeType".to_owned(),
        Form::Path => " = some::path".to_owned(),
        Form::Name => " = some_name".to_owned(),
        Form::Names | Form::NamesOrPairs => "(a, b)".to_owned(),
        Form::Pairs => "(\"key\" = \"value\")".to_owned(),
        Form::Nested => "(max_length = 63)".to_owned(),
        Form::Group | Form::FlagOrGroup => {
            let parts = TABLE
                .iter()
                .filter(|part| part.position == Position::In(spec.key));
            return format!(
                "write `{name}(..)`, with {}",
                alternatives(parts.map(|part| part.name))
            );
        }
    };
    format!("write `{name}{value}`")
}

/// The user's marker under its right name, if its value has the right look.
fn rewritten(spec: &Spec, rest: &[TokenTree]) -> String {
    let takes_value = matches!(
        spec.form,
        Form::Text | Form::TextOrConst | Form::Number | Form::Count | Form::Value
    );
    match rest {
        [TokenTree::Punct(_), value @ ..] if takes_value && !value.is_empty() => {
            format!(
                "write `{} = {}`",
                spec.name,
                TokenStream::from_iter(value.iter().cloned())
            )
        }
        [] if spec.form == Form::FlagOrGroup => format!("write `{}`", spec.name),
        _ => usage(spec),
    }
}

fn is_spelling_of(name: &str, spec: &Spec) -> bool {
    let name = fold(name);
    spec.known_as
        .iter()
        .chain([&spec.name])
        .any(|known| fold(known) == name)
}

fn fold(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}
