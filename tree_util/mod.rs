//! Tools for writing transforms. chamfer's own passes use these and
//! [`Shader`](crate::tree::Shader), and nothing else.
//!
//! A function that builds or changes nodes returns an error if the tree is ill formed, or if the
//! change would make it so. Its `# Errors` section lists only the other causes.
//!
//! | To | Use |
//! |---|---|
//! | replace one construct by another | [`rewrite!`], [`Rules`] |
//! | find candidates | [`pattern!`], [`Shape`], [`Shader::find`](crate::tree::Shader::find), [`uses_of`], [`find_symbol_node`], [`find_main`] |
//! | walk | [`Visitor`] to read, [`Transformer`] to replace nodes, [`Traverser`] with [`update_tree`] to queue any change |
//! | ask | [`is_written`], [`is_read`], [`has_side_effects`], [`writers`], [`may_disturb`], [`are_equal`], [`to_glsl`] |
//! | make code | [`expression!`], [`statement!`], [`statements!`], [`function!`], and the builders such as [`zero`] |
//! | use a value twice | [`deep_copy`], or if it may have side effects [`evaluate_once`] and [`pin_indices`] |
//! | take an aggregate apart | [`part`], [`element`], [`component`], [`split_constant`], [`choose_elements`] |
//! | change variables | [`replace_variable`], [`replace_builtin`], [`declare_local`], [`make_private`], [`drop_globals`] |
//! | change precisions | [`change_precisions`], [`update_precisions`] |
//! | work by the shader's own names | [`find_global`], [`find_function`], [`rename`], [`inject`], [`statements_at`], [`replace_expression`], [`add_varying`] |
//! | combine shaders | [`import`], [`override_function`], [`link_shaders`] |
//! | put code in | [`Shader::wrap`](crate::tree::Shader::wrap), [`Edits`], [`run_at_start_of_main`], [`run_at_end_of_main`] |
//!
//! ```
//! use chamfer::tree::Builtin;
//! use chamfer::tree_util::{expression, to_glsl};
//! use chamfer::{Options, Source, Stage, Translator};
//!
//! let text = "attribute vec4 p; void main() { gl_Position = sqrt(p); }";
//! let mut shader = Translator::new(Options::default())?.parse(Source::new(Stage::Vertex, text))?;
//! for call in shader.find(Builtin::Sqrt) {
//!     let [operand] = shader.operands(call);
//!     shader.wrap(operand, |shader, x| expression!(shader, "max($x, 0.0)", x))?;
//!     assert_eq!(to_glsl(&shader, call), "sqrt(max(p, 0.0))");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod build;
mod choice;
mod colors;
mod edits;
mod entry_point;
mod equal;
mod globals;
mod images;
mod inject;
mod jumps;
mod library;
mod link;
mod locals;
mod lvalue;
mod matcher;
mod names;
mod once;
mod outline;
mod parts;
mod precisions;
mod review;
mod snippet;
mod traverse;
mod variables;
mod vertex_output;
mod zero;

pub use build::{
    array_length, assign, block, boolean, builtin_variable, call_builtin, declare, declare_global,
    declare_uniform, declare_word_buffer, define_function, field, float, index, int, nothing,
    sequence, swizzle,
};
pub use choice::{Choice, choose_elements};
pub use edits::{Edits, enclosing_statement, update_tree};
pub use entry_point::{run_at_end_of_main, run_at_start_of_main};
pub use equal::are_equal;
pub use globals::{
    divert_to_global, drop_functions, drop_globals, globals_of, make_private, stand_in_for,
};
pub use images::{fetch_own_texel, retype_images};
pub use inject::{expression_at, inject, statements_at};
pub use jumps::{break_before_continuing, defer_continues, flag_jumps, jump_target, own_jumps};
pub use library::from_library;
pub use link::{import, link_shaders};
pub use locals::{counting_loop, declare_flag, declare_local, temporary};
pub use lvalue::{access, indices, is_read, is_written, merge_swizzles, needs_lvalue};
pub use matcher::{Match, Pattern, Rules, Shape};
pub(crate) use names::is_glsl_word;
pub use names::{
    add_varying, find_function, find_functions, find_global, override_function, rename,
    replace_expression,
};
pub(crate) use once::evaluate_value_first;
pub use once::{evaluate_once, may_disturb, pin_indices, pin_operand, surround};
pub use outline::{find_computed, outline, outline_by_component};
pub use parts::{colors_in_use, component, element, part, split_constant};
pub(crate) use review::{check_names, forget_static_use, name_fault, record_static_use};
pub use snippet::{parse_expression, parse_function, parse_statement, parse_statements};
pub use traverse::{
    Descend, Transformer, Traverser, Visitor, transform_children, traverse, visit_children,
};
pub use variables::{
    find_symbol_node, replace_builtin, replace_variable, unnamed_variables, uses_of, uses_where,
    written_variables,
};
pub use vertex_output::adjust_vertex_output;
pub(crate) use zero::clear_shared;
pub use zero::{Zeroing, store_zero, zero};

pub use crate::back::glsl::print::to_glsl;
pub use crate::front::Hole;
pub use crate::tree::calls::find_main;
pub use crate::tree::copy::{deep_copy, deep_copy_all};
pub use crate::tree::effects::{Writers, all_writers, has_side_effects, writers};
pub use crate::tree::node::whole_selection;
#[doc(inline)]
pub use crate::{expression, function, pattern, rewrite, statement, statements};
pub use colors::{first_color, pad_color};
pub use precisions::{change_precisions, update_precisions};
