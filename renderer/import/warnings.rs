//! Flaws in parts of a file that the picture can do without.

use std::{
    cell::{Cell, RefCell},
    fmt::Display,
};

use super::error::{Cause, Result};

/// A file may repeat one flaw a million times; past this many, they are only counted.
const MOST_LISTED: usize = 32;

#[derive(Default)]
pub(super) struct Warnings {
    listed: RefCell<Vec<String>>,
    unlisted: Cell<usize>,
}

impl Warnings {
    pub fn push(&self, warning: impl Display) {
        let (mut listed, warning) = (self.listed.borrow_mut(), warning.to_string());
        match (listed.contains(&warning), listed.len()) {
            (true, _) => {}
            (false, MOST_LISTED) => self.unlisted.update(|count| count + 1),
            (false, _) => listed.push(warning),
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
        let more = Some(self.unlisted.get()).filter(|&count| count > 0);
        self.listed
            .into_inner()
            .into_iter()
            .chain(more.map(|count| format!("and {count} more flaws")))
            .collect()
    }
}
