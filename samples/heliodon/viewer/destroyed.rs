//! Survives the window's being destroyed from outside while events about it are still queued.
//!
//! On X11, winit 0.30 asks the server about the window as it handles those, and panics at the error that comes back.

use std::{
    any::Any,
    panic::{self, AssertUnwindSafe},
};

/// Runs an event loop, and returns `None` if that ended it. Any other panic goes on as usual.
pub fn catch<T>(run: impl FnOnce() -> T) -> Option<T> {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !is_lost_window(panic.payload()) {
            report(panic);
        }
    }));
    match panic::catch_unwind(AssertUnwindSafe(run)) {
        Err(payload) if !is_lost_window(&*payload) => panic::resume_unwind(payload),
        outcome => outcome.ok(),
    }
}

fn is_lost_window(payload: &dyn Any) -> bool {
    let kinds = ["X11Error { error_kind: Window,", "X11Error { error_kind: Drawable,"];
    payload.downcast_ref::<String>().is_some_and(|message| kinds.iter().any(|kind| message.contains(kind)))
}
