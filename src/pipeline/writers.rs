//! Hands finished shaders to the target's writer.

use super::body::each_shader;
use super::lean::{self, IS_LEAN};
use super::schedule::Schedule;
use super::{Code, Options, Output, Switch};
use crate::back::minify::minify;
use crate::back::text::origin::{LineInfo, annotate};
use crate::back::{glsl, hlsl, msl, spirv, text, wgsl};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::interface::{Naming, Reflection};
use crate::target::Writer;
use crate::tree::Shader;

/// The writer of one target. It keeps its memory from one program to the next.
pub(super) enum TargetWriter {
    Glsl(Box<glsl::Writer>),
    Spirv(Box<spirv::Writer>),
    Wgsl(Box<wgsl::Writer>),
    Hlsl(Box<hlsl::Writer>),
    Msl(Box<msl::Writer>),
}

impl TargetWriter {
    pub fn new(options: &Options, schedule: &Schedule) -> Result<Self> {
        let mut writer = match options.capabilities().writer {
            Writer::Spirv | Writer::Hlsl | Writer::Msl if IS_LEAN => {
                return Err(lean::lacks(options.capabilities().title));
            }
            Writer::Glsl => Self::Glsl(Box::default()),
            Writer::Spirv => {
                let workarounds = spirv::Workarounds {
                    stay_on_1_3: schedule.is_set(Switch::StayOnSpirv13),
                    branch_for_select: schedule.is_set(Switch::BranchForSelect),
                    guard_switch: schedule.is_set(Switch::GuardSwitchStatements),
                    nan_clamp: schedule.is_set(Switch::NanClamp),
                    full_precision: schedule.is_on("drop-precisions"),
                    omit_source_text: schedule.is_set(Switch::OmitSourceText),
                };
                let entry_point = options.entry_point.as_deref().unwrap_or("main");
                Self::Spirv(Box::new(spirv::Writer::new(options.spirv, workarounds, entry_point)))
            }
            Writer::Hlsl => {
                let mut writer = Box::<hlsl::Writer>::default();
                writer.lacks_draw_parameters = options.is_for_sdl_gpu();
                Self::Hlsl(writer)
            }
            Writer::Wgsl => Self::Wgsl(Box::default()),
            Writer::Msl => Self::Msl(Box::default()),
        };
        if let Some(buffer) = writer.buffer() {
            buffer.has_marks = options.comments || options.source_lines;
        }
        Ok(writer)
    }

    fn buffer(&mut self) -> Option<&mut text::Buffer> {
        match self {
            Self::Glsl(writer) => Some(&mut writer.text),
            Self::Wgsl(writer) => Some(&mut writer.text),
            Self::Hlsl(writer) => Some(&mut writer.text),
            Self::Msl(writer) => Some(&mut writer.text),
            Self::Spirv(_) => None,
        }
    }

    pub fn write(
        &mut self,
        shaders: &mut [Shader],
        options: &Options,
        naming: Naming,
        reflection: &mut Reflection,
    ) -> Result<Vec<Output>, Report> {
        let mut outputs = self.write_code(shaders, options, naming, reflection)?;
        let has_marks = self.buffer().is_some_and(|buffer| buffer.has_marks);
        let is_minified = options.minify && options.capabilities().can_be_minified;
        for (output, shader) in outputs.iter_mut().zip(shaders) {
            let Code::Text(text) = &mut output.code else { continue };
            if has_marks {
                let line_info = options.source_lines.then(|| self.line_info(shader, &naming));
                *text = annotate(text, shader, line_info, is_minified)
                    .map_err(|error| shader.report(error))?;
            } else if is_minified {
                *text = minify(text);
            }
        }
        Ok(outputs)
    }

    fn line_info(&self, shader: &Shader, naming: &Naming) -> LineInfo {
        match self {
            Self::Glsl(_) => LineInfo::Numbered(naming.target.unwrap_or(shader.dialect.version)),
            Self::Wgsl(_) => LineInfo::SourceMap,
            _ => LineInfo::Named,
        }
    }

    fn write_code(
        &mut self,
        shaders: &mut [Shader],
        options: &Options,
        naming: Naming,
        reflection: &mut Reflection,
    ) -> Result<Vec<Output>, Report> {
        match self {
            Self::Spirv(_) | Self::Hlsl(_) | Self::Msl(_) if IS_LEAN => {
                unreachable!("the lean build makes no such writer")
            }
            Self::Glsl(writer) => write_glsl(writer, shaders, &naming),
            Self::Spirv(writer) => write_spirv(writer, shaders, &naming),
            Self::Hlsl(writer) => write_each(shaders, |shaders, position| {
                writer.write(shaders, position, options.target_version, naming, reflection)
            }),
            Self::Wgsl(writer) => {
                #[cfg(feature = "naga")]
                if options.verify {
                    super::naga::modules(
                        &mut wgsl::Writer::default(),
                        &mut shaders.to_vec(),
                        naming,
                    )?;
                }
                write_wgsl(writer, shaders, options.wgsl, naming)
            }
            Self::Msl(writer) => {
                reflection
                    .entry_points
                    .values_mut()
                    .for_each(|name| *name = msl::ENTRY_POINT.into());
                write_each(shaders, |shaders, position| {
                    writer.write(&shaders[position], options.target_version, naming, reflection)
                })
            }
        }
    }
}

fn write_glsl(
    writer: &mut glsl::Writer,
    shaders: &mut [Shader],
    naming: &Naming,
) -> Result<Vec<Output>, Report> {
    let mut outputs = Vec::with_capacity(shaders.len());
    each_shader(shaders, &mut |shader| {
        let version = naming.target.unwrap_or(shader.dialect.version);
        let mut text = String::new();
        writer.write(shader, version, naming, &mut text)?;
        outputs.push(Output { stage: shader.stage(), code: Code::Text(text) });
        Ok(())
    })?;
    Ok(outputs)
}

pub(super) fn write_wgsl(
    writer: &mut wgsl::Writer,
    shaders: &mut [Shader],
    environment: wgsl::Environment,
    naming: Naming,
) -> Result<Vec<Output>, Report> {
    write_each(shaders, |shaders, position| writer.write(&shaders[position], environment, naming))
}

/// `write` gives the text of the stage at a position, and its warnings.
fn write_each(
    shaders: &mut [Shader],
    mut write: impl FnMut(&[Shader], usize) -> Result<(String, Vec<Diagnostic>)>,
) -> Result<Vec<Output>, Report> {
    let mut outputs = Vec::with_capacity(shaders.len());
    for position in 0..shaders.len() {
        let written = write(shaders, position);
        let shader = &mut shaders[position];
        let (text, warnings) = written.map_err(|error| shader.report(error))?;
        shader.warnings.extend(warnings);
        outputs.push(Output { stage: shader.stage(), code: Code::Text(text) });
    }
    Ok(outputs)
}

fn write_spirv(
    writer: &mut spirv::Writer,
    shaders: &[Shader],
    naming: &Naming,
) -> Result<Vec<Output>, Report> {
    let modules = writer.write(shaders, naming)?;
    let mut outputs = Vec::with_capacity(shaders.len());
    for (shader, words) in shaders.iter().zip(modules) {
        outputs.push(Output { stage: shader.stage(), code: Code::Words(words) });
    }
    Ok(outputs)
}
