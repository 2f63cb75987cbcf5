//! Decodes accessors of every layout and component type into plain numbers.

use bytemuck::{Pod, pod_read_unaligned};
use gltf::json::{
    Accessor, Index,
    accessor::{ComponentType, sparse::Sparse},
    buffer::View,
};

use super::{
    document::{Document, slice},
    error::{Result, ensure, malformed, within},
    rows::{Format, Rows},
    text::known,
};

/// What components are decoded to.
trait Number: Copy + Default {
    fn from_f64(value: f64) -> Self;
}

impl Number for f32 {
    fn from_f64(value: f64) -> Self {
        value as Self
    }
}

impl Number for u32 {
    fn from_f64(value: f64) -> Self {
        value as Self
    }
}

impl Document {
    /// An accessor of attributes, keys or matrices.
    pub fn rows(&self, index: Index<Accessor>) -> Result<Rows> {
        let accessor = self.get(index)?;
        self.rows.get_or_read("accessor", index.value(), || Rows::new(accessor, self.decode(accessor)?))
    }

    /// An accessor of vertex indices.
    pub fn indices(&self, index: Index<Accessor>) -> Result<Vec<u32>> {
        let accessor = self.get(index)?;
        within("accessor", index.value(), || {
            let Format { component, width } = Format::of(accessor)?;
            ensure!(is_unsigned(component) && width == 1, Malformed, "indices must be unsigned scalars");
            self.decode(accessor)
        })
    }

    fn decode<T: Number>(&self, accessor: &Accessor) -> Result<Vec<T>> {
        let (format, count) = (Format::of(accessor)?, accessor.count.0);
        let mut numbers = match accessor.buffer_view {
            Some(view) => self.elements(view, accessor.byte_offset.unwrap_or_default().0, count, format)?,
            None => vec![T::default(); self.reserve::<T>(count, format)?],
        };
        if let Some(sparse) = &accessor.sparse {
            self.substitute(sparse, format, &mut numbers)?;
        }
        Ok(numbers)
    }

    fn substitute<T: Number>(&self, sparse: &Sparse, format: Format, numbers: &mut [T]) -> Result<()> {
        let Sparse { indices, values, count, .. } = sparse;
        let component = known(indices.component_type, "sparse index type")?.0;
        ensure!(is_unsigned(component), Malformed, "sparse indices must be unsigned");
        let scalar = Format { component, width: 1 };
        let indices: Vec<u32> = self.elements(indices.buffer_view, indices.byte_offset.0, count.0, scalar)?;
        let values: Vec<T> = self.elements(values.buffer_view, values.byte_offset.0, count.0, format)?;
        for (index, value) in indices.into_iter().zip(values.chunks_exact(format.width)) {
            let row = numbers.chunks_exact_mut(format.width).nth(index as usize);
            row.ok_or_else(|| malformed(format!("sparse index {index} is out of range")))?
                .copy_from_slice(value);
        }
        Ok(())
    }

    /// Pays for `count` elements, and says how many numbers they hold.
    fn reserve<T>(&self, count: u64, format: Format) -> Result<usize> {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        self.memory.spend(count, format.width * size_of::<T>()).map(|()| count * format.width)
    }

    fn elements<T: Number>(
        &self,
        view: Index<View>,
        offset: u64,
        count: u64,
        format: Format,
    ) -> Result<Vec<T>> {
        let size = format.size();
        let stride = self.get(view)?.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        let stride = stride.unwrap_or(size);
        ensure!(stride >= size, Malformed, "its elements of {size} bytes are only {stride} apart");
        let span = |last: u64| last.saturating_mul(stride as u64).saturating_add(size as u64);
        let bytes = slice(&self.view(view)?, offset, count.checked_sub(1).map_or(0, span))?;

        let mut numbers = Vec::with_capacity(self.reserve::<T>(count, format)?);
        let append = match format.component {
            ComponentType::I8 => append::<i8, T>,
            ComponentType::U8 => append::<u8, T>,
            ComponentType::I16 => append::<i16, T>,
            ComponentType::U16 => append::<u16, T>,
            ComponentType::U32 => append::<u32, T>,
            ComponentType::F32 => append::<f32, T>,
        };
        bytes.chunks(stride).for_each(|element| append(&element[..size], &mut numbers));
        Ok(numbers)
    }
}

fn is_unsigned(component: ComponentType) -> bool {
    matches!(component, ComponentType::U8 | ComponentType::U16 | ComponentType::U32)
}

fn append<Stored: Pod + Into<f64>, T: Number>(element: &[u8], numbers: &mut Vec<T>) {
    let components = element.chunks_exact(size_of::<Stored>()).map(pod_read_unaligned::<Stored>);
    numbers.extend(components.map(|component| T::from_f64(component.into())));
}
