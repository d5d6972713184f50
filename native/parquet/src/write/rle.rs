//! Parquet's hybrid of runs and bit-packing. The crate's encoder takes one value at a time,
//! which is too slow for the levels of a hundred sparse leaves.

/// Runs shorter than this are bit-packed. A short run saves a few bytes here, and loses more when
/// the page is compressed, because its header breaks up the regular bytes around it.
const MIN_RUN_BITS: usize = 256;

pub fn bit_width(max: usize) -> usize {
    (usize::BITS - max.leading_zeros()) as usize
}

/// Appends levels as a version 1 data page has them, with their length first.
pub fn write_levels(out: &mut Vec<u8>, levels: &[u8], max_level: usize) {
    let start = out.len();
    out.extend_from_slice(&[0; 4]);
    let width = bit_width(max_level);
    write_hybrid(out, levels, width, |out, group| {
        // Packs eight one-byte levels into `width` bytes, by joining pairs, then fours, then all
        // eight.
        let mut lanes = u64::from_le_bytes(*group);
        lanes = (lanes & 0x00ff_00ff_00ff_00ff) | (lanes & 0xff00_ff00_ff00_ff00) >> (8 - width);
        lanes =
            (lanes & 0x0000_ffff_0000_ffff) | (lanes & 0xffff_0000_ffff_0000) >> (16 - 2 * width);
        lanes =
            (lanes & 0x0000_0000_ffff_ffff) | (lanes & 0xffff_ffff_0000_0000) >> (32 - 4 * width);
        append(out, lanes.to_le_bytes(), width);
    });
    let len = (out.len() - start - 4) as u32;
    out[start..start + 4].copy_from_slice(&len.to_le_bytes());
}

/// Appends dictionary indexes, with their width first.
pub fn write_indexes(out: &mut Vec<u8>, indexes: &[u32], width: usize) {
    out.push(width as u8);
    write_hybrid(out, indexes, width, |out, group| {
        let join = |four: &[u32]| {
            four.iter().rfold(0u128, |bits, index| bits << width | u128::from(*index))
        };
        let (low, high) = (join(&group[..4]), join(&group[4..]));
        let whole_bytes = 4 * width / 8;
        append(out, low.to_le_bytes(), whole_bytes);
        let spare_bits = 4 * width % 8;
        let carried = low.checked_shr(8 * whole_bytes as u32).unwrap_or(0);
        append(out, (high << spare_bits | carried).to_le_bytes(), width - whole_bytes);
    });
}

#[inline(always)]
fn append<const N: usize>(out: &mut Vec<u8>, bytes: [u8; N], len: usize) {
    let end = out.len() + len;
    out.extend_from_slice(&bytes);
    out.truncate(end);
}

pub fn write_varint(out: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline(always)]
fn write_hybrid<T: Copy + Default + PartialEq + Into<u32>>(
    out: &mut Vec<u8>,
    values: &[T],
    width: usize,
    pack: impl Fn(&mut Vec<u8>, &[T; 8]),
) {
    let write_packed = |out: &mut Vec<u8>, values: &[T]| {
        if values.is_empty() {
            return;
        }
        write_varint(out, values.len().div_ceil(8) << 1 | 1);
        let (groups, rest) = values.as_chunks::<8>();
        groups.iter().for_each(|group| pack(out, group));
        if !rest.is_empty() {
            pack(out, &std::array::from_fn(|index| rest.get(index).copied().unwrap_or_default()));
        }
    };
    let min_groups = MIN_RUN_BITS.div_ceil(8 * width.max(1)).max(2);
    let (groups, rest) = values.as_chunks::<8>();
    let (mut written, mut at) = (0, 0);
    // Only some groups of eight are tested, since a run worth encoding always covers one of them.
    while at <= groups.len() && written < values.len() {
        let value = values[(8 * at).min(values.len() - 1)];
        let is_run = |group: &&[T; 8]| **group == [value; 8];
        if groups.get(at).is_some_and(|group| !is_run(&group)) {
            at += min_groups;
            continue;
        }
        let end = at + groups[at..].iter().take_while(is_run).count();
        let start = at - groups[written / 8..at].iter().rev().take_while(is_run).count();
        let takes_rest = end == groups.len() && rest.iter().all(|other| *other == value);
        let run = 8 * start..if takes_rest { values.len() } else { 8 * end };
        if end - start >= min_groups || run.len() == values.len() {
            write_packed(out, &values[written..run.start]);
            write_varint(out, run.len() << 1);
            append(out, value.into().to_le_bytes(), width.div_ceil(8));
            written = run.end;
        }
        at = end.max(at + 1);
    }
    write_packed(out, &values[written..]);
}

#[cfg(test)]
mod tests {
    use parquet::encodings::rle::RleDecoder;

    use super::*;

    fn decode(bytes: &[u8], width: usize, count: usize) -> Vec<u32> {
        let mut decoder = RleDecoder::new(width as u8);
        let mut values = vec![0; count];
        let read =
            decoder.set_data(bytes.to_vec().into()).and_then(|()| decoder.get_batch(&mut values));
        assert_eq!(read.ok(), Some(count));
        values
    }

    #[test]
    fn the_crate_decodes_every_width_and_mix_of_runs() {
        let mut seed = 1u64;
        let mut random = move || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 32) as u32
        };
        for case in 0..2000 {
            let width = 1 + case % 32;
            let mut values = Vec::new();
            for _ in 0..=random() % 12 {
                let length = if random() % 3 == 0 { random() % 600 } else { random() % 4 };
                values.resize(values.len() + 1 + length as usize, random() >> (32 - width));
            }
            let mut out = Vec::new();
            write_indexes(&mut out, &values, width);
            assert_eq!(decode(&out[1..], width, values.len()), values);
            if width <= 8 {
                out.clear();
                write_levels(
                    &mut out,
                    &values.iter().map(|value| *value as u8).collect::<Vec<_>>(),
                    (1 << width) - 1,
                );
                assert_eq!(decode(&out[4..], width, values.len()), values);
            }
        }
    }
}
