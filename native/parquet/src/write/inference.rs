//! Chooses each Variant column's shape from the file's first rows, and watches whether it still
//! suits the rows after them.

use varve_variant::ScalarType;
use varve_variant::input::RowLoader;
use varve_variant::shred::{Limits, Pins, Shape, Survey};

use super::flatten::Flat;
use super::options::{Options, Shredding, VariantLayout};
use crate::schema::{Column, Kind, dotted};
use crate::{Error, Result};

/// The sample ends at this size, even if large rows leave it short of its row count.
const MAX_SURVEYED_BYTES: usize = 4 << 20;
const LARGE_FILE_ROWS: f64 = 250_000.0;

/// How a Variant column is shredded in a file.
#[derive(Clone)]
pub struct ColumnShape {
    pub name: String,
    pub shape: Shape,
    /// The part of the shape that the user asked for.
    pub pinned: Option<Shape>,
}

struct Surveyed {
    name: String,
    pins: Pins,
    limits: Limits,
    layout: VariantLayout,
    survey: Survey,
    /// The rows and bytes that the initial sample may still take.
    rows_left: usize,
    bytes_left: usize,
    has_own_size: bool,
    /// The column's index among the file's columns, if later rows may change its shape.
    revisable: Option<usize>,
}

impl Surveyed {
    fn new(
        name: String,
        shredding: &Shredding,
        layout: VariantLayout,
        top: Option<usize>,
    ) -> Result<Self> {
        let pins: Pins = shredding
            .paths
            .parse()
            .map_err(|error| Error::from(error).at(format!("the paths to shred in {name}")))?;
        Ok(Self {
            name,
            limits: shredding.limits()?,
            layout,
            survey: Survey::default(),
            rows_left: if pins.infer_rest { shredding.sample_rows()? } else { 0 },
            bytes_left: MAX_SURVEYED_BYTES,
            has_own_size: shredding.sample_rows.is_some(),
            revisable: top.filter(|_| pins.infer_rest && shredding.sample_rows.is_none()),
            pins,
        })
    }

    fn wants_more(&self) -> bool {
        self.rows_left > 0 && self.bytes_left > 0
    }

    fn with_pins(&self, inferred: Shape) -> Shape {
        let mut shape = self.pins.shape.clone().unwrap_or_else(|| inferred.clone());
        shape.merge(inferred);
        let is_basic = |leaf| {
            !matches!(
                leaf,
                ScalarType::Time | ScalarType::Uuid | ScalarType::Timestamp { nanos: true, .. }
            )
        };
        let takes_type = if self.layout.basic_types { is_basic } else { |_| true };
        shape.restrict(|key| !key.trim().is_empty() && !key.contains('\0'), takes_type)
    }
}

/// The surveys of a file's Variant columns, in the order of the schema.
#[derive(Default)]
pub struct Inference {
    columns: Vec<Surveyed>,
}

impl Inference {
    pub fn new(columns: &[Column], options: &Options) -> Result<Self> {
        let mut inference = Self::default();
        inference.find_variants(columns, "", false, options)?;
        let is_variant = |name: &&String| inference.columns.iter().any(|own| own.name == **name);
        let with_paths = options
            .column_options
            .iter()
            .filter(|(_, column)| !column.bloom_filter_paths.is_empty())
            .map(|(name, _)| name);
        let mut named = options.inputs.keys().chain(options.shredding.keys()).chain(with_paths);
        match named.find(|name| !is_variant(name)) {
            Some(name) => Err(Error::Argument(format!(
                "the options name {name}, which is not a Variant column of the schema"
            ))),
            None => Ok(inference),
        }
    }

    fn find_variants(
        &mut self,
        columns: &[Column],
        parent: &str,
        repeated: bool,
        options: &Options,
    ) -> Result<()> {
        for (position, column) in columns.iter().enumerate() {
            let name = dotted(parent, &column.name);
            if column.kind == Kind::Variant {
                let default =
                    if repeated { &Shredding::of("") } else { &options.default_shredding };
                let shredding = options.shredding.get(&name).unwrap_or(default);
                let top = parent.is_empty().then_some(position);
                self.columns.push(Surveyed::new(name, shredding, options.layout, top)?);
            } else {
                let repeated = repeated || column.kind != Kind::Struct;
                self.find_variants(&column.children, &name, repeated, options)?;
            }
        }
        Ok(())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// The indexes of the columns whose shapes depend on their values.
    pub fn inferred(&self) -> Vec<usize> {
        (0..self.columns.len()).filter(|column| self.columns[*column].pins.infer_rest).collect()
    }

    pub fn wants_more(&self) -> bool {
        self.columns.iter().any(Surveyed::wants_more)
    }

    /// Returns how many more rows the initial sample can take before it may be complete.
    pub fn rows_wanted(&self) -> usize {
        let wanting = self.columns.iter().filter(|column| column.wants_more());
        wanting.map(|column| column.rows_left).max().unwrap_or(usize::MAX)
    }

    /// Returns how many more bytes the initial sample can take before it may be complete.
    pub fn bytes_wanted(&self) -> usize {
        let wanting = self.columns.iter().filter(|column| column.wants_more());
        wanting.map(|column| column.bytes_left).max().unwrap_or(usize::MAX)
    }

    pub fn is_revisable(&self) -> bool {
        self.columns.iter().any(|column| column.revisable.is_some())
    }

    /// Surveys as many of the file's first rows as each column wants.
    pub fn add_first(&mut self, flat: &mut Flat, loader: &mut RowLoader) -> Result<()> {
        let (rows, variants) = flat.variants();

        for (variant, column) in variants.zip(&mut self.columns).filter(|(_, c)| c.wants_more()) {
            variant.try_for_each(&column.name.clone(), rows, |input, index| {
                if column.wants_more() {
                    column.survey.add(loader.load(input, index)?, 1);
                    column.rows_left -= 1;
                    column.bytes_left = column.bytes_left.saturating_sub(input.size(index));
                }
                Ok(())
            })?;
        }

        Ok(())
    }

    /// Surveys later rows, each of which stands for `weight`.
    pub fn add_later(&mut self, flat: &mut Flat, weight: usize, loader: &mut RowLoader) {
        let columns = flat.variants().1.zip(&mut self.columns);
        for (variant, column) in columns.filter(|(_, column)| column.revisable.is_some()) {
            for index in &variant.indexes {
                // A bad row is reported when it is written.
                if let Ok(document) = loader.load(&variant.input, *index) {
                    column.survey.add(document, weight);
                }
            }
        }
    }

    /// The shapes for a file that has `scale` times the surveyed rows.
    pub fn shapes(&self, scale: f64) -> Vec<ColumnShape> {
        let shape = |column: &Surveyed| {
            // If the user set the sample's size, a full sample says nothing about the file's size,
            // so the file is assumed to be large.
            let is_full = column.has_own_size && column.rows_left == 0;
            let large = LARGE_FILE_ROWS / column.survey.rows().max(1) as f64;
            let scale = if is_full { scale.max(large) } else { scale };
            ColumnShape {
                name: column.name.clone(),
                shape: column.with_pins(column.survey.infer(&column.limits, scale)),
                pinned: column.pins.shape.clone(),
            }
        };
        self.columns.iter().map(shape).collect()
    }

    /// Returns new shapes for the columns where a change pays, in a file that has `scale` times the
    /// surveyed rows.
    pub fn revisions(&self, current: &[ColumnShape], scale: f64) -> Vec<Revision> {
        let revision = |(variant, (column, current)): (usize, (&Surveyed, &ColumnShape))| {
            let position = column.revisable?;
            let shape = column.with_pins(column.survey.infer(&column.limits, scale));
            let pays = column.survey.prefers(&shape, &current.shape, scale);
            pays.then_some(Revision { position, variant, shape })
        };
        self.columns.iter().zip(current).enumerate().filter_map(revision).collect()
    }
}

/// A new shape for a column. `position` is its index among the file's columns, and `variant` its
/// index among the Variant columns.
pub struct Revision {
    pub position: usize,
    pub variant: usize,
    pub shape: Shape,
}
