//! Where a perspective view is divided.

use heliodon::{Preset, ShadowSettings, glam::dvec3};

use crate::support::*;

/// The depth at which the first cascade starts, then those at which each ends.
fn depths(mut run: Run) -> Vec<f64> {
    let cascades = run.plan().cascades;
    assert!(cascades.windows(2).all(|pair| pair[0].far == pair[1].near), "slices must abut");
    std::iter::once(cascades[0].near).chain(cascades.iter().map(|cascade| cascade.far)).collect()
}

fn all_equal(values: impl Iterator<Item = f64>) -> bool {
    Vec::from_iter(values).windows(2).all(|pair| (pair[0] / pair[1] - 1.0).abs() < 1e-9)
}

#[test]
fn any_number_of_cascades_rises_to_the_shadow_distance() {
    for cascades in 1..=8 {
        let depths = depths(Run::walking(ShadowSettings { cascades, ..settings() }));
        assert_eq!(depths.len(), cascades as usize + 1);
        assert!(depths.is_sorted_by(|a, b| a < b), "{depths:?}");
        assert!((depths[cascades as usize] - DISTANCE).abs() < 1e-9, "{depths:?}");
    }
}

#[test]
fn the_blend_runs_from_even_to_logarithmic() {
    let [even, half, logarithmic] =
        [0.0, 0.5, 1.0].map(|split_blend| depths(Run::walking(ShadowSettings { split_blend, ..settings() })));
    assert!(all_equal(even.windows(2).map(|pair| pair[1] - pair[0])), "{even:?}");
    assert!(all_equal(logarithmic.windows(2).map(|pair| pair[1] / pair[0])), "{logarithmic:?}");
    assert!((0..half.len()).all(|i| (half[i] - even[i].midpoint(logarithmic[i])).abs() < 1e-9), "{half:?}");
}

#[test]
fn explicit_splits_are_kept_exactly() {
    let splits = vec![3.0, 11.0, 47.0, 300.0];
    let fixed = ShadowSettings { cascades: 4, splits: splits.clone(), ..settings() };
    assert_eq!(depths(Run::walking(fixed))[1..], splits);
}

#[test]
fn a_fixed_first_reach_leaves_the_rest_to_share_the_distance() {
    for distance in [10.0, 50.0, 400.0] {
        let depths =
            depths(Run::walking(ShadowSettings { distance: Some(distance), ..Preset::Blocks.into() }));
        assert_eq!(depths[1], 8.0);
        assert!(depths.is_sorted() && (depths[3] - distance).abs() < 1e-9, "{depths:?} for {distance}");
    }
}

#[test]
fn no_cascade_is_spent_on_empty_air() {
    let aloft = facing(dvec3(0.0, 100.0, 0.0), toward(0.0, -80.0), lens(35.0));
    let depths = depths(Run::new(settings(), aloft, WORLD));
    assert!(depths[1] > 100.0 - WORLD.max.y, "{depths:?}");
}
