//! Lets a run that is told to stop finish its frame and save its work.

use std::{
    process::ExitCode,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use anyhow::Result;
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

/// Ctrl-C, `kill`, and closing the terminal.
#[cfg(unix)]
const SIGNALS: [i32; 3] = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
#[cfg(not(unix))]
const SIGNALS: [i32; 2] = [SIGINT, SIGTERM];

/// The signal that has come, or 0.
#[derive(Default)]
pub struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    /// A second signal is no more urgent than the first: `timeout` sends two.
    pub fn catch(&self) -> Result<()> {
        for signal in SIGNALS {
            flag::register_usize(signal, self.0.clone(), signal as usize)?;
        }
        Ok(())
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        match self.0.load(Ordering::Relaxed) {
            0 => Ok(()),
            signal => Err(Interrupted(signal as u8)),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted(u8);

impl Interrupted {
    /// As a shell reports a process that the signal ended.
    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(128 + self.0)
    }
}
