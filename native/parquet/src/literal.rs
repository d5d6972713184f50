//! Single values in filters, constants and bounds.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use varve_variant::Scalar;
use varve_variant::binary::{Value, encode};
use varve_variant::text::{Locale, abbreviate, print};

/// A scalar that owns its bytes. In JSON it is its Variant encoding, in base64.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Literal(Vec<u8>);

impl Literal {
    /// Encodes a scalar. Numbers get their widest encoding, so that a host needs to decode only
    /// those.
    pub fn new(scalar: Scalar<'_>) -> Self {
        let mut bytes = Vec::new();
        let widest = match scalar {
            Scalar::Int { value, .. } => Scalar::Int { value, bytes: 8 },
            Scalar::Decimal { value, .. } => Scalar::Decimal { value, bytes: 16 },
            other => other,
        };
        encode::scalar(&mut bytes, widest);
        Self(bytes)
    }

    #[inline]
    pub fn get(&self) -> Scalar<'_> {
        match Value::decode(&self.0) {
            Ok(Value::Scalar(scalar)) => scalar,
            _ => Scalar::Null,
        }
    }
}

/// A scalar as text for an error message.
pub fn describe(scalar: Scalar<'_>) -> String {
    let mut text = Vec::new();
    print::scalar(&mut text, scalar, &Locale::default());
    let text = abbreviate(&String::from_utf8_lossy(&text));
    if matches!(scalar, Scalar::String(_) | Scalar::Binary(_)) { format!("{text:?}") } else { text }
}

impl TryFrom<String> for Literal {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = BASE64_STANDARD.decode(text).unwrap_or_default();
        match Value::decode(&bytes) {
            Ok(Value::Scalar(_)) => Ok(Self(bytes)),
            _ => Err("a literal is not a Variant primitive in base64"),
        }
    }
}

impl From<Literal> for String {
    fn from(literal: Literal) -> Self {
        BASE64_STANDARD.encode(literal.0)
    }
}
