//! Passes for untrusted shaders: nothing undefined is read, nothing is reached out of bounds, and
//! nothing is endless.

mod check_main;
mod clamp_indices;
mod limit_dual_source;
mod limit_variable_sizes;
mod no_rectangle_textures;
mod reject_endless_loops;
mod zero_locals;
mod zero_outputs;
mod zero_position;
mod zero_shared;

pub use check_main::{reject_misspelled_main, require_main, warn_of_missing_main};
pub use clamp_indices::clamp_indices;
pub use limit_dual_source::limit_dual_source;
pub use limit_variable_sizes::limit_variable_sizes;
pub use no_rectangle_textures::no_rectangle_textures;
pub use reject_endless_loops::reject_endless_loops;
pub use zero_locals::zero_locals;
pub use zero_outputs::zero_outputs;
pub use zero_position::zero_position;
pub use zero_shared::zero_shared;
