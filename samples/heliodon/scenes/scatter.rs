//! Scatters things over a scene: the cells of a grid, and random choices that are the same every time.

use std::hash::{BuildHasher, BuildHasherDefault, Hash};

use fastrand::Rng;
use heliodon::glam::IVec2;
use siphasher::sip::SipHasher13;

/// Random numbers that depend only on `key`, so that a place looks the same whenever it is made.
pub fn random(key: impl Hash) -> Rng {
    Rng::with_seed(BuildHasherDefault::<SipHasher13>::new().hash_one(key))
}

pub fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.u32(..choices.len() as u32) as usize]
}

/// The cells from `min` up to, but not including, `max`.
pub fn grid(min: IVec2, max: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| IVec2::new(x, y)))
}
