//! The checksum in the names of stored files, and in a PNG's chunks.

/// The CRC-32 that gzip and PNG use.
pub fn checksum(bytes: &[u8]) -> u32 {
    let mut checksum = flate2::Crc::new();
    checksum.update(bytes);
    checksum.sum()
}
