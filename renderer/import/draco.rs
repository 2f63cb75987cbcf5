//! Primitives compressed by `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use gltf::json::{
    Accessor, Index,
    buffer::View,
    mesh::{Primitive, Semantic},
    validation::Checked,
};
use serde::Deserialize;

use super::{
    document::Document,
    error::{Result, malformed},
    rows::Rows,
    text::{extension, known},
};

/// About what the decoder holds for each point or face while it works.
const WORKING_BYTES: usize = 32;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extension {
    buffer_view: Index<View>,
    attributes: BTreeMap<Checked<Semantic>, u32>,
}

/// A decoded primitive.
pub(super) struct DracoMesh {
    mesh: draco_core::Mesh,
    attribute_ids: BTreeMap<Checked<Semantic>, u32>,
}

impl DracoMesh {
    /// Decodes the primitive, if it is compressed.
    pub fn of(document: &Document, primitive: &Primitive) -> Result<Option<Self>> {
        let extensions = primitive.extensions.as_ref().map(|all| &all.others);
        let Some(Extension { buffer_view, attributes }) =
            extension(extensions, "KHR_draco_mesh_compression")?
        else {
            return Ok(None);
        };
        let (encoded, bytes) = (document.view(buffer_view)?, document.memory.left());
        let most = bytes / WORKING_BYTES as u64;
        let limits =
            DecodeLimits::default().with_max_points(most).with_max_faces(most).with_max_decoded_bytes(bytes);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(&encoded).with_limits(limits), &mut mesh)
            .map_err(|error| malformed(format!("its Draco data can't be decoded: {error}")))?;
        document.memory.spend(mesh.num_points().max(mesh.num_faces()), WORKING_BYTES)?;
        Ok(Some(Self { mesh, attribute_ids: attributes }))
    }

    /// Three for each triangle.
    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// The attribute that `accessor` describes, if it is among the compressed ones.
    pub fn attribute(&self, semantic: &Checked<Semantic>, accessor: &Accessor) -> Result<Option<Rows>> {
        let Some(&id) = self.attribute_ids.get(semantic) else { return Ok(None) };
        let attribute = self.mesh.attribute_by_unique_id(id);
        let attribute = attribute.ok_or_else(|| malformed(format!("Draco attribute {id} doesn't exist")))?;
        let width = known(accessor.type_, "type")?.multiplicity();
        Rows::new(accessor, attribute.read_f32s(self.mesh.num_points(), width)).map(Some)
    }
}
