//! All that is kept of a file.

use std::{collections::BTreeMap, ops::Range, path::PathBuf};

use glam::DAffine3;

use super::{
    driven::Driven,
    error::{Cause, ImportError, Result},
    light::LightNode,
    material::Look,
    parts::Part,
    viewpoint::CameraNode,
};
use crate::{
    animation::{Actor, Clip, Skeleton},
    scene::{Mesh, Scene, Texture},
};

pub(super) struct Primitive {
    /// Its pieces, among the meshes.
    pub meshes: Range<usize>,
    pub material: usize,
    /// Unless a part says otherwise.
    pub casts: bool,
}

pub(super) struct Blueprint {
    pub path: PathBuf,
    pub sources: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// A joint for each node.
    pub skeleton: Skeleton,
    /// For each node that morphs, its values.
    pub weights: BTreeMap<usize, Range<usize>>,
    pub clips: Vec<Clip>,
    /// What plays at first, unless that is the first clip alone.
    pub ensemble: Option<Clip>,
    pub textures: Vec<Texture>,
    pub materials: Vec<Driven<Look>>,
    pub meshes: Vec<Mesh>,
    pub primitives: Vec<Primitive>,
    pub parts: Vec<Part>,
    pub cameras: Vec<CameraNode>,
    /// The first that has no flaw.
    pub first_camera: usize,
    pub sun: Option<LightNode>,
    pub lamps: Vec<LightNode>,
    pub shadow_distance: Option<f64>,
}

impl Blueprint {
    pub fn first_clip(&self) -> Option<&Clip> {
        self.ensemble.as_ref().or(self.clips.first())
    }

    /// One that is at the start of what plays first.
    pub fn actor(&self, scene: &Scene, transform: DAffine3) -> Result<Actor> {
        let mut actor = Actor::new(&self.skeleton, scene, transform)?;
        self.first_clip().map(|clip| actor.play(clip)).transpose()?;
        Ok(actor.pose().map(|()| actor)?)
    }

    pub fn error(&self, cause: impl Into<Cause>) -> ImportError {
        ImportError { path: self.path.clone(), cause: cause.into() }
    }
}
