//! The primitive values of a Variant, and their order.

use std::cmp::Ordering;

/// A primitive Variant value. `bytes` is the width that a number is encoded in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scalar<'a> {
    Null,
    Boolean(bool),
    Int {
        value: i64,
        bytes: u8,
    },
    Decimal {
        value: Decimal,
        bytes: u8,
    },
    Float(f32),
    Double(f64),
    Date(i32),
    /// Microseconds since midnight.
    Time(i64),
    Timestamp(Timestamp),
    /// The bytes are not checked to be UTF-8 until they are validated or handed out as text.
    String(&'a [u8]),
    Binary(&'a [u8]),
    Uuid(&'a [u8; 16]),
}

impl Scalar<'_> {
    /// An integer in the fewest bytes that hold it.
    #[inline]
    pub fn int(value: i64) -> Self {
        let magnitude = value ^ (value >> 63);
        let bytes = 1
            + u8::from(magnitude > 0x7f)
            + 2 * u8::from(magnitude > 0x7fff)
            + 4 * u8::from(magnitude > 0x7fff_ffff);
        Self::Int { value, bytes }
    }

    /// A decimal in the width that the specification gives to `precision`.
    #[inline]
    pub fn decimal(value: Decimal, precision: u8) -> Self {
        let bytes = match precision.max(value.scale) {
            0..=9 => 4,
            10..=18 => 8,
            _ => 16,
        };
        Self::Decimal { value, bytes }
    }

    /// Returns an integer or a decimal as a decimal. The two form one class, the exact numbers.
    #[inline]
    pub fn exact(&self) -> Option<Decimal> {
        match *self {
            Self::Int { value, .. } => Some(Decimal::new(value.into(), 0)),
            Self::Decimal { value, .. } => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub fn is_time_or_nanos(&self) -> bool {
        matches!(self, Self::Time(_) | Self::Timestamp(Timestamp { nanos: true, .. }))
    }

    /// Orders two values of one class as Spark does: NaN above everything, and -0 equal to 0.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let floats = |a: f64, b: f64| a.partial_cmp(&b).unwrap_or(a.is_nan().cmp(&b.is_nan()));
        Some(match (*self, *other) {
            (Self::Int { value: a, .. }, Self::Int { value: b, .. }) => a.cmp(&b),
            (Self::String(a) | Self::Binary(a), Self::String(b) | Self::Binary(b)) => a.cmp(b),
            (Self::Boolean(a), Self::Boolean(b)) => a.cmp(&b),
            (Self::Float(a), Self::Float(b)) => floats(a.into(), b.into()),
            (Self::Double(a), Self::Double(b)) => floats(a, b),
            (Self::Date(a), Self::Date(b)) => a.cmp(&b),
            (Self::Time(a), Self::Time(b)) => a.cmp(&b),
            (Self::Timestamp(a), Self::Timestamp(b)) if a.utc == b.utc => {
                a.as_nanos().cmp(&b.as_nanos())
            }
            (Self::Uuid(a), Self::Uuid(b)) => a.cmp(b),
            _ => self.exact()?.compare(other.exact()?),
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Timestamp {
    pub ticks: i64,
    /// Whether a tick is a nanosecond, and not a microsecond.
    pub nanos: bool,
    /// Whether it is an instant, and not a wall-clock reading.
    pub utc: bool,
}

impl Timestamp {
    pub fn as_nanos(self) -> i128 {
        i128::from(self.ticks) * if self.nanos { 1 } else { 1000 }
    }
}

/// A decimal with at most 38 digits and a scale of at most 38.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Decimal {
    pub unscaled: i128,
    pub scale: u8,
}

const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < 39 {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

impl Decimal {
    pub const MAX_DIGITS: u8 = 38;

    #[inline]
    pub fn new(unscaled: i128, scale: u8) -> Self {
        Self { unscaled, scale }
    }

    #[inline]
    pub fn power_of_ten(exponent: u8) -> i128 {
        POWERS_OF_TEN[usize::from(exponent.min(Self::MAX_DIGITS))]
    }

    #[inline]
    pub fn fits(unscaled: i128, precision: u8) -> bool {
        unscaled.unsigned_abs() < Self::power_of_ten(precision).unsigned_abs()
    }

    /// Whether the specification asks for a wider encoding than `bytes`.
    #[inline]
    pub fn needs_more_than(self, bytes: u8) -> bool {
        let precision = match bytes {
            4 => 9,
            8 => 18,
            _ => Self::MAX_DIGITS,
        };
        self.scale > precision || !Self::fits(self.unscaled, precision)
    }

    pub fn digits(self) -> u8 {
        self.unscaled.unsigned_abs().checked_ilog10().unwrap_or(0) as u8 + 1
    }

    /// The unscaled value at another scale, if nothing is lost.
    #[inline]
    pub fn rescale(self, scale: u8) -> Option<i128> {
        match scale.cmp(&self.scale) {
            Ordering::Equal => Some(self.unscaled),
            Ordering::Greater => self.unscaled.checked_mul(Self::power_of_ten(scale - self.scale)),
            Ordering::Less => {
                let divisor = Self::power_of_ten(self.scale - scale);
                (self.unscaled % divisor == 0).then(|| self.unscaled / divisor)
            }
        }
    }

    /// The unscaled value at another scale, with halves rounded away from zero.
    pub fn round(self, scale: u8) -> Option<i128> {
        if scale >= self.scale {
            return self.rescale(scale);
        }
        let divisor = Self::power_of_ten(self.scale - scale);
        let up = (self.unscaled % divisor).abs() >= divisor / 2;
        Some(self.unscaled / divisor + if up { self.unscaled.signum() } else { 0 })
    }

    pub fn truncate(self) -> i128 {
        self.unscaled / Self::power_of_ten(self.scale)
    }

    pub fn without_trailing_zeros(mut self) -> Self {
        while self.scale > 0 && self.unscaled % 10 == 0 {
            self = Self::new(self.unscaled / 10, self.scale - 1);
        }
        self
    }

    fn compare(self, other: Self) -> Ordering {
        let scale = self.scale.max(other.scale);
        match (self.rescale(scale), other.rescale(scale)) {
            (Some(a), Some(b)) => a.cmp(&b),
            // A number that overflows at the common scale is the further from zero, so its sign
            // decides.
            (None, _) => self.unscaled.cmp(&0),
            (_, None) => 0.cmp(&other.unscaled),
        }
    }
}
