//! Meshes in device memory: their vertex formats, and the large buffers that they share.

use ash::vk::{self, BufferUsageFlags as Usage, Format};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use gpu_allocator::MemoryLocation;
use offset_allocator::{Allocation, Allocator};

use crate::{
    error::Result,
    gpu::{Buffer, Gpu},
    graph::{BufferSlice, VertexLayout},
    scene::{Mesh, MeshData},
};

const PAGE_BYTES: u64 = 32 << 20;
/// Meshes are placed in multiples of this many bytes, which every vertex stride divides, so that a draw can
/// find its vertices by index alone.
const UNIT: u64 = 660;
const MESHES_PER_PAGE: u32 = 64 << 10;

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
pub(super) const POSITION_LAYOUT: VertexLayout = layout(size_of::<Vec3>(), &[POSITION]);
/// One shader serves both layouts, so this one repeats the position where it has nothing.
pub(super) const PLAIN_LAYOUT: VertexLayout =
    layout(size_of::<PlainVertex>(), &[POSITION, NORMAL, POSITION, POSITION]);
pub(super) const DETAILED_LAYOUT: VertexLayout = layout(
    size_of::<DetailedVertex>(),
    &[POSITION, NORMAL, (Format::R32G32B32A32_SFLOAT, 20), (Format::R16G16B16A16_UNORM, 36)],
);
const _: () = assert!(UNIT.is_multiple_of(20) && UNIT.is_multiple_of(44) && UNIT.is_multiple_of(12));

pub(super) fn is_detailed(data: &MeshData) -> bool {
    !(data.uvs.iter().all(Vec::is_empty) && data.colors.is_empty())
}

/// Where one set of vertices and indices lies in a page.
#[derive(Clone, Copy)]
pub(super) struct Stream {
    pub buffer: vk::Buffer,
    pub first_vertex: i32,
    pub first_index: u32,
}

/// The byte offsets of a mesh's parts within its allocation.
pub(super) struct Packing {
    stride: usize,
    positions: usize,
    indices: usize,
    caster_indices: usize,
    pub len: usize,
}

impl Packing {
    pub fn of(mesh: &Mesh) -> Self {
        let (data, caster) = (mesh.data(), mesh.caster());
        let stride = if is_detailed(data) { size_of::<DetailedVertex>() } else { size_of::<PlainVertex>() };
        let positions = (stride * data.positions.len()).next_multiple_of(size_of::<Vec3>());
        let indices = positions + size_of_val(&caster.positions[..]);
        let caster_indices = indices + size_of_val(&data.indices[..]);
        Self {
            stride,
            positions,
            indices,
            caster_indices,
            len: caster_indices + size_of_val(&caster.indices[..]),
        }
    }

    pub fn write(&self, mesh: &Mesh, bytes: &mut [u8]) {
        let (data, caster) = (mesh.data(), mesh.caster());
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
        bytes[self.positions..self.indices].copy_from_slice(bytemuck::cast_slice(&caster.positions));
        bytes[self.indices..self.caster_indices].copy_from_slice(bytemuck::cast_slice(&data.indices));
        bytes[self.caster_indices..self.len].copy_from_slice(bytemuck::cast_slice(&caster.indices));
    }
}

/// A mesh's place in the pages.
pub(super) struct GpuMesh {
    pub surface: Stream,
    pub caster: Stream,
    pub bytes: BufferSlice,
    allocation: Allocation,
}

struct Page {
    buffer: Buffer,
    allocator: Allocator,
    meshes: usize,
}

#[derive(Default)]
pub(super) struct Pages(Vec<Page>);

impl Pages {
    pub fn allocate(&mut self, gpu: &Gpu, packing: &Packing) -> Result<GpuMesh> {
        let units = (packing.len as u64).div_ceil(UNIT).max(1) as u32;
        let found =
            self.0.iter_mut().enumerate().find_map(|(i, page)| Some((i, page.allocator.allocate(units)?)));
        let Some((page, allocation)) = found else {
            let capacity = offset_allocator::ext::min_allocator_size(units).max((PAGE_BYTES / UNIT) as u32);
            let usage = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_DST;
            let buffer =
                Buffer::new(gpu, "geometry", u64::from(capacity) * UNIT, usage, MemoryLocation::GpuOnly)?;
            self.0.push(Page {
                buffer,
                allocator: Allocator::with_max_allocs(capacity, MESHES_PER_PAGE),
                meshes: 0,
            });
            return self.allocate(gpu, packing);
        };
        self.0[page].meshes += 1;

        let (buffer, offset) = (self.0[page].buffer.whole().buffer, u64::from(allocation.offset) * UNIT);
        let stream = |vertices: usize, stride: usize, indices: usize| Stream {
            buffer,
            first_vertex: ((offset + vertices as u64) / stride as u64) as i32,
            first_index: ((offset + indices as u64) / 4) as u32,
        };
        Ok(GpuMesh {
            surface: stream(0, packing.stride, packing.indices),
            caster: stream(packing.positions, size_of::<Vec3>(), packing.caster_indices),
            bytes: BufferSlice { buffer, offset, size: packing.len as u64 },
            allocation,
        })
    }

    /// Call once no frame in flight draws the mesh.
    pub fn free(&mut self, mesh: GpuMesh) {
        for page in self.0.iter_mut().filter(|page| page.buffer.whole().buffer == mesh.bytes.buffer) {
            page.allocator.free(mesh.allocation);
            page.meshes -= 1;
        }
    }

    /// Frees the pages that hold nothing.
    pub fn trim(&mut self) {
        self.0.retain(|page| page.meshes > 0);
    }
}
