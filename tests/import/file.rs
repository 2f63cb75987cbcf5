//! Builds glTF files, and looks into the scenes that they load as.

use std::{fs, io::Cursor, path::Path};

use bytemuck::Pod;
use heliodon::{
    Instance, MeshData, Scene,
    glam::{DVec3, Vec3},
    import::{Asset, Cause, Model},
};
use image::{ImageFormat, RgbImage};
use serde_json::{Value, json};

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;

pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub data: Vec<u8>,
}

impl File {
    /// Node 0 draws mesh 0, whose positions are accessor 0. With no scene in the file, every node is shown.
    pub fn with_positions(positions: &[[f32; 3]]) -> Self {
        let mut file = Self { json: json!({"asset": {"version": "2.0"}, "buffers": [{}]}), data: Vec::new() };
        let positions = file.floats(positions);
        file.push("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]}));
        file.push("nodes", json!({"mesh": 0}));
        file
    }

    pub fn triangle() -> Self {
        Self::with_positions(&TRIANGLE)
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Appends to a top-level list, and returns the item's index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list =
            self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view<T: Pod>(&mut self, items: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": size_of_val(items)});
        self.data.extend(bytemuck::cast_slice(items));
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.data.len().into();
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Pod, const N: usize>(&mut self, component: u32, rows: &[[T; N]]) -> usize {
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let view = self.view(rows.as_flattened());
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": rows.len(), "type": kind}),
        )
    }

    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        self.accessor(F32, rows)
    }

    pub fn attribute<T: Pod, const N: usize>(
        &mut self,
        name: &str,
        component: u32,
        rows: &[[T; N]],
    ) -> &mut Value {
        let accessor = self.accessor(component, rows);
        self.primitive()["attributes"][name] = accessor.into();
        &mut self.json["accessors"][accessor]
    }

    /// Adds an animation of one channel.
    pub fn animate<const N: usize>(
        &mut self,
        target: (usize, &str),
        interpolation: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) {
        let (input, output) = (self.floats::<1>(times.as_chunks().0), self.floats(values));
        let animation = json!({
            "name": target.1,
            "channels": [{"sampler": 0, "target": {"node": target.0, "path": target.1}}],
            "samplers": [{"input": input, "output": output, "interpolation": interpolation}],
        });
        self.push("animations", animation);
    }

    /// Adds an animation that takes what a JSON pointer names from one value to another, in a second.
    pub fn drive<const N: usize>(&mut self, pointer: &str, ends: [[f32; N]; 2]) {
        self.animate((0, "pointer"), "LINEAR", &[0.0, 1.0], &ends);
        let last = self.json["animations"].as_array_mut().unwrap().last_mut().unwrap();
        last["channels"][0]["target"] =
            json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
    }

    /// Adds an image and a texture that shows it.
    pub fn texture(&mut self, encoded: &[u8]) -> usize {
        let view = self.view(encoded);
        let image = self.push("images", json!({"bufferView": view}));
        self.push("textures", json!({"source": image}))
    }

    /// Gives the primitive a material.
    pub fn paint(&mut self, material: Value) {
        self.primitive()["material"] = self.push("materials", material).into();
    }

    /// Skins node 0 to two new nodes, 1 and 2. The triangle's corners follow the first, the second, and both.
    pub fn rig(&mut self) {
        self.attribute("JOINTS_0", U8, &[[0u8, 9, 9, 9], [1, 0, 0, 0], [0, 1, 0, 0]]);
        self.attribute(
            "WEIGHTS_0",
            F32,
            &[[1f32, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0]],
        );
        let joints = [self.push("nodes", json!({"children": [2]})), self.push("nodes", json!({}))];
        self.json["nodes"][0]["skin"] = self.push("skins", json!({"joints": joints})).into();
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |len: usize| (len as u32).to_le_bytes();
        let (total, data) = (28 + text.len() + self.data.len(), &self.data);
        [
            b"glTF",
            &word(2)[..],
            &word(total),
            &word(text.len()),
            b"JSON",
            &text,
            &word(data.len()),
            b"BIN\0",
            data,
        ]
        .concat()
    }

    pub fn load(&self) -> Loaded {
        let mut scene = Scene::new();
        Loaded { model: load_bytes(&self.glb(), &mut scene).unwrap(), scene }
    }

    pub fn asset(&self) -> Asset {
        Asset::from_bytes("file", self.glb(), |uri| panic!("{uri} was asked for")).unwrap()
    }

    /// Why the file doesn't load.
    pub fn fault(&self) -> Cause {
        load_bytes(&self.glb(), &mut Scene::new()).err().expect("the file should be refused")
    }
}

/// Loads into an empty scene, which a failure must leave empty.
pub fn load_bytes(bytes: &[u8], scene: &mut Scene) -> Result<Model, Cause> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Model::load(&file, scene).map_err(|error| {
        assert!(error.to_string().starts_with(file.path().to_str().unwrap()));
        let left = [
            scene.instances().count(),
            scene.meshes().count(),
            scene.materials().count(),
            scene.textures().count(),
        ];
        assert_eq!(left, [0; 4], "{error}");
        error.cause
    })
}

pub struct Loaded {
    pub model: Model,
    pub scene: Scene,
}

impl Loaded {
    pub fn from_path(path: &Path) -> Self {
        let mut scene = Scene::new();
        Self { model: Model::load(path, &mut scene).unwrap(), scene }
    }

    pub fn at(&mut self, seconds: f64) -> &Self {
        self.model.seek(&mut self.scene, seconds).unwrap();
        self
    }

    /// In the order of their nodes.
    pub fn instances(&self) -> Vec<Instance> {
        self.scene.instances().map(|(_, instance)| instance).collect()
    }

    /// The first instance's mesh.
    pub fn mesh(&self) -> &MeshData {
        self.scene.mesh(self.instances()[0].mesh).unwrap().data()
    }

    /// An instance's mesh as it is posed, in the world.
    pub fn posed(&self, instance: usize) -> (Vec<DVec3>, Vec<Vec3>) {
        let (id, Instance { mesh, transform, .. }) = self.scene.instances().nth(instance).unwrap();
        let (mesh, pose) = (self.scene.mesh(mesh).unwrap(), self.scene.pose(id).unwrap());
        let data = pose.map_or_else(|| mesh.data().clone(), |pose| pose.apply(mesh).unwrap());
        (data.positions.iter().map(|it| transform.transform_point3(it.as_dvec3())).collect(), data.normals)
    }

    /// The first instance's vertices, in the world.
    pub fn vertices(&self) -> Vec<DVec3> {
        self.posed(0).0
    }
}

/// An image of one colour.
pub fn picture(width: u32, height: u32, color: [u8; 3], format: ImageFormat) -> Vec<u8> {
    let mut encoded = Cursor::new(Vec::new());
    RgbImage::from_pixel(width, height, color.into()).write_to(&mut encoded, format).unwrap();
    encoded.into_inner()
}

#[track_caller]
pub fn assert_near(actual: &[DVec3], expected: &[[f64; 3]]) {
    let near =
        actual.iter().zip(expected).all(|(actual, &expected)| actual.abs_diff_eq(expected.into(), 1e-5));
    assert!(near && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}
