//! Caches the decoded footers and page indexes of files that never change.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;

use crate::Result;

/// A file's identity, and the offset that identifies a footer or an index within it.
type FooterCacheKey = (Arc<str>, u64);

/// A decoded footer or index, and its approximate size in memory.
type Entry = (Arc<dyn Any + Send + Sync>, u64);

#[derive(Clone)]
struct ByBytes;

impl Weighter<FooterCacheKey, Entry> for ByBytes {
    fn weight(&self, _: &FooterCacheKey, entry: &Entry) -> u64 {
        const OVERHEAD_BYTES: u64 = 128;
        entry.1 + OVERHEAD_BYTES
    }
}

pub struct FooterCache(Cache<FooterCacheKey, Entry, ByBytes>);

impl FooterCache {
    pub fn new(bytes: u64) -> Self {
        // An entry must fit in one shard, and the number of shards follows this estimate.
        const ESTIMATED_ENTRIES: usize = 64;
        Self(Cache::with_weighter(ESTIMATED_ENTRIES, bytes, ByBytes))
    }

    pub fn bytes(&self) -> u64 {
        self.0.weight()
    }

    pub fn clear(&self) {
        self.0.clear();
    }
}

impl fmt::Debug for FooterCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a cache of {} bytes", self.bytes())
    }
}

/// One open file's handle on the cache. The default value caches nothing.
#[derive(Debug, Default)]
pub struct Cached {
    place: Option<(Arc<FooterCache>, Arc<str>)>,
}

impl Cached {
    /// No other content may ever have the same `identity`.
    pub fn new(cache: Option<Arc<FooterCache>>, identity: Option<&str>) -> Self {
        Self { place: cache.zip(identity.map(Arc::from)) }
    }

    pub fn has(&self, offset: u64) -> bool {
        self.place
            .as_ref()
            .is_some_and(|(cache, file)| cache.0.contains_key(&(file.clone(), offset)))
    }

    /// Returns the entry for an offset. On a miss, `decode` produces it, along with its size.
    pub fn get<T: Any + Send + Sync>(
        &self,
        offset: u64,
        decode: impl FnOnce() -> Result<(T, usize)>,
    ) -> Result<Arc<T>> {
        let known =
            self.place.as_ref().and_then(|(cache, file)| cache.0.get(&(file.clone(), offset)));
        if let Some(Ok(known)) = known.map(|(entry, _)| entry.downcast()) {
            return Ok(known);
        }
        let (decoded, bytes) = decode()?;
        let decoded = Arc::new(decoded);
        if let Some((cache, file)) = &self.place {
            cache.0.insert((file.clone(), offset), (decoded.clone(), bytes as u64));
        }
        Ok(decoded)
    }
}
