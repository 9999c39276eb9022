//! Vulkan's tessellation domain is OpenGL's upside down (Vulkan 1.3, 22.3), so the same layout
//! gives the other winding.
//!
//! `layout(ccw) in;`, which is the default, becomes `layout(cw) in;`, and the other way round.

use crate::dialect::Stage;
use crate::tree::{LayoutKey, Shader};

/// Swaps the winding of a tessellation evaluation shader.
pub fn swap_tessellation_winding(shader: &mut Shader) {
    if shader.stage() != Stage::TessEvaluation {
        return;
    }
    let layout = &mut shader.properties.input;
    let swapped = if layout.has(LayoutKey::Cw) { LayoutKey::Ccw } else { LayoutKey::Cw };
    layout.set(swapped, 0);
}
