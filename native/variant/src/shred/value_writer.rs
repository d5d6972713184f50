//! Writes one value from its shredded parts. A container's values go first, and its header is put
//! before them once their sizes are known.

use crate::binary::encode::{self, Header};
use crate::binary::{Metadata, Object, encoded};
use crate::limits::MAX_VALUE_BYTES;
use crate::{Error, Malformed, Result, Scalar};

#[derive(Debug, Clone, Copy)]
struct Member {
    id: u32,
    offset: u32,
}

/// Buffers that are reused from row to row.
#[derive(Debug, Default)]
pub struct WriterScratch {
    /// A stack of the members of every open container.
    members: Vec<Member>,
    header: Vec<u8>,
}

/// An object or an array that is open.
#[derive(Debug, Clone, Copy)]
pub struct Container {
    start: usize,
    first_member: usize,
}

pub struct ValueWriter<'a> {
    metadata: Metadata<'a>,
    members: &'a mut Vec<Member>,
    header: &'a mut Vec<u8>,
    out: &'a mut Vec<u8>,
    start: usize,
}

impl<'a> ValueWriter<'a> {
    /// Up to this many residual fields are inserted one by one among the shredded fields. With
    /// more, all the fields are sorted.
    const FEW_FIELDS: usize = 8;

    #[inline(always)]
    pub fn new(
        metadata: Metadata<'a>,
        scratch: &'a mut WriterScratch,
        out: &'a mut Vec<u8>,
    ) -> Self {
        let WriterScratch { members, header } = scratch;
        Self { metadata, members, header, start: out.len(), out }
    }

    #[inline(always)]
    pub fn scalar(&mut self, scalar: Scalar<'_>) {
        encode::scalar(self.out, scalar);
    }

    /// Copies the value that `bytes` starts with.
    #[inline(always)]
    pub fn encoded(&mut self, bytes: &[u8]) -> Result<(), Malformed> {
        encoded(bytes).map(|value| self.out.extend_from_slice(value))
    }

    #[inline(always)]
    pub fn open(&self) -> Container {
        Container { start: self.out.len(), first_member: self.members.len() }
    }

    /// Returns the offset that the next value will have in a container.
    #[inline(always)]
    pub fn offset_in(&self, container: Container) -> u32 {
        (self.out.len() - container.start) as u32
    }

    /// Fields must come in the order of their names. An element's id is not used.
    #[inline(always)]
    pub fn add_member(&mut self, id: u32, offset: u32) {
        self.members.push(Member { id, offset });
    }

    /// A shredded field that is missing must be missing from the residual too. Otherwise the whole
    /// value would have a key that its path doesn't.
    #[inline]
    pub fn check_absent(residual: &[u8], id: u32) -> Result<(), Malformed> {
        Object::field_by_id(residual, id as usize)?.map_or(Ok(()), |_| Err(Malformed::KeyInBoth))
    }

    #[inline(always)]
    pub fn close_object(&mut self, object: Container, residual: Option<&[u8]>) -> Result<()> {
        if let Some(residual) = residual {
            self.add_residual(&Object::decode(residual)?.ok_or(Malformed::Conflict)?, object)?;
        }
        let members = &self.members[object.first_member..];
        let max_id = members.iter().map(|member| member.id).max().unwrap_or(0);
        self.header.clear();
        Header::object(members.len(), self.out.len() - object.start, max_id as usize).write(
            self.header,
            members.iter().map(|member| member.id as usize),
            members.iter().map(|member| member.offset as usize),
        );
        self.close(object)
    }

    #[inline(always)]
    pub fn close_array(&mut self, array: Container) -> Result<()> {
        let members = &self.members[array.first_member..];
        self.header.clear();
        Header::array(members.len(), self.out.len() - array.start).write(
            self.header,
            std::iter::empty(),
            members.iter().map(|member| member.offset as usize),
        );
        self.close(array)
    }

    /// Copies the residual's values in one piece, and merges its fields in by name.
    fn add_residual(&mut self, residual: &Object<'_>, object: Container) -> Result<(), Malformed> {
        let (data, first) = (residual.values.data(), object.first_member);
        let base = self.out.len() - object.start;
        self.out.extend_from_slice(data);
        let metadata = self.metadata;
        let name_of = |member: &Member| metadata.name(member.id as usize).unwrap_or_default();
        for index in 0..residual.len() {
            let name = metadata.name(residual.id(index))?;
            let offset = base + data.len() - residual.values.element(index)?.len();
            let member = Member { id: residual.id(index) as u32, offset: offset as u32 };
            if residual.len() > Self::FEW_FIELDS {
                self.members.push(member);
                continue;
            }
            let place = self.members[first..].binary_search_by(|other| name_of(other).cmp(name));
            self.members.insert(first + place.err().ok_or(Malformed::KeyOrder)?, member);
        }
        if residual.len() > Self::FEW_FIELDS {
            let members = &mut self.members[first..];
            members.sort_by(|a, b| name_of(a).cmp(name_of(b)));
            if members.windows(2).any(|pair| name_of(&pair[0]) == name_of(&pair[1])) {
                return Err(Malformed::KeyOrder);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn close(&mut self, Container { start, first_member }: Container) -> Result<()> {
        self.members.truncate(first_member);
        let end = self.out.len();
        // The limit here is generous, because a value grows when its numbers are rebuilt at their
        // column's width.
        if end - self.start > 8 * MAX_VALUE_BYTES {
            return Err(Error::TooLarge);
        }
        // The buffer grows by a quarter. Doubling would ask for twice a large value, and hold the
        // old buffer meanwhile.
        if self.out.capacity() - end < self.header.len() {
            crate::memory::reserve(self.out, self.header.len() + end / 4)?;
        }
        self.out.extend_from_slice(self.header);
        self.out.copy_within(start..end, start + self.header.len());
        self.out[start..start + self.header.len()].copy_from_slice(self.header);
        Ok(())
    }
}
