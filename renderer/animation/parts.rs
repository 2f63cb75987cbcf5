//! The instances that follow an actor, kept in step with its posture.

use std::{collections::BTreeMap, ops::Range};

use glam::{Affine3A, DAffine3, DVec3, Mat3A, Vec3A};

use super::{
    attachment::{Attachment, Skin},
    posture::Posture,
};
use crate::{
    error::{Error, Result},
    scene::{Instance, InstanceId, Joints, Mobility, Scene},
};

/// An attachment, made small: a level may have a million.
struct Part {
    joint: usize,
    offset: Option<Box<DAffine3>>,
    skin: Option<Skin>,
    weights: Range<usize>,
    /// The instance's own mobility, while it has been given a greater one.
    own_mobility: Option<Mobility>,
}

impl Part {
    fn new(Attachment { joint, offset, skin, weights }: Attachment) -> Self {
        let offset = (offset != DAffine3::IDENTITY).then(|| Box::new(offset));
        Self {
            joint,
            offset,
            skin,
            weights: if weights.is_empty() { 0..0 } else { weights },
            own_mobility: None,
        }
    }

    fn deforms(&self) -> bool {
        self.skin.is_some() || !self.weights.is_empty()
    }

    fn moves(&self, posture: &Posture) -> bool {
        let mut joints = self.skin.iter().flat_map(Skin::joints).chain([self.joint]);
        joints.any(|joint| posture.joint_moves(joint))
            || self.weights.clone().any(|it| posture.value_moves(it))
    }

    /// A skinned mesh is placed at its first joint, so that single-precision vertices stay small far from the origin.
    /// It mirrors if its own joint does, because glTF takes the winding from there.
    fn anchor(&self, posture: &Posture) -> DAffine3 {
        let own = &posture.worlds[self.joint];
        let Some(skin) = &self.skin else { return *own };
        let mirror = DVec3::ONE.with_x(1f64.copysign(own.matrix3.determinant()));
        DAffine3 { translation: posture.worlds[skin.joints[0].0].translation, ..DAffine3::from_scale(mirror) }
    }

    fn transform(&self, anchor: DAffine3) -> DAffine3 {
        self.offset.as_ref().map_or(anchor, |offset| anchor * **offset)
    }

    fn follow(&self, id: InstanceId, posture: &Posture, scene: &mut Scene) -> Result<()> {
        let (anchor, weights) = (self.anchor(posture), &posture.locals.values[self.weights.clone()]);
        let transform = self.transform(anchor);
        if !self.deforms() {
            return scene.move_to(id, transform);
        }
        // What has never been morphed can be cached like any mesh.
        if self.skin.is_none() && weights.iter().all(|&weight| weight == 0.0) && !self.moves(posture) {
            return scene.clear_pose(id).and_then(|()| scene.move_to(id, transform));
        }
        let skin = self.skin.as_ref().map_or(&[][..], |skin| &skin.joints);
        let mirror = Vec3A::ONE.with_x(anchor.matrix3.x_axis.x as f32);
        let anchored = |joint: usize| {
            let DAffine3 { matrix3, translation } = &posture.worlds[joint];
            let [x, y, z, w] =
                [matrix3.x_axis, matrix3.y_axis, matrix3.z_axis, translation - anchor.translation]
                    .map(|column| column.as_vec3a() * mirror);
            Affine3A { matrix3: Mat3A::from_cols(x, y, z), translation: w }
        };
        let matrix = |joint: Option<usize>| match joint {
            Some(joint) => anchored(skin[joint].0) * skin[joint].1,
            None => anchored(self.joint),
        };
        scene.pose_at(id, transform, Joints { count: skin.len(), matrix }, weights)
    }

    /// What an instance that has `mobility` now should have, if the actor asks for `least`.
    fn mobility(&mut self, mobility: Mobility, least: Mobility) -> Mobility {
        let own = self.own_mobility.unwrap_or(mobility);
        self.own_mobility = (own < least).then_some(own);
        own.max(least)
    }
}

#[derive(Default)]
pub(super) struct Parts {
    /// Those that every update touches,
    moving: BTreeMap<InstanceId, Part>,
    /// and the rest.
    still: BTreeMap<InstanceId, Part>,
    /// The last update touched those too.
    is_settling: bool,
}

impl Parts {
    pub fn ids(&self) -> impl Iterator<Item = InstanceId> {
        self.moving.keys().chain(self.still.keys()).copied()
    }

    /// It follows once the parts have been [sorted](Self::sort).
    pub fn insert(&mut self, id: InstanceId, attachment: Attachment) {
        let own_mobility =
            self.moving.remove(&id).or(self.still.remove(&id)).and_then(|old| old.own_mobility);
        self.still.insert(id, Part { own_mobility, ..Part::new(attachment) });
    }

    /// Gives an instance its own mobility back, unless it has left the scene.
    pub fn remove(&mut self, id: InstanceId, scene: &mut Scene) -> Result<()> {
        let part =
            self.moving.remove(&id).or(self.still.remove(&id)).ok_or(Error::StaleHandle("attachment"))?;
        match part.own_mobility.zip(scene.instance(id).ok()) {
            Some((mobility, instance)) => scene.set_instance(id, Instance { mobility, ..instance }),
            None => Ok(()),
        }
    }

    /// Adds an instance to the scene right where it belongs, so that it isn't filed twice.
    pub fn add(
        &mut self,
        (instance, attachment): (Instance, Attachment),
        (posture, mobility): (&Posture, Mobility),
        scene: &mut Scene,
    ) -> Result<InstanceId> {
        let mut part = Part::new(attachment);
        let (moves, mut transform) = (part.moves(posture), part.transform(part.anchor(posture)));
        transform.translation -= scene.origin();
        let mobility = part.mobility(instance.mobility, least(mobility, moves));
        let id = scene.add_instance(Instance { transform, mobility, ..instance })?;
        if part.deforms() {
            part.follow(id, posture, scene).inspect_err(|_| _ = scene.remove_instance(id))?;
        }
        if moves { &mut self.moving } else { &mut self.still }.insert(id, part);
        Ok(id)
    }

    /// Finds which parts move, and makes those entities. `mobility` is the least for all of them.
    pub fn sort(&mut self, posture: &Posture, mobility: Mobility, scene: &mut Scene) -> Result<()> {
        self.still.append(&mut self.moving);
        self.still.retain(|&id, _| scene.placed(id).is_some());
        self.moving.extend(self.still.extract_if(.., |_, part| part.moves(posture)));
        for (parts, moves) in [(&mut self.moving, true), (&mut self.still, false)] {
            for (&id, part) in parts {
                let instance = scene.instance(id)?;
                let mobility = part.mobility(instance.mobility, least(mobility, moves));
                scene.set_instance(id, Instance { mobility, ..instance })?;
            }
        }
        Ok(())
    }

    /// Has the moving parts follow, or `all` of them. Those whose instances have gone are forgotten.
    pub fn follow(&mut self, posture: &Posture, all: bool, scene: &mut Scene) -> Result<()> {
        // Posed once more, what has come to rest has the same previous pose.
        let (is_settling, mut gone) = (std::mem::replace(&mut self.is_settling, all), Vec::new());
        let still = (all || is_settling).then_some(&self.still).into_iter().flatten();
        for (&id, part) in self.moving.iter().chain(still.filter(|(_, part)| all || part.deforms())) {
            match scene.placed(id) {
                Some(_) => part.follow(id, posture, scene)?,
                None => gone.push(id),
            }
        }
        gone.into_iter().try_for_each(|id| self.remove(id, scene))
    }
}

fn least(mobility: Mobility, moves: bool) -> Mobility {
    if moves { mobility.max(Mobility::Entity) } else { mobility }
}
