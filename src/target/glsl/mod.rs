//! What each version of GLSL and ESSL can express.

mod construct;
mod per_vertex;
mod sized;
mod spellings;
mod survey;
mod version;

pub use construct::Construct;
pub use per_vertex::{is_in_redeclared_per_vertex, keeps_per_vertex};
pub use spellings::Spellings;
pub use survey::integer_operations;
pub use version::{GlslTarget, lowest_version, require_core_profile};
