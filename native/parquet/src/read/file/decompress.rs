//! Decompresses the body of a page.

use std::cell::RefCell;

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::compression::{CodecOptions, create_codec};
use zstd::zstd_safe::{self, DCtx};

use crate::error::malformed_page;
use crate::panics::decoding;
use crate::{Error, Result};

thread_local! {
    /// The context is shared by the thread, because one for each leaf would take 100 KiB each.
    static ZSTD: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

/// Decompresses a page's body. `len` is the uncompressed size from the page's header.
pub fn decompress(compression: Compression, body: Bytes, len: usize) -> Result<Bytes> {
    if compression == Compression::UNCOMPRESSED || (body.is_empty() && len == 0) {
        return Ok(body);
    }
    let mut out = Vec::new();
    out.try_reserve_exact(len).map_err(|_| varve_variant::Error::OutOfMemory(len))?;
    match compression {
        Compression::ZSTD(_) => {
            ZSTD.with_borrow_mut(|context| context.decompress(&mut out, &body))
                .map_err(|code| malformed_page(zstd_safe::get_error_name(code)))?;
        }
        Compression::BROTLI(_) | Compression::LZO => {
            let name = if compression == Compression::LZO { "LZO" } else { "Brotli" };
            return Err(Error::Argument(format!("the codec {name} is not supported")));
        }
        Compression::LZ4 if hadoop_lz4(&body, &mut out, len).is_some() => {}
        // Some writers gave the name LZ4 to other framings, which the crate tries in turn.
        _ => {
            out.clear();
            if let Some(mut codec) = create_codec(compression, &CodecOptions::default())? {
                decoding(|| codec.decompress(&body, &mut out, Some(len)))?;
            }
        }
    }
    if out.len() != len {
        return Err(malformed_page("it doesn't have the length that its header gives"));
    }
    Ok(out.into())
}

/// Hadoop writes blocks, each with its length and then its compressed parts. The crate takes a
/// block to have one part, and one of over 256 KiB has more.
fn hadoop_lz4(mut body: &[u8], out: &mut Vec<u8>, len: usize) -> Option<()> {
    let next_len =
        |body: &mut &[u8]| Some(u32::from_be_bytes(*body.split_off(..4)?.first_chunk()?) as usize);
    out.resize(len, 0);
    let mut filled = 0;
    while !body.is_empty() {
        let block_end = filled + next_len(&mut body)?;
        while filled < block_end {
            let part_len = next_len(&mut body)?;
            let (part, room) = (body.split_off(..part_len)?, out.get_mut(filled..block_end)?);
            filled += lz4_flex::block::decompress_into(part, room).ok()?;
        }
    }
    (filled == len).then_some(())
}
