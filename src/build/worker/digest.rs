//! The hash by which a build knows that a job need not be done again.

use std::fmt;

use xxhash_rust::xxh3::xxh3_128;

/// A hash of all that goes into a job and comes out of it, as the index spells it.
///
/// For a file of a stem it has two halves. The first covers what the file was made from, so that a
/// Vulkan shader is not translated again for a sibling's sake. The second covers the whole stem,
/// since any sibling can decide whether the file is linked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Digest {
    pub own_half: u64,
    pub stem_half: u64,
}

impl Digest {
    /// The digest of the hashes of files. `None` stands for a file that is not there.
    pub fn of(hashes: &[Option<u128>]) -> Self {
        let mut bytes = Vec::with_capacity(hashes.len() * size_of::<u128>());
        for hash in hashes {
            bytes.extend_from_slice(&hash.unwrap_or(1).to_le_bytes());
        }
        Self::from_bits(xxh3_128(&bytes))
    }

    pub fn parse(digits: &str) -> Option<Self> {
        u128::from_str_radix(digits, 16).ok().map(Self::from_bits)
    }

    fn from_bits(bits: u128) -> Self {
        Self { own_half: (bits >> 64) as u64, stem_half: bits as u64 }
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}{:016x}", self.own_half, self.stem_half)
    }
}
