//! Holds each struct that a shader reads to the offsets in its SPIR-V.

use std::mem::offset_of;

use rspirv::{
    dr::{Module, Operand},
    spirv::{Decoration, Op},
};

use crate::{
    gpu::Shader,
    interop::{ExportUniforms, MaskUniforms},
    passes::{ViewUniforms, lamps::LensUniforms, motion::Before},
    resident::{Chain, ClusterRow, InstanceRow, LevelRow, Light, MaterialRow, MeshRow, PosedRow, Task},
    shaders::compiled as shaders,
    shadows::{
        ShellRow, SkyRows,
        cascade::{CascadeUniforms, ShadowUniforms},
        lamps::LampRow,
    },
    visibility::{Draw, Job, Record, Sweep},
};

/// A type in a shader.
struct Type(Module, u32);

impl Type {
    /// The ids that a declaration names.
    fn operands(module: &Module, id: u32) -> Vec<u32> {
        let declaration = module.types_global_values.iter().find(|it| it.result_id == Some(id)).unwrap();
        declaration
            .result_type
            .into_iter()
            .chain(declaration.operands.iter().filter_map(Operand::id_ref_any))
            .collect()
    }

    fn element_of_member(self, member: usize) -> Self {
        let element = Self::operands(&self.0, Self::operands(&self.0, self.1)[member])[0];
        Self(self.0, element)
    }

    /// The bytes from one element to the next, in the array that is its first member.
    fn stride(&self) -> usize {
        let array = Self::operands(&self.0, self.1)[0];
        let stride = |it: &rspirv::dr::Instruction| match it.operands[..] {
            [
                Operand::IdRef(id),
                Operand::Decoration(Decoration::ArrayStride),
                Operand::LiteralBit32(stride),
            ] if id == array => Some(stride as usize),
            _ => None,
        };
        self.0.annotations.iter().find_map(stride).unwrap()
    }

    fn offsets(&self) -> Vec<usize> {
        let offset = |it: &rspirv::dr::Instruction| match it.operands[..] {
            [
                Operand::IdRef(id),
                _,
                Operand::Decoration(Decoration::Offset),
                Operand::LiteralBit32(offset),
            ] if id == self.1 => Some(offset as usize),
            _ => None,
        };
        self.0.annotations.iter().filter_map(offset).collect()
    }
}

fn block(shader: Shader, set: u32, binding: u32) -> Type {
    let module = rspirv::dr::load_bytes(shader.spirv).unwrap();
    let has = |id: u32, decoration, value| {
        let operands = [Operand::IdRef(id), Operand::Decoration(decoration), Operand::LiteralBit32(value)];
        module.annotations.iter().any(|it| it.operands == operands)
    };
    let variables = module.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable);
    let mut ids = variables.filter_map(|it| it.result_id);
    let variable = ids
        .find(|&id| has(id, Decoration::DescriptorSet, set) && has(id, Decoration::Binding, binding))
        .unwrap();
    let pointee = Type::operands(&module, Type::operands(&module, variable)[0])[0];
    Type(module, pointee)
}

macro_rules! assert_layout {
    ($block:expr, $host:ty: $($field:ident)*) => {
        assert_eq!($block.offsets(), [$(offset_of!($host, $field)),*], stringify!($host));
    };
}

#[test]
fn host_and_shader_structs_agree() {
    assert_layout!(block(shaders::LIGHTING_FRAG, 0, 0), ViewUniforms:
        clip_from_position position_from_pixel eye forward fog_near to_sun fog_scale sunlight fog_density up pixel_size
        fog_min fog_max inverse_size fog_octaves wind_phase pixels_per_unit decal_lift layer_gap slicing list_stride
        lights_eye per_lux lamp_maps_eye stops sky_maps_eye turn depth_from_z sky_from_world ambient ground night sky_tint disc
        background marks);
    assert_layout!(block(shaders::MOTION_VERT, 0, 1), Before: pixel_from_position wind_phase moved);
    let sky = block(shaders::SHELTER_FRAG, 0, 8);
    assert_layout!(sky, SkyRows: up count room shells directions places);
    assert_layout!(sky.element_of_member(3), ShellRow: center per_texel depth slot);
    assert_layout!(block(shaders::CLUSTERS_COMP, 0, 1), LensUniforms: axes corners);
    assert_layout!(block(shaders::MASK_FRAG, 0, 0), MaskUniforms: position_from_pixel to_sun empty_depth depth_step has_normals);
    assert_layout!(block(shaders::DEPTH_EXPORT_FRAG, 0, 0), ExportUniforms: host_from_pixel empty_depth);

    let shadows = block(shaders::LIGHTING_FRAG, 0, 1);
    assert_layout!(shadows, ShadowUniforms: view_axis crease_slope cascade_count resolution strength sun_spread cascades usable_tiles changed_tiles);
    let cascade = shadows.element_of_member(6);
    assert_layout!(cascade, CascadeUniforms:
        texel_from_position far blend_rate edge center edge_rate lift texel_size depth_range depth_bias smooth_radius
        near penumbra);
}

/// The same for the rows of one of the culling shader's buffers.
macro_rules! assert_rows {
    ($binding:expr, $host:ty: $($field:ident)*) => {
        let table = block(shaders::CULL_COMP, 0, $binding);
        assert_eq!(table.stride(), size_of::<$host>(), stringify!($host));
        assert_layout!(table.element_of_member(0), $host: $($field)*);
    };
}

#[test]
fn host_and_shader_rows_agree() {
    assert_rows!(0, Sweep:
        clip_from_position pixel_from_position facing origin_high tolerance origin_low tolerance_rate eye to_sun window nearer
        last_pixel flags counter jobs draws first_group padding tiles);
    assert_rows!(1, Job: first_draw first_record first members slots first_level flags posed);
    assert_rows!(2, InstanceRow: rows low sway mesh material flags stretch);
    assert_rows!(3, MaterialRow:
        base_color emissive cutoff sway transmission metallic roughness normal_scale occlusion_strength uv_rows mirror);
    assert_rows!(4, MeshRow: center extent chains sheet_normal);
    assert_rows!(5, LevelRow: error first_index end_index first_cluster clusters);
    assert_rows!(6, ClusterRow: center first_index extent end_index normals);
    assert_rows!(8, Draw: index_count instance_count first_index first_vertex first_record hidden);
    assert_rows!(9, Record: rows factors);
    assert_rows!(12, PosedRow: center first_vertex extent);
    let [lamps, lights] = [4, 6].map(|binding| block(shaders::LIGHTING_FRAG, 0, binding));
    assert_eq!([lamps.stride(), lights.stride()], [size_of::<LampRow>(), size_of::<Light>()]);
    assert_layout!(lamps.element_of_member(0), LampRow: position shape rotation far zoom strength bias faces windows);
    assert_layout!(lights.element_of_member(0), Light: place color cone);
    let tasks = block(shaders::DEFORM_COMP, 0, 0);
    assert_eq!(tasks.stride(), size_of::<Task>());
    assert_layout!(tasks.element_of_member(0), Task:
        first end stride source target pulls width runs offsets first_row first_weight is_shaded);
    let chain = block(shaders::CULL_COMP, 0, 4).element_of_member(0).element_of_member(2);
    assert_layout!(chain, Chain: first_vertex first_index first_level levels);
}
