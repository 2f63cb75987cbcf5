//! Keeps the cost of a load in proportion to the size of its files.
//!
//! A few bytes of glTF can ask for gigabytes: by a zero-filled accessor, by compression, or by using one thing
//! many times. Whatever can grow like that is paid for before it is made.

use std::cell::Cell;

use super::error::{Result, ensure};

/// An allowance that starts at a fixed amount and grows with each byte read.
pub(super) struct Budget {
    unit: &'static str,
    per_byte: u64,
    left: Cell<u64>,
}

impl Budget {
    /// For the bytes of decoded geometry, animation and instances.
    pub fn memory() -> Self {
        Self { unit: "bytes", per_byte: 64, left: Cell::new(1 << 28) }
    }

    /// For decoded images.
    pub fn texels() -> Self {
        Self { unit: "texels", per_byte: 128, left: Cell::new(1 << 27) }
    }

    pub fn earn(&self, bytes_read: usize) {
        self.left.update(|left| left + self.per_byte * bytes_read as u64);
    }

    pub fn left(&self) -> u64 {
        self.left.get()
    }

    /// Pays for `count` things of `size` units each.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        let (cost, left, unit) = (count as u128 * size as u128, self.left(), self.unit);
        ensure!(
            cost <= left.into(),
            TooLarge,
            "it needs {cost} {unit}, and a file this size has {left} left"
        );
        self.left.set(left - cost as u64);
        Ok(())
    }
}
