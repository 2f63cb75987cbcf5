//! What casts, what receives, and into which cascades.

use heliodon::{
    Instance, Material, Mobility,
    glam::{DAffine3, DVec3, dvec3},
};

use crate::{rig::*, shapes::*};

#[test]
fn flags_decide_what_casts_receives_and_shows() {
    let mut rig = Rig::empty(overhead(10.0, orthographic(6.0)), DVec3::ONE);
    let ground = rig.add(sheet(100.0), DVec3::ZERO);
    let plate = rig.add_with(sheet(2.0), Material::matt([1.0, 0.0, 0.0].into()), DVec3::Y * 3.0);
    let shows_and_shades = |rig: &mut Rig| {
        let color = rig.lit().color(DVec3::ZERO);
        (color.x > 1.5 * color.z, rig.mask().light(dvec3(-3.0, 0.0, -3.0)) == 0.0)
    };
    for mobility in [Mobility::Static, Mobility::Entity] {
        for (casts, shadow_only) in [(false, false), (true, true), (false, true), (true, false)] {
            rig.edit(plate, |plate| *plate = Instance { mobility, casts, shadow_only, ..*plate });
            assert_eq!(shows_and_shades(&mut rig), (!shadow_only, casts), "{mobility:?}");
        }
    }
    rig.edit(ground, |ground| ground.receives = false);
    assert_eq!(shows_and_shades(&mut rig), (true, false));
}

#[test]
fn alpha_masks_cast_their_holes_in_every_cascade() {
    for cascade in 0..CASCADES {
        let mut rig = Rig::close_up(cascade, 1.0, toward(20.0, 70.0));
        let slats = cutout(&mut rig.scene, |column| column % 32 < 16);
        rig.add_caster(sheet(1.2), slats, DVec3::Y * 0.5);
        rig.assert_true();
    }
}

#[test]
fn thin_stalks_do_not_thin_out_as_texels_grow() {
    for reach in [0.5, 2.0, 8.0] {
        let mut rig = Rig::close_up(CASCADES - 1, reach, toward(20.0, 70.0));
        let mut stalks = cutout(&mut rig.scene, |column| column % 8 < 2);
        stalks.base_color_texture.as_mut().unwrap().transform.matrix2 *= 100.0;
        let id = rig.add_caster(sheet(100.0), stalks, DVec3::Y);
        rig.edit(id, |instance| instance.transform *= DAffine3::from_rotation_y(0.4));
        let covered = rig.mask().shadow_area() / f64::from(rig.size.element_product());
        assert!(
            (covered - 0.25).abs() < 0.04,
            "stalks that cover a quarter shade {covered} within {reach} m"
        );
    }
}

#[test]
fn entities_cast_into_the_near_cascades_and_large_ones_into_all() {
    for cascade in 0..CASCADES {
        let mut rig = Rig::close_up(cascade, 1.0, DVec3::Y);
        rig.configure(|settings| settings.entity_cascades = Some(2));
        for (mobility, at) in
            [(Mobility::Entity, dvec3(-1.0, 1.0, 0.0)), (Mobility::LargeEntity, dvec3(1.0, 900.0, 0.0))]
        {
            let id = rig.add_caster(sheet(0.5), Material::default(), at);
            rig.edit(id, |instance| instance.mobility = mobility);
            rig.cast();
            rig.edit(id, |instance| instance.transform.translation.z = 0.6);
        }
        let mask = rig.mask();
        let shaded = |x, z| mask.light(dvec3(x, 0.0, z)) == 0.0;
        assert_eq!([shaded(-1.0, 0.6), shaded(1.0, 0.6)], [cascade < 2, true], "cascade {cascade}");
        assert!(!shaded(-1.0, 0.0) && !shaded(1.0, 0.0), "cascade {cascade} kept an old shadow");
    }
}

/// Under a roof, the light must rise from none to all of it just before a depth of 30, and gradually.
fn assert_fades_out_at_30(mobility: Mobility, splits: [f64; 2]) {
    let mut rig =
        Rig::field(looking(DVec3::Y * 12.0, dvec3(0.0, 12.0, -1.0), perspective(70.0)), toward(30.0, 60.0));
    rig.size = [16, 1024].into();
    rig.configure(|settings| {
        (settings.cascades, settings.splits, settings.entity_cascades) = (2, splits.into(), Some(1))
    });
    let roof = rig.add_caster(sheet(400.0), Material::default(), DVec3::Y * 2.0);
    rig.edit(roof, |roof| roof.mobility = mobility);
    let mask = rig.mask();
    let light: Vec<_> =
        (200..=320).map(|tenths| mask.light(DVec3::NEG_Z * f64::from(tenths) / 10.0)).collect();
    assert!(light.is_sorted() && light[40] == 0.0 && light[110] == 1.0, "{light:.2?}");
    let fading = light.iter().filter(|&&light| light > 0.0 && light < 1.0).count();
    assert!(fading >= 10, "the fade is only {fading} decimetres long");
}

#[test]
fn entity_shadows_fade_out_at_their_last_cascade() {
    assert_fades_out_at_30(Mobility::Entity, [30.0, 100.0]);
}

#[test]
fn all_shadows_fade_out_at_the_shadow_distance() {
    assert_fades_out_at_30(Mobility::Static, [10.0, 30.0]);
}

#[test]
fn degenerate_meshes_and_transforms_are_harmless() {
    let mut rig = Rig::empty(onlooker(), toward(75.0, 35.0));
    assert_eq!(rig.mask().shadow_area(), 0.0);
    rig.add(sheet(100.0), DVec3::ZERO);
    rig.add(block(DVec3::splat(2.0)), DVec3::ZERO);
    rig.add(Default::default(), DVec3::ZERO);
    rig.add(block(DVec3::ZERO), DVec3::Y);
    for scale in [DVec3::ZERO, DVec3::X, dvec3(1.0, 0.0, 1.0), DVec3::splat(1e-30)] {
        let id = rig.add(ball(16), dvec3(-3.0, 1.0, 2.0));
        rig.edit(id, |instance| instance.transform *= DAffine3::from_scale(scale));
    }
    rig.assert_true();
}
