//! Builds the repetition and definition levels of a leaf, one ancestor at a time.

use std::sync::Arc;

use varve_variant::shred::Packed;

/// Some whole rows of one leaf column.
#[derive(Debug, Default)]
pub struct LeafBatch {
    pub definitions: Vec<u8>,
    pub repetitions: Option<Arc<[u8]>>,
    pub values: Packed,
}

/// The definition and repetition levels of some rows, down to one node of the schema.
///
/// The entries that are defined so far are the node's slots. Going down copies the levels and
/// touches only the slots that go on, so a sparse field is cheap.
#[derive(Debug, Clone)]
pub struct Levels {
    definitions: Vec<u8>,
    repetitions: Option<Arc<[u8]>>,
    repetition: u8,
    /// For each slot, the index of its entry in the levels.
    entries: Vec<u32>,
}

impl Levels {
    pub fn of_rows(rows: usize) -> Self {
        Self {
            definitions: vec![0; rows],
            repetitions: None,
            repetition: 0,
            entries: (0..rows as u32).collect(),
        }
    }

    /// The entries that a leaf here would have.
    pub fn len(&self) -> usize {
        self.definitions.len()
    }

    fn define(&self, slots: &[u32]) -> Vec<u8> {
        let mut definitions = self.definitions.clone();
        if slots.len() == definitions.len() {
            definitions.iter_mut().for_each(|level| *level += 1);
        } else {
            slots.iter().for_each(|slot| definitions[self.entries[*slot as usize] as usize] += 1);
        }
        definitions
    }

    /// Descends into an optional node that is present only in `slots`, which must be sorted.
    pub fn optional(&self, slots: &[u32]) -> Self {
        let entries = slots.iter().map(|slot| self.entries[*slot as usize]).collect();
        Self {
            definitions: self.define(slots),
            repetitions: self.repetitions.clone(),
            repetition: self.repetition,
            entries,
        }
    }

    /// Makes the optional node that was last entered null in the given `slots`, which must be
    /// sorted.
    pub fn undefine(&mut self, slots: &[usize]) {
        slots.iter().for_each(|slot| self.definitions[self.entries[*slot] as usize] -= 1);
        remove_all(&mut self.entries, slots);
    }

    /// Enters an optional node that every slot has.
    pub fn always_present(&self) -> Self {
        self.optional(&(0..self.entries.len() as u32).collect::<Vec<_>>())
    }

    /// Enters a repeated node, given how often each slot has it.
    pub fn repeated(&self, lengths: &[u32]) -> Self {
        let elements = lengths.iter().map(|length| *length as usize).sum::<usize>();
        let mut definitions = Vec::with_capacity(self.definitions.len() + elements);
        let mut repetitions = Vec::with_capacity(definitions.capacity());
        let mut entries = Vec::with_capacity(elements);
        let repetition = self.repetition + 1;
        let copy = |range: std::ops::Range<usize>,
                    definitions: &mut Vec<u8>,
                    repetitions: &mut Vec<u8>| {
            definitions.extend_from_slice(&self.definitions[range.clone()]);
            match &self.repetitions {
                Some(outer) => repetitions.extend_from_slice(&outer[range]),
                None => repetitions.resize(definitions.len(), 0),
            }
        };
        let mut copied = 0;
        for (entry, length) in self.entries.iter().zip(lengths).filter(|(_, length)| **length > 0) {
            copy(copied..*entry as usize + 1, &mut definitions, &mut repetitions);
            copied = *entry as usize + 1;
            let first = definitions.len() - 1;
            let end = first + *length as usize;
            definitions[first] += 1;
            definitions.resize(end, definitions[first]);
            repetitions.resize(end, repetition);
            entries.extend(first as u32..end as u32);
        }
        copy(copied..self.definitions.len(), &mut definitions, &mut repetitions);
        Self { definitions, repetitions: Some(repetitions.into()), repetition, entries }
    }

    /// A leaf with a value for every slot.
    pub fn required_leaf(&self, values: Packed) -> LeafBatch {
        LeafBatch {
            definitions: self.definitions.clone(),
            repetitions: self.repetitions.clone(),
            values,
        }
    }

    pub fn optional_leaf(&self, slots: &[u32], values: Packed) -> LeafBatch {
        LeafBatch { definitions: self.define(slots), repetitions: self.repetitions.clone(), values }
    }

    /// Returns the row that a slot is in. It scans the levels, so it is used only for errors.
    pub fn row_of(&self, slot: usize) -> usize {
        let entry = self.entries[slot] as usize;
        self.repetitions
            .as_ref()
            .map_or(entry, |levels| levels[1..=entry].iter().filter(|level| **level == 0).count())
    }
}

/// Removes the items at some positions, which are in order.
pub fn remove_all<T>(items: &mut Vec<T>, positions: &[usize]) {
    let mut kept = (0..items.len()).map(|position| positions.binary_search(&position).is_err());
    items.retain(|_| kept.next() == Some(true));
}
