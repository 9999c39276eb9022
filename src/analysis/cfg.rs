//! The control-flow graph of a function.

use std::fmt::{self, Write};

use crate::tree::{BinaryOp, Jump, LoopKind, NodeId, Op, Shader};
use crate::tree_util::to_glsl;

/// Code that runs from its start to its end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
            place: Place::After(Vec::new()),
            jumps: Jumps::default(),
        };
        builder.current();
        builder.statement(body);
        let leaving = std::mem::take(&mut builder.jumps.leaving);
        builder.arrive(leaving);
        let last = builder.blocks.len() - 1;
        let is_exit = matches!(&builder.place, Place::After(ends) if *ends == [last]);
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
            let lines: String =
                block.statements.iter().map(|&it| to_glsl(shader, it) + "\n").collect();
            let _ = writeln!(dot, "    {number} [label=\"^{number}\\l{}\"];", escaped(&lines));
            block.successors.iter().for_each(|next| _ = writeln!(dot, "    {number} -> {next};"));
        }
        dot + "}\n"
    }
}

impl fmt::Display for ControlFlowGraph {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = |title: &str, arrow: &str, edges: fn(&BasicBlock) -> &[usize]| {
            writeln!(formatter, "{title}:")?;
            self.blocks.iter().enumerate().try_for_each(|(number, block)| {
                let others: Vec<String> =
                    edges(block).iter().map(|other| format!("^{other}")).collect();
                writeln!(formatter, "^{number} {arrow} [{}]", others.join(", "))
            })
        };
        list("Successors", "->", |block| &block.successors)?;
        list("Predecessors", "<-", |block| &block.predecessors)
    }
}

/// Where the next statement goes.
enum Place {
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
    place: Place,
    jumps: Jumps,
}

impl Builder<'_> {
    fn current(&mut self) -> usize {
        if let Place::In(block) = self.place {
            return block;
        }
        let ends = self.end();
        let block = self.blocks.len();
        self.blocks.push(BasicBlock::default());
        self.connect(ends, block);
        self.place = Place::In(block);
        block
    }

    fn connect(&mut self, mut ends: Vec<usize>, block: usize) {
        ends.sort_unstable();
        ends.dedup();
        ends.iter().for_each(|&end| self.blocks[end].successors.push(block));
        self.blocks[block].predecessors.extend(ends);
    }

    /// The blocks that control now leaves. Nothing leads on from here.
    fn end(&mut self) -> Vec<usize> {
        match std::mem::replace(&mut self.place, Place::After(Vec::new())) {
            Place::In(block) => vec![block],
            Place::After(ends) => ends,
        }
    }

    /// Makes `others` lead here too.
    fn arrive(&mut self, others: Vec<usize>) {
        if !others.is_empty() {
            let mut ends = self.end();
            ends.extend(others);
            self.place = Place::After(ends);
        }
    }

    /// Starts a block whatever leads here, and returns its number.
    fn start(&mut self) -> usize {
        self.place = Place::After(self.end());
        self.current()
    }

    fn add(&mut self, node: NodeId) {
        self.operands(node);
        let block = self.current();
        self.blocks[block].statements.push(node);
    }

    fn statement(&mut self, node: NodeId) {
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Empty, _) => {}
            (Op::Block, statements) => {
                statements.iter().for_each(|&statement| self.statement(statement))
            }
            (Op::If, parts) => self.choice(parts),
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
            (Op::Ternary, parts) => self.choice(parts),
            (Op::Binary(op), _) if op.short_circuits() => {
                let otherwise = self.branch(node);
                self.arrive(otherwise);
            }
            (Op::Sequence, parts) => parts.iter().for_each(|&part| self.statement(part)),
            (_, operands) => operands.iter().for_each(|&operand| self.operands(operand)),
        }
    }

    /// Goes on where `condition` holds, and returns the blocks that are left where it does not.
    fn branch(&mut self, condition: NodeId) -> Vec<usize> {
        match (self.shader.op(condition), self.shader.children(condition)) {
            (Op::Empty, _) => Vec::new(),
            (Op::Binary(BinaryOp::And), &[left, right]) => {
                [self.branch(left), self.branch(right)].concat()
            }
            (Op::Binary(BinaryOp::Or), &[left, right]) => {
                let undecided = self.branch(left);
                let decided = self.end();
                self.arrive(undecided);
                let otherwise = self.branch(right);
                self.arrive(decided);
                otherwise
            }
            _ => {
                self.add(condition);
                let ends = self.end();
                self.arrive(ends.clone());
                ends
            }
        }
    }

    fn choice(&mut self, parts: &[NodeId]) {
        let mut done = Vec::new();
        for arm in parts.chunks(2) {
            let otherwise =
                if let [condition, _] = *arm { self.branch(condition) } else { Vec::new() };
            self.current();
            self.statement(arm[arm.len() - 1]);
            done.extend(self.end());
            self.arrive(otherwise);
        }
        self.arrive(done);
    }

    fn switch(&mut self, selector: NodeId, body: NodeId) {
        self.add(selector);
        let selecting = self.end();
        let outer = std::mem::take(&mut self.jumps.breaking);
        let statements = self.shader.children(body);
        for &statement in statements {
            if self.shader.op(statement).is_label() {
                self.arrive(selecting.clone())
            } else {
                self.statement(statement)
            }
        }
        if !statements.iter().any(|&statement| self.shader.op(statement) == Op::Default) {
            self.arrive(selecting);
        }
        let breaking = std::mem::replace(&mut self.jumps.breaking, outer);
        self.arrive(breaking);
    }

    fn repeat(&mut self, kind: LoopKind, node: NodeId) {
        let [start, condition, step, body] = self.shader.operands(node);
        let [before, after] = if kind == LoopKind::DoWhile {
            [NodeId::NONE, condition]
        } else {
            [condition, NodeId::NONE]
        };
        self.statement(start);
        let outer =
            (std::mem::take(&mut self.jumps.breaking), std::mem::take(&mut self.jumps.continuing));
        let head = self.start();
        let mut exits = self.branch(before);
        self.current();
        self.statement(body);
        let continuing = std::mem::replace(&mut self.jumps.continuing, outer.1);
        self.arrive(continuing);
        self.statement(step);
        exits.extend(self.branch(after));
        let ends = self.end();
        self.connect(ends, head);
        exits.extend(std::mem::replace(&mut self.jumps.breaking, outer.0));
        self.arrive(exits);
    }
}
