//! Textures from PNG files, and pictures as those.

use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, DecodingError, Encoder, Limits, Transformations};

use super::{LARGEST_SIZE, Picture, Texture};
use crate::analysis::run::sampling::check_size;
use crate::diagnostic::{Diagnostic, Result, Span};

impl Texture {
    /// The picture in the bytes of a PNG file, with eight bits a channel.
    ///
    /// # Errors
    /// If they are not such a file, or the picture is too large.
    pub fn from_png(bytes: &[u8]) -> Result<Self> {
        let invalid =
            |error: DecodingError| Diagnostic::error(Span::NONE, format!("invalid PNG: {error}"));
        let limits = Limits { bytes: 4 * (LARGEST_SIZE as usize).pow(2) };
        let mut decoder = Decoder::new_with_limits(Cursor::new(bytes), limits);
        decoder
            .set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
        let mut reader = decoder.read_info().map_err(invalid)?;
        let (width, height) = reader.info().size();
        check_size("texture", [width, height])?;
        let mut texels = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let frame = reader.next_frame(&mut texels).map_err(invalid)?;
        if frame.color_type == ColorType::GrayscaleAlpha {
            let (pairs, _) = texels.as_chunks();
            texels = pairs.iter().flat_map(|&[gray, alpha]| [gray, gray, gray, alpha]).collect();
        }
        Self::new(width, height, &texels)
    }
}

impl Picture {
    /// The bytes of a PNG file.
    ///
    /// # Panics
    /// If the size or the pixels have been changed, and no longer fit each other.
    pub fn to_png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes, self.size[0], self.size[1]);
        encoder.set_color(ColorType::Rgba);
        encoder.set_depth(BitDepth::Eight);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(self.pixels.as_flattened())?;
            writer.finish()
        });
        written.expect("the pixels fit the size");
        bytes
    }
}
