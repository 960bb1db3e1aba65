//! Kubernetes' quantities, such as `500m` and `1.5Gi`.
//!
//! The server holds a quantity in one of two forms: compact, as an `i64` times a power of ten, or
//! as a big decimal. Rules can tell them apart, so a quantity here knows which it would have.

use crate::error::{Outcome, RuntimeError, no_overload};

/// From `1e-9` up, each a thousand times the one before.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// From 1024 up, each 1024 times the one before.
const BINARY_SUFFIXES: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// The most that a quantity with a binary suffix can be, in billionths.
const MAX_BINARY: i128 = i64::MAX as i128 * 1_000_000_000;

/// An amount of a resource.
#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    /// The value in billionths, unless it is too large for us.
    nanos: Option<i128>,
    /// The power of ten of its compact form, if it has that. Only then can it be an integer.
    scale: Option<i32>,
    /// It is the result of `add` or `sub`.
    computed: bool,
}

/// The powers of ten and of two that a suffix stands for.
struct Suffix {
    tens: i32,
    twos: u32,
}

impl Suffix {
    fn parse(text: &str) -> Option<Self> {
        if let Some(rank) = DECIMAL_SUFFIXES.iter().position(|known| *known == text) {
            let tens = 3 * rank as i32 - 9;
            return Some(Self { tens, twos: 0 });
        }
        if let Some(rank) = BINARY_SUFFIXES.iter().position(|known| *known == text) {
            let twos = 10 * (rank as u32 + 1);
            return Some(Self { tens: 0, twos });
        }
        let exponent: i64 = text.strip_prefix(['e', 'E'])?.parse().ok()?;
        Some(Self {
            tens: exponent as i32,
            twos: 0,
        })
    }

    /// Whether the server expects these digits, times this suffix, to fit an `i64`.
    fn has_room_for(&self, whole: &str, fraction: &str) -> bool {
        let digits = whole.len().max(1) + fraction.len();
        if self.twos == 0 {
            return digits <= 18;
        }
        let suffix_digits = self.twos as usize * 3 / 10;
        fraction.is_empty() && digits + suffix_digits <= 14
    }

    /// The billionths in `digits` times ten to the `scale` times this suffix's power of two.
    fn nanos(&self, digits: &str, scale: i32) -> Option<i128> {
        let units = digits.parse::<i128>().ok()?.checked_mul(1 << self.twos)?;
        let nanos = shift(units, scale.saturating_add(9))?;
        Some(if self.twos == 0 {
            nanos
        } else {
            nanos.min(MAX_BINARY)
        })
    }
}

impl Quantity {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (padded_whole, after_whole) = split_digits(unsigned);
        let (fraction, suffix) = match after_whole.strip_prefix('.') {
            Some(after_point) => split_digits(after_point),
            None => ("", after_whole),
        };
        let suffix = Suffix::parse(suffix)?;
        let whole = padded_whole.trim_start_matches('0');
        let scale = suffix.tens.saturating_sub(fraction.len().try_into().ok()?);
        let is_compact = suffix.has_room_for(whole, fraction) && scale >= -9;
        // In the compact form, the server reads no digits at all as zero.
        let has_digits = !padded_whole.is_empty() || !fraction.is_empty();
        if text.is_empty() || !(is_compact || has_digits) {
            return None;
        }
        let magnitude = suffix.nanos(&format!("0{whole}{fraction}"), scale);
        let sign = if text.starts_with('-') { -1 } else { 1 };
        Some(Self {
            nanos: magnitude.map(|nanos| sign * nanos),
            scale: is_compact.then_some(scale),
            computed: false,
        })
    }

    pub(crate) fn from_integer(value: i64) -> Self {
        Self {
            nanos: shift(value.into(), 9),
            scale: Some(0),
            computed: false,
        }
    }

    pub(crate) fn nanos(&self) -> Outcome<i128> {
        let too_large =
            || RuntimeError::Unsupported("a quantity has more than 29 digits".to_owned());
        self.nanos.ok_or_else(too_large)
    }

    /// The `i64` that the server would hold for this value at `scale`.
    fn units(&self, scale: i32) -> Option<i64> {
        let power = scale.saturating_add(9).saturating_neg();
        shift(self.nanos?, power)?.try_into().ok()
    }

    pub(crate) fn integer(&self) -> Option<i64> {
        if self.scale? < 0 {
            return None;
        }
        self.units(0)
    }

    /// The value as a double, with the server's rounding for each form.
    pub(crate) fn approximate(&self) -> Outcome<f64> {
        let nanos = self.nanos()?;
        if let Some(scale) = self.scale
            && let Some(units) = self.units(scale)
            && let Ok(unit) = format!("1e{scale}").parse::<f64>()
        {
            return Ok(units as f64 * unit);
        }
        Ok(nanos as f64 * 1e-9)
    }

    /// This plus `other` times `sign`.
    pub(crate) fn plus(self, other: Self, sign: i128) -> Outcome<Self> {
        let nanos = self.nanos()?.checked_add(sign * other.nanos()?);
        let mut sum = Self {
            nanos,
            scale: None,
            computed: true,
        };
        sum.scale = scale_of_sum(self, other, sum);
        Ok(sum)
    }

    /// The server fails when the result of `add` or `sub` is on the right of `==`.
    pub(crate) fn equals(&self, other: &Self) -> Outcome<bool> {
        if other.computed {
            return Err(no_overload());
        }
        Ok(self.nanos()? == other.nanos()?)
    }
}

/// A sum stays compact if both terms are, and all three fit an `i64` at the finer scale.
fn scale_of_sum(left: Quantity, right: Quantity, sum: Quantity) -> Option<i32> {
    let left_scale = left.scale?;
    let right_scale = right.scale?;
    if right.nanos == Some(0) {
        return Some(left_scale);
    }
    if left.nanos == Some(0) {
        return Some(right_scale);
    }
    let scale = left_scale.min(right_scale);
    let fits = |quantity: &Quantity| quantity.units(scale).is_some();
    [left, right, sum].iter().all(fits).then_some(scale)
}

/// The digits that `text` starts with, and what follows.
fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// `value` times ten to the `power`, rounded up.
fn shift(value: i128, power: i32) -> Option<i128> {
    if value == 0 {
        return Some(0);
    }
    let factor = 10_i128.checked_pow(power.unsigned_abs());
    if power >= 0 {
        return value.checked_mul(factor?);
    }
    match factor {
        Some(factor) => Some(value / factor + i128::from(value % factor > 0)),
        None => Some(1),
    }
}
