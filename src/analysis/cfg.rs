//! The control-flow graph of a function.

use std::fmt::{self, Write};

use crate::tree::{BinaryOp, Jump, LoopKind, NodeId, Op, Shader};
use crate::tree_util::to_glsl;

/// Code that runs from its start to its end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BasicBlock {
    /// Its plain statements and jumps, and last perhaps the condition or selector that it branches
    /// on.
    ///
    /// The operands of `&&`, `||` and `?:` stand in blocks of their own, before the statement that
    /// holds them.
    pub statements: Vec<NodeId>,
    /// The blocks that may run next.
    pub successors: Vec<usize>,
    /// The blocks that may have run just before.
    pub predecessors: Vec<usize>,
}

/// The basic blocks of a function, numbered in the order of the source. `Display` lists the edges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ControlFlowGraph {
    blocks: Vec<BasicBlock>,
}

impl ControlFlowGraph {
    /// The graph of a function's `body`.
    pub fn new(shader: &Shader, body: NodeId) -> Self {
        let mut builder = Builder {
            shader,
            blocks: Vec::new(),
            cursor: Cursor::After(Vec::new()),
            jumps: Jumps::default(),
        };
        builder.current();
        builder.statement(body);
        let leaving = std::mem::take(&mut builder.jumps.leaving);
        builder.merge_from(leaving);
        let last = builder.blocks.len() - 1;
        let is_exit = matches!(&builder.cursor, Cursor::After(ends) if *ends == [last]);
        if !is_exit || !builder.blocks[last].successors.is_empty() {
            builder.current();
        }
        Self { blocks: builder.blocks }
    }

    /// The block that runs first.
    pub const fn entry(&self) -> usize {
        0
    }

    /// The block that every way out ends in, `discard` too.
    pub fn exit(&self) -> usize {
        self.blocks.len() - 1
    }

    /// Every block. One that nothing leads to has no predecessors.
    pub fn blocks(&self) -> &[BasicBlock] {
        &self.blocks
    }

    /// The graph for Graphviz, with the statements in each block.
    pub fn to_dot(&self, shader: &Shader, name: &str) -> String {
        let escaped =
            |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\l");
        let mut dot = format!(
            "digraph \"{}\" {{\n    node [shape=box, fontname=monospace];\n",
            escaped(name)
        );
        for (number, block) in self.blocks.iter().enumerate() {
            let mut label = String::new();
            for &statement in &block.statements {
                label += &to_glsl(shader, statement);
                label.push('\n');
            }
            let _ = writeln!(dot, "    {number} [label=\"^{number}\\l{}\"];", escaped(&label));
            for successor in &block.successors {
                let _ = writeln!(dot, "    {number} -> {successor};");
            }
        }
        dot + "}\n"
    }
}

impl fmt::Display for ControlFlowGraph {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "Successors:")?;
        for (number, block) in self.blocks.iter().enumerate() {
            writeln!(formatter, "^{number} -> [{}]", block_list(&block.successors))?;
        }
        writeln!(formatter, "Predecessors:")?;
        for (number, block) in self.blocks.iter().enumerate() {
            writeln!(formatter, "^{number} <- [{}]", block_list(&block.predecessors))?;
        }
        Ok(())
    }
}

fn block_list(blocks: &[usize]) -> String {
    let names: Vec<String> = blocks.iter().map(|block| format!("^{block}")).collect();
    names.join(", ")
}

/// Where the next statement goes.
enum Cursor {
    In(usize),
    /// In a new block, which these lead to.
    After(Vec<usize>),
}

/// The blocks that end in a jump whose target does not exist yet.
#[derive(Default)]
struct Jumps {
    breaking: Vec<usize>,
    continuing: Vec<usize>,
    leaving: Vec<usize>,
}

struct Builder<'a> {
    shader: &'a Shader,
    blocks: Vec<BasicBlock>,
    cursor: Cursor,
    jumps: Jumps,
}

impl Builder<'_> {
    /// The block that the next statement goes in. It is made if need be.
    fn current(&mut self) -> usize {
        if let Cursor::In(block) = self.cursor {
            return block;
        }
        let ends = self.end();
        let block = self.blocks.len();
        self.blocks.push(BasicBlock::default());
        self.connect(ends, block);
        self.cursor = Cursor::In(block);
        block
    }

    fn connect(&mut self, mut ends: Vec<usize>, block: usize) {
        tiny_sort::unstable::sort(&mut ends);
        ends.dedup();
        for &end in &ends {
            self.blocks[end].successors.push(block);
        }
        self.blocks[block].predecessors.extend(ends);
    }

    /// Ends the current path, and returns the blocks that it ends in.
    fn end(&mut self) -> Vec<usize> {
        match std::mem::replace(&mut self.cursor, Cursor::After(Vec::new())) {
            Cursor::In(block) => vec![block],
            Cursor::After(ends) => ends,
        }
    }

    /// Makes `others` lead here too.
    fn merge_from(&mut self, others: Vec<usize>) {
        if !others.is_empty() {
            let mut ends = self.end();
            ends.extend(others);
            self.cursor = Cursor::After(ends);
        }
    }

    /// Starts a new block, and returns its number.
    fn start(&mut self) -> usize {
        self.cursor = Cursor::After(self.end());
        self.current()
    }

    fn add(&mut self, node: NodeId) {
        self.operands(node);
        let block = self.current();
        self.blocks[block].statements.push(node);
    }

    fn statements(&mut self, statements: &[NodeId]) {
        for &statement in statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, node: NodeId) {
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Empty, _) => {}
            (Op::Block, statements) => self.statements(statements),
            (Op::If, parts) => self.if_chain(parts),
            (Op::Switch, &[selector, body]) => self.switch(selector, body),
            (Op::Loop(kind), _) => self.repeat(kind, node),
            (op, _) if op.leaves() => {
                self.add(node);
                let ends = self.end();
                match op {
                    Op::Jump(Jump::Break) => self.jumps.breaking.extend(ends),
                    Op::Jump(Jump::Continue) => self.jumps.continuing.extend(ends),
                    _ => self.jumps.leaving.extend(ends),
                }
            }
            _ => self.add(node),
        }
    }

    /// Adds the blocks that the expression `node` needs before its own.
    fn operands(&mut self, node: NodeId) {
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Ternary, parts) => self.if_chain(parts),
            (Op::Binary(op), _) if op.short_circuits() => {
                let otherwise = self.branch(node);
                self.merge_from(otherwise);
            }
            (Op::Sequence, parts) => self.statements(parts),
            (_, operands) => {
                for &operand in operands {
                    self.operands(operand);
                }
            }
        }
    }

    /// Continues where `condition` holds, and returns the blocks in which it may fail.
    fn branch(&mut self, condition: NodeId) -> Vec<usize> {
        match (self.shader.op(condition), self.shader.children(condition)) {
            (Op::Empty, _) => Vec::new(),
            (Op::Binary(BinaryOp::And), &[left, right]) => {
                let mut failed = self.branch(left);
                failed.extend(self.branch(right));
                failed
            }
            (Op::Binary(BinaryOp::Or), &[left, right]) => {
                let undecided = self.branch(left);
                let decided = self.end();
                self.merge_from(undecided);
                let otherwise = self.branch(right);
                self.merge_from(decided);
                otherwise
            }
            _ => {
                self.add(condition);
                let ends = self.end();
                self.merge_from(ends.clone());
                ends
            }
        }
    }

    fn if_chain(&mut self, parts: &[NodeId]) {
        let mut done = Vec::new();
        for arm in parts.chunks(2) {
            let otherwise =
                if let [condition, _] = *arm { self.branch(condition) } else { Vec::new() };
            self.current();
            self.statement(arm[arm.len() - 1]);
            done.extend(self.end());
            self.merge_from(otherwise);
        }
        self.merge_from(done);
    }

    fn switch(&mut self, selector: NodeId, body: NodeId) {
        self.add(selector);
        let selecting = self.end();
        let outer = std::mem::take(&mut self.jumps.breaking);
        let statements = self.shader.children(body);
        for &statement in statements {
            if self.shader.op(statement).is_label() {
                self.merge_from(selecting.clone())
            } else {
                self.statement(statement)
            }
        }
        if !statements.iter().any(|&statement| self.shader.op(statement) == Op::Default) {
            self.merge_from(selecting);
        }
        let breaking = std::mem::replace(&mut self.jumps.breaking, outer);
        self.merge_from(breaking);
    }

    fn repeat(&mut self, kind: LoopKind, node: NodeId) {
        let [start, condition, step, body] = self.shader.operands(node);
        let tests_last = kind == LoopKind::DoWhile;
        self.statement(start);
        let outer_breaking = std::mem::take(&mut self.jumps.breaking);
        let outer_continuing = std::mem::take(&mut self.jumps.continuing);
        let head = self.start();
        let mut exits = Vec::new();
        if !tests_last {
            exits = self.branch(condition);
        }
        self.current();
        self.statement(body);
        let continuing = std::mem::replace(&mut self.jumps.continuing, outer_continuing);
        self.merge_from(continuing);
        self.statement(step);
        if tests_last {
            exits = self.branch(condition);
        }
        let ends = self.end();
        self.connect(ends, head);
        exits.extend(std::mem::replace(&mut self.jumps.breaking, outer_breaking));
        self.merge_from(exits);
    }
}
