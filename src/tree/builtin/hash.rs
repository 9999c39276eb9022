//! Where a word lies in the table of words. The build script fills the table with this same
//! function.

/// The size of the table. Most slots are empty, so that a shader's own name seldom meets a word.
pub const SLOT_COUNT: usize = 1 << 12;

/// The slot at which the search for `text`, which is not empty, starts.
#[inline]
pub const fn first_slot(text: &[u8]) -> usize {
    let length = text.len();
    let sample =
        u32::from_le_bytes([text[0], text[length / 2], text[length * 3 / 4], text[length - 1]]);
    let mixed = ((sample as u64) << 8 | length as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed >> (u64::BITS - SLOT_COUNT.ilog2())) as usize
}
