//! Keeps the cost of a load in proportion to the size of its files.
//!
//! A few bytes of glTF can ask for gigabytes: by a zero-filled accessor, by compression, or by using one thing
//! many times. Whatever can grow like that is paid for before it is made.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::error::{Cause, Result};

/// An allowance of a fixed amount, and more for each byte of the files.
pub(super) struct Budget {
    unit: &'static str,
    left: AtomicU64,
}

impl Budget {
    /// For the bytes of decoded geometry, animation and instances.
    pub fn memory(file_bytes: usize) -> Self {
        Self { unit: "bytes", left: ((1 << 28) + 64 * file_bytes as u64).into() }
    }

    /// For decoded images.
    pub fn texels(file_bytes: usize) -> Self {
        Self { unit: "texels", left: ((1 << 27) + 128 * file_bytes as u64).into() }
    }

    pub fn left(&self) -> u64 {
        self.left.load(Relaxed)
    }

    /// Pays for `count` things of `size` units each.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        let (cost, unit) = (count as u128 * size as u128, self.unit);
        let paid = self.left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(cost.try_into().ok()?));
        let refusal = |left| format!("it needs {cost} {unit}, and a file this size has {left} left");
        paid.map(drop).map_err(|left| Cause::TooLarge(refusal(left)))
    }
}
