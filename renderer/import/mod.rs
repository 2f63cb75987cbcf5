//! Loads glTF 2.0 files into a [`Scene`](crate::Scene) and plays their animations.
//!
//! ```no_run
//! use heliodon::{Scene, import::Model};
//!
//! let mut scene = Scene::new();
//! let mut model = Model::load("town.glb", &mut scene)?;
//! model.seek(&mut scene, 1.5)?;
//! let (camera, sun) = (model.camera(16.0 / 9.0), model.sun());
//! # Ok::<(), heliodon::import::ImportError>(())
//! ```
//!
//! No file is trusted. The importer reads the `gltf` crate's plain schema and checks each reference as it
//! follows it, because that crate's higher-level wrappers panic on malformed input.

mod accessor;
mod animation;
mod budget;
mod channel;
mod deform;
mod document;
mod draco;
mod drawable;
mod error;
mod extras;
mod files;
mod hierarchy;
mod instancing;
mod material;
mod mend;
mod meshopt;
mod model;
mod populate;
mod primitive;
mod rows;
mod shell;
mod sky;
mod text;
mod texture;
mod timeline;
mod transaction;
mod viewpoint;
mod warnings;

pub use error::{Cause, ImportError};
pub use model::Model;
