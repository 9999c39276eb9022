//! Built-in variables, which enter a shader's tables when they are first named.

use super::tables::{
    FIELDS, RowRange, TEXT, VARIABLE_RUNS, VARIABLE_SPELLINGS, VARIABLES, WORDS, availability,
    spirv_form,
};
use super::{BuiltinVariable, SpirvForm, word_text};
use crate::diagnostic::Span;
use crate::dialect::{Availability, Dialect, Extension, Limit, Pipeline, Stage, Version};
use crate::tree::evaluate::convert;
use crate::tree::{
    Field, Known, Length, Name, Namespace, Precision, Qualifiers, Scalar, Shader, Storage, Struct,
    StructKind, Type, Value, Variable, VariableId,
};

/// The type of a variable, or that of its elements if it is an array.
#[derive(Clone, Copy)]
pub(super) enum Element {
    Plain(Type),
    /// By the word that names it.
    Struct(u16),
}

/// The length of an array, which may depend on the device's limits.
#[derive(Clone, Copy)]
pub(super) enum Size {
    /// It is not an array.
    Single,
    Unsized,
    Fixed(u8),
    Limit(Limit),
    /// As many as the shader can draw to.
    DrawBuffers,
    /// A bit for each sample.
    SampleWords,
}

/// A type as a declaration states it, before the dialect and the limits are known.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub element: Element,
    pub size: Size,
    /// It applies only in ESSL.
    pub precision: Precision,
}

/// Where a variable's value comes from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Interface(Storage),
    Number(i32),
    Limit(Limit),
    Limits([Limit; 3]),
    WorkGroupSize,
}

/// One declaration of a built-in variable.
pub(super) struct VariableRow {
    pub variable: BuiltinVariable,
    pub availability: u16,
    pub source: Source,
    pub qualifiers: Qualifiers,
    pub shape: Shape,
    /// The number of its [`SpirvForm`]. 0 if it has none.
    pub spirv: u16,
}

/// One member of a built-in struct or block.
pub(super) struct FieldRow {
    /// The word that names its struct.
    pub owner: u16,
    pub text: RowRange,
    pub availability: u16,
    pub builtin: Option<BuiltinVariable>,
    pub shape: Shape,
}

impl BuiltinVariable {
    /// The words that spell it, the modern one first.
    fn words(self) -> &'static [u16] {
        &VARIABLE_SPELLINGS[VARIABLE_RUNS[self as usize].range()]
    }

    /// Its declarations, those of the modern spelling first.
    fn rows(self) -> impl Iterator<Item = (Name, &'static VariableRow)> + Clone {
        self.words().iter().flat_map(|&word| {
            let rows = &VARIABLES[WORDS[usize::from(word)].variables.range()];
            rows.iter().map(move |row| (Name(word.into()), row))
        })
    }

    /// The first declaration that `dialect` has. Failing that, the first for its stage, or else the
    /// first of all.
    fn best_row(self, dialect: &Dialect) -> (Name, &'static VariableRow) {
        let mut first = None;
        let mut first_for_stage = None;
        for (name, row) in self.rows() {
            let availability = availability(row.availability);
            if dialect.allows(availability) {
                return (name, row);
            }
            if availability.suits_stage(dialect.stage) {
                first_for_stage.get_or_insert((name, row));
            }
            first.get_or_insert((name, row));
        }
        first_for_stage.or(first).expect("each variant comes from a declaration")
    }

    /// What SPIR-V calls it in `dialect`, or for a constant the capabilities that it needs.
    pub(crate) fn spirv_form(self, dialect: &Dialect) -> Option<SpirvForm> {
        spirv_form(self.best_row(dialect).1.spirv)
    }

    /// Whether it is an input that can change while a shader of `stage` runs, because the shader
    /// can be suspended and resumed elsewhere (Vulkan, "Shader Call Instructions").
    pub(crate) fn is_volatile_in(self, stage: Stage) -> bool {
        stage.pipeline() == Pipeline::RayTracing
            && (self == Self::RayTmaxEXT && stage == Stage::Intersection
                || matches!(self, Self::SMIDNV | Self::WarpIDNV)
                || self.name().to_ascii_lowercase().starts_with("gl_subgroup"))
    }

    /// Its modern spelling.
    pub fn name(self) -> &'static str {
        word_text(Name(self.words()[0].into()))
    }

    /// The spelling and the availability of each of its declarations, the modern spelling first.
    pub fn spellings(self) -> impl Iterator<Item = (Name, &'static Availability)> + Clone {
        self.rows().map(|(name, row)| (name, availability(row.availability)))
    }

    /// Where it is a member of one of a mesh shader's blocks.
    pub(crate) fn availability_in_mesh(self) -> Option<&'static Availability> {
        let mut members =
            fields_of(Name::MESH_PER_VERTEX).chain(fields_of(Name::MESH_PER_PRIMITIVE));
        members.find(|row| row.builtin == Some(self)).map(|row| availability(row.availability))
    }
}

impl Shader {
    /// The variable for `builtin`, which is added if it has not been named yet.
    ///
    /// The dialect need not have it: a pass may use what only the target has.
    #[inline]
    pub fn builtin(&mut self, builtin: BuiltinVariable) -> VariableId {
        self.find_builtin(builtin).unwrap_or_else(|| self.add_builtin(builtin))
    }

    /// The built-in struct called `name`, such as `gl_DepthRangeParameters`, if the dialect has it.
    pub fn builtin_struct(&mut self, name: Name) -> Option<Type> {
        if name.is_builtin_block() {
            return None;
        }
        let first_field = fields_of(name).next()?;
        let is_available = self.dialect.allows(availability(first_field.availability));
        is_available.then(|| self.struct_type(name))
    }

    fn add_builtin(&mut self, builtin: BuiltinVariable) -> VariableId {
        let (name, row) = builtin.best_row(&self.dialect);
        let (ty, precision) = self.instantiate(row.shape);
        let known = self.builtin_value(row.source, ty);
        let storage = match row.source {
            Source::Interface(storage) => storage,
            _ => Storage::Global,
        };
        let mut qualifiers = row.qualifiers;
        qualifiers.set(Qualifiers::CONST, known != Known::Nothing);
        self.add_variable(Variable {
            namespace: Namespace::Builtin,
            qualifiers,
            builtin: Some(builtin),
            known,
            ..Variable::internal(name, ty, precision, storage)
        })
    }

    fn builtin_value(&mut self, source: Source, ty: Type) -> Known {
        let of_limit = |limit: Limit| Value::Int(self.limits[limit].into());
        let values: &[Value] = match source {
            Source::Interface(_) => return Known::Nothing,
            Source::WorkGroupSize => return self.work_group_size(),
            Source::Number(number) => {
                &[convert(Value::Int(number.into()), ty.scalar().unwrap_or(Scalar::Int))]
            }
            Source::Limit(limit) => &[of_limit(limit)],
            Source::Limits([x, y, z]) => &[of_limit(x), of_limit(y), of_limit(z)],
        };
        Known::Constant(self.add_values(values))
    }

    fn work_group_size(&mut self) -> Known {
        let size = self.properties.work_group_size().map(|size| Value::Uint(size.into()));
        let is_specialized = self.properties.work_group_ids().iter().any(Option::is_some);
        let values = self.add_values(&size);
        if is_specialized { Known::Specialized(values) } else { Known::Constant(values) }
    }

    fn instantiate(&mut self, shape: Shape) -> (Type, Precision) {
        let element = match shape.element {
            Element::Plain(ty) => ty,
            Element::Struct(word) => self.struct_type(Name(word.into())),
        };
        let ty = match self.length_of(shape.size) {
            Some(length) => self.types.array(element, length),
            None => element,
        };
        let has_precision = self.dialect.version.is_es() && element.takes_precision();
        let precision = if has_precision { shape.precision } else { Precision::None };
        (ty, precision)
    }

    fn length_of(&self, size: Size) -> Option<Length> {
        let count = |limit: Limit| self.limits[limit].max(1).unsigned_abs();
        let has_one_draw_buffer = self.dialect.version == Version::es(100)
            && !self.dialect.extensions.contains(Extension::EXT_draw_buffers);
        Some(match size {
            Size::Single => return None,
            Size::Unsized => Length::Unsized,
            Size::Fixed(length) => Length::Fixed(length.into()),
            Size::Limit(limit) => Length::Fixed(count(limit)),
            Size::DrawBuffers if has_one_draw_buffer => Length::Fixed(1),
            Size::DrawBuffers => Length::Fixed(count(Limit::MaxDrawBuffers)),
            Size::SampleWords => Length::Fixed(count(Limit::MaxSamples).div_ceil(u32::BITS)),
        })
    }

    /// A struct is defined once. A block belongs to one variable, so `gl_in` and `gl_out` each get
    /// their own.
    fn struct_type(&mut self, name: Name) -> Type {
        let namespace = Namespace::Builtin;
        for id in self.types.struct_ids() {
            let other = &self[id];
            if other.name == name
                && other.namespace == namespace
                && other.kind == StructKind::Global
            {
                return Type::of_struct(id);
            }
        }
        let kind = if name.is_builtin_block() { StructKind::Block } else { StructKind::Global };
        let fields = self.struct_fields(name);
        let definition = Struct { name, namespace, kind, fields, span: Span::NONE };
        Type::of_struct(self.types.add_struct(definition))
    }

    /// A member that is a built-in variable itself is there only if the dialect has that.
    fn struct_fields(&mut self, owner: Name) -> Vec<Field> {
        let mut fields = Vec::new();
        for row in fields_of(owner) {
            if row.builtin.is_none() || self.dialect.allows(availability(row.availability)) {
                let (ty, precision) = self.instantiate(row.shape);
                let name = self.names.intern(&TEXT[row.text.range()]);
                fields.push(Field { builtin: row.builtin, ..Field::new(name, ty, precision) });
            }
        }
        fields
    }
}

impl Name {
    /// Whether it names `gl_PerVertex`, or one of the blocks that a mesh shader has in its place.
    pub(crate) fn is_builtin_block(self) -> bool {
        matches!(self, Self::PER_VERTEX | Self::MESH_PER_VERTEX | Self::MESH_PER_PRIMITIVE)
    }
}

fn fields_of(owner: Name) -> impl Iterator<Item = &'static FieldRow> {
    FIELDS.iter().filter(move |row| usize::from(row.owner) == owner.index())
}
