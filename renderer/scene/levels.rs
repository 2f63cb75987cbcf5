//! Levels of detail: ever coarser triangles over the same vertices.

use std::ops::Range;

use glam::{DVec3, Vec3};
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::cluster::{self, Clusters, Faces};

/// The most levels that a mesh has, counting the exact one.
pub(crate) const MAX_LEVELS: usize = 8;
/// Errors as shares of the mesh's extent. The first level does little but merge coplanar triangles,
const COPLANAR: f32 = 2e-4;
/// the next may stray by this much,
const FIRST_ERROR: f32 = 3e-3;
/// and later ones by this many times more, so that a mesh which can't be halved still gets some levels.
const ERROR_STEP: f32 = 2.5;
/// Past this error a mesh is only a few pixels or texels wide.
const COARSEST: f32 = 0.05;
/// Meshes this small cost more to draw than their triangles do.
const FEWEST_TRIANGLES: usize = 32;
/// A level is worth its memory if it keeps no more than this share of the triangles before it.
const WORTHWHILE: f64 = 0.8;
/// The simplifier takes time by the square of the triangles that meet at a vertex, so it isn't shown those round a
/// busier one than this, such as a fan's hub.
const MOST_NEIGHBOURS: u32 = 256;

/// For each level, some vertices.
pub(super) type Runs = [Range<u32>; MAX_LEVELS];

/// How levels are made.
struct Care {
    /// Each has this many times fewer triangles than the last, unless the mesh is so large that they would run out.
    step: f64,
    /// They are made from one source until that is this many times their size. The errors of sources add up.
    span: usize,
    options: SimplifyOptions,
}

const QUICK: Care = Care { step: 2.0, span: 1, options: SimplifyOptions::None };
/// For what deforms, since that pays for each triangle in every frame. Even triangles bend best.
const CAREFUL: Care = Care { step: 1.5, span: 6, options: SimplifyOptions::RegularizeLight };

#[derive(Debug)]
pub(crate) struct Level {
    /// How far the surface may be from the exact one, in the mesh's units.
    pub error: f64,
    pub clusters: Clusters,
}

/// Numbers for each vertex that simplifying should keep, besides its position.
#[derive(Default)]
pub(super) struct Attributes {
    pub values: Vec<f32>,
    /// One for each of a vertex's numbers.
    pub weights: Vec<f32>,
    /// This many of the last numbers are displacements, whose weights fall as the triangles grow.
    pub lengths: usize,
    /// Whether each vertex's triangles must stay as they are. It is empty if none must.
    pub fixed: Vec<bool>,
}

impl Attributes {
    pub fn of(&self, vertex: usize) -> &[f32] {
        &self.values[vertex * self.weights.len()..][..self.weights.len()]
    }

    /// For triangles that have grown so many times as long.
    fn weights(&self, growth: f32) -> Vec<f32> {
        let (plain, lengths) = self.weights.split_at(self.weights.len() - self.lengths);
        plain.iter().copied().chain(lengths.iter().map(|weight| weight / growth)).collect()
    }

    /// These, then `other`'s, whose vertices stay fixed.
    pub fn and(&self, other: &Self) -> Self {
        let both = |vertex| self.of(vertex).iter().chain(other.of(vertex));
        Self {
            values: (0..other.fixed.len()).flat_map(both).copied().collect(),
            weights: [&self.weights[..], &other.weights].concat(),
            lengths: other.lengths,
            fixed: other.fixed.clone(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Levels {
    /// From the exact mesh to the coarsest. Their clusters count indices from the start of the exact ones.
    pub all: Vec<Level>,
    /// The indices of the levels after the first, which follow the exact ones on the device.
    pub coarser: Vec<u32>,
    /// The mean of the triangles' normals, by area: a unit vector for a flat sheet, and zero for a closed shape. Zero
    /// too if it is too small to simplify.
    pub sheet_normal: Vec3,
}

impl Levels {
    pub(super) fn exact(clusters: Clusters) -> Self {
        Self { all: vec![Level { error: 0.0, clusters }], coarser: Vec::new(), sheet_normal: Vec3::ZERO }
    }

    /// Drops the first coarser level whose indices fail a test, and all after it.
    pub(super) fn keep_while(&mut self, test: impl Fn(&[u32]) -> bool) {
        let start = self.all[0].clusters.indices().end;
        let span = |level: &Level| {
            (level.clusters.indices().start - start) as usize..(level.clusters.indices().end - start) as usize
        };
        let kept = self.all[1..].iter().take_while(|level| test(&self.coarser[span(level)])).count();
        self.coarser.truncate(self.all[1..][..kept].last().map_or(0, |level| span(level).end));
        self.all.truncate(1 + kept);
    }

    /// The levels after the first, each with its indices.
    pub(super) fn coarser_mut(&mut self) -> impl Iterator<Item = (&mut Level, &mut [u32])> {
        let mut rest = &mut self.coarser[..];
        self.all[1..].iter_mut().filter_map(move |level| {
            let indices = rest.split_off_mut(..level.clusters.indices().len())?;
            Some((level, indices))
        })
    }

    /// For each level, the run of vertices that it draws, given the `exact` one's indices.
    pub(super) fn vertex_runs(&self, exact: &[u32]) -> Runs {
        std::array::from_fn(|level| {
            let span = self.all[level.min(self.all.len() - 1)].clusters.indices();
            let used = exact.iter().chain(&self.coarser).skip(span.start as usize).take(span.len()).copied();
            used.clone().min().unwrap_or(0)..used.max().map_or(0, |last| last + 1)
        })
    }

    /// Whether so many indices could have a coarser level.
    pub(super) fn can_simplify(indices: usize) -> bool {
        indices > 3 * FEWEST_TRIANGLES
    }

    /// Adds levels to an exact one, whose triangles are `indices`.
    pub(super) fn simplified(
        mut self,
        positions: &[Vec3],
        attributes: &Attributes,
        indices: &[u32],
        faces: Faces,
    ) -> Self {
        if !Self::can_simplify(indices.len()) {
            return self;
        }
        if faces != Faces::Moving {
            self.sheet_normal = mean_normal(positions, indices);
        }
        let vertices = VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0)
            .expect("positions are whole vertices");
        let (extent, locks) = (meshopt::simplify_scale(&vertices), vec![false; positions.len()]);
        let start = self.all[0].clusters.indices().len();
        let (mut source, fans) =
            without_fans(indices, &meshopt::generate_position_remap(&vertices), &attributes.fixed);
        let care = if faces == Faces::Moving { CAREFUL } else { QUICK };
        let step = (source.len() as f64 / (3 * FEWEST_TRIANGLES) as f64)
            .powf(1.0 / MAX_LEVELS as f64)
            .max(care.step);
        let (mut count, mut source_error, mut limit) = (source.len(), 0.0, COPLANAR);
        while self.all.len() < MAX_LEVELS && Self::can_simplify(count) && limit <= COARSEST {
            let target = if limit == COPLANAR { 0 } else { (count as f64 / step) as usize };
            let mut error = 0.0;
            let simpler = meshopt::simplify_with_attributes_and_locks(
                &source,
                &vertices,
                &attributes.values,
                &attributes.weights((start as f32 / (count + fans.len()) as f32).sqrt()),
                size_of_val(&attributes.weights[..]),
                &locks,
                target,
                limit * extent,
                // Borders stay put, or light would leak between neighbouring chunks.
                care.options
                    | SimplifyOptions::LockBorder
                    | SimplifyOptions::Sparse
                    | SimplifyOptions::ErrorAbsolute,
                Some(&mut error),
            );
            let kept = (simpler.len() + fans.len()) as f64 / (count + fans.len()) as f64;
            if !simpler.is_empty() && kept < WORTHWHILE {
                let error = self.all[self.all.len() - 1].error.max(source_error + f64::from(error));
                let mut level = [&simpler[..], &fans].concat();
                let clusters =
                    cluster::arrange(positions, &mut level, faces).after((start + self.coarser.len()) as u32);
                self.all.push(Level { error, clusters });
                self.coarser.extend(level);
                count = simpler.len();
                if count * care.span < source.len() {
                    (source, source_error) = (simpler, error);
                }
            }
            // Where the limit held a level back, the next may stray further.
            if count > target {
                limit = (limit * ERROR_STEP).max(FIRST_ERROR);
            }
        }
        self
    }
}

fn mean_normal(positions: &[Vec3], indices: &[u32]) -> Vec3 {
    let normals = indices.as_chunks::<3>().0.iter().map(|triangle| {
        let [a, b, c] = triangle.map(|index| positions[index as usize].as_dvec3());
        (b - a).cross(c - a)
    });
    let (sum, area) =
        normals.fold((DVec3::ZERO, f64::MIN_POSITIVE), |(sum, area), it| (sum + it, area + it.length()));
    (sum / area).as_vec3()
}

/// The triangles that the simplifier can take, and those round hubs and `fixed` vertices. Vertices that coincide have one of `places`.
fn without_fans(indices: &[u32], places: &[u32], fixed: &[bool]) -> (Vec<u32>, Vec<u32>) {
    let mut neighbours = vec![0u32; places.len()];
    let place = |index: u32| places[index as usize] as usize;
    indices.iter().for_each(|&index| neighbours[place(index)] += 1);
    let is_free = |&index: &u32| {
        neighbours[place(index)] <= MOST_NEIGHBOURS && fixed.get(index as usize) != Some(&true)
    };
    let is_plain = |triangle: &&[u32; 3]| triangle.iter().all(is_free);
    let (plain, fans): (Vec<[u32; 3]>, Vec<[u32; 3]>) = indices.as_chunks().0.iter().partition(is_plain);
    (plain.into_flattened(), fans.into_flattened())
}
