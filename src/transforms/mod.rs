//! The passes: a module and one entry function each. The pipeline says when each is on.
//!
//! A pass may run one of a group that is earlier in this list: [`normalize`], [`retarget`],
//! [`lowering`], the rest. What else they share is in [`tree_util`](crate::tree_util).

pub mod emulation;
pub mod lowering;
#[cfg(feature = "naga")]
pub mod naga;
pub mod normalize;
pub mod optimize;
pub mod retarget;
pub mod safety;
mod vulkan_to_opengl;
pub mod workarounds;

pub use vulkan_to_opengl::vulkan_to_opengl;
