//! What casts: everything but skies, and nodes that say that they don't.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use heliodon::{MeshData, glam::Vec3};
use serde_json::{Value, json};

use crate::file::*;

fn cuboid(min: [f32; 3], max: [f32; 3]) -> Vec<[f32; 3]> {
    let data = MeshData::cuboid(min.into(), max.into());
    data.indices.iter().map(|&index| data.positions[index as usize].into()).collect()
}

/// A sphere of radius 45, from its top down to the angle `to`.
fn dome(to: f32) -> Vec<[f32; 3]> {
    let vertex = |(ring, sector): (u16, u16)| {
        let (down, round) = (to * f32::from(ring) / 12.0, TAU * f32::from(sector % 24) / 24.0);
        (45.0 * Vec3::new(down.sin() * round.cos(), down.cos(), down.sin() * round.sin())).into()
    };
    let quad = |r, s| [(r, s), (r + 1, s + 1), (r + 1, s), (r, s), (r, s + 1), (r + 1, s + 1)];
    (0..12).flat_map(|ring| (0..24).flat_map(move |sector| quad(ring, sector))).map(vertex).collect()
}

/// Which of `pieces` cast, when they stand round a crate on a ground that is `2 * reach` wide.
fn casting(pieces: &[Vec<[f32; 3]>], material: &Value, reach: f32, extras: Value) -> Vec<bool> {
    let mut file = File::with_positions(&cuboid([-1.0, 0.0, -1.0], [1.0, 2.0, 1.0]));
    let material = file.push("materials", material.clone());
    let ground = (cuboid([-reach, -0.1, -reach], [reach, 0.0, reach]), None);
    for (positions, material) in
        [ground].into_iter().chain(pieces.iter().map(|piece| (piece.clone(), Some(material))))
    {
        let primitive = json!({"attributes": {"POSITION": file.floats(&positions)}, "material": material});
        let mesh = file.push("meshes", json!({"primitives": [primitive]}));
        file.push("nodes", json!({"mesh": mesh, "extras": extras}));
    }
    let casts: Vec<_> = file.load().instances().iter().map(|instance| instance.casts).collect();
    assert_eq!(casts[..2], [true; 2]);
    casts[2..].into()
}

fn unlit() -> Value {
    json!({"doubleSided": true, "extensions": {"KHR_materials_unlit": {}}})
}

#[test]
fn a_sky_of_any_shape_winding_or_number_of_pieces_does_not_cast() {
    let glowing = json!({"emissiveFactor": [0.3, 0.5, 1], "doubleSided": true});
    let sky_box = cuboid([-60.0; 3], [60.0; 3]);
    let skies = [
        vec![dome(PI)],
        vec![dome(FRAC_PI_2)],
        vec![dome(PI).into_iter().rev().collect()],
        dome(FRAC_PI_2).chunks(6).map(Vec::from).collect(),
        vec![dome(1.4)],
        vec![dome(PI)[6 * 24..].to_vec()],
        vec![dome(PI), cuboid([10.0, 25.0, 10.0], [13.0, 28.0, 13.0])],
        vec![sky_box.clone()],
        sky_box.chunks(6).map(Vec::from).collect(),
    ];
    for (i, sky) in skies.iter().enumerate() {
        for (material, reach) in [(&unlit(), 50.0), (&glowing, 10.0)] {
            assert!(!casting(sky, material, reach, Value::Null).contains(&true), "sky {i} of {material}");
        }
    }
    for lit in [dome(PI), dome(FRAC_PI_2), sky_box] {
        assert_eq!(casting(&[lit], &json!({}), 50.0, Value::Null), [false]);
    }
    assert_eq!(casting(&[dome(PI)], &unlit(), 50.0, json!({"castShadow": true})), [true]);
}

#[test]
fn rooms_roofs_and_unlit_props_cast() {
    let (lit, hall) = (json!({"doubleSided": true}), cuboid([-60.0, -0.1, -60.0], [60.0, 30.0, 60.0]));
    let thick_dome =
        [dome(FRAC_PI_2), dome(FRAC_PI_2).iter().map(|point| point.map(|x| 1.02 * x)).collect()].concat();
    let with_oculus = dome(FRAC_PI_2)[6 * 24..].to_vec();
    for (i, (shape, material)) in [
        (cuboid([-4.0, 0.0, -6.0], [4.0, 3.0, 6.0]), &lit),
        (hall, &lit),
        (dome(FRAC_PI_2).iter().map(|point| point.map(|x| x / 3.0)).collect(), &lit),
        (thick_dome, &lit),
        (with_oculus, &lit),
        (cuboid([-400.0, 12.0, -400.0], [400.0, 13.0, 400.0]), &unlit()),
        (cuboid([3.0, 0.0, 3.0], [6.0, 3.0, 6.0]), &unlit()),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(casting(&[shape], material, 10.0, Value::Null), [true], "shape {i}");
    }
}

#[test]
fn a_node_says_whether_it_and_its_descendants_cast_and_receive() {
    let mut file = File::triangle();
    file.push("nodes", json!({"mesh": 0, "extras": {"castShadow": true}}));
    file.push("nodes", json!({"children": [0, 1], "extras": {"castShadow": false}}));
    file.push("nodes", json!({"mesh": 0, "extras": {"receiveShadow": 0}}));
    let flags: Vec<_> = file.load().instances().iter().map(|it| (it.casts, it.receives)).collect();
    assert_eq!(flags, [(false, true), (true, true), (true, false)]);
}
