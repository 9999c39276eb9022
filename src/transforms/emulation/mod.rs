//! Passes that give a shader a feature which the driver lacks. Most add a uniform that the host
//! fills.
//!
//! Such a uniform means "no adjustment" while it is zero. Reflection lists it, and
//! `docs/rewriting/passes.md` says what it holds.

mod advanced_blend;
mod alpha_to_coverage;
mod broadcast_frag_color;
mod capture_position;
mod clip_distance_mask;
mod clip_origin_uniform;
mod depth_range_uniform;
mod depth_to_zero_one;
mod discard_to_demote;
mod draw_id_uniforms;
mod drop_frag_depth;
mod feedback_to_buffers;
mod flip_and_rotate_fragment;
mod flip_and_rotate_position;
mod invert_y;
mod multiview_by_instancing;
mod opengl_window_origin;
mod planes;
mod pls_to_fetch;
mod pls_to_images;
mod sample_external_texels;
mod swap_tessellation_winding;
mod yuv_builtins;
mod yuv_channel_order;

pub use advanced_blend::advanced_blend;
pub use alpha_to_coverage::alpha_to_coverage;
pub use broadcast_frag_color::{broadcast_frag_color, is_frag_color_broadcast};
pub use capture_position::capture_position;
pub use clip_distance_mask::clip_distance_mask;
pub use clip_origin_uniform::clip_origin_uniform;
pub use depth_range_uniform::depth_range_uniform;
pub use depth_to_zero_one::depth_to_zero_one;
pub use discard_to_demote::discard_to_demote;
pub use draw_id_uniforms::draw_id_uniforms;
pub use drop_frag_depth::drop_frag_depth;
pub use feedback_to_buffers::feedback_to_buffers;
pub use flip_and_rotate_fragment::flip_and_rotate_fragment;
pub use flip_and_rotate_position::flip_and_rotate_position;
pub use invert_y::invert_y;
pub use multiview_by_instancing::multiview_by_instancing;
pub use opengl_window_origin::{FirstRow, opengl_window_origin};
pub(crate) use opengl_window_origin::{is_render_area, sees_window_axes};
pub use pls_to_fetch::pls_to_fetch;
pub use pls_to_images::{PlaneImages, pls_to_images};
pub use sample_external_texels::sample_external_texels;
pub use swap_tessellation_winding::swap_tessellation_winding;
pub use yuv_builtins::yuv_builtins;
pub use yuv_channel_order::yuv_channel_order;
