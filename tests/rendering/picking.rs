//! Picking finds what the picture shows.

use heliodon::{
    Material, Mobility,
    glam::{DVec3, UVec2, Vec3, dvec3},
};

use crate::{rig::*, shapes::*};

#[test]
fn each_pixel_picks_the_instance_whose_colour_it_has() {
    for lens in both_lenses() {
        let mut rig = Rig::empty(looking(dvec3(1.0, 3.0, 10.0), DVec3::ZERO, lens), DVec3::Y);
        (rig.view.detail_tolerance, rig.view.tone_map) = (0.0, false);
        let (comb, plain) = (cutout(&mut rig.scene, |column| column < 64), Material::default);
        let things =
            [(block(DVec3::splat(4.0)), plain(), -4.0), (ball(12), plain(), 0.0), (card(3.0), comb, 2.0)];
        let ids = Vec::from_iter(things.into_iter().zip(Vec3::AXES).map(|((shape, material, z), color)| {
            rig.add_with(
                shape,
                Material { base_color: color.extend(1.0), unlit: true, ..material },
                DVec3::Z * z,
            )
        }));
        rig.edit(ids[1], |ball| ball.mobility = Mobility::Entity);
        rig.add_caster(card(9.0), plain(), DVec3::Z * 4.0);
        rig.scene.shift_origin(DVec3::X).unwrap();

        let (image, mut seen, mut wrong) = (rig.lit(), [0; 3], 0);
        for pixel in (0..rig.size.element_product()).map(|i| UVec2::new(i % rig.size.x, i / rig.size.x)) {
            let hit = rig.scene.pick(&rig.view.camera, pixel, rig.size).unwrap();
            let color = image.pixel(pixel);
            let shown = (color.min_element() < 0.1).then(|| color.max_position());
            shown.inspect(|&thing| seen[thing] += 1);
            wrong += usize::from(hit.map(|hit| hit.instance) != shown.map(|thing| ids[thing]));
        }
        assert!(wrong < 20 && seen.iter().all(|&pixels| pixels > 200), "{wrong} are wrong, of {seen:?}");
    }
}

#[test]
fn a_ray_stops_at_the_first_thing_that_its_filter_passes() {
    let mut rig = Rig::empty(onlooker(), DVec3::Y);
    let [low, high] = [1.0, 3.0].map(|height| rig.add(sheet(2.0), DVec3::Y * height));
    let down = |skipped| {
        rig.scene.cast_ray(DVec3::Y * 10.0, DVec3::NEG_Y * 7.0, |id| id != skipped).unwrap().unwrap()
    };
    let found = [down(low), down(high)].map(|hit| (hit.instance, hit.distance, hit.point.y, hit.normal));
    assert_eq!(found, [(high, 7.0, 3.0, DVec3::Y), (low, 9.0, 1.0, DVec3::Y)]);
    assert_eq!(rig.scene.cast_ray(DVec3::ZERO, DVec3::Y, |_| true).unwrap(), None);
    assert!(rig.scene.cast_ray(DVec3::ZERO, DVec3::ZERO, |_| true).is_err());
}
