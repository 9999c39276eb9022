//! What stands for each variable, and the variables that neither the host nor another stage sees.

use spirv::{Capability, Decoration, Op as Opcode, StorageClass};

use super::builtin_variable::PerVertexBlock;
use super::capability::EXPLICIT_VERTEX_PARAMETER;
use super::heap::HeapView;
use super::lvalue::Lvalue;
use super::module::{Decorated, Id};
use super::types::Representation;
use super::{DebugInfo, Emitter};
use crate::dialect::Api;
use crate::interface::{Naming, Scope};
use crate::tree::{
    Kind, Known, LayoutKey, NodeId, Precision, Qualifiers, Shader, Storage, Type, VariableId,
};

/// What stands for a variable in the module.
#[derive(Clone, Copy, Debug)]
pub(super) enum Definition {
    /// Nothing has been written for it yet.
    Missing,
    /// A constant or a specialisation constant.
    Constant(Id),
    /// The value that it starts with, since it never changes.
    Value(Id),
    Memory {
        pointer: Id,
        class: StorageClass,
        representation: Representation,
    },
    /// A member of the output `gl_PerVertex`.
    PerVertexMember {
        block: PerVertexBlock,
        index: u32,
    },
    /// A pointer to a subgroup mask, a `uvec4` that the shader sees as a `uint64_t`.
    WideMask(Id),
    Heap(HeapView),
}

impl Definition {
    pub fn pointer(self) -> Option<Id> {
        if let Self::Memory { pointer, .. } = self { Some(pointer) } else { None }
    }

    /// Memory in the plain representation.
    pub fn plain_memory(pointer: Id, class: StorageClass) -> Self {
        Self::Memory { pointer, class, representation: Representation::Plain }
    }
}

/// A variable gets a decoration if it has any of the qualifiers beside it.
const QUALIFIER_DECORATIONS: &[(Qualifiers, Decoration)] = &[
    (Qualifiers::INVARIANT, Decoration::Invariant),
    (Qualifiers::FLAT, Decoration::Flat),
    (Qualifiers::NOPERSPECTIVE, Decoration::NoPerspective),
    (Qualifiers::PER_VERTEX, Decoration::PerVertexKHR),
    (Qualifiers::EXPLICIT_INTERPOLATION, Decoration::ExplicitInterpAMD),
    (Qualifiers::CENTROID, Decoration::Centroid),
    (Qualifiers::SAMPLE, Decoration::Sample),
    (Qualifiers::PATCH, Decoration::Patch),
    (Qualifiers::PER_PRIMITIVE, Decoration::PerPrimitiveEXT),
    (Qualifiers::COHERENCE.union(Qualifiers::VOLATILE), Decoration::Coherent),
    (Qualifiers::VOLATILE, Decoration::Volatile),
    (Qualifiers::RESTRICT, Decoration::Restrict),
    (Qualifiers::READONLY, Decoration::NonWritable),
    (Qualifiers::WRITEONLY, Decoration::NonReadable),
];

impl Emitter<'_> {
    #[inline]
    pub(super) fn define(&mut self, variable: VariableId, definition: Definition) {
        self.tables.definitions[variable.index()] = definition;
    }

    /// What stands for `variable`. Built-ins and plain constants are written at their first use.
    #[inline]
    pub(super) fn definition(&mut self, variable: VariableId, user: NodeId) -> Definition {
        if !self.is_defined(variable) {
            self.define_at_first_use(variable, user);
        }
        self.tables.definitions[variable.index()]
    }

    #[inline]
    fn is_defined(&self, variable: VariableId) -> bool {
        !matches!(self.tables.definitions[variable.index()], Definition::Missing)
    }

    fn define_at_first_use(&mut self, variable: VariableId, user: NodeId) {
        let shader = self.shader;
        let entry = &shader[variable];
        let definition = if let Known::Constant(values) = entry.known {
            Definition::Constant(self.constant(entry.ty, shader.values(values, entry.ty)))
        } else if entry.layout.has(LayoutKey::ConstantId) && entry.builtin.is_some() {
            self.try_declare_constant(variable, NodeId::NONE);
            return;
        } else if let Some(builtin) = entry.builtin {
            self.builtin_variable(builtin, variable, shader.span(user))
        } else {
            let message = "this is used outside the scope of its declaration";
            Definition::Value(self.reject(shader.span(user), message))
        };
        self.define(variable, definition);
    }

    /// Writes a declaration outside functions.
    pub(super) fn global(&mut self, variable: VariableId, declaration: NodeId) {
        let entry = &self.shader[variable];
        self.span = entry.span;
        match entry.storage {
            Storage::In | Storage::Out => self.user_io_variable(variable),
            Storage::InOut => {
                let message = "a Vulkan shader cannot read the framebuffer through an output";
                self.reject(entry.span, message);
            }
            Storage::Uniform if self.is_opengl_uniform(entry) => {
                self.opengl_uniform(variable, initializer(self.shader, declaration));
            }
            Storage::Uniform | Storage::Buffer => self.resource(variable),
            Storage::Extended(storage) => self.payload(variable, storage),
            Storage::Shared if self.shader.types.block(entry.ty).is_some() => {
                self.shared_block(variable);
            }
            Storage::Shared => self.plain_global(variable, declaration, StorageClass::Workgroup),
            Storage::Global | Storage::Local | Storage::Parameter(_) => {
                self.plain_global(variable, declaration, StorageClass::Private);
            }
        }
    }

    fn plain_global(&mut self, variable: VariableId, declaration: NodeId, class: StorageClass) {
        let shader = self.shader;
        if self.try_declare_constant(variable, declaration) {
            return;
        }
        let ty = shader[variable].ty;
        let constant = match initializer(shader, declaration) {
            Some(_) if class == StorageClass::Workgroup => Some(self.null(ty)),
            value => value.and_then(|it| shader.constant(it)).map(|it| self.constant(ty, it)),
        };
        let pointer = self.global_variable(variable, class, Representation::Plain, constant);
        self.define(variable, Definition::plain_memory(pointer, class));
    }

    /// Stores the initialisers of globals that are no constants, such as floating-point operations
    /// on specialisation constants.
    pub(super) fn initialize_globals(&mut self) {
        let shader = self.shader;
        for (variable, declaration) in shader.globals() {
            if let Some(value) = initializer(shader, declaration)
                && let Definition::Memory { pointer, class: StorageClass::Private, .. } =
                    self.tables.definitions[variable.index()]
                && shader.constant(value).is_none()
            {
                self.span = shader[variable].span;
                let value = self.value(value);
                self.module.body.push(Opcode::Store, &[pointer, value]);
            }
        }
    }

    /// Returns whether `variable` is a constant in SPIR-V, and so needs no other declaration.
    fn try_declare_constant(&mut self, variable: VariableId, declaration: NodeId) -> bool {
        let shader = self.shader;
        let entry = &shader[variable];
        let default = match entry.known {
            Known::Nothing => return false,
            Known::Constant(_) => return true,
            Known::Specialized(default) => default,
        };
        let id = if let Some(spec_id) = entry.layout.get(LayoutKey::ConstantId)
            && let Some(scalar) = entry.ty.scalar()
        {
            let default = shader.values(default, entry.ty)[0];
            let id = self.specialization_constant(default, scalar, spec_id);
            self.name_variable(id, variable);
            id
        } else if let Some(value) = initializer(shader, declaration)
            && let Some(id) = self.try_specialize(value)
        {
            id
        } else {
            return false;
        };
        self.define(variable, Definition::Constant(id));
        true
    }

    /// Declares the local constants that a pass has removed. When a pass replaces a function with a
    /// copy, the sizes of its arrays still name the constants of the original.
    #[cold]
    pub(super) fn declare_detached_constants(&mut self) {
        if self.has_failed() {
            return;
        }
        let shader = self.shader;
        let mut newest_first = Vec::new();
        for declaration in shader.find_including_detached(Kind::Declaration) {
            if !shader.is_attached(declaration) {
                newest_first.push(declaration);
            }
        }
        while let Some(declaration) = newest_first.pop() {
            if let Some(variable) = shader.declared(declaration)
                && shader[variable].storage == Storage::Local
                && !self.is_defined(variable)
            {
                self.try_declare_constant(variable, declaration);
            }
        }
    }

    pub(super) fn global_variable(
        &mut self,
        variable: VariableId,
        class: StorageClass,
        representation: Representation,
        initializer: Option<Id>,
    ) -> Id {
        let pointer_type = self.pointer_type(class, self.shader[variable].ty, representation);
        let pointer = self.module.global_variable(pointer_type, class, initializer);
        self.describe_pointer(pointer, variable);
        self.decorate_intrinsics(Decorated::Whole(pointer), &self.shader[variable].layout);
        self.debug_global(pointer, variable);
        pointer
    }

    /// Writes a declaration in a function. Even if control never reaches it, the variable may be
    /// used after a later `case`.
    pub(super) fn local(&mut self, variable: VariableId, declaration: NodeId) {
        if self.try_declare_constant(variable, declaration) {
            return;
        }
        let ty = self.shader[variable].ty;
        if !ty.is_numeric() && self.shader.types.innermost(ty).is_object() {
            return self.plain_global(variable, declaration, StorageClass::Private);
        }
        let value = match initializer(self.shader, declaration) {
            Some(value) if self.flow.is_reachable() => Some(self.value(value)),
            _ => None,
        };
        self.initialize_local(variable, value);
    }

    /// Gives a local or a parameter its first value, and memory if it needs that.
    pub(super) fn initialize_local(&mut self, variable: VariableId, value: Option<Id>) {
        let is_debugged = self.options.debug_info > DebugInfo::Names;
        let needs_memory = is_debugged || self.tables.addressed.contains(variable);
        if !needs_memory && let Some(value) = value {
            self.define(variable, Definition::Value(value));
            return;
        }
        let pointer = self.module.new_id();
        self.tables.forward.add_local(variable, pointer);
        if is_debugged {
            self.tables.forward.keep_memory(variable);
            self.debug_local(pointer, variable);
        }
        self.define(variable, Definition::plain_memory(pointer, StorageClass::Function));
        if let Some(value) = value {
            self.store_local(variable, pointer, value);
        }
    }

    pub(super) fn temporary(&mut self, ty: Type) -> Lvalue {
        let pointer_type = self.pointer_type(StorageClass::Function, ty, Representation::Plain);
        let pointer = self.module.new_id();
        self.module.local_variable(pointer_type, pointer);
        self.decorate_if_references(pointer, ty);
        Lvalue::plain(pointer, ty, StorageClass::Function)
    }

    /// Puts `value` in memory, where it can be indexed at run time.
    pub(super) fn spill(&mut self, value: Id, ty: Type) -> Lvalue {
        if !self.module.is_constant(value) {
            let temporary = self.temporary(ty);
            self.store(&temporary, value);
            return temporary;
        }
        let class = StorageClass::Private;
        let pointer_type = self.pointer_type(class, ty, Representation::Plain);
        let table = self.tables.lookup_tables.entry(value);
        let pointer =
            table.or_insert_with(|| self.module.global_variable(pointer_type, class, Some(value)));
        Lvalue::plain(*pointer, ty, class)
    }

    /// Names and decorates the pointer to `variable`.
    pub(super) fn describe_pointer(&mut self, pointer: Id, variable: VariableId) {
        let entry = &self.shader[variable];
        self.name_variable(pointer, variable);
        self.decorate_precision(Decorated::Whole(pointer), entry.precision);
        self.decorate_if_references(pointer, entry.ty);
    }

    /// A variable that holds buffer references must say whether they may alias (2.18.2).
    fn decorate_if_references(&mut self, pointer: Id, pointee: Type) {
        if self.shader.types.innermost(pointee).is_reference() {
            self.module.decorate(pointer, Decoration::AliasedPointer, &[]);
        }
    }

    pub(super) fn name_variable(&mut self, id: Id, variable: VariableId) {
        let shader = self.shader;
        self.name(id, |naming, out| spell_variable(naming, shader, variable, out));
    }

    /// Gives `id` the name that `spell` writes.
    #[inline]
    pub(super) fn name(&mut self, id: Id, spell: impl FnOnce(&Naming, &mut String)) {
        self.tables.name.clear();
        spell(self.naming, &mut self.tables.name);
        self.module.name(id, &self.tables.name);
    }

    pub(super) fn decorate_precision(&mut self, target: Decorated, precision: Precision) {
        // In desktop GLSL for OpenGL, precision qualifiers mean nothing.
        let dialect = &self.shader.dialect;
        let has_precisions = dialect.version.is_es() || dialect.api == Api::Vulkan;
        if is_relaxed(precision) && has_precisions && !self.workarounds.full_precision {
            self.module.decorate_target(target, Decoration::RelaxedPrecision, &[]);
        }
    }

    pub(super) fn decorate_qualifiers(&mut self, target: Decorated, mut qualifiers: Qualifiers) {
        if qualifiers.is_empty() {
            return;
        }
        if self.has_vulkan_model() {
            qualifiers -= Qualifiers::COHERENCE | Qualifiers::VOLATILE;
        }
        if qualifiers.contains(Qualifiers::PER_PRIMITIVE) {
            self.module.require(Capability::MeshShadingEXT);
        }
        for &(causes, decoration) in QUALIFIER_DECORATIONS {
            if qualifiers.intersects(causes) {
                self.module.decorate_target(target, decoration, &[]);
            }
        }
        if qualifiers.contains(Qualifiers::PER_VERTEX) {
            self.module.require(Capability::FragmentBarycentricKHR);
        }
        if qualifiers.contains(Qualifiers::EXPLICIT_INTERPOLATION) {
            self.module.require_extension(EXPLICIT_VERTEX_PARAMETER);
        }
        if qualifiers.contains(Qualifiers::SAMPLE) {
            self.module.require(Capability::SampleRateShading);
        }
    }
}

fn initializer(shader: &Shader, declaration: NodeId) -> Option<NodeId> {
    shader.children(declaration).first().copied()
}

pub(super) fn spell_variable(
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
