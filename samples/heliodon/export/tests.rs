//! Exported files, read back with the `gltf` crate.

use std::collections::HashSet;

use gltf::{Gltf, animation::util::ReadOutputs};

use super::*;
use crate::scenes::BUILT_IN;

fn export(name: &str, frames: u32) -> (Box<dyn Stage>, Gltf) {
    let mut stage = (BUILT_IN.iter().find(|scene| scene.name == name).unwrap().build)().unwrap();
    // This leaves an endless world's origin away from its first.
    stage.seek(0.0, Some(DVec3::X * 1000.0)).unwrap();
    let file = Gltf::from_slice(&glb(&mut *stage, frames).unwrap()).unwrap();
    (stage, file)
}

#[test]
fn a_file_holds_every_instance_under_one_root_and_follows_the_camera() {
    for name in ["voxel", "board"] {
        let (stage, file) = export(name, 1);
        let (scene, blob) = (stage.scene(), file.blob.as_deref());
        let roots: Vec<_> = file.default_scene().unwrap().nodes().collect();
        assert_eq!((roots.len(), roots[0].children().len()), (1, file.nodes().len() - 1));
        assert_eq!(
            file.nodes().filter_map(|node| node.name()).collect::<HashSet<_>>().len(),
            file.nodes().len()
        );
        assert_eq!(file.images().len(), scene.textures().count());

        let primitives = file.nodes().filter_map(|node| node.mesh()?.primitives().next());
        let written: usize =
            primitives.map(|it| it.reader(|_| blob).read_indices().unwrap().into_u32().len()).sum();
        let indices = scene.instances().map(|(_, it)| scene.mesh(it.mesh).unwrap().data().indices.len());
        assert!(written.abs_diff(indices.sum()) < written / 100, "a frame streams little in or out");

        let channel = file.animations().next().unwrap().channels().next().unwrap();
        assert!(channel.target().node().camera().is_some());
        let Some(ReadOutputs::Translations(eyes)) = channel.reader(|_| blob).read_outputs() else { panic!() };
        let eye = (stage.camera(ASPECT).eye() + scene.origin()).as_vec3();
        assert_eq!(eyes.skip(1).collect::<Vec<_>>(), [eye.to_array()]);
    }
}

#[test]
fn the_sun_node_shines_away_from_the_sun_and_a_still_has_no_animation() {
    let (stage, file) = export("board", 0);
    let sun = file.nodes().find(|node| node.name() == Some("sun")).unwrap();
    let back = Vec4::from(sun.transform().matrix()[2]).truncate();
    assert!(back.abs_diff_eq(stage.sun().direction.normalize().as_vec3(), 1e-5));
    assert_eq!(file.animations().len(), 0);
}
