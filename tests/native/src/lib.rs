//! What the native tests share: files in memory, written and read in one call.

pub mod fuzz;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use arrow::array::{ArrayRef, Int64Array, StringArray, StructArray};
use arrow::datatypes::{DataType, Field};
use bytes::Bytes;
use varve_parquet::read::{Batch, FileScan, Profile, Reader, Request, Source, TermSpec};
use varve_parquet::write::{Options, Shredding, Summary, Writer};
use varve_variant::input::InputKind;

pub const PAYLOAD: &str = "payload";

#[derive(Clone, Default)]
pub struct MemorySink(pub Arc<Mutex<Vec<u8>>>);

impl Write for MemorySink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct MemorySource(pub Bytes);

impl Source for MemorySource {
    fn read(&self, position: u64, len: usize) -> io::Result<Vec<u8>> {
        Ok(self.0[position as usize..][..len].to_vec())
    }
}

pub fn batch(columns: Vec<(&str, ArrayRef)>) -> StructArray {
    let field =
        |name, array: &ArrayRef| Arc::new(Field::new(name, array.data_type().clone(), true));
    columns.into_iter().map(|(name, array)| (field(name, &array), array)).collect::<Vec<_>>().into()
}

/// Batches of `id` and `payload`, which is JSON text.
pub fn json_batches<'a>(
    lines: impl IntoIterator<Item = Option<&'a str>>,
    rows: usize,
) -> Vec<StructArray> {
    let lines: Vec<_> = lines.into_iter().collect();
    let numbered = lines.chunks(rows).enumerate().map(|(index, chunk)| {
        let ids =
            Int64Array::from_iter_values((index * rows..).take(chunk.len()).map(|id| id as i64));
        let text = StringArray::from_iter(chunk.iter().copied());
        StructArray::from(vec![
            (Arc::new(Field::new("id", DataType::Int64, false)), Arc::new(ids) as ArrayRef),
            (Arc::new(Field::new(PAYLOAD, DataType::Utf8, true)), Arc::new(text) as ArrayRef),
        ])
    });
    numbered.collect()
}

/// Options that parse `payload` and shred the given paths.
pub fn json_options(paths: &str) -> Options {
    Options { inputs: [(PAYLOAD.to_owned(), InputKind::Json)].into(), ..shredding(paths) }
}

pub fn shredding(paths: &str) -> Options {
    Options { default_shredding: Shredding::of(paths), ..Options::default() }
}

pub fn write(batches: &[StructArray], options: Options) -> varve_parquet::Result<(Bytes, Summary)> {
    let sink = MemorySink::default();
    let mut writer = Writer::new(options, batches[0].fields(), Box::new(sink.clone()))?;
    batches.iter().try_for_each(|batch| writer.write(batch, None))?;
    let summary = writer.finish()?;
    let bytes = std::mem::take(&mut *sink.0.lock().unwrap());
    Ok((bytes.into(), summary))
}

pub fn select(terms: impl IntoIterator<Item = TermSpec>) -> Request {
    Request { select: Some(terms.into_iter().collect()), ..Request::default() }
}

/// Hands each batch to `each`.
pub fn scan(
    file: &Bytes,
    request: Request,
    each: impl FnMut(Batch),
) -> varve_parquet::Result<Profile> {
    scan_with(file, request, FileScan { name: "the file".to_owned(), ..FileScan::default() }, each)
}

/// An internal error fails the test, also one that expects some error.
pub fn scan_with(
    file: &Bytes,
    request: Request,
    scan: FileScan,
    mut each: impl FnMut(Batch),
) -> varve_parquet::Result<Profile> {
    let read = || {
        let mut reader = open(file, &request, scan)?;
        while let Some(batch) = reader.next_batch(usize::MAX)? {
            each(batch);
        }
        Ok(reader.profile())
    };
    read().inspect_err(|error: &varve_parquet::Error| assert!(!error.is_internal(), "{error}"))
}

pub fn open(file: &Bytes, request: &Request, scan: FileScan) -> varve_parquet::Result<Reader> {
    Reader::open(Box::new(MemorySource(file.clone())), file.len() as u64, request, scan, Vec::new())
}

/// A folder of outside data, or `None`, with the reason printed, where it is absent.
pub fn outside_data(folder: &str) -> Option<PathBuf> {
    let root = std::env::var_os("VARVE_DATA").map_or_else(
        || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data"),
        PathBuf::from,
    );
    let path = root.join(folder);
    if !path.exists() {
        // Written past the test harness, which would hide it.
        io::stderr()
            .write_all(format!("skipped: {} is absent\n", path.display()).as_bytes())
            .unwrap();
    }
    Some(path).filter(|path| path.exists())
}
