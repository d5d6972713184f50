//! Says which of its parent's slots each of a node's values belongs to.

use std::ops::Range;

/// The slots that have a value, in order. The slots of a field are its parent's objects, those of
/// an element are all the arrays' elements, and those of the root are the rows.
#[derive(Debug, Clone)]
pub enum Positions {
    /// So many slots from the first on have a value, which usually means all of them.
    First(usize),
    List(Vec<u32>),
}

impl Positions {
    pub fn len(&self) -> usize {
        match self {
            Self::First(len) => *len,
            Self::List(list) => list.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The slot of the value at `index`, if there are so many.
    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Option<usize> {
        match self {
            Self::First(len) => Some(index).filter(|index| index < len),
            Self::List(list) => list.get(index).map(|slot| *slot as usize),
        }
    }

    /// The values that belong to a range of slots.
    pub(super) fn within(&self, slots: &Range<usize>) -> Within<'_> {
        let (values, list) = match self {
            Self::First(len) => (slots.start.min(*len)..slots.end.min(*len), None),
            Self::List(list) => {
                let index = |slot| list.partition_point(|own| (*own as usize) < slot);
                let values = index(slots.start)..index(slots.end);
                (values.clone(), Some(&list[values]).filter(|list| list.len() < slots.len()))
            }
        };
        Within { values, list, first_slot: slots.start }
    }
}

/// The values in a range of slots. Its methods count both from the start of that range.
#[derive(Debug, Clone)]
pub struct Within<'a> {
    /// The values' indexes in the whole node.
    pub values: Range<usize>,
    list: Option<&'a [u32]>,
    first_slot: usize,
}

impl Within<'_> {
    #[inline]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> usize {
        self.list.map_or(index, |list| list[index] as usize - self.first_slot)
    }

    /// Visits an item for each value, together with the item of that value's slot.
    #[inline(always)]
    pub fn pair<V, S>(
        &self,
        values: impl IntoIterator<Item = V>,
        slots: &mut [S],
        mut visit: impl FnMut(V, &mut S),
    ) {
        match self.list {
            None => {
                for (value, slot) in values.into_iter().zip(slots) {
                    visit(value, slot);
                }
            }
            Some(list) => {
                for (value, slot) in values.into_iter().zip(list) {
                    visit(value, &mut slots[*slot as usize - self.first_slot]);
                }
            }
        }
    }
}
