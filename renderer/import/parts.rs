//! Lists what a file's nodes draw.

use glam::{Affine3A, DAffine3, Mat4};
use gltf::json::{self, Index};

use super::{
    document::{Cache, Document},
    error::{Result, ensure, within},
    geometry::{Named, Source},
    hierarchy::Hierarchy,
    instancing,
    pointer::Animatable,
};
use crate::animation::{Attachment, Skin};

/// About what an instance takes, here and in the scene.
const INSTANCE_BYTES: usize = 768;
/// The most triangles drawn, counting every instance.
const MAX_TRIANGLES: u64 = 1 << 33;

/// One copy of one primitive.
pub(super) struct Part {
    pub primitive: usize,
    pub attachment: Attachment,
    /// Where the file says, or where it is a sky.
    pub casts: Option<bool>,
    pub receives: Option<bool>,
}

/// `shapes` are those of the `sources`.
pub(super) fn list(
    document: &Document,
    hierarchy: &Hierarchy,
    animatable: &Animatable,
    (sources, shapes): (&[Source], &[Named]),
) -> Result<Vec<Part>> {
    let (skins, mut parts, mut triangles) = (Cache::new(document.root.skins.len()), Vec::new(), 0);
    let joints_needed = Vec::from_iter(shapes.iter().map(|named| named.shape.joints_needed()));
    for &(node, flags) in &hierarchy.shown {
        let source = &document.root.nodes[node];
        let Some(mesh) = source.mesh else { continue };
        within("node", node, || {
            let skin = source.skin.map(|it| skins.get_or_read("skin", it.value(), || skin(document, it)));
            let (skin, copies) = (skin.transpose()?, instancing::copies(document, source)?);
            let own =
                sources.partition_point(|it| it.mesh < mesh)..sources.partition_point(|it| it.mesh <= mesh);
            document.memory.spend(own.len(), 1)?;
            for primitive in own.filter(|&it| !shapes[it].shape.data.indices.is_empty()) {
                let (shape, needed) = (&shapes[primitive].shape, joints_needed[primitive]);
                triangles += copies.len() as u64 * shape.data.indices.len() as u64 / 3;
                ensure!(triangles <= MAX_TRIANGLES, TooLarge, "it draws over {MAX_TRIANGLES} triangles");
                let mut attachment = Attachment::to(node);
                attachment.skin = skin.clone().filter(|_| needed > 0);
                let joints = attachment.skin.as_ref().map(|skin| skin.joints().len());
                let fits = joints.is_none_or(|joints| joints >= needed);
                ensure!(fits, Malformed, "its mesh uses joint {}, which its skin lacks", needed - 1);
                if shape.rigging.as_ref().is_some_and(|rigging| !rigging.targets.is_empty()) {
                    attachment.weights = animatable.weights[&node].clone();
                }
                // Each instance keeps two poses.
                let pose =
                    joints.unwrap_or(0) * size_of::<Affine3A>() + attachment.weights.len() * size_of::<f32>();
                document.memory.spend(copies.len(), INSTANCE_BYTES + 2 * pose)?;
                parts.extend(copies.iter().map(|&copy| Part {
                    primitive,
                    attachment: attachment.clone().at(copy),
                    casts: flags.casts,
                    receives: flags.receives,
                }));
            }
            Ok(())
        })?;
    }
    Ok(parts)
}

fn skin(document: &Document, index: Index<json::Skin>) -> Result<Skin> {
    let skin = document.get(index)?;
    ensure!(!skin.joints.is_empty(), Malformed, "it has no joints");
    let mut joints = Vec::new();
    for &node in &skin.joints {
        document.get(node)?;
        joints.push((node.value(), DAffine3::IDENTITY));
    }
    if let Some(accessor) = skin.inverse_bind_matrices {
        let matrices = document.rows(accessor)?;
        ensure!(matrices.len() >= joints.len(), Malformed, "it has fewer bind matrices than joints");
        for ((_, inverse_bind), matrix) in joints.iter_mut().zip(matrices.arrays()?) {
            *inverse_bind = DAffine3::from_mat4(Mat4::from_cols_array(matrix).as_dmat4());
        }
    }
    Ok(Skin::new(joints)?)
}
