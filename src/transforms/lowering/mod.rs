//! What every target that is like Vulkan needs: SPIR-V, WGSL, HLSL and MSL.
//!
//! After these passes, uniforms lie in blocks, opaque values stand alone or in arrays of one
//! dimension, inputs and outputs have locations, resources have bindings, and nothing is left that
//! only OpenGL has. A shader that was written for Vulkan is like that from the start.
//!
//! The passes that number an interface as glslang does, and those for OpenGL's SPIR-V and for SDL,
//! are here too.

mod assign_bindings;
mod assign_locations;
mod counters_to_buffer;
mod declare_fixed_function;
mod drop_inactive_interface;
mod drop_unused_opaques;
mod extract_struct_samplers;
mod fetch_to_input_attachment;
mod fit_opengl_spirv;
mod fixed_function_blocks;
mod flatten_opaque_arrays;
mod gather_uniforms;
mod guard_layer_and_mask;
mod half_uniforms;
mod map_bindings;
mod map_uniform_locations;
mod mark_read_only_buffers;
mod match_interpolation;
mod matrix_storage;
mod name_builtins;
mod numbers;
mod pack_varyings;
mod plain_shared_variables;
mod r32f_as_uint;
mod rectangles_as_2d;
mod reject_opengl_only;
mod reject_spirv_only;
mod replace_opengl_builtins;
mod resources;
mod sdl_gpu;
mod shift_bindings;
mod specialise_opaque_calls;
mod vertex_index_builtins;

pub use assign_bindings::{BindingModel, Bindings, ChosenBinding, Descriptors, assign_bindings};
pub use assign_locations::{assign_locations, map_locations};
pub use counters_to_buffer::counters_to_buffer;
pub use declare_fixed_function::declare_fixed_function;
pub use drop_inactive_interface::drop_inactive_interface;
pub use drop_unused_opaques::drop_unused_opaques;
pub use extract_struct_samplers::extract_struct_samplers;
pub use fetch_to_input_attachment::fetch_to_input_attachment;
pub use fit_opengl_spirv::fit_opengl_spirv;
pub use flatten_opaque_arrays::flatten_opaque_arrays;
pub use gather_uniforms::gather_uniforms;
pub use guard_layer_and_mask::guard_layer_and_mask;
pub use half_uniforms::half_uniforms;
pub use map_bindings::{UnusedResources, map_bindings};
pub use map_uniform_locations::map_uniform_locations;
pub use mark_read_only_buffers::mark_read_only_buffers;
pub use match_interpolation::match_interpolation;
pub(super) use matrix_storage::{MatrixChange, change_matrices};
pub use name_builtins::{BuiltinNames, name_builtins};
pub use pack_varyings::pack_varyings;
pub use plain_shared_variables::plain_shared_variables;
pub use r32f_as_uint::r32f_as_uint;
pub use rectangles_as_2d::rectangles_as_2d;
pub use reject_opengl_only::reject_opengl_only;
pub use reject_spirv_only::reject_spirv_only;
pub use replace_opengl_builtins::replace_opengl_builtins;
pub use sdl_gpu::{
    SdlGpuFormat, bind_for_sdl_gpu, push_constants_to_uniforms, read_only_images_as_textures,
    sdl_gpu_metal_slots,
};
pub use shift_bindings::{BindingShift, ResourceKind, shift_bindings};
pub(super) use specialise_opaque_calls::specialise_calls;
pub use specialise_opaque_calls::specialise_opaque_calls;
pub use vertex_index_builtins::{instance_id_as_index, vertex_index_builtins};
