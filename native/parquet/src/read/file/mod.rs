//! Reads a Parquet file's bytes, footer and indexes.
//!
//! The `store` holds the bytes, and `requests` decides how they are fetched. The `footer` may come
//! from a `cache`. `tree` is its schema, `writer` identifies the library that wrote it, and a
//! `chunk` is one leaf in one row group. `pages` finds a chunk's pages and checks them, with
//! `page_header` and `decompress`. `depth` and `foreign_field` inspect the footer's `thrift` bytes
//! before the `parquet` crate decodes them.

mod cache;
mod chunk;
mod decompress;
mod depth;
mod footer;
mod foreign_field;
mod page_header;
mod pages;
mod requests;
mod store;
mod thrift;
mod tree;
mod writer;

use std::sync::Arc;

pub use cache::{Cached, FooterCache};
pub use chunk::Chunk;
pub use footer::Footer;
pub use pages::{DataPage, Pages, StoredPage, split, split_sized};
pub use requests::{ByteRange, SMALL_FILE_BYTES, Storage};
pub use store::{Source, Store};
pub use tree::{FileLeaf, FileNode, Structure};
pub use writer::Writer;

use crate::Result;
use crate::schema::Column;

pub struct File {
    pub store: Arc<Store>,
    pub footer: Arc<Footer>,
    pub cached: Cached,
    pub footer_was_cached: bool,
}

impl File {
    pub fn open(store: Store, cached: Cached) -> Result<Self> {
        let mut footer_was_cached = true;
        let footer = cached.get(store.length, || {
            footer_was_cached = false;
            Footer::read(&store)
        })?;
        Ok(Self { store: Arc::new(store), footer, cached, footer_was_cached })
    }

    pub fn own_columns(&self) -> Vec<Column> {
        self.footer.columns.iter().map(|node| node.to_column(&node.name)).collect()
    }

    pub fn chunk(&self, index: usize, leaf: usize) -> Chunk<'_> {
        let group = self.footer.metadata.row_group(index);
        Chunk {
            store: &self.store,
            cached: &self.cached,
            group: index,
            metadata: group.column(leaf),
            rows: group.num_rows() as u32,
            writer: self.footer.writer,
        }
    }
}
