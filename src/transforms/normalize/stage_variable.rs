//! How the passes that see a whole program refer to a variable.

use crate::tree::{Shader, Variable, VariableId};

/// A variable of one shader of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::transforms) struct StageVariable {
    /// The position of its shader among those of the program.
    pub stage: usize,
    pub id: VariableId,
}

impl StageVariable {
    pub fn new(stage: usize, id: VariableId) -> Self {
        Self { stage, id }
    }

    pub fn shader(self, shaders: &[Shader]) -> &Shader {
        &shaders[self.stage]
    }

    pub fn get(self, shaders: &[Shader]) -> &Variable {
        &shaders[self.stage][self.id]
    }

    pub fn get_mut(self, shaders: &mut [Shader]) -> &mut Variable {
        &mut shaders[self.stage][self.id]
    }
}
