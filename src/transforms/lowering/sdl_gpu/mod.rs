//! What SDL 3's GPU API demands of a shader.
//!
//! The rules are those in the documentation of `SDL_CreateGPUShader` and
//! `SDL_CreateGPUComputePipeline`.

mod bind;
mod images_as_textures;
mod kinds;
mod metal_slots;
mod push_constants;

pub use crate::target::SdlGpuFormat;
pub use bind::bind_for_sdl_gpu;
pub use images_as_textures::read_only_images_as_textures;
pub use metal_slots::sdl_gpu_metal_slots;
pub use push_constants::push_constants_to_uniforms;
