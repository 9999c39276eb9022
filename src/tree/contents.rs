//! A summary of what a shader holds, by which the pipeline skips passes that have nothing to do.

use super::{
    BinaryOp, BuiltinVariable, Direction, Holds, Key, Kind, Known, LayoutKey, Shader, Storage,
    Type, Variable,
};
use crate::dialect::{Api, Stage};

bitflags::bitflags! {
    /// What a shader may hold. It counts what is gone from the tree too, so only a missing flag is
    /// certain.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Contents: u32 {
        /// The source is OpenGL's GLSL.
        const OPENGL = 1;
        /// It is a fragment shader.
        const FRAGMENT = 1 << 1;
        /// It is a tessellation shader.
        const TESSELLATION = 1 << 2;
        /// Its stage has work groups.
        const WORK_GROUP = 1 << 3;
        const YUV = 1 << 4;
        const PIXEL_LOCAL = 1 << 5;

        const IF = 1 << 6;
        const SWITCH = 1 << 7;
        const LOOP = 1 << 8;
        const TERNARY = 1 << 9;
        const SEQUENCE = 1 << 10;
        /// `.length()`.
        const LENGTH = 1 << 11;
        /// `==` or `!=`.
        const EQUALITY = 1 << 12;
        /// A call of a built-in function that is never constant: a lookup, a barrier or the like.
        const IMPURE_BUILTIN = 1 << 13;
        /// A function other than `main`.
        const FUNCTION = 1 << 14;

        /// A built-in variable other than the few that every target has as it is.
        const SPECIAL_BUILTIN = 1 << 15;
        /// A parameter that is `out` or `inout`.
        const OUT_PARAMETER = 1 << 16;
        /// A private global that is no constant expression.
        const GLOBAL = 1 << 17;
        const SPECIALIZED = 1 << 18;
        const SHARED = 1 << 19;
        const BUFFER = 1 << 20;
        /// A variable or a member of an opaque type.
        const OPAQUE = 1 << 21;
        /// A uniform other than a block or a lone opaque value.
        const LOOSE_UNIFORM = 1 << 22;
        /// An array of uniforms or of blocks.
        const RESOURCE_ARRAY = 1 << 23;
        /// An `inout` colour.
        const FETCHED_COLOR = 1 << 24;
        /// An input or output that has no `location` of its own.
        const UNLOCATED_PORT = 1 << 25;
        /// An input or output that is no scalar or vector, or that has a `component`.
        const COMPOUND_PORT = 1 << 26;
    }
}

impl Shader {
    /// Surveys the shader. The answer holds while [`revision`](Self::revision) stays the same.
    pub(crate) fn contents(&self) -> Contents {
        let mut contents = self.contents_as_whole() | self.contents_of_code();
        for id in self.variable_ids() {
            contents |= self.contents_of_variable(&self[id]);
        }
        let holds_opaque = |id| self.types.holds(Type::of_struct(id)).contains(Holds::OPAQUE);
        if self.types.struct_ids().any(holds_opaque) {
            contents |= Contents::OPAQUE;
        }
        if !self.builtins().all(|(builtin, _)| is_everywhere(builtin)) {
            contents |= Contents::SPECIAL_BUILTIN;
        }
        contents
    }

    fn contents_as_whole(&self) -> Contents {
        let mut contents = match self.stage() {
            Stage::Fragment => Contents::FRAGMENT,
            Stage::TessControl | Stage::TessEvaluation => Contents::TESSELLATION,
            stage if stage.has_work_groups() => Contents::WORK_GROUP,
            _ => Contents::empty(),
        };
        contents.set(Contents::OPENGL, self.dialect.api == Api::OpenGl);
        contents.set(Contents::YUV, self.properties.may_use_yuv);
        contents.set(Contents::PIXEL_LOCAL, !self.properties.pixel_local_planes.is_empty());
        contents
    }

    fn contents_of_code(&self) -> Contents {
        let by_key: [(Key, Contents); 8] = [
            (Kind::If.into(), Contents::IF),
            (Kind::Switch.into(), Contents::SWITCH),
            (Kind::Loop.into(), Contents::LOOP),
            (Kind::Ternary.into(), Contents::TERNARY),
            (Kind::Sequence.into(), Contents::SEQUENCE),
            (Kind::Length.into(), Contents::LENGTH),
            (BinaryOp::Equal.into(), Contents::EQUALITY),
            (BinaryOp::NotEqual.into(), Contents::EQUALITY),
        ];
        let mut contents = Contents::empty();
        for (key, flag) in by_key {
            if self.may_contain(key) {
                contents |= flag;
            }
        }
        let has_impure = self.builtins_ever_called().any(|builtin| !builtin.is_constant());
        contents.set(Contents::IMPURE_BUILTIN, has_impure);
        contents.set(Contents::FUNCTION, self.function_ids().any(|id| !self[id].is_main()));
        contents
    }

    fn contents_of_variable(&self, variable: &Variable) -> Contents {
        let mut contents = match variable.storage {
            Storage::Local | Storage::Parameter(Direction::In) => Contents::empty(),
            Storage::Parameter(_) => Contents::OUT_PARAMETER,
            Storage::Global if variable.known == Known::Nothing => Contents::GLOBAL,
            Storage::Global | Storage::Extended(_) => Contents::empty(),
            Storage::Shared => Contents::SHARED,
            Storage::Uniform | Storage::Buffer => self.contents_of_resource(variable),
            Storage::In | Storage::Out => contents_of_port(variable),
            Storage::InOut => contents_of_port(variable) | Contents::FETCHED_COLOR,
        };
        if !variable.ty.is_numeric() && self.types.innermost(variable.ty).is_opaque() {
            contents |= Contents::OPAQUE;
        }
        if let Known::Specialized(_) = variable.known {
            contents |= Contents::SPECIALIZED;
        }
        contents
    }

    fn contents_of_resource(&self, resource: &Variable) -> Contents {
        let ty = resource.ty;
        let mut contents = if resource.storage == Storage::Buffer {
            Contents::BUFFER
        } else if ty.is_opaque() || self.types.block(ty).is_some() {
            Contents::empty()
        } else {
            Contents::LOOSE_UNIFORM
        };
        contents.set(Contents::RESOURCE_ARRAY, ty.is_array());
        contents
    }
}

fn contents_of_port(port: &Variable) -> Contents {
    let mut contents = Contents::empty();
    if port.builtin.is_none() {
        let is_whole = port.ty.is_scalar() || port.ty.is_vector();
        contents.set(Contents::COMPOUND_PORT, !is_whole || port.layout.has(LayoutKey::Component));
        contents.set(Contents::UNLOCATED_PORT, !port.layout.has(LayoutKey::Location));
    }
    contents
}

fn is_everywhere(builtin: BuiltinVariable) -> bool {
    use BuiltinVariable::*;
    matches!(builtin, Position | FragCoord | FrontFacing | VertexIndex | InstanceIndex)
        || matches!(builtin, GlobalInvocationID | LocalInvocationID | WorkGroupID)
}
