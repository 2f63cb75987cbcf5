//! Translucent surfaces blend in the order of their depths.

use heliodon::{
    AlphaMode, Background, Material, MeshData, Sun,
    glam::{DVec3, Quat, Vec3, Vec4},
};

use crate::{rig::*, shapes::*};

fn stage(lens: heliodon::Lens) -> Rig {
    let mut rig = Rig::empty(looking(DVec3::Z * 10.0, DVec3::ZERO, lens), DVec3::Y);
    (rig.view.sun, rig.view.background) = (Sun::DOWN, Background::Plain(Vec3::ZERO));
    rig
}

fn pane() -> Material {
    Material { alpha: AlphaMode::Blend, unlit: true, double_sided: true, ..Material::default() }
}

/// One mesh of cards, each with its depth and colour, in the order given.
fn stack(cards: &[(f32, Vec4)]) -> MeshData {
    let mut mesh = MeshData::default();
    for &(z, color) in cards {
        mesh.push_quad([0, 1, 2, 3].map(|i| card(6.0).positions[i].with_z(z)));
        mesh.colors.extend([color; 4]);
    }
    mesh
}

#[test]
fn layers_of_one_mesh_blend_by_depth_whatever_their_order() {
    let mut random = fastrand::Rng::with_seed(1);
    for (lens, samples) in both_lenses().into_iter().zip([1, 4]) {
        let mut rig = stage(lens);
        rig.view.samples = samples;
        for count in 2..=5 {
            let mut color =
                || Vec3::new(random.f32(), random.f32(), random.f32()).extend(0.3 + 0.6 * random.f32());
            let mut cards: Vec<_> =
                (0..count).map(|i| (i as f32 * 0.2, color() * Vec3::splat(0.6).extend(1.0))).collect();
            let expected =
                cards.iter().fold(Vec3::ZERO, |behind, (_, color)| behind.lerp(color.truncate(), color.w));
            for _ in 0..3 {
                random.shuffle(&mut cards);
                let id = rig.add_with(stack(&cards), pane(), DVec3::ZERO);
                let found = rig.lit().linear(DVec3::X);
                assert!(found.abs_diff_eq(expected, 0.01), "{found} is not {expected}, for {cards:?}");
                rig.remove(id);
            }
        }
    }
}

#[test]
fn panes_that_cross_each_lead_on_their_own_side_unless_they_have_a_draw_order() {
    let mut rig = stage(perspective(60.0));
    let ids = [(0.5, Vec3::X), (-0.5, Vec3::Z)].map(|(turn, color)| {
        let mut shape = card(6.0);
        shape.positions.iter_mut().for_each(|it| *it = Quat::from_rotation_y(turn) * *it);
        rig.add_with(shape, Material { base_color: (color * 0.6).extend(0.8), ..pane() }, DVec3::ZERO)
    });
    let is_red = |rig: &mut Rig| {
        let picture = rig.lit();
        [-1.5, 1.5].map(|x| picture.color(DVec3::X * x).x > picture.color(DVec3::X * x).z)
    };
    assert_eq!(is_red(&mut rig), [true, false]);
    rig.edit(ids[0], |instance| instance.draw_order = 1);
    assert_eq!(is_red(&mut rig), [true, true]);
}

#[test]
fn layers_past_the_sorted_ones_are_all_still_drawn() {
    let mut rig = stage(perspective(60.0));
    let cards: Vec<_> = (0..12).map(|i| ((i * 5 % 12) as f32 * 0.1, Vec3::splat(0.5).extend(0.1))).collect();
    rig.add_with(stack(&cards), pane(), DVec3::ZERO);
    let (found, expected) = (rig.lit().linear(DVec3::X).y, 0.5 * (1.0 - 0.9f32.powi(12)));
    assert!((found - expected).abs() < 0.008, "{found} is not {expected}");
}
