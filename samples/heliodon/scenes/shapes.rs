//! Meshes assembled from simple solids, coloured by vertex.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use heliodon::{
    Instance, InstanceId, Material, MaterialId, Mesh, MeshData, Scene,
    glam::{Affine3A, DAffine3, DQuat, DVec2, DVec3, Vec3, vec3},
};

/// The linear colour for sRGB `0xRRGGBB`, with a gamma of 2.2.
pub fn rgb(hex: u32) -> Vec3 {
    let [_, r, g, b] = hex.to_be_bytes();
    (Vec3::from([r, g, b].map(f32::from)) / 255.0).powf(2.2)
}

/// Stands something on the ground at (x, z), turned by `yaw` about +Y.
pub fn standing(at: DVec2, yaw: f64) -> DAffine3 {
    DAffine3::from_rotation_translation(DQuat::from_rotation_y(yaw), DVec3::new(at.x, 0.0, at.y))
}

#[derive(Clone, Default)]
pub struct Model(pub MeshData);

impl Model {
    /// A flat quad, counter-clockwise from the front.
    pub fn quad(&mut self, corners: [Vec3; 4], color: Vec3) -> &mut Self {
        self.0.push_quad(corners);
        self.paint(color)
    }

    /// A level rectangle that faces up.
    pub fn patch(&mut self, center: Vec3, [width, depth]: [f32; 2], color: Vec3) -> &mut Self {
        let corner = |(x, z): (f32, f32)| center + vec3(x * width, 0.0, z * depth);
        self.quad([(-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5)].map(corner), color)
    }

    /// A box whose underside is centred on `base`.
    pub fn block(&mut self, base: impl Into<Vec3>, size: impl Into<Vec3>, color: Vec3) -> &mut Self {
        self.tapered(base, size, [1.0; 2], color)
    }

    /// A box whose top is scaled by `top` in x and z: a cabin, a gable or a pyramid.
    pub fn tapered(
        &mut self,
        base: impl Into<Vec3>,
        size: impl Into<Vec3>,
        top: [f32; 2],
        color: Vec3,
    ) -> &mut Self {
        let (base, size) = (base.into(), size.into());
        let unit = MeshData::cuboid(vec3(-0.5, 0.0, -0.5), vec3(0.5, 1.0, 0.5));
        let place = |corner: Vec3| base + corner * size * Vec3::ONE.lerp(vec3(top[0], 1.0, top[1]), corner.y);
        for face in unit.positions.as_chunks::<4>().0 {
            self.0.push_quad(face.map(place));
        }
        self.paint(color)
    }

    /// Turns a profile of (radius, height), listed from the bottom up, into a faceted solid.
    pub fn lathe(
        &mut self,
        base: impl Into<Vec3>,
        profile: &[(f32, f32)],
        sides: u32,
        color: Vec3,
    ) -> &mut Self {
        let base = base.into();
        let point = |(radius, height): (f32, f32), side: u32| {
            let (sin, cos) = (TAU * (side % sides) as f32 / sides as f32).sin_cos();
            base + vec3(radius * sin, height, radius * cos)
        };
        let cap = |end: &(f32, f32)| (0.0, end.1);
        let rings = profile.first().map(cap).into_iter().chain(profile.iter().copied());
        let mut rings: Vec<_> = rings.chain(profile.last().map(cap)).collect();
        rings.dedup();
        for &[low, high] in rings.array_windows() {
            for side in 0..sides {
                self.0.push_quad([
                    point(low, side),
                    point(low, side + 1),
                    point(high, side + 1),
                    point(high, side),
                ]);
            }
        }
        self.paint(color)
    }

    /// A faceted sphere.
    pub fn sphere(&mut self, center: impl Into<Vec3>, radius: f32, color: Vec3) -> &mut Self {
        let profile = [0.0, 0.2, 0.4, 0.6, 0.8, 1.0].map(|share| {
            let (sin, cos) = (PI * share).sin_cos();
            (radius * sin.max(0.0), -radius * cos)
        });
        self.lathe(center, &profile, 8, color)
    }

    /// Merges in a copy of another model, placed by a rigid transform.
    pub fn merge(&mut self, Self(part): &Self, transform: Affine3A) -> &mut Self {
        let first = self.0.positions.len() as u32;
        self.0.indices.extend(part.indices.iter().map(|index| first + index));
        self.0.positions.extend(part.positions.iter().map(|&position| transform.transform_point3(position)));
        self.0.normals.extend(part.normals.iter().map(|&normal| transform.transform_vector3(normal)));
        self.0.colors.extend(&part.colors);
        self
    }

    /// Darkens what is there so far, from not at all at height `top` to most at `bottom`, in place of
    /// ambient occlusion.
    pub fn shade(&mut self, bottom: f32, top: f32) -> &mut Self {
        for (color, position) in self.0.colors.iter_mut().zip(&self.0.positions) {
            let openness = ((position.y - bottom) / (top - bottom)).clamp(0.0, 1.0);
            *color *= Vec3::splat(0.65 + 0.35 * openness).extend(1.0);
        }
        self
    }

    /// Colours the vertices that have no colour yet.
    fn paint(&mut self, color: Vec3) -> &mut Self {
        self.0.colors.resize(self.0.positions.len(), color.extend(1.0));
        self
    }
}

/// Fills a scene with models that share one matt material.
pub struct Workshop {
    pub scene: Scene,
    material: MaterialId,
}

impl Workshop {
    pub fn new() -> Result<Self> {
        let mut scene = Scene::new();
        let material = scene.add_material(Material::default())?;
        Ok(Self { scene, material })
    }

    /// Adds a model's mesh, and returns an instance of it to [`place`](Self::place).
    pub fn prototype(&mut self, model: &Model) -> Result<Instance> {
        let mesh = self.scene.add_mesh(Mesh::new(model.0.clone())?);
        Ok(Instance::new(mesh, self.material, DAffine3::IDENTITY))
    }

    /// One that shows its own colours, and lets out the light of a lamp inside it.
    pub fn glowing(&mut self, model: &Model) -> Result<Instance> {
        let material = self.scene.add_material(Material { unlit: true, ..Material::default() })?;
        Ok(Instance { material, casts: false, ..self.prototype(model)? })
    }

    pub fn prototypes(&mut self, models: impl IntoIterator<Item = Model>) -> Result<Vec<Instance>> {
        models.into_iter().map(|model| self.prototype(&model)).collect()
    }

    pub fn place(&mut self, prototype: &Instance, transform: DAffine3) -> Result<InstanceId> {
        Ok(self.scene.add_instance(Instance { transform, ..*prototype })?)
    }

    /// Adds a model that appears once, where it is.
    pub fn add(&mut self, model: &Model) -> Result<InstanceId> {
        let prototype = self.prototype(model)?;
        self.place(&prototype, DAffine3::IDENTITY)
    }
}
