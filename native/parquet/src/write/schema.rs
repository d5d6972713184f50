//! The Parquet schema of a file, and what each of its leaves is for.

use std::sync::Arc;

use parquet::basic::{LogicalType, Repetition, Type as Physical};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};
use varve_variant::ScalarType;
use varve_variant::column::{METADATA, TYPED_VALUE, VALUE};
use varve_variant::path::{Path, Step};
use varve_variant::shred::Shape;

use super::inference::ColumnShape;
use super::options::{Options, VariantLayout};
use crate::schema::{Column, Kind, LeafType, dotted};
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    Ordinary,
    Metadata,
    /// The `value` of a Variant that is not shredded.
    Whole,
    /// The `value` of a shredded node.
    Fallback,
    Typed(Path),
}

#[derive(Debug, Clone)]
pub struct Leaf {
    /// The dotted name and the id of the ordinary or Variant column.
    pub column: String,
    pub id: Option<i32>,
    pub role: Role,
    pub leaf_type: LeafType,
}

pub fn file_schema(
    columns: &[Column],
    shapes: &[ColumnShape],
    options: &Options,
) -> Result<(SchemaDescriptor, Vec<Leaf>)> {
    let mut builder = Builder {
        layout: options.layout,
        shapes: shapes.iter(),
        leaves: Vec::new(),
        column: (String::new(), None),
    };
    let fields = builder.columns(columns, "")?;
    if fields.is_empty() {
        return Err(Error::Argument("a file needs at least one column".to_owned()));
    }
    let root = Type::group_type_builder(&options.schema_name).with_fields(fields).build()?;
    Ok((SchemaDescriptor::new(Arc::new(root)), builder.leaves))
}

struct Builder<'a> {
    layout: VariantLayout,
    shapes: std::slice::Iter<'a, ColumnShape>,
    leaves: Vec<Leaf>,
    column: (String, Option<i32>),
}

/// A node's name, id and repetition.
type Head<'a> = (&'a str, Option<i32>, Repetition);

fn group(
    (name, id, repetition): Head<'_>,
    annotation: Option<LogicalType>,
    fields: Vec<TypePtr>,
) -> Result<TypePtr> {
    let builder = Type::group_type_builder(name).with_id(id).with_repetition(repetition);
    Ok(Arc::new(builder.with_logical_type(annotation).with_fields(fields).build()?))
}

fn list(head: Head<'_>, element: TypePtr) -> Result<TypePtr> {
    group(
        head,
        Some(LogicalType::List),
        vec![group(("list", None, Repetition::REPEATED), None, vec![element])?],
    )
}

impl Builder<'_> {
    fn columns(&mut self, columns: &[Column], parent: &str) -> Result<Vec<TypePtr>> {
        columns
            .iter()
            .filter(|column| column.is_stored())
            .map(|column| self.column(column, parent))
            .collect()
    }

    fn column(&mut self, column: &Column, parent: &str) -> Result<TypePtr> {
        let name = dotted(parent, &column.name);
        let head = (
            column.name_in_file(),
            column.id,
            if column.nullable { Repetition::OPTIONAL } else { Repetition::REQUIRED },
        );
        self.column = (name.clone(), column.id);
        let mut children = self.columns(&column.children, &name)?;
        match &column.kind {
            Kind::Leaf(leaf_type) => self.leaf(head, leaf_type.clone(), Role::Ordinary),
            Kind::Variant => self.variant(head),
            Kind::Struct => group(head, None, children),
            Kind::List if children.len() == 1 => list(head, children.remove(0)),
            Kind::Map if children.len() == 2 => group(
                head,
                Some(LogicalType::Map),
                vec![group(("key_value", None, Repetition::REPEATED), None, children)?],
            ),
            _ => Err(Error::Argument(format!(
                "column {name} holds values of an unknown type, which Parquet can't store there"
            ))),
        }
    }

    fn leaf(
        &mut self,
        (name, id, repetition): Head<'_>,
        leaf_type: LeafType,
        role: Role,
    ) -> Result<TypePtr> {
        let mut builder = Type::primitive_type_builder(name, leaf_type.physical())
            .with_id(id)
            .with_repetition(repetition)
            .with_logical_type(leaf_type.logical());
        if let LeafType::Scalar(ScalarType::Decimal { precision, scale }) = leaf_type {
            builder = builder.with_precision(precision.into()).with_scale(scale.into());
        }
        if let (Physical::FIXED_LEN_BYTE_ARRAY, Some(width)) =
            (leaf_type.physical(), leaf_type.width())
        {
            builder = builder.with_length(width as i32);
        }
        self.leaves.push(Leaf {
            column: self.column.0.clone(),
            id: self.column.1,
            role,
            leaf_type,
        });
        Ok(Arc::new(builder.build()?))
    }

    fn part<'n>(&self, name: &'n str, position: usize, repetition: Repetition) -> Head<'n> {
        (name, self.layout.child_ids.then_some(position as i32), repetition)
    }

    fn binary(
        &mut self,
        name: &str,
        position: usize,
        repetition: Repetition,
        role: Role,
    ) -> Result<TypePtr> {
        self.leaf(self.part(name, position, repetition), LeafType::Scalar(ScalarType::Binary), role)
    }

    fn variant(&mut self, head: Head<'_>) -> Result<TypePtr> {
        let mut fields = Vec::new();
        match self.shapes.next() {
            Some(ColumnShape { shape, .. }) if *shape != Shape::Untyped => {
                fields.push(self.binary(METADATA, 0, Repetition::REQUIRED, Role::Metadata)?);
                self.shredded(shape, &Path::default(), &mut fields)?;
            }
            _ => {
                let mut parts = [(METADATA, Role::Metadata), (VALUE, Role::Whole)];
                parts.rotate_left(self.layout.value_first.into());
                for (position, (name, role)) in parts.into_iter().enumerate() {
                    fields.push(self.binary(name, position, Repetition::REQUIRED, role)?);
                }
            }
        }
        group(head, self.layout.annotate.then(|| LogicalType::variant(Some(1))), fields)
    }

    /// Adds a node's `value` and `typed_value` to the fields of its group.
    fn shredded(&mut self, shape: &Shape, path: &Path, fields: &mut Vec<TypePtr>) -> Result<()> {
        fields.push(self.binary(VALUE, fields.len(), Repetition::OPTIONAL, Role::Fallback)?);
        let head = self.part(TYPED_VALUE, fields.len(), Repetition::OPTIONAL);
        fields.push(match shape {
            Shape::Untyped => return Ok(()),
            Shape::Scalar(scalar_type) => {
                self.leaf(head, LeafType::Scalar(*scalar_type), Role::Typed(path.clone()))?
            }
            Shape::Object(shapes) => {
                let members = shapes.iter().enumerate().map(|(position, (key, field))| {
                    self.member(
                        self.part(key, position, Repetition::REQUIRED),
                        field,
                        &path.child(Step::Key(key.clone())),
                    )
                });
                group(head, None, members.collect::<Result<_>>()?)?
            }
            Shape::Array(element) => {
                let repetition = if self.layout.optional_elements {
                    Repetition::OPTIONAL
                } else {
                    Repetition::REQUIRED
                };
                list(
                    head,
                    self.member(
                        self.part("element", 0, repetition),
                        element,
                        &path.child(Step::Elements),
                    )?,
                )?
            }
        });
        Ok(())
    }

    fn member(&mut self, head: Head<'_>, shape: &Shape, path: &Path) -> Result<TypePtr> {
        let mut fields = Vec::new();
        self.shredded(shape, path, &mut fields)?;
        group(head, None, fields)
    }
}
