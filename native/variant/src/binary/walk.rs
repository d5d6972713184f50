use smallvec::SmallVec;

use super::{Array, Object, basic, encoded};
use crate::limits::MAX_DEPTH;
use crate::{Error, Malformed, Result};

/// Receives the parts of a value, depth first.
pub trait Visitor<'a> {
    /// Takes exactly the scalar's encoding, of which only the type and the length are checked.
    fn scalar(&mut self, bytes: &'a [u8]) -> Result<()>;
    fn open_object(&mut self, object: &Object<'a>) -> Result<()>;
    fn open_array(&mut self, array: &Array<'a>) -> Result<()>;
    /// Comes before each field and element. Only a field has an id.
    fn member(&mut self, index: usize, id: Option<usize>) -> Result<()>;
    fn close(&mut self, is_object: bool) -> Result<()>;
}

/// Visits a value without recursion. It takes time linear in the value's size, because it
/// stops once it has met more bytes than there are, which only shared offsets can cause.
/// Returns the number of bytes that nothing points to.
pub fn walk<'a>(value: &'a [u8], visitor: &mut impl Visitor<'a>) -> Result<usize> {
    let value = encoded(value)?;
    let mut unread = value.len();
    let Some(mut open) = enter(value, &mut unread, visitor)? else {
        return Ok(unread);
    };
    let mut next = 0;
    let mut outer: SmallVec<[(Object<'a>, usize); 6]> = SmallVec::new();
    loop {
        while next < open.len() {
            visitor.member(next, open.has_ids().then(|| open.id(next)))?;
            let member = open.values.element(next)?;
            next += 1;
            if let Some(inner) = enter(member, &mut unread, visitor)? {
                if outer.len() + 1 == MAX_DEPTH {
                    return Err(Error::TooDeep);
                }
                outer.push((std::mem::replace(&mut open, inner), std::mem::take(&mut next)));
            }
        }
        visitor.close(open.has_ids())?;
        match outer.pop() {
            Some(parent) => (open, next) = parent,
            None => return Ok(unread),
        }
    }
}

/// Visits a scalar, or opens a container and returns it. An array comes as an object with no ids.
#[inline(always)]
fn enter<'a>(
    bytes: &'a [u8],
    unread: &mut usize,
    visitor: &mut impl Visitor<'a>,
) -> Result<Option<Object<'a>>> {
    let mut take =
        |len| unread.checked_sub(len).map(|left| *unread = left).ok_or(Malformed::Overlap);
    if bytes.first().is_none_or(|header| header & 3 < basic::OBJECT) {
        let scalar = encoded(bytes)?;
        take(scalar.len())?;
        return visitor.scalar(scalar).map(|()| None);
    }
    let container = match Array::decode(bytes)? {
        Some(array) => visitor.open_array(&array).map(|()| Object::without_ids(array))?,
        None => {
            let object = Object::decode(bytes)?.ok_or(Malformed::Truncated)?;
            visitor.open_object(&object).map(|()| object)?
        }
    };
    take(container.values.header_len())?;
    Ok(Some(container))
}
