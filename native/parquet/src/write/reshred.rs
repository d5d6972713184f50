//! Shreds a Variant column's rows anew, while they are all still in memory.

use std::io;
use std::slice;
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::{Array, StructArray};

use super::GROUP_BYTES;
use super::file::File;
use super::flatten::Flat;
use super::inference::Revision;
use super::options::{Options, Sizes};
use super::threads::Threads;
use crate::Result;
use crate::bind::{Bound, Origin};
use crate::read::{FileScan, Reader, Request, Source};
use crate::schema::Column;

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

/// Shreds one column again. Its pages are written as a file in memory, which is read back and
/// shredded with the new shape. The other columns keep their pages.
pub fn reshred(
    file: &mut File,
    Revision { position, variant, shape }: Revision,
    columns: &[Column],
    options: &Options,
    sizes: &Sizes,
    threads: &Threads,
) -> Result<()> {
    let column = slice::from_ref(&columns[position]);
    let mut shapes = file.shapes.clone();
    let scratch = Scratch::default();
    let mut old = File::new(
        Box::new(scratch.clone()),
        column,
        vec![shapes[variant].clone()],
        options,
        sizes,
    )?;
    let leaves = file.leaves_in(&columns[position]);
    old.adopt(file.chunks.drain(leaves.clone()).collect(), file.open_rows);
    let length = old.finish(options, threads)?.length;

    shapes[variant].shape = shape;
    let mut new =
        File::new(Box::new(io::sink()), column, vec![shapes[variant].clone()], options, sizes)?;
    let request = Request {
        batch_bytes: 4 * GROUP_BYTES as i64,
        batch_rows: sizes.page_rows.min(super::GROUP_ROWS) as i64,
        ..Request::default()
    };
    let scan = FileScan { columns: Some(column.to_vec()), ..FileScan::default() };
    let mut reader = Reader::open(Box::new(scratch), length, &request, scan, Vec::new())?;
    while let Some(batch) = reader.next_batch(usize::MAX)? {
        let batch = StructArray::try_new(reader.fields().clone(), batch.columns, None)?;
        let bound = Bound::all(column, &batch, "", Origin::Batch)?;
        let rows = (0..batch.len()).collect();
        new.append_alone([Flat::new(&bound, rows)].into_iter(), GROUP_BYTES, options)?;
    }

    let mut chunks = std::mem::take(&mut file.chunks);
    chunks.splice(leaves.start..leaves.start, std::mem::take(&mut new.chunks));
    let rows = file.open_rows;
    *file = File::new(file.take_sink(), columns, shapes, options, sizes)?;
    file.adopt(chunks, rows);
    Ok(())
}
