//! Keeps surveying a file's rows after its first ones, while its shredding can still be changed.
//!
//! The rows are divided into stages, each three times as long as all the rows before it. About the
//! same number of rows is sampled from each stage, and the shapes are reviewed at its end. So all
//! the changes together shred at most a third more rows than have been written, and the choice of
//! sampled rows doesn't depend on batches or threads.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::flatten::Flat;
use super::inference::{ColumnShape, Inference, Revision};
use super::options::{Options, row_loader};

use crate::bind::Bound;

const GROWTH: usize = 4;
/// The watch ends after this many stages, at 64 times the first rows, because a later change would
/// cost too much.
const STAGES: u32 = 3;
/// A file whose first rows filled the sample is assumed to have this many times the sample's rows.
pub const LARGE_SCALE: f64 = GROWTH.pow(STAGES) as f64;

pub struct Watch {
    inference: Inference,
    first_rows: usize,
    /// The number of completed stages.
    stage: u32,
    /// The number of rows so far, whether sampled or not.
    rows: usize,
}

impl Watch {
    /// Starts a watch after the initial sample. Returns `None` if no shape can change.
    pub fn after(inference: Inference, first_rows: usize) -> Option<Self> {
        let watches = inference.is_revisable() && first_rows > 0;
        watches.then_some(Self { inference, first_rows, stage: 0, rows: first_rows })
    }

    /// The rows until the next review.
    pub fn rows_left(&self) -> usize {
        (self.first_rows * GROWTH.pow(self.stage + 1)).saturating_sub(self.rows)
    }

    pub fn is_over(&self) -> bool {
        self.stage == STAGES
    }

    /// Samples the next rows, which must all be in the current stage.
    pub fn add(&mut self, bound: &[Bound<'_>], groups: &[Vec<usize>], options: &Options) {
        let weight = GROWTH.pow(self.stage + 1);
        // Rows are picked by a hash, since taking every n-th row would miss shapes that alternate.
        let mut is_picked = || {
            self.rows += 1;
            FixedState::default().hash_one(self.rows).is_multiple_of(weight as u64)
        };
        let picked: Vec<usize> = groups.iter().flatten().copied().filter(|_| is_picked()).collect();
        if let (false, Ok(mut flat)) = (picked.is_empty(), Flat::new(bound, picked)) {
            self.inference.add_later(&mut flat, weight, &mut row_loader(options));
        }
    }

    /// Ends a stage, and returns the columns to shred anew.
    pub fn review(&mut self, current: &[ColumnShape]) -> Vec<Revision> {
        self.stage += 1;
        self.inference.revisions(current, GROWTH.pow(STAGES - self.stage).max(GROWTH) as f64)
    }

    /// Returns the columns to shred again, for a file that has all its rows.
    pub fn last_review(self, current: &[ColumnShape]) -> Vec<Revision> {
        self.inference.revisions(current, 1.0)
    }
}
