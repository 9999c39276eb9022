//! Programs that leave nothing to chance but their operands. Together they have every form with
//! each of its types, with 0 and 1 in each hole, and each operator or conversion inside each other.
//! They also read every basic type from a block, jump in every kind of loop, and change each
//! operand while the next is evaluated.

use super::expression::letter_of;
use super::forms::{Form, ORDERED, UNORDERED, UPDATES};
use super::scope::Access;
use super::statement::LOOPS;
use super::types::{BOOL, Scalar, Type};
use super::{Generator, Level};

const CASES_IN_PROGRAM: usize = 64;
const LOOPS_IN_PROGRAM: usize = 14;
const BLOCKS_IN_PROGRAM: usize = 6;

/// What stands in each kind of loop, with each jump for `$j`.
const BODIES: &[&str] = &[
    "see(vec4(1));\nif ({b}) $j;\nsee(vec4($k));",
    "switch ($k + {i} & 3) <\ncase 0:\nif ({b}) break;\ncase 1:\nsee(vec4(2));\n$j;\ndefault:\n\
     if ({b}) $j;\n>\nsee(vec4($k));",
    "switch ($k & 1) <\ndefault:\nswitch ({i} & 1) <\ncase 0:\n$j;\n>\nsee(vec4(3));\n>\n\
     see(vec4(5));",
    "switch ($k) <\ncase 0:\nint s = 1;\nif ({b}) break;\ndefault:\ns = 2;\nswitch ({i} & 1) <\n\
     case 0:\n$j;\n>\nsee(vec4(s));\n>\nsee(vec4(7));",
];

/// `stir` changes every operand. `put` does too, between taking its place and writing it.
const FUNCTIONS: &str = "void stir() {
    v0 = v0.yzwx; v1 = v1.wxyz; v2 = v2.yzwx; v3 = v3.wxyz; v4 = v4.yzwx; v5 = not(v5);
    }
    int put(inout int target, int value) { stir(); target += value; return target; }";

/// Calls whose arguments are copied in and out.
const CALLS: &[Form] = &[
    ("i", Level::Basic, "put(place, {i})"),
    ("i", Level::Arrays, "put(v3[{i} & 3], {i})"),
    ("i", Level::Arrays, "put(v2.zyx[v3.x & 1], {i})"),
];

/// One statement of a sweep.
#[derive(Clone, Copy)]
pub struct Case {
    pub level: Level,
    /// For a loop, `form` is its body. This is its frame and its jump.
    frame: Option<(&'static str, &'static str)>,
    form: &'static str,
    /// The type of the form.
    letter: char,
    /// A hole that gets no variable, and what it gets.
    special: Option<(usize, Operand)>,
}

#[derive(Clone, Copy)]
enum Operand {
    Number(u8),
    Form(&'static str),
    /// A value whose evaluation changes the other operands.
    Stirring,
}

impl Case {
    /// Whether it counts on operands being evaluated from left to right.
    pub fn is_ordered(&self) -> bool {
        matches!(self.special, Some((_, Operand::Stirring))) || self.form.starts_with("put")
    }
}

/// The cases of each program.
pub fn sweeps() -> Vec<Vec<Case>> {
    let mut cases = Vec::new();
    for &form in
        [ORDERED, UNORDERED, UPDATES, CALLS].concat().iter().filter(|it| !it.2.contains("{e}"))
    {
        for letter in form.0.replace('*', "iFM").chars() {
            add_cases(form, letter, &mut cases);
        }
    }
    for (&(_, frame), &form) in
        LOOPS.iter().flat_map(|it| BODIES.iter().map(move |body| (it, body)))
    {
        let frames = ["break", "continue"].map(|jump| Some((frame, jump)));
        let level = Level::Arrays;
        cases.extend(frames.map(|frame| Case { level, frame, form, letter: 'b', special: None }));
    }
    let kind = |case: &Case| (case.level, case.is_ordered(), case.frame.is_some());
    cases.sort_by_key(kind);
    let kinds = cases.chunk_by(|one, next| kind(one) == kind(next));
    let size =
        |cases: &[Case]| if cases[0].frame.is_some() { LOOPS_IN_PROGRAM } else { CASES_IN_PROGRAM };
    kinds.flat_map(|cases| cases.chunks(size(cases))).map(Vec::from).collect()
}

fn add_cases((_, level, form): Form, letter: char, cases: &mut Vec<Case>) {
    let level = if "uU".contains(letter) { level.max(Level::Unsigned) } else { level };
    let case = Case { level, frame: None, form, letter, special: None };
    // The types of these holes are drawn, so they need several turns, among all types.
    let has_open_type = ["{n}", "{N}", "{A}"].iter().any(|hole| form.contains(hole));
    cases.push(case);
    cases.extend(vec![Case { level: Level::BitFields, ..case }; 16 * usize::from(has_open_type)]);
    for (position, hole) in form.split(['{', '}']).skip(1).step_by(2).enumerate() {
        if "ibIFM".contains(letter) {
            cases.push(Case { special: Some((position, Operand::Stirring)), ..case });
        }
        let Some(own) = scalar_letter(hole, letter) else { continue };
        let numbers = [0, 1].map(|number| Some((position, Operand::Number(number))));
        cases.extend(numbers.map(|special| Case { special, ..case }));
        for &(types, inner_level, inner) in [ORDERED, UNORDERED].concat().iter() {
            let are_conversions = form.starts_with("$T(") && inner.starts_with("$T(");
            // Precedence is the same for all numbers.
            let are_operators = form.starts_with('(')
                && inner.starts_with('(')
                && "ib".contains(letter)
                && !inner.contains("{e}");
            if types.contains([own, '*']) && (are_conversions || are_operators) {
                let special = Some((position, Operand::Form(inner)));
                let nested = Case { level: level.max(inner_level), special, ..case };
                cases.extend(vec![nested; if are_conversions { 3 } else { 1 }]);
            }
        }
    }
}

/// The type of `hole` in a form of the type `letter`, if both are known to be scalars.
fn scalar_letter(hole: &str, letter: char) -> Option<char> {
    let own = match hole {
        "T" | "s" => letter,
        "f" | "i" | "u" | "b" | "F" | "I" | "U" | "B" => hole.chars().next()?.to_ascii_lowercase(),
        _ => return None,
    };
    letter.is_ascii_lowercase().then_some(own)
}

impl Generator {
    /// The whole text of the sweep with this `number`.
    pub fn sweep(mut self, number: usize, cases: &[Case]) -> String {
        self.has_mediump = false;
        let mut parts = self.head();
        parts.push("uniform ivec4 n; uniform vec4 u;".into());
        let mut lines = Vec::new();
        for block in 0..BLOCKS_IN_PROGRAM * usize::from(self.level >= Level::Unsigned) {
            let (order, ty) = block_member(number * BLOCKS_IN_PROGRAM + block);
            let member = self.declarator(&ty, &format!("m{block}"));
            let members = format!("float a{block}; {member}; float z{block};");
            parts.push(format!("layout(std140, {order}) uniform Block{block} {{ {members} }};"));
            lines.push(self.observe(&format!("m{block}"), &ty));
            lines.push(format!("see(vec4(a{block}, z{block}, 0, 0));"));
        }
        lines.extend(self.operands(&mut parts));
        parts.push(FUNCTIONS.into());
        lines.extend(cases.iter().map(|&case| self.case(case)));
        parts.push(self.main_of_quad(&lines.join("\n")));
        super::indented(&parts.join("\n"))
    }

    /// Declares globals, and returns what sets them. Their components differ between the pixels,
    /// and are often equal.
    fn operands(&mut self, parts: &mut Vec<String>) -> Vec<String> {
        use Scalar::*;
        let mut values = vec![
            (Type::Vector(Float, 4), "u * 0.5 + pixel.xyyx"),
            (Type::Vector(Float, 4), "pixel.xxyy - vec4(0, 1, 0, 1)"),
            (Type::Vector(Int, 4), "n + ivec4(pixel.yxxy) * 3"),
            (Type::Vector(Int, 4), "ivec4(pixel.xyxy) * 2 + ivec4(-3, 1, 5, -1)"),
            (Type::Vector(Bool, 4), "lessThan(pixel.xyxy, vec4(0.5, 0.5, 2, -1))"),
            (Type::Vector(Bool, 4), "greaterThan(pixel.yxxy, vec4(0.5))"),
        ];
        if self.level >= Level::Unsigned {
            values.push((Type::Vector(Uint, 4), "uvec4(pixel.xyyx) + uvec4(0, 1, 2, 6)"));
            values.push((Type::Vector(Uint, 4), "uvec4(pixel.yxxy) * 0x80000000u + 1u"));
        }
        let numbered = values.into_iter().enumerate();
        let declare = |(number, (ty, value)): (usize, (Type, &str))| {
            self.declare(&format!("v{number}"), &ty, Access::ReadOnly);
            parts.push(format!("{} v{number};", ty.name()));
            format!("v{number} = {value};")
        };
        numbered.map(declare).collect()
    }

    fn case(&mut self, Case { frame, form, letter, special, .. }: Case) -> String {
        if let Some((frame, jump)) = frame {
            self.fuel = 0;
            let text = frame.replace('#', form).replace("{e}", "stir()").replace("$j", jump);
            let text = self.fill(&text, &BOOL, None).replace("$k", "k").replace("$n", "3");
            return format!("{{\n{}\n}}", text.replace(" <\n", " {\n").replace("\n>", "\n}"));
        }
        let types = std::iter::repeat_with(|| self.value_type());
        let ty = { types }.find(|it| letter_of(it) == letter).expect("the level has the type");
        self.fuel = 0;
        self.scoped(|this| {
            let mut lines = vec![format!("{{\n{} place = {};", ty.name(), this.value(&ty))];
            let form = form.replace("{&T}", "place").replace('@', "place");
            let other = this.value(&ty);
            let mut position = 0..;
            let value = this.fill_by(&form, &ty, None, &mut |this, ty| {
                let position = position.next();
                match special.filter(|&(at, _)| Some(at) == position) {
                    Some((_, Operand::Number(number))) => format!("{}({number})", ty.name()),
                    Some((_, Operand::Form(inner))) => this.fill(inner, ty, None),
                    Some((_, Operand::Stirring)) => {
                        format!("(place = {other}, stir(), {})", this.value(ty))
                    }
                    None => this.value(ty),
                }
            });
            lines.push(format!("{} result = {value};", ty.name()));
            lines.push(this.observe("result", &ty));
            lines.extend(value.contains("place").then(|| this.observe("place", &ty)));
            lines.join("\n") + "\n}"
        })
    }
}

/// Takes each basic type in turn, alone and in an array, in both orders.
fn block_member(number: usize) -> (&'static str, Type) {
    use Scalar::*;
    let mut members = Vec::new();
    for (one, other) in (1..=4).flat_map(|one| (1..=4).map(move |other| (one, other))) {
        members.push(("column_major", Type::Vector([Float, Int, Uint, Bool][one - 1], other)));
        if one > 1 && other > 1 {
            members.extend(["column_major", "row_major"].map(|it| (it, Type::Matrix(one, other))));
        }
    }
    let (order, ty) = members[number / 2 % members.len()].clone();
    (order, if number.is_multiple_of(2) { ty } else { Type::Array(Box::new(ty), 2) })
}
