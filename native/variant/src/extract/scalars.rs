//! Casts a path's values to a typed column. Only the rows that have the path are visited, and their
//! results are then spread out, since a test of each row would often be mispredicted.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, DictionaryArray, Int32Array, new_null_array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::{concat, take};
use arrow::datatypes::{ArrowPrimitiveType, DataType, Int8Type, Int16Type, Int32Type, Int64Type};
use foldhash::fast::RandomState;
use hashbrown::HashMap;

use super::sources::{Cell, Found, Sources};
use super::{Extraction, Mode, Settings};
use crate::binary::{EMPTY_METADATA, encode, peek};
use crate::cast::{ScalarBuilder, cast, never_fails};
use crate::column::ScalarColumn;
use crate::memory::Growth;
use crate::text::{abbreviate, write_json};
use crate::{Error, Result, Scalar, ScalarType};

/// The entry in `places` for a row whose result is null.
const NOWHERE: i32 = -1;
/// Up to this many distinct strings are deduplicated into a dictionary. A filter then tests each
/// one once, and Spark needs no new object for each row.
const MAX_LABELS: usize = 256;

struct Caster<'a> {
    sources: &'a Sources<'a>,
    extraction: &'a Extraction,
    target: ScalarType,
    settings: &'a Settings,
    scratch: Vec<u8>,
    results: ScalarBuilder,
    growth: Growth,
    /// Each row's index into the result values. Those are the typed leaf's values, if it was cast
    /// as a whole, followed by `results`.
    places: Vec<i32>,
    next_place: i32,
    /// The index of each short string seen so far. It is no longer used once it has `MAX_LABELS`
    /// entries.
    labels: HashMap<&'a [u8], i32, RandomState>,
}

impl Sources<'_> {
    pub(super) fn scalars(
        &self,
        extraction: &Extraction,
        target: ScalarType,
        settings: &Settings,
    ) -> Result<ArrayRef> {
        let typed = self.typed.map(|typed| ScalarColumn::new(typed, true)).transpose()?;
        let is_wider = |typed: &ScalarColumn| {
            let from = typed.scalar_type();
            from.integer_bits().and(target.integer_bits()).is_some() && never_fails(from, target)
        };
        let widened = self.typed.filter(|_| typed.as_ref().is_some_and(is_wider));
        let widened = widened.map(|leaf| widen(leaf, target)).transpose()?;
        if let (Some(widened), []) = (&widened, self.found) {
            return Ok(widened.clone());
        }
        let mut caster = Caster::new(self, extraction, target, settings)?;
        let is_untyped =
            |(row, _): &Found<'_>| typed.as_ref().is_none_or(|typed| !typed.is_valid(*row));
        let mut found = self.found.iter().copied().filter(is_untyped).peekable();
        match (&typed, &widened) {
            (Some(typed), Some(_)) => caster.keep_in_place(typed),
            // Values are cast in row order, so that an error names the first row that fails.
            (Some(typed), None) => {
                for row in typed.valid_rows() {
                    while let Some((earlier, bytes)) = found.next_if(|(next, _)| *next < row) {
                        caster.add_encoded(earlier, bytes)?;
                    }
                    caster.add(row, Cell::Scalar(typed.value(row)))?;
                }
            }
            (None, _) => {}
        }
        found.try_for_each(|(row, bytes)| caster.add_encoded(row, bytes))?;
        caster.finish(widened)
    }
}

/// Converts integers to a type that is at least as wide. The usual conversions are written out
/// here, because Arrow's casts are built without optimization.
fn widen(integers: &ArrayRef, target: ScalarType) -> Result<ArrayRef> {
    fn to<F: ArrowPrimitiveType, T: ArrowPrimitiveType<Native: From<F::Native>>>(
        integers: &ArrayRef,
    ) -> Result<ArrayRef> {
        Ok(Arc::new(integers.as_primitive::<F>().unary::<_, T>(Into::into)))
    }
    match (integers.data_type(), target) {
        (DataType::Int8, ScalarType::Int32) => to::<Int8Type, Int32Type>(integers),
        (DataType::Int16, ScalarType::Int32) => to::<Int16Type, Int32Type>(integers),
        (DataType::Int8, ScalarType::Int64) => to::<Int8Type, Int64Type>(integers),
        (DataType::Int16, ScalarType::Int64) => to::<Int16Type, Int64Type>(integers),
        (DataType::Int32, ScalarType::Int64) => to::<Int32Type, Int64Type>(integers),
        _ => Ok(arrow::compute::cast(integers, &target.to_arrow())?),
    }
}

impl<'a> Caster<'a> {
    fn new(
        sources: &'a Sources<'a>,
        extraction: &'a Extraction,
        target: ScalarType,
        settings: &'a Settings,
    ) -> Result<Self> {
        i32::try_from(2 * sources.rows).map_err(|_| Error::BatchTooLarge)?;
        Ok(Self {
            sources,
            extraction,
            target,
            settings,
            scratch: Vec::new(),
            results: ScalarBuilder::new(target, sources.rows),
            growth: settings.reservation.growth(),
            places: vec![NOWHERE; sources.rows],
            next_place: 0,
            labels: HashMap::default(),
        })
    }

    fn keep_in_place(&mut self, typed: &ScalarColumn) {
        typed.valid_rows().for_each(|row| self.places[row] = row as i32);
        self.next_place = self.places.len() as i32;
    }

    #[inline(always)]
    fn place(&mut self, row: usize) {
        self.places[row] = self.next_place;
        self.next_place += 1;
    }

    /// Casts an encoded value. The commonest values take a shortcut that skips both the full
    /// decoding and the cast.
    #[inline(always)]
    fn add_encoded(&mut self, row: usize, bytes: &'a [u8]) -> Result<()> {
        match self.target {
            ScalarType::Int64 if let Some(value) = peek::integer(bytes) => {
                self.results.push(Scalar::Int { value, bytes: 8 })
            }
            ScalarType::String if let Some(text) = peek::short_ascii(bytes) => {
                if self.labels.len() < MAX_LABELS {
                    let place = *self.labels.entry(text).or_insert(self.next_place);
                    if place != self.next_place {
                        self.places[row] = place;
                        return Ok(());
                    }
                }
                self.results.push(Scalar::String(text))
            }
            ScalarType::Boolean if let Some(value) = peek::boolean(bytes) => {
                self.results.push(Scalar::Boolean(value))
            }
            _ => return self.add(row, Cell::decode((row, bytes))?),
        }
        self.place(row);
        Ok(())
    }

    fn add(&mut self, row: usize, cell: Cell<'_>) -> Result<()> {
        let result = match cell {
            Cell::Scalar(Scalar::Null) => return Ok(()),
            Cell::Scalar(scalar) => {
                cast(scalar, self.target, &self.settings.locale, &mut self.scratch)
            }
            Cell::Container(_) if self.target == ScalarType::String => {
                self.print(cell, row).map_err(|error| error.at_row(row))?;
                Some(Scalar::String(&self.scratch))
            }
            Cell::Container(_) => None,
        };
        match result {
            Some(scalar) => {
                if let Scalar::String(bytes) | Scalar::Binary(bytes) = scalar {
                    self.growth.reach(self.results.text_bytes() + bytes.len())?;
                }
                self.results.push(scalar);
                self.place(row);
                Ok(())
            }
            None if self.extraction.mode == Mode::Try => Ok(()),
            None => Err(self.cast_error(cell, row).at_row(row)),
        }
    }

    /// Prints a value as JSON into `scratch`.
    fn print(&mut self, cell: Cell<'_>, row: usize) -> Result<()> {
        let (out, locale) = (&mut self.scratch, &self.settings.locale);
        out.clear();
        match cell {
            Cell::Container(bytes) => write_json(out, self.sources.names(row)?, bytes, locale),
            Cell::Scalar(scalar) => {
                let mut bytes = Vec::new();
                encode::scalar(&mut bytes, scalar);
                write_json(out, EMPTY_METADATA, &bytes, locale)
            }
        }
    }

    #[cold]
    fn cast_error(&mut self, cell: Cell<'_>, row: usize) -> Error {
        self.print(cell, row).err().unwrap_or_else(|| {
            Error::value(format!(
                "can't cast {} at {} to {}",
                abbreviate(&String::from_utf8_lossy(&self.scratch)),
                self.extraction.path,
                self.extraction.target
            ))
        })
    }

    fn finish(self, widened: Option<ArrayRef>) -> Result<ArrayRef> {
        let Self { mut places, results, target, mut growth, .. } = self;
        growth.reach(results.text_bytes())?;
        let values = match widened {
            Some(widened) => concat(&[&widened, &results.finish()?])?,
            None => results.finish()?,
        };
        if values.is_empty() {
            return Ok(new_null_array(values.data_type(), places.len()));
        }
        if values.len() == places.len() && places.iter().copied().eq(0..places.len() as i32) {
            return Ok(values);
        }
        let valid = BooleanBuffer::collect_bool(places.len(), |row| places[row] != NOWHERE);
        places.iter_mut().for_each(|place| *place = (*place).max(0));
        let places = Int32Array::new(places.into(), Some(NullBuffer::new(valid)));
        Ok(match target {
            ScalarType::String => Arc::new(DictionaryArray::try_new(places, values)?),
            _ => take(&values, &places, None)?,
        })
    }
}
