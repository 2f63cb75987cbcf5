//! A glTF file's lists and buffer, and a scene's meshes, materials and textures in them.

use std::{collections::HashMap, io::Cursor};

use anyhow::{Result, ensure};
use bytemuck::Pod;
use gltf::binary::{Glb, Header};
use heliodon::{
    AlphaMode, InstanceId, Material, MeshData, Scene, TextureSlot, Topology, Wrap,
    glam::{Affine2, Vec3},
};
use serde_json::{Value, json};

// The OpenGL constants that glTF uses.
const UNSIGNED_INT: u32 = 5125;
pub const FLOAT: u32 = 5126;
const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const REPEAT: u32 = 10497;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// A glTF file in the making.
#[derive(Default)]
pub struct Document {
    pub root: Value,
    buffer: Vec<u8>,
}

impl Document {
    pub fn len(&self, list: &str) -> usize {
        self.root[list].as_array().map_or(0, Vec::len)
    }

    /// Appends to a top-level list, and returns the item's index.
    pub fn push(&mut self, list: &str, item: Value) -> usize {
        match &mut self.root[list] {
            Value::Array(items) => items.push(item),
            absent => *absent = json!([item]),
        }
        self.len(list) - 1
    }

    /// The index of an item in a short list, which gains it if need be.
    fn intern(&mut self, list: &str, item: Value) -> usize {
        (0..self.len(list))
            .find(|&index| self.root[list][index] == item)
            .unwrap_or_else(|| self.push(list, item))
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Stores elements of `width` four-byte components each.
    pub fn accessor<T: Pod>(&mut self, data: &[T], width: usize, component: u32) -> usize {
        let (view, count) = (self.view(bytemuck::cast_slice(data)), size_of_val(data) / (4 * width));
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }),
        )
    }

    /// Stores positions or times, whose range glTF wants stated.
    pub fn bounded_accessor(&mut self, data: &[f32], width: usize) -> usize {
        let index = self.accessor(data, width, FLOAT);
        for (name, extreme) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let bounds = (0..width).map(|axis| data[axis..].iter().copied().step_by(width).reduce(extreme));
            self.root["accessors"][index][name] = bounds.collect();
        }
        index
    }

    /// Writes what the scene's visible instances use, and returns a node for each.
    pub fn instances(&mut self, scene: &Scene) -> Result<Vec<(InstanceId, Value)>> {
        let mut images = HashMap::new();
        for (id, texture) in scene.textures() {
            let (mut png, [width, height]) = (Cursor::new(Vec::new()), texture.size().into());
            let (texels, color) = (texture.texels(), image::ColorType::Rgba8);
            image::write_buffer_with_format(
                &mut png,
                texels.as_flattened(),
                width,
                height,
                color,
                image::ImageFormat::Png,
            )?;
            let view = self.view(png.get_ref());
            images.insert(id, self.push("images", json!({ "bufferView": view, "mimeType": "image/png" })));
        }
        let mut materials = HashMap::new();
        for (id, material) in scene.materials() {
            materials.insert(id, self.material(material, |slot| images[&slot.texture])?);
        }

        let (mut primitives, mut meshes, mut nodes) = (HashMap::new(), HashMap::new(), Vec::new());
        for (id, instance) in scene.instances() {
            let mesh = scene.mesh(instance.mesh)?;
            if instance.shadow_only || mesh.data().indices.is_empty() {
                continue;
            }
            let posed = scene.pose(id)?.map(|pose| pose.apply(mesh)).transpose()?;
            let shape = (instance.mesh, posed.as_ref().map(|_| id));
            let mesh = *meshes.entry((shape, instance.material)).or_insert_with(|| {
                let data = posed.as_ref().unwrap_or(mesh.data());
                let mut primitive = primitives.entry(shape).or_insert_with(|| self.primitive(data)).clone();
                primitive["material"] = json!(materials[&instance.material]);
                self.push("meshes", json!({ "primitives": [primitive] }))
            });
            let mut node = json!({ "name": format!("instance {}", nodes.len()), "mesh": mesh });
            if !(instance.casts && instance.receives) {
                node["extras"] = json!({ "castShadow": instance.casts, "receiveShadow": instance.receives });
            }
            nodes.push((id, node));
        }
        Ok(nodes)
    }

    fn primitive(&mut self, data: &MeshData) -> Value {
        let mut attributes =
            json!({ "POSITION": self.bounded_accessor(bytemuck::cast_slice(&data.positions), 3) });
        // Faces with no area have no normal, and glTF wants a unit vector even where no triangle uses it.
        let normals: Vec<_> = data.normals.iter().map(|normal| normal.normalize_or(Vec3::Y)).collect();
        let optional: [(&str, &[f32], usize); 4] = [
            ("NORMAL", bytemuck::cast_slice(&normals), 3),
            ("TEXCOORD_0", bytemuck::cast_slice(&data.uvs[0]), 2),
            ("TEXCOORD_1", bytemuck::cast_slice(&data.uvs[1]), 2),
            ("COLOR_0", bytemuck::cast_slice(&data.colors), 4),
        ];
        for (name, numbers, width) in optional.into_iter().filter(|(_, numbers, _)| !numbers.is_empty()) {
            attributes[name] = json!(self.accessor(numbers, width, FLOAT));
        }
        let mode = match data.topology {
            Topology::Points => 0,
            Topology::Lines => 1,
            Topology::Triangles => 4,
        };
        let indices = self.accessor(&data.indices, 1, UNSIGNED_INT);
        json!({ "attributes": attributes, "indices": indices, "mode": mode })
    }

    fn material(&mut self, material: &Material, image: impl Fn(&TextureSlot) -> usize) -> Result<usize> {
        const PBR: &str = "pbrMetallicRoughness";
        let mut out = json!({
            PBR: {
                "baseColorFactor": material.base_color.to_array(),
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
            },
            "emissiveFactor": material.emissive.min(Vec3::ONE).to_array(),
            "doubleSided": material.double_sided,
        });
        match material.alpha {
            AlphaMode::Opaque => {}
            AlphaMode::Mask(cutoff) => {
                (out["alphaMode"], out["alphaCutoff"]) = (json!("MASK"), json!(cutoff))
            }
            AlphaMode::Blend => out["alphaMode"] = json!("BLEND"),
        }
        let extensions = [
            (material.unlit, "KHR_materials_unlit", json!({})),
            (
                material.transmission > 0.0,
                "KHR_materials_transmission",
                json!({ "transmissionFactor": material.transmission }),
            ),
        ];
        for (_, name, fields) in extensions.into_iter().filter(|&(used, ..)| used) {
            self.intern("extensionsUsed", json!(name));
            out["extensions"][name] = fields;
        }

        let places = [
            (Some(PBR), "baseColorTexture", json!({})),
            (Some(PBR), "metallicRoughnessTexture", json!({})),
            (None, "normalTexture", json!({ "scale": material.normal_scale })),
            (None, "occlusionTexture", json!({ "strength": material.occlusion_strength })),
            (None, "emissiveTexture", json!({})),
        ];
        for (slot, (group, name, mut fields)) in material.slots().into_iter().zip(places) {
            let Some(slot) = slot else { continue };
            (fields["index"], fields["texCoord"]) =
                (json!(self.texture(&slot, image(&slot))?), json!(slot.uv_set));
            match group {
                Some(group) => out[group][name] = fields,
                None => out[name] = fields,
            }
        }
        Ok(self.push("materials", out))
    }

    fn texture(&mut self, slot: &TextureSlot, image: usize) -> Result<usize> {
        ensure!(
            slot.transform == Affine2::IDENTITY,
            "a material has a texture transform, which can't be exported"
        );
        let [s, t] = slot.wrap.map(|wrap| match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Mirror => MIRRORED_REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
        });
        let magnify = if slot.nearest { NEAREST } else { LINEAR };
        let sampler =
            json!({ "magFilter": magnify, "minFilter": LINEAR_MIPMAP_LINEAR, "wrapS": s, "wrapT": t });
        let sampler = self.intern("samplers", sampler);
        Ok(self.intern("textures", json!({ "source": image, "sampler": sampler })))
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        self.root["asset"] = json!({ "version": "2.0", "generator": "Heliodon" });
        self.root["scene"] = json!(0);
        self.push("buffers", json!({ "byteLength": self.buffer.len() }));
        let json = serde_json::to_vec(&self.root)?;
        ensure!(
            json.len() + self.buffer.len() < u32::MAX as usize - 64,
            "a .glb file holds 4 GiB: export fewer frames"
        );
        // The writer works out the length.
        let header = Header { magic: *b"glTF", version: 2, length: 0 };
        Ok(Glb { header, json: json.into(), bin: Some(self.buffer.into()) }.to_vec()?)
    }
}
