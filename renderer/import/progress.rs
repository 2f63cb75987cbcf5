//! Tells how far a load has got, from whichever thread has finished something.

use std::sync::{Mutex, PoisonError};

/// A triangle takes about as long to prepare as this many texels do to decode.
const TEXELS_PER_TRIANGLE: f64 = 100.0;

pub(super) type Report<'a> = dyn Fn(f64) + Sync + 'a;

pub(super) struct Progress<'a> {
    report: &'a Report<'a>,
    /// In triangles.
    total: f64,
    done: Mutex<f64>,
}

impl<'a> Progress<'a> {
    pub fn new(report: &'a Report<'a>, triangles: u64, texels: u64) -> Self {
        report(0.0);
        Self { report, total: work(triangles, texels).max(1.0), done: Mutex::new(0.0) }
    }

    pub fn add(&self, triangles: u64, texels: u64) {
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        *done += work(triangles, texels);
        (self.report)((*done / self.total).min(1.0));
    }
}

fn work(triangles: u64, texels: u64) -> f64 {
    triangles as f64 + texels as f64 / TEXELS_PER_TRIANGLE
}
