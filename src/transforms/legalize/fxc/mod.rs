//! What is legal HLSL, but FXC, the compiler for shader model 5, rejects or gets wrong.

mod add_default_labels;
mod branch_switches;
mod choose_stored_components;
mod continue_after_switches;
mod detach_input_arrays;
mod keep_gradient_loops;
mod keep_returning_loops;
mod negate_by_sign_bit;
mod unfold_short_circuits;

pub use add_default_labels::add_default_labels;
pub use branch_switches::branch_switches;
pub use choose_stored_components::choose_stored_components;
pub use continue_after_switches::continue_after_switches;
pub use detach_input_arrays::detach_input_arrays;
pub use keep_gradient_loops::keep_gradient_loops;
pub use keep_returning_loops::keep_returning_loops;
pub use negate_by_sign_bit::negate_by_sign_bit;
pub use unfold_short_circuits::unfold_short_circuits;
