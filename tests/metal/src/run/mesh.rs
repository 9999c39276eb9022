//! Runs one threadgroup of an object or a mesh function.

use std::collections::BTreeMap;

use super::caller::Port;
use super::{Function, Outputs, Resources, Words};
use crate::{Complaint, Result};

/// What an object or a mesh function has set.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// The threadgroups that an object function starts.
    pub grid: [u32; 3],
    /// How many primitives are drawn.
    pub primitive_count: u32,
    /// The index of each corner of each primitive.
    pub indices: BTreeMap<u32, u32>,
    /// The vertices.
    pub vertices: BTreeMap<u32, Outputs>,
    /// What each primitive has besides.
    pub primitives: BTreeMap<u32, Outputs>,
}

impl Function {
    /// Runs one threadgroup of `size` threads. The payload is the buffer [`Resources::PAYLOAD`].
    pub fn mesh(&self, size: [u32; 3], resources: &mut Resources) -> Result<Mesh> {
        let invocations = self.run_grid([1; 3], size, resources)?;
        let mut values = invocations.into_iter().flat_map(|invocation| invocation.values);
        let mut mesh = Mesh::default();
        // The numbers are those of `__mesh_call`.
        while let Some([call, index, ..]) = values.next() {
            match call {
                0 => mesh.grid.copy_from_slice(&values.next().unwrap_or_default()[..3]),
                1 => mesh.primitive_count = index,
                2 => mesh.indices.extend(values.next().map(|value| (index, value[0]))),
                3 => mesh.vertices.extend([(index, named(&self.outputs, &mut values))]),
                4 => mesh.primitives.extend([(index, named(&self.primitive_outputs, &mut values))]),
                _ => return Err(Complaint("this is no object or mesh function".into())),
            }
        }
        Ok(mesh)
    }
}

fn named(ports: &[Port], values: impl Iterator<Item = Words>) -> Outputs {
    ports.iter().map(|port| port.slot.clone()).zip(values).collect()
}
