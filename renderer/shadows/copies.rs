//! The passes that copy tiles to a pool and back.

use super::{cascade::Work, casters::GROUP};
use crate::{
    geometry::Rect,
    graph::{Access, Graph, ImageHandle},
};

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Restore,
    Save,
}

/// One pass that copies every layer's tiles from the pool, or to it.
pub(super) fn copy_tiles<'w, R: 'w>(
    graph: &mut Graph,
    what: &str,
    layers: impl IntoIterator<Item = (ImageHandle, &'w Work<R>)>,
    pool: ImageHandle,
    direction: Direction,
) {
    let (verb, layer_access, pool_access) = match direction {
        Direction::Restore => ("restore", Access::CopyDestination, Access::CopySource),
        Direction::Save => ("save", Access::CopySource, Access::CopyDestination),
    };
    let layers = layers.into_iter().map(|(layer, work)| match direction {
        Direction::Restore => (layer, work.restore.clone()),
        Direction::Save => (layer, work.save.clone()),
    });
    let layers: Vec<_> = layers.filter(|(_, tiles)| !tiles.is_empty()).collect();
    if layers.is_empty() {
        return;
    }
    let pass = graph.pass(GROUP, format!("{verb} {what}")).access(pool, pool_access);
    layers.iter().fold(pass, |pass, (layer, _)| pass.access(*layer, layer_access)).record(move |commands| {
        for (layer, tiles) in &layers {
            let to_pool = tiles.iter().map(|tile| (tile.layer, tile.pool));
            let from_pool =
                to_pool.clone().map(|(rect, min)| (Rect { min, max: min + rect.size() }, rect.min));
            // SAFETY: the tiles lie on their images, which the pass declared, and no two overlap.
            unsafe {
                match direction {
                    Direction::Restore => commands.copy_rects(pool, *layer, from_pool),
                    Direction::Save => commands.copy_rects(*layer, pool, to_pool),
                }
            }
        }
        Ok(())
    });
}
