//! What can go wrong, with its cause.

use ash::vk;

/// A result whose error is Heliodon's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The object that was called is left as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument is out of range or malformed.
    #[error("invalid {what}: {why}")]
    Invalid {
        /// The argument or setting.
        what: &'static str,
        /// What is wrong with it.
        why: String,
    },
    /// A handle outlived the thing that it named.
    #[error("stale handle: this {0} has been removed from the scene")]
    StaleHandle(&'static str),
    /// A mesh, material or texture can't be removed yet.
    #[error("this {0} is still in use: remove what uses it first")]
    InUse(&'static str),
    /// The system or device lacks something that Heliodon needs.
    #[error("{0}")]
    Unsupported(String),
    /// Host or device memory ran out. Free some and try again.
    #[error("out of memory for {0}")]
    OutOfMemory(String),
    /// The passes of a frame don't fit together.
    #[error("frame graph: {0}")]
    Graph(String),
    /// The validation layer reported a fault.
    #[error("Vulkan validation failed: {0}")]
    Validation(String),
    /// A Vulkan call failed.
    #[error("Vulkan: {0} ({0:?})")]
    Vulkan(vk::Result),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Self::OutOfMemory("a Vulkan object".into())
            }
            other => Self::Vulkan(other),
        }
    }
}

/// Returns [`Error::Invalid`] unless the condition holds. NaN fails every comparison, so it is caught too.
macro_rules! require {
    ($condition:expr, $what:expr, $($why:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::Invalid { what: $what, why: format!($($why)+) });
        }
    };
}
pub(crate) use require;
