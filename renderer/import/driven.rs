//! Materials, lenses and lights, some of whose numbers are values of the skeleton, so that clips animate them.

use std::borrow::Cow;

/// What `KHR_animation_pointer` can point into.
pub(super) trait Fields: Clone {
    /// The numbers at a path within its own JSON.
    fn field(&mut self, path: &str) -> Option<&mut [f32]>;
}

#[derive(Clone)]
pub(super) struct Driven<T> {
    pub rest: T,
    /// Paths, each with the first of the values that stand in for it.
    fields: Vec<(String, usize)>,
}

impl<T: Fields> Driven<T> {
    pub fn new(rest: T) -> Self {
        Self { rest, fields: Vec::new() }
    }

    pub fn is_animated(&self) -> bool {
        !self.fields.is_empty()
    }

    /// The first of a field's values, if it is animated.
    fn value_of(&self, path: &str) -> Option<usize> {
        self.fields.iter().find(|(known, _)| known == path).map(|&(_, first)| first)
    }

    /// Gives a field values of its own, if it has none yet, and returns the first and how many they are.
    pub fn drive(&mut self, path: &str, values: &mut Vec<f32>) -> Option<(usize, usize)> {
        let (known, rest) = (self.value_of(path), self.rest.field(path)?);
        let first = known.unwrap_or(values.len());
        if known.is_none() {
            values.extend(&*rest);
            self.fields.push((path.into(), first));
        }
        Some((first, rest.len()))
    }

    /// As it is with these values.
    pub fn at(&self, values: &[f32]) -> Cow<'_, T> {
        let mut now = Cow::Borrowed(&self.rest);
        for (path, first) in &self.fields {
            if let Some(field) = now.to_mut().field(path) {
                field.copy_from_slice(&values[*first..][..field.len()]);
            }
        }
        now
    }
}
