//! The Vulkan instance, and the validation layer's messages.

use std::{
    ffi::{CStr, c_char, c_void},
    sync::{Arc, Mutex, PoisonError},
};

use ash::{ext::debug_utils, khr::portability_enumeration, vk};

use crate::{
    error::{Error, Result},
    gpu::Requirements,
};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const NO_DRIVER: &str =
    "install a Vulkan 1.3 driver (on Debian and Ubuntu: libvulkan1 and mesa-vulkan-drivers)";

type Messages = Mutex<Vec<String>>;

pub(super) struct Instance {
    pub raw: ash::Instance,
    pub has_debug_utils: bool,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// Boxed, since the layer keeps its address.
    messages: Box<Messages>,
    pub entry: ash::Entry,
}

pub(super) fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

impl Instance {
    pub fn new(validate: bool, required: &[*const c_char]) -> Result<Arc<Self>> {
        // SAFETY: the system's Vulkan loader is trusted to be one.
        let entry = unsafe { ash::Entry::load() }
            .map_err(|error| Error::Unsupported(format!("no Vulkan loader ({error}): {NO_DRIVER}")))?;
        // SAFETY: a plain query.
        let available = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        let optional = [debug_utils::NAME, portability_enumeration::NAME]
            .map(|name| lists(&available, name).then_some(name));
        let extensions: Vec<_> =
            optional.iter().flatten().map(|name| name.as_ptr()).chain(required.iter().copied()).collect();
        let layers = validate.then_some(VALIDATION_LAYER.as_ptr());
        let application =
            vk::ApplicationInfo::default().engine_name(c"Heliodon").api_version(Requirements::API_VERSION);
        let info = vk::InstanceCreateInfo::default()
            .flags(
                optional[1]
                    .map_or_else(Default::default, |_| vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR),
            )
            .application_info(&application)
            .enabled_extension_names(&extensions)
            .enabled_layer_names(layers.as_slice());
        // SAFETY: everything that `info` points to is live.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|error| match error {
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Error::Unsupported(format!("no Vulkan device: {NO_DRIVER}")),
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::Unsupported(
                "validation needs the Khronos validation layer (on Debian and Ubuntu: vulkan-validationlayers)".into(),
            ),
            other => other.into(),
        })?;

        let mut instance = Self {
            raw,
            has_debug_utils: optional[0].is_some(),
            messenger: None,
            messages: Box::default(),
            entry,
        };
        if validate {
            use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type};
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Type::VALIDATION)
                .pfn_user_callback(Some(collect))
                .user_data(std::ptr::from_ref::<Messages>(&instance.messages).cast_mut().cast());
            // SAFETY: the messages outlive the messenger.
            instance.messenger =
                Some(unsafe { instance.debug_utils().create_debug_utils_messenger(&info, None) }?);
        }
        Ok(Arc::new(instance))
    }

    fn debug_utils(&self) -> debug_utils::Instance {
        debug_utils::Instance::new(&self.entry, &self.raw)
    }

    /// Fails if the validation layer has said anything since the last call.
    pub fn check_messages(&self) -> Result<()> {
        match &std::mem::take(&mut *self.messages.lock().unwrap_or_else(PoisonError::into_inner))[..] {
            [] => Ok(()),
            [only] => Err(Error::Validation(only.clone())),
            [first, rest @ ..] => {
                Err(Error::Validation(format!("{first}\n(and {} more messages)", rest.len())))
            }
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // Messages about the teardown itself have no call left to fail.
        if let Err(error) = self.check_messages() {
            log::error!("{error}");
        }
        // SAFETY: devices and surfaces hold the instance, so they are gone.
        unsafe {
            self.messenger
                .inspect(|&messenger| self.debug_utils().destroy_debug_utils_messenger(messenger, None));
            self.raw.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `Instance::new` gave it.
    let (text, messages) =
        unsafe { ((*data).message_as_c_str().unwrap_or_default(), &*messages.cast::<Messages>()) };
    messages.lock().unwrap_or_else(PoisonError::into_inner).push(text.to_string_lossy().into_owned());
    vk::FALSE
}
