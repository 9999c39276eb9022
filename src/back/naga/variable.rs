//! What stands for a variable: a value, a local, a global, a constant or an override.
//!
//! Each is made when it is first named, so the module has only what the entry point uses.

use naga::{AddressSpace, Expression, Handle, StorageAccess};

use super::Language;
use super::builder::{Builder, DEEPEST_BLOCK, Typed, naga_span};
use super::memory::{Form, Memory, Space, Stored};
use super::place::{Place, Reference};
use super::survey::Usage;
use crate::diagnostic::Diagnostic;
use crate::interface::{Layouts, Packing, Rules};
use crate::tree::{
    ConstantId, Known, LayoutKey, Namespace, NodeId, Qualifiers, Storage, Type, VariableId,
};

#[derive(Clone, Copy, Debug)]
pub(super) enum Slot {
    Unset,
    /// The value that was last assigned to it.
    Value(Handle<Expression>),
    /// A pointer to a variable of the function.
    Pointer(Handle<Expression>),
    /// Where it starts among the builder's globals. An array of resources and a combined sampler
    /// take several.
    Global(u32),
    Constant(Handle<naga::Constant>),
    Override(Handle<naga::Override>),
}

pub(super) struct Global {
    handle: Handle<naga::GlobalVariable>,
    pub form: Form,
    /// The expression for it, with how many functions there were before the one that has it.
    expression: Option<(usize, Handle<Expression>)>,
}

impl Builder<'_> {
    pub(super) fn variable(&mut self, variable: VariableId) -> Reference {
        let ty = self.shader[variable].ty;
        match self.slots[variable.index()] {
            Slot::Unset => self.first_use(variable),
            Slot::Value(handle) => Reference::Value(Typed { handle, ty }),
            Slot::Pointer(pointer) => Reference::Place(Place::new(pointer, ty, Form::Plain)),
            Slot::Global(index) => Reference::Place(Place::new(
                self.global_expression(index),
                ty,
                self.globals[index as usize].form,
            )),
            Slot::Constant(constant) => {
                Reference::Value(self.add_result(Expression::Constant(constant), ty))
            }
            Slot::Override(constant) => {
                Reference::Value(self.add_result(Expression::Override(constant), ty))
            }
        }
    }

    fn first_use(&mut self, id: VariableId) -> Reference {
        let variable = &self.shader[id];
        let slot =
            match (variable.known, variable.storage) {
                (Known::Constant(values), _) => return self.named_constant(id, values),
                (Known::Specialized(values), Storage::Global) => {
                    return self.specialization_constant(id, values);
                }
                (_, Storage::Uniform | Storage::Buffer) => self.declare_resource(id),
                (_, Storage::Shared) => self.at(variable.span, |this| this.declare_shared(id)),
                _ if self.is_private(id) => self.at(variable.span, |this| this.declare_private(id)),
                _ if self.is_value(id) => return Reference::Value(self.zero(variable.ty)),
                _ => Slot::Pointer(self.at(variable.span, |this| {
                    this.local(this.variable_name(id), variable.ty, None)
                })),
            };
        self.slots[id.index()] = slot;
        self.variable(id)
    }

    /// Whether it must be a global. One that only `main` names is a local of the entry point.
    fn is_private(&self, variable: VariableId) -> bool {
        !self.shader[variable].storage.is_in_function()
            && self.survey.usage(variable).contains(Usage::OUTSIDE_MAIN)
    }

    /// Whether it has no address, and is only a name for the last value that it was given.
    pub(super) fn is_value(&self, variable: VariableId) -> bool {
        !self.survey.usage(variable).contains(Usage::ADDRESSED)
            && !matches!(self.slots[variable.index()], Slot::Pointer(_))
            && !matches!(
                self.shader[variable].storage,
                Storage::Uniform | Storage::Buffer | Storage::Shared
            )
            && !self.is_private(variable)
    }

    /// `variable = value`.
    pub(super) fn set(&mut self, id: VariableId, mut value: Typed) {
        if !self.is_value(id) {
            if let Reference::Place(place) = self.variable(id) {
                self.store(place, value);
            }
            return;
        }
        let variable = &self.shader[id];
        if variable.namespace == Namespace::User && !variable.storage.is_interface() {
            match self.variable_name(id) {
                // naga gives no name to a literal.
                name if self.is_constant(value) => value = self.prevent_const_eval_as(value, name),
                Some(name) => self.give_name(value, name),
                None => {}
            }
        }
        self.slots[id.index()] = Slot::Value(value.handle);
    }

    /// Gives a variable of the function its first value.
    pub(super) fn initialize(&mut self, id: VariableId, initializer: NodeId) {
        if matches!(self.shader[id].known, Known::Constant(_)) {
            return;
        }
        let value = self.value(initializer);
        let is_unset = matches!(self.slots[id.index()], Slot::Unset);
        // naga runs an initialiser once, when the function starts.
        if is_unset
            && self.body.loops == 0
            && self.is_constant(value)
            && !self.is_value(id)
            && !self.is_private(id)
        {
            self.slots[id.index()] =
                Slot::Pointer(self.local(self.variable_name(id), value.ty, Some(value.handle)));
        } else {
            self.set(id, value);
        }
    }

    /// Runs the initialisers of globals that their declarations in the module do not have.
    pub(super) fn initialize_globals(&mut self) {
        let shader = self.shader;
        for (id, declaration) in shader.globals() {
            let is_variable =
                shader[id].storage == Storage::Global && shader[id].known == Known::Nothing;
            let &[initializer] = shader.children(declaration) else { continue };
            let has_init = match self.slots[id.index()] {
                Slot::Global(index) => {
                    let handle = self.globals[index as usize].handle;
                    self.module.global_variables[handle].init.is_some()
                }
                _ => false,
            };
            if !is_variable || has_init || !self.survey.usage(id).contains(Usage::NAMED) {
                continue;
            }
            if shader.is_constant_expression(initializer) {
                self.initialize(id, initializer);
            } else {
                self.at(shader.span(initializer), |this| {
                    this.refuse("globals whose initialisers are computed")
                });
            }
        }
    }

    fn named_constant(&mut self, id: VariableId, values: ConstantId) -> Reference {
        let variable = &self.shader[id];
        let values = self.shader.values(values, variable.ty);
        let is_named = variable.namespace == Namespace::User || !variable.ty.is_numeric();
        let Some(init) = is_named.then(|| self.global_constant(variable.ty, values)).flatten()
        else {
            return Reference::Value(self.constant(variable.ty, values));
        };
        let constant =
            naga::Constant { name: self.variable_name(id), ty: self.ty(variable.ty), init };
        self.slots[id.index()] =
            Slot::Constant(self.module.constants.append(constant, naga_span(variable.span)));
        self.variable(id)
    }

    fn specialization_constant(&mut self, id: VariableId, values: ConstantId) -> Reference {
        let shader = self.shader;
        let variable = &self.shader[id];
        let number = variable.layout.get(LayoutKey::ConstantId);
        let is_fixed =
            !self.is_for(Language::Wgsl) || self.survey.usage(id).contains(Usage::SIZES_ARRAY);
        match (number, self.survey.initializer(shader, id)) {
            _ if self.has_failed() => Reference::Value(self.placeholder(variable.ty)),
            // The WGSL writer takes only literals outside functions, so this is computed wherever
            // it is named.
            (None, Some(initializer)) if !is_fixed => {
                Reference::Value(self.derived_constant(initializer))
            }
            (Some(number), _) if !is_fixed => {
                let init = self.global_constant(variable.ty, shader.values(values, variable.ty));
                let name = self.variable_name(id);
                let ty = self.ty(variable.ty);
                let constant = naga::Override { name, id: u16::try_from(number).ok(), ty, init };
                if constant.id.is_none() || init.is_none() {
                    self.at(variable.span, |this| {
                        this.refuse("override with this number or this value")
                    });
                }
                self.slots[id.index()] = Slot::Override(
                    self.module.overrides.append(constant, naga_span(variable.span)),
                );
                self.variable(id)
            }
            _ => self.named_constant(id, values),
        }
    }

    /// Each counts as a level of nesting, so that a chain of them cannot exhaust the stack.
    fn derived_constant(&mut self, initializer: NodeId) -> Typed {
        let height = self.shader.height(initializer) as u32;
        if self.body.depth + height > DEEPEST_BLOCK {
            return self.refuse_value(
                "such long chains of specialisation constants",
                self.shader.ty(initializer),
            );
        }
        self.body.depth += height;
        let value = self.value(initializer);
        self.body.depth -= height;
        value
    }

    /// Warns of each specialisation constant that the host cannot set.
    pub(super) fn warn_of_fixed_constants(&mut self) {
        for (id, _) in self
            .shader
            .globals()
            .filter(|&(id, _)| self.shader[id].layout.has(LayoutKey::ConstantId))
        {
            let reason = match self.options.language {
                Language::Wgsl if self.survey.usage(id).contains(Usage::SIZES_ARRAY) => {
                    "it is the length of an array"
                }
                Language::Wgsl => continue,
                Language::Hlsl | Language::Msl => "only WGSL has overrides",
            };
            let message = format!("this specialisation constant keeps its default value: {reason}");
            self.warnings.push(Diagnostic::warning(self.shader[id].span, message));
        }
    }

    fn declare_private(&mut self, id: VariableId) -> Slot {
        let shader = self.shader;
        let ty = self.shader[id].ty;
        let values = self.survey.initializer(shader, id).and_then(|it| shader.constant(it));
        let init = values.and_then(|it| self.global_constant(ty, it));
        let stored = self.ty(ty);
        let index = self.add_global(
            self.variable_name(id),
            AddressSpace::Private,
            Stored { ty: stored, form: Form::Plain },
        );
        self.last_global().init = init;
        Slot::Global(index)
    }

    fn declare_shared(&mut self, id: VariableId) -> Slot {
        let shader = self.shader;
        let ty = self.shader[id].ty;
        let stored = if self.survey.usage(id).contains(Usage::ATOMIC) {
            let is_atomic = !shader.types.innermost(ty).is_struct();
            let memory = Memory {
                rules: Rules::new(Packing::Std430),
                space: Space::Atomic,
                is_atomic,
                block_size: 0,
            };
            self.stored(ty, memory, &mut Layouts::new(&shader.types))
        } else {
            Stored { ty: self.ty(ty), form: Form::Plain }
        };
        Slot::Global(self.add_global(self.variable_name(id), AddressSpace::WorkGroup, stored))
    }

    /// The address space and the stored type of one block of `id`.
    pub(super) fn block_type(&mut self, id: VariableId) -> (AddressSpace, Stored) {
        let shader = self.shader;
        let variable = &self.shader[id];
        let usage = self.survey.usage(id);
        let ty = shader.types.innermost(variable.ty);
        let is_read_only = variable.qualifiers.contains(Qualifiers::READONLY);
        let access = if is_read_only {
            StorageAccess::LOAD
        } else {
            StorageAccess::LOAD | StorageAccess::STORE
        };
        let (address_space, space) = match variable.storage {
            Storage::Buffer if usage.contains(Usage::ATOMIC) => {
                (AddressSpace::Storage { access }, Space::Atomic)
            }
            Storage::Buffer => (AddressSpace::Storage { access }, Space::Writable),
            _ if variable.layout.has(LayoutKey::PushConstant) => {
                (AddressSpace::Immediate, Space::Immediate)
            }
            _ => (AddressSpace::Uniform, Space::Uniform),
        };
        let is_default_block = variable.namespace == Namespace::Internal && space == Space::Uniform;
        let block_size = if is_default_block { self.options.default_block_size } else { 0 };
        let memory =
            Memory { rules: Rules::of_block(shader, id), space, is_atomic: false, block_size };
        (address_space, self.stored(ty, memory, &mut Layouts::new(&shader.types)))
    }

    /// Returns its place among the builder's globals.
    pub(super) fn add_global(
        &mut self,
        name: Option<String>,
        space: AddressSpace,
        stored: Stored,
    ) -> u32 {
        let memory_decorations = naga::MemoryDecorations::empty();
        let global = naga::GlobalVariable {
            name,
            space,
            binding: None,
            ty: stored.ty,
            init: None,
            memory_decorations,
        };
        let handle = self.module.global_variables.append(global, naga_span(self.span));
        self.globals.push(Global { handle, form: stored.form, expression: None });
        self.globals.len() as u32 - 1
    }

    pub(super) fn last_global(&mut self) -> &mut naga::GlobalVariable {
        &mut self.module.global_variables[self.globals[self.globals.len() - 1].handle]
    }

    pub(super) fn global_expression(&mut self, index: u32) -> Handle<Expression> {
        let function = self.module.functions.len();
        let global = &self.globals[index as usize];
        if let Some((_, expression)) = global.expression.filter(|&(owner, _)| owner == function) {
            return expression;
        }
        let expression =
            self.add_result(Expression::GlobalVariable(global.handle), Type::VOID).handle;
        self.globals[index as usize].expression = Some((function, expression));
        expression
    }
}
