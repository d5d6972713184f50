//! What the readers and writers of one JVM share.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, OnceLock, PoisonError, RwLock};

use varve_parquet::read::{FileScan, FooterCache, PathCache};
use varve_parquet::write::WriteBudget;
use varve_variant::Scalar;
use varve_variant::text::{Host, Zone};

use crate::host;

/// Each class loader has its own copy of the library, and so its own context.
pub static CONTEXT: LazyLock<Context> = LazyLock::new(Context::default);

#[derive(Default)]
pub struct Context {
    pub jvm: Arc<Jvm>,
    pub write_budget: Arc<WriteBudget>,
    /// The footer cache. Java sets its size before the first read.
    pub footers: OnceLock<Arc<FooterCache>>,
    pub paths: Arc<PathCache>,
}

impl Context {
    pub fn with_caches(&self, scan: FileScan) -> FileScan {
        FileScan { cache: self.footers.get().cloned(), paths: Some(self.paths.clone()), ..scan }
    }
}

#[derive(Debug, Default)]
pub struct Jvm {
    regions: RwLock<HashMap<String, Zone>>,
}

impl Host for Jvm {
    fn region(&self, name: &str) -> Option<Zone> {
        if let Some(known) = self.regions.read().unwrap_or_else(PoisonError::into_inner).get(name) {
            return Some(known.clone());
        }
        let zone = Zone::of_offsets(&host::zone_offsets(name)?)?;
        let mut regions = self.regions.write().unwrap_or_else(PoisonError::into_inner);
        Some(regions.entry(name.to_owned()).or_insert(zone).clone())
    }

    fn print_float(&self, scalar: Scalar<'_>) -> Option<String> {
        host::print_float(scalar)
    }
}
