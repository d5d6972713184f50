//! Compresses the body of a page.

use std::cell::RefCell;

use parquet::basic::Compression;
use parquet::compression::{Codec, CodecOptions, create_codec};
use zstd::zstd_safe::zstd_sys::ZSTD_EndDirective::{ZSTD_e_end, ZSTD_e_flush};
use zstd::zstd_safe::{self, CCtx, CParameter, InBuffer, OutBuffer, ResetDirective};

use crate::{Error, Result};

/// Fewer levels don't pay for code tables of their own.
const MIN_LEVEL_BYTES: usize = 256;

enum Compressor {
    None,
    Zstd(CCtx<'static>),
    Other(Box<dyn Codec>),
}

thread_local! {
    /// A zstd context takes longer to make than a small page takes to compress.
    static LAST: RefCell<(Compression, Compressor)> = const { RefCell::new((Compression::UNCOMPRESSED, Compressor::None)) };
}

/// `level_ends` are where the repetition and the definition levels end in `body`.
pub fn compress(
    body: Vec<u8>,
    level_ends: [usize; 2],
    compression: Compression,
) -> Result<Vec<u8>> {
    LAST.with_borrow_mut(|(kind, compressor)| {
        if *kind != compression {
            (*kind, *compressor) = (compression, Compressor::new(compression)?);
        }
        match compressor {
            Compressor::None => Ok(body),
            Compressor::Zstd(context) => zstd_frame(context, &body, level_ends).map_err(zstd_error),
            Compressor::Other(codec) => {
                let mut out = Vec::new();
                codec.compress(&body, &mut out)?;
                Ok(out)
            }
        }
    })
}

impl Compressor {
    fn new(compression: Compression) -> Result<Self> {
        let Compression::ZSTD(level) = compression else {
            let codec = create_codec(compression, &CodecOptions::default())?;
            return Ok(codec.map_or(Self::None, Self::Other));
        };
        let mut context = CCtx::create();
        let level = CParameter::CompressionLevel(level.compression_level());
        context.set_parameter(level).map_err(zstd_error)?;
        Ok(Self::Zstd(context))
    }
}

/// One ordinary frame, with the levels in blocks of their own. Their bytes are unlike the values',
/// so separate code tables make a shredded file 2-3% smaller.
fn zstd_frame(
    context: &mut CCtx<'_>,
    body: &[u8],
    level_ends: [usize; 2],
) -> Result<Vec<u8>, zstd_safe::ErrorCode> {
    context.reset(ResetDirective::SessionOnly)?;
    context.set_pledged_src_size(Some(body.len() as u64))?;
    let mut frame = Vec::with_capacity(zstd_safe::compress_bound(body.len()));
    let mut add = |bytes, directive| {
        let mut input = InBuffer::around(bytes);
        loop {
            let written = frame.len();
            let mut output = OutBuffer::around_pos(&mut frame, written);
            match context.compress_stream2(&mut output, &mut input, directive)? {
                0 => return Ok::<_, zstd_safe::ErrorCode>(()),
                pending => frame.reserve(pending),
            }
        }
    };
    let mut start = 0;
    for end in level_ends {
        if end - start >= MIN_LEVEL_BYTES && end < body.len() {
            add(&body[start..end], ZSTD_e_flush)?;
            start = end;
        }
    }
    add(&body[start..], ZSTD_e_end)?;
    Ok(frame)
}

fn zstd_error(code: zstd_safe::ErrorCode) -> Error {
    Error::Argument(format!("zstd can't compress a page: {}", zstd_safe::get_error_name(code)))
}
