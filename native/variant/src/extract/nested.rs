//! Takes paths from each element or field of a value, as Arrow lists, maps and structs.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, Int32Array, ListArray, MapArray, NullBufferBuilder, StructArray,
    new_null_array,
};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::{DataType, Field, FieldRef};

use super::locate::extract_from;
use super::sources::{Cell, Found, Sources};
use super::{Counters, Extraction, Mode, Node, Settings, view_of};
use crate::binary::{Metadata, NULL_VALUE, Object, Value, utf8};
use crate::column::{
    ByteColumn, BytesBuilder, ListColumn, TYPED_VALUE, VALUE, as_text, child_of, present_within,
    rows_of_elements, string_dictionary,
};
use crate::shred::ObjectKeys;
use crate::{Error, Result, Scalar};

/// The Arrow structure that an object or an array is converted to. Any other value gives null, or
/// counts as a failed cast.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nesting {
    /// An array becomes a list. The one member is extracted from each element.
    List,
    /// An object becomes a map. The one member is extracted from each field's value.
    Map,
    /// An object becomes a struct of the members, whose paths start at the object.
    Struct,
    /// An array becomes a list of structs, with `pos`, `key` and the members.
    Elements,
    /// Like `Elements`, but it accepts objects too, as Spark's `variant_explode` does.
    Explode,
}

impl Nesting {
    pub fn takes_arrays(self) -> bool {
        !matches!(self, Self::Map | Self::Struct)
    }

    pub fn takes_objects(self) -> bool {
        !matches!(self, Self::List | Self::Elements)
    }
}

/// A target that runs further extractions, its members, inside an object or an array.
///
/// In [`Mode::Failures`], a value fails if it is not the expected kind of container, or if the
/// result of any member is not null.
#[derive(Debug, PartialEq, Eq)]
pub struct Nested {
    pub nesting: Nesting,
    pub members: Vec<(String, Extraction)>,
    /// Whether strings come as dictionaries.
    dictionaries: bool,
}

/// The members' columns for the containers of one batch.
struct Gathered {
    /// The rows that have a container.
    nulls: Option<NullBuffer>,
    /// Each row's range of slots in `columns`. A struct has exactly one slot for each row.
    offsets: OffsetBuffer<i32>,
    keys: Option<ArrayRef>,
    columns: Vec<ArrayRef>,
}

impl Gathered {
    fn has_member(&self, row: usize) -> bool {
        let slots = self.offsets[row] as usize..self.offsets[row + 1] as usize;
        self.columns.iter().any(|column| slots.clone().any(|slot| column.is_valid(slot)))
    }
}

impl Nested {
    pub fn new(
        nesting: Nesting,
        members: Vec<(String, Extraction)>,
        dictionaries: bool,
    ) -> Result<Self> {
        match (nesting, members.len()) {
            (Nesting::List | Nesting::Map, 0 | 2..) | (Nesting::Struct, 0) => {
                Err(Error::argument(format!("a {nesting:?} can't have {} members", members.len())))
            }
            _ => Ok(Self { nesting, members, dictionaries }),
        }
    }

    pub fn data_type(&self) -> DataType {
        self.type_of(self.fields().collect())
    }

    fn fields(&self) -> impl Iterator<Item = Field> {
        self.members.iter().map(|(name, member)| match member.field(name) {
            text if self.dictionaries && *text.data_type() == DataType::Utf8 => {
                text.with_data_type(string_dictionary())
            }
            other => other,
        })
    }

    fn type_of(&self, mut members: Vec<Field>) -> DataType {
        let key = Field::new("key", DataType::Utf8, self.nesting != Nesting::Map);
        match self.nesting {
            Nesting::Struct => DataType::Struct(members.into()),
            Nesting::List => DataType::List(members.remove(0).with_name("element").into()),
            Nesting::Map => {
                let pair = vec![key, members.remove(0).with_name("value")];
                DataType::Map(Field::new_struct("entries", pair, false).into(), false)
            }
            Nesting::Elements | Nesting::Explode => {
                members.splice(..0, [Field::new("pos", DataType::Int32, false), key]);
                DataType::List(Field::new_struct("element", members, true).into())
            }
        }
    }

    fn extractions(&self) -> Vec<&Extraction> {
        self.members.iter().map(|(_, member)| member).collect()
    }

    /// Builds the result from unshredded Variant bytes.
    pub(super) fn seek_in(
        &self,
        sources: &Sources<'_>,
        mode: Mode,
        settings: &Settings,
    ) -> Result<ArrayRef> {
        let gathered =
            self.gather(sources, &Settings { trims_metadata: true, ..settings.clone() })?;
        if mode != Mode::Failures {
            return self.assemble(gathered, settings);
        }
        sources.variants(settings, |row, cell| {
            let is_other = gathered.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row));
            Ok(!matches!(cell, Cell::Scalar(Scalar::Null))
                && (is_other || gathered.has_member(row)))
        })
    }

    fn gather(&self, sources: &Sources<'_>, settings: &Settings) -> Result<Gathered> {
        /// The memory for one element: its `Found` entry, its row and its position.
        const ITEM_BYTES: usize = size_of::<Found<'_>>() + 8;
        let is_struct = self.nesting == Nesting::Struct;
        let mut growth = settings.reservation.growth();
        let (mut items, mut keys) = (Vec::<Found<'_>>::new(), FieldNames::default());
        let mut offsets = vec![0];
        let mut nulls = NullBufferBuilder::new(sources.rows);
        for (row, found) in sources.found_by_row().enumerate() {
            let mut add = |bytes| {
                match Value::decode(bytes)? {
                    Value::Object(_) if is_struct => items.push((row, bytes)),
                    Value::Object(object) if self.nesting.takes_objects() => {
                        let count = items.len() + object.len();
                        growth.reach(count * ITEM_BYTES + keys.names.data.len())?;
                        keys.add(&object, sources.names(row)?, &mut items, settings)?
                    }
                    Value::Array(array) if self.nesting.takes_arrays() => {
                        let count = items.len() + array.len();
                        growth.reach(count * ITEM_BYTES + keys.names.data.len())?;
                        for index in 0..array.len() {
                            items.push((items.len(), array.element(index)?));
                        }
                    }
                    _ => return Ok(false),
                }
                Ok(true)
            };
            let is_container = found.map_or(Ok(false), |(_, bytes)| add(bytes));
            nulls.append(is_container.map_err(|error: Error| error.at_row(row))?);
            let end = if is_struct { row + 1 } else { items.len() };
            offsets.push(i32::try_from(end).map_err(|_| Error::BatchTooLarge)?);
        }
        let metadata =
            sources.metadata.map(|metadata| metadata.select(&rows_of_elements(&offsets)));
        let node =
            Node { rows: offsets[sources.rows] as usize, typed: None, metadata: metadata.as_ref() };
        let requests: Vec<_> =
            self.members.iter().map(|(_, member)| (member, &member.path.0[..])).collect();
        let columns = node.extract(Some(&items[..]), &requests, settings, &mut Counters::default());
        Ok(Gathered {
            columns: columns.map_err(|error| in_its_row(error, &offsets))?,
            keys: keys.finish(items.len())?,
            nulls: nulls.finish(),
            offsets: OffsetBuffer::new(offsets.into()),
        })
    }

    /// Whether the members can be read from the leaves under a shredded object or array. If not, it
    /// must be rebuilt.
    pub fn descends_into(&self, is_object: bool) -> bool {
        if is_object { self.nesting == Nesting::Struct } else { self.nesting.takes_arrays() }
    }

    /// Builds the result from the leaves under a shredded node. Returns `None` if these rows must
    /// be rebuilt.
    pub(super) fn take_from(
        &self,
        node: &StructArray,
        metadata: Option<&ByteColumn>,
        extraction: &Extraction,
        settings: &Settings,
        counters: &mut Counters,
    ) -> Result<Option<ArrayRef>> {
        let fits = |typed: &ArrayRef| {
            typed.data_type().is_nested() && self.descends_into(typed.as_struct_opt().is_some())
        };
        let Some(typed) = child_of(node, TYPED_VALUE)?.filter(fits) else {
            return Ok(None);
        };
        let is_failures = extraction.mode == Mode::Failures;
        if let Some(values) = view_of(child_of(node, VALUE)?.as_ref())? {
            let is_other = |row| {
                typed.is_null(row) && values.get(row).is_some_and(|bytes| bytes != NULL_VALUE)
            };
            if (is_failures && (0..node.len()).any(is_other))
                || (self.nesting == Nesting::Explode && values.has_containers(node.len()))
            {
                return Ok(None);
            }
        }
        let (offsets, group) = match ListColumn::new(&typed) {
            Some(list) => list.flatten(&typed)?,
            None => (
                OffsetBuffer::from_repeated_length(1, node.len()),
                Arc::new(node.clone()) as ArrayRef,
            ),
        };
        let group = group
            .as_struct_opt()
            .ok_or_else(|| Error::argument("a shredded element is not a group"))?;
        let metadata = metadata.map(|metadata| metadata.select(&rows_of_elements(&offsets)));
        let settings = Settings { trims_metadata: true, ..settings.clone() };
        let columns =
            extract_from(group, metadata.as_ref(), &self.extractions(), &settings, counters)
                .map_err(|error| in_its_row(error, &offsets))?;
        if is_failures {
            let none = columns.iter().all(|column| column.null_count() == column.len());
            return Ok(none.then(|| new_null_array(extraction.field("").data_type(), node.len())));
        }
        let gathered = Gathered { nulls: typed.nulls().cloned(), offsets, keys: None, columns };
        self.assemble(gathered, &settings).map(Some)
    }

    /// Whether the result has nothing but each container's keys and positions.
    pub(super) fn needs_only_keys(&self) -> bool {
        self.nesting == Nesting::Explode && self.members.is_empty()
    }

    /// Builds a result that [`Self::needs_only_keys`].
    pub(super) fn of_keys(&self, keys: ObjectKeys, settings: &Settings) -> Result<ArrayRef> {
        let ObjectKeys { names, offsets, nulls } = keys;
        let (offsets, keys) =
            (OffsetBuffer::new(offsets.into()), Some(as_text(names.finish(None)?)));
        self.assemble(Gathered { nulls, offsets, keys, columns: Vec::new() }, settings)
    }

    fn assemble(&self, gathered: Gathered, settings: &Settings) -> Result<ArrayRef> {
        let Gathered { nulls, offsets, keys, columns } = gathered;
        let present = |(field, column): (Field, &ArrayRef)| {
            present_within(column, field.data_type(), &settings.reservation)
                .map(|column| (field.with_data_type(column.data_type().clone()), column))
        };
        let (fields, mut columns): (_, Vec<_>) =
            self.fields().zip(&columns).map(present).collect::<Result<_>>()?;
        let count = offsets[offsets.len() - 1] as usize;
        let keys = || keys.unwrap_or_else(|| new_null_array(&DataType::Utf8, count));
        let entries = |field: &FieldRef, columns| match field.data_type() {
            DataType::Struct(fields) => Ok(StructArray::try_new(fields.clone(), columns, None)?),
            other => Err(Error::argument(format!("{other} is not a struct"))),
        };
        Ok(match self.type_of(fields) {
            DataType::Struct(fields) => Arc::new(StructArray::try_new(fields, columns, nulls)?),
            DataType::Map(field, _) => {
                let entries = entries(&field, vec![keys(), columns.remove(0)])?;
                Arc::new(MapArray::try_new(field, offsets, entries, nulls, false)?)
            }
            DataType::List(field) if self.nesting != Nesting::List => {
                let mut positions = Vec::with_capacity(count);
                offsets.lengths().for_each(|len| positions.extend(0..len as i32));
                columns.splice(..0, [Arc::new(Int32Array::from(positions)) as ArrayRef, keys()]);
                let entries = Arc::new(entries(&field, columns)?);
                Arc::new(ListArray::try_new(field, offsets, entries, nulls)?)
            }
            DataType::List(field) => {
                Arc::new(ListArray::try_new(field, offsets, columns.remove(0), nulls)?)
            }
            other => return Err(Error::argument(format!("{other} is not nested"))),
        })
    }
}

/// Changes an error's row number from an element's index to the row that holds the element.
fn in_its_row(error: Error, offsets: &[i32]) -> Error {
    match error {
        Error::Row { row, source } => {
            source.at_row(offsets[1..].partition_point(|end| *end as usize <= row))
        }
        other => other,
    }
}

/// Collects the key of each item that is a field of an object.
#[derive(Default)]
struct FieldNames<'a> {
    names: BytesBuilder,
    slots: Vec<bool>,
    fields: Vec<(&'a [u8], &'a [u8])>,
}

impl<'a> FieldNames<'a> {
    fn add(
        &mut self,
        object: &Object<'a>,
        names: &'a [u8],
        items: &mut Vec<Found<'a>>,
        settings: &Settings,
    ) -> Result<()> {
        let metadata = Metadata::new(names)?;
        for index in 0..object.len() {
            self.fields
                .push((utf8(metadata.name(object.id(index))?)?, object.values.element(index)?));
        }
        // The fields are sorted again, because a file may use either key order.
        self.fields.sort_by(|a, b| settings.key_order.compare(a.0, b.0));
        self.slots.resize(items.len(), false);
        for (name, value) in self.fields.drain(..) {
            self.names.push(name);
            items.push((items.len(), value));
        }
        self.slots.resize(items.len(), true);
        Ok(())
    }

    fn finish(mut self, items: usize) -> Result<Option<ArrayRef>> {
        if self.slots.is_empty() {
            return Ok(None);
        }
        self.slots.resize(items, false);
        Ok(Some(as_text(self.names.spread(Some(self.slots.into()))?)))
    }
}
