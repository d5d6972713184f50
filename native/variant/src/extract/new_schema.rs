//! Finds the rows that have a path or a type that no earlier row had.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow::array::{Array, AsArray, StructArray};
use foldhash::fast::RandomState;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::sources::Cell;
use super::view_of;
use crate::binary::{self, EMPTY_METADATA, Metadata, Object, Value, Visitor, walk};
use crate::column::{
    ByteColumn, ListColumn, ScalarColumn, TYPED_VALUE, VALUE, child_of, rows_of_elements,
};
use crate::text::{caseless, decimal_digits};
use crate::{Result, Scalar, ScalarType};

/// The paths and types that have been seen so far. Clones share the same state.
#[derive(Debug, Clone, Default)]
pub struct Seen(Arc<Mutex<Paths>>);

impl PartialEq for Seen {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Seen {}

impl Seen {
    pub(super) fn lock(&self) -> MutexGuard<'_, Paths> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

const ROOT: usize = 0;
/// This index stands for every path that is not tracked because the memory limit was reached.
const UNTRACKED: usize = 1;
const MAX_BYTES: usize = 32 << 20;

const OBJECT: u32 = 1;
const ARRAY: u32 = 2;

#[derive(Debug)]
pub(super) struct Paths {
    paths: Vec<SeenPath>,
    /// Maps an object and a case-folded name to the first field that had that name.
    spellings: HashMap<(usize, String), usize, RandomState>,
    bytes: usize,
    /// The number of paths whose name differs only in case from a sibling's.
    case_collisions: usize,
}

#[derive(Debug, Default)]
struct SeenPath {
    kinds: u32,
    decimal_digits: (u8, u8),
    fields: HashMap<Box<[u8]>, usize, RandomState>,
    elements: Option<usize>,
    /// Whether every row with this path counts as new. Spark may merge names that differ only in
    /// case, depending on what it has merged so far, so it must see every row that has either name.
    always_new: bool,
}

impl Default for Paths {
    fn default() -> Self {
        let untracked = SeenPath { always_new: true, ..SeenPath::default() };
        Self {
            paths: vec![SeenPath::default(), untracked],
            spellings: HashMap::default(),
            bytes: 0,
            case_collisions: 0,
        }
    }
}

impl Paths {
    fn add_path(&mut self, name_bytes: usize) -> Option<usize> {
        self.bytes = self.bytes.saturating_add(2 * (size_of::<SeenPath>() + name_bytes));
        (self.bytes <= MAX_BYTES).then(|| {
            self.paths.push(SeenPath::default());
            self.paths.len() - 1
        })
    }

    #[inline]
    fn field(&mut self, path: usize, name: &[u8]) -> usize {
        if let Some(known) = self.paths[path].fields.get(name) {
            return *known;
        }
        let Some(field) = self.add_path(name.len()) else { return UNTRACKED };
        self.paths[path].fields.insert(name.into(), field);
        let first = *self.spellings.entry((path, caseless(name))).or_insert(field);
        if first != field {
            self.case_collisions += 1;
            [first, field].into_iter().for_each(|each| self.paths[each].always_new = true);
        }
        field
    }

    fn elements(&mut self, path: usize) -> usize {
        self.paths[path].elements = self.paths[path].elements.or_else(|| self.add_path(0));
        self.paths[path].elements.unwrap_or(UNTRACKED)
    }

    #[inline(always)]
    fn add_kind(&mut self, path: usize, kind: u32) -> bool {
        let path = &mut self.paths[path];
        let is_new = path.kinds & kind == 0 || path.always_new;
        path.kinds |= kind;
        is_new
    }

    #[inline(always)]
    fn add_scalar(&mut self, path: usize, scalar: Scalar<'_>) -> bool {
        let kind = match scalar {
            Scalar::Decimal { value, .. } => {
                let (known, (whole, scale)) =
                    (self.paths[path].decimal_digits, decimal_digits(value));
                self.paths[path].decimal_digits = (known.0.max(whole), known.1.max(scale));
                return self.add_kind(path, 4) | (self.paths[path].decimal_digits != known);
            }
            Scalar::Null => 0,
            Scalar::Boolean(_) => 1,
            Scalar::Int { .. } => 2,
            Scalar::Float(_) => 3,
            Scalar::Double(_) => 4,
            Scalar::Date(_) => 5,
            Scalar::Time(_) => 6,
            Scalar::Timestamp(timestamp) => {
                7 + u32::from(timestamp.utc) + 2 * u32::from(timestamp.nanos)
            }
            Scalar::String(_) => 11,
            Scalar::Binary(_) => 12,
            Scalar::Uuid(_) => 13,
        };
        self.add_kind(path, 8 << kind)
    }

    /// Records a whole value, and returns whether it has a new path or type.
    pub fn add_cell(&mut self, cell: Cell<'_>, names: Option<&[u8]>) -> Result<bool> {
        match cell {
            Cell::Scalar(scalar) => Ok(self.add_scalar(ROOT, scalar)),
            Cell::Container(bytes) => self.add_encoded(ROOT, names, bytes),
        }
    }

    fn add_encoded(&mut self, path: usize, names: Option<&[u8]>, bytes: &[u8]) -> Result<bool> {
        let metadata = Metadata::new(names.unwrap_or(EMPTY_METADATA))?;
        let mut adder =
            Adder { paths: self, metadata, open: SmallVec::new(), next: path, is_new: false };
        walk(bytes, &mut adder)?;
        Ok(adder.is_new)
    }

    /// Records shredded values without rebuilding them, and returns which rows have a new path or
    /// type.
    pub fn add_shredded(
        &mut self,
        group: &StructArray,
        metadata: Option<&ByteColumn>,
    ) -> Result<Vec<bool>> {
        let case_collisions = self.case_collisions;
        let mut marks = Marks { metadata, new_rows: vec![false; group.len()] };
        self.add_group(ROOT, group, &(0..group.len() as u32).collect::<Vec<_>>(), &mut marks)?;
        // Two names were found to differ only in case. The earlier columns were searched without
        // knowing that, so every row is returned.
        if self.case_collisions > case_collisions {
            marks.new_rows.fill(true);
        }
        Ok(marks.new_rows)
    }

    /// `rows` gives, for each slot of the group, the row that it belongs to.
    fn add_group(
        &mut self,
        path: usize,
        group: &StructArray,
        rows: &[u32],
        marks: &mut Marks<'_>,
    ) -> Result<()> {
        if let Some(values) = view_of(child_of(group, VALUE)?.as_ref())? {
            values.try_for_each_valid(group.len(), |slot, bytes| {
                let row = rows[slot] as usize;
                let names = marks.metadata.and_then(|metadata| metadata.get(row));
                marks.new_rows[row] |=
                    self.add_encoded(path, names, bytes).map_err(|error| error.at_row(row))?;
                Ok(())
            })?;
        }
        let Some(typed) =
            child_of(group, TYPED_VALUE)?.filter(|typed| typed.logical_null_count() < typed.len())
        else {
            return Ok(());
        };
        let nulls = typed.logical_nulls();
        let slots = (0..typed.len())
            .filter(|slot| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(*slot)));
        let mut mark = |slot: usize| marks.new_rows[rows[slot] as usize] = true;
        // Every slot of a column has the same type, so the first slot that isn't new ends the
        // search.
        if let Some(object) = typed.as_struct_opt() {
            slots.take_while(|_| self.add_kind(path, OBJECT)).for_each(mark);
            for field in object.fields() {
                if let Some(child) =
                    child_of(object, field.name())?.as_ref().and_then(AsArray::as_struct_opt)
                {
                    let path = self.field(path, field.name().as_bytes());
                    self.add_group(path, child, rows, marks)?;
                }
            }
        } else if let Some(list) = ListColumn::new(&typed) {
            slots.take_while(|_| self.add_kind(path, ARRAY)).for_each(mark);
            let (offsets, elements) = list.flatten(&typed)?;
            let rows: Vec<u32> =
                rows_of_elements(&offsets).into_iter().map(|slot| rows[slot as usize]).collect();
            if let Some(elements) = elements.as_struct_opt() {
                let path = self.elements(path);
                self.add_group(path, elements, &rows, marks)?;
            }
        } else {
            let leaf = ScalarColumn::new(&typed, true)?;
            let has_one_type = !matches!(leaf.scalar_type(), ScalarType::Decimal { .. });
            for slot in slots {
                if self.add_scalar(path, leaf.value(slot)) {
                    mark(slot);
                } else if has_one_type {
                    break;
                }
            }
        }
        Ok(())
    }
}

struct Marks<'a> {
    metadata: Option<&'a ByteColumn>,
    new_rows: Vec<bool>,
}

struct Adder<'a, 'p> {
    paths: &'p mut Paths,
    metadata: Metadata<'a>,
    open: SmallVec<[usize; 8]>,
    /// The path of the value that comes next.
    next: usize,
    is_new: bool,
}

impl Adder<'_, '_> {
    fn enter(&mut self, kind: u32) -> Result<()> {
        self.is_new |= self.paths.add_kind(self.next, kind);
        self.open.push(self.next);
        Ok(())
    }
}

impl<'a> Visitor<'a> for Adder<'a, '_> {
    #[inline(always)]
    fn scalar(&mut self, bytes: &'a [u8]) -> Result<()> {
        self.is_new |= self.paths.add_scalar(self.next, Value::scalar(bytes)?);
        Ok(())
    }

    fn open_object(&mut self, _: &Object<'a>) -> Result<()> {
        self.enter(OBJECT)
    }

    fn open_array(&mut self, _: &binary::Array<'a>) -> Result<()> {
        self.enter(ARRAY)
    }

    #[inline(always)]
    fn member(&mut self, _: usize, id: Option<usize>) -> Result<()> {
        let parent = self.open.last().copied().unwrap_or(ROOT);
        self.next = match id {
            Some(id) => self.paths.field(parent, self.metadata.name(id)?),
            None => self.paths.elements(parent),
        };
        Ok(())
    }

    fn close(&mut self, _: bool) -> Result<()> {
        self.open.pop();
        Ok(())
    }
}
