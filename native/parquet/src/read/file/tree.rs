//! A file's schema as structs, lists, maps and leaves, with the levels of each.

use std::sync::Arc;

use parquet::basic::{
    ConvertedType as Converted, LogicalType, Repetition, TimeUnit, Type as Physical,
};
use parquet::schema::types::{SchemaDescriptor, Type};
use varve_variant::ScalarType;
use varve_variant::column::{METADATA, TYPED_VALUE, VALUE};

use crate::schema::{Column, Kind, LeafType};

#[derive(Debug, Clone)]
pub struct FileNode {
    pub name: String,
    pub id: Option<i32>,
    pub nullable: bool,
    /// The lowest definition level at which the node is not null.
    pub defined: u8,
    /// The lowest definition level at which the node has a slot, which is that of its nearest
    /// repeated ancestor.
    pub has_slot: u8,
    pub repetition: u8,
    pub structure: Structure,
}

#[derive(Debug, Clone)]
pub enum Structure {
    Leaf(FileLeaf),
    Struct(Vec<FileNode>),
    List(Box<FileNode>),
    /// A map's child is the struct of its key and value.
    Map(Box<FileNode>),
}

#[derive(Debug, Clone)]
pub struct FileLeaf {
    pub index: usize,
    pub physical: Physical,
    /// The bytes of a PLAIN value, or `None` if they vary. A boolean gets a byte.
    pub width: Option<usize>,
    /// `None` for a type that can't be read.
    pub leaf_type: Option<LeafType>,
    pub unsigned: bool,
    /// The type as the file declares it, for messages.
    pub declared: Arc<str>,
}

#[derive(Clone, Copy, Default)]
struct Context {
    defined: u8,
    has_slot: u8,
    repetition: u8,
}

impl Context {
    fn repeated(self) -> Self {
        Self {
            defined: self.defined + 1,
            has_slot: self.defined + 1,
            repetition: self.repetition + 1,
        }
    }

    fn node(self, parquet_type: &Type, nullable: bool, structure: Structure) -> FileNode {
        let info = parquet_type.get_basic_info();
        let Self { defined, has_slot, repetition, .. } = self;
        FileNode {
            name: info.name().to_owned(),
            id: info.has_id().then(|| info.id()),
            nullable,
            defined,
            has_slot,
            repetition,
            structure,
        }
    }
}

fn repetition(parquet_type: &Type) -> Repetition {
    let info = parquet_type.get_basic_info();
    if info.has_repetition() { info.repetition() } else { Repetition::REQUIRED }
}

impl FileNode {
    pub fn columns(schema: &SchemaDescriptor) -> Vec<Self> {
        let mut leaves = 0;
        schema
            .root_schema()
            .get_fields()
            .iter()
            .map(|field| Self::field(field, Context::default(), &mut leaves))
            .collect()
    }

    fn field(field: &Type, context: Context, leaves: &mut usize) -> Self {
        match repetition(field) {
            Repetition::REQUIRED => Self::typed(field, context, false, leaves),
            Repetition::OPTIONAL => Self::typed(
                field,
                Context { defined: context.defined + 1, ..context },
                true,
                leaves,
            ),
            Repetition::REPEATED => context.node(
                field,
                false,
                Structure::List(Box::new(Self::typed(field, context.repeated(), false, leaves))),
            ),
        }
    }

    /// Builds the node for a type whose own repetition is already counted in `context`.
    fn typed(field: &Type, context: Context, nullable: bool, leaves: &mut usize) -> Self {
        if field.is_primitive() {
            *leaves += 1;
            return context.node(
                field,
                nullable,
                Structure::Leaf(FileLeaf::new(field, *leaves - 1)),
            );
        }
        let structure = match (field.get_basic_info().converted_type(), field.get_fields()) {
            (Converted::LIST, [inner]) if repetition(inner) == Repetition::REPEATED => {
                // Older writers left out a list's middle level. These rules recognize such a list
                // by its repeated group's shape or name.
                let is_element = inner.is_primitive()
                    || inner.get_fields().len() != 1
                    || repetition(&inner.get_fields()[0]) == Repetition::REPEATED
                    || inner.name() == "array"
                    || inner.name() == format!("{}_tuple", field.name());
                Structure::List(Box::new(if is_element {
                    Self::typed(inner, context.repeated(), false, leaves)
                } else {
                    Self::field(&inner.get_fields()[0], context.repeated(), leaves)
                }))
            }
            (Converted::MAP | Converted::MAP_KEY_VALUE, [inner])
                if repetition(inner) == Repetition::REPEATED
                    && inner.is_group()
                    && inner.get_fields().len() == 2 =>
            {
                Structure::Map(Box::new(Self::typed(inner, context.repeated(), false, leaves)))
            }
            // A map with no values is the list of its keys.
            (Converted::MAP | Converted::MAP_KEY_VALUE, [inner])
                if repetition(inner) == Repetition::REPEATED
                    && inner.is_group()
                    && inner.get_fields().len() == 1 =>
            {
                Structure::List(Box::new(Self::field(
                    &inner.get_fields()[0],
                    context.repeated(),
                    leaves,
                )))
            }
            (_, fields) => Structure::Struct(
                fields.iter().map(|child| Self::field(child, context, leaves)).collect(),
            ),
        };
        context.node(field, nullable, structure)
    }

    /// The fields of a struct, or the one child of a list or a map.
    pub fn children(&self) -> &[Self] {
        match &self.structure {
            Structure::Leaf(_) => &[],
            Structure::Struct(fields) => fields,
            Structure::List(child) | Structure::Map(child) => std::slice::from_ref(child),
        }
    }

    /// The same node with other children.
    pub fn with_children(&self, mut children: Vec<Self>) -> Self {
        let structure = match (&self.structure, children.len()) {
            (Structure::Leaf(leaf), _) => Structure::Leaf(leaf.clone()),
            (Structure::List(_), 1) => Structure::List(Box::new(children.remove(0))),
            (Structure::Map(_), 1) => Structure::Map(Box::new(children.remove(0))),
            _ => Structure::Struct(children),
        };
        Self { name: self.name.clone(), structure, ..*self }
    }

    pub fn field_named(&self, name: &str) -> Option<&Self> {
        self.children()
            .iter()
            .find(|child| matches!(self.structure, Structure::Struct(_)) && child.name == name)
    }

    pub fn leaf(&self) -> Option<&FileLeaf> {
        match &self.structure {
            Structure::Leaf(leaf) => Some(leaf),
            _ => None,
        }
    }

    /// The leaves under the node, in the file's order.
    pub fn leaves(&self) -> Vec<&Self> {
        if self.leaf().is_some() {
            vec![self]
        } else {
            self.children().iter().flat_map(Self::leaves).collect()
        }
    }

    /// Returns the node with only the branch to its first leaf, which is enough to tell where the
    /// node is null.
    pub fn first_branch(&self) -> Self {
        self.with_children(
            self.children()
                .iter()
                .find(|child| !child.leaves().is_empty())
                .map(Self::first_branch)
                .into_iter()
                .collect(),
        )
    }

    /// Whether it is laid out as a Variant. Paimon and Spark 4.0 write no annotation.
    pub fn is_variant(&self) -> bool {
        let is_binary = |node: &Self| {
            node.leaf()
                .is_some_and(|leaf| leaf.leaf_type == Some(LeafType::Scalar(ScalarType::Binary)))
        };
        let belongs = |child: &Self| {
            child.name == TYPED_VALUE
                || ([METADATA, VALUE].contains(&child.name.as_str()) && is_binary(child))
        };
        self.field_named(METADATA).is_some()
            && self.children().len() > 1
            && self.children().iter().all(belongs)
    }

    /// The column that reading the node whole gives.
    pub fn to_column(&self, name: &str) -> Column {
        let (kind, children) = match &self.structure {
            _ if self.is_variant() => (Kind::Variant, Vec::new()),
            // An unsupported type is refused only when it is read, so that the other columns stay
            // readable.
            Structure::Leaf(leaf) => (
                Kind::Leaf(leaf.leaf_type.clone().unwrap_or(LeafType::Scalar(ScalarType::Binary))),
                Vec::new(),
            ),
            Structure::Struct(fields) => {
                (Kind::Struct, fields.iter().map(|field| field.to_column(&field.name)).collect())
            }
            Structure::List(element) => (Kind::List, vec![element.to_column("element")]),
            Structure::Map(pair) => (
                Kind::Map,
                pair.children()
                    .iter()
                    .zip(["key", "value"])
                    .map(|(child, name)| {
                        // Some writers declare keys optional, which Arrow doesn't allow.
                        let column = child.to_column(name);
                        Column { nullable: column.nullable && name != "key", ..column }
                    })
                    .collect(),
            ),
        };
        Column::new(name, self.id, kind, self.nullable, children)
    }
}

impl FileLeaf {
    /// The same leaf, but one of strings is read as binary.
    pub fn with_strings_as_binary(&self) -> Self {
        let mut leaf = self.clone();
        if self.leaf_type == Some(LeafType::Scalar(ScalarType::String)) && self.width.is_none() {
            leaf.leaf_type = Some(LeafType::Scalar(ScalarType::Binary));
        }
        leaf
    }

    fn new(field: &Type, index: usize) -> Self {
        let physical = field.get_physical_type();
        let width = match (physical, field) {
            (Physical::BOOLEAN, _) => Some(1),
            (Physical::INT32 | Physical::FLOAT, _) => Some(4),
            (Physical::INT64 | Physical::DOUBLE, _) => Some(8),
            (Physical::INT96, _) => Some(12),
            (Physical::FIXED_LEN_BYTE_ARRAY, Type::PrimitiveType { type_length, .. }) => {
                Some((*type_length).max(0) as usize)
            }
            _ => None,
        };
        let unsigned = matches!(
            field.get_basic_info().converted_type(),
            Converted::UINT_8 | Converted::UINT_16 | Converted::UINT_32 | Converted::UINT_64
        );
        Self {
            index,
            physical,
            width,
            leaf_type: leaf_type(field, width).filter(|_| width != Some(0)),
            unsigned,
            declared: declared_type(field).into(),
        }
    }
}

fn declared_type(field: &Type) -> String {
    let (info, physical) = (field.get_basic_info(), field.get_physical_type());
    match (info.converted_type(), info.logical_type_ref()) {
        (Converted::NONE, None) => physical.to_string(),
        (Converted::NONE, Some(logical)) => format!("{physical} ({logical:?})"),
        (converted, _) => format!("{physical} ({converted})"),
    }
}

fn leaf_type(field: &Type, width: Option<usize>) -> Option<LeafType> {
    use ScalarType as T;
    let info = field.get_basic_info();
    Some(LeafType::Scalar(
        match (info.logical_type_ref(), info.converted_type(), field.get_physical_type()) {
            (Some(LogicalType::Timestamp(timestamp)), _, Physical::INT64) => match timestamp.unit {
                TimeUnit::MILLIS => {
                    return Some(LeafType::TimestampMillis { utc: timestamp.is_adjusted_to_u_t_c });
                }
                unit => T::timestamp(unit == TimeUnit::NANOS, timestamp.is_adjusted_to_u_t_c),
            },
            (Some(LogicalType::Time(time)), ..) => match time.unit {
                TimeUnit::MILLIS => return Some(LeafType::TimeMillis),
                TimeUnit::MICROS => T::Time,
                TimeUnit::NANOS => return None,
            },
            (Some(LogicalType::Uuid), ..) => T::Uuid,
            (Some(LogicalType::Float16), ..) => T::Float,
            (_, Converted::INTERVAL, _) => return None,
            (_, Converted::DECIMAL, _) => T::decimal(
                field.get_precision().try_into().ok()?,
                field.get_scale().try_into().ok()?,
            )?,
            (_, Converted::UTF8 | Converted::ENUM | Converted::JSON, _) => T::String,
            (_, Converted::DATE, _) => T::Date,
            (_, Converted::TIME_MILLIS, _) => return Some(LeafType::TimeMillis),
            (_, Converted::TIME_MICROS, _) => T::Time,
            (_, Converted::TIMESTAMP_MILLIS, _) => {
                return Some(LeafType::TimestampMillis { utc: true });
            }
            // Spark's INT96 has years that nanoseconds can't hold.
            (_, Converted::TIMESTAMP_MICROS, _) | (_, _, Physical::INT96) => {
                T::timestamp(false, true)
            }
            (_, Converted::INT_8, _) => T::Int8,
            (_, Converted::INT_16 | Converted::UINT_8, _) => T::Int16,
            (_, Converted::UINT_64, _) => T::decimal(20, 0)?,
            (_, Converted::UINT_32, _) | (_, _, Physical::INT64) => T::Int64,
            (_, _, Physical::INT32) => T::Int32,
            (_, _, Physical::BOOLEAN) => T::Boolean,
            (_, _, Physical::FLOAT) => T::Float,
            (_, _, Physical::DOUBLE) => T::Double,
            (_, _, Physical::BYTE_ARRAY) => T::Binary,
            (_, _, Physical::FIXED_LEN_BYTE_ARRAY) => return width.map(LeafType::Fixed),
        },
    ))
}
