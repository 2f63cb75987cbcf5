//! The `heliodon` command as a user meets it: its contract, its errors, its window and its profiling tools.

mod commands;
mod errors;
mod files;
mod folder;
mod layout;
#[cfg(unix)]
mod outputs;
mod profiling;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
mod x11;
