//! An accessor's elements, once they are decoded.

use std::sync::Arc;

use gltf::json::{Accessor, accessor::ComponentType};

use super::{
    error::{Result, ensure},
    text::known,
};

/// The elements of an accessor as finite floats, `width` to a row. Clones share them.
#[derive(Clone)]
pub(super) struct Rows {
    width: usize,
    numbers: Arc<Vec<f32>>,
}

impl Rows {
    /// Takes an accessor's numbers as they are stored, and scales normalised integers to unit range.
    pub fn new(accessor: &Accessor, mut numbers: Vec<f32>) -> Result<Self> {
        let Format { component, width } = Format::of(accessor)?;
        let full_scale = match component {
            ComponentType::I8 => Some(127.0),
            ComponentType::U8 => Some(255.0),
            ComponentType::I16 => Some(32767.0),
            ComponentType::U16 => Some(65535.0),
            ComponentType::U32 | ComponentType::F32 => None,
        };
        if let Some(full_scale) = full_scale.filter(|_| accessor.normalized) {
            numbers.iter_mut().for_each(|number| *number = (*number / full_scale).max(-1.0));
        }
        ensure!(numbers.iter().all(|number| number.is_finite()), Malformed, "it holds NaN or infinity");
        Ok(Self { width, numbers: Arc::new(numbers) })
    }

    pub fn len(&self) -> usize {
        self.numbers.len() / self.width
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn numbers(&self) -> &[f32] {
        &self.numbers
    }

    /// The rows, which must be `N` wide.
    pub fn arrays<const N: usize>(&self) -> Result<&[[f32; N]]> {
        ensure!(self.width == N, Malformed, "an accessor has {} components where {N} belong", self.width);
        Ok(self.numbers.as_chunks().0)
    }
}

/// How one element is stored.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub component: ComponentType,
    pub width: usize,
}

impl Format {
    pub fn of(accessor: &Accessor) -> Result<Self> {
        let component = known(accessor.component_type, "component type")?.0;
        Ok(Self { component, width: known(accessor.type_, "type")?.multiplicity() })
    }

    pub fn size(self) -> usize {
        self.component.size() * self.width
    }
}
