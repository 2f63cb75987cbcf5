//! An instance's triangles and base colour, as rays meet them.

use std::sync::OnceLock;

use glam::{DVec3, IVec2, Vec2, Vec3, Vec4};

use super::{
    ids::InstanceId,
    instance::Instance,
    material::{AlphaMode, Material, TextureSlot, Wrap},
    mesh::Mesh,
    mesh_data::Topology,
    pose::Pose,
    store::Scene,
    texture::Texture,
};
use crate::geometry::{Aabb, Ray};

pub(crate) struct Traced<'a> {
    pub instance: Instance,
    pub material: &'a Material,
    mesh: &'a Mesh,
    /// With the positions that it gives, once a ray has needed them.
    pose: Option<(&'a Pose, OnceLock<Vec<Vec3>>)>,
    texture: Option<(&'a Texture, TextureSlot)>,
    mirrored: bool,
}

/// Where a ray crosses a triangle.
pub(crate) struct Crossing<'a> {
    pub surface: &'a Traced<'a>,
    pub triangle: usize,
    /// In lengths of the ray's direction.
    pub distance: f64,
    /// The unit normal of the side that was hit.
    pub normal: DVec3,
    weights: Vec3,
    front: bool,
}

impl Crossing<'_> {
    /// Whether this is not a hole in an alpha mask.
    pub fn is_solid(&self) -> bool {
        self.surface.covers(self.triangle, self.weights)
    }

    /// Whether a camera draws anything here.
    pub fn is_seen(&self) -> bool {
        let Traced { instance, material, .. } = self.surface;
        !instance.shadow_only && (self.front || material.double_sided) && self.is_solid()
    }
}

impl<'a> Traced<'a> {
    /// `instance` stands for the scene's of this `id`, wherever it is to be traced. It must have triangles.
    pub fn new(scene: &'a Scene, id: InstanceId, instance: Instance) -> Option<Self> {
        let ((mesh, material), pose) = (scene.parts(&instance), scene.placed(id)?.pose());
        let texture =
            material.base_color_texture.and_then(|slot| Some((scene.texture(slot.texture).ok()?, slot)));
        let (mirrored, pose) =
            (instance.transform.matrix3.determinant() < 0.0, pose.map(|it| (it, OnceLock::new())));
        let has_triangles = mesh.data().topology == Topology::Triangles && !mesh.bounds().is_empty();
        has_triangles.then_some(Self { instance, material, mesh, pose, texture, mirrored })
    }

    #[cfg(any(feature = "check", feature = "import"))]
    pub fn bounds(&self) -> Aabb {
        self.pose
            .as_ref()
            .map_or(self.mesh.bounds(), |(pose, _)| pose.bounds())
            .transformed(&self.instance.transform)
    }

    #[cfg(feature = "check")]
    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        (0..self.mesh.data().indices.len() / 3).map(|triangle| self.corners(triangle))
    }

    /// The triangles that a ray may cross.
    pub fn near(&self, ray: &Ray) -> impl Iterator<Item = usize> {
        let meets = |bounds: &Aabb| {
            self.pose.is_some() || ray.entry(&bounds.transformed(&self.instance.transform)).is_some()
        };
        self.mesh
            .clusters()
            .matching(meets)
            .flat_map(|it| it.indices.start as usize / 3..it.indices.end as usize / 3)
    }

    /// Counter-clockwise from the front, even where the transform mirrors.
    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        let rest = &self.mesh.data().positions;
        let positions = self.pose.as_ref().zip(self.mesh.rig()).map_or(rest, |((pose, posed), rig)| {
            let deform = |(vertex, &position)| pose.deform(rig, vertex, position, Vec3::ZERO).0;
            let exact = &rest[..self.mesh.vertices_at(0)[0].end as usize];
            posed.get_or_init(|| exact.iter().enumerate().map(deform).collect())
        });
        self.vertices(triangle)
            .map(|vertex| self.instance.transform.transform_point3(positions[vertex].into()))
    }

    /// For a triangle that has these [`corners`](Self::corners).
    pub fn crossing(&self, ray: &Ray, triangle: usize, corners: &[DVec3; 3]) -> Option<Crossing<'_>> {
        let (distance, weights) = ray.crossing(corners)?;
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize();
        let front = normal.dot(ray.direction) < 0.0;
        let normal = if front { normal } else { -normal };
        Some(Crossing { surface: self, triangle, distance, normal, weights: weights.as_vec3(), front })
    }

    /// Whether the triangle's shading normal varies.
    #[cfg(feature = "check")]
    pub fn is_smooth(&self, triangle: usize) -> bool {
        let [a, b, c] = self.gather(&self.mesh.data().normals, triangle).unwrap_or_default();
        !(a.abs_diff_eq(b, 1e-4) && a.abs_diff_eq(c, 1e-4))
    }

    /// Whether the alpha mask, if any, keeps the point with these barycentric weights.
    fn covers(&self, triangle: usize, weights: Vec3) -> bool {
        let AlphaMode::Mask(cutoff) = self.material.alpha else { return true };
        let data = self.mesh.data();
        let colors = self.gather(&data.colors, triangle).unwrap_or([Vec4::ONE; 3]);
        let texel = self.texture.map_or(1.0, |(texture, slot)| {
            let [a, b, c] = self.gather(&data.uvs[usize::from(slot.uv_set)], triangle).unwrap_or_default();
            alpha_at(texture, &slot, a * weights.x + b * weights.y + c * weights.z)
        });
        self.material.base_color.w * weights.dot(colors.map(|color| color.w).into()) * texel >= cutoff
    }

    fn vertices(&self, triangle: usize) -> [usize; 3] {
        let order = if self.mirrored { [0, 2, 1] } else { [0, 1, 2] };
        order.map(|corner| self.mesh.data().indices[3 * triangle + corner] as usize)
    }

    fn gather<T: Copy>(&self, attribute: &[T], triangle: usize) -> Option<[T; 3]> {
        (!attribute.is_empty()).then(|| self.vertices(triangle).map(|vertex| attribute[vertex]))
    }
}

/// Samples the finest level as a GPU would.
fn alpha_at(texture: &Texture, slot: &TextureSlot, uv: Vec2) -> f32 {
    let size = texture.size().as_ivec2();
    let fetch = |texel: Vec2| {
        let IVec2 { x, y } = texel.floor().as_ivec2();
        texture.alpha_at(IVec2::new(wrap(x, size.x, slot.wrap[0]), wrap(y, size.y, slot.wrap[1])).as_uvec2())
    };
    let position = slot.transform.transform_point2(uv) * size.as_vec2();
    if slot.nearest {
        return fetch(position);
    }
    let corner = (position - 0.5).floor();
    let blend = position - 0.5 - corner;
    let row = |left: Vec2| fetch(left) * (1.0 - blend.x) + fetch(left + Vec2::X) * blend.x;
    row(corner) * (1.0 - blend.y) + row(corner + Vec2::Y) * blend.y
}

fn wrap(texel: i32, size: i32, mode: Wrap) -> i32 {
    match mode {
        Wrap::Repeat => texel.rem_euclid(size),
        Wrap::Clamp => texel.clamp(0, size - 1),
        Wrap::Mirror => {
            let folded = texel.rem_euclid(2 * size);
            folded.min(2 * size - 1 - folded)
        }
    }
}
