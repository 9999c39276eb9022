//! The device, with every feature that it has.

use std::env;
use std::ffi::CStr;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, Once};

use ash::{ext, khr, vk};

use crate::uses_hardware;

pub(super) static GPU: LazyLock<Gpu> = LazyLock::new(|| unsafe { Gpu::open() });

/// The extensions that only a recent lavapipe has.
const MODERN_EXTENSIONS: [&CStr; 6] = [
    ext::mesh_shader::NAME,
    khr::acceleration_structure::NAME,
    khr::cooperative_matrix::NAME,
    khr::deferred_host_operations::NAME,
    khr::ray_query::NAME,
    khr::ray_tracing_pipeline::NAME,
];

static MODERN_DRIVER: Once = Once::new();

/// The manifest of the lavapipe that `tests/run` installs, or else `LAVAPIPE_MANIFEST`.
pub(crate) fn modern_manifest() -> PathBuf {
    let installed = format!(
        "{}/../../target/lavapipe/share/vulkan/icd.d/lvp_icd.{}.json",
        env!("CARGO_MANIFEST_DIR"),
        env::consts::ARCH
    );
    let manifest = PathBuf::from(env::var_os("LAVAPIPE_MANIFEST").unwrap_or(installed.into()));
    assert!(manifest.is_file(), "{} is missing: tests/run installs it", manifest.display());
    manifest
}

/// Makes this process use the second lavapipe, which has ray tracing, meshes and cooperative
/// matrices, unless it draws on a graphics card.
///
/// # Safety
///
/// It sets an environment variable, so no thread may load a driver before its own call returns.
pub unsafe fn select_modern_driver() {
    if uses_hardware() {
        return;
    }
    let manifest = modern_manifest();
    MODERN_DRIVER.call_once(|| unsafe { env::set_var("VK_DRIVER_FILES", manifest) });
}

pub(super) struct Gpu {
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    queue: Mutex<vk::Queue>,
    /// It keeps the loader in memory.
    _entry: ash::Entry,
}

impl Gpu {
    unsafe fn open() -> Self {
        let entry = unsafe { ash::Entry::load() }.expect("the Vulkan loader is installed");
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = unsafe { entry.create_instance(&info, None) }.unwrap();
        let is_wanted = |&it: &vk::PhysicalDevice| {
            let kind = unsafe { instance.get_physical_device_properties(it) }.device_type;
            (kind != vk::PhysicalDeviceType::CPU) == uses_hardware()
        };
        let physical =
            unsafe { instance.enumerate_physical_devices() }.unwrap().into_iter().find(is_wanted);
        let physical = physical.expect("the driver is installed");

        let mut of_1_1 = vk::PhysicalDeviceVulkan11Features::default();
        let mut of_1_2 = vk::PhysicalDeviceVulkan12Features::default();
        let mut of_1_3 = vk::PhysicalDeviceVulkan13Features::default();
        let mut meshes = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
        let mut structures = vk::PhysicalDeviceAccelerationStructureFeaturesKHR::default();
        let mut matrices = vk::PhysicalDeviceCooperativeMatrixFeaturesKHR::default();
        let mut queries = vk::PhysicalDeviceRayQueryFeaturesKHR::default();
        let mut rays = vk::PhysicalDeviceRayTracingPipelineFeaturesKHR::default();
        let features = vk::PhysicalDeviceFeatures2::default();
        let mut features =
            features.push_next(&mut of_1_1).push_next(&mut of_1_2).push_next(&mut of_1_3);
        let mut extensions = Vec::new();
        if MODERN_DRIVER.is_completed() {
            extensions.extend(MODERN_EXTENSIONS.map(CStr::as_ptr));
            features = features
                .push_next(&mut meshes)
                .push_next(&mut structures)
                .push_next(&mut matrices)
                .push_next(&mut queries)
                .push_next(&mut rays);
        }
        unsafe { instance.get_physical_device_features2(physical, &mut features) };
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        let device = unsafe { instance.create_device(physical, &info, None) };
        let device = device.expect("the driver has every extension that the tests need");
        let queue = Mutex::new(unsafe { device.get_device_queue(0, 0) });
        Self { instance, physical, device, queue, _entry: entry }
    }

    /// The properties that `T` holds.
    pub fn properties<T: vk::ExtendsPhysicalDeviceProperties2 + Default>(&self) -> T {
        let mut properties = T::default();
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut properties);
        unsafe { self.instance.get_physical_device_properties2(self.physical, &mut all) };
        properties
    }

    /// Memory of the first type that meets `needs` and has `properties`.
    pub fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        properties: vk::MemoryPropertyFlags,
    ) -> vk::DeviceMemory {
        let memory = unsafe { self.instance.get_physical_device_memory_properties(self.physical) };
        let fits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 == 1
                && memory.memory_types[index as usize].property_flags.contains(properties)
        };
        let index = (0..memory.memory_type_count).find(fits).expect("a type of memory fits");
        let mut flags =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index)
            .push_next(&mut flags);
        unsafe { self.device.allocate_memory(&info, None) }.unwrap()
    }

    /// Runs the commands that `record` gives, and waits until all can see what they wrote.
    pub fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) {
        let device = &self.device;
        let visible = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ | vk::AccessFlags::MEMORY_READ);
        let from = vk::PipelineStageFlags::ALL_COMMANDS;
        let to = from | vk::PipelineStageFlags::HOST;
        unsafe {
            let pool =
                device.create_command_pool(&vk::CommandPoolCreateInfo::default(), None).unwrap();
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info).unwrap();
            device
                .begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default())
                .unwrap();
            record(commands[0]);
            device.cmd_pipeline_barrier(
                commands[0],
                from,
                to,
                vk::DependencyFlags::empty(),
                &[visible],
                &[],
                &[],
            );
            device.end_command_buffer(commands[0]).unwrap();
            let queue = self.queue.lock().unwrap();
            device
                .queue_submit(
                    *queue,
                    &[vk::SubmitInfo::default().command_buffers(&commands)],
                    vk::Fence::null(),
                )
                .unwrap();
            device.queue_wait_idle(*queue).unwrap();
            device.destroy_command_pool(pool, None);
        }
    }
}
