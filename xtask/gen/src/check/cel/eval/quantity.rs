//! Kubernetes' quantities, such as `500m` and `1.5Gi`.

use std::cmp::Ordering;

use super::{Fault, Outcome, Value, error, no_overload};

#[derive(Clone, Copy, Debug)]
pub(in crate::check::cel) struct Quantity {
    /// The value in billionths, unless it is too large for us.
    nanos: Option<i128>,
    /// The server holds most quantities as an `i64` times this power of ten. Only those can be integers to it.
    scale: Option<i32>,
    /// It is the result of `add` or `sub`.
    computed: bool,
}

pub(super) fn call(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    Ok(Some(match (name, args) {
        ("isQuantity", [text]) => Quantity::parse(text.str()?).is_some().into(),
        ("quantity", [text]) => match Quantity::parse(text.str()?) {
            Some(quantity) => Value::Quantity(quantity.into()),
            None => return error(format!("`{}` is not a quantity", text.str()?)),
        },
        ("sign", [Value::Quantity(this)]) => (this.nanos()?.signum() as i64).into(),
        ("isInteger", [Value::Quantity(this)]) => this.integer().is_some().into(),
        ("asInteger", [Value::Quantity(this)]) => this
            .integer()
            .map_or_else(|| error("cannot convert value to integer"), Ok)?
            .into(),
        ("asApproximateFloat", [Value::Quantity(this)]) => this.approximate()?.into(),
        ("add" | "sub", [Value::Quantity(this), other]) => {
            let other = match other {
                Value::Quantity(other) => **other,
                _ => Quantity {
                    nanos: shift(other.int()?.into(), 9),
                    scale: Some(0),
                    computed: false,
                },
            };
            Value::Quantity(this.plus(other, if name == "add" { 1 } else { -1 })?.into())
        }
        (_, [Value::Quantity(a), Value::Quantity(b)]) => {
            return Ok(comparison(name, a.nanos()?.cmp(&b.nanos()?)));
        }
        _ => return Ok(None),
    }))
}

/// The result of a comparing method that quantities and versions share.
pub(super) fn comparison(name: &str, order: Ordering) -> Option<Value> {
    match name {
        "isLessThan" => Some(order.is_lt().into()),
        "isGreaterThan" => Some(order.is_gt().into()),
        "compareTo" => Some((order as i64).into()),
        _ => None,
    }
}

/// `value` times ten to the `power`, rounded up.
fn shift(value: i128, power: i32) -> Option<i128> {
    match 10_i128.checked_pow(power.unsigned_abs()) {
        _ if value == 0 => Some(0),
        factor if power >= 0 => value.checked_mul(factor?),
        Some(factor) => Some(value / factor + i128::from(value % factor > 0)),
        None => Some(1),
    }
}

/// The powers of ten and of two that a suffix stands for.
fn powers(suffix: &str) -> Option<(i32, u32)> {
    if let Some(at) = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]
        .iter()
        .position(|known| *known == suffix)
    {
        return Some((3 * at as i32 - 9, 0));
    }
    match ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]
        .iter()
        .position(|known| *known == suffix)
    {
        Some(at) => Some((0, 10 * at as u32 + 10)),
        None => Some((
            suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as i32,
            0,
        )),
    }
}

impl Quantity {
    fn parse(text: &str) -> Option<Self> {
        fn digits(text: &str) -> (&str, &str) {
            text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
        }
        let (written, rest) = digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
        let (tens, twos) = powers(suffix)?;
        let whole = written.trim_start_matches('0');
        let length = whole.len().max(1) + fraction.len();
        let scale = tens.saturating_sub(fraction.len().try_into().ok()?);
        let short = if twos == 0 {
            length <= 18
        } else {
            fraction.is_empty() && length + twos as usize * 3 / 10 <= 14
        };
        let compact = short && scale >= -9;
        if text.is_empty() || !compact && written.is_empty() && fraction.is_empty() {
            return None;
        }
        let size = format!("0{whole}{fraction}")
            .parse::<i128>()
            .ok()
            .and_then(|digits| digits.checked_mul(1 << twos));
        let cap = if twos == 0 {
            i128::MAX
        } else {
            i128::from(i64::MAX) * 1_000_000_000
        };
        let nanos = size
            .and_then(|size| shift(size, scale.saturating_add(9)))
            .map(|nanos| nanos.min(cap));
        let sign = if text.starts_with('-') { -1 } else { 1 };
        Some(Self {
            nanos: nanos.map(|nanos| sign * nanos),
            scale: compact.then_some(scale),
            computed: false,
        })
    }

    fn nanos(&self) -> Outcome<i128> {
        self.nanos
            .ok_or_else(|| Fault::Unsupported("a quantity has more than 29 digits".to_owned()))
    }

    /// The `i64` that the server would hold for this value at `scale`.
    fn units(&self, scale: i32) -> Option<i64> {
        shift(self.nanos?, scale.saturating_add(9).saturating_neg())?
            .try_into()
            .ok()
    }

    fn integer(&self) -> Option<i64> {
        self.scale.filter(|scale| *scale >= 0).and(self.units(0))
    }

    fn approximate(&self) -> Outcome<f64> {
        let nanos = self.nanos()?;
        Ok(
            match self.scale.and_then(|scale| {
                Some((
                    self.units(scale)?,
                    format!("1e{scale}").parse::<f64>().ok()?,
                ))
            }) {
                Some((units, unit)) => units as f64 * unit,
                None => nanos as f64 * 1e-9,
            },
        )
    }

    fn plus(self, other: Self, sign: i128) -> Outcome<Self> {
        let (a, b) = (self.nanos()?, sign * other.nanos()?);
        let sum = Self {
            nanos: a.checked_add(b),
            scale: None,
            computed: true,
        };
        let scale = self
            .scale
            .zip(other.scale)
            .and_then(|(own, theirs)| match (a, b) {
                (_, 0) => Some(own),
                (0, _) => Some(theirs),
                _ => Some(own.min(theirs))
                    .filter(|scale| [self, other, sum].iter().all(|q| q.units(*scale).is_some())),
            });
        Ok(Self { scale, ..sum })
    }

    /// The server fails when the result of `add` or `sub` is on the right of `==`.
    pub(super) fn equals(&self, other: &Self) -> Outcome<bool> {
        if other.computed {
            no_overload()
        } else {
            Ok(self.nanos()? == other.nanos()?)
        }
    }
}
