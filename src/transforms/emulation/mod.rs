//! Passes that give a shader a feature which the driver lacks. Most add a uniform that the host fills.

mod broadcast_frag_color;
mod draw_id_uniforms;

pub use broadcast_frag_color::broadcast_frag_color;
pub use draw_id_uniforms::draw_id_uniforms;
