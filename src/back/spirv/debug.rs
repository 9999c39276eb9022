//! What debuggers are told: the source and its lines, and on request
//! `NonSemantic.Shader.DebugInfo.100`.
//!
//! Lines are those of the text in the module, so `#line` does not change them.

use hashbrown::HashMap;
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op as Opcode, SourceLanguage};

use super::module::{Id, Import, Section};
use super::variable::variable_name;
use super::{DebugInfo, Emitter};
use crate::diagnostic::{Span, line_starts};
use crate::interface::Naming;
use crate::tree::{
    FunctionId, Length, NodeId, Op, Scalar, Storage, StructId, Type, TypeKind, VariableId,
};

/// Numbers of `NonSemantic.Shader.DebugInfo.100`, which the `spirv` crate does not have.
const VERSION: u32 = 100;
const DWARF_VERSION: u32 = 4;
const IS_PUBLIC: u32 = 3;
const IS_LOCAL: u32 = 4;
const IS_DEFINITION: u32 = 8;
const STRUCTURE: u32 = 1;
/// For [`pick`](super::operator::pick).
const ENCODINGS: [u32; 4] = [3, 4, 6, 2];

#[derive(Default)]
pub(super) struct Debugger {
    /// Where each line starts, with its file and its number. A file is its `OpString`, or its
    /// `DebugSource`.
    lines: Vec<(u32, Id, u32)>,
    /// The block, the scope, the file and the line that the last instruction is in.
    position: [u32; 4],
    /// The compilation unit, or 0 if there are only lines.
    unit: Id,
    scope: Id,
    no_expression: Id,
    types: HashMap<Type, Id>,
}

impl Debugger {
    /// The file and the line of `span`. What no source has stands at the start.
    fn find(&self, span: Span) -> (Id, u32) {
        let line = self.lines.partition_point(|line| line.0 <= span.start).saturating_sub(1);
        self.lines.get(line).map_or((0, 0), |&(_, file, number)| (file, number))
    }
}

/// `text` in pieces that fit an instruction, at least one. A string ends at a zero, so that becomes
/// a space.
fn pieces(text: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while pieces.is_empty() || !rest.is_empty() {
        let fitting =
            (0..=rest.len().min(Section::LONGEST_TEXT)).rfind(|&end| rest.is_char_boundary(end));
        let (piece, later) = rest.split_at(fitting.unwrap_or(0));
        pieces.push(piece.replace('\0', " "));
        rest = later;
    }
    pieces
}

impl Emitter<'_> {
    /// Says which language the source is in, and for a debugger what it is.
    pub(super) fn source(&mut self) {
        let version = self.shader.dialect.version;
        let level = self.options.debug_info;
        let language =
            if version.is_es() { SourceLanguage::ESSL } else { SourceLanguage::GLSL } as u32;
        if level != DebugInfo::Lines {
            self.module.sources.push(Opcode::Source, [language, version.number.into()]);
        }
        if level == DebugInfo::Names || self.shader.sources.files().is_empty() {
            return;
        }
        let mut debugger = Box::<Debugger>::default();
        for file in self.shader.sources.files() {
            let mut id = self.module.string(&pieces(&file.name)[0]);
            for (position, piece) in pieces(&file.text).iter().enumerate() {
                match (level, position) {
                    (DebugInfo::Lines, 0) => {
                        self.module.sources.push_text(
                            Opcode::Source,
                            &[language, version.number.into(), id],
                            piece,
                            &[],
                        );
                    }
                    (DebugInfo::Lines, _) => {
                        self.module.sources.push_text(Opcode::SourceContinued, &[], piece, &[])
                    }
                    _ => {
                        let text = self.module.string(piece);
                        match position {
                            0 => id = self.describe(Debug::DebugSource, &[id, text]),
                            _ => _ = self.describe(Debug::DebugSourceContinued, &[text]),
                        }
                    }
                }
            }
            let starts = std::iter::once(0).chain(line_starts(file.text.as_bytes()));
            debugger.lines.extend(
                starts.zip(1..).map(|(start, number)| (file.start + start as u32, id, number)),
            );
        }
        if level == DebugInfo::Full {
            let [version, dwarf, language] =
                [VERSION, DWARF_VERSION, language].map(|number| self.uint(number));
            debugger.unit = self.describe(
                Debug::DebugCompilationUnit,
                &[version, dwarf, debugger.lines[0].1, language],
            );
            debugger.no_expression = self.describe(Debug::DebugExpression, &[]);
        }
        self.debugger = Some(debugger);
    }

    /// A debug instruction outside functions.
    fn describe(&mut self, instruction: Debug, operands: &[Id]) -> Id {
        let head = [
            self.ty(Type::VOID),
            self.module.id(),
            self.module.import(Import::DebugInfo),
            instruction as u32,
        ];
        self.module.globals.push_list(Opcode::ExtInst, head, operands);
        head[1]
    }

    /// A debug instruction in the open block.
    fn annotate(&mut self, instruction: Debug, operands: &[Id]) {
        let void = self.ty(Type::VOID);
        self.module.extended(Import::DebugInfo, instruction as u32, void, operands);
    }

    /// The compilation unit and the open scope, if such are written.
    #[inline]
    fn scopes(&self) -> Option<(Id, Id)> {
        self.debugger.as_ref().filter(|it| it.unit != 0).map(|it| (it.unit, it.scope))
    }

    fn enter_scope(&mut self, scope: Id) {
        self.debugger.iter_mut().for_each(|debugger| debugger.scope = scope);
    }

    /// The operands `Source`, `Line` and `Column`.
    fn position(&mut self, span: Span) -> [Id; 3] {
        let (file, line) = self.debugger.as_ref().map_or((0, 0), |debugger| debugger.find(span));
        [file, self.uint(line), self.uint(0)]
    }

    fn debug_name(&mut self, write: impl FnOnce(&Naming, &mut String)) -> Id {
        let mut name = String::new();
        write(self.naming, &mut name);
        self.module.string(&name)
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
        let Some(debugger) = self.debugger.as_mut().filter(|_| self.flow.is_open()) else { return };
        let (file, line) = debugger.find(span);
        let position = [self.flow.block, debugger.scope, file, line];
        let earlier = std::mem::replace(&mut debugger.position, position);
        if debugger.unit == 0 && earlier != position {
            self.module.body.push(Opcode::Line, [file, line, 0]);
        } else if earlier != position {
            if earlier[..2] != position[..2] {
                self.annotate(Debug::DebugScope, &position[1..2]);
            }
            let [file, line, column] = self.position(span);
            self.annotate(Debug::DebugLine, &[file, line, line, column, column]);
        }
    }

    /// Writes a statement that may declare variables of its own.
    #[inline]
    pub(super) fn scoped(&mut self, node: NodeId, write: impl FnOnce(&mut Self)) {
        let outer = self.scopes().map(|(_, outer)| self.open_scope(node, outer));
        write(self);
        outer.inspect(|&outer| self.enter_scope(outer));
    }

    fn open_scope(&mut self, node: NodeId, outer: Id) -> Id {
        let [file, line, column] = self.position(self.shader.span(node));
        let scope = self.describe(Debug::DebugLexicalBlock, &[file, line, column, outer]);
        self.enter_scope(scope);
        outer
    }

    pub(super) fn debug_function(&mut self, id: Id, function: FunctionId) {
        let Some((unit, _)) = self.scopes() else { return };
        let shader = self.shader;
        let entry = &self.shader[function];
        let flags = self.uint(IS_PUBLIC);
        let types =
            std::iter::once(entry.result).chain(entry.parameters.iter().map(|&it| shader[it].ty));
        let signature =
            Vec::from_iter(std::iter::once(flags).chain(types.map(|ty| self.debug_type(ty))));
        let ty = self.describe(Debug::DebugTypeFunction, &signature);
        let name = self.debug_name(|naming, out| naming.function(shader, function, out));
        let [file, line, column] = self.position(entry.span);
        let scope = self.describe(
            Debug::DebugFunction,
            &[name, ty, file, line, column, unit, name, flags, line],
        );
        if entry.is_main() {
            let [compiler, arguments] =
                [env!("CARGO_PKG_NAME"), ""].map(|text| self.module.string(text));
            self.describe(Debug::DebugEntryPoint, &[scope, unit, compiler, arguments]);
        }
        self.enter_scope(scope);
        self.write_position(entry.span);
        self.annotate(Debug::DebugFunctionDefinition, &[scope, id]);
    }

    /// The operands that locals and globals both start with.
    fn debug_variable(&mut self, variable: VariableId, scope: Id) -> Vec<Id> {
        let shader = self.shader;
        let entry = &self.shader[variable];
        let name = self.debug_name(|naming, out| variable_name(naming, shader, variable, out));
        let ty = self.debug_type(entry.ty);
        let [file, line, column] = self.position(entry.span);
        vec![name, ty, file, line, column, scope]
    }

    pub(super) fn debug_global(&mut self, id: Id, variable: VariableId) {
        let Some((unit, _)) = self.scopes() else { return };
        let mut operands = self.debug_variable(variable, unit);
        operands.extend([operands[0], id, self.uint(IS_DEFINITION)]);
        self.describe(Debug::DebugGlobalVariable, &operands);
    }

    pub(super) fn debug_local(&mut self, pointer: Id, variable: VariableId) {
        let Some((_, scope)) = self.scopes().filter(|_| self.flow.is_open()) else { return };
        let shader = self.shader;
        let mut operands = self.debug_variable(variable, scope);
        operands.push(self.uint(IS_LOCAL));
        if matches!(shader[variable].storage, Storage::Parameter(_)) {
            let position = self
                .flow
                .function
                .and_then(|it| shader[it].parameters.iter().position(|&it| it == variable));
            operands.extend(position.map(|position| self.uint(position as u32 + 1)));
        }
        let local = self.describe(Debug::DebugLocalVariable, &operands);
        let expression = self.debugger.as_ref().map_or(0, |debugger| debugger.no_expression);
        self.annotate(Debug::DebugDeclare, &[local, pointer, expression]);
    }

    fn debug_type(&mut self, ty: Type) -> Id {
        if let Some(&id) = self.debugger.as_ref().and_then(|debugger| debugger.types.get(&ty)) {
            return id;
        }
        let id = match self.shader.types.kind(ty) {
            _ if ty == Type::VOID => self.ty(ty),
            TypeKind::Array(element, length) => {
                let length = self.array_length(if length == Length::Unsized {
                    Length::Fixed(0)
                } else {
                    length
                });
                let operands = [self.debug_type(element), length.map_or(0, |length| length.id)];
                self.describe(Debug::DebugTypeArray, &operands)
            }
            TypeKind::Struct(id) => self.debug_struct(id),
            _ => self.debug_leaf(ty),
        };
        self.debugger.iter_mut().for_each(|debugger| _ = debugger.types.insert(ty, id));
        id
    }

    fn debug_leaf(&mut self, ty: Type) -> Id {
        if ty.is_matrix() {
            let operands =
                [self.debug_type(ty.column()), self.uint(ty.columns()), self.number(Type::BOOL, 1)];
            return self.describe(Debug::DebugTypeMatrix, &operands);
        }
        if ty.is_vector() {
            let operands = [self.debug_type(ty.resized(1)), self.uint(ty.rows())];
            return self.describe(Debug::DebugTypeVector, &operands);
        }
        let name = self.module.string(&self.shader.type_name(ty).to_string());
        // A reference shows as its address, which also keeps a type that refers to itself finite.
        let Some(scalar) = ty.scalar().or(ty.is_reference().then_some(Scalar::Uint64)) else {
            let size = self.describe(Debug::DebugInfoNone, &[]);
            return self.debug_composite(name, Span::NONE, size, &[]);
        };
        let encoding = super::operator::pick(&ENCODINGS, Type::of(scalar));
        let [size, encoding, flags] = [scalar.bits(), encoding, 0].map(|number| self.uint(number));
        self.describe(Debug::DebugTypeBasic, &[name, size, encoding, flags])
    }

    /// Debuggers take offsets and sizes from the decorations, so these are 0.
    fn debug_struct(&mut self, id: StructId) -> Id {
        let shader = self.shader;
        let zero = self.uint(0);
        let flags = self.uint(IS_PUBLIC);
        let members = Vec::from_iter(shader[id].fields.iter().enumerate().map(|(index, field)| {
            let name = self.debug_name(|naming, out| naming.field(shader, id, index, out));
            let ty = self.debug_type(field.ty);
            let [file, line, column] = self.position(field.span);
            self.describe(
                Debug::DebugTypeMember,
                &[name, ty, file, line, column, zero, zero, flags],
            )
        }));
        let name = self.debug_name(|naming, out| naming.struct_or_block(shader, id, out));
        self.debug_composite(name, shader[id].span, zero, &members)
    }

    fn debug_composite(&mut self, name: Id, span: Span, size: Id, members: &[Id]) -> Id {
        let [file, line, column] = self.position(span);
        let unit = self.scopes().map_or(0, |(unit, _)| unit);
        let head = [
            name,
            self.uint(STRUCTURE),
            file,
            line,
            column,
            unit,
            name,
            size,
            self.uint(IS_PUBLIC),
        ];
        self.describe(Debug::DebugTypeComposite, &[&head, members].concat())
    }
}
