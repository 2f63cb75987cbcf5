//! Descriptor sets that last one frame, and the samplers that they name.

use ash::vk;
use rustc_hash::FxHashMap;

use super::{BufferSlice, Gpu, Owned};
use crate::error::{Result, require};

const SETS_PER_POOL: u32 = 256;
/// The most bindings in one set.
const DESCRIPTORS_PER_SET: usize = 20;

/// How a texture is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// For magnification.
    pub magnify: vk::Filter,
    /// For minification and between mipmaps. Linear is anisotropic too, where the device allows.
    pub minify: vk::Filter,
    /// Along u and v.
    pub wrap: [vk::SamplerAddressMode; 2],
}

impl Sampler {
    /// Unfiltered, and repeating. Shadow maps are read with this.
    pub const NEAREST: Self = Self {
        magnify: vk::Filter::NEAREST,
        minify: vk::Filter::NEAREST,
        wrap: [vk::SamplerAddressMode::REPEAT; 2],
    };
    /// Unfiltered, and clamped.
    pub const CLAMPED: Self = Self { wrap: [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2], ..Self::NEAREST };
    /// Filtered, and clamped.
    pub const LINEAR: Self = Self {
        magnify: vk::Filter::LINEAR,
        minify: vk::Filter::NEAREST,
        wrap: [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2],
    };

    fn create(&self, gpu: &Gpu) -> Result<Owned<vk::Sampler>> {
        let trilinear = self.minify == vk::Filter::LINEAR;
        // Anisotropic filtering would blur crisp texels, and is too slow on a CPU.
        let hardware = gpu.properties.device_type != vk::PhysicalDeviceType::CPU;
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(self.magnify)
            .min_filter(if trilinear { self.minify } else { self.magnify })
            .mipmap_mode(if trilinear {
                vk::SamplerMipmapMode::LINEAR
            } else {
                vk::SamplerMipmapMode::NEAREST
            })
            .address_mode_u(self.wrap[0])
            .address_mode_v(self.wrap[1])
            .anisotropy_enable(gpu.anisotropy && hardware && trilinear && self.magnify == vk::Filter::LINEAR)
            .max_anisotropy(gpu.properties.limits.max_sampler_anisotropy.min(8.0))
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: the description is within the device's limits and features.
        Ok(gpu.own(unsafe { gpu.device.create_sampler(&info, None) }?, &format!("{self:?}")))
    }
}

/// What a binding of a descriptor set holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BindingKind {
    /// A uniform buffer.
    Uniform,
    /// An image with a sampler.
    Sampled,
    /// An image that shaders load from or store to.
    Storage,
    /// A storage buffer.
    Buffer,
}

impl BindingKind {
    pub(super) fn descriptor_type(self) -> vk::DescriptorType {
        match self {
            Self::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Sampled => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
            Self::Storage => vk::DescriptorType::STORAGE_IMAGE,
            Self::Buffer => vk::DescriptorType::STORAGE_BUFFER,
        }
    }
}

/// A resource for a binding of the [`BindingKind`] of the same name.
#[derive(Clone, Copy, Debug)]
pub enum Binding {
    /// A uniform buffer.
    Uniform(BufferSlice),
    /// An image with a sampler.
    Sampled(vk::ImageView, Sampler),
    /// An image that shaders load from or store to.
    Storage(vk::ImageView),
    /// A storage buffer.
    Buffer(BufferSlice),
}

pub(crate) struct Descriptors {
    gpu: Gpu,
    samplers: FxHashMap<Sampler, Owned<vk::Sampler>>,
    /// For each frame in flight.
    pools: Vec<Vec<Owned<vk::DescriptorPool>>>,
    slot: usize,
    sets_used: u32,
}

impl Descriptors {
    pub fn new(gpu: &Gpu) -> Self {
        let pools = (0..gpu.frames_in_flight).map(|_| Vec::new()).collect();
        Self { gpu: gpu.clone(), samplers: FxHashMap::default(), pools, slot: 0, sets_used: 0 }
    }

    /// Frees the sets of the finished frame that last used `slot`.
    pub fn begin_frame(&mut self, slot: usize) -> Result<()> {
        (self.slot, self.sets_used) = (slot, 0);
        for pool in &self.pools[slot] {
            // SAFETY: that frame has finished.
            unsafe { self.gpu.device.reset_descriptor_pool(pool.raw, Default::default()) }?;
        }
        Ok(())
    }

    pub fn sampler(&mut self, sampler: Sampler) -> Result<vk::Sampler> {
        if !self.samplers.contains_key(&sampler) {
            self.samplers.insert(sampler, sampler.create(&self.gpu)?);
        }
        Ok(self.samplers[&sampler].raw)
    }

    /// # Safety
    /// The bindings are live, and match the layout.
    pub unsafe fn write(
        &mut self,
        layout: vk::DescriptorSetLayout,
        bindings: &[Binding],
    ) -> Result<vk::DescriptorSet> {
        let count = bindings.len();
        require!(
            count <= DESCRIPTORS_PER_SET,
            "descriptor set",
            "{count} bindings are over {DESCRIPTORS_PER_SET}"
        );
        let layouts = [layout];
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pool()?).set_layouts(&layouts);
        // SAFETY: the pool has room.
        let set = unsafe { self.gpu.device.allocate_descriptor_sets(&info) }?[0];

        let mut infos = Vec::with_capacity(bindings.len());
        for binding in bindings {
            let (mut buffer, mut image) =
                (vk::DescriptorBufferInfo::default(), vk::DescriptorImageInfo::default());
            let kind = match *binding {
                Binding::Uniform(slice) => {
                    buffer = buffer.buffer(slice.buffer).offset(slice.offset).range(slice.size);
                    BindingKind::Uniform
                }
                Binding::Buffer(slice) => {
                    buffer = buffer.buffer(slice.buffer).offset(slice.offset).range(slice.size);
                    BindingKind::Buffer
                }
                Binding::Sampled(view, sampler) => {
                    let layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
                    image = image.image_view(view).image_layout(layout).sampler(self.sampler(sampler)?);
                    BindingKind::Sampled
                }
                Binding::Storage(view) => {
                    image = image.image_view(view).image_layout(vk::ImageLayout::GENERAL);
                    BindingKind::Storage
                }
            };
            infos.push((kind, [buffer], [image]));
        }
        let writes = infos.iter().zip(0..).map(|((kind, buffer, image), index)| {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(index)
                .descriptor_type(kind.descriptor_type());
            match kind {
                BindingKind::Uniform | BindingKind::Buffer => write.buffer_info(buffer),
                BindingKind::Sampled | BindingKind::Storage => write.image_info(image),
            }
        });
        // SAFETY: the set is new, and the caller vouches for the bindings.
        unsafe { self.gpu.device.update_descriptor_sets(&writes.collect::<Vec<_>>(), &[]) };
        Ok(set)
    }

    /// A pool with room for one more set.
    fn pool(&mut self) -> Result<vk::DescriptorPool> {
        let (pools, index) = (&mut self.pools[self.slot], (self.sets_used / SETS_PER_POOL) as usize);
        if index == pools.len() {
            let sizes =
                [BindingKind::Uniform, BindingKind::Sampled, BindingKind::Storage, BindingKind::Buffer].map(
                    |kind| vk::DescriptorPoolSize {
                        ty: kind.descriptor_type(),
                        descriptor_count: SETS_PER_POOL * DESCRIPTORS_PER_SET as u32,
                    },
                );
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes);
            // SAFETY: a plain creation.
            pools.push(
                self.gpu.own(
                    unsafe { self.gpu.device.create_descriptor_pool(&info, None) }?,
                    "frame descriptors",
                ),
            );
        }
        self.sets_used += 1;
        Ok(pools[index].raw)
    }
}
