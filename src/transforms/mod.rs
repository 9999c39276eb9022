//! The passes. Each has a module and one entry function, and the pipeline decides when it runs.
//!
//! A pass may run one of a group that is earlier in this list: [`normalize`], [`retarget`],
//! [`lowering`], the rest. Whatever else they share is in [`tree_util`](crate::tree_util).
//!
//! # Errors
//! Every pass that returns a `Result` returns an error if the tree is ill formed, which only a
//! faulty edit can cause. The `# Errors` section of a pass lists just its other reasons to fail.

mod core_profile;
pub mod emulation;
pub mod legalize;
pub mod lowering;
pub mod normalize;
pub mod optimize;
pub mod retarget;
pub mod safety;
mod vulkan_to_opengl;
pub mod workarounds;

pub use core_profile::to_core_profile;
pub use lowering::BuiltinNames;
pub use vulkan_to_opengl::vulkan_to_opengl;
