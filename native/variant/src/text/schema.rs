//! Prints a Variant's type as Spark's `schema_of_variant` does, where names ignore case.

use std::cmp::Ordering;

use super::print::append;
use crate::binary::{Array, KeyOrder, Metadata, Object, Value, Visitor, utf8, walk};
use crate::{Decimal, Result, Scalar};

#[derive(Debug, Clone, PartialEq)]
enum Type<'a> {
    Void,
    Named(&'static str),
    /// The digits before and after the point.
    Decimal(u8, u8),
    Array(Box<Type<'a>>),
    /// The fields are sorted in UTF-16 order, like Java's strings.
    Object(Vec<(&'a [u8], Type<'a>)>),
}

const BIGINT: Type<'_> = Type::Named("BIGINT");
const DOUBLE: Type<'_> = Type::Named("DOUBLE");
const BIGINT_DIGITS: u8 = 20;

/// Within each of these lists, two types merge to the later one.
const WIDENINGS: [[&str; 3]; 2] =
    [["BIGINT", "FLOAT", "DOUBLE"], ["DATE", "TIMESTAMP_NTZ", "TIMESTAMP"]];

/// The digits that a decimal needs before and after its point.
pub fn decimal_digits(value: Decimal) -> (u8, u8) {
    let value = value.without_trailing_zeros();
    let digits = value.unscaled.unsigned_abs().checked_ilog10().unwrap_or(0) as u8 + 1;
    (digits.saturating_sub(value.scale), value.scale)
}

pub fn write_schema(out: &mut Vec<u8>, metadata: &[u8], value: &[u8]) -> Result<()> {
    let root = Type::Array(Box::new(Type::Void));
    let mut inference = Inference { metadata: Metadata::new(metadata)?, open: vec![root] };
    walk(value, &mut inference)?;
    if let Some(Type::Array(found)) = inference.open.first() {
        found.print(out);
    }
    Ok(())
}

struct Inference<'a> {
    metadata: Metadata<'a>,
    /// A stack of the open containers. At the bottom is an extra array, whose element type receives
    /// the type of the whole value.
    open: Vec<Type<'a>>,
}

impl<'a> Inference<'a> {
    fn add(&mut self, found: Type<'a>) {
        match self.open.last_mut() {
            Some(Type::Array(element)) => element.merge(found),
            Some(Type::Object(fields)) => {
                if let Some((_, last)) = fields.last_mut() {
                    *last = found;
                }
            }
            _ => {}
        }
    }
}

impl<'a> Visitor<'a> for Inference<'a> {
    fn scalar(&mut self, bytes: &'a [u8]) -> Result<()> {
        self.add(Type::of(Value::scalar(bytes)?));
        Ok(())
    }

    fn open_object(&mut self, object: &Object<'a>) -> Result<()> {
        self.open.push(Type::Object(Vec::with_capacity(object.len())));
        Ok(())
    }

    fn open_array(&mut self, _: &Array<'a>) -> Result<()> {
        self.open.push(Type::Array(Box::new(Type::Void)));
        Ok(())
    }

    fn member(&mut self, _: usize, id: Option<usize>) -> Result<()> {
        if let (Some(id), Some(Type::Object(fields))) = (id, self.open.last_mut()) {
            fields.push((utf8(self.metadata.name(id)?)?, Type::Void));
        }
        Ok(())
    }

    fn close(&mut self, _: bool) -> Result<()> {
        if let Some(mut closed) = self.open.pop() {
            if let Type::Object(fields) = &mut closed {
                fields.sort_by(|a, b| KeyOrder::Utf16.compare(a.0, b.0));
            }
            self.add(closed);
        }
        Ok(())
    }
}

/// Compares names as Java's `equalsIgnoreCase` does.
fn is_alike(a: &[u8], b: &[u8]) -> bool {
    a.eq_ignore_ascii_case(b) || (!(a.is_ascii() && b.is_ascii()) && caseless(a) == caseless(b))
}

/// Returns a case-folded form, which is equal for all names that differ only in case.
pub fn caseless(name: &[u8]) -> String {
    let fold = |c: char| {
        let mut upper = c.to_uppercase();
        upper.next().filter(|_| upper.len() == 0).unwrap_or(c).to_lowercase().next().unwrap_or(c)
    };
    String::from_utf8_lossy(name).chars().map(fold).collect()
}

impl<'a> Type<'a> {
    fn of(scalar: Scalar<'_>) -> Self {
        Self::Named(match scalar {
            Scalar::Null => return Self::Void,
            Scalar::Decimal { value, .. } => {
                let (whole, scale) = decimal_digits(value);
                return Self::Decimal(whole, scale);
            }
            Scalar::Boolean(_) => "BOOLEAN",
            Scalar::Int { .. } => "BIGINT",
            Scalar::Float(_) => "FLOAT",
            Scalar::Double(_) => "DOUBLE",
            Scalar::Date(_) => "DATE",
            Scalar::Time(_) => "TIME",
            Scalar::Timestamp(timestamp) if timestamp.utc => "TIMESTAMP",
            Scalar::Timestamp(_) => "TIMESTAMP_NTZ",
            Scalar::String(_) => "STRING",
            Scalar::Binary(_) => "BINARY",
            Scalar::Uuid(_) => "UUID",
        })
    }

    fn wider(a: &'static str, b: &'static str) -> Option<&'static str> {
        let listed = WIDENINGS.iter().find(|list| list.contains(&a) && list.contains(&b));
        listed.map_or((a == b).then_some(a), |list| {
            list.iter().copied().rfind(|name| [a, b].contains(name))
        })
    }

    /// Whether Spark's general type coercion finds a common type for the two. Only that rule
    /// ignores the case of names.
    fn is_close_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Void, _) | (_, Self::Void) => true,
            (Self::Named(a), Self::Named(b)) => Self::wider(a, b).is_some(),
            (Self::Decimal(whole, _), integer) | (integer, Self::Decimal(whole, _))
                if *integer == BIGINT =>
            {
                *whole >= BIGINT_DIGITS
            }
            (Self::Array(a), Self::Array(b)) => a.is_close_to(b),
            (Self::Object(a), Self::Object(b)) => Self::are_close(a, b),
            _ => self == other,
        }
    }

    fn are_close(a: &[(&[u8], Self)], b: &[(&[u8], Self)]) -> bool {
        a.len() == b.len()
            && a.iter().zip(b).all(|(a, b)| is_alike(a.0, b.0) && a.1.is_close_to(&b.1))
    }

    fn merge(&mut self, other: Self) {
        let decimal = |whole: u8, scale: u8| {
            if whole + scale > Decimal::MAX_DIGITS { DOUBLE } else { Self::Decimal(whole, scale) }
        };
        *self = match (&mut *self, other) {
            (_, Self::Void) => return,
            (Self::Void, other) => other,
            (Self::Named(a), Self::Named(b)) => Self::Named(Self::wider(a, b).unwrap_or("VARIANT")),
            (Self::Decimal(a, b), Self::Decimal(whole, scale)) => {
                decimal(whole.max(*a), scale.max(*b))
            }
            (&mut Self::Decimal(whole, scale), Self::Named(name))
            | (&mut Self::Named(name), Self::Decimal(whole, scale)) => match name {
                "BIGINT" => decimal(whole.max(BIGINT_DIGITS), scale),
                "FLOAT" | "DOUBLE" => DOUBLE,
                _ => Self::Named("VARIANT"),
            },
            (Self::Array(own), Self::Array(other)) => return own.merge(*other),
            (Self::Object(own), Self::Object(others)) => return Self::merge_fields(own, others),
            _ => Self::Named("VARIANT"),
        }
    }

    fn merge_fields(own: &mut Vec<(&'a [u8], Self)>, others: Vec<(&'a [u8], Self)>) {
        let has_same_names = own.iter().map(|field| field.0).eq(others.iter().map(|field| field.0));
        if has_same_names || Self::are_close(own, &others) {
            return own.iter_mut().zip(others).for_each(|(own, other)| own.1.merge(other.1));
        }
        let mut earlier = std::mem::take(own).into_iter().peekable();
        for (name, other) in others {
            let order = |field: &(&[u8], Self)| KeyOrder::Utf16.compare(field.0, name);
            own.extend(std::iter::from_fn(|| {
                earlier.next_if(|field| order(field) == Ordering::Less)
            }));
            let mut field = earlier.next_if(|field| field.0 == name).unwrap_or((name, Self::Void));
            field.1.merge(other);
            own.push(field);
        }
        own.extend(earlier);
    }

    fn print(&self, out: &mut Vec<u8>) {
        match self {
            Self::Void => out.extend_from_slice(b"VOID"),
            Self::Named(name) => out.extend_from_slice(name.as_bytes()),
            Self::Decimal(whole, scale) => {
                append(out, format_args!("DECIMAL({},{scale})", whole + scale))
            }
            Self::Array(element) => {
                out.extend_from_slice(b"ARRAY<");
                element.print(out);
                out.push(b'>');
            }
            Self::Object(fields) => {
                out.extend_from_slice(b"OBJECT<");
                for (index, (name, field)) in fields.iter().enumerate() {
                    out.extend_from_slice(if index > 0 { b", " } else { b"" });
                    print_name(out, name);
                    out.extend_from_slice(b": ");
                    field.print(out);
                }
                out.push(b'>');
            }
        }
    }
}

fn print_name(out: &mut Vec<u8>, name: &[u8]) {
    let is_bare = name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    if is_bare {
        return out.extend_from_slice(name);
    }
    out.push(b'`');
    for part in name.split_inclusive(|byte| *byte == b'`') {
        out.extend_from_slice(part);
        out.extend(part.last().filter(|last| **last == b'`'));
    }
    out.push(b'`');
}
