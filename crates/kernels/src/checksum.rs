//! A checksum that is as fast as memory, for files that are checked whenever they are opened.

use std::hash::Hasher;

use twox_hash::XxHash3_64;

/// The XXH3 hash of some bytes, however they are divided among the calls.
#[derive(Default)]
pub struct Checksum(XxHash3_64);

impl Checksum {
    #[inline(never)]
    pub fn add(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    pub fn finish(self) -> [u8; 8] {
        self.0.finish().to_le_bytes()
    }
}
