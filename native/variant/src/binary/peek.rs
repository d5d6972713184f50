//! Reads the commonest scalars with fewer branches than [`super::Value::decode`] takes. `None`
//! only means that the value has to be decoded in full.

use super::{basic, primitive};

#[inline(always)]
pub fn integer(bytes: &[u8]) -> Option<i64> {
    let [header, payload @ ..] = *bytes.first_chunk::<9>()?;
    // `size` is 0 to 3 for INT8 to INT64. The rotation moves the basic type to the top bits, so any
    // value that is no primitive gets a larger one.
    let size = header.rotate_right(2).wrapping_sub(primitive::INT8);
    let spare_bits = 64 - (8u32 << (size & 3));
    (size < 4).then(|| i64::from_le_bytes(payload) << spare_bits >> spare_bits)
}

/// Whether a quick check proves that a scalar is valid and that every host can read it. The slice
/// must hold exactly the scalar's bytes.
#[inline(always)]
pub fn is_plain(scalar: &[u8]) -> bool {
    match scalar.split_first() {
        Some((header, text)) if header & 3 == basic::SHORT_STRING => text.is_ascii(),
        Some((header, _)) => header >> 2 <= primitive::DOUBLE,
        None => false,
    }
}

#[inline(always)]
pub fn boolean(bytes: &[u8]) -> Option<bool> {
    let id = bytes.first()?.rotate_right(2);
    matches!(id, primitive::TRUE | primitive::FALSE).then_some(id == primitive::TRUE)
}

#[inline(always)]
pub fn short_ascii(bytes: &[u8]) -> Option<&[u8]> {
    let (header, rest) =
        bytes.split_first().filter(|(header, _)| *header & 3 == basic::SHORT_STRING)?;
    let text = rest.get(..usize::from(header >> 2))?;
    let is_ascii = match rest.first_chunk().filter(|_| text.len() < 16) {
        Some(padded) => {
            (u128::from_le_bytes(*padded) & ((u128::MAX / 255) << 7)).trailing_zeros() as usize
                >= 8 * text.len()
        }
        None => text.is_ascii(),
    };
    is_ascii.then_some(text)
}
