//! Aggregates the rows of the plain reader, and answers a row group from its statistics where
//! those give every total.

use std::collections::VecDeque;

use super::Batch;
use super::aggregate::{Aggregation, Aggregator};
use super::file_reader::{FileReader, in_row_group};
use super::prune::totals;
use crate::Result;

pub struct AggregatingReader {
    aggregation: Aggregation,
    aggregator: Aggregator,
    /// Aggregated batches that are still to be returned. The aggregator holds no rows while there
    /// are any, so together they cover exactly the rows before the plain reader's position.
    ready: VecDeque<Batch>,
}

impl AggregatingReader {
    pub fn new(aggregation: Aggregation) -> Self {
        Self { aggregator: Aggregator::new(&aggregation), aggregation, ready: VecDeque::new() }
    }

    /// Whether some of the batches from the last flush have not been returned yet.
    pub fn has_pending(&self) -> bool {
        !self.ready.is_empty()
    }

    pub fn next_batch(&mut self, rows: &mut FileReader, limit: usize) -> Result<Option<Batch>> {
        while self.ready.is_empty() {
            if let Some(batch) = rows.next_in_group(limit)? {
                rows.counts.rows_folded += batch.rows as u64;
                self.ready
                    .extend(self.aggregator.add(&self.aggregation, batch)?.unwrap_or_default());
                continue;
            }
            let Some(next) = rows.next_group(limit)? else {
                self.ready.extend(self.aggregator.flush(&self.aggregation)?);
                break;
            };
            let planned = &rows.planned;
            let from_statistics =
                || totals(&planned.plan, &planned.mapped, planned.group(next.index));
            if next.deleted.is_empty()
                && let Some(known) = in_row_group(planned, next.index, from_statistics)?
            {
                self.ready
                    .extend(self.aggregator.flush(&self.aggregation)?.into_iter().chain([known]));
                rows.skip(&next);
            } else {
                rows.start(next)?;
            }
        }
        Ok(self.ready.pop_front())
    }
}
