//! Finds the vertices that are the same but for rounding, as along a sphere's seam.

use std::hash::{Hash, Hasher};

use glam::Vec3;
use rustc_hash::FxHasher;

use super::levels::Attributes;

/// Attributes this close are equal.
const SAME_VALUE: f32 = 1e-6;

/// For each vertex, the first that has its position, its attributes and, if there are any, its signature.
pub(super) fn representatives(positions: &[Vec3], attributes: &Attributes, signatures: &[u64]) -> Vec<u32> {
    let (min, max) = positions.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &p| (min.min(p), max.max(p)));
    let steps = f64::from((max - min).max_element() * f32::EPSILON).recip();
    let key = |vertex: usize| {
        let cell = ((positions[vertex] - min).as_dvec3() * steps + 0.5).as_i64vec3();
        let values =
            attributes.of(vertex).iter().map(|&value| (value / SAME_VALUE + 0.5f32.copysign(value)) as i64);
        cell.to_array().into_iter().chain(values).chain(signatures.get(vertex).map(|&it| it as i64))
    };
    let hash = |vertex: usize| {
        let mut hasher = FxHasher::default();
        key(vertex).for_each(|number| number.hash(&mut hasher));
        hasher.finish()
    };
    let mut firsts = hashbrown::HashTable::<u32>::with_capacity(positions.len());
    let first = |vertex: usize| {
        let entry =
            firsts.entry(hash(vertex), |&it| key(it as usize).eq(key(vertex)), |&it| hash(it as usize));
        *entry.or_insert(vertex as u32).get()
    };
    (0..positions.len()).map(first).collect()
}

/// The triangles with each vertex's representative in its place, less those that then collapse.
pub(super) fn triangles(indices: &[u32], representatives: &[u32]) -> Vec<u32> {
    let mut welded = Vec::with_capacity(indices.len());
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| representatives[index as usize]);
        if a != b && b != c && c != a {
            welded.extend([a, b, c]);
        }
    }
    welded
}

/// Numbers the vertices in the order that some lists of indices first use them, and returns their old numbers.
pub(super) fn renumber<'a>(lists: impl IntoIterator<Item = &'a mut [u32]>, vertices: usize) -> Vec<u32> {
    // These count from 1, so that the zeros of a huge mesh's unused vertices are never touched.
    let (mut numbers, mut order) = (vec![0; vertices], Vec::new());
    for index in lists.into_iter().flatten() {
        let number = &mut numbers[*index as usize];
        if *number == 0 {
            order.push(*index);
            *number = order.len() as u32;
        }
        *index = *number - 1;
    }
    order
}
