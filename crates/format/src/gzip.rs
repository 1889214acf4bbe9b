//! One gzip member, compressed on several threads.
//!
//! Pieces that are deflated apart can be joined if each ends on a whole byte and none says that it is the last.

use std::io::{self, Write};

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};
use rayon::ThreadPool;
use rayon::prelude::*;

/// Deflate, with no name, time or system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
/// A block of deflate that is empty and the last.
const END: [u8; 2] = [3, 0];
const PIECE: usize = 128 << 10;
/// The pieces that are compressed at a time.
const BATCH: usize = 16 * PIECE;

pub struct GzipWriter<'a, W> {
    output: W,
    threads: Option<&'a ThreadPool>,
    batch: Vec<u8>,
    checksum: Crc,
}

impl<'a, W: Write> GzipWriter<'a, W> {
    /// The bytes are the same with any threads or none.
    pub fn new(mut output: W, threads: Option<&'a ThreadPool>) -> io::Result<Self> {
        output.write_all(&HEADER)?;
        Ok(Self { output, threads, batch: Vec::new(), checksum: Crc::new() })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        self.output.write_all(&END)?;
        self.output.write_all(&self.checksum.sum().to_le_bytes())?;
        self.output.write_all(&self.checksum.amount().to_le_bytes())
    }
}

impl<W: Write> Write for GzipWriter<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.batch.len() == BATCH {
            self.flush()?;
        }
        let taken = &bytes[..bytes.len().min(BATCH - self.batch.len())];
        self.batch.reserve_exact(BATCH - self.batch.len());
        self.batch.extend_from_slice(taken);
        Ok(taken.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let batch = &self.batch;
        let pieces: Vec<io::Result<Vec<u8>>> = match self.threads {
            Some(threads) => threads.install(|| batch.par_chunks(PIECE).map(deflate).collect()),
            None => batch.chunks(PIECE).map(deflate).collect(),
        };
        for piece in pieces {
            self.output.write_all(&piece?)?;
        }
        self.checksum.update(batch);
        self.batch.clear();
        Ok(())
    }
}

fn deflate(piece: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(piece)?;
    encoder.flush_finish()
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn any_length_reads_back_as_one_member_and_threads_change_no_byte() {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        for length in [0, 1, PIECE, PIECE + 1, BATCH, 2 * BATCH + 7] {
            // Some pieces shrink, and some grow.
            let plain: Vec<u8> = (0..length).map(|at| random.u8(..) >> (at / PIECE % 2 * 7)).collect();
            let [alone, shared] = [None, Some(&threads)].map(|threads| {
                let mut packed = Vec::new();
                let mut writer = GzipWriter::new(&mut packed, threads).unwrap();
                writer.write_all(&plain).unwrap();
                writer.finish().unwrap();
                packed
            });
            let mut unpacked = Vec::new();
            flate2::read::GzDecoder::new(&alone[..]).read_to_end(&mut unpacked).unwrap();
            assert!(unpacked == plain && alone == shared, "{length}");
        }
    }
}
