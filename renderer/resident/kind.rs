//! What instances must share for one indirect call to draw them, to a camera and to a shadow map alike.

use bitflags::bitflags;

use super::{
    materials::{Look, MAPS},
    pages::PageId,
    profile::Shape,
};
use crate::{
    scene::{Mesh, Placed, Topology},
    shaders::MaterialFlags as Flags,
};

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub(crate) struct Traits: u8 {
        const VISIBLE = 1;
        const CASTS = 1 << 1;
        /// Cameras don't see its back faces.
        const ONE_SIDED = 1 << 2;
        /// Lights don't.
        const CLOSED = 1 << 3;
        /// Its transform reverses the winding.
        const MIRRORED = 1 << 4;
        /// Its material sways, so that it is an entity in windy cascades.
        const WINDBLOWN = 1 << 5;
        /// Its caster has no positions apart from its vertices.
        const DEFORMABLE = 1 << 6;
        /// Its vertices come from the deformer.
        const POSED = 1 << 7;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Kind {
    pub flags: Flags,
    pub traits: Traits,
    pub topology: Topology,
    pub page: PageId,
    /// A hash of the textures and their samplers.
    pub textures: u64,
}

/// What each vertex holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Vertex {
    Position,
    /// And a normal.
    Plain,
    /// And texture coordinates and a colour.
    Detailed,
}

/// The buffers that a draw reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Source {
    /// Holds the indices, and the vertices unless they are `posed`.
    pub page: PageId,
    pub posed: bool,
    pub vertex: Vertex,
}

impl Kind {
    pub(super) fn of(placed: &Placed, mesh: &Mesh, page: PageId, look: &Look) -> Self {
        let (instance, data, mut flags) = (&placed.instance, mesh.data(), look.flags);
        let (detailed, triangles) = (data.is_detailed(), data.topology == Topology::Triangles);
        if !detailed {
            flags -= Flags::from_iter(MAPS) | Flags::MOVED_MAPS | Flags::SWAYS;
        }
        flags.set(Flags::DETAILED, detailed);
        flags.set(Flags::POINTS, data.topology == Topology::Points);
        flags.set(Flags::FACELESS, !triangles);
        flags.set(Flags::SPRITE, instance.sprite);
        flags.set(
            Flags::FACETED,
            mesh.is_faceted() && !flags.intersects(Flags::NORMAL_MAP | Flags::SWAYS | Flags::SPRITE),
        );
        if !triangles && data.normals.is_empty() {
            flags |= Flags::UNLIT;
        }
        let mut traits = Traits::empty();
        traits.set(Traits::VISIBLE, !instance.shadow_only);
        traits.set(Traits::CASTS, instance.casts && triangles);
        traits.set(Traits::ONE_SIDED, !look.double_sided && triangles);
        traits.set(Traits::CLOSED, mesh.caster().closed);
        traits.set(Traits::MIRRORED, !instance.sprite && instance.transform.matrix3.determinant() < 0.0);
        traits.set(Traits::WINDBLOWN, look.flags.contains(Flags::SWAYS));
        traits.set(Traits::DEFORMABLE, mesh.rig().is_some());
        traits.set(Traits::POSED, placed.pose().is_some());
        let textures = if flags.intersects(Flags::from_iter(MAPS)) { look.textures } else { 0 };
        Self { flags, traits, topology: data.topology, page, textures }
    }

    /// Where the vertices of one of its shapes lie.
    pub fn source(&self, shape: Shape) -> Source {
        let whole = shape == Shape::Surface || self.traits.contains(Traits::DEFORMABLE);
        Source {
            page: self.page,
            posed: self.traits.contains(Traits::POSED),
            vertex: match (whole, self.flags.contains(Flags::DETAILED)) {
                (false, _) => Vertex::Position,
                (true, false) => Vertex::Plain,
                (true, true) => Vertex::Detailed,
            },
        }
    }

    pub fn is_translucent(&self) -> bool {
        self.flags.intersects(Flags::BLENDED | Flags::TRANSMITS)
    }
}
