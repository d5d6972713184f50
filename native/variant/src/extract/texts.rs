//! Prints each row's value, or its type.

use arrow::array::{ArrayRef, NullBufferBuilder};

use super::Settings;
use super::output::Copier;
use super::sources::{Cell, Sources};
use crate::Result;
use crate::binary::{EMPTY_METADATA, Metadata, encode};
use crate::column::{BytesBuilder, ScalarColumn, as_text};
use crate::text::{write_json, write_schema};

impl Sources<'_> {
    pub(super) fn json(&self, settings: &Settings) -> Result<ArrayRef> {
        let mut copier = Copier::new(settings);
        self.texts(settings, |out, names, value| {
            if !Metadata::new(names)?.orders_may_differ() {
                return write_json(out, names, value, &settings.locale);
            }
            let (mut sorted_names, mut sorted) = (Vec::new(), Vec::new());
            copier.copy(names, value, &mut sorted_names, &mut sorted)?;
            write_json(out, &sorted_names, &sorted, &settings.locale)
        })
    }

    pub(super) fn schemas(&self, settings: &Settings) -> Result<ArrayRef> {
        self.texts(settings, write_schema)
    }

    fn texts(
        &self,
        settings: &Settings,
        mut print: impl FnMut(&mut Vec<u8>, &[u8], &[u8]) -> Result<()>,
    ) -> Result<ArrayRef> {
        let typed = self.typed.map(|typed| ScalarColumn::new(typed, true)).transpose()?;
        let mut texts = BytesBuilder::default();
        let mut nulls = NullBufferBuilder::new(self.rows);
        let mut encoded = Vec::new();
        let mut growth = settings.reservation.growth();
        for (row, cell) in self.cells(typed.as_ref()).enumerate() {
            let cell = cell?;
            let mut write = || match cell {
                Some(Cell::Container(bytes)) => print(&mut texts.data, self.names(row)?, bytes),
                Some(Cell::Scalar(scalar)) => {
                    encoded.clear();
                    encode::scalar(&mut encoded, scalar);
                    print(&mut texts.data, EMPTY_METADATA, &encoded)
                }
                None => Ok(()),
            };
            write().map_err(|error| error.at_row(row))?;
            growth.reach(texts.data.len())?;
            texts.end_value();
            nulls.append(cell.is_some());
        }
        Ok(as_text(texts.finish(nulls.finish())?))
    }
}
