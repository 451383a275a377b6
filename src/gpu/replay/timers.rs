//! GPU timestamps for one recording, read once it has finished.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use ash::vk;

use crate::Result;
use crate::gpu::device::{Device, Owned};
use crate::gpu::stats::Timing;

/// Span `n` has queries `2n` and `2n + 1`.
#[derive(Default)]
pub(crate) struct Timers {
    spans: Vec<Timing>,
    open: Vec<u32>,
    pool: Option<(Owned<vk::QueryPool>, u32)>,
    ticks: Vec<u64>,
}

impl Timers {
    /// The queries of the first span, which is the whole recording.
    pub const FRAME_START: u32 = 0;
    pub const FRAME_END: u32 = 1;

    /// Starts again, with only the span of the whole recording open.
    pub fn reset(&mut self) {
        static FRAME: LazyLock<Arc<str>> = LazyLock::new(|| "frame".into());
        self.spans.clear();
        self.open.clear();
        self.begin(&FRAME);
    }

    /// Opens a span, and says which query starts it.
    pub fn begin(&mut self, name: &Arc<str>) -> u32 {
        let query = 2 * self.spans.len() as u32;
        let depth = self.open.len() as u32;
        self.spans.push(Timing { name: name.clone(), depth, duration: Duration::ZERO });
        self.open.push(query + 1);
        query
    }

    /// Closes the innermost span, and says which query ends it. The first, the whole recording, stays open.
    pub fn end(&mut self) -> Option<u32> {
        self.open.pop_if(|query| *query != Self::FRAME_END)
    }

    /// The name of the span that a query starts; `None` for a query that ends one.
    pub fn starts(&self, query: u32) -> Option<&str> {
        query.is_multiple_of(2).then(|| &*self.spans[query as usize / 2].name)
    }

    /// Makes room for the spans so far.
    pub fn allocate(&mut self, device: &Device) -> Result<()> {
        let needed = 2 * self.spans.len() as u32;
        if device.0.timestamp_bits > 0 && self.pool.as_ref().is_none_or(|(_, capacity)| *capacity < needed) {
            let capacity = needed.next_power_of_two().max(32);
            let info =
                vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(capacity);
            // SAFETY: the count is not zero.
            let pool =
                device.own("vkCreateQueryPool", |raw| unsafe { raw.create_query_pool(&info, None) })?;
            self.pool = Some((pool, capacity));
        }
        Ok(())
    }

    /// The pool and how many of its queries are used, unless the queue has no timestamps.
    pub fn queries(&self) -> Option<(vk::QueryPool, u32)> {
        self.pool.as_ref().map(|(pool, _)| (**pool, 2 * self.spans.len() as u32))
    }

    /// Replaces `timings` with this finished recording's. Times are only advice, so a failure leaves the old ones.
    pub fn collect(&mut self, device: &Device, timings: &mut Vec<Timing>) {
        let Some((pool, count)) = self.queries() else { return };
        self.ticks.resize(count as usize, 0);
        let flags = vk::QueryResultFlags::TYPE_64;
        // SAFETY: the recording has finished, so it has reset and written each of these queries.
        if unsafe { device.raw().get_query_pool_results(pool, 0, &mut self.ticks, flags) }.is_err() {
            return;
        }
        let mask = u64::MAX >> (64 - device.0.timestamp_bits);
        let period = f64::from(device.limits().timestamp_period);
        timings.clear();
        timings.extend(self.spans.drain(..).zip(self.ticks.chunks_exact(2)).map(|(span, ticks)| {
            let nanoseconds = (ticks[1].wrapping_sub(ticks[0]) & mask) as f64 * period;
            Timing { duration: Duration::from_nanos(nanoseconds as u64), ..span }
        }));
    }
}
