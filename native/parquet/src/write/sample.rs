//! Holds a file's first rows until its shredding is chosen.

use super::flatten::Flat;
use super::inference::Inference;
use super::options::{Options, row_loader};
use crate::Result;

/// The sample ends when it holds this much. That happens if a Variant column is mostly null and the
/// other columns are not.
const MAX_HELD_BYTES: usize = 16 << 20;

/// The sample is the file's first rows, however they are split into batches and threads.
pub struct Sample {
    pub inference: Inference,
    pub held: Vec<Flat>,
    pub held_bytes: usize,
}

impl Sample {
    pub fn new(inference: Inference) -> Self {
        Self { inference, held: Vec::new(), held_bytes: 0 }
    }

    pub fn rows(&self) -> usize {
        self.held.iter().map(|flat| flat.rows.len()).sum()
    }

    pub fn is_complete(&self) -> bool {
        self.held_bytes >= MAX_HELD_BYTES || !self.inference.wants_more()
    }

    /// Surveys rows and holds them. They are copied unless they complete the sample, because the
    /// caller may reuse its batch.
    pub fn add(&mut self, mut flats: Vec<Flat>, bytes: usize, options: &Options) -> Result<()> {
        let mut loader = row_loader(options);
        flats.iter_mut().try_for_each(|flat| self.inference.add_first(flat, &mut loader))?;
        self.held_bytes += bytes;
        if !self.is_complete() {
            for (rows, variants) in flats.iter_mut().map(Flat::variants) {
                for (variant, name) in variants.zip(self.inference.names()) {
                    variant.detach(name, rows, &mut loader)?;
                }
            }
        }
        self.held.extend(flats);
        Ok(())
    }
}
