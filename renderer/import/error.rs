//! Why a file can't be loaded or played.

use std::{
    fmt::{Debug, Display},
    path::PathBuf,
};

/// A glTF file, and what is wrong with it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct ImportError {
    /// The `.gltf` or `.glb` file.
    pub path: PathBuf,
    /// What went wrong.
    pub cause: Cause,
}

/// The kind of an [`ImportError`], with a message that names the part of the file at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The file, or one that it refers to, is missing or is not a regular local file.
    #[error("{0}")]
    Unreadable(String),
    /// The file breaks the rules of glTF.
    #[error("invalid glTF: {0}")]
    Malformed(String),
    /// The file needs a version or an extension that Heliodon lacks.
    #[error("{0}")]
    Unsupported(String),
    /// The file is past one of the importer's limits.
    #[error("too large: {0}")]
    TooLarge(String),
    /// The file has no such animation, camera or node.
    #[error("{0}")]
    NotFound(String),
    /// The scene refused a mesh, a material or a pose, or is not the model's.
    #[error("{0}")]
    Refused(String),
}

pub(super) type Result<T, E = Cause> = std::result::Result<T, E>;

impl From<crate::error::Error> for Cause {
    fn from(error: crate::error::Error) -> Self {
        Self::Refused(error.to_string())
    }
}

pub(super) fn malformed(why: impl Display) -> Cause {
    Cause::Malformed(why.to_string())
}

/// Says that the file has no such thing, and names the first few that it has.
pub(super) fn no_such<'a>(kind: &str, wanted: impl Debug, names: impl IntoIterator<Item = &'a str>) -> Cause {
    const MOST_LISTED: usize = 64;
    let mut choices = names.into_iter().enumerate().map(|(index, name)| format!("{index} {name:?}"));
    let mut listed: Vec<_> = choices.by_ref().take(MOST_LISTED).collect();
    listed.extend(choices.next().map(|_| "and more".into()));
    let listed = if listed.is_empty() { "none".to_owned() } else { listed.join(", ") };
    Cause::NotFound(format!("there is no {kind} {wanted:?}; the file has {listed}"))
}

/// Runs `read`, and prefixes its error with the part of the file that it was reading, such as "mesh 3".
pub(super) fn within<T>(part: &str, index: usize, read: impl FnOnce() -> Result<T>) -> Result<T> {
    use Cause::*;
    read().map_err(|mut cause| {
        let (Unreadable(why) | Malformed(why) | Unsupported(why) | TooLarge(why) | NotFound(why)
        | Refused(why)) = &mut cause;
        *why = format!("{part} {index}: {why}");
        cause
    })
}

/// Reads each of a list of parts, and names the one that fails.
pub(super) fn each<I: IntoIterator, T>(
    part: &str,
    items: I,
    mut read: impl FnMut(I::Item) -> Result<T>,
) -> Result<Vec<T>> {
    items.into_iter().enumerate().map(|(index, item)| within(part, index, || read(item))).collect()
}

/// Returns the given kind of [`Cause`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($why:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::import::Cause::$kind(format!($($why)+)));
        }
    };
}
pub(super) use ensure;
