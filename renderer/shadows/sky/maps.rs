//! The sky's maps on the device, and the passes that carry out their plan.

use ash::vk::{Format, ImageUsageFlags as Usage};
use glam::{DMat4, DVec3, UVec2};

use super::{
    super::{
        cascade::ShadowSettings,
        caster_picks,
        casters::{Clear, EMPTY},
        lookup::SkyMap,
        scene_casters::{Picker, Place, SceneCasters},
    },
    planner::SkyPlanner,
    reach::Reach,
    room::RoomCube,
    window::Region,
};
use crate::{
    error::Result,
    geometry::{Plane, Rect},
    gpu::ImageDesc,
    graph::{Committed, ImageHandle, Load, PersistentImage, Receipt},
    scene::{Cursor, View},
    shaders::{SKY_DIRECTIONS, SKY_SHELLS, SKY_TEXELS},
    visibility::{Context, Counter, Scratch, Viewpoint},
};

const GROUP: &str = "sky shadow";
/// In texels: how far a caster's level of detail may stray. The simplifier seldom strays by half of that, which lookups
/// are lifted by.
const TOLERANCE: f64 = 0.25;
/// In texels: a caster with a shorter diagonal would seldom cover one, and is left to the march.
const SMALLEST_CASTER: f64 = 2.0;
/// Layers are culled about this many draws and instances at a time, in the same buffers. A first frame of all at once
/// would take gigabytes in a large world.
const LOT: u64 = 100_000;

#[derive(Default)]
pub(in crate::shadows) struct SkyMaps {
    /// The maps, and the room's cube.
    images: Option<[PersistentImage; 2]>,
    state: Committed<Option<(SkyPlanner, Cursor)>>,
}

impl SkyMaps {
    pub fn bytes(&self) -> u64 {
        self.images.iter().flatten().map(PersistentImage::bytes).sum()
    }

    pub fn is_drawn_in(&self, frame: &Receipt) -> bool {
        self.state.is_set_by(frame)
    }

    /// Has all of them drawn again.
    pub fn invalidate_all(&mut self) {
        self.state = Committed::default();
    }

    /// Brings the maps up to date for a view whose positions are relative to the scene's first origin.
    pub fn cast(
        &mut self,
        context: &mut Context,
        view: &View,
        settings: &ShadowSettings,
    ) -> Result<Option<SkyMap>> {
        let (scene, up) = (context.scene, view.up.normalize());
        let nearest = || scene.nearest_receiver(&view.camera);
        let Some(reach) = Reach::of(&view.camera, scene.receiver_bounds(), settings.distance, nearest) else {
            return Ok(None);
        };
        let (mut planner, cursor) = (self.state.get().clone())
            .filter(|(planner, _)| planner.up == up)
            .unwrap_or_else(|| (SkyPlanner::new(up), Cursor::default()));
        let [image, cube] = match &mut self.images {
            Some(images) => images,
            none => {
                let usage = Usage::DEPTH_STENCIL_ATTACHMENT | Usage::TRANSFER_DST;
                let new = |name, desc| PersistentImage::new(context.executor.gpu(), name, desc, usage);
                let map = ImageDesc::new(UVec2::splat(SKY_TEXELS), Format::D16_UNORM);
                none.insert([
                    new("sky maps", ImageDesc { layers: SKY_SHELLS * SKY_DIRECTIONS, ..map })?,
                    new("room", ImageDesc::new(RoomCube::SIZE, Format::D32_SFLOAT))?,
                ])
            }
        };
        let (maps, cube) = (context.graph.persistent(image), context.graph.persistent(cube));
        if image.is_new() {
            context.graph.clear(GROUP, "first clear", maps, EMPTY);
        }
        match scene.caster_journal().since(&cursor) {
            Some(boxes) => planner.invalidate(&boxes.collect::<Vec<_>>()),
            None => planner.invalidate_all(),
        }
        let plan = planner.plan(&reach);

        let (mut layers, mut scratch) = (&plan.regions[..], Scratch::default());
        while !layers.is_empty() {
            layers = draw_lot(context, layers, maps, (plan.anchor, up), &mut scratch)?;
        }
        if plan.room.is_new() {
            draw_room(context, plan.room, cube, up, &mut scratch)?;
        }
        let texels_redrawn = plan.regions.iter().flat_map(|(_, all)| all).map(|it| it.scissor.area()).sum();
        let rows = context.executor.upload(&[plan.rows])?;
        self.state.set(context.executor.receipt(), Some((planner, scene.caster_journal().end())));
        Ok(Some(SkyMap {
            maps,
            room: cube,
            rows,
            anchor: plan.anchor,
            is_settled: plan.is_settled,
            texels_redrawn,
        }))
    }
}

/// Culls and draws the first of some layers, as many as make a lot, and returns the rest.
fn draw_lot<'r>(
    context: &mut Context,
    layers: &'r [(u32, Vec<Region>)],
    maps: ImageHandle,
    (anchor, up): (DVec3, DVec3),
    scratch: &mut Scratch,
) -> Result<&'r [(u32, Vec<Region>)]> {
    let (mut picker, mut count) = (Picker::default(), 0);
    while let Some((layer, regions)) = layers.get(count).filter(|_| picker.bulk() < LOT) {
        for region in regions {
            let along = Plane::through(DVec3::ZERO, -region.direction.axes.z_axis);
            let smallest = SMALLEST_CASTER * region.texel;
            let picks =
                caster_picks::for_sky(context.resident, |bounds| region.touches(bounds), smallest, along);
            picker.add(
                context,
                Place::sky(*layer, None, region.scissor),
                viewpoint(region, anchor, up),
                &picks,
            );
        }
        count += 1;
    }
    let casters = SceneCasters::cull(context, GROUP, picker, scratch)?;
    for (layer, regions) in &layers[..count] {
        let rects: Vec<_> = regions.iter().map(|region| region.scissor).collect();
        let area = rects.iter().fold(rects[0], |all, rect| all.union(rect));
        let pass = context.graph.pass(GROUP, "maps").area(area).depth(maps.layer(*layer), Load::Keep);
        casters.draw_sky(pass, *layer, Clear(rects));
    }
    Ok(&layers[count..])
}

fn draw_room(
    context: &mut Context,
    cube: RoomCube,
    image: ImageHandle,
    up: DVec3,
    scratch: &mut Scratch,
) -> Result<()> {
    // In shares of a caster's depth, and of the reach.
    const FINENESS: [f64; 2] = [1.0, 0.01];
    const SMALLEST: f64 = 0.02;
    let mut picker = Picker::default();
    for (texels, bounds, clip_from_position) in cube.faces() {
        let order = Plane::through(cube.center, (bounds.center() - cube.center).normalize_or(up));
        let mut picks =
            caster_picks::for_sky(context.resident, |it| bounds.overlaps(it), SMALLEST * cube.reach, order);
        // The eye may be inside a closed mesh.
        picks.iter_mut().for_each(|(_, state)| (state.one_sided, state.mirrored) = (false, false));
        let whole = (texels.size(), Rect::of_size(texels.size()));
        let viewpoint = Viewpoint::lamp(cube.center, clip_from_position, whole, (None, up), FINENESS);
        picker.add(context, Place::sky(0, Some(texels), texels), viewpoint.counted_as(Counter::Sky), &picks);
    }
    let casters = SceneCasters::cull(context, GROUP, picker, scratch)?;
    casters.draw_sky(
        context.graph.pass(GROUP, "room").depth(image, Load::Clear(EMPTY)),
        0,
        Clear(Vec::new()),
    );
    Ok(())
}

fn viewpoint(region: &Region, near: DVec3, up: DVec3) -> Viewpoint {
    let (origin, clip_from_position) = region.clip_from_position(near);
    let (part, rays) = ((UVec2::splat(SKY_TEXELS), region.scissor), -region.direction.axes.z_axis);
    Viewpoint::lamp(
        origin,
        DMat4::from(clip_from_position),
        part,
        (Some(rays), up),
        [region.texel, TOLERANCE],
    )
    .counted_as(Counter::Sky)
}
