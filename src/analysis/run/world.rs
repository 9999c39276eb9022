//! What the invocations of a run share: inputs, textures, memory and the operands of derivatives.

use hashbrown::HashMap;

use super::Environment;
use super::arithmetic::Fact;
use super::heap::Heap;
use crate::analysis::interpreter::{Plan, State};
use crate::tree::{NodeId, Shader, Value, VariableId};

/// The operand that each invocation of a quad gave to a derivative. The key is the call, and how
/// often it had run before.
type Exchange = HashMap<(NodeId, u32), [Vec<Fact>; 4]>;

pub(super) struct World<'a> {
    pub shader: &'a Shader,
    pub plan: &'a Plan,
    pub environment: Environment<'a>,
    pub group_size: [usize; 3],
    /// The initialiser of each uniform, by its index. It is empty if there is none.
    defaults: Vec<&'a [Value]>,
    /// The name of each texture. A texture's value is the hash of its name.
    pub textures: HashMap<u64, String>,
    pub heap: Heap<'a>,
    pub exchange: Exchange,
    pub last_exchange: Exchange,
    /// Shared memory and buffers, as the last invocation to run left them.
    pub memory: State<Fact>,
    /// The same, as each invocation found them after each of its barriers.
    pub phases: HashMap<(usize, usize), State<Fact>>,
}

impl<'a> World<'a> {
    pub fn new(
        shader: &'a Shader,
        plan: &'a Plan,
        environment: Environment<'a>,
        group_size: [usize; 3],
    ) -> Self {
        let mut defaults = vec![&[][..]; shader.variable_ids().len()];
        for (id, declaration) in shader.globals() {
            if let &[initializer] = shader.children(declaration) {
                defaults[id.index()] = shader.constant(initializer).unwrap_or_default();
            }
        }
        Self {
            shader,
            plan,
            environment,
            group_size,
            defaults,
            textures: HashMap::new(),
            heap: Heap::new(shader, plan, environment.inputs),
            exchange: Exchange::new(),
            last_exchange: Exchange::new(),
            memory: State::default(),
            phases: HashMap::new(),
        }
    }

    /// A component of the initialiser of `uniform`.
    pub fn default_value(&self, uniform: VariableId, component: usize) -> Option<Value> {
        self.defaults[uniform.index()].get(component).copied()
    }

    pub fn start_group(&mut self) {
        self.memory = State::default();
        self.phases.clear();
    }

    /// Ends a round, and returns whether it has learnt anything new about derivatives.
    pub fn next_round(&mut self) -> bool {
        let is_new = self.exchange != self.last_exchange;
        self.last_exchange = std::mem::take(&mut self.exchange);
        is_new
    }
}
