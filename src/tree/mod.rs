//! The typed tree.
//!
//! A [`Shader`] holds nodes, symbols, types and names in arenas, and small ids refer to them. Its
//! rules:
//!
//! - A node is an [`Op`] with a list of children, a type, a precision and a span. It has one
//!   parent, and knows it.
//! - Only plain forms exist. A declaration has one variable. The body of an `if` or a loop is a
//!   block. No node defines a struct, no conversion is implicit, and no function is recursive.
//! - Constant expressions are folded, and nothing else is. A constant keeps its precision, and the
//!   name of a constant stays a name: [`Shader::constant`] reads both. Specialisation constants
//!   never fold.
//! - The tree is shallow, so plain recursion over it is safe. The parser limits nesting, an `if`
//!   holds a list of arms, a comma a list of operands, and a very long chain of operators becomes
//!   an [`Op::Sequence`] of partial results.
//! - A node that is taken out stays in the arena, and its id stays valid.

/// Declares an index into one of a shader's arenas.
macro_rules! id {
    ($(#[$documentation:meta])* $name:ident) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// Its place in a side table.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

mod builtin;
pub(crate) mod calls;
mod constant_part;
mod constructor;
pub(crate) mod copy;
mod counted_loop;
mod dump;
mod edit;
pub(crate) mod effects;
pub mod evaluate;
mod find;
mod flow;
mod hint;
mod intrinsic;
mod key;
mod layout;
mod layout_key;
mod missing_main;
mod name;
pub(crate) mod node;
mod op;
mod operator;
mod qualifier;
mod scope;
mod shader;
mod swizzle;
mod symbol;
mod template;
mod ty;
mod types;
pub mod typing;
mod value;
mod verify;
mod walk;

pub use builtin::{
    Builtin, BuiltinParameter, BuiltinVariable, Effect, Keyword, Meaning, Overload, PrecisionRule,
    Requirement, Word,
};
pub(crate) use builtin::{
    DepthReference, LookupKind, SLOT_COUNT, SpirvForm, TextureLookup, first_slot,
};
pub use calls::CallGraph;
pub(crate) use calls::{CalleesFirst, find_main};
pub(crate) use constructor::{ComponentSource, ConstructorKind};
pub(crate) use copy::{deep_copy, deep_copy_all};
pub(crate) use counted_loop::counted_loop_to;
pub use counted_loop::{CountedLoop, counted_loop};
pub use edit::Subtree;
pub(crate) use effects::{Writers, has_side_effects, writers};
pub(crate) use flow::Section;
pub(crate) use hint::{Hint, HintKind};
pub(crate) use intrinsic::{Intrinsic, IntrinsicKind, IntrinsicOperand};
pub(crate) use missing_main::{missing_main, misspelled_main};
pub use verify::verify;

pub use key::{Key, Kind};
pub use layout::Layout;
pub use layout_key::{LayoutGroup, LayoutKey};
pub(crate) use name::{COPIED_AT_ONCE, Packed};
pub use name::{Name, Names};
pub use node::NodeId;
pub(crate) use node::whole_selection;
pub use op::{Jump, LoopKind, Op};
pub use operator::{BinaryOp, UnaryOp};
pub use qualifier::{Direction, ExtendedStorage, Precision, Qualifiers, Storage};
pub use shader::{PixelLocalPlane, Properties, Shader};
pub use swizzle::Swizzle;
pub use symbol::{
    Function, FunctionId, Known, Namespace, StaticUse, Subroutine, Variable, VariableId,
};
pub use template::Template;
pub use ty::{Dimension, Image, ImageKind, Scalar, Type};
pub use types::{Field, Holds, Length, Struct, StructId, StructKind, TypeKind, Types};
pub use value::{ConstantId, Value};
