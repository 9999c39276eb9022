//! Expressions of a given type.

use super::forms::{Form, ORDERED, UNORDERED, UPDATES};
use super::scope::{Access, Effects, Function};
use super::types::{BOOL, INT, Scalar, Type};
use super::{Generator, Level, Trust};

/// How deep expressions nest.
const DEPTH: u32 = 3;

/// The types that all holes of one form agree on.
struct Choices {
    number: Scalar,
    size: usize,
    /// The side that the factors of a product share.
    inner: usize,
    any: Type,
}

/// What stands for `ty` in the list of a form's types.
pub(super) fn letter_of(ty: &Type) -> char {
    match ty {
        Type::Vector(scalar, size) => {
            b"fiubFIUB"[*scalar as usize + 4 * usize::from(*size > 1)] as char
        }
        Type::Matrix(..) => 'M',
        _ => '*',
    }
}

impl Generator {
    pub(super) fn value(&mut self, ty: &Type) -> String {
        self.fuel -= 1;
        if self.depth >= DEPTH || self.fuel <= 0 || self.depth > 0 && self.one_in(3) {
            return self.deeper(|this| this.leaf(ty));
        }
        self.deeper(|this| {
            let made = match this.rng.u8(..20) {
                0..3 => this.call(Some(ty)),
                3..6 => this.assignment(ty).map(|text| format!("({text})")),
                6..9 if !this.is_constant => {
                    this.form(ORDERED, ty).map(|form| this.fill(form, ty, None))
                }
                9 | 10 => this.selection(ty),
                11 => Some(this.constructor(ty)),
                _ => this
                    .form(UNORDERED, ty)
                    .map(|form| this.fill(form, ty, Some(Effects::default()))),
            };
            made.unwrap_or_else(|| this.leaf(ty))
        })
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub(super) fn constant(&mut self, ty: &Type) -> String {
        self.is_constant = true;
        let text = self.value(ty);
        self.is_constant = false;
        text
    }

    /// An expression that is there for its effect. It may have no value.
    pub(super) fn effect(&mut self) -> String {
        self.fuel -= 1;
        let made = match self.rng.u8(..16) {
            0..4 => self.call(None),
            4 => None,
            _ => self.variable(Self::may_write).and_then(|target| {
                let ty = self.part_of(&target.ty);
                self.assignment(&ty)
            }),
        };
        made.unwrap_or_else(|| {
            let ty = self.value_type();
            self.value(&ty)
        })
    }

    fn leaf(&mut self, ty: &Type) -> String {
        let variable = self.variable(|this, it| this.may_read(it) && it.ty.holds(ty));
        match (variable.filter(|_| !self.one_in(6)), ty) {
            // Conditions differ between the pixels.
            (None, &BOOL) if !self.is_constant && self.scopes.len() > 1 && !self.one_in(4) => {
                let axis = self.pick(&["x", "y"]);
                let number = self.leaf(&Type::Vector(Scalar::Float, 1));
                format!("(pixel.{axis} {} {number})", self.pick(&["<", ">=", "!="]))
            }
            (Some(variable), _) => {
                let read = Effects::reading(variable.bit);
                self.effects = self.effects.and(read);
                self.select(variable.name, &variable.ty, ty, read)
            }
            (None, Type::Vector(scalar, 1)) => self.literal(*scalar),
            (None, _) => self.constructor(ty),
        }
    }

    fn literal(&mut self, scalar: Scalar) -> String {
        let is_large = self.level >= Level::Unsigned && self.one_in(12);
        let texts: &[&str] = match scalar {
            Scalar::Float => &["0.0", "1.0", "2.0", "3.0", "(-1.0)", "(-2.0)", "0.5", "1.5"],
            Scalar::Int if is_large => &["2147483647", "0x80000000", "65536"],
            Scalar::Int => &["0", "1", "2", "3", "5", "(-1)", "(-3)"],
            Scalar::Uint if is_large => &["4294967295u", "0x80000000u"],
            Scalar::Uint => &["0u", "1u", "2u", "7u"],
            Scalar::Bool => &["true", "false"],
        };
        self.pick(texts).into()
    }

    pub(super) fn constructor(&mut self, ty: &Type) -> String {
        let parts = match ty {
            Type::Struct(_, members) => members.iter().map(|(_, member)| member.clone()).collect(),
            Type::Array(element, length) => vec![(**element).clone(); *length],
            Type::Vector(scalar, size) => self.pieces(*scalar, *size),
            Type::Matrix(columns, rows) => self.pieces(Scalar::Float, columns * rows),
        };
        let mut earlier = Effects::default();
        let arguments =
            parts.iter().map(|part| self.operand(&mut earlier, |this| this.value(part)));
        format!("{}({})", ty.name(), Vec::from_iter(arguments).join(", "))
    }

    /// Vectors that have `count` components in all.
    fn pieces(&mut self, scalar: Scalar, mut count: usize) -> Vec<Type> {
        let mut pieces = Vec::new();
        while count > 0 {
            let size =
                self.rng.usize(1..=4).min(count.max(2) - usize::from(pieces.is_empty())).min(count);
            pieces.push(Type::Vector(if self.one_in(8) { Scalar::Bool } else { scalar }, size));
            count -= size;
        }
        pieces
    }

    /// Does `work` in no order with the `earlier` operands, and adds it to them.
    fn operand<T>(&mut self, earlier: &mut Effects, work: impl FnOnce(&mut Self) -> T) -> T {
        let (result, effects) = self.beside(*earlier, work);
        *earlier = earlier.and(effects);
        result
    }

    /// A part of some value that is not a variable.
    fn selection(&mut self, ty: &Type) -> Option<String> {
        let whole = (0..8).map(|_| self.value_type()).find(|whole| whole != ty && whole.holds(ty));
        if *ty == INT && self.level >= Level::Arrays && whole.is_none() {
            // Whether the operand is evaluated differs between versions, so it has no effect.
            let array =
                self.variable(|this, it| this.may_read(it) && matches!(it.ty, Type::Array(..)))?;
            return Some(format!("{}.length()", array.name));
        }
        let whole = whole?;
        let (text, effects) = self.beside(Effects::default(), |this| this.value(&whole));
        Some(self.select(text, &whole, ty, effects))
    }

    /// Goes from `text`, which has the type `whole` and these effects, to a `part` of it.
    fn select(&mut self, text: String, whole: &Type, part: &Type, mut effects: Effects) -> String {
        let (text, next) = match (whole, part) {
            _ if whole == part && (!matches!(part, Type::Vector(_, 2..)) || !self.one_in(5)) => {
                return text;
            }
            (Type::Struct(_, members), _) => {
                let (name, member) = self
                    .rng
                    .choice(Vec::from_iter(members.iter().filter(|it| it.1.holds(part))))
                    .unwrap();
                (format!("{text}.{name}"), member.clone())
            }
            (&Type::Vector(scalar, size), &Type::Vector(_, wanted))
                if wanted > 1 || !self.one_in(3) =>
            {
                let mut letters = self.pick(&["xyzw", "rgba", "stpq"]).as_bytes()[..size].to_vec();
                self.rng.shuffle(&mut letters);
                letters.truncate(if self.one_in(4) {
                    self.rng.usize(wanted..=size)
                } else {
                    wanted
                });
                (
                    format!("{text}.{}", String::from_utf8_lossy(&letters)),
                    Type::Vector(scalar, letters.len()),
                )
            }
            _ => {
                let (element, length) = whole.element().expect("it holds the part");
                (
                    format!("{text}[{}]", self.operand(&mut effects, |this| this.index(length))),
                    element,
                )
            }
        };
        self.select(text, &next, part, effects)
    }

    /// An integer from 0 to below `length`.
    fn index(&mut self, length: usize) -> String {
        let counter = self.variable(|this, it| {
            this.may_read(it) && it.bound.is_some_and(|bound| bound <= length)
        });
        let has_bits = self.level >= Level::Arrays;
        match (self.rng.u8(..8), counter) {
            (0..4, Some(counter)) => counter.name,
            _ if self.depth > DEPTH || self.fuel <= 0 => self.rng.usize(..length).to_string(),
            (..3, _) if self.trust == Trust::Blind && !self.is_constant => {
                format!("{} + n.x", self.value(&INT))
            }
            (0, _) if length > 1 => format!("int({})", self.value(&BOOL)),
            (1, _) if has_bits && !self.is_hidden("clamp") => {
                format!("clamp({}, 0, {})", self.value(&INT), length - 1)
            }
            (2 | 3, _) if has_bits => {
                format!("{} & {}", self.value(&INT), (1 << length.ilog2()) - 1)
            }
            (2 | 3, _) => format!("{} ? {} : 0", self.value(&BOOL), length - 1),
            (4, _) if self.level >= Level::Unsigned => {
                format!("{} % {length}u", self.value(&Type::Vector(Scalar::Uint, 1)))
            }
            _ => self.rng.usize(..length).to_string(),
        }
    }

    /// An l-value in none of the variables `taken`, and its variable. The store is not yet among
    /// the effects.
    fn place(&mut self, ty: &Type, taken: u128) -> Option<(String, u128)> {
        let variable =
            self.variable(|this, it| this.may_write(it) && it.bit & taken == 0 && it.ty.holds(ty))?;
        let read = Effects::reading(variable.bit);
        Some((self.deeper(|this| this.select(variable.name, &variable.ty, ty, read)), variable.bit))
    }

    fn assignment(&mut self, ty: &Type) -> Option<String> {
        let (place, indices) = self.beside(Effects::default(), |this| this.place(ty, 0));
        let (place, variable) = place?;
        let text = match self.form(UPDATES, ty).filter(|_| self.rng.bool()) {
            Some(form) => self
                .fill(form, ty, Some(indices.and(Effects::reading(variable))))
                .replace('@', &place),
            None => format!("{place} = {}", self.beside(indices, |this| this.value(ty)).0),
        };
        self.effects = self.effects.and(Effects::writing(variable));
        Some(text)
    }

    /// A call that gives `result`, or any call.
    fn call(&mut self, result: Option<&Type>) -> Option<String> {
        let fits = |it: &&Function| {
            let gives =
                result.is_none_or(|wanted| it.result.as_ref().is_some_and(|own| own.holds(wanted)));
            let is_allowed =
                !self.is_constant && !self.unordered.races(it.effects) && !self.is_hidden(&it.name);
            gives && is_allowed && it.size <= 2 * self.fuel
        };
        let function =
            self.rng.choice(Vec::from_iter(self.functions.iter().filter(fits).cloned()))?;
        let (text, effects) = self.beside(Effects::default(), |this| this.call_of(&function));
        match (result, &function.result) {
            (Some(wanted), Some(own)) => Some(self.select(text?, own, wanted, effects)),
            _ => text,
        }
    }

    /// Arguments go from left to right, but they are copied back in any order: so no two of those
    /// share a variable.
    pub(super) fn call_of(&mut self, function: &Function) -> Option<String> {
        let mut arguments = Vec::new();
        let mut written = 0;
        let mut earlier = Effects::default();
        for (ty, _, is_copied_out) in &function.parameters {
            arguments.push(self.operand(&mut earlier, |this| {
                if !is_copied_out {
                    return Some(this.deeper(|this| this.value(ty)));
                }
                let (place, variable) = this.place(ty, written)?;
                this.effects.reads |= variable;
                written |= variable;
                Some(place)
            })?);
        }
        self.effects = self.effects.and(function.effects).and(Effects::writing(written));
        self.fuel -= function.size / 2;
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }

    fn form(&mut self, forms: &[Form], ty: &Type) -> Option<&'static str> {
        let letter = letter_of(ty);
        let fits = |&&(types, level, text): &&Form| {
            let is_hidden = text
                .split(|it: char| !it.is_alphabetic())
                .any(|word| word.len() > 1 && self.is_hidden(word));
            let is_folded = !text.contains("{&") || !self.is_constant;
            types.contains([letter, '*']) && level <= self.level && is_folded && !is_hidden
        };
        self.rng.choice(Vec::from_iter(forms.iter().filter(fits))).map(|form| form.2)
    }

    /// Fills the holes of `form`. They are evaluated in order, or else in no order with each other
    /// and with `unordered`.
    pub(super) fn fill(&mut self, form: &str, ty: &Type, unordered: Option<Effects>) -> String {
        self.fill_by(form, ty, unordered, &mut Self::value)
    }

    /// The same, where `value` writes each hole that is only read.
    pub(super) fn fill_by(
        &mut self,
        form: &str,
        ty: &Type,
        mut unordered: Option<Effects>,
        value: &mut dyn FnMut(&mut Self, &Type) -> String,
    ) -> String {
        let rows = if let Type::Vector(_, rows) | Type::Matrix(_, rows) = *ty { rows } else { 1 };
        let number = self.number();
        let size = self.rng.usize(2..=4);
        let inner = self.side(rows);
        let any = self.value_type();
        let choices = Choices { number, size, inner, any };
        let mut pieces = form.split(['{', '}']);
        let mut text = pieces.next().unwrap_or_default().replace("$T", &ty.name());
        while let (Some(hole), Some(rest)) = (pieces.next(), pieces.next()) {
            let mut work = |this: &mut Self| match hole {
                "e" => Some(this.deeper(Self::effect)),
                "&T" => this.place(ty, 0).map(|(place, variable)| {
                    this.effects = this.effects.and(Effects::writing(variable));
                    place
                }),
                _ => Some(value(this, &choices.type_of(hole, ty, rows))),
            };
            let filled = match &mut unordered {
                Some(earlier) => self.operand(earlier, work),
                None => work(self),
            };
            let Some(filled) = filled else { return self.leaf(ty) };
            text = text + &filled + rest;
        }
        text
    }

    /// So many ways to write all of a variable of the innermost scope, which may be read from then
    /// on.
    pub(super) fn initialize(&mut self, position: usize, ways: usize) -> Vec<String> {
        let variable = self.scopes.last().unwrap().variables[position].clone();
        let texts = (0..ways).map(|_| match &variable.ty {
            _ if self.trust == Trust::Blind && self.one_in(3) => String::new(),
            Type::Array(element, length) if self.level < Level::Arrays || self.one_in(3) => {
                let stores = (0..*length)
                    .map(|at| format!("{}[{at}] = {};", variable.name, self.value(element)));
                Vec::from_iter(stores).join("\n")
            }
            ty => format!("{} = {};", variable.name, self.value(ty)),
        });
        let texts = texts.collect();
        self.scopes.last_mut().unwrap().variables[position].access = Access::Free;
        texts
    }
}

impl Choices {
    fn type_of(&self, hole: &str, ty: &Type, rows: usize) -> Type {
        use Scalar::*;
        let columns = if let Type::Matrix(columns, _) = *ty { columns } else { rows };
        match hole {
            "T" => ty.clone(),
            "s" => Type::Vector(ty.scalar().expect("the form is for basic types"), 1),
            "f" | "i" | "u" | "b" | "F" | "I" | "U" | "B" => {
                let at = "fiubFIUB".find(hole).unwrap_or_default();
                Type::Vector([Float, Int, Uint, Bool][at % 4], if at < 4 { 1 } else { rows })
            }
            "n" => Type::Vector(self.number, 1),
            "N" => Type::Vector(self.number, rows),
            "V" => Type::Vector(Float, self.size),
            "W" => Type::Vector(Bool, self.size),
            "A" => self.any.clone(),
            "M" => Type::Matrix(self.size, self.size),
            "m" => Type::Matrix(rows, columns),
            "L" => Type::Matrix(self.inner, rows),
            "l" | "r" => Type::Vector(Float, self.inner),
            "R" => Type::Matrix(rows, self.inner),
            "K" => Type::Matrix(columns, self.inner),
            "c" => Type::Vector(Float, columns),
            "Q" => Type::Matrix(columns, columns),
            _ => unreachable!("no form has the hole `{hole}`"),
        }
    }
}
