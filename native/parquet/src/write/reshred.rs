//! Shreds a Variant column's rows anew, while they are all still in memory.

use std::io;
use std::slice;
use std::sync::{Arc, Mutex, PoisonError};

use super::alignment::Alignment;
use super::column_copy::ColumnCopy;
use super::file::File;
use super::inference::Revision;
use super::options::{Options, Sizes};
use super::threads::Threads;
use crate::read::{FileScan, Source, SourceFile};
use crate::schema::Column;
use crate::{Error, Result};

/// The file in memory is read back at once, so its last pages are hardly compressed.
const SCRATCH_ZSTD_LEVEL: i32 = -50;

/// A file in memory.
#[derive(Clone, Default)]
struct Scratch(Arc<Mutex<Vec<u8>>>);

impl io::Write for Scratch {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Source for Scratch {
    fn read(&self, position: u64, len: usize) -> io::Result<Vec<u8>> {
        let bytes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let wanted = bytes.get(position as usize..position as usize + len);
        wanted.map(<[u8]>::to_vec).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
    }
}

/// Gives one column another shape. The leaves that both shapes have keep their pages, as the other
/// columns do. The rest are written as a file in memory, and are copied from there.
pub fn reshred(
    file: &mut File,
    Revision { position, variant, shape }: Revision,
    columns: &[Column],
    options: &Options,
    sizes: &Sizes,
    threads: &Threads,
) -> Result<()> {
    let (column, rows) = (&columns[position], file.open_rows);
    let mut shapes = file.shapes.clone();
    let mut alignment = Alignment::new(&shapes[variant].shape, &shape);
    let leaves = file.leaves_in(column);
    let mut chunks = std::mem::take(&mut file.chunks);
    let after = chunks.split_off(leaves.end);
    let mut own = chunks.split_off(leaves.start);

    let old_shape = shapes[variant].clone();
    shapes[variant].shape = shape;
    *file = File::new(file.take_sink(), columns, shapes, options, sizes)?;
    let leaves = file.leaves_in(column);
    chunks.extend(file.chunks.drain(leaves.clone()).chain(after));
    // The metadata goes through the file in memory, since the other leaves are rebuilt with it.
    for (from, to) in alignment.copied.extract_if(.., |pair| *pair != (0, 0)) {
        chunks[leaves.start + to] = std::mem::take(&mut own[from]);
    }
    file.adopt(chunks, rows);

    let scratch = Scratch::default();
    let mut quick = options.clone();
    quick.compression_level = (options.compression == "zstd").then_some(SCRATCH_ZSTD_LEVEL);
    let sink = Box::new(scratch.clone());
    let mut old = File::new(sink, slice::from_ref(column), vec![old_shape], &quick, sizes)?;
    old.adopt(own, rows);
    let length = old.finish(&quick, threads)?.length;
    let source = SourceFile::open(Box::new(scratch), length, &FileScan::default())?;
    let node = source.variant(column).ok_or_else(|| Error::internal("a column was not written"))?;
    let source = source.rows(&(0..rows as u64).collect::<Vec<_>>())?;
    let alignment = &alignment;
    ColumnCopy { source: &source, node: &node, column, alignment, options, sizes }
        .run(file, false)
        .map(drop)
}
