//! Hands out runs of a table's rows.

use std::ops::Range;

/// A run takes up the next power of two, so that freed ones fit again and the table stops growing.
#[derive(Default)]
pub(super) struct Ranges {
    /// The starts of the free runs of each such size.
    free: [Vec<u32>; u32::BITS as usize],
    end: u32,
}

fn class(len: usize) -> usize {
    len.next_power_of_two().ilog2() as usize
}

impl Ranges {
    pub fn allocate(&mut self, len: usize) -> Range<u32> {
        if len == 0 {
            return 0..0;
        }
        let start = self.free[class(len)].pop().unwrap_or_else(|| {
            self.end += 1 << class(len);
            self.end - (1 << class(len))
        });
        start..start + len as u32
    }

    pub fn free(&mut self, range: Range<u32>) {
        if !range.is_empty() {
            self.free[class(range.len())].push(range.start);
        }
    }
}
