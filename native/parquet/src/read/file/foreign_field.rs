//! Hides a field of the footer that an old writer used for something else.
//!
//! Dremio once put a list in the field that is now a bloom filter's length. Thrift's own readers
//! skip a field of the wrong type, and the `parquet` crate doesn't. This can go once it does.

use super::thrift::Thrift;

const ROW_GROUPS: i64 = 4;
const COLUMNS: i64 = 1;
const COLUMN_METADATA: i64 = 3;
const BLOOM_FILTER_LENGTH: i64 = 15;

/// Returns a copy of the footer in which each such field has an id that no reader knows. Returns
/// `None` if the footer can't be parsed.
pub fn hide(footer: &[u8]) -> Option<Vec<u8>> {
    let mut hidden = footer.to_vec();
    each_struct(&Thrift(footer), ROW_GROUPS, &mut |group| {
        each_struct(group, COLUMNS, &mut |chunk| {
            let mut metadata = Thrift(chunk.0);
            metadata.find_field(COLUMN_METADATA)?;
            let mut id = 0;
            while let (at, kind @ 1..) = (footer.len() - metadata.0.len(), metadata.field(&mut id)?)
            {
                if id == BLOOM_FILTER_LENGTH && kind != Thrift::I32 {
                    // The high four bits of a field's header are the difference from the previous
                    // field's id.
                    hidden[at] |= 0xf0;
                }
                metadata.skip(kind, 0)?;
            }
            Some(())
        })
    })?;
    Some(hidden)
}

/// Visits each struct in a list that is a field of the struct that starts at `owner`.
fn each_struct(
    owner: &Thrift<'_>,
    field: i64,
    visit: &mut dyn FnMut(&Thrift<'_>) -> Option<()>,
) -> Option<()> {
    let mut list = Thrift(owner.0);
    (0..list.find_field(field)?.list()?.1).try_for_each(|_| {
        visit(&list)?;
        list.skip(Thrift::STRUCT, 0)
    })
}
