//! Textures of each kind.

use chamfer::tree::{Dimension, Image, Scalar};
use glow::HasContext;

use super::{Driver, Program};
use crate::Texture;

impl Program {
    /// Gives a sampler a texture of one level, read without filtering.
    /// `size` is its width, height and layers, and a cube has six layers.
    #[track_caller]
    pub fn texture(&mut self, name: &str, size: [i32; 3], texels: &[[f32; 4]]) -> &mut Self {
        assert_eq!(texels.len(), size.iter().product::<i32>() as usize);
        let size = size.map(i32::unsigned_abs);
        self.bind_texture(
            name,
            &Texture { size, levels: vec![texels.to_vec()], is_filtered: false },
        )
    }

    #[track_caller]
    pub(super) fn bind_texture(&mut self, name: &str, texture: &Texture) -> &mut Self {
        let (ty, Some(_)) = self.find_uniform(name) else { return self };
        let image = ty.image().expect("it is a sampler");
        let target = match (image.dimension, image.arrayed) {
            (Dimension::D2, false) => glow::TEXTURE_2D,
            (Dimension::D2, true) => glow::TEXTURE_2D_ARRAY,
            (Dimension::D3, _) => glow::TEXTURE_3D,
            (Dimension::Cube, false) => glow::TEXTURE_CUBE_MAP,
            (Dimension::Cube, true) => glow::TEXTURE_CUBE_MAP_ARRAY,
            (Dimension::Rect, _) => glow::TEXTURE_RECTANGLE,
            _ => panic!("the harness has no such texture as `{name}`"),
        };
        let (magnify, minify) = match (texture.is_filtered, texture.levels.len()) {
            (true, 1) => (glow::LINEAR, glow::LINEAR),
            (true, _) => (glow::LINEAR, glow::LINEAR_MIPMAP_LINEAR),
            (false, 1) => (glow::NEAREST, glow::NEAREST),
            (false, _) => (glow::NEAREST, glow::NEAREST_MIPMAP_NEAREST),
        };
        let parameters = [
            (glow::TEXTURE_MAG_FILTER, magnify),
            (glow::TEXTURE_MIN_FILTER, minify),
            (glow::TEXTURE_MAX_LEVEL, texture.levels.len() as u32 - 1),
            (
                glow::TEXTURE_COMPARE_MODE,
                if image.shadow { glow::COMPARE_REF_TO_TEXTURE } else { glow::NONE },
            ),
        ];
        let gl = self.context.current();
        self.bindings += 1;
        unsafe {
            if self.driver == Driver::Gl {
                gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
            }
            gl.active_texture(glow::TEXTURE0 + self.bindings);
            gl.bind_texture(target, Some(gl.create_texture().unwrap()));
            parameters
                .into_iter()
                .for_each(|(key, value)| gl.tex_parameter_i32(target, key, value as i32));
        }
        (0..texture.levels.len()).for_each(|level| upload(gl, target, image, texture, level));
        self.uniform(name, &[self.bindings.into()])
    }
}

fn upload(gl: &glow::Context, target: u32, image: Image, texture: &Texture, level: usize) {
    let (stored, format, ty) = match image.texel {
        _ if image.shadow => (glow::DEPTH_COMPONENT16, glow::DEPTH_COMPONENT, glow::UNSIGNED_SHORT),
        Scalar::Int => (glow::RGBA32I, glow::RGBA_INTEGER, glow::INT),
        Scalar::Uint => (glow::RGBA32UI, glow::RGBA_INTEGER, glow::UNSIGNED_INT),
        _ => (glow::RGBA32F, glow::RGBA, glow::FLOAT),
    };
    let [width, height, layers] = texture.level_size(image, level).map(|it| it as i32);
    let bytes = texture.bytes(image, level);
    let level = level as i32;
    let stored = stored as i32;
    let data = |bytes| glow::PixelUnpackData::Slice(Some(bytes));
    if image.arrayed || image.dimension == Dimension::D3 {
        return unsafe {
            gl.tex_image_3d(
                target,
                level,
                stored,
                width,
                height,
                layers,
                0,
                format,
                ty,
                data(&bytes),
            )
        };
    }
    let first =
        if target == glow::TEXTURE_CUBE_MAP { glow::TEXTURE_CUBE_MAP_POSITIVE_X } else { target };
    for (face, texels) in (first..).zip(bytes.chunks(bytes.len() / layers as usize)) {
        unsafe { gl.tex_image_2d(face, level, stored, width, height, 0, format, ty, data(texels)) };
    }
}
