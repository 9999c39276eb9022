//! Draws triangles with a vertex and a fragment function.
//!
//! There is one sample for each pixel, and no blending, culling or depth test. A triangle with a
//! vertex behind the eye is left out, not clipped.

use std::collections::BTreeMap;

use super::caller::Port;
use super::process::Invocation;
use super::raster::Triangle;
use super::{Function, Resources, SIMD_WIDTH, Words, scalar};
use crate::syntax::Stage;
use crate::{Complaint, Result};

/// What a function returned, by attribute: `color(0)`, `depth`, `user(locn1)`.
pub type Outputs = BTreeMap<String, Words>;

/// A draw call.
#[derive(Clone, Debug, Default)]
pub struct Draw {
    /// The width and height of the target.
    pub size: usize,
    /// The vertices, three for each triangle.
    pub indices: Vec<u32>,
    /// Whether the triangles that look clockwise face the front.
    pub front_is_clockwise: bool,
    /// The value of each attribute at each vertex.
    pub attributes: BTreeMap<u32, Vec<Words>>,
    /// What the vertex function has bound.
    pub vertex: Resources,
    /// What the fragment function has bound.
    pub fragment: Resources,
}

impl Draw {
    /// Returns the last outputs of each pixel, row by row from the top. A pixel that was not drawn
    /// has none.
    pub fn run(&mut self, vertex: &Function, fragment: &Function) -> Result<Vec<Outputs>> {
        vertex.link(fragment)?;
        let vertices = self.run_vertices(vertex)?;
        let triangles = (0..).zip(vertices.as_chunks::<3>().0);
        let primitives = Vec::from_iter(triangles.filter_map(|(index, vertices)| {
            let [a, b, c] = vertices.each_ref().map(|vertex| vertex.get("position").copied());
            let triangle = Triangle::new([a?, b?, c?], self.size)?;
            let is_front = triangle.is_clockwise() == self.front_is_clockwise;
            Some(Primitive { index, vertices, triangle, is_front })
        }));
        // With framebuffer fetch, each triangle's inputs depend on the earlier ones.
        let fetches = fragment.inputs.iter().any(|port| port.slot.starts_with("color("));
        let mut pixels = vec![Outputs::new(); self.size * self.size];
        for batch in primitives.chunks(if fetches { 1 } else { usize::MAX }) {
            self.fill(batch, fragment, &mut pixels)?;
        }
        Ok(pixels)
    }

    fn run_vertices(&mut self, function: &Function) -> Result<Vec<Outputs>> {
        let group = |&vertex: &u32| {
            let values = function.arguments(|port| self.vertex_input(&port.slot, vertex))?;
            Ok(vec![Invocation { is_helper: false, values }])
        };
        let groups: Result<Vec<_>> = self.indices.iter().map(group).collect();
        let finished = function.run(&groups?, &mut self.vertex)?;
        Ok(finished.into_iter().map(|invocation| function.name_outputs(invocation)).collect())
    }

    fn vertex_input(&self, slot: &str, vertex: u32) -> Option<Words> {
        Some(match slot {
            "vertex_id" => scalar(vertex),
            "instance_id" | "base_vertex" | "base_instance" | "amplification_id" => scalar(0),
            "amplification_count" => scalar(1),
            _ => {
                let index = slot.strip_prefix("attribute(")?.strip_suffix(')')?.parse().ok()?;
                *self.attributes.get(&index)?.get(vertex as usize)?
            }
        })
    }

    fn fill(
        &mut self,
        primitives: &[Primitive],
        function: &Function,
        pixels: &mut [Outputs],
    ) -> Result<()> {
        let size = self.size;
        let mut quads = Vec::new();
        let mut groups = Vec::new();
        for primitive in primitives {
            let is_drawn = |&[x, y]: &[usize; 2]| x < size && y < size && primitive.covers([x, y]);
            let invocation = |pixel: &[usize; 2]| {
                let earlier = pixels.get(pixel[1] * size + pixel[0]);
                let values = function.arguments(|port| primitive.input(port, *pixel, earlier))?;
                Ok(Invocation { is_helper: !is_drawn(pixel), values })
            };
            for quad in all_quads(size).filter(|quad| quad.iter().any(is_drawn)) {
                groups.push(quad.iter().map(invocation).collect::<Result<_>>()?);
                quads.push(quad);
            }
        }
        let finished = function.run(&groups, &mut self.fragment)?;
        for (&[x, y], invocation) in quads.as_flattened().iter().zip(finished) {
            if !invocation.is_helper {
                pixels[y * size + x] = function.name_outputs(invocation);
            }
        }
        Ok(())
    }
}

impl Function {
    /// Whether this vertex function gives the fragment function each of its own inputs.
    pub fn link(&self, fragment: &Function) -> Result<()> {
        self.require_stage(Stage::Vertex)?;
        fragment.require_stage(Stage::Fragment)?;
        let is_written = |input: &Port| {
            self.outputs.iter().any(|output| output.slot == input.slot && output.ty == input.ty)
        };
        match fragment.inputs.iter().find(|input| input.is_varying && !is_written(input)) {
            Some(Port { slot, .. }) => {
                Err(Complaint(format!("the vertex function writes no `{slot}` of the same type")))
            }
            None => Ok(()),
        }
    }

    fn name_outputs(&self, invocation: Invocation) -> Outputs {
        self.outputs.iter().map(|port| port.slot.clone()).zip(invocation.values).collect()
    }
}

struct Primitive<'a> {
    index: u32,
    vertices: &'a [Outputs; 3],
    triangle: Triangle,
    is_front: bool,
}

fn all_quads(size: usize) -> impl Iterator<Item = [[usize; 2]; 4]> {
    let corners = (0..size).step_by(2).flat_map(move |y| (0..size).step_by(2).map(move |x| [x, y]));
    corners.map(|[x, y]| [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]])
}

fn center(pixel: [usize; 2]) -> [f64; 2] {
    pixel.map(|coordinate| coordinate as f64 + 0.5)
}

fn floats(values: [f64; 4]) -> Words {
    values.map(|value| (value as f32).to_bits())
}

impl Primitive<'_> {
    fn corners(&self, slot: &str) -> [Words; 3] {
        self.vertices.each_ref().map(|vertex| vertex.get(slot).copied().unwrap_or_default())
    }

    fn covers(&self, pixel: [usize; 2]) -> bool {
        let weights = || self.triangle.perspective(center(pixel));
        let is_kept = |slot: &String| {
            !slot.starts_with("clip_distance")
                || f32::from_bits(weights().interpolate(self.corners(slot))[0]) >= 0.0
        };
        self.triangle.covers(center(pixel)) && self.vertices[0].keys().all(is_kept)
    }

    /// `earlier` is what the pixel holds, for framebuffer fetch.
    fn input(&self, port: &Port, pixel: [usize; 2], earlier: Option<&Outputs>) -> Option<Words> {
        let point = center(pixel);
        let weights = if port.interpolation.ends_with("no_perspective") {
            self.triangle.linear(point)
        } else {
            self.triangle.perspective(point)
        };
        let is_flat = port.interpolation == "flat" || !port.ty?.is_float();
        Some(match port.slot.as_str() {
            slot if port.is_varying && is_flat => self.corners(slot)[0],
            slot if port.is_varying => weights.interpolate(self.corners(slot)),
            slot @ ("render_target_array_index" | "viewport_array_index") => self.corners(slot)[0],
            slot if slot.starts_with("color") => {
                earlier.and_then(|outputs| outputs.get(slot)).copied().unwrap_or_default()
            }
            "position" => floats(self.triangle.position(point)),
            "barycentric_coord" => floats([weights.0[0], weights.0[1], weights.0[2], 0.0]),
            "front_facing" => scalar(self.is_front.into()),
            "primitive_id" => scalar(self.index),
            "point_coord" | "sample_id" | "amplification_id" => scalar(0),
            "sample_mask" | "amplification_count" => scalar(1),
            "threads_per_simdgroup" => scalar(SIMD_WIDTH),
            "thread_index_in_simdgroup" | "thread_index_in_quadgroup" => {
                scalar((pixel[1] % 2 * 2 + pixel[0] % 2) as u32)
            }
            _ => return None,
        })
    }
}
