//! The device, with every feature that it has.

use std::sync::{LazyLock, Mutex};

use ash::vk;

pub(super) static GPU: LazyLock<Gpu> = LazyLock::new(|| unsafe { Gpu::open() });

pub(super) struct Gpu {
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
        let is_cpu = |&it: &vk::PhysicalDevice| {
            unsafe { instance.get_physical_device_properties(it) }.device_type
                == vk::PhysicalDeviceType::CPU
        };
        let physical =
            unsafe { instance.enumerate_physical_devices() }.unwrap().into_iter().find(is_cpu);
        let physical = physical.expect("lavapipe is installed");

        let mut of_1_1 = vk::PhysicalDeviceVulkan11Features::default();
        let mut of_1_2 = vk::PhysicalDeviceVulkan12Features::default();
        let mut of_1_3 = vk::PhysicalDeviceVulkan13Features::default();
        let features = vk::PhysicalDeviceFeatures2::default();
        let mut features =
            features.push_next(&mut of_1_1).push_next(&mut of_1_2).push_next(&mut of_1_3);
        unsafe { instance.get_physical_device_features2(physical, &mut features) };
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
        let device = unsafe { instance.create_device(physical, &info, None) }.unwrap();
        Self { queue: Mutex::new(unsafe { device.get_device_queue(0, 0) }), device, _entry: entry }
    }

    /// Memory that the host can reach, which on the CPU all memory is.
    pub fn allocate(&self, size: u64) -> (vk::DeviceMemory, *mut u32) {
        let mut flags =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default().allocation_size(size).push_next(&mut flags);
        let memory = unsafe { self.device.allocate_memory(&info, None) }.unwrap();
        (
            memory,
            unsafe { self.device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty()) }
                .unwrap()
                .cast(),
        )
    }

    /// Runs the commands that `record` gives, and waits until the host can see what they wrote.
    pub fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) {
        let device = &self.device;
        let visible = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let from = vk::PipelineStageFlags::ALL_COMMANDS;
        let to = vk::PipelineStageFlags::HOST;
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
