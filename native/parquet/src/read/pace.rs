//! Finds how many rows at a time give results that fit a batch.
//!
//! Leaves are bounded as they are read, but the size of their results shows only while those are
//! made. So a step that passes its limit is thrown away, and taken again with fewer rows.

use super::plan::{Plan, Slot};
use super::window::Window;
use crate::Result;

/// For the results of one row, which can't be split.
const MAX_ROW_BYTES: usize = 2 << 30;

/// The rows that one step of a plan is given at a time, going by what the last ones took.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    pub rows: usize,
}

impl Pace {
    pub const UNKNOWN: Self = Self { rows: usize::MAX };

    /// Takes a step for as many of a window's first rows as fit. The others go to `put_back`, the
    /// latest first.
    pub fn run<T>(
        &mut self,
        plan: &Plan,
        window: &mut Window,
        mut put_back: impl FnMut(Window),
        mut step: impl FnMut(&mut Window) -> Result<T>,
    ) -> Result<T> {
        loop {
            window.split_off(self.rows).map(&mut put_back);
            let rows = window.rows.len();
            // The limit is twice the aim, so that rows that differ in size are seldom taken again.
            let limit = if rows > 1 { 2 * plan.batch_bytes } else { MAX_ROW_BYTES };
            let (result, bytes) = plan.settings.reservation.within(limit, || step(window));
            self.rows = (rows.saturating_mul(plan.batch_bytes) / bytes.max(1)).max(1);
            match result {
                Err(error) if rows > 1 && error.is_exhaustion() => {
                    self.rows = self.rows.min(rows / 2);
                    for slot in &plan.slots {
                        if let Slot::Extract(_, extraction) = slot {
                            extraction.forget_seen();
                        }
                    }
                }
                result => return result,
            }
        }
    }
}
