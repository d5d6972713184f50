//! Compresses the body of a page.

use std::cell::RefCell;

use parquet::basic::{Compression, ZstdLevel};
use parquet::compression::{CodecOptions, create_codec};
use zstd::zstd_safe::zstd_sys::ZSTD_EndDirective::{ZSTD_e_end, ZSTD_e_flush};
use zstd::zstd_safe::{self, CCtx, CParameter, InBuffer, OutBuffer, ResetDirective};

use crate::{Error, Result};

/// Levels smaller than this don't get their own zstd block, since separate code tables wouldn't
/// pay.
const MIN_LEVEL_BYTES: usize = 256;

thread_local! {
    /// The context is reused, because creating one takes longer than compressing a small page.
    static ZSTD: RefCell<CCtx<'static>> = RefCell::new(CCtx::create());
}

/// `level_ends` are where the repetition and the definition levels end in `body`.
pub fn compress(
    body: Vec<u8>,
    level_ends: [usize; 2],
    compression: Compression,
) -> Result<Vec<u8>> {
    if let Compression::ZSTD(level) = compression {
        return zstd(&body, level_ends, level);
    }
    let Some(mut codec) = create_codec(compression, &CodecOptions::default())? else {
        return Ok(body);
    };
    let mut out = Vec::new();
    codec.compress(&body, &mut out)?;
    Ok(out)
}

/// Reverses [`compress`], for a body that had `len` bytes.
pub fn decompress(bytes: &[u8], len: usize, compression: Compression) -> Result<Vec<u8>> {
    let Some(mut codec) = create_codec(compression, &CodecOptions::default())? else {
        return Ok(bytes.to_vec());
    };
    let mut body = Vec::new();
    codec.decompress(bytes, &mut body, Some(len))?;
    Ok(body)
}

/// Returns zstd's lowest level if it makes this body no larger than `compression` does. In ids and
/// numbers, the higher levels find only chance matches, which cost bytes and are slow to write and
/// to read.
pub fn quicker(
    body: &[u8],
    level_ends: [usize; 2],
    compression: Compression,
) -> Option<Compression> {
    let Compression::ZSTD(own) = compression else { return None };
    let lowest = ZstdLevel::try_new(1).ok()?;
    let size = |level| zstd(body, level_ends, level).ok().map(|frame| frame.len());
    (own.compression_level() > 1 && size(lowest)? <= size(own)?)
        .then_some(Compression::ZSTD(lowest))
}

fn zstd(body: &[u8], level_ends: [usize; 2], level: ZstdLevel) -> Result<Vec<u8>> {
    ZSTD.with_borrow_mut(|context| zstd_frame(context, body, level_ends, level)).map_err(|code| {
        Error::Argument(format!("zstd can't compress a page: {}", zstd_safe::get_error_name(code)))
    })
}

/// Writes one ordinary zstd frame, with the levels in blocks of their own. Their bytes are unlike
/// those of the values, so separate code tables make a shredded file 2-3% smaller.
fn zstd_frame(
    context: &mut CCtx<'_>,
    body: &[u8],
    level_ends: [usize; 2],
    level: ZstdLevel,
) -> Result<Vec<u8>, zstd_safe::ErrorCode> {
    context.reset(ResetDirective::SessionOnly)?;
    context.set_parameter(CParameter::CompressionLevel(level.compression_level()))?;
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

#[cfg(test)]
mod tests {
    use super::*;

    fn page(value: impl Fn(u64) -> String) -> Vec<u8> {
        let scrambled = |row: u64| {
            let mixed = row.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
        };
        let plain = |text: String| [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
        (0..20_000).map(scrambled).map(value).flat_map(plain).collect()
    }

    #[test]
    fn only_values_with_no_real_matches_take_the_lowest_level() -> Result<()> {
        let level = |level| ZstdLevel::try_new(level).map(Compression::ZSTD);
        let ids = page(|random| format!("{random:016x}"));
        assert_eq!(quicker(&ids, [0; 2], level(3)?), Some(level(1)?));
        assert_eq!(quicker(&ids, [0; 2], level(-3)?), None);
        assert_eq!(quicker(&ids, [0; 2], Compression::SNAPPY), None);

        let far_repeats =
            page(|random| format!("{:032x}", u128::from(random % 9000 + 7).wrapping_pow(41)));
        assert_eq!(quicker(&far_repeats, [0; 2], level(9)?), None);
        Ok(())
    }
}
