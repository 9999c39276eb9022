//! Textures and images of each kind, and the functions that read and write them.
//!
//! Every texture is four texels wide. No lookup lies on the edge of a texel, or halfway between two
//! layers, or between two levels of integers. What is read goes only into the colour.

use chamfer::Stage;

use super::Generator;
use super::memory::OWN;
use super::scope::Effects;
use super::types::{Scalar, Type};

const POSITION: &str = "trunc({f}) * 0.25 + 0.0625";
const LAYER: &str = "float(({i} & 7) - 1) * 0.875";
const REFERENCE: &str = "float({i} & 3) * 0.25 + 0.125";
const DIVISOR: &str = "({b} ? 2.0 : 1.0)";

/// The dimension, its axes, and whether it has layers.
const SHAPES: &[(&str, usize, bool)] = &[
    ("1D", 1, false),
    ("1D", 1, true),
    ("2D", 2, false),
    ("2D", 2, false),
    ("2D", 2, true),
    ("3D", 3, false),
    ("Cube", 3, false),
    ("Cube", 3, true),
];

#[derive(Clone)]
pub struct Texture {
    /// The first argument of a function.
    operand: String,
    /// The same without the comparison, if it can be read so too.
    plain_operand: Option<String>,
    texel: Scalar,
    dimension: &'static str,
    axes: usize,
    is_arrayed: bool,
    is_shadow: bool,
    /// Of an image, whether it is read, and whether it is written.
    access: (bool, bool),
}

/// How a lookup finds its level.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Implicit,
    Stated,
    Gradients,
}

impl Texture {
    fn is_cube(&self) -> bool {
        self.dimension == "Cube"
    }

    /// The likes of `isampler2DArray`.
    fn type_name(&self, kind: &str) -> String {
        let layers = if self.is_arrayed { "Array" } else { "" };
        format!("{}{kind}{}{layers}", ["", "i", "u"][self.texel as usize], self.dimension)
    }

    fn size_components(&self) -> usize {
        self.axes - usize::from(self.is_cube()) + usize::from(self.is_arrayed)
    }
}

impl Generator {
    fn some_texture(&mut self, operand: &str) -> Texture {
        let (dimension, axes, is_arrayed) = self.pick(SHAPES);
        let (operand, texel) = (operand.to_owned(), self.number());
        let (is_shadow, access, plain_operand) = (false, (true, false), None);
        Texture { operand, plain_operand, texel, dimension, axes, is_arrayed, is_shadow, access }
    }

    pub(super) fn texture_declarations(&mut self) -> Vec<String> {
        let mut parts = Vec::new();
        for at in 0..self.rng.usize(1..=3) {
            parts.push(self.texture_declaration(&format!("map{at}")));
        }
        for at in 0..self.rng.usize(..=2) {
            parts.push(self.image_declaration(&format!("image{at}")));
        }
        parts
    }

    fn texture_declaration(&mut self, name: &str) -> String {
        let mut texture = self.some_texture(name);
        let is_float = texture.texel == Scalar::Float;
        texture.is_shadow = is_float && texture.dimension != "3D" && self.rng.bool();
        let shadow = if texture.is_shadow { "Shadow" } else { "" };
        let combined = texture.type_name("sampler");
        let binding = self.binding();
        let text = match self.rng.u8(..4) {
            0 if is_float => {
                texture.operand = format!("{combined}{shadow}({name}, {name}Sampler)");
                texture.plain_operand = Some(format!("{combined}({name}, {name}Sampler)"));
                format!(
                    "layout({binding}) uniform {} {name};\n\
                     layout({}) uniform sampler{shadow} {name}Sampler;",
                    texture.type_name("texture"),
                    self.binding()
                )
            }
            1 => {
                texture.operand += self.pick(&["[1]", "[n.y & 1]"]);
                format!("layout({binding}) uniform {combined}{shadow} {name}[2];")
            }
            _ => format!("layout({binding}) uniform {combined}{shadow} {name};"),
        };
        self.textures.push(texture);
        text
    }

    fn image_declaration(&mut self, name: &str) -> String {
        let mut image = self.some_texture(name);
        if self.stage == Stage::Compute {
            image.access = self.pick(&[(true, false), (false, true), (true, true)]);
        }
        let qualifier = match image.access {
            (true, false) => self.pick(&["", "readonly "]),
            (false, true) => self.pick(&["", "writeonly "]),
            _ => "",
        };
        // WebGPU both reads and writes only one channel.
        let channels = if image.access == (true, true) { "r" } else { self.pick(&["r", "rgba"]) };
        let format = format!("{channels}32{}", ["f", "i", "ui"][image.texel as usize]);
        let ty = image.type_name("image");
        self.images.push(image);
        format!("layout({}, {format}) {qualifier}uniform {ty} {name};", self.binding())
    }

    /// A vector of `components`, in one of the spellings that a writer takes apart differently.
    fn vector_of(&mut self, prefix: &str, components: &[&str]) -> String {
        let count = components.len();
        let ty = format!("{prefix}vec{count}");
        match self.rng.u8(..5) {
            _ if count == 1 => components[0].into(),
            0 => format!("(- -{ty}({}))", components.join(", ")),
            1 => {
                let reversed = Vec::from_iter(components.iter().rev().copied()).join(", ");
                format!("{ty}({reversed}).{}", &"wzyx"[4 - count..])
            }
            2 if count > 2 => {
                let [first, rest] = [&components[..2], &components[2..]].map(|it| it.join(", "));
                format!("{ty}({prefix}vec2({first}), {rest})")
            }
            3 if count > 2 => {
                format!(
                    "{ty}({}, {prefix}vec{}({}))",
                    components[0],
                    count - 1,
                    components[1..].join(", ")
                )
            }
            _ => format!("{ty}({})", components.join(", ")),
        }
    }

    fn offset(&mut self, texture: &Texture) -> String {
        let components = Vec::from_iter((0..texture.axes).map(|_| self.pick(&["-1", "0", "1"])));
        self.vector_of("i", &components)
    }

    /// Fills the holes of `call`, and mixes its result of `size` components into the colour.
    fn sensed(&mut self, call: &str, size: usize) -> String {
        let ty = Type::Vector(Scalar::Float, size);
        let call = self.fill(call, &ty, Some(Effects::default()));
        self.observe(&format!("trunc({}({call}) * 64.0 + 0.3125)", ty.name()), &ty)
    }

    /// A statement that reads a texture, or reads or writes an image.
    pub(super) fn texture_statement(&mut self) -> Option<String> {
        if self.one_in(3) {
            let image = self.rng.choice(self.images.clone())?;
            return Some(self.image_statement(&image));
        }
        let texture = self.rng.choice(self.textures.clone())?;
        let operand = &texture.operand;
        let (call, size) = match self.rng.u8(..12) {
            0 => {
                let level = if texture.is_shadow || texture.axes == 1 { "0" } else { "{i} & 1" };
                (format!("textureSize({operand}, {level})"), texture.size_components())
            }
            1 => (format!("textureQueryLevels({operand})"), 1),
            2 | 3 => self.fetch(&texture)?,
            4..7 if ["2D", "Cube"].contains(&texture.dimension) => self.gather(&texture),
            _ => {
                let level = self.pick(&[Level::Implicit, Level::Stated, Level::Gradients]);
                // Neighbours may be elsewhere, which does not matter to a texture of one level.
                let is_undefined = self.stage == Stage::Fragment && !texture.is_shadow;
                let level =
                    if is_undefined && level == Level::Implicit { Level::Stated } else { level };
                self.sample(&texture, level, [POSITION; 3])?
            }
        };
        Some(self.sensed(&call, size))
    }

    /// Lookups whose level comes from the neighbours, for where all of those are present.
    pub(super) fn implicit_lookups(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        for texture in self.textures.clone() {
            let step = self.pick(&["0.25", "0.5", "1.0"]);
            let [x, y] = ["x", "y"].map(|axis| format!("pixel.{axis} * {step} + 0.0625"));
            self.fuel = 4;
            let call = self.sample(&texture, Level::Implicit, [&x, &y, "0.3125"]);
            let line = call.map(|(call, size)| self.sensed(&call, size));
            // Each driver estimates the level in a cube in its own way.
            lines.extend(line.filter(|_| !texture.is_cube() || texture.is_shadow));
        }
        lines
    }

    /// The form of a call of `texture` or one of its kin, and the size of its result.
    fn sample(
        &mut self,
        texture: &Texture,
        level: Level,
        position: [&str; 3],
    ) -> Option<(String, usize)> {
        let &Texture { axes, is_arrayed, is_shadow, .. } = texture;
        let is_integer = texture.texel != Scalar::Float;
        let is_wide = axes + usize::from(is_arrayed) > 2;
        let is_missing = match level {
            _ if is_integer => texture.is_cube(),
            Level::Implicit => false,
            Level::Stated => is_shadow && is_wide,
            Level::Gradients => is_shadow && texture.is_cube() && is_arrayed,
        };
        if is_missing {
            return None;
        }
        let is_projective = !is_arrayed && !texture.is_cube() && self.one_in(3);
        let mut components = position[..axes].to_vec();
        components.extend(is_arrayed.then_some(LAYER));
        if is_shadow {
            components.resize(components.len().max(2), "0.0");
            components.push(REFERENCE);
        } else if is_projective && self.rng.bool() {
            components.resize(3, "0.0");
        }
        // A divisor that differs between neighbours would make the level of integers inexact.
        let divisor = if position[0] == POSITION { DIVISOR } else { "2.0" };
        components.extend(is_projective.then_some(divisor));
        let beyond = components.split_off(components.len().min(4));
        let mut arguments = vec![texture.operand.clone(), self.vector_of("", &components)];
        arguments.extend(beyond.into_iter().map(String::from));
        arguments.extend(self.level_arguments(texture, level));
        let has_offset = !texture.is_cube() && self.one_in(3);
        arguments.extend(has_offset.then(|| self.offset(texture)));
        let may_be_biased = level == Level::Implicit && self.stage == Stage::Fragment && !is_shadow;
        arguments.extend((may_be_biased && self.rng.bool()).then(|| "1.0".into()));
        let name = format!(
            "texture{}{}{}",
            if is_projective { "Proj" } else { "" },
            ["", "Lod", "Grad"][level as usize],
            if has_offset { "Offset" } else { "" }
        );
        Some((format!("{name}({})", arguments.join(", ")), if is_shadow { 1 } else { 4 }))
    }

    /// WGSL compares only at level 0.
    fn level_arguments(&mut self, texture: &Texture, level: Level) -> Vec<String> {
        let ty = Type::Vector(Scalar::Float, texture.axes).name();
        match level {
            Level::Implicit => Vec::new(),
            Level::Stated if texture.is_shadow => vec!["0.0".into()],
            Level::Stated => vec!["float({i} & 3) * 0.625".into()],
            Level::Gradients if texture.is_shadow => vec![format!("{ty}(0)"); 2],
            Level::Gradients => {
                // Each driver estimates the level in a cube in its own way, but for the extremes.
                let slope = match texture.is_cube() {
                    true => "({b} ? 0.0 : 1048576.0)",
                    false => "({b} ? 0.25 : {b} ? 0.5 : 1.0)",
                };
                let mut steep = [slope, "0.0", "0.0"];
                self.rng.shuffle(&mut steep[..texture.axes]);
                let mut both = vec![self.vector_of("", &steep[..texture.axes]), format!("{ty}(0)")];
                self.rng.shuffle(&mut both);
                both
            }
        }
    }

    fn fetch(&mut self, texture: &Texture) -> Option<(String, usize)> {
        let operand =
            if texture.is_shadow { texture.plain_operand.as_ref()? } else { &texture.operand };
        if texture.is_cube() {
            return None;
        }
        let has_offset = self.one_in(3);
        let mut components =
            vec![if has_offset { "({i} & 1) + 1" } else { "{i} & 1" }; texture.axes];
        components.extend(texture.is_arrayed.then_some("{i} & 3"));
        let point = self.vector_of("i", &components);
        let call = match has_offset {
            true => format!("texelFetchOffset({operand}, {point}, 0, {})", self.offset(texture)),
            false if texture.is_shadow || texture.axes == 1 => {
                format!("texelFetch({operand}, {point}, 0)")
            }
            false => format!("texelFetch({operand}, {point}, {{i}} & 1)"),
        };
        // A depth has only its first component.
        Some(if texture.is_shadow { (call + ".r", 1) } else { (call, 4) })
    }

    fn gather(&mut self, texture: &Texture) -> (String, usize) {
        let mut components = vec![POSITION; texture.axes];
        components.extend(texture.is_arrayed.then_some(LAYER));
        let mut arguments = vec![texture.operand.clone(), self.vector_of("", &components)];
        arguments.extend(texture.is_shadow.then(|| REFERENCE.into()));
        let (suffix, offset) = match self.rng.u8(..6) {
            _ if texture.is_cube() => ("", None),
            0 => ("Offset", Some(self.offset(texture))),
            1 => ("Offset", Some("ivec2({i} & 3, -9)".into())),
            2 => {
                let offsets = Vec::from_iter((0..4).map(|_| self.offset(texture)));
                ("Offsets", Some(format!("ivec2[]({})", offsets.join(", "))))
            }
            _ => ("", None),
        };
        arguments.extend(offset);
        if !texture.is_shadow && self.rng.bool() {
            arguments.push(self.rng.usize(..4).to_string());
        }
        (format!("textureGather{suffix}({})", arguments.join(", ")), 4)
    }

    /// In an image that is written, each invocation keeps to a column of its own.
    fn image_statement(&mut self, image: &Texture) -> String {
        let (operand, (is_read, is_written)) = (&image.operand, image.access);
        let own = format!("int({OWN})");
        let mut components =
            vec!["{i} & 3"; image.axes + usize::from(image.is_arrayed && !image.is_cube())];
        if is_written {
            components[0] = &own;
        }
        let point = self.vector_of("i", &components);
        if self.one_in(6) {
            self.sensed(&format!("imageSize({operand})"), image.size_components())
        } else if is_read && (!is_written || self.rng.bool()) {
            // What was stored may be too large to be scaled.
            let load = format!("imageLoad({operand}, {point})");
            self.sensed(&if image.texel == Scalar::Float { load } else { load + " & 63" }, 4)
        } else {
            let form = format!("imageStore({operand}, {point}, {{T}});");
            self.fill(&form, &Type::Vector(image.texel, 4), Some(Effects::default()))
        }
    }
}
