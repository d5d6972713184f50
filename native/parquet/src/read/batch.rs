//! A batch of results, and the check that its columns match their declared types.

use arrow::array::ArrayRef;
use arrow::datatypes::{DataType, Fields};

use crate::{Error, Result};

/// The columns of a result, laid out as its fields say. A string column is binary instead if the
/// file's bytes are not UTF-8.
#[derive(Debug)]
pub struct Batch {
    pub columns: Vec<ArrayRef>,
    pub rows: usize,
}

impl Batch {
    /// Checks the type of every array, and that its buffers are long enough, without looking at
    /// values. A host reads the buffers according to the fields, with no bounds checks.
    pub fn check(&self, fields: &Fields) -> Result<()> {
        if self.columns.len() != fields.len() {
            let (columns, fields) = (self.columns.len(), fields.len());
            return Err(Error::internal(format!("a batch has {columns} columns of {fields}")));
        }
        for (field, column) in fields.iter().zip(&self.columns) {
            let problem = if !is_laid_out_as(column.data_type(), field.data_type()) {
                format!("is {} and not {}", column.data_type(), field.data_type())
            } else if column.len() != self.rows {
                format!("has {} rows of {}", column.len(), self.rows)
            } else if let Err(error) = column.to_data().validate() {
                format!("is not valid Arrow ({error})")
            } else {
                continue;
            };
            return Err(Error::internal(format!("column {} of a batch {problem}", field.name())));
        }
        Ok(())
    }
}

/// Compares two types, ignoring names, nullability and metadata. A host takes those from the schema
/// alone.
fn is_laid_out_as(own: &DataType, declared: &DataType) -> bool {
    use DataType as D;
    match (own, declared) {
        (D::Binary, D::Utf8) => true,
        (D::Struct(own), D::Struct(declared)) => {
            let mut pairs = own.iter().zip(declared);
            own.len() == declared.len()
                && pairs.all(|(own, field)| is_laid_out_as(own.data_type(), field.data_type()))
        }
        (D::List(own), D::List(declared)) | (D::Map(own, _), D::Map(declared, _)) => {
            is_laid_out_as(own.data_type(), declared.data_type())
        }
        (D::Dictionary(own_keys, own), D::Dictionary(keys, declared)) => {
            own_keys == keys && is_laid_out_as(own, declared)
        }
        _ => own == declared,
    }
}

#[cfg(test)]
mod tests {
    use arrow::array::new_null_array;
    use arrow::datatypes::{Field, TimeUnit};

    use super::*;

    fn passes(own: &DataType, declared: &DataType, rows: usize) -> bool {
        let batch = Batch { columns: vec![new_null_array(own, 2)], rows };
        let result = batch.check(&vec![Field::new("c", declared.clone(), true)].into());
        assert!(result.as_ref().err().is_none_or(Error::is_internal));
        result.is_ok()
    }

    #[test]
    fn an_array_must_have_its_fields_type_at_every_level() {
        let wrappers: [fn(DataType) -> DataType; 4] = [
            |inner| inner,
            |inner| DataType::new_list(inner, true),
            |inner| DataType::Struct(vec![Field::new("f", inner, true)].into()),
            |inner| DataType::Dictionary(DataType::Int32.into(), inner.into()),
        ];
        let timestamp = |unit| DataType::Timestamp(unit, None);
        let unlike = [
            (DataType::Binary, DataType::FixedSizeBinary(16)),
            (DataType::Int32, DataType::Int64),
            (DataType::Decimal128(9, 2), DataType::Decimal128(9, 3)),
            (timestamp(TimeUnit::Microsecond), timestamp(TimeUnit::Millisecond)),
        ];
        for wrap in wrappers {
            assert!(passes(&wrap(DataType::Binary), &wrap(DataType::Utf8), 2));
            for (own, declared) in unlike.clone() {
                let (own, declared) = (wrap(own), wrap(declared));
                assert!(passes(&own, &own, 2));
                assert!(!passes(&own, &own, 3));
                assert!(!passes(&own, &declared, 2), "{own} as {declared}");
            }
        }
    }
}
