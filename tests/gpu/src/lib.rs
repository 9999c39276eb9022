//! Harnesses that run chamfer's output on real drivers and compilers. A missing one is a panic,
//! as is any error of a driver.
//!
//! The tests are in `tests/drawn` and `tests/modern`, and `tests/run` in the repository runs them.

mod agreement;
mod comparison;
pub mod hlsl;
pub mod metal;
pub mod opengl;
mod resource_agreement;
mod scene;
pub mod tint;
pub mod vulkan;
pub mod webgpu;

pub use agreement::{
    Disagreement, disagreements, disagreements_in_sweeps, disagreements_with_resources,
};
pub use comparison::{Orientation, Reference};
pub use scene::{Scene, Texture};

/// Whether Vulkan and wgpu draw on a graphics card, and not on lavapipe.
fn uses_hardware() -> bool {
    std::env::var_os("DRAW_ON_HARDWARE").is_some()
}

/// The colours of one render target, row by row from the bottom.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// Pixels in a row.
    pub width: usize,
    /// Red, green, blue and alpha.
    pub pixels: Vec<[f32; 4]>,
}

impl Image {
    /// What a target holds where nothing was drawn.
    pub const BACKGROUND: [f32; 4] = [-7.0; 4];

    /// What a target holds. Its first row is the top, unless it was drawn upside down.
    fn from_words(words: &[u32], width: usize, is_flipped: bool) -> Self {
        let pixels = Vec::from_iter(words.as_chunks().0.iter().map(|it| it.map(f32::from_bits)));
        let mut rows = Vec::from_iter(pixels.chunks(width));
        if !is_flipped {
            rows.reverse();
        }
        Self { width, pixels: rows.concat() }
    }

    /// The pixel `x` from the left and `y` from the bottom.
    pub fn at(&self, x: usize, y: usize) -> [f32; 4] {
        self.pixels[y * self.width + x]
    }

    /// The colour that all pixels have.
    #[track_caller]
    pub fn color(&self) -> [f32; 4] {
        assert!(
            self.pixels.iter().all(|pixel| *pixel == self.pixels[0]),
            "the pixels differ: {:?}",
            self.pixels
        );
        self.pixels[0]
    }
}
