use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::*;
use crate::scene::{Influence, Instance, InstanceId, Material, Mesh, MeshData, Mobility, Rigging, Scene};

/// A hand that rests 1 above its body, and holds a box.
fn holder() -> (Scene, Actor, InstanceId) {
    let hand = Joint::new("hand", Some(1), Transform::from_translation(DVec3::Y));
    let (skeleton, mut scene) =
        (Skeleton::new(vec![hand, Joint::default()], Vec::new()).unwrap(), Scene::new());
    let mesh = scene.add_mesh(Mesh::new(MeshData::cuboid(Vec3::ZERO, Vec3::ONE)).unwrap());
    let instance = Instance::new(mesh, scene.add_material(Material::default()).unwrap(), DAffine3::IDENTITY);
    let mut actor = Actor::new(&skeleton, &scene, DAffine3::IDENTITY).unwrap();
    let id = actor.add(&mut scene, instance, Attachment::to(0)).unwrap();
    (scene, actor, id)
}

/// Takes a joint from one height to another in a second.
fn lift(joint: usize, from: f32, to: f32) -> Clip {
    let (target, values) = (Target::Translation(joint), &[0.0, from, 0.0, 0.0, to, 0.0]);
    Clip::new("", &[Channel { target, interpolation: Interpolation::Linear, times: &[0.0, 1.0], values }])
        .unwrap()
}

fn height_after(seconds: f64, (scene, actor, id): &mut (Scene, Actor, InstanceId)) -> f64 {
    actor.advance(seconds).and_then(|()| actor.update(scene)).unwrap();
    scene.instance(*id).unwrap().transform.translation.y
}

#[test]
fn layers_blend_by_weight_and_rest_makes_up_the_difference() {
    let (mut it, [low, high, body]) = (holder(), [lift(0, 3.0, 3.0), lift(0, 7.0, 7.0), lift(1, 10.0, 10.0)]);
    let mixes = [
        (vec![(&low, 3.0), (&high, 1.0)], 4.0),
        (vec![(&high, 0.5)], 4.0),
        (vec![(&low, 1.0), (&body, 1.0)], 13.0),
        (Vec::new(), 1.0),
    ];
    for (mix, expected) in mixes {
        it.1.set_layers(mix.into_iter().map(|(clip, weight)| Layer::new(clip).weighted(weight)).collect())
            .unwrap();
        assert_eq!(height_after(0.0, &mut it), expected);
    }
}

#[test]
fn a_fade_can_be_asked_for_in_every_frame_and_drops_what_it_leaves() {
    let (mut it, [low, high]) = (holder(), [2.0, 6.0].map(|height| lift(0, height, height)));
    it.1.play(&low).unwrap();
    for expected in [3.0, 4.0, 5.0, 6.0, 6.0] {
        it.1.fade_to(&high, 1.0).unwrap();
        assert_eq!(height_after(0.25, &mut it), expected);
    }
    assert_eq!(it.1.layers().len(), 1);
}

#[test]
fn a_clip_loops_runs_backward_or_holds_at_its_end() {
    for (speed, looped, expected) in [(1.0, true, 2.0), (-1.0, true, 6.0), (1.0, false, 8.0)] {
        let mut it = holder();
        let layer = it.1.play(&lift(0, 0.0, 8.0)).unwrap();
        (layer.speed, layer.looped) = (speed, looped);
        assert_eq!((height_after(1.25, &mut it), it.1.layers()[0].is_finished()), (expected, !looped));
    }
}

#[test]
fn a_held_joint_overrules_the_clip_until_it_is_let_go() {
    let mut it = holder();
    it.1.play(&lift(0, 4.0, 4.0)).unwrap();
    for (held, expected) in [(Some(Transform::from_translation(DVec3::Y * 9.0)), 9.0), (None, 4.0)] {
        it.1.set_joint(0, held).unwrap();
        assert_eq!(height_after(0.1, &mut it), expected);
        assert_eq!(it.1.world_from_joint(&it.0, 0).unwrap().translation.y, expected);
    }
}

#[test]
fn a_turn_goes_on_top_of_the_clip_and_doesnt_add_up() {
    let mut it = holder();
    it.1.play(&lift(1, 4.0, 4.0)).unwrap();
    for (turn, expected) in [(Some(DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0)), 3.0), (None, 5.0)] {
        it.1.turn_joint(1, turn).unwrap();
        assert_eq!([0.1; 2].map(|seconds| height_after(seconds, &mut it)), [expected; 2]);
    }
}

#[test]
fn part_of_a_clip_leaves_the_other_joints_alone() {
    let channel = |joint, values| Channel {
        target: Target::Translation(joint),
        interpolation: Interpolation::Linear,
        times: &[0.0, 1.0],
        values,
    };
    let both = Clip::new("", &[channel(0, &[0.0, 0.0, 0.0, 0.0, 8.0, 0.0]), channel(1, &[20.0; 6])]).unwrap();
    for (root, expected) in [(0, 4.0), (1, 24.0)] {
        let mut it = holder();
        let part =
            both.only(|target| target.joint().is_some_and(|joint| it.1.skeleton().is_under(joint, root)));
        it.1.play(&part).unwrap();
        assert_eq!(height_after(0.5, &mut it), expected);
    }
}

#[test]
fn what_keeps_moving_becomes_an_entity() {
    let mut it = holder();
    for (height, mobility) in [(1.0, Mobility::Static), (2.0, Mobility::Entity)] {
        it.1.set_transform(&it.0, DAffine3::from_translation(DVec3::Y * height)).unwrap();
        assert_eq!(
            (height_after(0.0, &mut it), it.0.instance(it.2).unwrap().mobility),
            (height + 1.0, mobility)
        );
    }
    it.1.detach(&mut it.0, it.2).unwrap();
    assert_eq!(it.0.instance(it.2).unwrap().mobility, Mobility::Static);
}

#[test]
fn a_clip_that_has_played_for_years_is_as_smooth_as_at_first() {
    let mut it = holder();
    it.1.play(&lift(0, 0.0, 8.0)).unwrap();
    assert_eq!(height_after(1e9 + 0.125, &mut it), 1.0);
}

#[test]
fn what_comes_to_rest_has_the_same_previous_pose() {
    let (mut scene, mut actor, id) = holder();
    let influences = vec![Influence { joint: 0, weight: 1.0 }; 24];
    let mesh = Mesh::deformable(
        MeshData::cuboid(Vec3::ZERO, Vec3::ONE),
        &Rigging { influences, ..Rigging::default() },
    );
    scene.replace_mesh(scene.instance(id).unwrap().mesh, mesh.unwrap()).unwrap();
    actor.attach(id, Attachment::to(0).skinned(&Skin::new([(0, DAffine3::IDENTITY)]).unwrap())).unwrap();
    for (height, before) in [(0.0, 1.0), (5.0, 1.0), (5.0, 6.0)] {
        actor.set_transform(&scene, DAffine3::from_translation(DVec3::Y * height)).unwrap();
        actor.update(&mut scene).unwrap();
        assert_eq!(scene.previous_pose(id).unwrap().unwrap().0.translation.y, before);
    }
}

#[test]
fn what_doesnt_fit_is_refused() {
    let (_, mut actor, _) = holder();
    let error = actor.play(&lift(2, 0.0, 0.0)).unwrap_err().to_string();
    assert!(error.ends_with("it names joint 2, and the skeleton has 2"), "{error}");
    assert!(actor.update(&mut Scene::new()).is_err());
    assert!(Skeleton::new(vec![Joint::new("", Some(0), Transform::IDENTITY)], Vec::new()).is_err());
}
