//! Columns as a table declares them, and their Arrow and Parquet forms.
//!
//! A [`Column`] is a tree of structs, lists, maps and Variants. `leaf` has the types of its
//! primitive columns.

mod leaf;

use std::collections::HashSet;
use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Fields};
pub use leaf::LeafType;
use serde::{Deserialize, Serialize};
use varve_variant::column::{is_uuid, is_variant, mark_variant, scalar_field, variant_fields};

use crate::literal::Literal;
use crate::{Error, Result};

const FIELD_ID: &str = "PARQUET:field_id";

/// The depth is limited because schemas are walked by recursion, so it bounds the stack that a call
/// takes.
pub const MAX_SCHEMA_DEPTH: usize = 60;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Kind {
    Leaf(LeafType),
    Struct,
    /// A list's one child is its element.
    List,
    /// A map's children are its key and its value.
    Map,
    Variant,
    /// The column is always null, and is never stored.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Column {
    pub name: String,
    pub id: Option<i32>,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub nullable: bool,
    #[serde(default)]
    pub children: Vec<Column>,
    /// The column's names in files, if they differ from `name`.
    pub file_names: Option<Vec<String>>,
    /// The column's position in a file that has no field ids. It takes precedence over names.
    pub file_position: Option<usize>,
    /// A value that a read returns for every row, whatever the file has.
    pub constant: Option<Literal>,
    /// The value to use if a file or a batch lacks the column.
    pub fallback: Option<Literal>,
}

/// The name of a nested column, as options and errors give it.
pub fn dotted(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}

impl Column {
    /// The name that a writer gives the column.
    pub fn name_in_file(&self) -> &str {
        self.file_names.as_ref().and_then(|names| names.first()).unwrap_or(&self.name)
    }

    pub fn new(
        name: &str,
        id: Option<i32>,
        kind: Kind,
        nullable: bool,
        children: Vec<Self>,
    ) -> Self {
        Self {
            name: name.to_owned(),
            id,
            kind,
            nullable,
            children,
            file_names: None,
            file_position: None,
            constant: None,
            fallback: None,
        }
    }

    /// Columns for Arrow fields. `becomes_variant` is asked about each by its dotted name.
    pub fn from_fields(
        fields: &Fields,
        parent: &str,
        becomes_variant: &impl Fn(&str) -> bool,
    ) -> Result<Vec<Self>> {
        fields
            .iter()
            .map(|field| Self::from_field(field, field.name(), parent, becomes_variant))
            .collect()
    }

    fn from_field(
        field: &Field,
        name: &str,
        parent: &str,
        becomes_variant: &impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let path = dotted(parent, name);
        let child = |field: &Field, name| Self::from_field(field, name, &path, becomes_variant);
        let mut data_type = field.data_type();
        while let DataType::Dictionary(_, values) = data_type {
            data_type = values;
        }
        let (kind, children) = match data_type {
            _ if becomes_variant(&path) || is_variant(data_type) => (Kind::Variant, Vec::new()),
            DataType::Null => (Kind::Unknown, Vec::new()),
            DataType::Struct(fields) => {
                (Kind::Struct, Self::from_fields(fields, &path, becomes_variant)?)
            }
            DataType::List(element)
            | DataType::LargeList(element)
            | DataType::ListView(element)
            | DataType::LargeListView(element)
            | DataType::FixedSizeList(element, _) => (Kind::List, vec![child(element, "element")?]),
            DataType::Map(entries, _) => match entries.data_type() {
                DataType::Struct(pair) if pair.len() == 2 => (
                    Kind::Map,
                    vec![
                        Self { nullable: false, ..child(&pair[0], "key")? },
                        child(&pair[1], "value")?,
                    ],
                ),
                _ => return Err(Error::Argument(format!("map {path} has no key and value"))),
            },
            other => {
                let unsupported = || {
                    Error::Argument(format!(
                        "column {path} has the Arrow type {other}, which is not supported"
                    ))
                };
                (
                    Kind::Leaf(
                        LeafType::from_arrow(other, is_uuid(field)).ok_or_else(unsupported)?,
                    ),
                    Vec::new(),
                )
            }
        };
        let id = field.metadata().get(FIELD_ID).map(|id| {
            id.parse().map_err(|_| {
                Error::Argument(format!(
                    "column {path} has the field id {id:?}, which is not a number"
                ))
            })
        });
        Ok(Self::new(name, id.transpose()?, kind, field.is_nullable(), children))
    }

    /// Checks what the rest of the crate relies on: the number of children, names and depth.
    pub fn check(columns: &[Self], depth: usize) -> Result<()> {
        let mut names = HashSet::new();
        for column in columns {
            let children_fit = match column.kind {
                Kind::Struct => true,
                Kind::List => column.children.len() == 1,
                Kind::Map => column.children.len() == 2,
                _ => column.children.is_empty(),
            };
            let problem = match () {
                () if !children_fit => "has the wrong number of children".to_owned(),
                () if !names.insert(&column.name) => "is in the schema twice".to_owned(),
                () if depth == MAX_SCHEMA_DEPTH => {
                    format!("is nested deeper than the limit of {MAX_SCHEMA_DEPTH} levels")
                }
                () => {
                    Self::check(&column.children, depth + 1)?;
                    continue;
                }
            };
            return Err(Error::Argument(format!("column {} {problem}", column.name)));
        }
        Ok(())
    }

    /// The Arrow field that reading the column gives.
    pub fn to_field(&self) -> Field {
        let plain = |data_type| Field::new(&self.name, data_type, true);
        let children = || self.children.iter().map(Self::to_field).collect::<Fields>();
        let mut field = match &self.kind {
            Kind::Leaf(LeafType::Scalar(scalar_type)) => scalar_field(&self.name, *scalar_type),
            Kind::Leaf(leaf) => plain(leaf.to_arrow()),
            Kind::Struct => plain(DataType::Struct(children())),
            Kind::List => plain(DataType::List(children()[0].clone())),
            Kind::Map => plain(DataType::Map(
                Arc::new(Field::new_struct("entries", children(), false)),
                false,
            )),
            Kind::Variant => mark_variant(plain(DataType::Struct(variant_fields()))),
            Kind::Unknown => plain(DataType::Null),
        };
        if let Some(id) = self.id {
            field.metadata_mut().insert(FIELD_ID.to_owned(), id.to_string());
        }
        field.with_nullable(self.nullable || self.kind == Kind::Unknown)
    }

    pub fn leaf_type(&self) -> Option<&LeafType> {
        match &self.kind {
            Kind::Leaf(leaf_type) => Some(leaf_type),
            _ => None,
        }
    }

    /// Whether a file has any leaf for the column.
    pub fn is_stored(&self) -> bool {
        match self.kind {
            Kind::Unknown => false,
            Kind::Struct => self.children.iter().any(Self::is_stored),
            _ => true,
        }
    }
}

impl TryFrom<String> for Kind {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        Ok(match name.as_str() {
            "struct" => Self::Struct,
            "list" => Self::List,
            "map" => Self::Map,
            "variant" => Self::Variant,
            "unknown" => Self::Unknown,
            leaf => Self::Leaf(leaf.parse()?),
        })
    }
}

impl From<Kind> for String {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Leaf(leaf) => leaf.to_string(),
            nested => format!("{nested:?}").to_lowercase(),
        }
    }
}
