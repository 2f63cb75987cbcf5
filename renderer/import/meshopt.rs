//! Buffer views compressed by `EXT_meshopt_compression` or its successor, `KHR_meshopt_compression`.

use bytemuck::{cast_slice_mut, pod_collect_to_vec};
use bytes::Bytes;
use gltf::json::{Buffer, Index, buffer::View};
use serde::Deserialize;

use super::{
    budget::Budget,
    error::{Result, malformed},
    text::extension,
};

const NAMES: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];

/// Whether a buffer only serves readers that can't decompress.
pub(super) fn is_fallback(buffer: &Buffer) -> bool {
    let marks = buffer.extensions.iter().flat_map(|all| NAMES.map(|name| all.others.get(name)));
    marks.flatten().any(|mark| mark["fallback"] == true)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Stream {
    pub buffer: Index<Buffer>,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Stream {
    pub fn of(view: &View) -> Result<Option<Self>> {
        let extensions = view.extensions.as_ref().map(|all| &all.others);
        NAMES.iter().find_map(|name| extension(extensions, name).transpose()).transpose()
    }

    /// The C library asserts on counts and strides that the format forbids, so only sound ones reach it.
    pub fn decode(&self, encoded: &[u8], memory: &Budget) -> Result<Bytes> {
        let Self { byte_stride: stride, count, mode, .. } = *self;
        memory.spend(count, stride)?;
        let decoded = match (mode, stride) {
            _ if count == 0 => Ok(Vec::new()),
            (Mode::Attributes, 4..=256) if stride % 4 == 0 => VERTEX_DECODERS[stride / 4 - 1](encoded, count),
            (Mode::Triangles, 2 | 4) if count % 3 == 0 => meshopt::decode_index_buffer(encoded, count),
            (Mode::Indices, 2 | 4) => meshopt::decode_index_sequence(encoded, count),
            _ => {
                return Err(malformed(format!(
                    "meshopt {mode:?} can't be {count} elements of {stride} bytes"
                )));
            }
        };
        let mut words = decoded.map_err(|_| malformed("its meshopt data is corrupt"))?;
        if let Mode::Attributes = mode {
            self.unfilter(&mut words)?;
        }
        let bytes: Vec<u8> = match stride {
            2 => words.iter().flat_map(|&index| (index as u16).to_le_bytes()).collect(),
            _ => pod_collect_to_vec(&words),
        };
        Ok(bytes.into())
    }

    fn unfilter(&self, words: &mut [u32]) -> Result<()> {
        match (self.filter, self.byte_stride) {
            (Filter::None, _) => {}
            (Filter::Octahedral, 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
            (Filter::Octahedral, 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
            (Filter::Quaternion, 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
            (Filter::Exponential, _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
            (Filter::Color, 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
            (Filter::Color, 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
            (filter, stride) => {
                return Err(malformed(format!(
                    "meshopt's {filter:?} filter can't have a stride of {stride}"
                )));
            }
        }
        Ok(())
    }
}

type VertexDecoder = fn(&[u8], usize) -> meshopt::Result<Vec<u32>>;

macro_rules! vertex_decoders {
    ($($words:literal)*) => { [$(decode_vertices::<$words>),*] };
}

/// One decoder for each stride, since `meshopt`'s safe interface takes the stride from a type.
const VERTEX_DECODERS: [VertexDecoder; 64] = vertex_decoders!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);

#[derive(Clone)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn decode_vertices<const WORDS: usize>(encoded: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(encoded, count)?;
    Ok(vertices.into_iter().map(|vertex| vertex.0).collect::<Vec<_>>().into_flattened())
}
