//! naga's validator and writers, with their options.

use std::error::Error;
use std::fmt;

use naga::back::{hlsl, msl, wgsl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{ModuleInfo, ValidationFlags, Validator};
use naga::{
    AddressSpace, ArraySize, Binding, Block, BuiltIn, ImageClass, Module, Scalar, Statement,
    TypeInner,
};

use super::entry::ENTRY_POINT;
use super::{Language, Spare};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Limit, Stage};
use crate::interface::{MetalSlot, MetalTable};
use crate::tree::Shader;

/// The register spaces of what naga's HLSL adds. Bind groups are the spaces below.
const SAMPLER_HEAP_SPACE: u8 = 252;
const COMPARISON_SAMPLER_HEAP_SPACE: u8 = 253;
const CONSTANTS_SPACE: u8 = 254;
const SAMPLER_INDEX_SPACE: u8 = 255;

/// Checks modules, and writes them as text.
pub(crate) struct Writer {
    pub language: Language,
    /// Whether indices are kept in range, and integer divisions are guarded.
    checks_bounds: bool,
    /// Whether every loop gets a counter that ends it, so that a compiler can assume nothing from
    /// its ending.
    bounds_loops: bool,
    /// Whether every module is validated thoroughly, and an error quotes naga.
    verifies: bool,
    pub spare: Spare,
    thorough: Validator,
    /// For modules in which only a fault of ours could make an expression or a statement invalid.
    quick: Option<Validator>,
}

impl Writer {
    pub fn new(
        language: Language,
        checks_bounds: bool,
        bounds_loops: bool,
        verifies: bool,
    ) -> Self {
        let validator = |flags| Validator::new(flags, language.capabilities());
        let quick = (!checks_bounds && !verifies).then(|| validator(ValidationFlags::BINDINGS));
        Self {
            language,
            checks_bounds,
            bounds_loops,
            verifies,
            spare: Spare::default(),
            thorough: validator(ValidationFlags::all()),
            quick,
        }
    }

    fn analyze(&mut self, module: &Module, may_be_quick: bool) -> Result<ModuleInfo> {
        let quick = self
            .quick
            .as_mut()
            .filter(|_| may_be_quick && module.types.iter().all(|(_, ty)| is_ordinary(&ty.inner)));
        quick.unwrap_or(&mut self.thorough).validate(module).map_err(|error| {
            let range = error.spans().filter_map(|(span, _)| span.to_range()).last();
            let span = range.map_or(Span::NONE, |it| Span {
                start: it.start as u32 + 1,
                end: it.end as u32 + 1,
            });
            self.inexpressible(span, error.as_inner())
        })
    }

    fn inexpressible(&self, span: Span, error: &dyn Error) -> Diagnostic {
        let cause =
            std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
        let error = Diagnostic::error(span, format!("this cannot be written in {}", self.language));
        if self.verifies { error.with_note(format!("naga says: {cause}")) } else { error }
    }

    /// `next` is the fragment shader after a vertex shader. For MSL, the slots that are given out
    /// go to `slots`.
    pub fn write(
        &mut self,
        module: &Module,
        shader: &Shader,
        next: Option<&Module>,
        slots: &mut Vec<MetalSlot>,
    ) -> Result<String> {
        with_large_stack(module, || {
            let info = self.analyze(module, true)?;
            let mut out = Bounded::new(shader.limits.count(Limit::MaxOutputBytes));
            let written = match self.language {
                Language::Wgsl => self.wgsl(module, &info, &mut out),
                Language::Hlsl => self.hlsl(module, &info, next, &mut out),
                Language::Msl => self.msl(module, &info, shader.stage(), slots, &mut out),
            };
            shader.limits.check_output(out.text.len()).and(written).map(|()| out.text)
        })
    }

    fn wgsl(&self, module: &Module, info: &ModuleInfo, out: &mut Bounded) -> Result<()> {
        if module.diagnostic_filter_leaf.is_some() {
            out.text.push_str("diagnostic(off, derivative_uniformity);\n\n");
        }
        let written = wgsl::Writer::new(out, wgsl::WriterFlags::empty()).write(module, info);
        written.map_err(|error| self.inexpressible(Span::NONE, &error))
    }

    fn hlsl(
        &self,
        module: &Module,
        info: &ModuleInfo,
        next: Option<&Module>,
        out: &mut Bounded,
    ) -> Result<()> {
        let target = |space: u8, register: u32| hlsl::BindTarget {
            space,
            register,
            ..hlsl::BindTarget::default()
        };
        let mut options = hlsl::Options {
            shader_model: hlsl::ShaderModel::V6_2,
            fake_missing_bindings: false,
            immediates_target: Some(target(CONSTANTS_SPACE, 0)),
            special_constants_binding: needs_special_constants(module)
                .then(|| target(CONSTANTS_SPACE, 1)),
            sampler_heap_target: hlsl::SamplerHeapBindTargets {
                standard_samplers: target(SAMPLER_HEAP_SPACE, 0),
                comparison_samplers: target(COMPARISON_SAMPLER_HEAP_SPACE, 0),
            },
            zero_initialize_workgroup_memory: false,
            restrict_indexing: self.checks_bounds,
            force_loop_bounding: self.bounds_loops,
            ..hlsl::Options::default()
        };
        for (handle, global) in module.global_variables.iter() {
            let Some(binding) = global.binding else { continue };
            let space =
                u8::try_from(binding.group).ok().filter(|&space| space < SAMPLER_HEAP_SPACE);
            let space = space.ok_or_else(|| {
                refuse_global(module, handle, "HLSL has no room for a set this high")
            })?;
            let bound = hlsl::BindTarget {
                restrict_indexing: self.checks_bounds,
                ..target(space, binding.binding)
            };
            let binding_array_size = binding_array_length(module, global);
            options.binding_map.insert(binding, hlsl::BindTarget { binding_array_size, ..bound });
            let key = hlsl::SamplerIndexBufferKey { group: binding.group };
            options
                .sampler_buffer_binding_map
                .insert(key, target(SAMPLER_INDEX_SPACE, binding.group));
        }
        let pipeline = hlsl::PipelineOptions::default();
        let next = next.and_then(|next| hlsl::FragmentEntryPoint::new(next, ENTRY_POINT));
        let written =
            hlsl::Writer::new(out, &options, &pipeline).write(module, info, next.as_ref());
        let names =
            written.map_err(|error| self.inexpressible(Span::NONE, &error))?.entry_point_names;
        names
            .into_iter()
            .try_for_each(|name| name.map(drop))
            .map_err(|error| self.inexpressible(Span::NONE, &error))
    }

    fn msl(
        &self,
        module: &Module,
        info: &ModuleInfo,
        stage: Stage,
        slots: &mut Vec<MetalSlot>,
        out: &mut Bounded,
    ) -> Result<()> {
        let policy = if self.checks_bounds {
            BoundsCheckPolicy::Restrict
        } else {
            BoundsCheckPolicy::Unchecked
        };
        let options = msl::Options {
            lang_version: (3, 2),
            per_entry_point_map: [(ENTRY_POINT.to_owned(), metal_resources(module, stage, slots)?)]
                .into(),
            fake_missing_bindings: false,
            bounds_check_policies: BoundsCheckPolicies {
                index: policy,
                buffer: policy,
                image_load: policy,
                binding_array: policy,
            },
            zero_initialize_workgroup_memory: false,
            force_loop_bounding: self.bounds_loops,
            emit_int_div_checks: self.checks_bounds,
            ..msl::Options::default()
        };
        let lengths = module
            .global_variables
            .iter()
            .filter_map(|(_, it)| it.binding.zip(binding_array_length(module, it)));
        let pipeline = msl::PipelineOptions {
            allow_and_force_point_size: bindings(module)
                .any(|it| *it == Binding::BuiltIn(BuiltIn::PointSize)),
            binding_array_length_map: lengths.collect(),
            ..msl::PipelineOptions::default()
        };
        let written = msl::Writer::new(out)
            .write(module, info, &options, &pipeline)
            .map_err(|error| self.inexpressible(Span::NONE, &error))?;
        let mut names = written.entry_point_names.into_iter();
        names
            .try_for_each(|name| name.map(drop))
            .map_err(|error| self.inexpressible(Span::NONE, &error))
    }
}

/// Text that takes no more once it is longer than `most`.
struct Bounded {
    text: String,
    most: usize,
}

impl Bounded {
    fn new(most: usize) -> Self {
        Self { text: String::with_capacity(2048), most }
    }
}

impl fmt::Write for Bounded {
    // It never fails, since naga's writers unwrap some results.
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.text.len() <= self.most {
            self.text.push_str(text);
        }
        Ok(())
    }
}

/// Runs `work`, on a stack of its own if `module` has deep blocks or may have deep types. naga
/// recurses over both, and without optimisation takes 45 KiB a level.
fn with_large_stack<T>(module: &Module, work: impl FnOnce() -> T) -> T {
    const LEVELS: u32 = 12;
    const TYPES: usize = 40;
    const STACK_BYTES: usize = 16 << 20;
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    let mut functions = module.functions.iter().map(|(_, function)| function).chain(entries);
    let is_deep =
        module.types.len() > TYPES || functions.any(|function| is_deeper(&function.body, LEVELS));
    if is_deep { stacker::grow(STACK_BYTES, work) } else { work() }
}

fn is_deeper(block: &Block, levels: u32) -> bool {
    levels == 0
        || block.iter().any(|statement| match statement {
            Statement::If { accept: one, reject: other, .. }
            | Statement::Loop { body: one, continuing: other, .. } => {
                is_deeper(one, levels - 1) || is_deeper(other, levels - 1)
            }
            Statement::Switch { cases, .. } => {
                cases.iter().any(|case| is_deeper(&case.body, levels - 1))
            }
            _ => false,
        })
}

/// Whether every writer has all of GLSL's operations on this type.
fn is_ordinary(ty: &TypeInner) -> bool {
    match *ty {
        TypeInner::Scalar(scalar) => {
            matches!(scalar, Scalar::BOOL | Scalar::I32 | Scalar::U32 | Scalar::F32)
        }
        TypeInner::Image { class, .. } => matches!(class, ImageClass::Sampled { .. }),
        TypeInner::Atomic(_) | TypeInner::BindingArray { .. } => false,
        _ => true,
    }
}

fn refuse_global(
    module: &Module,
    global: naga::Handle<naga::GlobalVariable>,
    message: &str,
) -> Diagnostic {
    let range = module.global_variables.get_span(global).to_range().unwrap_or_default();
    Diagnostic::error(Span { start: range.start as u32 + 1, end: range.end as u32 + 1 }, message)
}

/// Those of the entry point's arguments, and of the members of its result.
fn bindings(module: &Module) -> impl Iterator<Item = &Binding> {
    module.entry_points.iter().flat_map(|entry| {
        let members =
            entry.function.result.iter().flat_map(|result| match &module.types[result.ty].inner {
                TypeInner::Struct { members, .. } => &members[..],
                _ => &[],
            });
        entry
            .function
            .arguments
            .iter()
            .map(|it| &it.binding)
            .chain(members.map(|it| &it.binding))
            .flatten()
    })
}

/// Direct3D's indices leave out the first vertex and instance, and it does not tell the number of
/// work groups.
fn needs_special_constants(module: &Module) -> bool {
    bindings(module).any(|it| {
        matches!(
            it,
            Binding::BuiltIn(
                BuiltIn::VertexIndex | BuiltIn::InstanceIndex | BuiltIn::NumWorkGroups
            )
        )
    })
}

fn binding_array_length(module: &Module, global: &naga::GlobalVariable) -> Option<u32> {
    /// What an array gets whose length only the host knows.
    const UNSIZED: u32 = 2048;
    match module.types[global.ty].inner {
        TypeInner::BindingArray { size: ArraySize::Constant(length), .. } => Some(length.get()),
        TypeInner::BindingArray { .. } => Some(UNSIZED),
        _ => None,
    }
}

/// Numbers the buffers, the textures and the samplers of a stage, each from 0 in the order of their
/// bindings.
fn metal_resources(
    module: &Module,
    stage: Stage,
    slots: &mut Vec<MetalSlot>,
) -> Result<msl::EntryPointResources> {
    /// Metal has 31 buffers, of which the last two are ours.
    const SLOTS: [u8; 3] = [29, 128, 16];
    let mut resources = msl::EntryPointResources {
        immediates_buffer: Some(SLOTS[0]),
        sizes_buffer: Some(SLOTS[0] + 1),
        ..msl::EntryPointResources::default()
    };
    let mut globals: Vec<_> = module
        .global_variables
        .iter()
        .filter_map(|(handle, it)| Some((it.binding?, handle)))
        .collect();
    globals.sort_unstable();
    let mut counts = [0; 3];
    for (binding, handle) in globals {
        let global = &module.global_variables[handle];
        let (table, mutable) = match (&module.types[global.ty].inner, global.space) {
            (TypeInner::Image { .. }, _) => (MetalTable::Texture, false),
            (TypeInner::Sampler { .. }, _) => (MetalTable::Sampler, false),
            (_, AddressSpace::Storage { access }) => {
                (MetalTable::Buffer, access.contains(naga::StorageAccess::STORE))
            }
            _ => (MetalTable::Buffer, false),
        };
        let index = counts[table as usize];
        if index == SLOTS[table as usize] {
            return Err(refuse_global(module, handle, "Metal has no slot left for this"));
        }
        counts[table as usize] += 1;
        let slot = |wanted: MetalTable| (table == wanted).then_some(index);
        let target = msl::BindTarget {
            buffer: slot(MetalTable::Buffer),
            texture: slot(MetalTable::Texture),
            sampler: slot(MetalTable::Sampler).map(msl::BindSamplerTarget::Resource),
            external_texture: None,
            mutable,
        };
        resources.resources.insert(binding, target);
        slots.push(MetalSlot {
            stage,
            group: binding.group,
            binding: binding.binding,
            table,
            index: index.into(),
        });
    }
    Ok(resources)
}
