//! Comparisons whose result is known beforehand, or that the server gets wrong.

use crdsmith_cel::ast::Id;
use crdsmith_cel::escape;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::{Problem, text};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value::{quote, show};

use super::expression::Comparison;
use super::rule::Rule;
use crate::check::finding::Finding;
use crate::check::warnings::allowance::Allowance;
use crate::check::warnings::patterns;
use crate::check::warnings::samples::is_plain_text;

pub(super) fn check(rule: &Rule<'_>, allowance: &mut Allowance) -> Vec<Finding> {
    let mut check = Check {
        rule,
        allowance,
        slips: Vec::new(),
    };
    for id in rule.test.ids() {
        if let Some(comparison) = rule.test.comparison(id) {
            check.comparison(comparison);
        } else if let Some(&[item, list]) = rule.test.call(id, "in") {
            check.membership(item, list);
        } else if let Some(&[_, pattern]) = rule.test.call(id, "matches") {
            check.pattern(pattern, id == rule.test.program.ast().root);
        }
    }
    check.slips
}

struct Check<'a> {
    rule: &'a Rule<'a>,
    allowance: &'a mut Allowance,
    slips: Vec<Finding>,
}

impl Check<'_> {
    fn warn(&mut self, id: Id, problem: Problem, message: String, help: impl Into<String>) {
        let range = self.rule.test.range(id);
        self.slips
            .push(self.rule.warn_at(range, problem, message, help));
    }

    fn comparison(&mut self, comparison: Comparison) {
        let Comparison { left, right, .. } = comparison;
        let test = &self.rule.test;
        let source = |id| &test.source[test.range(id)];
        // What a macro adds has the bytes of the whole macro.
        let is_written = test.range(left) != test.range(right);
        if is_written && source(left) == source(right) && test.literal(left).is_none() {
            let message = format!("`{}` is compared with itself", test.quote(left));
            let help = "name the other value on one side, such as the one in `oldSelf`";
            self.warn(comparison.id, Problem::ImpossibleComparison, message, help);
        } else if comparison.is_equality {
            self.equality(left, right);
            self.equality(right, left);
            self.collections(comparison);
        }
    }

    fn membership(&mut self, item: Id, list: Id) {
        let test = &self.rule.test;
        for candidate in test.items(list).unwrap_or_default() {
            self.equality(item, candidate);
        }
        if let Some(items) = test.schema(list).and_then(Schema::items) {
            let subject = format!("an item of `{}`", test.quote(list));
            self.constant(items, &subject, item);
        }
    }

    /// Judges `value == constant`, if that is what they are.
    fn equality(&mut self, value: Id, constant: Id) {
        let test = &self.rule.test;
        if let Some(schema) = test.schema(value) {
            let fallback = test.operand(value).and_then(|operand| operand.fallback);
            if fallback.is_none() || fallback != test.literal(constant) {
                self.constant(schema, &format!("`{}`", test.quote(value)), constant);
            }
        } else if let Some(text) = test.text(constant) {
            let converted = if test.call(value, "lowerAscii").is_some() {
                text.to_ascii_lowercase()
            } else if test.call(value, "upperAscii").is_some() {
                text.to_ascii_uppercase()
            } else {
                return;
            };
            if converted != text {
                let message = format!("`{}` is never {}", test.quote(value), test.quote(constant));
                let help = text::did_you_mean(&quote(&converted));
                self.warn(constant, Problem::ImpossibleComparison, message, help);
            }
        }
    }

    /// Reports a constant that `schema`, which describes `subject`, does not admit.
    fn constant(&mut self, schema: &Schema, subject: &str, id: Id) {
        let Some(constant) = self.rule.test.json(id) else {
            return;
        };
        let is_comparable = match schema.value_kind() {
            Kind::Integer | Kind::Number => constant.is_number(),
            Kind::IntOrString => true,
            _ => is_plain_text(schema),
        };
        // A zero is how Go says "unset", and rules test for it out of habit.
        if !is_comparable || constant == "" || constant == 0 {
            return;
        }
        let Ok(Some(objection)) = self.allowance.objection(schema, &constant) else {
            return;
        };
        let members = schema
            .members()
            .iter()
            .filter_map(|member| member.0.as_str());
        let nearest = constant
            .as_str()
            .and_then(|wrong| text::nearest_of(wrong, members));
        let message = format!("{subject} is never {}", show(&constant));
        let help = match nearest {
            Some(meant) => text::did_you_mean(&quote(meant)),
            None => format!("correct the constant, or the schema: {objection}"),
        };
        self.warn(id, Problem::ImpossibleComparison, message, help);
    }

    /// The left side decides how the server compares two lists.
    fn collections(&mut self, comparison: Comparison) {
        let test = &self.rule.test;
        let Some(schema) = test.schema(comparison.left) else {
            return;
        };
        let is_with_a_constant = test.literal(comparison.right).is_some()
            || test
                .items(comparison.right)
                .is_some_and(|items| items.is_empty());
        if is_with_a_constant {
            return;
        }
        if let Some(trouble) = troublesome_list(schema, self.allowance) {
            let message = format!(
                "the server can't compare {trouble}, so even two that are alike are not equal"
            );
            let help = "use `list_type = \"atomic\"` there, or compare the items' fields with `all` and `exists`";
            self.warn(comparison.id, Problem::UnreliableEquality, message, help);
        }
    }

    /// A match that is only a part of its rule may look for something inside a text on purpose.
    fn pattern(&mut self, id: Id, is_whole_rule: bool) {
        let Some(pattern) = self.rule.test.text(id) else {
            return;
        };
        let open_end = || patterns::open_end(pattern).filter(|_| is_whole_rule);
        if let Some(flaw) = patterns::flaw(pattern, self.allowance).or_else(open_end) {
            self.warn(id, flaw.problem, flaw.message, flaw.help);
        }
    }
}

/// Words for the first list in `schema` on which the server's `==` goes wrong.
fn troublesome_list(schema: &Schema, allowance: &mut Allowance) -> Option<String> {
    allowance.spend(1)?;
    let may_have_two = schema.max_items.is_none_or(|max| max > 1);
    let is_misspelt = |key: &&String| escape(key).is_some_and(|spelling| spelling != **key);
    if let Some(key) = schema.list_map_keys().iter().find(is_misspelt)
        && may_have_two
    {
        return Some(format!("lists with the key `{}`", quote(key)));
    }
    if schema.list_type() == "set"
        && let Some(items) = schema.items()
    {
        let kind = items.value_kind();
        if kind.is_object() || kind == Kind::Array {
            return Some("sets of objects or lists".to_owned());
        }
        if kind == Kind::String && !is_plain_text(items) {
            return Some(format!("sets of the format `{}`", items.format_name()));
        }
    }
    let fields = schema.fields().map(|(_, field)| field);
    let mut children = fields.chain(schema.items()).chain(schema.values());
    children.find_map(|child| troublesome_list(child, allowance))
}
