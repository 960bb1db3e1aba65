//! What each function costs, its arguments aside, and how large its result can be.

use super::paths::Part;
use super::{Coster, Size};
use crate::Type;
use crate::ast::{Call, Expr, Id};
use crate::library::{CIDR, FORMAT, IP, QUANTITY, SEMVER, Sig, URL};
use crate::scalar::Scalar;

fn scale(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

/// The cost of going through a string once.
fn scan(size: u64) -> u64 {
    scale(size, 0.1)
}

fn search(text: u64, pattern: u64) -> u64 {
    scan(text.saturating_add(1)).saturating_mul(scale(pattern, 0.25))
}

/// The size of `text` with each `old` replaced by `new`.
fn replaced(text: Size, old: Size, new: Size) -> Size {
    let bound = |text: u64, old: u64, new: u64, unchanged: bool| match old {
        0 => text
            .saturating_add(1)
            .saturating_mul(new)
            .saturating_add(text),
        _ if unchanged => text,
        _ => ((text as f64 / old as f64).ceil() as u64).saturating_mul(new),
    };
    Size {
        min: bound(text.min, old.max, new.min, old.max <= new.min),
        max: bound(text.max, old.min, new.max, new.max <= old.min),
    }
}

impl Coster<'_, '_> {
    /// The cost and the result's size of `call`, for the signature with `params` and arguments of these sizes.
    pub(super) fn estimate(
        &mut self,
        call: &Call,
        params: &[Sig],
        sizes: &[Option<Size>],
    ) -> (u64, Option<Size>) {
        let [first, second, third] =
            [0, 1, 2].map(|at| sizes.get(at).copied().flatten().unwrap_or(Size::UNKNOWN));
        let (cost, size) = match (call.name.as_str(), params) {
            ("url" | "lowerAscii" | "upperAscii" | "substring" | "trim", _) => {
                (scan(first.max), first)
            }
            ("replace", _) => (scale(first.max, 0.2), replaced(first, second, third)),
            ("split", _) => match call.args.get(2).map(|limit| &self.program.ast[*limit].expr) {
                Some(Expr::Literal(Scalar::Int(limit))) => {
                    (scale(first.max, 0.2), Size::up_to(limit.cast_unsigned()))
                }
                _ => (scale(first.max, 0.2), Size::up_to(first.max)),
            },
            ("join", _) => {
                let items = self
                    .item(call.args[0])
                    .map_or(Size::exactly(0), |(_, item)| first.times(item));
                let gaps = Size {
                    min: first.min.saturating_sub(1),
                    max: first.max.saturating_sub(1),
                };
                let size = if params.len() == 2 {
                    items.plus(second.times(gaps))
                } else {
                    items
                };
                (scan(size.max), size)
            }
            ("find" | "findAll", _) => (search(first.max, second.max), Size::up_to(first.max)),
            ("bytes", [Sig::Str]) => (
                scan(first.max),
                Size {
                    max: first.max.wrapping_mul(4),
                    ..first
                },
            ),
            ("string", [Sig::Bytes]) => (
                scan(first.max),
                Size {
                    min: first.min / 4,
                    ..first
                },
            ),
            ("strings.quote", _) => (
                scan(first.max),
                Size {
                    min: first.min.wrapping_add(2),
                    max: first.max.wrapping_mul(2).wrapping_add(2),
                },
            ),
            ("+", [Sig::List(_), _]) => (1, first.plus(second)),
            ("+", [Sig::Str | Sig::Bytes, _]) => (scan(first.plus(second).max), first.plus(second)),
            ("==", _) => {
                return (
                    self.equality(call, sizes[1])
                        .unwrap_or(scan(first.max.min(second.max))),
                    None,
                );
            }
            _ => return (self.cost_alone(call, params, first.max, second.max), None),
        };
        (cost, Some(size))
    }

    /// The cost of a function whose result has no size that the server knows.
    fn cost_alone(&mut self, call: &Call, params: &[Sig], first: u64, second: u64) -> u64 {
        let parsing = if params.get(1) == Some(&Sig::Str) {
            scan(second)
        } else {
            0
        };
        match (call.name.as_str(), params) {
            ("!=", _) | ("<" | "<=" | ">" | ">=", [Sig::Str | Sig::Bytes, _]) => {
                scan(first.min(second))
            }
            ("in", [_, Sig::List(_)]) => scale(second, 1.0),
            ("startsWith" | "endsWith", _) => scan(second),
            ("contains", _) => scan(first).saturating_mul(scan(second)),
            ("matches", _) if call.method => search(first, second),
            ("isSorted" | "sum" | "max" | "min" | "indexOf" | "lastIndexOf", _) => {
                match self.item(call.args[0]) {
                    Some((Type::String | Type::Bytes, item)) => {
                        first.saturating_mul(scan(item.max).saturating_add(1))
                    }
                    Some(_) => first,
                    None => scan(first),
                }
            }
            ("sets.contains" | "sets.intersects", _) => {
                scale(first.saturating_mul(second), 1.0).saturating_add(1)
            }
            ("sets.equivalent", _) => scale(first.saturating_mul(second), 2.0).saturating_add(1),
            (
                "format" | "cidr" | "isIP" | "isCIDR" | "quantity" | "isQuantity" | "semver"
                | "isSemver",
                _,
            )
            | ("ip", [Sig::Str]) => scan(first),
            ("ip.isCanonical", _) => scale(first, 0.2),
            ("containsIP", _) => parsing.saturating_add(4),
            ("containsCIDR", _) => parsing.saturating_add(7),
            ("validate", _) => scale(parsing, 32.0),
            ("check", _) => 350_000,
            ("fieldSelector" | "labelSelector", _) => {
                super::total([10, parsing, scale(scale(second, 0.5), 50.0)])
            }
            _ => 1,
        }
    }

    /// The type and size of the items of `list`, unless its type is `dyn` or `string`.
    fn item(&mut self, list: Id) -> Option<(Type, Size)> {
        let item = self.program.type_of(list).params().first()?.clone();
        Some((
            item,
            self.size_at(self.facts[list].path, Some(Part::Element))
                .unwrap_or(Size::UNKNOWN),
        ))
    }

    /// The cost of `==` between two values of one library type.
    fn equality(&self, call: &Call, right: Option<Size>) -> Option<u64> {
        match (
            self.program.type_of(call.args[0]),
            self.program.type_of(call.args[1]),
        ) {
            (left, right) if left != right => None,
            (Type::Named(IP | CIDR | QUANTITY | SEMVER), _) => Some(1),
            (Type::Named(FORMAT), _) => Some(scan(64)),
            (Type::Named(URL), _) => Some(scan(right.map_or(1, |size| size.max))),
            _ => None,
        }
    }
}
