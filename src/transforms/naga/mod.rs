//! What only naga needs, after the passes of [`lowering`](super::lowering).

mod choose_split_resources;
mod fetch_subpass_inputs;
mod spell_out_operations;

pub use choose_split_resources::choose_split_resources;
pub use fetch_subpass_inputs::fetch_subpass_inputs;
pub use spell_out_operations::spell_out_operations;
