//! Loads glTF 2.0 files, places them in a [`Scene`](crate::Scene) and plays their animations.
//!
//! An [`Asset`] is a file, loaded once on any thread. A [`Model`] is one placing of it.
//!
//! ```no_run
//! use heliodon::{Scene, glam::DAffine3, import::Asset};
//!
//! let town = Asset::load("town.glb")?;
//! let mut scene = Scene::new();
//! let mut model = town.place(&mut scene, DAffine3::IDENTITY)?;
//! model.seek(&mut scene, 1.5)?;
//! let (camera, sun) = (model.camera(16.0 / 9.0), model.sun());
//! # Ok::<(), heliodon::import::ImportError>(())
//! ```
//!
//! No file is trusted. The importer reads the `gltf` crate's plain schema and checks each reference as it
//! follows it, because that crate's higher-level wrappers panic on malformed input.

mod accessor;
mod animation;
mod asset;
mod blueprint;
mod budget;
mod bulb;
mod document;
mod draco;
mod driven;
mod error;
mod extras;
mod files;
mod geometry;
mod hierarchy;
mod image;
mod instancing;
mod ktx;
mod light;
mod load;
mod material;
mod mend;
mod meshopt;
mod model;
mod parts;
mod pointer;
mod primitive;
mod progress;
mod rows;
mod shell;
mod sky;
mod stock;
mod text;
mod texture;
mod viewpoint;
mod warnings;

pub use asset::Asset;
pub use error::{Cause, ImportError};
pub use image::{decode_environment, decode_texture};
pub use load::Loader;
pub use model::Model;

#[cfg(doctest)]
#[doc = include_str!("../../docs/characters.md")]
struct CharactersGuide;
