//! Reads a file's footer, and checks it before anything relies on it.

use std::collections::HashMap;

use parquet::file::metadata::{
    ColumnChunkMetaData, FooterTail, ParquetMetaData, ParquetMetaDataOptions,
    ParquetMetaDataReader, ParquetStatisticsPolicy,
};

use super::{FileNode, Storage, Store, Writer, depth, foreign_field, thrift};
use crate::page_filter::{FOOTER_KEY, Place};
use crate::panics::decoding;
use crate::{Error, Result};

const TAIL_BYTES: u64 = 8;
const ENCRYPTION_FIELD: i64 = 8;

pub struct Footer {
    pub metadata: ParquetMetaData,
    pub columns: Vec<FileNode>,
    pub writer: Writer,
    /// The page filters, keyed by the indexes of the row group and the leaf.
    pub page_filters: HashMap<(usize, usize), Place>,
}

impl Footer {
    /// Reads the footer, and also returns its approximate size in memory.
    pub(super) fn read(store: &Store) -> Result<(Self, usize)> {
        let length = store.length;
        if length < TAIL_BYTES + 4 {
            return Err(Error::MalformedOrUnsupported(format!(
                "it has {length} bytes, too few for a Parquet file"
            )));
        }
        let tail_start = length - store.storage.tail_bytes(length);
        store.keep(tail_start..length)?;
        let tail =
            FooterTail::try_from(&store.get(length - TAIL_BYTES..length)?[..]).map_err(|_| {
                Error::MalformedOrUnsupported(
                    "it doesn't end as a Parquet file does; it may be cut off".to_owned(),
                )
            })?;
        if tail.is_encrypted_footer() {
            return Err(encrypted());
        }
        let footer_end = length - TAIL_BYTES;
        let footer_start =
            footer_end.checked_sub(tail.metadata_length() as u64).ok_or_else(|| {
                Error::MalformedOrUnsupported("its footer is longer than the file".to_owned())
            })?;
        if footer_start < tail_start && store.storage != Storage::Local {
            // The page indexes lie before the footer, and are usually no longer than it.
            store.keep(footer_start.saturating_sub(footer_end - footer_start)..tail_start)?;
        }
        let footer = store.get(footer_start..footer_end)?;
        depth::check_schema_depth(&footer).map_err(|error| error.at("the footer"))?;
        // A footer may be in plain text while its columns are not.
        if thrift::Thrift(&footer).find_field(ENCRYPTION_FIELD).is_some() {
            return Err(encrypted());
        }
        // Nothing here uses size statistics.
        let options =
            ParquetMetaDataOptions::new().with_size_stats_policy(ParquetStatisticsPolicy::SkipAll);
        let decode = |bytes: &[u8]| {
            decoding(|| ParquetMetaDataReader::decode_metadata_with_options(bytes, Some(&options)))
        };
        let metadata = decode(&footer)
            .or_else(|error| {
                foreign_field::hide(&footer).and_then(|hidden| decode(&hidden).ok()).ok_or(error)
            })
            .map_err(|error| error.at("the footer"))?;
        let schema = metadata.file_metadata().schema_descr();
        let bytes = metadata.memory_size() + 2 * schema.num_columns() * size_of::<FileNode>();
        let columns = FileNode::columns(schema);
        let writer = Writer::named(metadata.file_metadata().created_by());
        let footer = Self { page_filters: page_filters(&metadata), metadata, columns, writer };
        footer.check_row_groups(length).map_err(|error| error.at("the footer"))?;
        Ok((footer, bytes))
    }

    fn check_row_groups(&self, length: u64) -> Result<()> {
        for (index, group) in self.metadata.row_groups().iter().enumerate() {
            let in_file = |chunk: &ColumnChunkMetaData| {
                let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
                start >= 0
                    && chunk.compressed_size() >= 0
                    && start as u64 + chunk.compressed_size() as u64 <= length
            };
            let is_whole =
                group.num_columns() == self.metadata.file_metadata().schema_descr().num_columns();
            if !(0..i64::from(u32::MAX)).contains(&group.num_rows())
                || !is_whole
                || !group.columns().iter().all(in_file)
            {
                return Err(Error::MalformedOrUnsupported(format!(
                    "row group {index} has sizes that don't fit the file"
                )));
            }
        }
        Ok(())
    }
}

fn page_filters(metadata: &ParquetMetaData) -> HashMap<(usize, usize), Place> {
    let entries = metadata.file_metadata().key_value_metadata().into_iter().flatten();
    entries
        .filter(|entry| entry.key == FOOTER_KEY)
        .flat_map(|entry| entry.value.as_deref().unwrap_or_default().split(','))
        .filter_map(Place::parse)
        .map(|place| ((place.group, place.leaf), place))
        .collect()
}

fn encrypted() -> Error {
    Error::Argument("it is encrypted, which is not supported".to_owned())
}
