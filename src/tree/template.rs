//! Types with parameters in angle brackets, such as `coopmat<float, scope, 16, 16, use>`.

use hashbrown::HashMap;

use super::ty::tag;
use super::{Length, Scalar, Type, Types};
use crate::dialect::named_enum;

named_enum! {
    /// A family of types. Their [parameters](Types::parameters) are
    ///
    /// - for a cooperative matrix, its scope, rows, columns and use;
    /// - for a long vector, its length, which is 1, more than 4, or specialised;
    /// - for a tensor layout, its dimensions and its clamp mode;
    /// - for a tensor view, its dimensions, whether it has sizes of its own, and its permutation.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum Template as keyword {
        CooperativeMatrix => "coopmat",
        Vector => "vector",
        TensorLayout => "tensorLayoutNV",
        TensorView => "tensorViewNV",
    }
}

// From the low end, such a type has its component, its template and the index of its parameters.
const SCALAR_BITS: u32 = 5;
const LIST_SHIFT: u32 = SCALAR_BITS + 2;
const MAX_LISTS: usize = 1 << (28 - LIST_SHIFT);
const _: () = assert!(Template::COUNT <= 1 << (LIST_SHIFT - SCALAR_BITS));

impl Template {
    /// The `gl_MatrixUse...` of the matrix that a product is added to.
    pub(crate) const ACCUMULATOR: Length = Length::Fixed(2);

    /// Whether the type of its components comes before its other parameters.
    pub const fn has_components(self) -> bool {
        matches!(self, Self::CooperativeMatrix | Self::Vector)
    }
}

/// The lengths of the long vectors that built-in functions are declared with. Their indices come
/// before those of [`ParameterLists`], so that such types are constants.
const DECLARED_LENGTHS: [Length; 2] = [Length::Fixed(8), Length::Fixed(16)];

/// Each other list of parameters in a shader, once.
#[derive(Clone, Debug, Default)]
pub(super) struct ParameterLists {
    lists: Vec<Vec<Length>>,
    indices: HashMap<Vec<Length>, u32>,
    /// By template, whether it has been instantiated.
    is_used: [bool; Template::COUNT],
}

impl ParameterLists {
    pub fn clear(&mut self) {
        self.lists.clear();
        self.indices.clear();
        self.is_used.fill(false);
    }
}

impl Type {
    /// Stands for every array, in the declaration of a built-in function.
    pub(crate) const ANY_ARRAY: Self = Self::tagged(tag::ANY, Template::COUNT as u32);
    /// The same for every struct.
    pub(crate) const ANY_STRUCT: Self = Self::tagged(tag::ANY, Template::COUNT as u32 + 1);

    /// The long vector of 8 or 16 components, in any shader.
    pub(super) const fn declared_vector(component: Scalar, length: u32) -> Self {
        Self::of_template(Template::Vector, component, length / 16)
    }

    const fn of_template(template: Template, component: Scalar, list: u32) -> Self {
        let component = if template.has_components() { component as u32 } else { 0 };
        Self::tagged(
            tag::TEMPLATE,
            list << LIST_SHIFT | (template as u32) << SCALAR_BITS | component,
        )
    }

    /// Stands for every type of `template`, in the declaration of a built-in function.
    pub(crate) const fn any(template: Template) -> Self {
        Self::tagged(tag::ANY, template as u32)
    }

    /// The inverse of [`any`](Self::any).
    pub(crate) fn any_template(self) -> Option<Template> {
        Template::ALL.into_iter().find(|&template| Self::any(template) == self)
    }

    /// Whether it is from the declaration of a built-in function, and `other` is one of the many
    /// types that it stands for there.
    #[inline]
    pub(crate) fn stands_for(self, other: Self) -> bool {
        self.tag() == tag::ANY
            && (self == Self::ANY_ARRAY && other.is_array()
                || self == Self::ANY_STRUCT && other.is_struct()
                || other.template().is_some_and(|template| Self::any(template) == self))
    }

    /// The template that it is made from.
    #[inline]
    pub const fn template(self) -> Option<Template> {
        if self.tag() != tag::TEMPLATE {
            return None;
        }
        Some(Template::ALL[((self.0 % (1 << LIST_SHIFT)) >> SCALAR_BITS) as usize])
    }

    /// Whether it is a `coopmat`.
    #[inline]
    pub const fn is_cooperative_matrix(self) -> bool {
        matches!(self.template(), Some(Template::CooperativeMatrix))
    }

    /// Whether it is a `vector<T, N>` that no `vec2`, `vec3` or `vec4` is the same as.
    #[inline]
    pub const fn is_long_vector(self) -> bool {
        matches!(self.template(), Some(Template::Vector))
    }

    /// The type of the components of a numeric type, a long vector or a cooperative matrix.
    #[inline]
    pub const fn component(self) -> Option<Scalar> {
        match self.template() {
            Some(template) if template.has_components() => {
                Some(Scalar::ALL[(self.0 % (1 << SCALAR_BITS)) as usize])
            }
            _ => self.scalar(),
        }
    }

    pub(super) const fn with_template_component(self, scalar: Scalar) -> Self {
        Self(self.0 >> SCALAR_BITS << SCALAR_BITS | scalar as u32)
    }

    /// The numeric type whose rules it follows: for a long vector one of four components, and for
    /// a cooperative matrix a scalar. Any other type stands for itself.
    #[inline]
    pub(crate) fn stand_in(self) -> Self {
        match (self.template(), self.component()) {
            (Some(Template::Vector), Some(scalar)) => Self::vector(scalar, 4),
            (Some(_), Some(scalar)) => Self::of(scalar),
            _ => self,
        }
    }

    /// The inverse of [`stand_in`](Self::stand_in): a vector of four gets the length of `long`.
    pub(crate) fn lengthened_like(self, long: Self) -> Self {
        match self.component() {
            Some(scalar) if self == Self::vector(scalar, 4) || self.is_long_vector() => {
                long.with_scalar(scalar)
            }
            _ => self,
        }
    }
}

impl Types {
    /// The type that `template` makes of `parameters`. `component` matters only if the template
    /// has components. `None` if the shader has millions of such types already.
    pub fn instantiate(
        &mut self,
        template: Template,
        component: Scalar,
        parameters: &[Length],
    ) -> Option<Type> {
        match (template, parameters) {
            (Template::Vector, &[Length::Fixed(size @ 2..=4)]) => {
                return Some(Type::vector(component, size));
            }
            (Template::Vector, &[Length::Fixed(size @ (8 | 16))]) => {
                return Some(Type::declared_vector(component, size));
            }
            _ => {}
        }
        let ParameterLists { lists, indices, is_used } = &mut self.parameter_lists;
        is_used[template as usize] = true;
        if DECLARED_LENGTHS.len() + lists.len() == MAX_LISTS {
            return None;
        }
        let index = *indices.entry_ref(parameters).or_insert_with(|| {
            lists.push(parameters.to_vec());
            (DECLARED_LENGTHS.len() + lists.len() - 1) as u32
        });
        Some(Type::of_template(template, component, index))
    }

    /// Whether the shader has named a cooperative matrix, or a tensor layout or view.
    #[inline]
    pub(crate) fn has_any(&self, template: Template) -> bool {
        self.parameter_lists.is_used[template as usize]
    }

    /// The parameters of a type that is made from a [`Template`], without its component.
    pub fn parameters(&self, ty: Type) -> &[Length] {
        let index = (ty.payload() >> LIST_SHIFT) as usize;
        match index.checked_sub(DECLARED_LENGTHS.len()) {
            _ if ty.template().is_none() => &[],
            Some(own) => &self.parameter_lists.lists[own],
            None => &DECLARED_LENGTHS[index..=index],
        }
    }

    /// Only the driver knows how many elements of a cooperative matrix an invocation holds.
    #[cold]
    pub(super) fn template_element(&self, ty: Type) -> Option<(Type, Length)> {
        let length = if ty.is_long_vector() { self.parameters(ty)[0] } else { Length::Unsized };
        Some((Type::of(ty.component()?), length))
    }

    /// Why the numeric types and long vectors in `given` do not construct the like type `ty`.
    pub(super) fn long_constructor_fault(
        &self,
        ty: Type,
        mut given: impl ExactSizeIterator<Item = Type> + Clone,
    ) -> Option<&'static str> {
        let first = given.clone().next()?;
        let is_conversion = first.component().is_some_and(|it| ty.with_scalar(it) == first);
        if given.len() == 1 && (first.is_scalar() || ty.is_scalar() || is_conversion) {
            return None;
        }
        let count = |ty: Type| match self.parameters(ty) {
            [Length::Specialized(..)] => None,
            _ => Some(self.components(ty)),
        };
        let unknown = "the components of a vector with a specialised length cannot be counted";
        let Some(wanted) = count(ty) else { return Some(unknown) };
        let supplied = given.try_fold(0, |supplied, argument| match count(argument) {
            _ if supplied >= wanted => Err("there are too many arguments"),
            Some(count) => Ok(supplied + count),
            None => Err(unknown),
        });
        match supplied {
            Ok(supplied) => {
                (supplied < wanted).then_some("the arguments supply too few components")
            }
            Err(fault) => Some(fault),
        }
    }

    /// Why one argument of type `given` does not construct the cooperative matrix `ty`.
    pub(super) fn cooperative_constructor_fault(
        &self,
        ty: Type,
        given: Type,
    ) -> Option<&'static str> {
        if given.is_scalar() {
            return None;
        }
        match (self.parameters(ty), self.parameters(given)) {
            ([shape @ .., usage], [given_shape @ .., given_usage])
                if given.is_cooperative_matrix() =>
            {
                let uses_fit =
                    usage == given_usage || [usage, given_usage].contains(&&Template::ACCUMULATOR);
                (shape != given_shape || !uses_fit).then_some("their parameters differ")
            }
            _ => Some("it takes one scalar or one cooperative matrix"),
        }
    }
}
