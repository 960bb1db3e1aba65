//! `+`, `-`, `*`, `/` and `%` on scalars. Overflow is an error.

use crate::error::{Outcome, failure, no_overload};
use crdsmith_cel::scalar::Scalar::{self, Bytes, Double, Duration, Int, Uint};
use crdsmith_cel::time::Timestamp;

pub(super) fn negate(value: &Scalar) -> Outcome<Scalar> {
    match value {
        Double(value) => Ok(Double(-value)),
        Duration(nanos) => whole("-", 0, *nanos).map(Duration),
        Int(value) => whole("-", 0, *value).map(Int),
        _ => Err(no_overload()),
    }
}

pub(super) fn apply(operator: &str, a: &Scalar, b: &Scalar) -> Outcome<Scalar> {
    Ok(match (operator, a, b) {
        (_, Int(a), Int(b)) => Int(whole(operator, *a, *b)?),
        (_, Uint(a), Uint(b)) => Uint(whole(operator, *a, *b)?),
        ("+", Double(a), Double(b)) => Double(a + b),
        ("-", Double(a), Double(b)) => Double(a - b),
        ("*", Double(a), Double(b)) => Double(a * b),
        ("/", Double(a), Double(b)) => Double(a / b),
        ("+", Scalar::String(a), Scalar::String(b)) => Scalar::String([&**a, b].concat().into()),
        ("+", Bytes(a), Bytes(b)) => Bytes([&**a, b].concat().into()),
        ("+" | "-", Duration(a), Duration(b)) => Duration(whole(operator, *a, *b)?),
        ("-", Scalar::Timestamp(a), Scalar::Timestamp(b)) => {
            Duration(whole(operator, a.nanos, b.nanos)?)
        }
        ("+" | "-", Scalar::Timestamp(time), Duration(by))
        | ("+", Duration(by), Scalar::Timestamp(time)) => {
            let moved = Timestamp::new(whole(operator, time.nanos, *by)?, time.offset);
            Scalar::Timestamp(moved.ok_or_else(|| failure("timestamp overflow"))?)
        }
        _ => return Err(no_overload()),
    })
}

/// Computes in 128 bits, and checks that the result fits a `T`.
fn whole<T: TryFrom<i128>>(operator: &str, a: impl Into<i128>, b: impl Into<i128>) -> Outcome<T> {
    let a = a.into();
    let b = b.into();
    let overflow = || failure("integer overflow");
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a.checked_mul(b).ok_or_else(overflow)?,
        "/" => a
            .checked_div(b)
            .ok_or_else(|| failure("division by zero"))?,
        _ => {
            let quotient = a.checked_div(b).ok_or_else(|| failure("modulus by zero"))?;
            // The remainder overflows wherever the quotient does.
            T::try_from(quotient).map_err(|_| overflow())?;
            a % b
        }
    };
    T::try_from(result).map_err(|_| overflow())
}
