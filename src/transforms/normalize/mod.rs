//! Passes that keep the meaning, and bring the tree into a form that every driver and writer
//! accepts.

mod add_missing_return;
mod copy_disturbed_arguments;
mod defer_global_init;
mod demote_unread_inout;
mod demote_unused_colors;
mod drop_unused;
mod flatten_sequences;
mod fold_array_length;
mod keep_constant_precision;
mod match_uniforms;
mod prune_no_ops;
mod raise_precisions;
mod reach_hidden_builtins;
mod stage_variable;

pub use add_missing_return::add_missing_return;
pub use copy_disturbed_arguments::copy_disturbed_arguments;
pub use defer_global_init::defer_global_init;
pub use demote_unread_inout::demote_unread_inout;
pub use demote_unused_colors::demote_unused_colors;
pub(super) use drop_unused::drop_unnamed;
pub use drop_unused::drop_unused;
pub use flatten_sequences::flatten_sequences;
pub use fold_array_length::fold_array_length;
pub(super) use keep_constant_precision::global_constant;
pub use keep_constant_precision::keep_constant_precision;
pub use match_uniforms::{match_uniform_precisions, match_uniform_sizes};
pub use prune_no_ops::prune_no_ops;
pub(super) use raise_precisions::raise_precisions;
pub use reach_hidden_builtins::reach_hidden_builtins;
pub(super) use stage_variable::StageVariable;
