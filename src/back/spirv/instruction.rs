//! Calls that are one instruction, which the declaration names: that of a built-in function in
//! `shaders/builtins`, or a `spirv_instruction` in the shader.

use spirv::{Capability, Op as Opcode};

use super::Emitter;
use super::constant::Literal;
use super::lvalue::Lvalue;
use super::module::{Id, NO_ID};
use crate::diagnostic::Span;
use crate::tree::{
    Direction, ExtendedStorage, FunctionId, Intrinsic, LayoutKey, NodeId, Op, Overload, Qualifiers,
    Requirement, SpirvForm, Storage, Type,
};

/// NVIDIA's first instructions for rays take the location of a payload, and not the variable.
fn takes_location(opcode: u32, requirement: Requirement) -> bool {
    matches!(requirement, Requirement::Payload | Requirement::CallableData)
        && matches!(Opcode::from_u32(opcode), Some(Opcode::TraceNV | Opcode::ExecuteCallableNV))
}

impl Emitter<'_> {
    /// Declares the capabilities of a built-in function or variable that is used at `user`.
    pub(super) fn require_declared(&mut self, form: SpirvForm, user: Span) {
        for &number in form.capabilities {
            match Capability::from_u32(number) {
                Some(capability) if super::subgroup::is_subgroup_capability(capability) => {
                    self.require_subgroups(capability, user);
                }
                _ => self.module.require_number(number),
            }
        }
    }

    /// Writes the call `node` of `overload`, whose declaration gives its `opcode`.
    ///
    /// The arguments are the operands. An `out` argument gets the result instead.
    pub(super) fn declared_instruction(
        &mut self,
        node: NodeId,
        overload: Overload,
        form: SpirvForm,
        opcode: u32,
    ) -> Id {
        let shader = self.shader;
        let start = self.stack_top();
        if let Some(scope) = form.scope {
            let scope = self.uint(scope);
            self.push(scope);
        }
        self.tables.stack.extend(form.group);
        let mut result = shader.ty(node);
        let mut target: Option<Lvalue> = None;
        for (position, &argument) in shader.children(node).iter().enumerate() {
            match overload.parameters().get(position) {
                Some(parameter) if parameter.direction == Direction::Out => {
                    result = shader.ty(argument);
                    target = Some(self.lvalue(argument));
                }
                Some(parameter) if parameter.ty.image().is_some() => {
                    let image = self.handle(argument, false);
                    self.decorate_processed(image, overload.function(), position);
                    self.push(image.id);
                }
                parameter => {
                    let requirement = parameter.map_or(Requirement::None, |it| it.requirement);
                    let operand = if takes_location(opcode, requirement) {
                        self.value(argument)
                    } else {
                        self.operand(argument, requirement)
                    };
                    self.push(operand);
                }
            }
        }
        self.begin_operation(node);
        let id = self.instruction_from_stack(opcode, form.set, result, start);
        if let Some(target) = target {
            self.store(&target, id);
        }
        id
    }

    fn operand(&mut self, argument: NodeId, requirement: Requirement) -> u32 {
        let shader = self.shader;
        let number = shader.constant(argument).map_or(0, |values| values[0].bits() as u32);
        match requirement {
            Requirement::Literal => number,
            Requirement::Committed => self.uint(number),
            Requirement::Payload
            | Requirement::CallableData
            | Requirement::HitAttributes
            | Requirement::HitAttributesNV => {
                let pointer = self.find_payload(requirement.located_storage(), Some(number));
                pointer.unwrap_or_else(|| {
                    self.reject(shader.span(argument), "no variable has this location")
                })
            }
            Requirement::Constant | Requirement::ClusterSize => {
                self.require_constant(argument, "this argument")
            }
            _ if requirement.is_by_reference() => self.component_lvalue(argument).pointer,
            _ if shader.ty(argument).is_opaque() => self.handle(argument, false).id,
            _ => self.value(argument),
        }
    }

    /// The pointer to the variable that has one of `classes`, and `location` if that is given.
    pub(super) fn find_payload(
        &mut self,
        classes: &[ExtendedStorage],
        location: Option<u32>,
    ) -> Option<Id> {
        let shader = self.shader;
        let (payload, _) = shader.globals().find(|&(id, _)| {
            matches!(shader[id].storage, Storage::Extended(class) if classes.contains(&class))
                && (location.is_none() || shader[id].layout.get(LayoutKey::Location) == location)
        })?;
        self.tables.definitions[payload.index()].pointer()
    }

    /// Writes the call `node` of a `function` that the shader has declared as `instruction`.
    pub(super) fn intrinsic_call(
        &mut self,
        node: NodeId,
        function: FunctionId,
        instruction: &Intrinsic,
    ) -> Id {
        let shader = self.shader;
        self.require_intrinsic(instruction);
        let start = self.stack_top();
        let mut referenced = Vec::new();
        for (&argument, &parameter) in
            shader.children(node).iter().zip(&shader[function].parameters)
        {
            let parameter = &shader[parameter];
            if parameter.qualifiers.contains(Qualifiers::LITERAL)
                && let (Some(&[value]), Some(scalar)) =
                    (shader.constant(argument), parameter.ty.scalar())
            {
                self.tables.stack.extend_from_slice(Literal::new(value, scalar).words());
            } else if parameter.storage.direction() != Direction::In {
                let lvalue = self.component_lvalue(argument);
                self.push(lvalue.pointer);
                referenced.push(lvalue);
            } else {
                let operand = self.operand(argument, Requirement::None);
                self.push(operand);
            }
        }
        self.begin_operation(node);
        let set = instruction.set.map_or("", |set| &shader[set]);
        let id = self.instruction_from_stack(instruction.code, set, shader.ty(node), start);
        for lvalue in &referenced {
            self.invalidate(lvalue);
        }
        id
    }

    /// An l-value whose pointer reaches exactly what `node` names.
    fn component_lvalue(&mut self, node: NodeId) -> Lvalue {
        let lvalue = self.lvalue(node);
        match lvalue.swizzle {
            None => lvalue,
            Some(swizzle) if swizzle.size() == 1 => {
                let index = self.int(swizzle.get(0).into());
                self.element_of(&lvalue, index)
            }
            Some(_) => {
                self.reject(self.shader.span(node), "SPIR-V has no pointer to a swizzle");
                lvalue
            }
        }
    }

    /// Writes an instruction with the operands from `start` on, and drops them. If `set` is not
    /// empty, it is an extended one.
    pub(super) fn instruction_from_stack(
        &mut self,
        opcode: u32,
        set: &str,
        result: Type,
        start: usize,
    ) -> Id {
        if opcode > u32::from(u16::MAX) && set.is_empty() {
            self.reject(Span::NONE, "an opcode has at most 16 bits");
        }
        let has_result = result != Type::VOID || !set.is_empty();
        let id = if has_result { self.module.new_id() } else { NO_ID };
        let mut head = if has_result { vec![self.ty(result), id] } else { Vec::new() };
        let mut core = opcode;
        if !set.is_empty() {
            head.extend([self.module.import_named(set), opcode]);
            core = Opcode::ExtInst as u32;
        }
        self.module.body.push_numbered(core, &head, &self.tables.stack[start..]);
        self.pop_from(start);
        if let Some(core) = Opcode::from_u32(core).filter(|_| has_result) {
            self.decorate_result(id, core, result);
        }
        id
    }

    /// The function that the argument `node` names.
    pub(super) fn callback(&mut self, node: NodeId, function: FunctionId) -> Id {
        let shader = self.shader;
        let is_argument =
            shader.parent(node).is_some_and(|it| matches!(shader.op(it), Op::Builtin(_)));
        if !is_argument {
            return self.reject(shader.span(node), "this function needs its arguments");
        }
        self.callee(node, function)
    }
}
