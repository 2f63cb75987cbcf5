//! The bytes of a mesh on the device.

use ash::vk::Format;
use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Vec2, Vec3};

use crate::{gpu::VertexLayout, scene::Mesh};

/// Meshes are placed in multiples of this many bytes, which every vertex stride divides, so that a draw can
/// find its vertices by index alone.
pub(super) const UNIT: u64 = 660;
const _: () = assert!(UNIT.is_multiple_of(20) && UNIT.is_multiple_of(44) && UNIT.is_multiple_of(12));

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PlainVertex {
    position: Vec3,
    normal: [i16; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DetailedVertex {
    plain: PlainVertex,
    uvs: [Vec2; 2],
    color: [u16; 4],
}

const fn layout(stride: usize, attributes: &'static [(Format, u32)]) -> VertexLayout {
    VertexLayout { stride: stride as u32, per_instance: false, attributes }
}

const POSITION: (Format, u32) = (Format::R32G32B32_SFLOAT, 0);
const NORMAL: (Format, u32) = (Format::R16G16B16A16_SNORM, 12);
pub(crate) const POSITION_LAYOUT: VertexLayout = layout(size_of::<Vec3>(), &[POSITION]);
/// One shader serves both layouts, so this one repeats the position where it has nothing.
pub(crate) const PLAIN_LAYOUT: VertexLayout =
    layout(size_of::<PlainVertex>(), &[POSITION, NORMAL, POSITION, POSITION]);
pub(crate) const DETAILED_LAYOUT: VertexLayout = layout(
    size_of::<DetailedVertex>(),
    &[POSITION, NORMAL, (Format::R32G32B32A32_SFLOAT, 20), (Format::R16G16B16A16_UNORM, 36)],
);

/// For a shader that reads only the positions of whole vertices.
pub(crate) const fn positions_of(vertices: VertexLayout) -> VertexLayout {
    layout(vertices.stride as usize, &[POSITION])
}

/// The byte offsets of a mesh's parts: its vertices, its welded positions, the indices of each, and its rig.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    pub stride: usize,
    /// `None` if casters draw the vertices.
    positions: Option<usize>,
    indices: usize,
    caster_indices: usize,
    /// Not an offset: how many pulls each vertex has.
    pub width: usize,
    pub pulls: usize,
    pub runs: usize,
    pub offsets: usize,
    pub len: usize,
}

/// All that follows the vertices.
fn tail(mesh: &Mesh) -> [&[u8]; 8] {
    let (caster, rig) = (mesh.caster(), mesh.rig());
    [
        cast_slice(&caster.positions),
        cast_slice(&mesh.data().indices),
        cast_slice(&mesh.levels().coarser),
        cast_slice(&caster.indices),
        cast_slice(&caster.levels.coarser),
        rig.map_or(&[], |rig| cast_slice(&rig.pulls)),
        rig.map_or(&[], |rig| cast_slice(&rig.runs)),
        rig.map_or(&[], |rig| cast_slice(&rig.offsets)),
    ]
}

impl Packing {
    pub fn of(mesh: &Mesh) -> Self {
        let (data, rig) = (mesh.data(), mesh.rig());
        let stride = if data.is_detailed() { size_of::<DetailedVertex>() } else { size_of::<PlainVertex>() };
        let mut len = (stride * data.positions.len()).next_multiple_of(size_of::<Vec3>());
        let [positions, indices, _, caster_indices, _, pulls, runs, offsets] = tail(mesh).map(|part| {
            len += part.len();
            len - part.len()
        });
        let (positions, width) = (rig.is_none().then_some(positions), rig.map_or(0, |rig| rig.width));
        Self { stride, positions, indices, caster_indices, width, pulls, runs, offsets, len }
    }

    /// The first vertex and index of the surface, and of the welded positions, if the mesh starts at byte `offset`.
    pub fn starts(&self, offset: u64) -> [(i32, u32); 2] {
        let surface = (0, self.stride);
        let welded = self.positions.map_or(surface, |positions| (positions, size_of::<Vec3>()));
        [(surface, self.indices), (welded, self.caster_indices)].map(|((vertices, stride), indices)| {
            (((offset + vertices as u64) / stride as u64) as i32, ((offset + indices as u64) / 4) as u32)
        })
    }

    pub fn write(&self, mesh: &Mesh, bytes: &mut [u8]) {
        let data = mesh.data();
        for (i, (&position, out)) in
            data.positions.iter().zip(bytes.chunks_exact_mut(self.stride)).enumerate()
        {
            let normal = data.normals.get(i).map_or(Vec3::ZERO, |normal| normal.normalize_or_zero());
            let vertex = DetailedVertex {
                plain: PlainVertex {
                    position,
                    normal: (normal.extend(0.0) * 32767.0).to_array().map(|n| n as i16),
                },
                uvs: [0, 1].map(|set| data.uvs[set].get(i).copied().unwrap_or_default()),
                color: data
                    .colors
                    .get(i)
                    .map_or([u16::MAX; 4], |color| (color * 65535.0 + 0.5).to_array().map(|c| c as u16)),
            };
            out.copy_from_slice(&bytemuck::bytes_of(&vertex)[..self.stride]);
        }
        let mut end = self.len;
        for part in tail(mesh).into_iter().rev() {
            end -= part.len();
            bytes[end..][..part.len()].copy_from_slice(part);
        }
    }
}
