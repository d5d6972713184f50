use super::{Array, Object, Value, encoded};
use crate::limits::MAX_DEPTH;
use crate::{Error, Malformed, Result, Scalar};

/// Receives the parts of a value, depth first.
pub trait Visitor<'a> {
    /// `bytes` is the scalar's encoding.
    fn scalar(&mut self, scalar: Scalar<'a>, bytes: &'a [u8]) -> Result<()>;
    fn open_object(&mut self, object: &Object<'a>) -> Result<()>;
    fn open_array(&mut self, array: &Array<'a>) -> Result<()>;
    /// Comes before each field and element. Only a field has an id.
    fn member(&mut self, index: usize, id: Option<usize>) -> Result<()>;
    fn close(&mut self, is_object: bool) -> Result<()>;
}

struct Open<'a> {
    object: Option<Object<'a>>,
    values: Array<'a>,
    next: usize,
}

/// Visits a value without recursion. It takes time linear in the value's size, because it
/// stops once it has met more bytes than there are, which only shared offsets can cause.
/// Returns the number of bytes that nothing points to.
pub fn walk<'a>(value: &'a [u8], visitor: &mut impl Visitor<'a>) -> Result<usize> {
    let mut unread = encoded(value)?.len();
    let mut stack: Vec<Open<'a>> = Vec::new();
    let mut bytes = value;
    loop {
        let (object, values) = match Value::decode(bytes)? {
            Value::Scalar(scalar) => {
                let own = encoded(bytes)?;
                unread = unread.checked_sub(own.len()).ok_or(Malformed::Overlap)?;
                visitor.scalar(scalar, own)?;
                (None, None)
            }
            Value::Object(object) => {
                visitor.open_object(&object)?;
                (Some(object), Some(object.values))
            }
            Value::Array(array) => {
                visitor.open_array(&array)?;
                (None, Some(array))
            }
        };
        if let Some(values) = values {
            unread = unread.checked_sub(values.header_len()).ok_or(Malformed::Overlap)?;
            if stack.len() == MAX_DEPTH {
                return Err(Error::TooDeep);
            }
            stack.push(Open { object, values, next: 0 });
        }
        bytes = loop {
            let Some(open) = stack.last_mut() else {
                return Ok(unread);
            };
            let index = open.next;
            if index < open.values.len() {
                open.next += 1;
                visitor.member(index, open.object.as_ref().map(|object| object.id(index)))?;
                break open.values.element(index)?;
            }
            visitor.close(open.object.is_some())?;
            stack.pop();
        };
    }
}
