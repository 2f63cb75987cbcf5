//! Skinning and morphing on the device, beside poses that the tests work out for themselves.

use heliodon::{
    Display, FrameCounts, Influence, InstanceId, Material, Mesh, MeshData, Mobility, MorphTarget, Rigging,
    Topology, View,
    glam::{Affine3A, DAffine3, DVec3, Mat3, Mat4, Quat, Vec2, Vec3, dvec3, vec3},
};

use crate::{rig::*, shapes::*};

/// So many that a vertex has more than glTF's four.
const JOINTS: usize = 6;

/// An egg 4 m tall, with joints all up it. One target fattens it, and the other leans its top.
fn figure(rings: u32) -> (MeshData, Rigging) {
    let mut data = ball(rings);
    data.uvs[0] = data.positions.iter().map(|it| Vec2::new(it.y, it.x)).collect();
    data.positions.iter_mut().for_each(|it| *it = *it * vec3(0.6, 2.0, 0.6) + 2.0 * Vec3::Y);
    let pulls = |position: &Vec3| {
        let height = position.y;
        (0..JOINTS as u16).map(move |joint| Influence {
            joint,
            weight: (2.0 - (height - f32::from(joint) * 0.8).abs()).max(0.0),
        })
    };
    let offsets = |offset: fn(Vec3) -> Vec3| data.positions.iter().copied().map(offset).collect();
    let targets = vec![
        MorphTarget { positions: offsets(|it| it.with_y(0.0)), normals: Vec::new() },
        MorphTarget {
            positions: offsets(|it| Vec3::Z * (it.y - 2.0).max(0.0)),
            normals: offsets(|it| Vec3::X * it.y / 8.0),
        },
    ];
    let rigging = Rigging { influences: data.positions.iter().flat_map(pulls).collect(), targets };
    (data, rigging)
}

/// Each joint turns further about the foot, and squashes a little more.
fn bent(angle: f32) -> Vec<Affine3A> {
    let joint = |share: f32| {
        let (scale, turn) = (Vec3::ONE.with_z(1.0 - share / 2.0), Quat::from_rotation_z(angle * share));
        Affine3A::from_scale_rotation_translation(scale, turn, Vec3::Z * share)
    };
    (0..JOINTS).map(|i| joint(i as f32 / JOINTS as f32)).collect()
}

/// As the glTF specification has it.
fn deformed((data, rigging): &(MeshData, Rigging), joints: &[Affine3A], weights: &[f32]) -> MeshData {
    let mut data = data.clone();
    for (i, (position, normal)) in data.positions.iter_mut().zip(&mut data.normals).enumerate() {
        for (target, &weight) in rigging.targets.iter().zip(weights) {
            *position += target.positions[i] * weight;
            *normal += target.normals.get(i).map_or(Vec3::ZERO, |&offset| offset * weight);
        }
        if !joints.is_empty() {
            let pulls = rigging.influences[i * JOINTS..][..JOINTS].iter();
            let sum: Mat4 = pulls.map(|it| Mat4::from(joints[usize::from(it.joint)]) * it.weight).sum();
            *position = sum.project_point3(*position);
            *normal = (Mat3::from_mat4(sum).inverse().transpose() * *normal).normalize();
        }
    }
    data
}

fn stage() -> Rig {
    Rig::field(looking(dvec3(0.0, 6.0, 8.0), DVec3::Y, perspective(60.0)), toward(70.0, 40.0))
}

fn add(rig: &mut Rig, (data, rigging): &(MeshData, Rigging), material: Material) -> InstanceId {
    let id = rig.add_with(MeshData::default(), material, DVec3::ZERO);
    let mesh = rig.scene.instance(id).unwrap().mesh;
    rig.scene.replace_mesh(mesh, Mesh::deformable(data.clone(), rigging).unwrap()).unwrap();
    id
}

fn counts(rig: &mut Rig) -> FrameCounts {
    rig.host.set_counting(true);
    rig.lit();
    rig.host.set_counting(false);
    rig.host.renderer().draw_counts().unwrap().1
}

#[test]
fn a_posed_figure_casts_from_a_lamp() {
    let mut rig = stage();
    rig.view.sun = heliodon::Sun::DOWN;
    rig.scene.add_lamp(heliodon::Lamp::point(dvec3(4.0, 6.0, 2.0), 90.0)).unwrap();
    let id = add(&mut rig, &figure(24), Material::default());
    for angle in [1.0, -0.8] {
        rig.scene.set_pose(id, DAffine3::IDENTITY, &bent(angle), &[0.5, 0.2]).unwrap();
        rig.assert_true_lamps(angle);
    }
}

#[test]
fn the_device_draws_and_casts_what_the_cpu_works_out() {
    // It is too plain for levels of detail.
    let (figure, mirror) = (figure(3), DAffine3::from_scale(dvec3(-1.0, 1.0, 1.0)));
    let poses = [
        (bent(1.0), &[][..], DAffine3::IDENTITY),
        (Vec::new(), &[1.0, -0.7], DAffine3::from_rotation_y(1.0)),
        (bent(-0.8), &[-0.4, 1.0], mirror),
    ];
    let materials: [fn(&mut Rig) -> Material; 3] =
        [|_| Material::default(), |rig| cutout(&mut rig.scene, |column| column < 80), |_| glass(Vec3::X)];
    for (kind, material) in materials.into_iter().enumerate() {
        let [(mut device, posed), (mut cpu, baked)] = [(); 2].map(|()| {
            let mut rig = stage();
            // Two specks in one mesh, whose box holds every pose, so that both rigs fit the same cascades.
            let mut frame = MeshData::default();
            for corner in [vec3(-6.0, 0.1, -5.0), vec3(6.0, 5.0, 5.0)] {
                frame.push_quad([Vec3::ZERO, Vec3::X, Vec3::ONE, Vec3::Z].map(|it| corner + it / 50.0));
            }
            rig.add(frame, DVec3::ZERO);
            let material = material(&mut rig);
            let id = add(&mut rig, &figure, material);
            rig.edit(id, |instance| instance.mobility = Mobility::Entity);
            rig.cast();
            (rig, id)
        });
        for (number, (joints, weights, transform)) in poses.iter().enumerate() {
            device.scene.set_pose(posed, *transform, joints, weights).unwrap();
            let mesh = Mesh::short_lived(deformed(&figure, joints, weights)).unwrap();
            cpu.scene.replace_mesh(cpu.scene.instance(baked).unwrap().mesh, mesh).unwrap();
            cpu.scene.set_transform(baked, *transform).unwrap();
            for display in [Display::Lit, Display::Shadow] {
                let view = View { display, ..cpu.view.clone() };
                let [ours, theirs] = [&mut device, &mut cpu].map(|rig| rig.draw(&view));
                let pairs = ours.shade().into_iter().zip(theirs.shade());
                let wrong = pairs.filter(|(a, b)| (a - b).abs() > 0.05).count();
                assert!(
                    wrong <= 4,
                    "{wrong} pixels differ in {display:?}, for material {kind} in pose {number}"
                );
            }
        }
    }
}

#[test]
fn levels_of_detail_keep_shadows_true_near_and_far() {
    let mut rig = stage();
    let id = add(&mut rig, &figure(48), Material::default());
    for (angle, distance) in [(0.0, 0.6), (1.2, 1.0), (-0.7, 2.0)] {
        rig.view.camera = looking(dvec3(0.0, 6.0, 8.0) * distance, DVec3::Y, perspective(60.0));
        rig.scene.set_pose(id, DAffine3::IDENTITY, &bent(angle), &[0.5, 0.5]).unwrap();
        rig.assert_true();
    }
}

#[test]
fn targets_that_add_up_to_bumps_bring_no_acne() {
    let (mut rig, (data, _)) = (stage(), figure(48));
    let bumps = data
        .positions
        .iter()
        .zip(&data.normals)
        .map(|(at, &normal)| normal * (at * 7.0).map(f32::sin).element_product() / 150.0);
    let targets = vec![MorphTarget { positions: bumps.collect(), normals: Vec::new() }; 16];
    let id = add(&mut rig, &(data, Rigging { targets, ..Rigging::default() }), Material::default());
    for weight in [1.0, 2.0] {
        rig.scene.set_pose(id, DAffine3::IDENTITY, &[], &[weight; 16]).unwrap();
        rig.assert_true();
    }
}

#[test]
fn a_character_is_drawn_beside_meshes_that_need_pages_of_their_own() {
    let mut rig = stage().on_own_host();
    let dust = |vertices| MeshData {
        positions: vec![Vec3::Y; vertices],
        indices: vec![0],
        topology: Topology::Points,
        ..MeshData::default()
    };
    // That is more than some devices' shaders can read at once.
    rig.add(dust(7 << 20), DVec3::ZERO);
    rig.cast();
    let vast = add(&mut rig, &(dust(2 << 20), Rigging::default()), Material::default());
    for id in [vast, add(&mut rig, &figure(12), Material::default())] {
        rig.scene.set_pose(id, DAffine3::IDENTITY, &bent(1.0), &[]).unwrap();
    }
    rig.assert_true();
}

#[test]
fn only_what_a_view_or_a_shadow_needs_is_deformed() {
    let (mut rig, figure) = (stage(), figure(48));
    let (id, mut angle) = (add(&mut rig, &figure, Material::default()), 0.0);
    let mut deformed_at = |rig: &mut Rig, at: DVec3| {
        angle += 0.1;
        rig.scene.set_pose(id, DAffine3::from_translation(at), &bent(angle), &[]).unwrap();
        counts(rig).deformed_vertices as f64 / figure.0.positions.len() as f64
    };
    let [near, far, behind] = [0.0, -60.0, 300.0].map(|z| deformed_at(&mut rig, DVec3::Z * z));
    assert!(near > 0.25 && far > 0.0 && far < near / 4.0 && behind == 0.0, "{near}, {far} and {behind}");
    rig.edit(id, |instance| instance.shadow_only = true);
    let cast = deformed_at(&mut rig, DVec3::ZERO);
    assert!(cast > 0.0 && cast < near, "{cast}");
}

#[test]
fn a_shadow_follows_its_pose_and_goes_back_to_rest() {
    let mut rig = stage();
    let id = add(&mut rig, &figure(12), Material::default());
    let rest = rig.lit();
    for angle in [1.0, 1.0, -1.0] {
        rig.scene.set_pose(id, DAffine3::IDENTITY, &bent(angle), &[]).unwrap();
        rig.assert_true();
    }
    rig.scene.clear_pose(id).unwrap();
    rig.lit().assert_matches(&rest, "at rest again");
}

#[test]
fn bounds_hold_every_vertex_and_the_last_pose_is_kept() {
    let (mut rig, figure) = (stage(), figure(8));
    let id = add(&mut rig, &figure, Material::default());
    let mut before = None;
    for step in 0..8u8 {
        let (joints, weights) = (bent(f32::from(step) - 4.0), [f32::from(step) / 4.0 - 1.0, 1.0]);
        let place = DAffine3::from_translation(DVec3::X * f64::from(step));
        rig.scene.set_pose(id, place, &joints, &weights).unwrap();
        let now = (place, rig.scene.pose(id).unwrap().unwrap().clone());
        let vertices = deformed(&figure, &joints, &weights).positions;
        assert!(vertices.iter().all(|vertex| now.1.bounds().contains(vertex.as_dvec3())));
        let (transform, pose) = before.replace(now.clone()).unwrap_or(now);
        assert_eq!(rig.scene.previous_pose(id).unwrap(), Some((transform, &pose)));
    }
    let error = rig.scene.set_pose(id, DAffine3::IDENTITY, &bent(0.0)[..2], &[]).unwrap_err();
    assert!(error.to_string().contains("it has 2 joints, and the mesh uses 6"), "{error}");
}
