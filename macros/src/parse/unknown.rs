//! What to say about a marker that the table lacks.
//!
//! The guesses go from the surest to the vaguest: another tool's spelling of a marker that may
//! stand here, the right name in the wrong position, a slip of the fingers, and a marker of some
//! other position. All of them search the marker table.

use crdsmith_rules::markers::{Form, Position, Spec, TABLE};
use crdsmith_rules::text::{did_you_mean, nearest_of};
use crdsmith_rules::{Finding, Problem};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;

use super::host::Host;
use crate::hints::{belongs, usage};
use crate::syntax::is_punct;

/// Tokens that don't start with a plain name, such as `+kubebuilder:validation:MaxLength=3`.
pub fn not_a_name(span: Span, tokens: &[TokenTree], host: Host) -> Finding<Span> {
    let last_known = tokens
        .iter()
        .take_while(|token| is_in_kubebuilder_name(token))
        .filter_map(|token| known_as(&token.to_string()))
        .last();
    let help = if let Some(spec) = last_known {
        usage(spec)
    } else if let Host::In(parent) = host {
        usage(parent.spec())
    } else {
        "write `max_length = 63`, for example".to_owned()
    };
    let message = "expected a marker's name";
    Finding::new(Problem::MalformedMarker, span, message, help)
}

/// A name that `host` has no marker for.
pub fn name(ident: &Ident, after_name: &[TokenTree], host: Host) -> Finding<Span> {
    let name = ident.unraw().to_string();
    let span = ident.span();

    if let Some(spec) = host.specs().find(|spec| is_spelling_of(&name, spec)) {
        let is_kubebuilders = name.contains(char::is_uppercase) || fold(&name) == fold(spec.name);
        let message = if is_kubebuilders {
            format!("`{name}` is kubebuilder's spelling")
        } else {
            format!("there is no marker `{name}`")
        };
        let help = rewritten(spec, after_name);
        return Finding::new(Problem::UnknownMarker, span, message, help);
    }

    if let Host::In(parent) = host {
        let message = format!("there is no marker `{name}` in `{}(..)`", parent.name());
        let help = nearest(&name, host).unwrap_or_else(|| usage(parent.spec()));
        return Finding::new(Problem::UnknownMarker, span, message, help);
    }

    if let Some(spec) = named_exactly(&name) {
        let message = format!("`{name}` can't stand here");
        return Finding::new(Problem::MisplacedMarker, span, message, belongs(spec));
    }

    let message = format!("there is no marker `{name}`");
    let help = nearest(&name, host)
        .or_else(|| expected_elsewhere(&name))
        .unwrap_or_else(|| "docs/markers.md lists them all".to_owned());
    Finding::new(Problem::UnknownMarker, span, message, help)
}

fn is_in_kubebuilder_name(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(_)) || is_punct(token, '+') || is_punct(token, ':')
}

/// Where a marker and another marker's part share the name, the marker is likelier to be meant.
fn named_exactly(name: &str) -> Option<&'static Spec> {
    TABLE
        .iter()
        .filter(|spec| spec.name == name)
        .min_by_key(|spec| matches!(spec.position, Position::In(_)))
}

fn nearest(name: &str, host: Host) -> Option<String> {
    let candidates = host.specs().map(|spec| spec.name);
    nearest_of(name, candidates).map(did_you_mean)
}

/// Help for names that are not markers here, though users expect them to be.
fn expected_elsewhere(name: &str) -> Option<String> {
    match fold(name).as_str() {
        "uniqueitems" => {
            Some("the server forbids `uniqueItems`: write `list_type = \"set\"`".to_owned())
        }
        "skip" | "flatten" | "renameall" | "tag" | "untagged" | "transparent" => {
            Some(format!("write `#[serde({name})]`"))
        }
        _ => known_as(name).map(belongs),
    }
}

/// The user's marker under its right name, if its value has the right look.
fn rewritten(spec: &Spec, after_name: &[TokenTree]) -> String {
    let takes_a_scalar = matches!(
        spec.form,
        Form::Text | Form::Number | Form::Count | Form::Value
    );
    match after_name {
        [TokenTree::Punct(_), value @ ..] if takes_a_scalar && !value.is_empty() => {
            let value: TokenStream = value.iter().cloned().collect();
            format!("write `{} = {value}`", spec.name)
        }
        [] if spec.form == Form::FlagOrGroup => format!("write `{}`", spec.name),
        _ => usage(spec),
    }
}

/// The first marker of any position that has this spelling.
fn known_as(name: &str) -> Option<&'static Spec> {
    TABLE.iter().find(|spec| is_spelling_of(name, spec))
}

fn is_spelling_of(name: &str, spec: &Spec) -> bool {
    let name = fold(name);
    fold(spec.name) == name || spec.known_as.iter().any(|known| fold(known) == name)
}

/// A name without its case and its underscores.
fn fold(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

#[cfg(test)]
mod tests {
    use crdsmith_rules::markers::Key;

    use super::*;

    fn tokens(source: &str) -> Vec<TokenTree> {
        Vec::from_iter(source.parse::<TokenStream>().unwrap())
    }

    fn told(source: &str, host: Host) -> String {
        let tokens = tokens(source);
        let [TokenTree::Ident(ident), after_name @ ..] = tokens.as_slice() else {
            panic!("no name");
        };
        name(ident, after_name, host).to_string()
    }

    #[test]
    fn another_spelling_is_rewritten_with_the_users_value() {
        assert_eq!(
            told("MaxLength = 3", Host::Field),
            "`MaxLength` is kubebuilder's spelling\nhelp: write `max_length = 3`"
        );
        assert_eq!(
            told("min = 2", Host::Field),
            "there is no marker `min`\nhelp: write `minimum = 2`"
        );
    }

    #[test]
    fn a_name_of_another_position_is_misplaced_except_among_parts() {
        assert_eq!(
            told("optional", Host::Type),
            "`optional` can't stand here\nhelp: `optional` goes on a field"
        );
        assert_eq!(
            told("optional", Host::In(Key::Subresource)),
            "there is no marker `optional` in `subresource(..)`\n\
             help: write `subresource(..)`, with `status` or `scale`"
        );
    }

    #[test]
    fn a_slip_gets_the_nearest_name_and_a_serde_key_its_attribute() {
        assert!(told("patern = 1", Host::Field).ends_with("did you mean `pattern`?"));
        assert!(told("flatten", Host::Field).ends_with("write `#[serde(flatten)]`"));
    }

    #[test]
    fn the_last_known_word_of_a_kubebuilder_marker_counts() {
        let tokens = tokens("+kubebuilder:validation:MaxLength=3");
        let finding = not_a_name(Span::call_site(), &tokens, Host::Field);
        assert_eq!(finding.help, "write `max_length = 1`");
    }
}
