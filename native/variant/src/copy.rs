/// Appends the first `len` of `bytes`. Where more follow, a short run is copied at a fixed size,
/// which is an instruction or two where any other is a call.
#[inline(always)]
pub fn append_first(out: &mut Vec<u8>, bytes: &[u8], len: usize) {
    let end = out.len() + len;
    match (len, bytes.first_chunk::<16>(), bytes.first_chunk::<64>()) {
        (..=16, Some(padded), _) => out.extend_from_slice(padded),
        (..=64, _, Some(padded)) => out.extend_from_slice(padded),
        _ => out.extend_from_slice(&bytes[..len]),
    }
    out.truncate(end);
}
