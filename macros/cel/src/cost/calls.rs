//! What each function costs, its arguments aside, and how large its result can be.

use crdsmith_rules::Kubernetes;

use super::estimator::Estimator;
use super::size::{NEW_LIST, Size, scale, scan, search, total};
use crate::library::Sig;
use crate::scalar::Scalar;
use crate::syntax::ast::{Call, Expr, Id};
use crate::types::{CIDR, FORMAT, IP, QUANTITY, SEMVER, Type, URL};

/// The first release that knows what it costs to compare two values of a library's type.
pub const LIBRARY_EQUALITY: Kubernetes = Kubernetes::v1(32);

/// The estimate for one signature of a call.
pub(super) struct Price {
    pub cost: u64,
    /// The result's size, if the server knows one.
    pub size: Option<Size>,
}

impl Price {
    fn sized(cost: u64, size: Size) -> Self {
        Self {
            cost,
            size: Some(size),
        }
    }

    fn sizeless(cost: u64) -> Self {
        Self { cost, size: None }
    }

    /// That of a list extension, which charges `factor` for each item of the list that it builds.
    fn of_new_list(factor: f64, size: Size) -> Self {
        Self::sized(total([scale(size.max, factor), 1, NEW_LIST]), size)
    }
}

impl Estimator<'_, '_> {
    /// The price of `call`, for the signature with `params` and arguments of these sizes.
    pub(super) fn price(&mut self, call: &Call, params: &[Sig], sizes: &[Option<Size>]) -> Price {
        let size_of = |arg: usize| sizes.get(arg).copied().flatten().unwrap_or(Size::UNKNOWN);
        let first = size_of(0);
        let second = size_of(1);
        let one_pass = scan(first.max);
        let two_passes = scale(first.max, 0.2);
        let knows_equality = self.program.kubernetes >= LIBRARY_EQUALITY;
        match (call.name.as_str(), params) {
            ("url", _) if !knows_equality => Price::sizeless(one_pass),
            ("url" | "lowerAscii" | "upperAscii" | "substring" | "trim", _) => {
                Price::sized(one_pass, first)
            }
            ("replace", _) => Price::sized(two_passes, replaced(first, second, size_of(2))),
            ("split", _) => {
                let most_parts = self.split_limit(call).unwrap_or(first.max);
                Price::sized(two_passes, Size::up_to(most_parts))
            }
            ("join", _) => {
                let separator = (params.len() == 2).then_some(second);
                let size = self.joined(call, first, separator);
                Price::sized(scan(size.max), size)
            }
            ("find" | "findAll", _) => {
                Price::sized(search(first.max, second.max), Size::up_to(first.max))
            }
            ("bytes", [Sig::Str]) => {
                let max = first.max.wrapping_mul(4);
                Price::sized(one_pass, Size { max, ..first })
            }
            ("string", [Sig::Bytes]) => {
                let min = first.min / 4;
                Price::sized(one_pass, Size { min, ..first })
            }
            ("strings.quote", _) => {
                let min = first.min.wrapping_add(2);
                let max = first.max.wrapping_mul(2).wrapping_add(2);
                Price::sized(one_pass, Size { min, max })
            }
            ("+", [Sig::List(_), _]) => Price::sized(1, first.plus(second)),
            ("+", [Sig::Str | Sig::Bytes, _]) => {
                let size = first.plus(second);
                Price::sized(scan(size.max), size)
            }
            ("==", _) => {
                let special = self.library_equality(call, self.own_size(call.args[1], sizes[1]));
                let special = special.filter(|_| knows_equality);
                Price::sizeless(special.unwrap_or(scan(first.max.min(second.max))))
            }
            ("slice", _) => {
                let start = self.count(call.args[1]).unwrap_or(0);
                let end = self.count(call.args[2]).unwrap_or(first.max);
                Price::of_new_list(1.0, Size::exactly(end.wrapping_sub(start)))
            }
            ("lists.range", _) => {
                let length = self.count(call.args[0]).unwrap_or(u64::MAX);
                Price::of_new_list(1.0, Size::exactly(length))
            }
            ("reverse", _) | ("flatten", [_]) => Price::of_new_list(1.0, first),
            ("flatten", _) => {
                let depth = self.count(call.args[1]).unwrap_or(u64::MAX);
                Price::of_new_list(depth as f64, first)
            }
            ("distinct" | "sort" | "@sortBy", [.., keys]) => {
                let has_texts = matches!(keys, Sig::List(Sig::Str | Sig::Bytes));
                let count = size_of(params.len() - 1);
                // The server takes the number of comparisons for the result's size too.
                Price::of_new_list(if has_texts { 2.1 } else { 2.0 }, count.times(count))
            }
            _ => Price::sizeless(self.cost_alone(call, params, first.max, second.max)),
        }
    }

    /// The cost of a function whose result has no size that the server knows.
    fn cost_alone(&mut self, call: &Call, params: &[Sig], first: u64, second: u64) -> u64 {
        let parses_second = params.get(1) == Some(&Sig::Str);
        let parsing = if parses_second { scan(second) } else { 0 };
        match (call.name.as_str(), params) {
            ("!=", _) | ("<" | "<=" | ">" | ">=", [Sig::Str | Sig::Bytes, _]) => {
                scan(first.min(second))
            }
            ("in", [_, Sig::List(_)]) => scale(second, 1.0),
            ("startsWith" | "endsWith", _) => scan(second),
            ("contains", _) => scan(first).saturating_mul(scan(second)),
            ("matches", _) if call.is_method => search(first, second),
            ("isSorted" | "sum" | "max" | "min" | "indexOf" | "lastIndexOf", _) => {
                self.traversal(call, first)
            }
            ("sets.contains" | "sets.intersects", _) => {
                scale(first.saturating_mul(second), 1.0).saturating_add(1)
            }
            ("sets.equivalent", _) => scale(first.saturating_mul(second), 2.0).saturating_add(1),
            ("format" | "cidr" | "isIP" | "isCIDR", _)
            | ("quantity" | "isQuantity" | "semver" | "isSemver", _)
            | ("ip", [Sig::Str]) => scan(first),
            ("ip.isCanonical", _) => scale(first, 0.2),
            ("containsIP", _) => parsing.saturating_add(4),
            ("containsCIDR", _) => parsing.saturating_add(7),
            ("validate", _) => scale(parsing, 32.0),
            ("check", _) => 350_000,
            ("fieldSelector" | "labelSelector", _) => {
                total([10, parsing, scale(scale(second, 0.5), 50.0)])
            }
            _ => 1,
        }
    }

    /// The cost of going through the receiver, a list or a string of this length.
    fn traversal(&mut self, call: &Call, length: u64) -> u64 {
        match self.item(call.args[0]) {
            Some((Type::String | Type::Bytes, item)) => {
                length.saturating_mul(scan(item.max).saturating_add(1))
            }
            Some(_) => length,
            None => scan(length),
        }
    }

    /// The most parts that `split` is asked for, if that is a literal.
    fn split_limit(&self, call: &Call) -> Option<u64> {
        Some(self.int_literal(*call.args.get(2)?)?.cast_unsigned())
    }

    /// The node's value, if it is a literal. A negative one counts as 0.
    fn count(&self, id: Id) -> Option<u64> {
        Some(self.int_literal(id)?.try_into().unwrap_or(0))
    }

    fn int_literal(&self, id: Id) -> Option<i64> {
        match self.program.ast[id].expr {
            Expr::Literal(Scalar::Int(value)) => Some(value),
            _ => None,
        }
    }

    /// The size of the text that `join` makes of `count` items.
    fn joined(&mut self, call: &Call, count: Size, separator: Option<Size>) -> Size {
        let items = match self.item(call.args[0]) {
            Some((_, item)) => count.times(item),
            None => Size::exactly(0),
        };
        match separator {
            Some(separator) => items.plus(separator.times(count.less_one())),
            None => items,
        }
    }

    /// The cost of `==`, if it is between two values of one library type.
    fn library_equality(&self, call: &Call, right_size: Option<Size>) -> Option<u64> {
        let left = self.program.type_of(call.args[0]);
        let right = self.program.type_of(call.args[1]);
        if left != right {
            return None;
        }
        match left {
            Type::Named(IP | CIDR | QUANTITY | SEMVER) => Some(1),
            Type::Named(FORMAT) => Some(scan(64)),
            Type::Named(URL) => Some(scan(right_size.map_or(1, |size| size.max))),
            _ => None,
        }
    }
}

/// The size of `text` with each `old` replaced by `new`.
fn replaced(text: Size, old: Size, new: Size) -> Size {
    Size {
        min: replaced_length(text.min, old.max, new.min, old.max <= new.min),
        max: replaced_length(text.max, old.min, new.max, new.max <= old.min),
    }
}

/// One bound of [`replaced`]. With `bound_holds`, replacing can't take the text past that bound.
fn replaced_length(text: u64, old: u64, new: u64, bound_holds: bool) -> u64 {
    if old == 0 {
        // An empty text is found before each character, and at the end.
        let inserted = text.saturating_add(1).saturating_mul(new);
        return inserted.saturating_add(text);
    }
    if bound_holds {
        return text;
    }
    let replacements = (text as f64 / old as f64).ceil() as u64;
    replacements.saturating_mul(new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replacing_grows_a_text_only_if_the_new_part_is_longer() {
        let most = |old, new| replaced(Size::up_to(10), Size::exactly(old), Size::exactly(new)).max;
        assert_eq!(most(3, 2), 10);
        assert_eq!(most(3, 5), 20);
        assert_eq!(most(0, 2), 32);
    }
}
