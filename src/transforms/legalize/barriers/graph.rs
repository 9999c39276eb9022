//! The graph of one function, in which a vertex is uniform only if all that it leads to are.

use crate::tree::NodeId;

/// A value, or a point of the control flow.
pub(super) type Vertex = usize;

/// What a vertex is, besides what it leads to.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// The control flow that calls the function.
    Caller,
    /// The argument at this position.
    Argument(usize),
    /// This read of shared memory, which can be made uniform.
    SharedRead(NodeId),
    /// This expression, which may differ between invocations.
    Varying(NodeId),
}

#[derive(Default)]
pub(super) struct Graph {
    sources: Vec<Option<Source>>,
    /// For each vertex, its newest edge.
    newest: Vec<Option<usize>>,
    /// Where each edge leads, and the one before it from the same vertex.
    edges: Vec<(Vertex, Option<usize>)>,
}

impl Graph {
    /// A new vertex that leads to `targets`.
    pub fn join(&mut self, targets: &[Vertex]) -> Vertex {
        self.sources.push(None);
        self.newest.push(None);
        let vertex = self.newest.len() - 1;
        for &target in targets {
            self.connect(vertex, target);
        }
        vertex
    }

    pub fn source(&mut self, source: Source, targets: &[Vertex]) -> Vertex {
        let vertex = self.join(targets);
        self.sources[vertex] = Some(source);
        vertex
    }

    pub fn connect(&mut self, from: Vertex, to: Vertex) {
        self.edges.push((to, self.newest[from]));
        self.newest[from] = Some(self.edges.len() - 1);
    }

    /// A table for [`sources_of`](Self::sources_of), in which nothing is seen yet.
    pub fn unseen(&self) -> Vec<bool> {
        vec![false; self.newest.len()]
    }

    /// The sources that `start` leads to, but for those behind a vertex that `is_seen`.
    pub fn sources_of(&self, start: Vertex, is_seen: &mut [bool]) -> Vec<Source> {
        let mut sources = Vec::new();
        let mut pending = vec![start];
        while let Some(vertex) = pending.pop() {
            if std::mem::replace(&mut is_seen[vertex], true) {
                continue;
            }
            sources.extend(self.sources[vertex]);
            let edges = std::iter::successors(self.newest[vertex], |&edge| self.edges[edge].1);
            pending.extend(edges.map(|edge| self.edges[edge].0));
        }
        sources
    }
}
