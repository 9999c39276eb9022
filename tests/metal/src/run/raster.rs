//! Which pixels a triangle covers, and with what weights for its vertices.

use super::Words;

/// A triangle in the target's coordinates, whose y points down.
pub struct Triangle {
    /// The x, y and depth of each vertex, and the reciprocal of its w.
    corners: [[f64; 4]; 3],
    /// Twice its area, which is negative if it looks counter-clockwise.
    area: f64,
}

/// The weight of each vertex at one point.
#[derive(Clone, Copy)]
pub struct Weights(pub [f64; 3]);

impl Weights {
    pub fn blend(self, [a, b, c]: [f64; 3]) -> f64 {
        if a == b && b == c { a } else { self.0[0] * a + self.0[1] * b + self.0[2] * c }
    }

    /// Blends floats.
    pub fn interpolate(self, values: [Words; 3]) -> Words {
        let component = |at: usize| values.map(|value| f64::from(f32::from_bits(value[at])));
        std::array::from_fn(|at| (self.blend(component(at)) as f32).to_bits())
    }
}

impl Triangle {
    /// There is none if it has no area, or a vertex is behind the eye.
    pub fn new(clip_positions: [Words; 3], size: usize) -> Option<Self> {
        let half = size as f64 / 2.0;
        let corners = clip_positions.map(|position| {
            let [x, y, z, w] = position.map(|bits| f64::from(f32::from_bits(bits)));
            [(1.0 + x / w) * half, (1.0 - y / w) * half, z / w, 1.0 / w]
        });
        let area = side(corners[0], corners[1], [corners[2][0], corners[2][1]]);
        let is_in_front = corners.iter().all(|corner| corner[3] > 0.0);
        (is_in_front && area.is_normal()).then_some(Triangle { corners, area })
    }

    pub fn is_clockwise(&self) -> bool {
        self.area > 0.0
    }

    /// The edge that faces a vertex.
    fn edge(&self, vertex: usize) -> ([f64; 4], [f64; 4]) {
        (self.corners[(vertex + 1) % 3], self.corners[(vertex + 2) % 3])
    }

    /// The weights without perspective.
    pub fn linear(&self, point: [f64; 2]) -> Weights {
        Weights(std::array::from_fn(|vertex| {
            let (from, to) = self.edge(vertex);
            side(from, to, point) / self.area
        }))
    }

    pub fn perspective(&self, point: [f64; 2]) -> Weights {
        let linear = self.linear(point).0;
        let [.., sum] = self.position(point);
        Weights(std::array::from_fn(|vertex| linear[vertex] * self.corners[vertex][3] / sum))
    }

    /// The value of a fragment's `[[position]]`.
    pub fn position(&self, point: [f64; 2]) -> [f64; 4] {
        let blended = |at: usize| self.linear(point).blend(self.corners.map(|corner| corner[at]));
        [point[0], point[1], blended(2), blended(3)]
    }

    /// A point on an edge counts if that is a top or a left edge.
    pub fn covers(&self, point: [f64; 2]) -> bool {
        let weights = self.linear(point).0;
        let is_within = |vertex: usize| {
            let (from, to) = self.edge(vertex);
            let [right, down] = [0, 1].map(|axis| (to[axis] - from[axis]) * self.area.signum());
            let is_top_or_left = down < 0.0 || down == 0.0 && right > 0.0;
            weights[vertex] > 0.0 || weights[vertex] == 0.0 && is_top_or_left
        };
        (0..3).all(is_within) && (0.0..=1.0).contains(&self.position(point)[2])
    }
}

fn side(from: [f64; 4], to: [f64; 4], [x, y]: [f64; 2]) -> f64 {
    (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0])
}
