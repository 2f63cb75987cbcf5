//! The board's pond, which is a mirror, and the sprites round it.

use std::f32::consts::TAU;

use anyhow::Result;
use heliodon::{
    Aabb, AlphaMode, ColorSpace, Instance, Material, Mesh, MeshData, Scene, Texture,
    glam::{DAffine3, IVec2, Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3},
};

use super::{
    scatter::{grid, random},
    shapes::{Model, Workshop, rgb},
};

const SPRITE_TEXELS: i32 = 64;

pub fn dig(shop: &mut Workshop, place: &Aabb) -> Result<()> {
    let (size, mut stone) = (place.size().xz().as_vec2(), Model::default());
    for side in [-0.5, 0.5] {
        stone.block([0.0, 0.0, side * size.y], [size.x + 0.3, 0.2, 0.3], rgb(0xd9d2c4));
        stone.block([side * size.x, 0.0, 0.0], [0.3, 0.2, size.y - 0.3], rgb(0xd9d2c4));
    }
    stone.block([-2.0, 0.0, -1.5], [1.1, 0.5, 1.1], rgb(0xd9d2c4)).block(
        [-2.0, 0.5, -1.5],
        [0.5, 2.6, 0.5],
        rgb(0xe2704c),
    );
    shop.add(&stone)?;

    let scene = &mut shop.scene;
    let mut sheet = Model::default();
    sheet.patch(Vec3::Y * 0.06, size.into(), Vec3::ONE);
    let water =
        scene.add_material(Material { mirror: 0.45, roughness: 0.3, ..Material::matt(rgb(0x1f6a86)) })?;
    let sheet = scene.add_mesh(Mesh::new(sheet.0)?);
    scene.add_instance(Instance { casts: false, ..Instance::new(sheet, water, DAffine3::IDENTITY) })?;

    let shrub = sprite(scene, AlphaMode::Mask(0.5), shrub)?;
    for corner in [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(1.0, 1.0)] {
        let at = corner * (size / 2.0 + 0.5);
        scene.add_instance(Instance { transform: placed(vec3(at.x, 0.0, at.y), 1.7), ..shrub })?;
    }
    let (puff, rng) = (sprite(scene, AlphaMode::Blend, puff)?, &mut random("mist"));
    for _ in 0..14 {
        let at = vec3(1.2 + 3.0 * rng.f32(), 0.15 + 0.5 * rng.f32(), -2.5 + 3.0 * rng.f32());
        scene.add_instance(Instance { transform: placed(at, 0.7 + rng.f32()), casts: false, ..puff })?;
    }
    Ok(())
}

fn placed(at: Vec3, scale: f32) -> DAffine3 {
    DAffine3::from_translation(at.into()) * DAffine3::from_scale(Vec3::splat(scale).into())
}

/// A unit square that stands on its bottom edge, with a picture whose x and y run from -1 to 1, y upward.
fn sprite(scene: &mut Scene, alpha: AlphaMode, picture: fn(Vec2) -> Vec4) -> Result<Instance> {
    let size = IVec2::splat(SPRITE_TEXELS);
    let texel = |at: IVec2| picture(((at.as_vec2() + 0.5) / size.as_vec2() * 2.0 - 1.0) * vec2(1.0, -1.0));
    let texels =
        grid(IVec2::ZERO, size).map(|at| texel(at).to_array().map(|channel| (channel * 255.0) as u8));
    let texture = scene.add_texture(Texture::new(size.as_uvec2(), texels.collect(), ColorSpace::Srgb)?);
    let material = scene.add_material(Material {
        alpha,
        base_color_texture: Some(texture.into()),
        ..Material::default()
    })?;

    let uvs = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];
    let mut square = MeshData { uvs: [uvs.into(), Vec::new()], ..MeshData::default() };
    square.push_quad(uvs.map(|uv| vec3(uv.x - 0.5, 1.0 - uv.y, 0.0)));
    Ok(Instance {
        sprite: true,
        ..Instance::new(scene.add_mesh(Mesh::new(square)?), material, DAffine3::IDENTITY)
    })
}

fn shrub(at: Vec2) -> Vec4 {
    let from_crown = at - vec2(0.0, 0.25);
    let rim = 0.58 + 0.07 * (9.0 * from_crown.to_angle()).cos();
    let berry = (at * 3.0 * TAU / 2.0).map(f32::sin).element_product() > 0.85;
    match from_crown.length() < rim {
        true if berry => Vec4::new(0.85, 0.3, 0.3, 1.0),
        true => (vec3(0.3, 0.55, 0.25) * (0.85 + 0.3 * from_crown.y)).extend(1.0),
        false => Vec4::new(0.42, 0.3, 0.2, f32::from(at.x.abs() < 0.07 && at.y < 0.0)),
    }
}

fn puff(at: Vec2) -> Vec4 {
    Vec3::splat(0.9).extend(0.3 * (1.0 - at.length_squared()).max(0.0).powi(2))
}
