//! Statements. Each takes lines of its own, so that they can be shrunk away.

use chamfer::Stage;

use super::scope::Access;
use super::types::{BOOL, INT, Scalar, Type};
use super::{Generator, Level};

/// How deep statements nest, counting the globals' scope.
const DEPTH: usize = 6;

/// Loops of no more than `$n` rounds. `$k` counts, from 0 in those that say that the body sees it
/// below `$n`.
pub const LOOPS: &[(bool, &str)] = &[
    (true, "for (int $k = 0; $k < $n; $k++) <\n#\n>"),
    (true, "for (int $k = $n - 1; $k >= 0; --$k) <\n#\n>"),
    (true, "for (int $k = 0; {b} && $k < $n; $k += 1, {e}) <\n#\n>"),
    (true, "for (int $k = 0; $k != $n; {e}, ++$k) <\n#\n>"),
    (true, "for (int $k = 0; $k < ({b} ? $n : 1); $k += {b} ? 1 : 2) <\n#\n>"),
    (true, "int $k = 0;\ndo <\n#\n> while (++$k < $n && {b});"),
    (true, "int $k = 0;\ndo <\n#\n> while (({e}, ++$k < $n));"),
    (true, "int $k = 0;\ndo <\n#\n> while (false);"),
    (true, "int $k = 0;\nfor ({e}; $k < $n; $k++) <\n#\n>"),
    (false, "int $k = 0;\nwhile ({b} && $k++ < $n) <\n#\n>"),
    (false, "int $k = $n;\nwhile (bool more = $k-- > 0) <\n#\n>"),
    (false, "int $k = 0;\nfor (; bool more = $k++ < $n && {b}; {e}) <\n#\n>"),
    (false, "int $k = 0;\nwhile (true) <\nif ($k++ >= $n) break;\n#\n>"),
    (false, "int $k = 0;\nfor (;;) <\nif (++$k > $n || {b}) break;\n#\n>"),
];

/// Where a jump may go.
#[derive(Clone, Default)]
pub struct Targets {
    pub result: Option<Type>,
    loops: usize,
    in_switch: bool,
}

impl Generator {
    pub(super) fn statements(&mut self, most: usize) -> String {
        let mut lines = Vec::new();
        for _ in 0..self.rng.usize(1..=most) {
            if self.fuel > 0 || lines.is_empty() {
                lines.push(self.statement());
            }
        }
        lines.join("\n")
    }

    fn statement(&mut self) -> String {
        let may_nest = self.scopes.len() < DEPTH && self.fuel > 0;
        if self.level == Level::Resources && self.one_in(3) {
            let made =
                if self.one_in(3) { self.memory_statement() } else { self.texture_statement() };
            // What it does to memory must stay in order with the rest that goes into the colour.
            self.effects.writes |= self.scopes[0].variables[0].bit;
            return made.unwrap_or_else(|| self.observation());
        }
        match self.rng.u8(..24) {
            0..3 if may_nest => self.if_statement(),
            3..6 if may_nest && self.targets.loops < 2 => self.loop_statement(),
            6..8 if may_nest && self.level >= Level::Arrays => self.switch(),
            8 if may_nest => self.block(),
            9 | 10 => format!("if ({}) {}", self.value(&BOOL), self.jump()),
            11..15 => self.declaration(),
            15..17 => self.observation(),
            17 => {
                let form = self.pick(&[
                    "{b} && {b};",
                    "{b} || ({e}, {b});",
                    "{e}, {e};",
                    "if ({b}) {e}; else {e};",
                ]);
                self.fill(form, &BOOL, None)
            }
            _ => self.effect() + ";",
        }
    }

    /// Statements that may end in a jump, and in what that skips.
    fn body(&mut self) -> String {
        match self.rng.u8(..16) {
            0 => String::new(),
            1 => format!("{}\n{};", self.jump(), self.effect()),
            2..5 => format!("{}\n{}", self.statements(2), self.jump()),
            _ => self.statements(3),
        }
    }

    fn block(&mut self) -> String {
        format!("{{\n{}\n}}", self.scoped(Self::body))
    }

    fn jump(&mut self) -> String {
        match (self.rng.u8(..24), self.targets.clone()) {
            (0, _) if self.stage == Stage::Fragment => "discard;".into(),
            (1..11, Targets { loops: 1.., .. }) => "continue;".into(),
            (..20, Targets { loops: 1.., .. } | Targets { in_switch: true, .. }) => "break;".into(),
            (_, Targets { result: Some(ty), .. }) => format!("return {};", self.value(&ty)),
            _ => "return;".into(),
        }
    }

    fn if_statement(&mut self) -> String {
        let arms = (0..self.pick(&[1, 1, 1, 2, 3]))
            .map(|_| format!("if ({}) {}", self.value(&BOOL), self.block()));
        let mut arms = Vec::from_iter(arms);
        arms.extend(self.rng.bool().then(|| self.block()));
        arms.join("\nelse ")
    }

    fn loop_statement(&mut self) -> String {
        let (is_index, form) = self.pick(LOOPS);
        let rounds = self.rng.usize(2..=3);
        let outer = self.targets.clone();
        self.targets.loops += 1;
        let text = self.scoped(|this| {
            let counter = this.new_name();
            this.declare(&counter, &INT, Access::ReadOnly);
            let frame = this
                .fill(form, &BOOL, None)
                .replace("$k", &counter)
                .replace("$n", &rounds.to_string());
            this.scopes.last_mut().unwrap().variables[0].bound = is_index.then_some(rounds);
            // The body shares the scope of a header that declares the counter.
            let body = if form.starts_with("for") { this.body() } else { this.scoped(Self::body) };
            let text = frame.replace(" <\n", " {\n").replace("#\n>", &(body + "\n}"));
            if form.starts_with("for") { text } else { format!("{{\n{text}\n}}") }
        });
        self.targets = outer;
        text
    }

    fn switch(&mut self) -> String {
        let is_unsigned = self.level >= Level::Unsigned && self.one_in(4);
        let (form, suffix) =
            if is_unsigned { ("{u} % 4u", "u") } else { (self.pick(&["{i} & 3", "{i}"]), "") };
        let mut lines = vec![format!("switch ({}) {{", self.fill(form, &INT, None))];
        let mut labels = Vec::from_iter(
            (0..4).map(|value| format!("case {value}{suffix}:")).chain(["default:".into()]),
        );
        self.rng.shuffle(&mut labels);
        labels.truncate(self.rng.usize(1..=4));
        let outer = std::mem::replace(&mut self.targets.in_switch, true);
        let count = labels.len();
        self.scoped(|this| {
            for (position, label) in labels.into_iter().enumerate() {
                lines.push(label);
                if position + 1 < count && this.one_in(4) {
                    continue;
                }
                lines.extend(this.after_label());
                lines.push(this.statements(2));
                match this.rng.u8(..6) {
                    0..3 => lines.push("break;".into()),
                    3 => lines.push(this.jump()),
                    _ => {}
                }
            }
        });
        self.targets.in_switch = outer;
        lines.join("\n") + "\n}"
    }

    /// What earlier cases have declared is in scope, but without its value.
    fn after_label(&mut self) -> Vec<String> {
        let variables = &mut self.scopes.last_mut().unwrap().variables;
        let first = variables.iter().position(|it| it.access == Access::Free);
        variables.iter_mut().for_each(|it| it.access = Access::Unwritten);
        first.map_or(Vec::new(), |position| self.initialize(position, 1))
    }

    /// Of a local or a global.
    pub(super) fn declaration(&mut self) -> String {
        let is_global = self.scopes.len() == 1;
        let has_struct = self.scopes.iter().skip(1).any(|scope| !scope.structs.is_empty());
        if !is_global && !has_struct && self.one_in(10) {
            return format!("{}\n{}", self.struct_definition("Local"), self.declaration());
        }
        let ty = self.value_type();
        let name = self.new_name();
        let (access, initializer) = match self.rng.u8(..10) {
            0 => (Access::Constant, self.constant(&ty)),
            _ if is_global && self.level >= Level::Conversions && self.rng.bool() => {
                (Access::Free, self.value(&ty))
            }
            _ if is_global => (Access::Free, self.constant(&ty)),
            1..4 => return self.bare_declaration(&name),
            _ => (Access::Free, self.value(&ty)),
        };
        self.declare(&name, &ty, access);
        let qualifier = if access == Access::Constant { "const " } else { "" };
        format!("{qualifier}{} = {initializer};", self.declarator(&ty, &name))
    }

    /// A local without an initialiser, and the statements that write it.
    fn bare_declaration(&mut self, name: &str) -> String {
        let ty = if self.one_in(3) { self.array() } else { self.value_type() };
        let declarator = self.declarator(&ty, name);
        let position = self.scopes.last().unwrap().variables.len();
        self.declare(name, &ty, Access::Unwritten);
        if !self.one_in(3) {
            return format!("{declarator};\n{}", self.initialize(position, 1).concat());
        }
        let condition = self.value(&BOOL);
        let ways = self.initialize(position, 2);
        format!("{declarator};\nif ({condition}) {{\n{}\n}}\nelse {{\n{}\n}}", ways[0], ways[1])
    }

    pub(super) fn struct_definition(&mut self, name: &str) -> String {
        let (mut members, mut text): (Vec<(String, Type)>, _) = Default::default();
        for _ in 0..self.rng.usize(1..=3) {
            let name =
                self.name_besides(true, |_, name| members.iter().any(|(other, _)| other == name));
            let ty = self.value_type();
            text = format!("{text}{}; ", self.declarator(&ty, &name));
            members.push((name, ty));
        }
        self.scopes.last_mut().unwrap().structs.push(Type::Struct(name.into(), members));
        format!("struct {name} {{ {text}}};")
    }

    fn observation(&mut self) -> String {
        let variable = self.variable(|_, it| it.access == Access::Free);
        variable.map_or(";".into(), |it| self.observe(&it.name, &it.ty))
    }

    /// Mixes `value` into the colour, which is the first global: all of it, or some of an
    /// aggregate.
    pub(super) fn observe(&mut self, value: &str, ty: &Type) -> String {
        let (inner, next) = match ty {
            &Type::Vector(scalar, size) => {
                self.fuel -= 1;
                self.effects.writes |= self.scopes[0].variables[0].bit;
                let value = match (scalar, self.level >= Level::Unsigned) {
                    (Scalar::Int, true) => format!("({value} & 0x7fffffff) % 127"),
                    (Scalar::Uint, _) => format!("{value} % 127u"),
                    _ => value.into(),
                };
                return format!("see(vec4({value}{}));", ["", ", 0, 0", ", 0", ""][size - 1]);
            }
            Type::Struct(_, members) => {
                let parts = members
                    .iter()
                    .map(|(name, member)| self.observe(&format!("{value}.{name}"), member));
                return Vec::from_iter(parts).join("\n");
            }
            _ => ty.element().expect("it is a matrix or an array"),
        };
        let first = if matches!(inner, Type::Vector(..)) { 0 } else { self.rng.usize(..next) };
        Vec::from_iter((first..next).map(|at| self.observe(&format!("{value}[{at}]"), &inner)))
            .join("\n")
    }
}
