//! What the declaration of a built-in says of SPIR-V.

use super::Overload;
use super::tables::spirv_form;

/// The instruction that a function is, or the `BuiltIn` that a variable is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SpirvForm {
    /// The opcode, or the number of the `BuiltIn`. It is missing where only the writer knows it.
    pub code: Option<u32>,
    /// The set of an extended instruction. A core one has the empty name.
    pub set: &'static str,
    /// The `Scope` that comes before the arguments.
    pub scope: Option<u32>,
    /// The `GroupOperation` that follows the scope.
    pub group: Option<u32>,
    pub capabilities: &'static [u32],
}

impl Overload {
    /// How SPIR-V has it, if its declaration says so.
    #[inline]
    pub(crate) fn spirv_form(self) -> Option<SpirvForm> {
        match self.row().spirv {
            0 => None,
            number => spirv_form(number),
        }
    }
}
