//! Picks the rule for a marker's text, which the macro or `const` code has read.

use super::resource::{category, deprecation_warning, short_name, version};
use super::webhook::{webhook_namespace, webhook_path, webhook_service, webhook_url};
use crate::markers::Key;
use crate::message::Verdict;
use crate::verdict::{self, ScalePath};

/// The text of one of a root's markers, where no other marker has a say in it.
pub const fn text_of(key: Key, text: &str) -> Verdict<'_> {
    match key {
        Key::Version => version(text),
        Key::ShortName => short_name(text),
        Key::Category => category(text),
        Key::Warning => deprecation_warning(text),
        Key::WebhookService => webhook_service(text),
        Key::WebhookNamespace => webhook_namespace(text),
        Key::WebhookPath => webhook_path(text),
        Key::WebhookUrl => webhook_url(text),
        Key::ColumnName => verdict::column_name(text),
        Key::ColumnType => verdict::column_type(text),
        Key::ColumnFormat => verdict::column_format(text),
        Key::ColumnPath => verdict::column_path(text),
        Key::SpecPath => verdict::scale_path(ScalePath::Spec, text),
        Key::StatusPath => verdict::scale_path(ScalePath::Status, text),
        Key::SelectorPath => verdict::scale_path(ScalePath::Selector, text),
        _ => Ok(()),
    }
}
