//! Builds acceleration structures.

use ash::{khr, vk};

use super::device::GPU;
use super::resources::Bound;

/// The primitives of an instance. None is opaque, unless the ray says so.
#[derive(Clone, Copy, Debug)]
pub enum Geometry<'a> {
    /// The three corners of each triangle.
    Triangles(&'a [[[f32; 3]; 3]]),
    /// The least and the greatest corner of each box.
    Boxes(&'a [[[f32; 3]; 2]]),
}

/// Geometry at a place in the world.
#[derive(Clone, Copy, Debug)]
pub struct Instance<'a> {
    /// Its primitives, in object space.
    pub geometry: Geometry<'a>,
    /// Where the origin of object space is.
    pub origin: [f32; 3],
    /// `gl_InstanceCustomIndexEXT`.
    pub custom_index: u32,
    /// A ray sees it if their masks share a bit.
    pub mask: u8,
    /// The number of its hit group.
    pub hit_group: u32,
}

pub(super) fn top_level(instances: &[Instance<'_>]) -> vk::AccelerationStructureKHR {
    let records = Vec::from_iter(instances.iter().flat_map(instance_record));
    let instances_data =
        vk::AccelerationStructureGeometryInstancesDataKHR::default().data(input(&records));
    let geometry = vk::AccelerationStructureGeometryKHR::default()
        .geometry_type(vk::GeometryTypeKHR::INSTANCES)
        .geometry(vk::AccelerationStructureGeometryDataKHR { instances: instances_data });
    build(vk::AccelerationStructureTypeKHR::TOP_LEVEL, geometry, instances.len())
}

/// The words of a `VkAccelerationStructureInstanceKHR`.
fn instance_record(instance: &Instance<'_>) -> Vec<u32> {
    let [x, y, z] = instance.origin;
    let transform = [[1., 0., 0., x], [0., 1., 0., y], [0., 0., 1., z]];
    let info = vk::AccelerationStructureDeviceAddressInfoKHR::default()
        .acceleration_structure(bottom_level(instance.geometry));
    let address = unsafe { functions().get_acceleration_structure_device_address(&info) };
    let mut words = bits(&transform);
    words.push(instance.custom_index | u32::from(instance.mask) << 24);
    words.extend([instance.hit_group, address as u32, (address >> 32) as u32]);
    words
}

fn bottom_level(geometry: Geometry<'_>) -> vk::AccelerationStructureKHR {
    use vk::{AccelerationStructureGeometryDataKHR as Data, GeometryTypeKHR as Kind};
    let (kind, data, count) = match geometry {
        Geometry::Triangles(list) => {
            let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                .vertex_format(vk::Format::R32G32B32_SFLOAT)
                .vertex_data(input(&bits(list.as_flattened())))
                .vertex_stride(size_of::<[f32; 3]>() as u64)
                .max_vertex(3 * list.len() as u32 - 1)
                .index_type(vk::IndexType::NONE_KHR);
            (Kind::TRIANGLES, Data { triangles }, list.len())
        }
        Geometry::Boxes(list) => {
            let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default()
                .data(input(&bits(list.as_flattened())))
                .stride(size_of::<vk::AabbPositionsKHR>() as u64);
            (Kind::AABBS, Data { aabbs }, list.len())
        }
    };
    let geometry =
        vk::AccelerationStructureGeometryKHR::default().geometry_type(kind).geometry(data);
    build(vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, geometry, count)
}

fn build(
    level: vk::AccelerationStructureTypeKHR,
    geometry: vk::AccelerationStructureGeometryKHR<'_>,
    primitives: usize,
) -> vk::AccelerationStructureKHR {
    use vk::BufferUsageFlags as Usage;
    let functions = functions();
    let geometries = [geometry];
    let count = primitives as u32;
    let info =
        vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level).geometries(&geometries);
    let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
    let builder = vk::AccelerationStructureBuildTypeKHR::DEVICE;
    unsafe {
        functions.get_acceleration_structure_build_sizes(builder, &info, &[count], &mut sizes);
    }

    let allocate = |bytes: u64, usage| Bound::buffer(bytes.div_ceil(4) as usize, usage);
    let storage =
        allocate(sizes.acceleration_structure_size, Usage::ACCELERATION_STRUCTURE_STORAGE_KHR);
    let scratch = allocate(sizes.build_scratch_size, Usage::STORAGE_BUFFER);
    let creation = vk::AccelerationStructureCreateInfoKHR::default()
        .ty(level)
        .buffer(storage.buffer.buffer)
        .size(sizes.acceleration_structure_size);
    let structure = unsafe { functions.create_acceleration_structure(&creation, None) }.unwrap();

    let info = info
        .dst_acceleration_structure(structure)
        .scratch_data(vk::DeviceOrHostAddressKHR { device_address: scratch.address() });
    let range = vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
    GPU.submit(|commands| unsafe {
        functions.cmd_build_acceleration_structures(commands, &[info], &[&[range]]);
    });
    structure
}

/// A buffer of `words` for a build to read.
fn input(words: &[u32]) -> vk::DeviceOrHostAddressConstKHR {
    let usage = vk::BufferUsageFlags::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
    let buffer = Bound::buffer(words.len(), usage).holding(words);
    vk::DeviceOrHostAddressConstKHR { device_address: buffer.address() }
}

fn bits<const N: usize>(vectors: &[[f32; N]]) -> Vec<u32> {
    vectors.as_flattened().iter().map(|it| it.to_bits()).collect()
}

fn functions() -> khr::acceleration_structure::Device {
    khr::acceleration_structure::Device::new(&GPU.instance, &GPU.device)
}
