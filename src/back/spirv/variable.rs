//! What stands for each variable, and the variables that neither the host nor another stage sees.

use spirv::{Decoration, Op as Opcode, StorageClass};

use super::module::{Id, Part};
use super::place::Place;
use super::types::Form;
use super::{DebugInfo, Emitter};
use crate::dialect::Api;
use crate::interface::{Naming, Scope};
use crate::tree::{
    Kind, Known, LayoutKey, NodeId, Op, Precision, Qualifiers, Shader, Storage, Type, VariableId,
};

#[derive(Clone, Copy, Debug)]
pub(super) enum Binding {
    /// Nothing has been written for it yet.
    Unset,
    /// A constant or a specialisation constant.
    Constant(Id),
    /// It never changes, so it is the value that it started with.
    Value(Id),
    /// A pointer to it.
    Memory(Id, StorageClass, Form),
    /// A member of the output `gl_PerVertex`.
    VertexMember { block: Id, ty: Id, index: u32 },
    /// A pointer to a subgroup mask, which the shader sees as 64 bits.
    Mask(Id),
    /// A descriptor heap, the type of the array that it is seen as, and what the elements point to.
    Heap { heap: Id, array: Id, class: StorageClass, form: Form },
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn bind(&mut self, variable: VariableId, binding: Binding) {
        self.tables.bindings[variable.index()] = binding;
    }

    /// What stands for `variable`. Built-ins and plain constants are written at their first use.
    #[inline]
    pub(super) fn binding(&mut self, variable: VariableId, user: NodeId) -> Binding {
        if matches!(self.tables.bindings[variable.index()], Binding::Unset) {
            let binding = self.first_use(variable, user);
            self.bind(variable, binding);
        }
        self.tables.bindings[variable.index()]
    }

    fn first_use(&mut self, variable: VariableId, user: NodeId) -> Binding {
        let shader = self.shader;
        let entry = &self.shader[variable];
        match (entry.known, entry.builtin) {
            (Known::Constant(values), _) => {
                Binding::Constant(self.constant(entry.ty, shader.values(values, entry.ty)))
            }
            (_, Some(builtin)) => self.builtin_variable(builtin, variable, shader.span(user)),
            _ => Binding::Value(
                self.refuse(shader.span(user), "this is used outside the scope of its declaration"),
            ),
        }
    }

    pub(super) fn global(&mut self, variable: VariableId, declaration: NodeId) {
        let shader = self.shader;
        let entry = &self.shader[variable];
        self.span = entry.span;
        if entry.storage.is_interface() {
            return self.interface_variable(variable);
        }
        if !self.declare_constant(variable, declaration) {
            let class = if entry.storage == Storage::Shared {
                StorageClass::Workgroup
            } else {
                StorageClass::Private
            };
            let constant =
                shader.children(declaration).first().and_then(|&value| shader.constant(value));
            let initializer = constant.map(|values| self.constant(entry.ty, values));
            let id = self.global_variable(variable, class, Form::Plain, initializer);
            self.bind(variable, Binding::Memory(id, class, Form::Plain));
        }
    }

    /// Stores what is left of the globals' initialisers, such as floating-point operations on
    /// specialisation constants.
    pub(super) fn initialize_globals(&mut self) {
        let shader = self.shader;
        for (variable, declaration) in shader.globals() {
            if let &[value] = shader.children(declaration)
                && let Binding::Memory(id, StorageClass::Private, _) =
                    self.tables.bindings[variable.index()]
                && shader.constant(value).is_none()
            {
                self.span = shader[variable].span;
                let value = self.value(value);
                self.module.body.push(Opcode::Store, [id, value]);
            }
        }
    }

    /// Deals with `variable`, and says so, if SPIR-V has it as a constant.
    fn declare_constant(&mut self, variable: VariableId, declaration: NodeId) -> bool {
        let shader = self.shader;
        let entry = &self.shader[variable];
        let Known::Specialized(default) = entry.known else { return entry.known != Known::Nothing };
        let id = match (entry.layout.get(LayoutKey::ConstantId), entry.ty.scalar()) {
            (Some(key), Some(scalar)) => {
                let id =
                    self.specialization_constant(shader.values(default, entry.ty)[0], scalar, key);
                self.name_variable(id, variable);
                Some(id)
            }
            _ => shader.children(declaration).first().and_then(|&value| self.specialized(value)),
        };
        id.inspect(|&id| self.bind(variable, Binding::Constant(id))).is_some()
    }

    /// The size of an array goes on naming the local constants of its function when a pass has put
    /// a copy in its place.
    #[cold]
    pub(super) fn declare_dropped_constants(&mut self) {
        if self.has_failed() {
            return;
        }
        let shader = self.shader;
        let dropped = shader
            .find_including_detached(Kind::Declaration)
            .filter(|&node| !shader.is_attached(node));
        for declaration in Vec::from_iter(dropped).into_iter().rev() {
            let is_unset = |&id: &VariableId| {
                shader[id].storage == Storage::Local
                    && matches!(self.tables.bindings[id.index()], Binding::Unset)
            };
            if let Some(variable) = shader.declared(declaration).filter(is_unset) {
                self.declare_constant(variable, declaration);
            }
        }
    }

    pub(super) fn global_variable(
        &mut self,
        variable: VariableId,
        class: StorageClass,
        form: Form,
        initializer: Option<Id>,
    ) -> Id {
        let pointer = self.pointer_type(class, self.shader[variable].ty, form);
        let id = self.module.variable(pointer, class, initializer);
        self.describe_pointer(id, variable);
        self.debug_global(id, variable);
        id
    }

    /// A declaration in a function. One that control never reaches may still be used after a later
    /// `case`.
    pub(super) fn local(&mut self, variable: VariableId, declaration: NodeId) {
        let shader = self.shader;
        if self.declare_constant(variable, declaration) {
            return;
        }
        let value = shader
            .children(declaration)
            .first()
            .filter(|_| self.flow.is_open())
            .map(|&it| self.value(it));
        let may_be_skipped =
            shader.ancestors(declaration).nth(1).map(|it| shader.op(it)) == Some(Op::Switch);
        self.start_variable(variable, value, may_be_skipped);
    }

    /// Gives a local or a parameter its first value, and memory if it needs that.
    pub(super) fn start_variable(
        &mut self,
        variable: VariableId,
        value: Option<Id>,
        needs_memory: bool,
    ) {
        let needs_memory = needs_memory
            || self.tables.survey.needs_memory(variable)
            || self.options.debug_info > DebugInfo::Names;
        if let Some(value) = value.filter(|_| !needs_memory) {
            return self.bind(variable, Binding::Value(value));
        }
        let id = self.module.id();
        self.tables.forward.add_local(variable, id, self.options.debug_info);
        self.debug_local(id, variable);
        self.bind(variable, Binding::Memory(id, StorageClass::Function, Form::Plain));
        value.inspect(|&value| self.store_local(variable, id, value));
    }

    pub(super) fn temporary(&mut self, ty: Type) -> Place {
        let pointer = self.pointer_type(StorageClass::Function, ty, Form::Plain);
        let id = self.module.id();
        self.module.local(pointer, id);

        self.decorate_references(id, ty);
        Place::new(id, ty, StorageClass::Function, Form::Plain)
    }

    /// A place that holds `value`, to index it at run time.
    pub(super) fn spill(&mut self, value: Id, ty: Type) -> Place {
        if !self.module.is_constant(value) {
            let place = self.temporary(ty);
            self.store(&place, value);
            return place;
        }
        let pointer = self.pointer_type(StorageClass::Private, ty, Form::Plain);
        let table = self.tables.lookup_tables.entry(value);
        let id = *table
            .or_insert_with(|| self.module.variable(pointer, StorageClass::Private, Some(value)));
        Place::new(id, ty, StorageClass::Private, Form::Plain)
    }

    /// Names and decorates the pointer to `variable`.
    pub(super) fn describe_pointer(&mut self, id: Id, variable: VariableId) {
        let entry = &self.shader[variable];
        self.name_variable(id, variable);
        self.decorate_precision((id, None), entry.precision);
        self.decorate_references(id, entry.ty);
    }

    fn decorate_references(&mut self, pointer: Id, pointee: Type) {
        if self.shader.types.innermost(pointee).is_reference() {
            self.module.decorate(pointer, Decoration::AliasedPointer, &[]);
        }
    }

    pub(super) fn name_variable(&mut self, id: Id, variable: VariableId) {
        let shader = self.shader;
        self.name(id, |naming, out| variable_name(naming, shader, variable, out));
    }

    #[inline]
    pub(super) fn name(&mut self, id: Id, write: impl FnOnce(&Naming, &mut String)) {
        self.tables.name.clear();
        write(self.naming, &mut self.tables.name);
        self.module.name(id, &self.tables.name);
    }

    /// In desktop GLSL for OpenGL, precision qualifiers mean nothing.
    #[inline]
    pub(super) fn decorate_precision(&mut self, part: Part, precision: Precision) {
        let dialect = &self.shader.dialect;
        if is_relaxed(precision) && (dialect.version.is_es() || dialect.api == Api::Vulkan) {
            self.module.decorate_part(part, Decoration::RelaxedPrecision, &[]);
        }
    }

    #[inline]
    pub(super) fn decorate_qualifiers(&mut self, part: Part, qualifiers: Qualifiers) {
        if !qualifiers.is_empty() {
            self.decorate_each_qualifier(part, qualifiers);
        }
    }

    fn decorate_each_qualifier(&mut self, part: Part, qualifiers: Qualifiers) {
        use spirv::Capability::{FragmentBarycentricKHR, SampleRateShading};
        let rows = [
            (Qualifiers::INVARIANT, Decoration::Invariant, None),
            (Qualifiers::FLAT, Decoration::Flat, None),
            (Qualifiers::NOPERSPECTIVE, Decoration::NoPerspective, None),
            (Qualifiers::PER_VERTEX, Decoration::PerVertexKHR, Some(FragmentBarycentricKHR)),
            (Qualifiers::CENTROID, Decoration::Centroid, None),
            (Qualifiers::SAMPLE, Decoration::Sample, Some(SampleRateShading)),
            (Qualifiers::PATCH, Decoration::Patch, None),
            (Qualifiers::COHERENT | Qualifiers::VOLATILE, Decoration::Coherent, None),
            (Qualifiers::VOLATILE, Decoration::Volatile, None),
            (Qualifiers::RESTRICT, Decoration::Restrict, None),
            (Qualifiers::READONLY, Decoration::NonWritable, None),
            (Qualifiers::WRITEONLY, Decoration::NonReadable, None),
        ];
        for (_, decoration, capability) in
            rows.into_iter().filter(|row| qualifiers.intersects(row.0))
        {
            self.module.decorate_part(part, decoration, &[]);
            capability.inspect(|&capability| self.module.require(capability));
        }
    }
}

pub(super) fn variable_name(
    naming: &Naming,
    shader: &Shader,
    variable: VariableId,
    out: &mut String,
) {
    let entry = &shader[variable];
    let scope = if entry.storage.is_in_function() { Scope::Inner } else { Scope::Global };
    naming.append(&shader.names, entry.name, entry.namespace, scope, out);
}

#[inline]
pub(super) fn is_relaxed(precision: Precision) -> bool {
    matches!(precision, Precision::Low | Precision::Medium)
}
