//! Visits every part of a value in order, without recursion.

use smallvec::SmallVec;

use super::{Array, Object, basic, encoded};
use crate::limits::MAX_DEPTH;
use crate::{Error, Malformed, Result};

/// Receives the parts of a value, depth first.
pub trait Visitor<'a> {
    /// Receives exactly the bytes of a scalar. Only their type and length have been checked.
    fn scalar(&mut self, bytes: &'a [u8]) -> Result<()>;
    fn open_object(&mut self, object: &Object<'a>) -> Result<()>;
    fn open_array(&mut self, array: &Array<'a>) -> Result<()>;
    /// This is called before each field and element. Only a field has an id.
    fn member(&mut self, index: usize, id: Option<usize>) -> Result<()>;
    fn close(&mut self, is_object: bool) -> Result<()>;
}

/// A container that is being visited. An array is an object with no ids.
struct Open<'a> {
    container: Object<'a>,
    next: usize,
    /// The number of bytes in the container's data that no member has accounted for yet.
    unread: usize,
}

/// Visits a value without recursion. It takes time linear in the value's size, because it stops
/// once a container's members have more bytes than it has, which only shared offsets can cause.
/// Returns the number of bytes that nothing points to.
pub fn walk<'a>(value: &'a [u8], visitor: &mut impl Visitor<'a>) -> Result<usize> {
    walk_within(value, 0, visitor)
}

/// Works like [`walk`] on a value that has `depth` containers around it.
#[inline]
pub fn walk_within<'a>(
    value: &'a [u8],
    depth: usize,
    visitor: &mut impl Visitor<'a>,
) -> Result<usize> {
    let mut unused = 0;
    let Some(mut open) = enter(value, &mut value.len(), visitor)? else {
        return Ok(unused);
    };
    let mut outer: SmallVec<[Open<'a>; 6]> = SmallVec::new();
    loop {
        while open.next < open.container.len() {
            let (container, index) = (&open.container, open.next);
            visitor.member(index, container.has_ids().then(|| container.id(index)))?;
            let member = container.values.element(index)?;
            open.next += 1;
            if let Some(inner) = enter(member, &mut open.unread, visitor)? {
                if depth + outer.len() + 1 >= MAX_DEPTH {
                    return Err(Error::TooDeep);
                }
                outer.push(std::mem::replace(&mut open, inner));
            }
        }
        visitor.close(open.container.has_ids())?;
        unused += open.unread;
        match outer.pop() {
            Some(parent) => open = parent,
            None => return Ok(unused),
        }
    }
}

/// Visits a scalar, or opens a container and returns it. The value's size is subtracted from
/// `unread`, which is its parent's count.
#[inline(always)]
fn enter<'a>(
    bytes: &'a [u8],
    unread: &mut usize,
    visitor: &mut impl Visitor<'a>,
) -> Result<Option<Open<'a>>> {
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
    let unread = container.values.data().len();
    take(container.values.header_len() + unread)?;
    Ok(Some(Open { container, next: 0, unread }))
}
