//! What only naga needs, after the passes of [`lowering`](super::lowering).

mod spell_out_operations;

pub use spell_out_operations::spell_out_operations;
