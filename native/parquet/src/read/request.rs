//! A request as a host sends it. The Java class `Wire` writes these.

use std::fmt::Debug;
use std::sync::{Arc, OnceLock};

use arrow::buffer::BooleanBuffer;
use arrow::datatypes::Fields;
use serde::Deserialize;
use varve_variant::ScalarType;
use varve_variant::binary::KeyOrder;
use varve_variant::extract::{Extraction, Mode, Nested, Nesting, Seen, Settings, Target};
use varve_variant::memory::Reservation;
use varve_variant::path::{Path, Step};
use varve_variant::text::{Case, Host, Locale};

use super::Batch;
use super::file::{Cached, File, FooterCache, Source, Storage, Store};
use super::path_cache::PathCache;
use crate::literal::Literal;
use crate::schema::Column;
use crate::{Error, Result};

/// A filter that the host evaluates on a few narrow columns, before the other columns are read
/// (late materialization). A reader may also return rows that its row filter has not seen.
pub trait RowFilter: Debug + Send + Sync {
    /// Returns the rows to keep, or `None` to keep all. `again` means that the filter has already
    /// kept these rows once.
    fn keep(&self, fields: &Fields, batch: Batch, again: bool) -> Result<Option<BooleanBuffer>>;

    /// Returns a test of the request's `bounded` term. Every row that the filter might still keep
    /// passes it, so it can be used for pruning.
    fn bound(&self) -> Result<Option<FilterSpec>>;
}

/// The settings that differ between the files of one request.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FileScan {
    /// The file's name in error messages.
    pub name: String,
    /// The table's columns. Without them, the file's own are used.
    pub columns: Option<Vec<Column>>,
    pub start: Option<u64>,
    pub length: Option<u64>,
    pub storage: Storage,
    /// A name that identifies this exact content forever. If it is set, the footer and indexes are
    /// stored in `cache`.
    pub identity: Option<String>,
    #[serde(skip)]
    pub cache: Option<Arc<FooterCache>>,
    /// The path cache. It is used only for a file that has an identity.
    #[serde(skip)]
    pub paths: Option<Arc<PathCache>>,
    /// A row must pass this before the request's filter sees it.
    pub selected: Option<FilterSpec>,
    /// Filters that the host applies itself. They only rule out row groups and pages.
    pub hints: Vec<FilterSpec>,
    #[serde(skip)]
    pub row_filter: Option<Arc<dyn RowFilter>>,
}

impl FileScan {
    pub(super) fn open(&self, source: Box<dyn Source>, length: u64) -> Result<File> {
        File::open(
            Store::new(source, length, self.storage),
            Cached::new(self.cache.clone(), self.identity.as_deref()),
        )
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Request {
    pub select: Option<Vec<TermSpec>>,
    pub filter: Option<FilterSpec>,
    /// These work like [`FileScan::hints`], but apply to every file.
    pub hints: Vec<FilterSpec>,
    /// The terms that a file's [`RowFilter`] receives, for the rows that pass `filter`.
    pub row_filter: Vec<TermSpec>,
    /// The term that the row filter's bound tests.
    pub bounded: Option<TermSpec>,
    pub limit: Option<i64>,
    pub zone: String,
    pub batch_rows: i64,
    pub batch_bytes: i64,
    pub pruning: bool,
    pub key_order: KeyOrder,
    pub rounds_seconds: bool,
    /// Whether paths that have no leaf of their own are stored in the path cache,
    /// [`FileScan::paths`].
    #[serde(rename = "keepsPaths")]
    pub caches_paths: bool,
    /// Makes the reader panic at this row, so that a host's tests can see how a panic is handled.
    /// No real input is known to cause one.
    pub panics_at_row: Option<u64>,
    #[serde(skip)]
    pub host: Option<Arc<dyn Host>>,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            select: None,
            filter: None,
            hints: Vec::new(),
            row_filter: Vec::new(),
            bounded: None,
            limit: None,
            zone: "UTC".to_owned(),
            batch_rows: 8192,
            batch_bytes: 16 << 20,
            pruning: true,
            key_order: KeyOrder::Utf8,
            rounds_seconds: false,
            caches_paths: false,
            panics_at_row: None,
            host: None,
        }
    }
}

impl Request {
    pub(super) fn settings(&self) -> Result<Settings> {
        let mut locale = Locale::new(&self.zone, self.host.clone())?;
        locale.rounds_seconds = self.rounds_seconds;
        let reservation = Reservation::counting();
        Ok(Settings { locale, key_order: self.key_order, trims_metadata: false, reservation })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Dictionary,
    Shredded,
    /// `Lower` and `Upper` convert a string's case, and apply only to the term of a filter's test.
    Lower,
    Upper,
}

/// A conversion that a term applies to its value in place of a cast. See [`Target`] and
/// [`Nesting`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Derived {
    Json,
    Schema,
    NewSchema,
    List,
    Map,
    Struct,
    Elements,
    Explode,
}

/// The aggregate that a term gives for a group of rows. The Java record `PartialAggregate`
/// documents it.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct PartialAggregate {
    pub kind: AggregateKind,
    pub member: Option<usize>,
    pub from: i64,
    pub step: i64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum AggregateKind {
    #[default]
    Key,
    First,
    Apart,
    Rows,
    Count,
    Sum,
    FloatSum,
    Min,
    Max,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct TermSpec {
    pub column: Option<String>,
    pub field_id: Option<i32>,
    pub path: Option<String>,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub mode: Mode,
    pub form: Option<Form>,
    pub name: Option<String>,
    pub derived: Option<Derived>,
    /// The terms that a nested term extracts from each element. Their `column` is ignored.
    pub members: Vec<TermSpec>,
    /// If any selected term has an aggregate, the reader may combine rows that have the same keys.
    pub aggregate: Option<PartialAggregate>,
    /// The paths and types that a `NewSchema` term has seen. They carry over from file to file.
    #[serde(skip)]
    pub seen: Seen,
}

impl TermSpec {
    pub fn column(name: &str) -> Self {
        Self { column: Some(name.to_owned()), ..Self::default() }
    }

    pub fn path(column: &str, path: &str, type_name: &str) -> Self {
        Self {
            path: Some(path.to_owned()),
            type_name: Some(type_name.to_owned()),
            ..Self::column(column)
        }
    }

    /// Returns the extraction that the term applies to its column, if that is a Variant.
    pub(super) fn extraction(&self) -> Result<Extraction> {
        self.extraction_with(self.form == Some(Form::Dictionary))
    }

    fn extraction_with(&self, dictionaries: bool) -> Result<Extraction> {
        let nested = |nesting| -> Result<Target> {
            let member = |term: &Self| {
                Ok((term.name.clone().unwrap_or_default(), term.extraction_with(dictionaries)?))
            };
            let members = self.members.iter().map(member).collect::<Result<_>>()?;
            Ok(Target::Nested(Nested::new(nesting, members, dictionaries)?.into()))
        };
        let target = match self.derived {
            None => self.type_name.as_deref().map_or(Ok(Target::Variant), str::parse)?,
            Some(Derived::Json) => Target::Json,
            Some(Derived::Schema) => Target::Schema,
            Some(Derived::NewSchema) => Target::NewSchema(self.seen.clone()),
            Some(Derived::List) => nested(Nesting::List)?,
            Some(Derived::Map) => nested(Nesting::Map)?,
            Some(Derived::Struct) => nested(Nesting::Struct)?,
            Some(Derived::Elements) => nested(Nesting::Elements)?,
            Some(Derived::Explode) => nested(Nesting::Explode)?,
        };
        Ok(Extraction { path: self.steps()?, target, mode: self.mode }.of_lists(dictionaries)?)
    }

    fn steps(&self) -> Result<Path> {
        /// The number of `[*]` steps is limited because each is a level of recursion, here and in
        /// the Arrow type.
        const MAX_ARRAYS: usize = 16;
        let path = Path::parse_with_elements(self.path.as_deref().unwrap_or("$"))?;
        if path.0.iter().filter(|step| **step == Step::Elements).count() > MAX_ARRAYS {
            return Err(Error::Argument(format!(
                "{} has [*] over {MAX_ARRAYS} times",
                self.label()
            )));
        }
        Ok(path)
    }

    /// Returns the path of the array before each `[*]` step, the outermost first.
    pub(super) fn arrays(&self) -> Result<Vec<Path>> {
        let Path(steps) = self.steps()?;
        let ends = (0..steps.len()).filter(|end| steps[*end] == Step::Elements);
        Ok(ends.map(|end| Path(steps[..end].to_vec())).collect())
    }

    pub(super) fn case(&self) -> Option<Case> {
        match self.form? {
            Form::Lower => Some(Case::Lower),
            Form::Upper => Some(Case::Upper),
            _ => None,
        }
    }

    pub(super) fn label(&self) -> String {
        let by_id = || self.field_id.map(|id| format!("field {id}"));
        self.path
            .clone()
            .or_else(|| self.column.clone())
            .or_else(by_id)
            .unwrap_or_else(|| "_pos".to_owned())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Op {
    In,
    Lt,
    Le,
    Gt,
    Ge,
    StartsWith,
    EndsWith,
    Contains,
    Like,
    IsNull,
    And,
    Or,
    Not,
    /// Whether its child holds for some element of the array that the child's terms go through.
    Any,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FilterSpec {
    pub op: Op,
    pub term: Option<TermSpec>,
    #[serde(default)]
    pub values: Literals,
    #[serde(default)]
    pub children: Vec<FilterSpec>,
}

/// A test's literals. A long list is converted and sorted once, and not again for each file.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "Vec<Literal>")]
pub struct Literals {
    pub(super) given: Vec<Literal>,
    pub(super) converted: OnceLock<(ScalarType, Arc<[Literal]>)>,
}

impl From<Vec<Literal>> for Literals {
    fn from(given: Vec<Literal>) -> Self {
        Self { given, converted: OnceLock::new() }
    }
}

pub(super) fn positive(value: i64, name: &str) -> Result<usize> {
    usize::try_from(value)
        .ok()
        .filter(|value| *value > 0)
        .ok_or_else(|| Error::Argument(format!("{name} must be positive, not {value}")))
}

impl Op {
    pub fn searches_text(self) -> bool {
        matches!(self, Self::StartsWith | Self::EndsWith | Self::Contains | Self::Like)
    }
}
