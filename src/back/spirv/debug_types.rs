//! The types of `NonSemantic.Shader.DebugInfo.100`.

use spirv::NonsemanticShaderDebuginfo100Op as Debug;

use super::Emitter;
use super::debug::FLAG_IS_PUBLIC;
use super::module::{Id, NO_ID};
use super::operator::by_scalar;
use crate::diagnostic::Span;
use crate::tree::{Length, Scalar, StructId, Type, TypeKind};

// Numbers that the `spirv` crate does not have.
const NO_FLAGS: u32 = 0;
const TAG_STRUCTURE: u32 = 1;
const ENCODING_BOOLEAN: u32 = 2;
const ENCODING_FLOAT: u32 = 3;
const ENCODING_SIGNED: u32 = 4;
const ENCODING_UNSIGNED: u32 = 6;

impl Emitter<'_> {
    pub(super) fn debug_type(&mut self, ty: Type) -> Id {
        if let Some(debugger) = &self.debugger
            && let Some(&id) = debugger.types.get(&ty)
        {
            return id;
        }
        let id = self.describe_type(ty);
        if let Some(debugger) = &mut self.debugger {
            debugger.types.insert(ty, id);
        }
        id
    }

    fn describe_type(&mut self, ty: Type) -> Id {
        match self.shader.types.kind(ty) {
            TypeKind::Array(element, length) => self.describe_array(element, length),
            TypeKind::Struct(id) => self.describe_struct(id),
            _ if ty == Type::VOID => self.ty(ty),
            _ if ty.is_matrix() => {
                let column = self.debug_type(ty.column());
                let count = self.uint(ty.columns());
                let is_column_major = self.boolean(true);
                self.describe(Debug::DebugTypeMatrix, &[column, count, is_column_major])
            }
            _ if ty.is_vector() => {
                let component = self.debug_type(ty.resized(1));
                let count = self.uint(ty.rows());
                self.describe(Debug::DebugTypeVector, &[component, count])
            }
            _ => self.describe_leaf(ty),
        }
    }

    fn describe_array(&mut self, element: Type, length: Length) -> Id {
        let count = match self.array_length(length) {
            Some(count) => count.id,
            None => self.uint(0),
        };
        let element = self.debug_type(element);
        self.describe(Debug::DebugTypeArray, &[element, count])
    }

    /// Describes a scalar, a buffer reference or an opaque type.
    fn describe_leaf(&mut self, ty: Type) -> Id {
        let name = self.module.string(&self.shader.type_name(ty).to_string());
        // A reference shows as its address, which also keeps a type that refers to itself finite.
        let scalar = if ty.is_reference() { Some(Scalar::Uint64) } else { ty.scalar() };
        let Some(scalar) = scalar else {
            let size = self.describe(Debug::DebugInfoNone, &[]);
            return self.describe_composite(name, Span::NONE, size, &[]);
        };
        let encoding = match scalar {
            Scalar::Bool => ENCODING_BOOLEAN,
            _ => by_scalar(Type::of(scalar), ENCODING_FLOAT, ENCODING_SIGNED, ENCODING_UNSIGNED),
        };
        let operands = [name, self.uint(scalar.bits()), self.uint(encoding), self.uint(NO_FLAGS)];
        self.describe(Debug::DebugTypeBasic, &operands)
    }

    /// Debuggers read offsets and sizes from the decorations, so those here are 0.
    fn describe_struct(&mut self, id: StructId) -> Id {
        let shader = self.shader;
        let zero = self.uint(0);
        let flags = self.uint(FLAG_IS_PUBLIC);
        let mut members = Vec::new();
        for (index, field) in shader[id].fields.iter().enumerate() {
            let name = self.debug_name(&|naming, out| naming.field(shader, id, index, out));
            let ty = self.debug_type(field.ty);
            let [file, line, column] = self.source_operands(field.span);
            let operands = [name, ty, file, line, column, zero, zero, flags];
            members.push(self.describe(Debug::DebugTypeMember, &operands));
        }
        let name = self.debug_name(&|naming, out| naming.struct_or_block(shader, id, out));
        self.describe_composite(name, shader[id].span, zero, &members)
    }

    fn describe_composite(&mut self, name: Id, span: Span, size: Id, members: &[Id]) -> Id {
        let [file, line, column] = self.source_operands(span);
        let unit = self.scopes().map_or(NO_ID, |scopes| scopes.unit);
        let tag = self.uint(TAG_STRUCTURE);
        let flags = self.uint(FLAG_IS_PUBLIC);
        let mut operands = vec![name, tag, file, line, column, unit, name, size, flags];
        operands.extend_from_slice(members);
        self.describe(Debug::DebugTypeComposite, &operands)
    }
}
