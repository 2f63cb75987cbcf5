//! Reads a mesh primitive: its vertices, its indices as a plain list, and what deforms it.

use glam::{Vec2, Vec3, Vec4};
use gltf::json::{
    self, Accessor, Index,
    mesh::{Mode, Semantic},
    validation::Checked,
};

use super::{
    document::Document,
    draco::DracoMesh,
    error::{Result, each, ensure, malformed},
    rows::Rows,
    text::known,
};
use crate::scene::{Influence, MeshData, MorphTarget, Rigging, Topology};

#[derive(Default)]
pub(super) struct Shape {
    pub data: MeshData,
    /// `None` if nothing deforms it.
    pub rigging: Option<Rigging>,
}

impl Shape {
    /// The fewest joints that a skin for it can have.
    pub fn joints_needed(&self) -> usize {
        let weighted =
            self.rigging.iter().flat_map(|rigging| &rigging.influences).filter(|it| it.weight > 0.0);
        weighted.map(|influence| usize::from(influence.joint) + 1).max().unwrap_or(0)
    }
}

/// A primitive without positions comes back empty. Its joints are read only if it is `skinned`.
pub(super) fn read(document: &Document, primitive: &json::mesh::Primitive, skinned: bool) -> Result<Shape> {
    let source = Source { document, primitive, draco: DracoMesh::of(document, primitive)? };
    let Some(positions) = source.attribute(Semantic::Positions)? else { return Ok(Shape::default()) };
    let (topology, mut indices) = source.list(positions.len())?;
    let vertices = Vertices::used_by(&mut indices, positions.len(), document);

    let colors = source.optional(Semantic::Colors(0), |rows| match rows {
        Some(rgb) if rgb.width() == 3 => vertices.gather(Some(rgb), |rgb| Vec3::from(rgb).extend(1.0)),
        rgba => vertices.gather(rgba, Vec4::from),
    })?;
    let uvs = |set| source.optional(Semantic::TexCoords(set), |rows| vertices.gather(rows, Vec2::from));
    let data = MeshData {
        positions: vertices.gather(Some(positions), Vec3::from)?,
        normals: source.optional(Semantic::Normals, |rows| vertices.gather(rows, Vec3::from))?,
        uvs: [uvs(0)?, uvs(1)?],
        colors,
        indices,
        topology,
    };

    let offsets = |accessor: Option<Index<Accessor>>| {
        vertices.gather(accessor.map(|accessor| document.rows(accessor)).transpose()?, Vec3::from)
    };
    let targets = each("morph target", primitive.targets.iter().flatten(), |target| {
        Ok(MorphTarget { positions: offsets(target.positions)?, normals: offsets(target.normals)? })
    })?;
    let influences = if skinned { source.influences(&vertices)? } else { Vec::new() };
    let deforms = !(targets.is_empty() && influences.is_empty());
    Ok(Shape { data, rigging: deforms.then_some(Rigging { influences, targets }) })
}

/// Where a primitive's data comes from: accessors, or a Draco stream that stands in for them.
struct Source<'a> {
    document: &'a Document,
    primitive: &'a json::mesh::Primitive,
    draco: Option<DracoMesh>,
}

impl Source<'_> {
    fn attribute(&self, semantic: Semantic) -> Result<Option<Rows>> {
        let semantic = Checked::Valid(semantic);
        let Some(&accessor) = self.primitive.attributes.get(&semantic) else { return Ok(None) };
        if let Some(draco) = &self.draco
            && let Some(rows) = draco.attribute(&semantic, self.document.get(accessor)?)?
        {
            return Ok(Some(rows));
        }
        self.document.rows(accessor).map(Some)
    }

    /// An attribute that a mesh can do without, and so is left out if it is flawed.
    fn optional<T>(
        &self,
        semantic: Semantic,
        read: impl FnOnce(Option<Rows>) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let name = format!("a primitive's {}", semantic.to_string());
        Ok(self
            .document
            .warnings
            .tolerate(name, self.attribute(semantic).and_then(read))?
            .unwrap_or_default())
    }

    /// The indices, with strips, loops and fans unrolled.
    fn list(&self, vertex_count: usize) -> Result<(Topology, Vec<u32>)> {
        let mode = known(self.primitive.mode, "mode")?;
        let (mode, indices) = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => (Mode::Triangles, draco.indices()),
            (None, Some(accessor)) => (mode, self.document.indices(accessor)?),
            (None, None) => (mode, (0..vertex_count as u32).collect()),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertex_count) {
            return Err(malformed(format!("index {index} is out of range for {vertex_count} vertices")));
        }
        self.document.memory.spend(indices.len(), size_of::<[u32; 3]>())?;
        Ok(unroll(mode, indices))
    }

    /// Four for each vertex, from each set of joints and weights.
    fn influences(&self, vertices: &Vertices) -> Result<Vec<Influence>> {
        let mut sets = Vec::new();
        while let Some(joints) = self.attribute(Semantic::Joints(sets.len() as u32))? {
            let joints =
                vertices.gather(Some(joints), |joints: [f32; 4]| joints.map(|joint| joint as u16))?;
            let weights = vertices
                .gather(self.attribute(Semantic::Weights(sets.len() as u32))?, |row: [f32; 4]| row)?;
            ensure!(weights.len() == joints.len(), Malformed, "it has joints without weights");
            sets.push((joints, weights));
        }
        let of_vertex = |vertex: usize| {
            let pairs = sets
                .iter()
                .flat_map(move |(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]));
            pairs.map(|(joint, weight)| Influence { joint, weight })
        };
        Ok((0..vertices.kept.len()).flat_map(of_vertex).collect())
    }
}

fn unroll(mode: Mode, indices: Vec<u32>) -> (Topology, Vec<u32>) {
    let segments = || indices.windows(2).flatten().copied();
    let strip = |(i, w): (usize, &[u32])| if i % 2 == 0 { [w[0], w[1], w[2]] } else { [w[0], w[2], w[1]] };
    match mode {
        Mode::Points => (Topology::Points, indices),
        Mode::Lines => (Topology::Lines, indices.as_chunks::<2>().0.concat()),
        Mode::LineStrip => (Topology::Lines, segments().collect()),
        Mode::LineLoop => {
            let closing = indices.last().into_iter().chain(indices.first()).copied();
            (Topology::Lines, segments().chain(closing).collect())
        }
        Mode::Triangles if indices.len().is_multiple_of(3) && indices.as_chunks().0.iter().all(is_whole) => {
            (Topology::Triangles, indices)
        }
        Mode::Triangles => triangles(indices.as_chunks().0.iter().copied()),
        Mode::TriangleStrip => triangles(indices.windows(3).enumerate().map(strip)),
        Mode::TriangleFan => triangles(indices.windows(2).skip(1).map(|w| [w[0], w[1], indices[0]])),
    }
}

/// Drops triangles that repeat a vertex, such as those that stitch strips together.
fn triangles(all: impl Iterator<Item = [u32; 3]>) -> (Topology, Vec<u32>) {
    (Topology::Triangles, all.filter(is_whole).flatten().collect())
}

fn is_whole([a, b, c]: &[u32; 3]) -> bool {
    a != b && b != c && c != a
}

/// The vertices that a primitive takes from its accessors. Many primitives may share one large set of
/// accessors, and each must cost only what it uses.
struct Vertices<'a> {
    document: &'a Document,
    available: usize,
    kept: Vec<u32>,
}

impl<'a> Vertices<'a> {
    /// Renumbers `indices` if some vertices are left out.
    fn used_by(indices: &mut [u32], available: usize, document: &'a Document) -> Self {
        if indices.len() >= available {
            return Self { document, available, kept: (0..available as u32).collect() };
        }
        let mut kept = indices.to_vec();
        kept.sort_unstable();
        kept.dedup();
        for index in indices {
            *index = kept.partition_point(|vertex| vertex < index) as u32;
        }
        Self { document, available, kept }
    }

    /// An attribute of the kept vertices, which is empty if the primitive lacks it.
    fn gather<const N: usize, T>(
        &self,
        rows: Option<Rows>,
        convert: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        let Some(rows) = rows else { return Ok(Vec::new()) };
        let (rows, count) = (rows.arrays()?, self.available);
        ensure!(
            rows.len() == count,
            Malformed,
            "it has {count} positions but an attribute of {}",
            rows.len()
        );
        self.document.memory.spend(self.kept.len(), size_of::<T>())?;
        Ok(self.kept.iter().map(|&vertex| convert(rows[vertex as usize])).collect())
    }
}
