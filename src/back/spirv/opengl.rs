//! What only OpenGL's environment has (`GL_ARB_gl_spirv`): uniforms outside blocks, atomic
//! counters, rectangle textures, and its own conventions for the window.

use spirv::{
    Capability, Decoration, Dim, ExecutionMode as Mode, MemorySemantics as Semantics, Op as Opcode,
    Scope, StorageClass,
};

use super::module::{Id, NO_ID};
use super::types::Representation;
use super::variable::Definition;
use super::{Emitter, Environment};
use crate::tree::{
    Builtin, BuiltinVariable, Dimension, Image, LayoutKey, NodeId, Type, Variable, VariableId,
};

fn counter_opcode(function: Builtin) -> Option<Opcode> {
    Some(match function {
        Builtin::AtomicCounter => Opcode::AtomicLoad,
        Builtin::AtomicCounterIncrement => Opcode::AtomicIIncrement,
        Builtin::AtomicCounterDecrement => Opcode::AtomicIDecrement,
        Builtin::AtomicCounterAdd => Opcode::AtomicIAdd,
        Builtin::AtomicCounterSubtract => Opcode::AtomicISub,
        Builtin::AtomicCounterMin => Opcode::AtomicUMin,
        Builtin::AtomicCounterMax => Opcode::AtomicUMax,
        Builtin::AtomicCounterAnd => Opcode::AtomicAnd,
        Builtin::AtomicCounterOr => Opcode::AtomicOr,
        Builtin::AtomicCounterXor => Opcode::AtomicXor,
        Builtin::AtomicCounterExchange => Opcode::AtomicExchange,
        Builtin::AtomicCounterCompSwap => Opcode::AtomicCompareExchange,
        _ => return None,
    })
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn is_for_opengl(&self) -> bool {
        self.options.environment == Some(Environment::OpenGl4_5)
    }

    pub(super) fn opengl_dimension(&self, image: Image) -> Option<Dim> {
        (self.is_for_opengl() && image.dimension == Dimension::Rect).then_some(Dim::DimRect)
    }

    /// The modes that say what `gl_FragCoord` counts from. Only OpenGL has a choice.
    pub(super) fn window_modes(&self) -> impl Iterator<Item = Mode> + use<> {
        let point = self.shader.find_builtin(BuiltinVariable::FragCoord);
        let has = |key| point.is_some_and(|point| self.shader[point].layout.has(key));
        let is_lower_left = self.is_for_opengl() && !has(LayoutKey::OriginUpperLeft);
        let is_integer = self.is_for_opengl() && has(LayoutKey::PixelCenterInteger);
        let origin = if is_lower_left { Mode::OriginLowerLeft } else { Mode::OriginUpperLeft };
        std::iter::once(origin).chain(is_integer.then_some(Mode::PixelCenterInteger))
    }

    /// Whether `uniform` is one of OpenGL's outside a block.
    pub(super) fn is_opengl_uniform(&self, uniform: &Variable) -> bool {
        self.is_for_opengl() && self.shader.types.block(uniform.ty).is_none()
    }

    pub(super) fn opengl_uniform(&mut self, variable: VariableId, initializer: Option<NodeId>) {
        let shader = self.shader;
        let entry = &shader[variable];
        let layout = &entry.layout;
        let innermost = shader.types.innermost(entry.ty);
        let is_counter = innermost == Type::ATOMIC_UINT;
        let class =
            if is_counter { StorageClass::AtomicCounter } else { StorageClass::UniformConstant };
        let representation =
            layout.format().map_or(Representation::Plain, Representation::Formatted);
        let value = initializer.map(|node| self.require_constant(node, "a uniform's initialiser"));
        let pointer = self.global_variable(variable, class, representation, value);
        self.define(variable, Definition::Memory { pointer, class, representation });
        if let Some(location) = layout.get(LayoutKey::Location) {
            self.module.decorate(pointer, Decoration::Location, &[location]);
        }
        if innermost.is_opaque() {
            self.decorate_resource(pointer, entry);
        }
        if is_counter {
            self.module.require(Capability::AtomicStorage);
            let offset = layout.get(LayoutKey::Offset).unwrap_or(0);
            self.module.decorate(pointer, Decoration::Offset, &[offset]);
        }
    }

    /// Writes what `call` of `function` does to atomic counters. Returns its result if that is all
    /// that it does.
    pub(super) fn counter_function(&mut self, call: NodeId, function: Builtin) -> Option<Id> {
        match function {
            Builtin::MemoryBarrierAtomicCounter => {
                self.counter_barrier(Scope::Device);
                return Some(NO_ID);
            }
            Builtin::MemoryBarrier => self.counter_barrier(Scope::Device),
            Builtin::GroupMemoryBarrier => self.counter_barrier(Scope::Workgroup),
            _ => {}
        }
        Some(self.counter_operation(call, counter_opcode(function)?))
    }

    fn counter_barrier(&mut self, scope: Scope) {
        if self.module.has(Capability::AtomicStorage) {
            let scope = self.uint(scope as u32);
            let semantics = Semantics::ATOMIC_COUNTER_MEMORY | Semantics::ACQUIRE_RELEASE;
            let semantics = self.uint(semantics.bits());
            self.module.body.push(Opcode::MemoryBarrier, &[scope, semantics]);
        }
    }

    fn counter_operation(&mut self, call: NodeId, opcode: Opcode) -> Id {
        let arguments = self.shader.children(call);
        let pointer = self.lvalue(arguments[0]).pointer;
        let scope = self.uint(Scope::Device as u32);
        let relaxed = self.uint(Semantics::RELAXED.bits());
        let mut operands = vec![pointer, scope, relaxed];
        for &argument in &arguments[1..] {
            self.module.require(Capability::AtomicStorageOps);
            operands.push(self.value(argument));
        }
        if let [.., expected, value] = operands[3..] {
            operands.splice(3.., [relaxed, value, expected]);
        }
        let before = self.emit(opcode, Type::UINT, &operands);
        if opcode != Opcode::AtomicIDecrement {
            return before;
        }
        // This function alone returns the new value.
        let one = self.uint(1);
        self.emit(Opcode::ISub, Type::UINT, &[before, one])
    }
}
