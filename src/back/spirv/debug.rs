//! Debug information: the source and its lines, and on request the scopes and variables of
//! `NonSemantic.Shader.DebugInfo.100`.
//!
//! Lines are those of the text in the module, so `#line` does not change them.

use hashbrown::HashMap;
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op as Opcode, SourceLanguage};

use super::module::{Id, Import, Section};
use super::variable::spell_variable;
use super::{DebugInfo, Emitter};
use crate::diagnostic::{Span, line_starts};
use crate::interface::Naming;
use crate::tree::{FunctionId, NodeId, Op, Type, VariableId};

// Numbers of `NonSemantic.Shader.DebugInfo.100`, which the `spirv` crate does not have.
const DEBUG_INFO_VERSION: u32 = 100;
const DWARF_VERSION: u32 = 4;
pub(super) const FLAG_IS_PUBLIC: u32 = 3;
const FLAG_IS_LOCAL: u32 = 4;
const FLAG_IS_DEFINITION: u32 = 8;

/// The state of writing [`DebugInfo::Lines`] or [`DebugInfo::Full`].
#[derive(Default)]
pub(super) struct Debugger {
    /// Each line of the source, with the offset at which it starts.
    lines: Vec<(u32, Line)>,
    /// What the last line instruction said.
    last_position: Position,
    /// For [`DebugInfo::Full`].
    scopes: Option<Scopes>,
    pub types: HashMap<Type, Id>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Line {
    /// The `OpString` of the file's name, or its `DebugSource`.
    file: Id,
    number: u32,
}

/// Where an instruction is. A line instruction holds only until the end of its block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Position {
    block: Id,
    scope: Option<Id>,
    line: Line,
}

#[derive(Clone, Copy)]
pub(super) struct Scopes {
    /// The `DebugCompilationUnit`.
    pub unit: Id,
    current: Id,
    empty_expression: Id,
}

impl Debugger {
    /// The line that `span` starts in. What is in no source gets the first.
    fn line(&self, span: Span) -> Line {
        let count = self.lines.partition_point(|&(start, _)| start <= span.start);
        self.lines.get(count.saturating_sub(1)).map(|&(_, line)| line).unwrap_or_default()
    }
}

/// Takes as much from the start of `text` as fits one instruction. A zero would end the string, so
/// it becomes a space.
fn take_piece(text: &mut &str) -> String {
    let mut end = text.len().min(Section::MAX_TEXT_BYTES);
    while !text.is_char_boundary(end) {
        end -= 1;
    }
    let (piece, rest) = text.split_at(end);
    *text = rest;
    piece.replace('\0', " ")
}

impl Emitter<'_> {
    /// States the source's language and, for a debugger, its text.
    pub(super) fn source(&mut self) {
        let level = self.options.debug_info;
        if level == DebugInfo::Stripped {
            return;
        }
        let files = self.shader.sources.files();
        if level != DebugInfo::Lines {
            let operands = [self.source_language(), self.shader.dialect.version.number.into()];
            self.module.sources.push(Opcode::Source, &operands);
        }
        if level == DebugInfo::Names || files.is_empty() {
            return;
        }

        let mut debugger = Box::<Debugger>::default();
        for source in files {
            let name = self.module.string(&take_piece(&mut &source.name[..]));
            let text = if self.workarounds.omit_source_text { "" } else { &source.text };
            let file = if level == DebugInfo::Lines {
                self.core_source(name, text);
                name
            } else {
                self.debug_source(name, text)
            };
            debugger.lines.push((source.start, Line { file, number: 1 }));
            for (start, number) in line_starts(source.text.as_bytes()).zip(2..) {
                debugger.lines.push((source.start + start as u32, Line { file, number }));
            }
        }
        if level == DebugInfo::Full {
            let (_, first_line) = debugger.lines[0];
            debugger.scopes = Some(self.compilation_unit(first_line.file));
        }
        self.debugger = Some(debugger);
    }

    fn source_language(&self) -> u32 {
        let is_es = self.shader.dialect.version.is_es();
        let language = if is_es { SourceLanguage::ESSL } else { SourceLanguage::GLSL };
        language as u32
    }

    /// Embeds `text` with `OpSource`.
    fn core_source(&mut self, name: Id, mut text: &str) {
        let head = [self.source_language(), self.shader.dialect.version.number.into(), name];
        let sources = &mut self.module.sources;
        sources.push_text(Opcode::Source, &head, &take_piece(&mut text), &[]);
        while !text.is_empty() {
            sources.push_text(Opcode::SourceContinued, &[], &take_piece(&mut text), &[]);
        }
    }

    /// Embeds `text` with `DebugSource`, and returns that.
    fn debug_source(&mut self, name: Id, mut text: &str) -> Id {
        let first_piece = self.module.string(&take_piece(&mut text));
        let source = self.describe(Debug::DebugSource, &[name, first_piece]);
        while !text.is_empty() {
            let piece = self.module.string(&take_piece(&mut text));
            self.describe(Debug::DebugSourceContinued, &[piece]);
        }
        source
    }

    fn compilation_unit(&mut self, file: Id) -> Scopes {
        let version = self.uint(DEBUG_INFO_VERSION);
        let dwarf = self.uint(DWARF_VERSION);
        let language = self.uint(self.source_language());
        let unit = self.describe(Debug::DebugCompilationUnit, &[version, dwarf, file, language]);
        let empty_expression = self.describe(Debug::DebugExpression, &[]);
        Scopes { unit, current: unit, empty_expression }
    }

    /// Writes a debug instruction outside functions.
    pub(super) fn describe(&mut self, instruction: Debug, operands: &[Id]) -> Id {
        let void = self.ty(Type::VOID);
        let id = self.module.new_id();
        let set = self.module.import(Import::DebugInfo);
        let head = [void, id, set, instruction as u32];
        self.module.globals.push_joined(Opcode::ExtInst, &head, operands);
        id
    }

    /// Writes a debug instruction in the current block.
    fn annotate(&mut self, instruction: Debug, operands: &[Id]) {
        let void = self.ty(Type::VOID);
        self.module.extended(Import::DebugInfo, instruction as u32, void, operands);
    }

    /// There are scopes only with [`DebugInfo::Full`].
    #[inline]
    pub(super) fn scopes(&self) -> Option<Scopes> {
        self.debugger.as_ref()?.scopes
    }

    fn enter_scope(&mut self, scope: Id) {
        if let Some(debugger) = &mut self.debugger
            && let Some(scopes) = &mut debugger.scopes
        {
            scopes.current = scope;
        }
    }

    /// The operands `Source`, `Line` and `Column`.
    pub(super) fn source_operands(&mut self, span: Span) -> [Id; 3] {
        let line = self.debugger.as_ref().map(|debugger| debugger.line(span)).unwrap_or_default();
        [line.file, self.uint(line.number), self.uint(0)]
    }

    /// An `OpString` of the name that `spell` writes.
    pub(super) fn debug_name(&mut self, spell: &dyn Fn(&Naming, &mut String)) -> Id {
        self.tables.name.clear();
        spell(self.naming, &mut self.tables.name);
        self.module.string(&self.tables.name)
    }

    /// Says that the instructions from here on come from `node`.
    #[inline]
    pub(super) fn locate(&mut self, node: NodeId) {
        self.span = self.shader.span(node);
        if self.debugger.is_some() && self.shader.op(node) != Op::Block {
            self.write_position(self.span);
        }
    }

    fn write_position(&mut self, span: Span) {
        let Some(debugger) = &mut self.debugger else { return };
        let last = debugger.last_position;
        let position = Position {
            block: self.flow.block,
            scope: debugger.scopes.map(|scopes| scopes.current),
            line: debugger.line(span),
        };
        if !self.flow.is_reachable() || position == last {
            return;
        }
        debugger.last_position = position;

        let Some(scope) = position.scope else {
            self.module.body.push(Opcode::Line, &[position.line.file, position.line.number, 0]);
            return;
        };
        if position.block != last.block || position.scope != last.scope {
            self.annotate(Debug::DebugScope, &[scope]);
        }
        let [file, line, column] = self.source_operands(span);
        self.annotate(Debug::DebugLine, &[file, line, line, column, column]);
    }

    /// Writes a statement that may declare variables of its own.
    #[inline]
    pub(super) fn scoped(&mut self, node: NodeId, write: impl FnOnce(&mut Self)) {
        let outer = self.scopes();
        if let Some(outer) = outer {
            self.open_scope(node, outer.current);
        }
        write(self);
        if let Some(outer) = outer {
            self.enter_scope(outer.current);
        }
    }

    fn open_scope(&mut self, node: NodeId, parent: Id) {
        let [file, line, column] = self.source_operands(self.shader.span(node));
        let scope = self.describe(Debug::DebugLexicalBlock, &[file, line, column, parent]);
        self.enter_scope(scope);
    }

    pub(super) fn debug_function(&mut self, id: Id, function: FunctionId) {
        let Some(Scopes { unit, .. }) = self.scopes() else { return };
        let shader = self.shader;
        let entry = &shader[function];
        let flags = self.uint(FLAG_IS_PUBLIC);
        let mut signature = vec![flags, self.debug_type(entry.result)];
        for &parameter in &entry.parameters {
            signature.push(self.debug_type(shader[parameter].ty));
        }
        let ty = self.describe(Debug::DebugTypeFunction, &signature);
        let name = self.debug_name(&|naming, out| naming.function(shader, function, out));
        let [file, line, column] = self.source_operands(entry.span);
        let operands = [name, ty, file, line, column, unit, name, flags, line];
        let scope = self.describe(Debug::DebugFunction, &operands);
        if entry.is_main() {
            let compiler = self.module.string(env!("CARGO_PKG_NAME"));
            let arguments = self.module.string("");
            self.describe(Debug::DebugEntryPoint, &[scope, unit, compiler, arguments]);
        }
        self.enter_scope(scope);
        self.write_position(entry.span);
        self.annotate(Debug::DebugFunctionDefinition, &[scope, id]);
    }

    /// The operands `Name` and `Type` of a variable.
    fn name_and_type(&mut self, variable: VariableId) -> [Id; 2] {
        let shader = self.shader;
        let name = self.debug_name(&|naming, out| spell_variable(naming, shader, variable, out));
        [name, self.debug_type(shader[variable].ty)]
    }

    pub(super) fn debug_global(&mut self, pointer: Id, variable: VariableId) {
        let Some(Scopes { unit, .. }) = self.scopes() else { return };
        let [name, ty] = self.name_and_type(variable);
        let [file, line, column] = self.source_operands(self.shader[variable].span);
        let flags = self.uint(FLAG_IS_DEFINITION);
        let operands = [name, ty, file, line, column, unit, name, pointer, flags];
        self.describe(Debug::DebugGlobalVariable, &operands);
    }

    pub(super) fn debug_local(&mut self, pointer: Id, variable: VariableId) {
        let Some(scopes) = self.scopes() else { return };
        if !self.flow.is_reachable() {
            return;
        }
        let shader = self.shader;
        let [name, ty] = self.name_and_type(variable);
        let [file, line, column] = self.source_operands(shader[variable].span);
        let flags = self.uint(FLAG_IS_LOCAL);
        let mut operands = vec![name, ty, file, line, column, scopes.current, flags];
        if let Some(function) = self.flow.function
            && let Some(position) =
                shader[function].parameters.iter().position(|&it| it == variable)
        {
            let argument_number = position as u32 + 1;
            operands.push(self.uint(argument_number));
        }
        let local = self.describe(Debug::DebugLocalVariable, &operands);
        self.annotate(Debug::DebugDeclare, &[local, pointer, scopes.empty_expression]);
    }
}
