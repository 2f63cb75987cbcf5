//! An instance's triangles and base colour, as rays meet them.

use glam::{DVec3, IVec2, Vec2, Vec3, Vec4};

use crate::{
    geometry::Aabb,
    scene::{AlphaMode, Instance, Material, Mesh, Scene, Texture, TextureSlot, Topology, Wrap},
};

pub(super) struct Surface<'a> {
    pub instance: Instance,
    pub material: &'a Material,
    mesh: &'a Mesh,
    texture: Option<(&'a Texture, TextureSlot)>,
    mirrored: bool,
}

impl<'a> Surface<'a> {
    /// The instance relative to `origin`, if it has triangles.
    pub fn new(scene: &'a Scene, mut instance: Instance, origin: DVec3) -> Option<Self> {
        instance.transform.translation -= origin;
        let (mesh, material) = (scene.mesh(instance.mesh).ok()?, scene.material(instance.material).ok()?);
        let texture =
            material.base_color_texture.and_then(|slot| Some((scene.texture(slot.texture).ok()?, slot)));
        let mirrored = instance.transform.matrix3.determinant() < 0.0;
        let has_triangles = mesh.data().topology == Topology::Triangles && !mesh.bounds().is_empty();
        has_triangles.then_some(Self { instance, material, mesh, texture, mirrored })
    }

    pub fn bounds(&self) -> Aabb {
        self.mesh.bounds().transformed(&self.instance.transform)
    }

    /// Each triangle's corners, counter-clockwise from the front even where the transform mirrors.
    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        let data = self.mesh.data();
        let place = |vertex: usize| self.instance.transform.transform_point3(data.positions[vertex].into());
        (0..data.indices.len() / 3).map(move |triangle| self.vertices(triangle).map(place))
    }

    /// Whether the triangle's shading normal varies.
    pub fn is_smooth(&self, triangle: usize) -> bool {
        let [a, b, c] = self.gather(&self.mesh.data().normals, triangle).unwrap_or_default();
        !(a.abs_diff_eq(b, 1e-4) && a.abs_diff_eq(c, 1e-4))
    }

    /// Whether the alpha mask, if any, keeps the point with these barycentric weights.
    pub fn covers(&self, triangle: usize, weights: Vec3) -> bool {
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
        let index = wrap(y, size.y, slot.wrap[1]) * size.x + wrap(x, size.x, slot.wrap[0]);
        f32::from(texture.texels()[index as usize][3]) / 255.0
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
