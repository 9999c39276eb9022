//! The passes: a module and one entry function each. The pipeline says when each is on.

pub mod emulation;
pub mod lowering;
#[cfg(feature = "naga")]
pub mod naga;
pub mod normalize;
pub mod optimize;
pub mod retarget;
pub mod safety;
pub mod workarounds;
