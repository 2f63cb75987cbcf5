//! Skeletons and clips, and the actors that play them on a scene's instances. Plain data, with no Vulkan objects.
//!
//! A [`Skeleton`], its [`Clip`]s and its [`Skin`]s are made once, on any thread, and clones share them. Each character
//! is an [`Actor`], which has only its own times and pose.

mod actor;
mod attachment;
mod channel;
mod clip;
mod layer;
mod locals;
mod parts;
mod posture;
mod skeleton;
#[cfg(test)]
mod tests;
mod timeline;
mod transform;

pub use actor::Actor;
pub use attachment::{Attachment, Skin};
pub use channel::{Channel, Interpolation, Target};
pub use clip::Clip;
pub use layer::Layer;
pub use skeleton::{Joint, Skeleton};
pub use transform::Transform;
