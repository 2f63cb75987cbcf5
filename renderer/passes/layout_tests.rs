//! Holds each struct that a shader reads to the offsets in its SPIR-V.

use std::mem::offset_of;

use spirq::{
    ReflectConfig,
    ty::{StructType, Type},
    var::Variable,
};

use super::{
    composite::ExportUniforms, mask::MaskUniforms, material::MaterialUniforms, shaders, view::ViewUniforms,
};
use crate::{
    cascade::{CascadeUniforms, ShadowUniforms},
    graph::Shader,
};

fn block(shader: Shader, set: u32, binding: u32) -> StructType {
    let entry = ReflectConfig::new().spv(shader.spirv).ref_all_rscs(true).reflect().unwrap().remove(0);
    let found = entry.vars.into_iter().find_map(|variable| match variable {
        Variable::Descriptor { desc_bind, ty: Type::Struct(block), .. }
            if desc_bind.into_inner() == (set, binding) =>
        {
            Some(block)
        }
        _ => None,
    });
    found.unwrap()
}

macro_rules! assert_layout {
    ($block:expr, $host:ty: $($field:ident)*) => {
        let offsets: Vec<_> = $block.members.iter().map(|member| member.offset.unwrap()).collect();
        assert_eq!(offsets, [$(offset_of!($host, $field)),*], stringify!($host));
    };
}

#[test]
fn host_and_shader_structs_agree() {
    assert_layout!(block(shaders::LIGHTING_FRAG, 0, 0), ViewUniforms:
        clip_from_position position_from_pixel eye forward fog_near to_sun fog_scale sunlight fog_density up pixel_size
        zenith horizon ground fog_min fog_max inverse_size fog_octaves);
    assert_layout!(block(shaders::FORWARD_FRAG, 1, 0), MaterialUniforms:
        base_color emissive cutoff sway wind_phase metallic roughness normal_scale occlusion_strength uv_rows
        transmission mirror);
    assert_layout!(block(shaders::MASK_FRAG, 0, 0), MaskUniforms: position_from_pixel to_sun empty_depth depth_step has_normals);
    assert_layout!(block(shaders::DEPTH_EXPORT_FRAG, 0, 0), ExportUniforms: host_from_pixel empty_depth);

    let shadows = block(shaders::LIGHTING_FRAG, 0, 1);
    assert_layout!(shadows, ShadowUniforms: view_axis cascade_count resolution strength sun_spread cascades usable_tiles changed_tiles);
    let cascade = shadows.members[5].ty.as_array().unwrap().element_ty.as_struct().unwrap();
    assert_layout!(cascade, CascadeUniforms:
        texel_from_position far blend_rate edge center edge_rate lift texel_size depth_range depth_bias smooth_radius
        near penumbra);
}
