//! Built-in variables, which enter a shader's tables when they are first named.

use super::tables::{
    FIELDS, Run, TEXT, VARIABLE_RUNS, VARIABLE_SPELLINGS, VARIABLES, WORDS, availability,
};
use super::{BuiltinVariable, word_text};
use crate::diagnostic::Span;
use crate::dialect::{Availability, Extension, Limit, Version};
use crate::tree::{
    Field, Known, Length, Name, Namespace, Precision, Qualifiers, Shader, Storage, Struct,
    StructKind, Type, Value, Variable, VariableId,
};

#[derive(Clone, Copy)]
pub(super) enum Element {
    Plain(Type),
    /// By the word that names it.
    Struct(u16),
}

#[derive(Clone, Copy)]
pub(super) enum Size {
    /// It is no array.
    Single,
    Unsized,
    Fixed(u8),
    Limit(Limit),
    /// As many as the shader can draw to.
    DrawBuffers,
    /// A bit for each sample.
    SampleWords,
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub element: Element,
    pub size: Size,
    /// In ESSL.
    pub precision: Precision,
}

/// Where a variable's value comes from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Interface(Storage),
    Number(u8),
    Limit(Limit),
    Limits([Limit; 3]),
    WorkGroupSize,
}

pub(super) struct VariableRow {
    pub variable: BuiltinVariable,
    pub availability: u16,
    pub source: Source,
    pub is_patch: bool,
    pub shape: Shape,
}

pub(super) struct FieldRow {
    /// The word that names its struct.
    pub owner: u16,
    pub text: Run,
    pub availability: u16,
    pub builtin: Option<BuiltinVariable>,
    pub shape: Shape,
}

impl BuiltinVariable {
    /// Its declarations, those of the modern spelling first.
    fn rows(self) -> impl Iterator<Item = (Name, &'static VariableRow)> + Clone {
        VARIABLE_SPELLINGS[VARIABLE_RUNS[self as usize].range()].iter().flat_map(|&word| {
            VARIABLES[WORDS[usize::from(word)].variables.range()]
                .iter()
                .map(move |row| (Name(word.into()), row))
        })
    }

    /// Its modern spelling.
    pub fn name(self) -> &'static str {
        word_text(Name(VARIABLE_SPELLINGS[VARIABLE_RUNS[self as usize].range().start].into()))
    }

    /// The spelling and the availability of each of its declarations, the modern spelling first.
    pub fn spellings(self) -> impl Iterator<Item = (Name, &'static Availability)> + Clone {
        self.rows().map(|(name, row)| (name, availability(row.availability)))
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
        let first = fields_of(name).next().filter(|_| name != Name::PER_VERTEX)?;
        self.dialect.allows(availability(first.availability)).then(|| self.struct_type(name))
    }

    fn add_builtin(&mut self, builtin: BuiltinVariable) -> VariableId {
        let declared = |test: &dyn Fn(&Availability) -> bool| {
            builtin.rows().find(|(_, row)| test(availability(row.availability)))
        };
        let (name, row) = declared(&|it| self.dialect.allows(it))
            .or_else(|| declared(&|it| it.suits_stage(self.stage())))
            .or_else(|| builtin.rows().next())
            .expect("each variant comes from a declaration");
        let (ty, precision) = self.instantiate(row.shape);
        let limit = |limit: Limit| Value::Int(self.limits[limit].into());
        let (storage, known) = match row.source {
            Source::Interface(storage) => (storage, Known::Nothing),
            Source::Number(number) => {
                (Storage::Global, Known::Constant(self.add_values(&[Value::Int(number.into())])))
            }
            Source::Limit(one) => {
                (Storage::Global, Known::Constant(self.add_values(&[limit(one)])))
            }
            Source::Limits(three) => {
                (Storage::Global, Known::Constant(self.add_values(&three.map(limit))))
            }
            Source::WorkGroupSize => (Storage::Global, self.work_group_size()),
        };
        let mut qualifiers = Qualifiers::empty();
        qualifiers.set(Qualifiers::CONST, known != Known::Nothing);
        qualifiers.set(Qualifiers::PATCH, row.is_patch);
        self.add_variable(Variable {
            namespace: Namespace::Builtin,
            qualifiers,
            builtin: Some(builtin),
            known,
            ..Variable::internal(name, ty, precision, storage)
        })
    }

    fn work_group_size(&mut self) -> Known {
        let size = self.properties.work_group_size().map(|size| Value::Uint(size.into()));
        let is_specialized = self.properties.work_group_ids() != [None; 3];
        let values = self.add_values(&size);
        if is_specialized { Known::Specialized(values) } else { Known::Constant(values) }
    }

    fn instantiate(&mut self, shape: Shape) -> (Type, Precision) {
        let element = match shape.element {
            Element::Plain(ty) => ty,
            Element::Struct(word) => self.struct_type(Name(word.into())),
        };
        let has_precision = self.dialect.version.is_es() && element.takes_precision();
        let ty =
            self.length_of(shape.size).map_or(element, |length| self.types.array(element, length));
        (ty, if has_precision { shape.precision } else { Precision::None })
    }

    fn length_of(&self, size: Size) -> Option<Length> {
        let count = |limit: Limit| self.limits[limit].max(1).unsigned_abs();
        let draws_once = self.dialect.version == Version::es(100)
            && !self.dialect.extensions.contains(Extension::EXT_draw_buffers);
        Some(match size {
            Size::Single => return None,
            Size::Unsized => Length::Unsized,
            Size::Fixed(length) => Length::Fixed(length.into()),
            Size::Limit(limit) => Length::Fixed(count(limit)),
            Size::DrawBuffers => {
                Length::Fixed(if draws_once { 1 } else { count(Limit::MaxDrawBuffers) })
            }
            Size::SampleWords => Length::Fixed(count(Limit::MaxSamples).div_ceil(32)),
        })
    }

    /// A struct is defined once. A block belongs to one variable, so `gl_in` and `gl_out` each get
    /// their own.
    fn struct_type(&mut self, name: Name) -> Type {
        let kind = if name == Name::PER_VERTEX { StructKind::Block } else { StructKind::Global };
        let is_it = |it: &Struct| {
            it.name == name && it.namespace == Namespace::Builtin && it.kind == StructKind::Global
        };
        if let Some(id) = self.types.struct_ids().find(|&id| is_it(&self[id])) {
            return Type::of_struct(id);
        }
        let dialect = self.dialect;
        let rows = fields_of(name)
            .filter(|row| row.builtin.is_none() || dialect.allows(availability(row.availability)));
        let fields = rows.map(|row| {
            let (ty, precision) = self.instantiate(row.shape);
            Field {
                builtin: row.builtin,
                ..Field::new(self.names.intern(&TEXT[row.text.range()]), ty, precision)
            }
        });
        let definition = Struct {
            name,
            namespace: Namespace::Builtin,
            kind,
            fields: fields.collect(),
            span: Span::NONE,
        };
        Type::of_struct(self.types.add_struct(definition))
    }
}

fn fields_of(owner: Name) -> impl Iterator<Item = &'static FieldRow> {
    FIELDS.iter().filter(move |row| usize::from(row.owner) == owner.index())
}
