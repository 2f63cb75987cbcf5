//! Flaws in parts of a file that the picture can do without.

use std::{
    collections::BTreeSet,
    fmt::Display,
    sync::{Mutex, PoisonError},
};

use super::error::{Cause, Result};

/// A file may repeat one flaw a million times; past this many, they are only counted.
const MOST_LISTED: usize = 32;

/// Those listed, and how many more there are. They are sorted, since threads find them in any order.
#[derive(Default)]
pub(super) struct Warnings(Mutex<(BTreeSet<String>, usize)>);

impl Warnings {
    pub fn push(&self, warning: impl Display) {
        let (listed, unlisted) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        listed.insert(warning.to_string());
        if listed.len() > MOST_LISTED {
            listed.pop_last();
            *unlisted += 1;
        }
    }

    /// Turns a failure to read `part` into a warning. A part that is past a limit still fails the load.
    pub fn tolerate<T>(&self, part: impl Display, read: Result<T>) -> Result<Option<T>> {
        match read {
            Ok(value) => Ok(Some(value)),
            Err(cause @ Cause::TooLarge(_)) => Err(cause),
            Err(cause) => {
                self.push(format_args!("{part} is left out: {cause}"));
                Ok(None)
            }
        }
    }

    pub fn into_list(self) -> Vec<String> {
        let (listed, unlisted) = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        listed.into_iter().chain((unlisted > 0).then(|| format!("and {unlisted} more flaws"))).collect()
    }
}
