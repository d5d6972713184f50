//! The second pass, from the rows down: writes each header and each value at its place.

use super::field_ids::{FieldIds, RowKeys};
use super::measure::{Content, MeasuredArrays, MeasuredObjects, Member, Piece};
use crate::binary::Array;
use crate::binary::encode::{self, Header, Table};
use crate::copy::copy_to;
use crate::shred::decode_residual;
use crate::shred::residual::{ResidualCache, ResidualField};
use crate::{Malformed, Result};

pub struct Scatter<'a> {
    /// The room for the values, which is filled with zeros.
    pub out: &'a mut [u8],
    pub field_ids: &'a FieldIds<'a>,
    pub residuals: &'a mut ResidualCache,
}

impl Scatter<'_> {
    /// Writes rows or elements, given the place of each.
    pub fn slots(&mut self, pieces: Vec<Piece<'_>>, places: &mut [u32]) -> Result<()> {
        for mut piece in pieces {
            piece.slots.pair(&mut piece.places, places, |own, place| *own = *place);
            self.piece(piece)?;
        }
        Ok(())
    }

    fn piece(&mut self, Piece { places, content, .. }: Piece<'_>) -> Result<()> {
        let out = &mut *self.out;
        match content {
            Content::Numbers(header, 1, bytes) => numbers::<1>(out, &places, header, bytes),
            Content::Numbers(header, 2, bytes) => numbers::<2>(out, &places, header, bytes),
            Content::Numbers(header, 4, bytes) => numbers::<4>(out, &places, header, bytes),
            Content::Numbers(header, _, bytes) => numbers::<8>(out, &places, header, bytes),
            Content::Strings(strings) => {
                for (place, text) in places.iter().zip(strings) {
                    encode::fill_string(&mut out[*place as usize..], text);
                }
            }
            Content::Encoded(values) => {
                for (place, value) in places.iter().zip(values) {
                    copy_to(&mut out[*place as usize..], value);
                }
            }
            Content::Packed(bytes, sizes) => {
                let mut rest = &bytes[..];
                for (place, size) in places.iter().zip(sizes) {
                    let value;
                    (value, rest) = rest.split_at(size as usize);
                    copy_to(&mut out[*place as usize..], value);
                }
            }
            Content::Objects(objects) => self.objects(*objects, places)?,
            Content::Arrays(arrays) => self.arrays(*arrays, places)?,
        }
        Ok(())
    }

    fn objects(&mut self, measured: MeasuredObjects<'_>, mut places: Vec<u32>) -> Result<()> {
        let MeasuredObjects { node, objects, entries, residuals, members, pieces } = measured;
        let mut members_start = 0;
        for (index, ((object, entry), place)) in
            objects.iter().zip(entries).zip(&mut places).enumerate()
        {
            let keys = self.field_ids.keys(entry);
            let header = object.header(entry, self.field_ids);
            let (room, values) = self.out[*place as usize..].split_at_mut(header.own_len());
            *place += room.len() as u32;
            let own = &members[members_start..object.members_end as usize];
            members_start = object.members_end as usize;
            let fields = Fields { shredded: own, numbers: &node.keys, keys: &keys };
            let Some(bytes) = residuals.get(index).filter(|bytes| !bytes.is_empty()) else {
                header.fill(
                    room,
                    #[inline(always)]
                    |table| fields.list(table),
                )?;
                continue;
            };
            let residual = decode_residual(bytes)?;
            let others =
                self.residuals.order(&node.names, &residual, keys.metadata, keys.identity)?;
            copy_to(values, residual.values.data());
            header.fill(
                room,
                #[inline(always)]
                |table| fields.merge(others, &residual.values, table),
            )?;
        }
        for mut piece in pieces {
            piece.slots.pair(&mut piece.places, &mut places, |offset, values| *offset += *values);
            self.piece(piece)?;
        }
        Ok(())
    }

    fn arrays(&mut self, measured: MeasuredArrays<'_>, places: Vec<u32>) -> Result<()> {
        let MeasuredArrays { bounds, data_lens, mut offsets, pieces } = measured;
        for (([start, end], data_len), place) in bounds.array_windows().zip(data_lens).zip(places) {
            let own = &mut offsets[(start - bounds[0]) as usize..(end - bounds[0]) as usize];
            let header = Header::array(own.len(), data_len as usize);
            let room = &mut self.out[place as usize..][..header.own_len()];
            let values = place + room.len() as u32;
            header.fill(
                room,
                #[inline(always)]
                |mut table| {
                    for (index, offset) in own.iter_mut().enumerate() {
                        table.set(index, 0, *offset);
                        *offset += values;
                    }
                },
            );
        }
        self.slots(pieces, &mut offsets)
    }
}

fn numbers<const N: usize>(out: &mut [u8], places: &[u32], header: u8, bytes: &[u8]) {
    for (place, number) in places.iter().zip(bytes.as_chunks::<N>().0) {
        let room = &mut out[*place as usize..*place as usize + 1 + N];
        room[0] = header;
        room[1..].copy_from_slice(number);
    }
}

/// The shredded fields of one object.
struct Fields<'a> {
    shredded: &'a [Member],
    /// The number of the key at each position.
    numbers: &'a [u32],
    keys: &'a RowKeys<'a>,
}

impl Fields<'_> {
    #[inline(always)]
    fn id(&self, member: &Member) -> Result<u32, Malformed> {
        self.keys.id(self.numbers[member.position as usize])
    }

    #[inline(always)]
    fn list(&self, mut table: Table<'_>) -> Result<(), Malformed> {
        for (index, member) in self.shredded.iter().enumerate() {
            table.set(index, self.id(member)?, member.offset);
        }
        Ok(())
    }

    /// Lists the fields together with those of a residual, in the order of their names.
    #[inline(always)]
    fn merge(
        &self,
        others: &[ResidualField],
        values: &Array<'_>,
        mut table: Table<'_>,
    ) -> Result<(), Malformed> {
        let mut done = 0;
        for (index, other) in others.iter().enumerate() {
            while let Some(member) = self.shredded.get(done)
                && !other.precedes(member.position as usize)
            {
                table.set(index + done, self.id(member)?, member.offset);
                done += 1;
            }
            table.set(index + done, other.id, values.offset(other.index as usize)? as u32);
        }
        for (index, member) in self.shredded.iter().enumerate().skip(done) {
            table.set(others.len() + index, self.id(member)?, member.offset);
        }
        Ok(())
    }
}
