//! What a shader shows to its host and to the other stages. Nothing here changes the tree.

mod naming;

pub use naming::Naming;
pub(crate) use naming::Scope;
