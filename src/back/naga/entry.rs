//! The entry point: `main`, with the inputs that it uses as arguments and the outputs as its
//! result.
//!
//! A location holds one scalar or vector, so matrices, arrays, structs and blocks are taken apart.

use naga::{
    Binding, BuiltIn, Expression, FunctionArgument, FunctionResult, Handle, Interpolation, Sampling,
};

use super::Language;
use super::builder::{Builder, Typed};
use super::survey::Usage;
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::tree::{
    BuiltinVariable, Kind, Layout, LayoutKey, Name, Namespace, NodeId, Qualifiers, Scalar, Storage,
    Swizzle, Type, VariableId,
};

/// The name of every entry point.
pub(super) const ENTRY_POINT: &str = "main";

/// More locations than any device has.
const MOST_PORTS: usize = 512;

/// One scalar or vector of an input or output, or one built-in.
#[derive(Clone, Copy)]
pub(super) struct Port {
    name: (Name, Namespace),
    /// In GLSL.
    ty: Type,
    qualifiers: Qualifiers,
    io_binding: IoBinding,
    span: Span,
}

#[derive(Clone, Copy, PartialEq)]
enum IoBinding {
    /// With naga's type for it.
    Builtin(BuiltIn, Type),
    /// `index` is that of dual-source blending.
    Location { location: u32, index: Option<u32> },
    /// A part of a vector of four.
    Component { location: u32, component: u32 },
}

impl Port {
    /// The type in which it crosses.
    fn abi_type(&self) -> Type {
        match self.io_binding {
            IoBinding::Builtin(_, ty) => ty,
            IoBinding::Location { .. } => self.ty,
            IoBinding::Component { .. } => self.ty.resized(4),
        }
    }

    fn shares_location(&self, other: &Self) -> bool {
        match (self.io_binding, other.io_binding) {
            (IoBinding::Component { location: own, .. }, IoBinding::Component { location, .. }) => {
                location == own
            }
            _ => false,
        }
    }
}

fn builtin(variable: BuiltinVariable, ty: Type, is_invariant: bool) -> Option<IoBinding> {
    use BuiltinVariable as Glsl;
    let builtin = match variable {
        Glsl::Position => BuiltIn::Position { invariant: is_invariant },
        Glsl::FragCoord => BuiltIn::Position { invariant: false },
        Glsl::PointSize => BuiltIn::PointSize,
        Glsl::PointCoord => BuiltIn::PointCoord,
        Glsl::ClipDistance => BuiltIn::ClipDistances,
        Glsl::VertexIndex => BuiltIn::VertexIndex,
        Glsl::InstanceIndex => BuiltIn::InstanceIndex,
        Glsl::ViewIndex => BuiltIn::ViewIndex,
        Glsl::FragDepth => BuiltIn::FragDepth,
        Glsl::FrontFacing => BuiltIn::FrontFacing,
        Glsl::PrimitiveID => BuiltIn::PrimitiveIndex,
        Glsl::SampleID => BuiltIn::SampleIndex,
        Glsl::SampleMask | Glsl::SampleMaskIn => {
            return Some(IoBinding::Builtin(BuiltIn::SampleMask, Type::UINT));
        }
        Glsl::BaryCoordEXT => BuiltIn::Barycentric { perspective: true },
        Glsl::BaryCoordNoPerspEXT => BuiltIn::Barycentric { perspective: false },
        Glsl::NumWorkGroups => BuiltIn::NumWorkGroups,
        Glsl::WorkGroupID => BuiltIn::WorkGroupId,
        Glsl::LocalInvocationID => BuiltIn::LocalInvocationId,
        Glsl::GlobalInvocationID => BuiltIn::GlobalInvocationId,
        Glsl::LocalInvocationIndex => BuiltIn::LocalInvocationIndex,
        Glsl::SubgroupSize => BuiltIn::SubgroupSize,
        Glsl::SubgroupInvocationID => BuiltIn::SubgroupInvocationId,
        Glsl::NumSubgroups => BuiltIn::NumSubgroups,
        Glsl::SubgroupID => BuiltIn::SubgroupId,
        _ => return None,
    };
    Some(IoBinding::Builtin(builtin, if ty == Type::INT { Type::UINT } else { ty }))
}

impl Builder<'_> {
    pub(super) fn entry_point(&mut self, body: NodeId) {
        let shader = self.shader;
        self.span = shader.span(body);
        self.start_function(Some(ENTRY_POINT.to_owned()), None);
        self.declare_inputs();
        self.declare_outputs();
        self.initialize_globals();
        self.statement(body);
        let (stage, workgroup_size) = match shader.stage() {
            Stage::Compute => (naga::ShaderStage::Compute, self.work_group_size()),
            Stage::Fragment => (naga::ShaderStage::Fragment, [0; 3]),
            _ => (naga::ShaderStage::Vertex, [0; 3]),
        };
        let tests_early = shader.properties.input.has(LayoutKey::EarlyFragmentTests);
        if tests_early && self.is_for(Language::Wgsl) {
            self.refuse("`early_fragment_tests`");
        }
        let function = self.finish_function();
        self.module.entry_points.push(naga::EntryPoint {
            name: ENTRY_POINT.to_owned(),
            stage,
            early_depth_test: tests_early.then_some(naga::EarlyDepthTest::Force),
            workgroup_size,
            workgroup_size_overrides: None,
            function,
            mesh_info: None,
            task_payload: None,
            incoming_ray_payload: None,
        });
    }

    fn work_group_size(&mut self) -> [u32; 3] {
        if self.shader.properties.work_group_ids() != [None; 3] {
            self.warn(
                "the work group size keeps its default: it cannot be specialised on this target",
            );
        }
        self.shader.properties.work_group_size()
    }

    /// The built-ins in use and all declared variables of `storage`.
    fn interface(&self, storage: Storage) -> impl Iterator<Item = VariableId> + use<'_> {
        let builtins = self
            .shader
            .builtins()
            .map(|(_, id)| id)
            .filter(|&id| self.survey.usage(id).contains(Usage::NAMED));
        builtins
            .chain(self.shader.globals().map(|(id, _)| id))
            .filter(move |&id| self.shader[id].storage == storage)
    }

    /// The ports of each variable of `storage`, in one list, and where those of each end.
    fn ports(&mut self, storage: Storage) -> (Vec<Port>, Vec<(VariableId, usize)>) {
        let mut ports = Vec::new();
        let mut ends = self.interface(storage).map(|id| (id, 0)).collect::<Vec<_>>();
        for (id, end) in &mut ends {
            let variable = &self.shader[*id];
            let port = Port {
                name: (variable.name, variable.namespace),
                ty: variable.ty,
                qualifiers: variable.qualifiers,
                io_binding: IoBinding::Location { location: 0, index: None },
                span: variable.span,
            };
            match variable.builtin {
                Some(builtin) => ports.extend(self.builtin_port(*id, builtin, port)),
                None => self.add_ports(port, &variable.layout, &mut None, &mut ports),
            }
            *end = ports.len();
        }
        merge_shared_locations(&mut ports);
        (ports, ends)
    }

    fn builtin_port(&mut self, id: VariableId, which: BuiltinVariable, port: Port) -> Option<Port> {
        let shader = self.shader;
        let is_invariant =
            port.qualifiers.contains(Qualifiers::INVARIANT) || shader.properties.invariant_all;
        let is_missing = match which {
            BuiltinVariable::ClipDistance => {
                shader.stage() != Stage::Vertex || self.is_for(Language::Hlsl)
            }
            BuiltinVariable::SubgroupSize | BuiltinVariable::SubgroupInvocationID => {
                shader.stage() == Stage::Vertex
            }
            _ => false,
        };
        let is_point = matches!(which, BuiltinVariable::PointSize | BuiltinVariable::PointCoord);
        let io_binding = builtin(which, port.ty, is_invariant)
            .filter(|_| !is_missing && (!is_point || self.is_for(Language::Msl)));
        if io_binding.is_none() {
            let uses = shader.find_where(Kind::Symbol, |node| shader.symbol(node) == Some(id));
            let first_use = uses.first().map_or(Span::NONE, |&it| shader.span(it));
            self.at(first_use, |this| match is_point {
                true => {
                    this.warn(&format!("every point of {} is one pixel", this.options.language))
                }
                false => this.refuse(&format!("`{}` in {} shaders", which.name(), shader.stage())),
            });
        }
        io_binding.map(|io_binding| Port { io_binding, ..port })
    }

    /// Adds the scalars and vectors of `whole`, at the location of `layout` or else from `next` on.
    fn add_ports(
        &mut self,
        whole: Port,
        layout: &Layout,
        next: &mut Option<u32>,
        ports: &mut Vec<Port>,
    ) {
        let shader = self.shader;
        let ty = whole.ty;
        *next = layout.get(LayoutKey::Location).or(*next);
        let index = layout.get(LayoutKey::Index).filter(|&index| index > 0);
        let io_binding = match (layout.get(LayoutKey::Component), index) {
            (Some(component), _) => IoBinding::Component { location: 0, component },
            (None, Some(_)) => IoBinding::Location { location: 0, index },
            (None, None) => whole.io_binding,
        };
        let whole = Port { io_binding, ..whole };
        let none = Layout::default();
        if ports.len() >= MOST_PORTS || ty.scalar().is_some_and(|it| it.bits() > 32) {
            self.at(whole.span, |this| {
                this.refuse("inputs or outputs that are so many or so wide")
            });
        } else if let Some(id) = ty.struct_id() {
            for field in &shader[id].fields {
                let name = (field.name, shader[id].namespace);
                let qualifiers = field.qualifiers | whole.qualifiers;
                self.add_ports(
                    Port { name, ty: field.ty, qualifiers, ..whole },
                    &field.layout,
                    next,
                    ports,
                );
            }
        } else if ty.is_matrix()
            || ty.is_array() && !whole.qualifiers.contains(Qualifiers::PER_VERTEX)
        {
            for index in 0..self.shader.types.part_count(ty).min(MOST_PORTS as u32 + 1) {
                if !self.has_failed() {
                    self.add_ports(
                        Port { ty: self.shader.types.part_type(ty, index), ..whole },
                        &none,
                        next,
                        ports,
                    );
                }
            }
        } else if let Some(location) = *next {
            let io_binding = match io_binding {
                IoBinding::Component { component, .. } => {
                    IoBinding::Component { location, component }
                }
                IoBinding::Location { index, .. } => IoBinding::Location { location, index },
                IoBinding::Builtin(..) => io_binding,
            };
            ports.push(Port { io_binding, ..whole });
            *next = Some(location.saturating_add(1));
        } else {
            self.at(whole.span, |this| this.refuse("inputs or outputs without a location"));
        }
    }

    fn binding(&self, port: &Port, storage: Storage) -> Binding {
        let (location, blend_src) = match port.io_binding {
            IoBinding::Builtin(builtin, _) => return Binding::BuiltIn(builtin),
            IoBinding::Location { location, index } => (location, index),
            IoBinding::Component { location, .. } => (location, None),
        };
        let has = |qualifier: Qualifiers| port.qualifiers.contains(qualifier);
        let is_varying = (self.shader.stage() == Stage::Vertex) == (storage == Storage::Out);
        let sampling = if has(Qualifiers::SAMPLE) {
            Some(Sampling::Sample)
        } else {
            has(Qualifiers::CENTROID).then_some(Sampling::Centroid)
        };
        let (interpolation, sampling) = match () {
            () if !is_varying => (None, None),
            () if has(Qualifiers::PER_VERTEX) => (Some(Interpolation::PerVertex), None),
            () if has(Qualifiers::FLAT) || !port.ty.is_float() => (Some(Interpolation::Flat), None),
            () if has(Qualifiers::NOPERSPECTIVE) => (Some(Interpolation::Linear), sampling),
            () => (Some(Interpolation::Perspective), sampling),
        };
        Binding::Location { location, interpolation, sampling, blend_src, per_primitive: false }
    }

    fn declare_inputs(&mut self) {
        let (ports, ends) = self.ports(Storage::In);
        let mut start = 0;
        let mut shared = Vec::new();
        for (id, end) in ends {
            let own = &ports[std::mem::replace(&mut start, end)..end];
            let is_used = self.survey.usage(id).contains(Usage::NAMED);
            if self.has_failed() || !is_used && !self.options.keeps_unused_inputs {
                continue;
            }
            let ty = self.shader[id].ty;
            let value = match own {
                // The centre of a point of one pixel.
                [] => self.number(ty, 0.5),
                _ => self.assemble(ty, &mut own.iter(), &mut shared),
            };
            if is_used {
                self.set(id, value);
            }
        }
    }

    /// A value of `ty` from the next of `ports`. `shared` has the arguments that several ports are
    /// parts of.
    fn assemble(
        &mut self,
        ty: Type,
        ports: &mut std::slice::Iter<'_, Port>,
        shared: &mut Vec<(Port, Typed)>,
    ) -> Typed {
        let Some(&port) = ports
            .as_slice()
            .first()
            .filter(|port| port.ty == ty || matches!(port.io_binding, IoBinding::Builtin(..)))
        else {
            return self.compose_each(ty, self.shader.types.part_count(ty), |this, index| {
                this.assemble(this.shader.types.part_type(ty, index), ports, shared)
            });
        };
        ports.next();
        let known = shared
            .iter()
            .find(|(other, _)| other.shares_location(&port))
            .map(|&(_, argument)| argument);
        let argument = known.unwrap_or_else(|| {
            let name = self.name(port.name.0, port.name.1);
            let binding = Some(self.binding(&port, Storage::In));
            let abi_type = self.at(port.span, |this| this.ty(port.abi_type()));
            self.add_argument(FunctionArgument { name, ty: abi_type, binding }, port.abi_type())
        });
        match port.io_binding {
            IoBinding::Component { component, .. } => {
                shared.push((port, argument));
                let components = [0, 1, 2, 3].map(|it| (component + it).min(3) as u8);
                self.swizzle(argument, Swizzle::new(&components[..ty.rows() as usize]))
            }
            _ if argument.ty == ty => argument,
            _ => {
                let signed = self.convert(argument, Scalar::Int);
                let zero = ty.is_array().then(|| self.zero(Type::INT));
                zero.map_or(signed, |zero| {
                    self.compose_each(ty, self.shader.types.part_count(ty), |_, at| {
                        if at == 0 { signed } else { zero }
                    })
                })
            }
        }
    }

    fn declare_outputs(&mut self) {
        let (mut ports, ends) = self.ports(Storage::Out);
        let starts = [0].into_iter().chain(ends.iter().map(|&(_, end)| end));
        self.outputs = ends
            .iter()
            .zip(starts)
            .filter(|&(&(_, end), start)| start < end)
            .map(|(&(id, _), _)| id)
            .collect();
        let has_position = ports
            .iter()
            .any(|port| matches!(port.io_binding, IoBinding::Builtin(BuiltIn::Position { .. }, _)));
        if self.shader.stage() == Stage::Vertex && !has_position {
            let name = (Name::EMPTY, Namespace::Builtin);
            let io_binding = IoBinding::Builtin(BuiltIn::Position { invariant: false }, Type::VEC4);
            ports.push(Port {
                name,
                ty: Type::VEC4,
                qualifiers: Qualifiers::empty(),
                io_binding,
                span: Span::NONE,
            });
        }
        let has_source = |source| {
            ports.iter().find(|it| {
                it.io_binding == IoBinding::Location { location: 0, index: Some(source) }
            })
        };
        if let (None, Some(second)) = (has_source(0), has_source(1)) {
            self.at(second.span, |this| this.refuse("second colour without a first"));
        }
        let mut members = Vec::with_capacity(ports.len());
        for port in leading(&ports) {
            let name = self.name(port.name.0, port.name.1);
            let binding = Some(self.binding(port, Storage::Out));
            members.push(naga::StructMember {
                name,
                ty: self.at(port.span, |this| this.ty(port.abi_type())),
                binding,
                offset: 0,
            });
        }
        self.body.function.result = match &mut members[..] {
            [] => None,
            [only] if !ports[0].ty.is_array() => {
                Some(FunctionResult { ty: only.ty, binding: only.binding.take() })
            }
            _ => Some(FunctionResult { ty: self.struct_type(None, members), binding: None }),
        };
        self.output_ports = ports;
    }

    /// What the entry point returns, from the values that the outputs have now.
    pub(super) fn entry_result(&mut self) -> Option<Handle<Expression>> {
        let result = self.body.function.result.clone().filter(|_| !self.has_failed())?;
        let ports = std::mem::take(&mut self.output_ports);
        let mut values = Vec::new();
        for position in 0..self.outputs.len() {
            let reference = self.variable(self.outputs[position]);
            let value = self.read(reference);
            self.take_apart(value, &ports, &mut values);
        }
        if values.len() < ports.len() {
            values.push(self.zero(Type::VEC4));
        }
        let members = ports
            .iter()
            .zip(&values)
            .enumerate()
            .filter(|&(position, _)| is_leading(&ports, position));
        let components: Vec<_> = members
            .map(|(_, (port, &value))| self.carried(port, value, &ports, &values).handle)
            .collect();
        self.output_ports = ports;
        Some(match result.binding {
            Some(_) => components[0],
            None => {
                self.add_pinned(Expression::Compose { ty: result.ty, components }, Type::VOID)
                    .handle
            }
        })
    }

    /// Adds the part of `value` for each of the next ports to `values`.
    fn take_apart(&mut self, value: Typed, ports: &[Port], values: &mut Vec<Typed>) {
        if ports.get(values.len()).is_none_or(|port| port.ty == value.ty) {
            return values.push(value);
        }
        for index in 0..self.shader.types.part_count(value.ty) {
            let part = self.part(value, index);
            self.take_apart(part, ports, values);
        }
    }

    /// The value of `port` in its ABI type, together with those of the ports that share its
    /// location.
    fn carried(&mut self, port: &Port, value: Typed, ports: &[Port], values: &[Typed]) -> Typed {
        match port.io_binding {
            IoBinding::Builtin(BuiltIn::SampleMask, _) => {
                let word = self.part(value, 0);
                self.convert(word, Scalar::Uint)
            }
            IoBinding::Component { .. } => self.compose_each(port.abi_type(), 4, |this, lane| {
                let owner =
                    ports.iter().zip(values).find_map(|(other, &value)| match other.io_binding {
                        IoBinding::Component { component, .. } if other.shares_location(port) => {
                            lane.checked_sub(component)
                                .filter(|&index| index < other.ty.rows())
                                .map(|index| (value, index))
                        }
                        _ => None,
                    });
                match owner {
                    Some((value, index)) => this.part(value, index),
                    None => this.zero(port.ty.resized(1)),
                }
            }),
            _ => value,
        }
    }
}

/// A port beside one that has a `component` is a component too, and one beside a second colour is
/// the first.
fn merge_shared_locations(ports: &mut [Port]) {
    for position in 0..ports.len() {
        let (location, io_binding) = match ports[position].io_binding {
            IoBinding::Component { location, .. } => {
                (location, IoBinding::Component { location, component: 0 })
            }
            IoBinding::Location { location, index: Some(1) } => {
                (location, IoBinding::Location { location, index: Some(0) })
            }
            _ => continue,
        };
        ports
            .iter_mut()
            .filter(|it| it.io_binding == IoBinding::Location { location, index: None })
            .for_each(|it| it.io_binding = io_binding);
    }
}

/// Whether no earlier port shares its location with the one at `position`.
fn is_leading(ports: &[Port], position: usize) -> bool {
    !matches!(ports[position].io_binding, IoBinding::Component { .. })
        || !ports[..position].iter().any(|it| it.shares_location(&ports[position]))
}

fn leading(ports: &[Port]) -> impl Iterator<Item = &Port> {
    ports
        .iter()
        .enumerate()
        .filter(|&(position, _)| is_leading(ports, position))
        .map(|(_, port)| port)
}
