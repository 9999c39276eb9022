//! Passes that make a shader smaller or quicker, and leave its results and its interface as they
//! are.

mod drop_dead_branches;
mod drop_dead_stores;
mod drop_unread_varyings;
mod fix_uniforms;
mod forward_values;
mod inline_functions;
mod merge_functions;
mod propagate_constants;
mod shorten_names;
mod simplify_expressions;
mod split_structs;
mod split_variables;

pub use drop_dead_branches::drop_dead_branches;
pub use drop_dead_stores::drop_dead_stores;
pub use drop_unread_varyings::drop_unread_varyings;
pub(crate) use fix_uniforms::UniformPart;
pub use fix_uniforms::fix_uniforms;
pub use forward_values::forward_values;
pub use inline_functions::inline_functions;
pub use merge_functions::merge_functions;
pub use propagate_constants::propagate_constants;
pub use shorten_names::shorten_names;
pub use simplify_expressions::simplify_expressions;
pub use split_structs::split_structs;
pub use split_variables::split_variables;

use crate::tree::{Direction, Known, Qualifiers, Storage, Variable};

/// Whether `variable` is a local or an `in` parameter that is no more than a name for its values.
fn is_plain_local(variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Local | Storage::Parameter(Direction::In))
        && variable.known == Known::Nothing
        && (variable.qualifiers - Qualifiers::CONST).is_empty()
}
