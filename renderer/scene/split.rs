//! Cuts a very large mesh into pieces that can be prepared side by side.

use glam::Vec3;

use super::{
    mesh_data::{MeshData, Topology},
    weld,
};
use crate::error::Result;

/// The simplifier's tables for so many triangles take about 50 MB, and a piece's border is a few thousandths of it.
const PIECE: usize = 1 << 18;
/// The cuts are placed by one triangle in this many.
const SAMPLING: usize = 61;

/// The planes that part the pieces.
enum Cuts {
    Piece(usize),
    Across { axis: usize, at: f32, sides: Box<[Self; 2]> },
}

impl Cuts {
    /// Halves the samples across their longest axis until each part stands for one piece.
    fn new(samples: &mut [Vec3], pieces: &mut usize) -> Self {
        if samples.len() * SAMPLING <= PIECE {
            *pieces += 1;
            return Self::Piece(*pieces - 1);
        }
        let (min, max) =
            samples.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &it| (min.min(it), max.max(it)));
        let (axis, middle) = ((max - min).max_position(), samples.len() / 2);
        let at = samples.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis])).1[axis];
        let (low, high) = samples.split_at_mut(middle);
        Self::Across { axis, at, sides: Box::new([Self::new(low, pieces), Self::new(high, pieces)]) }
    }

    fn piece(&self, point: Vec3) -> usize {
        match self {
            Self::Piece(piece) => *piece,
            Self::Across { axis, at, sides } => sides[usize::from(point[*axis] >= *at)].piece(point),
        }
    }
}

impl MeshData {
    /// Cuts a mesh of over half a million triangles into compact pieces of up to about a quarter of a million.
    ///
    /// [`Mesh::new`](super::Mesh::new) takes less time and far less memory for the pieces, and can take them on
    /// several threads. Placed alike, they show no crack at any level of detail.
    pub fn split(self) -> Result<Vec<Self>> {
        Ok(match self.partition()? {
            Some(pieces) => pieces.into_iter().map(|indices| self.piece(indices).0).collect(),
            None => vec![self],
        })
    }

    /// The indices of each piece, unless it is best left whole.
    pub(crate) fn partition(&self) -> Result<Option<Vec<Vec<u32>>>> {
        let triangles = self.indices.as_chunks::<3>().0;
        if self.topology != Topology::Triangles || triangles.len() <= 2 * PIECE {
            return Ok(None);
        }
        self.validate()?;
        let place =
            |triangle: &[u32; 3]| triangle.iter().map(|&index| self.positions[index as usize] / 3.0).sum();
        let (mut samples, mut count) = (Vec::from_iter(triangles.iter().step_by(SAMPLING).map(place)), 0);
        let cuts = Cuts::new(&mut samples, &mut count);
        let mut pieces = vec![Vec::new(); count];
        triangles.iter().for_each(|triangle| pieces[cuts.piece(place(triangle))].extend(triangle));
        pieces.retain(|piece| !piece.is_empty());
        Ok(Some(pieces))
    }

    /// Some of its triangles by themselves, and which vertices those have.
    pub(crate) fn piece(&self, mut indices: Vec<u32>) -> (Self, Vec<u32>) {
        let chosen = weld::renumber([&mut indices[..]], self.positions.len());
        (self.gathered(&chosen, indices), chosen)
    }
}
