//! A small world that changes at random.

use fastrand::Rng;
use heliodon::{
    Error, InstanceId, Material, Mesh, MeshData, Mobility,
    glam::{DVec3, Vec3, dvec3},
};

use crate::{rig::*, shapes::*};

const MOST_THINGS: usize = 40;

pub struct RandomWorld {
    pub rig: Rig,
    pub rng: Rng,
    things: Vec<InstanceId>,
    materials: [Material; 5],
    time: f64,
}

impl RandomWorld {
    pub fn new(mut rig: Rig, seed: u64) -> Self {
        let leaves = Material { sway: Vec3::X * 0.3, ..cutout(&mut rig.scene, |column| column % 64 < 40) };
        let (plain, amber) = (Material::default(), glass(Vec3::new(0.9, 0.5, 0.1)));
        let materials = [plain.clone(), plain.clone(), plain, amber, leaves];
        let mut world = Self { rig, rng: Rng::with_seed(seed), things: Vec::new(), materials, time: 0.0 };
        (0..MOST_THINGS / 2).for_each(|_| world.add());
        world
    }

    fn offset(&mut self, reach: f64) -> DVec3 {
        dvec3(self.rng.f64() - 0.5, 0.0, self.rng.f64() - 0.5) * 2.0 * reach
    }

    fn shape(&mut self) -> MeshData {
        let size = 0.5 + 4.0 * self.rng.f64();
        match self.rng.u8(..3) {
            0 => block(dvec3(size, 2.0, 1.0)),
            1 => sheet(size),
            _ => ball(8),
        }
    }

    fn mobility(&mut self) -> Mobility {
        self.rng
            .choice([Mobility::Static, Mobility::Static, Mobility::Entity, Mobility::LargeEntity])
            .unwrap()
    }

    fn add(&mut self) {
        let (shape, mobility) = (self.shape(), self.mobility());
        let at = self.offset(20.0) + DVec3::Y * 3.0 * self.rng.f64();
        let id = self.rig.add_with(shape, self.rng.choice(&self.materials).unwrap().clone(), at);
        self.rig.edit(id, |instance| instance.mobility = mobility);
        self.things.push(id);
    }

    /// Moves the camera, the wind and half of the entities, and makes one larger change.
    pub fn advance(&mut self) {
        let (camera, step, turn) = (self.rig.view.camera, self.offset(0.6), self.offset(0.05));
        self.rig.view.camera =
            looking(camera.eye() + step, camera.eye() + step + camera.forward() + turn, camera.lens);
        self.time += 0.1 * f64::from(self.rng.bool());
        self.rig.scene.set_wind_time(self.time).unwrap();
        for id in self.things.clone() {
            let step = self.offset(0.5) * f64::from(self.rng.bool());
            if self.rig.scene.instance(id).unwrap().mobility != Mobility::Static {
                self.rig.edit(id, |entity| entity.transform.translation += step);
            }
        }
        self.change();
    }

    fn change(&mut self) {
        let (index, offset, mobility) =
            (self.rng.usize(..self.things.len()), self.offset(10.0), self.mobility());
        let (id, shape) = (self.things[index], self.shape());
        let (rig, rng) = (&mut self.rig, &mut self.rng);
        let instance = rig.scene.instance(id).unwrap();
        match rng.u8(..12) {
            0 => {
                let eye = offset + toward(360.0 * rng.f64(), 15.0 + 60.0 * rng.f64()) * 20.0;
                rig.view.camera = looking(eye, offset, rng.choice(both_lenses()).unwrap());
            }
            1 => {
                let (lens, zoom) = (&mut rig.view.camera.lens, 0.7 + 0.6 * rng.f64());
                (lens.top_left, lens.bottom_right) = (lens.top_left * zoom, lens.bottom_right * zoom);
            }
            2 => rig.view.sun.direction = toward(360.0 * rng.f64(), 10.0 + 80.0 * rng.f64()),
            3 => rig.edit(id, |instance| instance.transform.translation += offset / 4.0),
            4 => rig.edit(id, |instance| instance.mobility = mobility),
            5 => rig.edit(id, |instance| instance.casts ^= true),
            6 => rig.scene.replace_mesh(instance.mesh, Mesh::new(shape).unwrap()).unwrap(),
            7 => rig
                .scene
                .set_material(instance.material, rng.choice(&self.materials).unwrap().clone())
                .unwrap(),
            8 if self.things.len() > 1 => rig.remove(self.things.swap_remove(index)),
            9 if self.things.len() < MOST_THINGS => self.add(),
            _ => self.drop_a_frame(),
        }
    }

    /// Plans a frame, and abandons it.
    fn drop_a_frame(&mut self) {
        let Rig { host, scene, shadows, view, .. } = &mut self.rig;
        let dropped = host.frame(&*scene, |frame| {
            frame.cast(shadows, view)?;
            Err::<(), _>(Error::Unsupported("abandoned".into()))
        });
        assert!(matches!(dropped, Err(Error::Unsupported(_))), "{:?}", dropped.err());
    }
}
