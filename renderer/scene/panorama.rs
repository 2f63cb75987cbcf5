//! Equirectangular pictures, and the light that they give a matt surface.
//!
//! A panorama's top row is +Y, its middle column is +X, and +Z is to the right of that. `shaders/common/panorama.glsl`
//! has the same mapping.

use std::f32::consts::{PI, TAU};

use glam::{DQuat, DVec3, Mat3, Mat4, UVec2, Vec2, Vec3, vec3};

/// Takes a world's axes to those of a panorama that stands upright in it, turned clockwise.
pub(crate) fn sky_from_world(up: DVec3, turn: f64) -> DQuat {
    DQuat::from_rotation_y(turn) * DQuat::from_rotation_arc(up.normalize_or(DVec3::Y), DVec3::Y)
}

/// Linear texels, row by row from the top.
pub(crate) struct Panorama {
    pub size: UVec2,
    pub texels: Vec<Vec3>,
}

impl Panorama {
    pub fn direction(size: UVec2, texel: UVec2) -> Vec3 {
        let angles = ((texel.as_vec2() + 0.5) / size.as_vec2() - 0.5) * Vec2::new(TAU, -PI);
        let ((right, front), (up, level)) = (angles.x.sin_cos(), angles.y.sin_cos());
        vec3(front * level, up, right * level)
    }

    /// Each texel's direction, solid angle and colour.
    pub fn rays(&self) -> impl Iterator<Item = (Vec3, f32, Vec3)> {
        let size = self.size;
        self.texels.chunks(size.x as usize).zip(0..).flat_map(move |(row, y)| {
            let [top, bottom] = [y, y + 1].map(|edge| (PI * edge as f32 / size.y as f32).cos());
            let solid_angle = (top - bottom) * TAU / size.x as f32;
            let ray = move |(&color, x)| (Self::direction(size, UVec2::new(x, y)), solid_angle, color);
            row.iter().zip(0..).map(ray)
        })
    }

    /// At another size, with the same light from each part of the sphere.
    pub fn resized(size: UVec2, from: UVec2, texels: &[Vec3]) -> Self {
        let span = |at: u32, new: u32, old: u32| {
            let [start, end] = [at, at + 1].map(|edge| f64::from(edge) * f64::from(old) / f64::from(new));
            let share = move |i: u32| (end.min(f64::from(i + 1)) - start.max(i.into())) / (end - start);
            (start as u32..(end.ceil() as u32).min(old)).map(move |i| (i, share(i) as f32))
        };
        let mean = |i: u32| -> Vec3 {
            let row = |(y, height): (u32, f32)| {
                let texel = move |(x, width): (u32, f32)| texels[(y * from.x + x) as usize] * width * height;
                span(i % size.x, size.x, from.x).map(texel)
            };
            span(i / size.x, size.y, from.y).flat_map(row).sum()
        };
        Self { size, texels: (0..size.element_product()).map(mean).collect() }
    }
}

/// How bright a white matt surface is, as a quadratic form in its normal and 1, for each of red, green and blue
/// (Ramamoorthi and Hanrahan, 2001).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ambient {
    pub forms: [Mat4; 3],
    /// The mean of what lies below the horizon.
    pub ground: Vec3,
}

impl Ambient {
    pub fn even(color: Vec3) -> Self {
        let form = |level| Mat4::from_diagonal(Vec3::ZERO.extend(level));
        Self { forms: color.to_array().map(form), ground: color }
    }

    pub fn of(panorama: &Panorama) -> Self {
        let mut ambient = Self::even(Vec3::ZERO);
        for (toward, solid_angle, color) in panorama.rays() {
            // The clamped cosine's first three Legendre terms: 1/4 + x/2 + 5(3x² - 1)/32.
            let square = Mat3::from_cols(toward * toward.x, toward * toward.y, toward * toward.z);
            let mut lobe = Mat4::from_mat3((square * 3.0 - Mat3::IDENTITY) * (5.0 / 32.0));
            lobe.w_axis = (toward / 2.0).extend(0.25);
            for (form, level) in ambient.forms.iter_mut().zip(color.to_array()) {
                *form += lobe * (level * solid_angle / PI);
            }
            ambient.ground += color * (solid_angle / TAU * (0.5 - toward.y * 1e6).clamp(0.0, 1.0));
        }
        ambient
    }

    /// On a surface with this unit normal.
    pub fn at(&self, normal: Vec3) -> Vec3 {
        Vec3::from(self.forms.map(|form| normal.extend(1.0).dot(form * normal.extend(1.0)))).max(Vec3::ZERO)
    }

    /// Over all directions.
    pub fn mean(&self) -> Vec3 {
        self.forms.map(|form| form.w_axis.w).into()
    }

    pub fn scaled(&self, factor: f32) -> Self {
        Self { forms: self.forms.map(|form| form * factor), ground: self.ground * factor }
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self { forms: [0, 1, 2].map(|i| self.forms[i] + other.forms[i]), ground: self.ground + other.ground }
    }

    /// For normals that `own_from_new` takes to its own axes.
    pub fn turned(&self, own_from_new: Mat3) -> Self {
        let turn = Mat4::from_mat3(own_from_new);
        Self { forms: self.forms.map(|form| turn.transpose() * form * turn), ..*self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_sphere_of_light_gives_all_half_and_nothing() {
        let size = UVec2::new(64, 32);
        let upper = |i| if i < 64 * 16 { Vec3::ONE } else { Vec3::ZERO };
        let ambient = Ambient::of(&Panorama { size, texels: (0..64 * 32).map(upper).collect() });
        for (normal, expected) in [(Vec3::Y, 1.0), (Vec3::X, 0.5), (Vec3::Z, 0.5), (Vec3::NEG_Y, 0.0)] {
            assert!(ambient.at(normal).abs_diff_eq(Vec3::splat(expected), 0.01), "{normal}");
        }
        let on_its_side = ambient.turned(Mat3::from_cols(Vec3::Y, Vec3::Z, Vec3::X));
        assert!(on_its_side.at(Vec3::X).abs_diff_eq(Vec3::ONE, 0.01));
    }

    #[test]
    fn resizing_keeps_the_mean() {
        let texels: Vec<_> = (0..35).map(|i| Vec3::splat(i as f32)).collect();
        for size in [UVec2::new(4, 2), UVec2::new(16, 8)] {
            let resized = Panorama::resized(size, UVec2::new(7, 5), &texels);
            let mean = resized.texels.iter().sum::<Vec3>().x / resized.texels.len() as f32;
            assert!((mean - 17.0).abs() < 1e-3, "{mean}");
        }
    }
}
