//! Textures of 8-bit colours, and how a GPU filters them (OpenGL 4.6, 8.14).

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::evaluate::float;
use crate::tree::{Builtin, LookupKind, Overload, TextureLookup, Value};

/// How a [`Texture`] is read between its texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Filter {
    /// The nearest texel.
    Nearest,
    /// A blend of the four nearest.
    Linear,
    /// That, from the two nearest mipmaps.
    #[default]
    Mipmap,
}

/// How a [`Texture`] is read beyond its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Wrap {
    /// It starts again.
    #[default]
    Repeat,
    /// The edge goes on.
    Clamp,
    /// It starts again, mirrored.
    Mirror,
}

/// A picture for a `sampler2D`. Its colours are read as they are, with no conversion from sRGB.
#[derive(Clone, Debug)]
pub struct Texture {
    /// By default, [`Filter::Mipmap`].
    pub filter: Filter,
    /// By default, [`Wrap::Repeat`].
    pub wrap: Wrap,
    levels: Vec<Level>,
}

#[derive(Clone, Debug)]
struct Level {
    size: [u32; 2],
    /// By rows, from where the second coordinate is 0.
    texels: Vec<[u8; 4]>,
}

type Color = [f64; 4];

fn blend(from: Color, to: Color, part: f64) -> Color {
    [0, 1, 2, 3].map(|channel| from[channel] + (to[channel] - from[channel]) * part)
}

impl Level {
    fn texel(&self, position: [i64; 2], wrap: Wrap) -> Color {
        let [x, y] = [0, 1].map(|axis| {
            let size = i64::from(self.size[axis]);
            match wrap {
                Wrap::Repeat => position[axis].rem_euclid(size),
                Wrap::Clamp => position[axis].clamp(0, size - 1),
                Wrap::Mirror => {
                    let in_pair = position[axis].rem_euclid(2 * size);
                    in_pair.min(2 * size - 1 - in_pair)
                }
            }
        });
        let texel = self.texels[y as usize * self.size[0] as usize + x as usize];
        texel.map(|channel| f64::from(channel) / 255.0)
    }

    /// `point`, which runs from 0 to 1, in texels.
    fn scaled(&self, point: [f64; 2], offset: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| point[axis] * f64::from(self.size[axis]) + offset[axis])
    }

    fn nearest(&self, at: [f64; 2], wrap: Wrap) -> Color {
        self.texel(at.map(|it| it.floor() as i64), wrap)
    }

    /// The four texels around `at`, by rows, and how far it lies from the first.
    fn around(&self, at: [f64; 2], wrap: Wrap) -> ([Color; 4], [f64; 2]) {
        let first = at.map(|it| (it - 0.5).floor());
        let texel =
            |x: f64, y: f64| self.texel([first[0] + x, first[1] + y].map(|it| it as i64), wrap);
        let texels = [texel(0.0, 0.0), texel(1.0, 0.0), texel(0.0, 1.0), texel(1.0, 1.0)];
        (texels, [0, 1].map(|axis| at[axis] - 0.5 - first[axis]))
    }

    fn linear(&self, at: [f64; 2], wrap: Wrap) -> Color {
        let ([a, b, c, d], [x, y]) = self.around(at, wrap);
        blend(blend(a, b, x), blend(c, d, x), y)
    }

    fn halved(&self) -> Self {
        let [width, height] = self.size.map(|it| (it / 2).max(1));
        let center = |index: u32, count: u32| (f64::from(index) + 0.5) / f64::from(count);
        let mut texels = Vec::with_capacity(width as usize * height as usize);
        for y in 0..height {
            for x in 0..width {
                let at = self.scaled([center(x, width), center(y, height)], [0.0; 2]);
                texels.push(self.linear(at, Wrap::Clamp).map(to_byte));
            }
        }
        Self { size: [width, height], texels }
    }
}

/// A channel from 0 to 1 in eight bits. The cast clamps it.
pub(crate) fn to_byte(channel: f64) -> u8 {
    (channel * 255.0).round() as u8
}

/// The most that a texture or a picture may be wide or high.
pub const LARGEST_SIZE: u32 = 8192;

pub(crate) fn check_size(what: &str, [width, height]: [u32; 2]) -> Result<()> {
    if [width, height].iter().all(|it| (1..=LARGEST_SIZE).contains(it)) {
        return Ok(());
    }
    let message = format!("a {what} cannot be {width} by {height} pixels");
    let note = format!("its width and height are each from 1 to {LARGEST_SIZE}");
    Err(Diagnostic::error(Span::NONE, message).with_note(note))
}

impl Texture {
    /// A texture of `rgba`, which has four bytes a texel and the top row first.
    ///
    /// # Errors
    /// If the bytes do not fit the size, or that is 0 or above [`LARGEST_SIZE`].
    pub fn new(width: u32, height: u32, rgba: &[u8]) -> Result<Self> {
        check_size("texture", [width, height])?;
        if rgba.len() != 4 * width as usize * height as usize {
            let message = format!("{} bytes are not {width} by {height} texels", rgba.len());
            return Err(Diagnostic::error(Span::NONE, message));
        }
        let mut levels = vec![Level { size: [width, height], texels: rgba.as_chunks().0.into() }];
        while let Some(last) = levels.last().filter(|last| last.size != [1, 1]) {
            levels.push(last.halved());
        }
        Ok(Self { filter: Filter::default(), wrap: Wrap::default(), levels })
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        self.levels[0].size
    }

    /// Turns it upside down.
    pub(crate) fn flip(&mut self) {
        for level in &mut self.levels {
            let rows = level.texels.chunks(level.size[0] as usize);
            level.texels = rows.rev().flatten().copied().collect();
        }
    }

    fn levels(&self) -> &[Level] {
        if self.filter == Filter::Mipmap { &self.levels } else { &self.levels[..1] }
    }

    fn level(&self, number: Value) -> Result<&Level, &'static str> {
        let number = number.integer().and_then(|it| usize::try_from(it).ok());
        number.and_then(|it| self.levels().get(it)).ok_or("a level that the texture lacks")
    }

    /// The level of detail at which the position changes by these `gradients` from pixel to pixel.
    fn level_of_detail(&self, gradients: [[f64; 2]; 2]) -> f64 {
        let [along_x, along_y] = gradients.map(|gradient| {
            let [u, v] = self.levels[0].scaled(gradient, [0.0; 2]);
            u.hypot(v)
        });
        along_x.max(along_y).log2()
    }

    fn nearest_level(&self, lod: f64) -> f64 {
        if lod > 0.0 { lod.min((self.levels().len() - 1) as f64) } else { 0.0 }
    }

    fn sample(&self, point: [f64; 2], offset: [f64; 2], lod: f64) -> Color {
        let read = |number: usize| {
            let level = &self.levels[number];
            match self.filter {
                Filter::Nearest => level.nearest(level.scaled(point, offset), self.wrap),
                _ => level.linear(level.scaled(point, offset), self.wrap),
            }
        };
        let lod = self.nearest_level(lod);
        let finer = read(lod as usize);
        if lod.fract() == 0.0 { finer } else { blend(finer, read(lod as usize + 1), lod.fract()) }
    }

    fn fetch(&self, at: [f64; 2], level: Value) -> Result<Color, &'static str> {
        let level = self.level(level)?;
        if (0..2).any(|axis| !(0.0..f64::from(level.size[axis])).contains(&at[axis])) {
            return Err("a texel outside the texture");
        }
        Ok(level.nearest(at, Wrap::Clamp))
    }

    fn gather(&self, point: [f64; 2], offset: [f64; 2], channel: usize) -> Color {
        let level = &self.levels[0];
        let ([a, b, c, d], _) = level.around(level.scaled(point, offset), self.wrap);
        [c, d, b, a].map(|texel| texel[channel % 4])
    }
}

fn pair(vector: &[Value]) -> [f64; 2] {
    [float(vector[0]), float(vector[1])]
}

/// A call of a built-in function on a [`Texture`].
pub(super) struct Sampling<'a> {
    texture: &'a Texture,
    function: Builtin,
    /// The components of each argument, the sampler included.
    arguments: Vec<&'a [Value]>,
    lookup: Option<TextureLookup<&'a [Value]>>,
}

impl<'a> Sampling<'a> {
    pub fn new(texture: &'a Texture, overload: Overload, arguments: Vec<&'a [Value]>) -> Self {
        let lookup = TextureLookup::new(overload, &arguments);
        Self { texture, function: overload.function(), arguments, lookup }
    }

    /// The position, if the result depends on how that changes from pixel to pixel.
    pub fn differentiated_point(&self) -> Option<[f64; 2]> {
        if self.function == Builtin::TextureQueryLod {
            return Some(pair(self.arguments[1]));
        }
        let lookup = self.lookup.as_ref()?;
        let is_implicit = lookup.kind == LookupKind::Sample && !lookup.has_explicit_lod();
        (is_implicit && self.texture.levels().len() > 1).then(|| point_of(lookup))
    }

    /// The result, given the `gradients` of that position. The error is why it is undefined. There
    /// is none for a function that is not supported.
    pub fn result(&self, gradients: [[f64; 2]; 2]) -> Option<Result<Color, &'static str>> {
        let texture = self.texture;
        let lookup = match (self.function, &self.lookup) {
            (Builtin::TextureSize, _) => {
                let level = texture.level(self.arguments.get(1).map_or(Value::Int(0), |it| it[0]));
                return Some(level.map(|it| [it.size[0].into(), it.size[1].into(), 0.0, 0.0]));
            }
            (Builtin::TextureQueryLevels, _) => {
                return Some(Ok([texture.levels().len() as f64; 4]));
            }
            (Builtin::TextureQueryLod, _) => {
                let lod = texture.level_of_detail(gradients);
                return Some(Ok([texture.nearest_level(lod), lod, 0.0, 0.0]));
            }
            (_, Some(lookup)) if lookup.offsets.is_none() => lookup,
            _ => return None,
        };
        let scalar = |argument: Option<&[Value]>| argument.map(|it| float(it[0]));
        let point = point_of(lookup);
        let offset = lookup.offset.map_or([0.0; 2], pair);
        Some(match lookup.kind {
            LookupKind::Fetch => {
                texture.fetch([point[0] + offset[0], point[1] + offset[1]], lookup.lod?[0])
            }
            LookupKind::Gather => {
                Ok(texture.gather(point, offset, scalar(lookup.component).unwrap_or(0.0) as usize))
            }
            LookupKind::Sample => {
                let gradients = lookup.gradients.map_or(gradients, |stated| stated.map(pair));
                let lod = scalar(lookup.lod).unwrap_or_else(|| texture.level_of_detail(gradients));
                let lod = lod + scalar(lookup.bias).unwrap_or(0.0);
                Ok(texture.sample(point, offset, lod.max(scalar(lookup.min_lod).unwrap_or(0.0))))
            }
        })
    }
}

fn point_of(lookup: &TextureLookup<&[Value]>) -> [f64; 2] {
    let divisor = lookup.coordinates.last().filter(|_| lookup.is_projective);
    pair(lookup.coordinates).map(|it| it / divisor.map_or(1.0, |&last| float(last)))
}
