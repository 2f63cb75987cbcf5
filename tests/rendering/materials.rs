//! Textures at a distance, and vertex attributes at their extremes.

use heliodon::{
    AlphaMode, ColorSpace, Material, MeshData, TexelFormat, Texture, TextureSlot,
    glam::{DVec3, UVec2, Vec3, Vec4, vec3},
};

use crate::{rig::*, shapes::*};

/// Looks down on a black sheet, under another of `material` that is 40 pixels wide.
fn swatch(material: impl FnOnce(&mut Rig) -> Material) -> Rig {
    let mut rig = Rig::empty(overhead(10.0, orthographic(4.5)), DVec3::Y);
    rig.view.tone_map = false;
    rig.add_with(sheet(100.0), Material { unlit: true, ..Material::matt(Vec3::ZERO) }, DVec3::ZERO);
    let material = material(&mut rig);
    rig.add_with(sheet(2.0), Material { unlit: true, ..material }, DVec3::Y);
    rig
}

fn textured(rig: &mut Rig, side: u32, texel: impl FnMut(u32) -> [u8; 4]) -> Material {
    let texture = Texture::new(UVec2::splat(side), (0..side * side).map(texel).collect(), ColorSpace::Srgb);
    Material {
        base_color_texture: Some(rig.scene.add_texture(texture.unwrap()).into()),
        ..Material::default()
    }
}

#[test]
fn a_mask_keeps_its_coverage_at_any_distance_and_cutoff() {
    for (side, cutoff, solid) in
        [(64, 0.5, 0.3), (512, 0.5, 0.3), (512, 0.5, 0.75), (512, 0.9, 0.1), (508, 0.2, 0.5)]
    {
        // Blots of 4 by 4 texels, at random.
        let is_solid =
            |i: u32| fastrand::Rng::with_seed(u64::from(i / side / 4 * side + i % side / 4)).f64() < solid;
        let alphas = [cutoff - 0.1, cutoff + 0.1].map(|alpha: f32| (alpha * 255.0) as u8);
        let mut rig = swatch(|rig| Material {
            alpha: AlphaMode::Mask(cutoff),
            ..textured(rig, side, |i| [255, 255, 255, alphas[usize::from(is_solid(i))]])
        });
        let covered = rig.lit().picture.pixels.iter().filter(|pixel| pixel[0] > 127).count() as f64 / 1600.0;
        assert!(
            (covered - solid).abs() < 0.06,
            "{covered} is left of {solid}, at {side} texels and {cutoff}"
        );
    }
}

#[test]
fn alpha_weighs_a_distant_colour_only_where_it_is_coverage() {
    let mut rig =
        swatch(|rig| textured(rig, 512, |i| if i % 2 == 0 { [255, 0, 0, 255] } else { [0, 255, 0, 0] }));
    let (id, material) = rig.scene.materials().last().map(|(id, material)| (id, material.clone())).unwrap();
    for (alpha, shows_green) in
        [(AlphaMode::Opaque, true), (AlphaMode::Blend, false), (AlphaMode::Opaque, true)]
    {
        rig.scene.set_material(id, Material { alpha, ..material.clone() }).unwrap();
        let color = rig.lit().color(DVec3::ZERO);
        let expected = if shows_green { color.x } else { 0.0 };
        assert!(color.x > 0.6 && (color.y - expected).abs() < 0.06, "{color} when {alpha:?}");
    }
}

#[test]
fn colours_and_normals_that_cross_zero_leave_no_seam() {
    let mut rig = Rig::empty(looking(DVec3::Z * 2.6, DVec3::ZERO, perspective(45.0)), toward(20.0, 20.0));
    rig.size = UVec2::splat(256);
    rig.view.camera.lens = rig.view.camera.lens.with_aspect(1.0);
    let colors = [Vec3::X, Vec3::Y, Vec3::Z, vec3(1.0, 1.0, 0.0)].map(|color| color.extend(1.0));
    let colored = MeshData { colors: colors.into(), ..card(2.0) };
    // The normal is zero all along the diagonal.
    let normals = vec![Vec3::ZERO, Vec3::Z, Vec3::ZERO, Vec3::Z];
    for shape in [colored, MeshData { normals, colors: vec![Vec4::ONE; 4], ..card(2.0) }] {
        let id = rig.add_with(shape, Material::default(), DVec3::ZERO);
        for samples in [1, 4] {
            rig.view.samples = samples;
            let picture = rig.lit();
            for at in (40..216).flat_map(|y| (40..216).map(move |x| UVec2::new(x, y))) {
                let [left, middle, right] = [0, 1, 2].map(|dx| picture.pixel(at + UVec2::X * dx));
                assert!(
                    (left + right - 2.0 * middle).abs().max_element() < 0.15,
                    "at {at}, with {samples} samples"
                );
            }
        }
        rig.remove(id);
    }
}

#[test]
fn a_flipbook_uploads_each_texture_once() {
    let mut rig = swatch(|_| Material::default());
    let id = rig.scene.materials().last().unwrap().0;
    let pages = [0, 1]
        .map(|page| Material { alpha: AlphaMode::Blend, ..textured(&mut rig, 4, |i| [page, 0, 0, i as u8]) });
    let uploads = |page: usize| {
        rig.scene.set_material(id, pages[page % 2].clone()).unwrap();
        let (_, schedule) = rig.host.frame(&rig.scene, |_| Ok(())).unwrap();
        schedule.pass_names().any(|name| name.contains("textures"))
    };
    assert_eq!([0, 1, 2, 3].map(uploads), [true, true, false, false]);
}

#[test]
fn a_texture_transform_leaves_no_seam_between_triangles() {
    // Red in the left half and blue in the right, so that a coarse mipmap shows as purple.
    let mut rig = swatch(|rig| {
        let mut material =
            textured(rig, 64, |i| if i % 64 < 32 { [255, 0, 0, 255] } else { [0, 0, 255, 255] });
        let left =
            heliodon::glam::Affine2::from_scale_angle_translation([0.2, 0.2].into(), 0.0, [0.15, 0.4].into());
        material.base_color_texture.iter_mut().for_each(|slot| slot.transform = left);
        material
    });
    assert_eq!(rig.lit().picture.pixels.iter().filter(|pixel| pixel[0] > 250 && pixel[2] < 5).count(), 1600);
}

#[test]
fn blocks_look_as_they_do_when_the_cpu_decodes_them() {
    use TexelFormat::*;
    let (size, mut random) = (UVec2::new(10, 6), fastrand::Rng::with_seed(1));
    for format in [Bc1, Bc1Opaque, Bc2, Bc3, Bc4, Bc5, Bc6h, Bc7] {
        let blocks = (0..format.bytes(size)).map(|_| random.u8(..)).collect();
        let packed = Texture::with_levels(size, format, ColorSpace::Linear, vec![blocks]).unwrap();
        let plain = Texture::new(size, packed.texels().into(), ColorSpace::Linear).unwrap();
        let [packed, plain] = [packed, plain].map(|texture| {
            let slot = |rig: &mut Rig| TextureSlot { nearest: true, ..rig.scene.add_texture(texture).into() };
            swatch(|rig| Material { base_color_texture: Some(slot(rig)), ..Material::default() }).lit()
        });
        // Devices may round the colours between a block's two ends in their own ways.
        let pairs = packed.picture.pixels.as_flattened().iter().zip(plain.picture.pixels.as_flattened());
        assert!(pairs.map(|(a, b)| a.abs_diff(*b)).all(|gap| gap <= 16), "{format:?}");
    }
}

#[test]
fn floats_go_past_one_and_a_textures_own_mipmaps_are_used() {
    let shown = |texture: Texture, factor: f32| {
        let dimmed = Material::matt(Vec3::splat(factor));
        let mut rig = swatch(|rig| Material {
            base_color_texture: Some(rig.scene.add_texture(texture).into()),
            ..dimmed
        });
        rig.lit().color(DVec3::ZERO)
    };
    let bright = Texture::from_floats(UVec2::splat(64), &[Vec4::new(100.0, 0.0, 0.0, 1.0); 64 * 64]).unwrap();
    assert!(shown(bright, 0.01).abs_diff_eq(Vec3::X, 0.01));
    let levels = vec![[255, 0, 0, 255].repeat(256 * 256), [0, 255, 0, 255].repeat(128 * 128)];
    let own = Texture::with_levels(UVec2::splat(256), TexelFormat::Rgba8, ColorSpace::Srgb, levels).unwrap();
    assert_eq!(shown(own, 1.0), Vec3::Y);
}
