//! Copies into byte buffers, faster for short runs and with less spare room for long ones.

/// Appends the first `len` of `bytes`. If enough bytes follow, a short run uses a fixed-size copy,
/// which takes an instruction or two instead of a call to `memcpy`.
#[inline(always)]
pub fn append_first(out: &mut Vec<u8>, bytes: &[u8], len: usize) {
    let end = out.len() + len;
    match (len, bytes.first_chunk::<16>(), bytes.first_chunk::<64>()) {
        (..=16, Some(padded), _) => out.extend_from_slice(padded),
        (..=64, _, Some(padded)) => out.extend_from_slice(padded),
        _ => append_long(out, &bytes[..len]),
    }
    out.truncate(end);
}

/// Appends bytes, and reserves a little extra room after a large run. Otherwise the next byte would
/// double the buffer.
#[inline]
pub fn append_long(out: &mut Vec<u8>, bytes: &[u8]) {
    if bytes.len() >= crate::memory::LARGE_BYTES && out.capacity() - out.len() < bytes.len() {
        out.reserve_exact(bytes.len() + (out.len() + bytes.len()) / 8);
    }
    out.extend_from_slice(bytes);
}

/// Copies bytes to the start of `room`, and touches nothing after them. A short run is two
/// fixed-size copies that may overlap, instead of a call to `memcpy`.
#[inline(always)]
pub fn copy_to(room: &mut [u8], bytes: &[u8]) {
    #[inline(always)]
    fn both_ends<const N: usize>(room: &mut [u8], bytes: &[u8]) {
        let last = bytes.len() - N;
        room[..N].copy_from_slice(&bytes[..N]);
        room[last..].copy_from_slice(&bytes[last..]);
    }
    let room = &mut room[..bytes.len()];
    match bytes.len() {
        33.. => room.copy_from_slice(bytes),
        16.. => both_ends::<16>(room, bytes),
        8.. => both_ends::<8>(room, bytes),
        4.. => both_ends::<4>(room, bytes),
        2.. => both_ends::<2>(room, bytes),
        1 => room[0] = bytes[0],
        0 => {}
    }
}
