//! State that follows what the device has been given.

use super::executor::Receipt;

/// A value that a frame changes only if it is submitted.
#[derive(Default)]
pub(crate) struct Committed<T> {
    value: T,
    pending: Option<(Receipt, T)>,
}

impl<T> Committed<T> {
    /// As the last submitted frame left it.
    pub fn get(&mut self) -> &mut T {
        if let Some((_, value)) = self.pending.take().filter(|(receipt, _)| receipt.was_submitted()) {
            self.value = value;
        }
        &mut self.value
    }

    pub fn set(&mut self, receipt: Receipt, value: T) {
        self.pending = Some((receipt, value));
    }

    /// As the last frame left it, or would have.
    pub fn latest(&self) -> &T {
        self.pending.as_ref().map_or(&self.value, |(_, value)| value)
    }

    /// Whether the frame with this receipt has set it.
    pub fn is_set_by(&self, receipt: &Receipt) -> bool {
        self.pending.as_ref().is_some_and(|(own, _)| own.is(receipt))
    }
}
