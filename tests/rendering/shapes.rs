//! Meshes, materials, cameras and directions.

use heliodon::{
    AlphaMode, Camera, ColorSpace, Lens, Material, MeshData, Scene, Texture, TextureSlot,
    glam::{DVec3, UVec2, Vec2, Vec3, dvec3, vec2, vec3},
};

pub const ASPECT: f64 = 16.0 / 9.0;

/// The unit vector `azimuth` degrees from +Z toward +X, and `elevation` degrees above the horizon.
pub fn toward(azimuth: f64, elevation: f64) -> DVec3 {
    let (azimuth, elevation) = (azimuth.to_radians(), elevation.to_radians());
    dvec3(azimuth.sin() * elevation.cos(), elevation.sin(), azimuth.cos() * elevation.cos())
}

pub fn perspective(fov_degrees: f64) -> Lens {
    Lens::perspective(fov_degrees.to_radians(), ASPECT, 0.1, 1000.0)
}

pub fn orthographic(half_height: f64) -> Lens {
    Lens::orthographic(half_height, ASPECT, 0.1, 1000.0)
}

/// One lens of each kind. They frame the same picture at a depth of 10.
pub fn both_lenses() -> [Lens; 2] {
    [perspective(60.0), orthographic(10.0 * 30f64.to_radians().tan())]
}

pub fn looking(eye: DVec3, target: DVec3, lens: Lens) -> Camera {
    Camera::look_at(eye, target, DVec3::Y, lens)
}

/// Sees the origin from 3 m up and 10 m back.
pub fn onlooker() -> Camera {
    looking(dvec3(0.0, 3.0, 10.0), DVec3::ZERO, perspective(60.0))
}

/// Looks straight down at the origin, with +X to the right.
pub fn overhead(height: f64, lens: Lens) -> Camera {
    Camera::look_at(DVec3::Y * height, DVec3::ZERO, DVec3::NEG_Z, lens)
}

/// A box that stands on the origin.
pub fn block(size: DVec3) -> MeshData {
    let half = size.as_vec3() / 2.0;
    MeshData::cuboid(-half.with_y(0.0), half.with_y(2.0 * half.y))
}

fn square(place: impl Fn(Vec2) -> Vec3) -> MeshData {
    let uvs = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(1.0, 1.0), vec2(0.0, 1.0)];
    let mut data = MeshData { uvs: [uvs.into(), vec![Vec2::ONE; 4]], ..MeshData::default() };
    data.push_quad(uvs.map(|uv| place(uv - 0.5)));
    data
}

/// A square round the origin that faces +Y. All of it sways.
pub fn sheet(width: f64) -> MeshData {
    square(|at| vec3(at.x, 0.0, -at.y) * width as f32)
}

/// A square round the origin that faces +Z.
pub fn card(width: f64) -> MeshData {
    square(|at| at.extend(0.0) * width as f32)
}

/// A smooth-shaded unit sphere round the origin.
pub fn ball(rings: u32) -> MeshData {
    let (step, stride) = (180.0 / f64::from(rings), 2 * rings);
    let vertex = |i: u32| toward(f64::from(i % stride) * step, f64::from(i / stride) * step - 90.0).as_vec3();
    let positions: Vec<_> = (0..stride * (rings + 1)).map(vertex).collect();
    let indices = (0..stride * rings).flat_map(|a| {
        let b = a - a % stride + (a + 1) % stride;
        [a, b, b + stride, a, b + stride, a + stride]
    });
    MeshData { normals: positions.clone(), positions, indices: indices.collect(), ..MeshData::default() }
}

pub fn glass(color: Vec3) -> Material {
    Material { transmission: 1.0, double_sided: true, ..Material::matt(color) }
}

/// An alpha mask of 128² texels, which keeps the columns that `solid` picks.
pub fn cutout(scene: &mut Scene, solid: impl Fn(u32) -> bool) -> Material {
    let texels = (0..128 * 128).map(|i| [255, 255, 255, 255 * u8::from(solid(i % 128))]).collect();
    let texture = scene.add_texture(Texture::new(UVec2::splat(128), texels, ColorSpace::Srgb).unwrap());
    let base_color_texture = Some(TextureSlot::from(texture));
    Material { alpha: AlphaMode::Mask(0.5), double_sided: true, base_color_texture, ..Material::default() }
}
