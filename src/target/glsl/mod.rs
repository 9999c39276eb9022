//! What each version of GLSL and ESSL can express.

mod construct;
mod sized;
mod survey;
mod version;

pub use construct::Construct;
pub use survey::{integer_operations, is_listed, keeps_per_vertex};
pub use version::{GlslTarget, Spellings, lowest_version};
