//! Every option. A new one needs a row here and nothing else.

use std::path::Path;

use super::SHADERTOY;
use super::resolve::read;
use super::{Definition, Kind, syntax};
use crate::back::spirv::{DebugInfo, Environment};
use crate::back::wgsl;
use crate::dialect::{Api, Spec};
use crate::pipeline::{BindingModel, Os, Profiles, lean, parse_vendor_id};
use crate::tree_util::Rules;
use crate::{Options, Prelude, Target};

const LANGUAGE: Definition = under("Language");
const PREPROCESSOR: Definition = under("Preprocessor");
const TARGET: Definition = under("Target");
const BINDINGS: Definition = under("Bindings, for SPIR-V, WGSL, HLSL and MSL");
const PASSES: Definition = under("Passes");
const OPTIMIZING: Definition = under("Optimising");
const DRIVER: Definition = under("Driver");

/// What a row under `heading` has unless it says otherwise.
const fn under(heading: &'static str) -> Definition {
    Definition {
        long: None,
        short: None,
        heading,
        help: "",
        value_name: "",
        needs_target: false,
        kind: Kind::Flag(|_| {}),
    }
}

/// Options are applied in this order, so a row may read what an earlier one has set. A build also
/// hashes them in this order: moving a row makes every output folder that uses it stale.
pub(crate) static OPTIONS: &[Definition] = &[
    Definition {
        long: Some("spec"),
        value_name: "SPEC",
        help: "Hold the source to exactly these rules. Without it, what desktop drivers forgive \
               is a warning",
        kind: Kind::Choice(
            || Spec::ALL.iter().map(|spec| spec.name()).collect(),
            |draft, name| draft.options.spec = Spec::from_name(name),
        ),
        ..LANGUAGE
    },
    Definition {
        long: Some("api"),
        value_name: "API",
        help: "Whose GLSL the source is, when there is no `--spec`",
        kind: Kind::Choice(
            || vec!["opengl", "vulkan"],
            |draft, name| {
                draft.options.api = Some(if name == "vulkan" { Api::Vulkan } else { Api::OpenGl });
            },
        ),
        ..LANGUAGE
    },
    Definition {
        long: Some("like-glslang"),
        help: "Warn only where glslang does, and define its macros such as `GL_FRAGMENT_SHADER`",
        kind: Kind::Flag(|draft| draft.options.like_glslang = true),
        ..LANGUAGE
    },
    Definition {
        long: Some("source-version"),
        value_name: "VERSION",
        help: "Read the source as this version, whatever it says: `450`, `310es`, \
               `150compatibility`",
        kind: Kind::Value(|draft, text| {
            draft.options.source_version = Some(syntax::version(text)?);
            Ok(())
        }),
        ..LANGUAGE
    },
    Definition {
        long: Some("extension"),
        value_name: "GL_X",
        help: "An extension that the WebGL page has enabled",
        kind: Kind::List(|draft, name| {
            draft.options.extensions.insert(syntax::extension(name)?);
            Ok(())
        }),
        ..LANGUAGE
    },
    Definition {
        long: Some("limits"),
        value_name: "FILE",
        help: "A file of limits, one a line: `MaxDrawBuffers 4`",
        kind: Kind::Path(|draft, path, files| {
            let (name, text) = read(path, files)?;
            Ok(syntax::apply_limits_file(&name, &text, draft.limits())?)
        }),
        ..LANGUAGE
    },
    Definition {
        long: Some("limit"),
        value_name: "NAME=VALUE",
        help: "Set one limit, such as `MaxDrawBuffers=4`",
        kind: Kind::Pairs(|draft, text| {
            let (limit, value) = syntax::limit(text)?;
            draft.limits()[limit] = value;
            Ok(())
        }),
        ..LANGUAGE
    },
    Definition {
        long: Some("define"),
        short: Some('D'),
        value_name: "NAME[=VALUE]",
        help: "Define a macro, as 1 if there is no value",
        kind: Kind::Pairs(|draft, text| {
            let (name, value) = text.split_once('=').unwrap_or((text, "1"));
            draft.options.defines.push((name.into(), value.into()));
            Ok(())
        }),
        ..PREPROCESSOR
    },
    Definition {
        long: Some("include"),
        short: Some('I'),
        value_name: "DIR",
        help: "Look for includes in this folder too",
        kind: Kind::Paths(|draft, folder, _| {
            draft.include_folders.push(folder.into());
            Ok(())
        }),
        ..PREPROCESSOR
    },
    Definition {
        long: Some("preamble"),
        value_name: "TEXT",
        help: "Read this line of GLSL right after each `#version`",
        kind: Kind::List(|draft, line| {
            draft.options.preamble += &format!("{line}\n");
            Ok(())
        }),
        ..PREPROCESSOR
    },
    Definition {
        long: Some("prelude"),
        value_name: "FILE",
        help: "Declare what the engine provides, from a file of GLSL. `shadertoy` is built in",
        kind: Kind::Path(|draft, path, files| {
            draft.options.prelude = Some(if path == Path::new(SHADERTOY) {
                Prelude::shadertoy()
            } else {
                let (name, text) = read(path, files)?;
                Prelude::new(&name, &text)
            });
            Ok(())
        }),
        ..PREPROCESSOR
    },
    Definition {
        long: Some("skip-uncalled"),
        help: "Leave out the functions that have errors and that nothing calls",
        kind: Kind::Flag(|draft| draft.options.skip_uncalled = true),
        ..PREPROCESSOR
    },
    Definition {
        long: Some("target"),
        value_name: "TARGET",
        help: "The language to write",
        kind: Kind::Choice(
            || Target::ALL.iter().map(|target| target.name()).collect(),
            |draft, name| draft.options.target = Target::from_name(name).unwrap_or_default(),
        ),
        ..TARGET
    },
    Definition {
        long: Some("target-version"),
        value_name: "N",
        help: "The version to write: 330 for GLSL 3.30, 50 for shader model 5.0, 23 for Metal 2.3 \
               [default: the input's own, or the lowest that can express it]",
        needs_target: true,
        kind: Kind::Value(|draft, text| {
            draft.options.target_version = Some(syntax::integer(text)?);
            Ok(())
        }),
        ..TARGET
    },
    Definition {
        long: Some("target-env"),
        value_name: "ENV",
        help: "The API that SPIR-V or WGSL is for [default: the lowest Vulkan that can express the \
               shader, or WebGPU]",
        needs_target: true,
        kind: Kind::Choice(
            || Environment::ALL.iter().map(|it| it.name()).chain(["opengl", "wgpu"]).collect(),
            |draft, name| {
                draft.options.wgsl = if name == "wgpu" {
                    wgsl::Environment::Wgpu
                } else {
                    wgsl::Environment::WebGpu
                };
                let name = if name == "opengl" { Environment::OpenGl4_5.name() } else { name };
                let environment = Environment::ALL.iter().find(|it| it.name() == name);
                draft.options.spirv.environment = environment.copied();
            },
        ),
        ..TARGET
    },
    Definition {
        long: Some("core"),
        help: "Declare what the compatibility profile has built in, and write the core profile or \
               fail",
        needs_target: true,
        kind: Kind::Flag(|draft| draft.options.core_profile = true),
        ..TARGET
    },
    Definition {
        long: Some("builtin-name"),
        value_name: "BUILTIN=NAME",
        help: "What to call the variable that is declared for a built-in, or for a part of one: \
               `gl_Vertex=position`, `gl_Fog.color=fogColor`",
        needs_target: true,
        kind: Kind::Pairs(|draft, text| {
            let (builtin, name) = text.split_once('=').ok_or("write `BUILTIN=NAME`")?;
            draft.options.builtin_names.insert(builtin, name).map_err(|error| {
                let notes = error.notes().iter().map(|note| format!("; {note}"));
                notes.fold(error.to_string(), |message, note| message + &note)
            })
        }),
        ..TARGET
    },
    Definition {
        short: Some('g'),
        help: "Put the source's lines into the output: as debug information, `#line` or a source \
               map",
        needs_target: true,
        kind: Kind::Flag(|draft| set_debug_info(&mut draft.options, DebugInfo::Lines)),
        ..TARGET
    },
    Definition {
        long: Some("debug-info"),
        help: "Put the source, types, scopes and variables into SPIR-V, as \
               NonSemantic.Shader.DebugInfo.100",
        needs_target: true,
        kind: Kind::Flag(|draft| set_debug_info(&mut draft.options, DebugInfo::Full)),
        ..TARGET
    },
    Definition {
        long: Some("strip"),
        help: "Leave all debug information out of SPIR-V, even names",
        needs_target: true,
        kind: Kind::Flag(|draft| set_debug_info(&mut draft.options, DebugInfo::Stripped)),
        ..TARGET
    },
    Definition {
        long: Some("comments"),
        help: "Copy the source's comments into a target that is text",
        needs_target: true,
        kind: Kind::Flag(|draft| draft.options.comments = true),
        ..TARGET
    },
    Definition {
        long: Some("entry-point"),
        value_name: "NAME",
        help: "What SPIR-V calls the entry point [default: main]",
        needs_target: true,
        kind: Kind::Value(|draft, name| {
            draft.options.entry_point = Some(name.into());
            Ok(())
        }),
        ..TARGET
    },
    Definition {
        long: Some("discard-is-terminate"),
        help: "Let `discard` end the invocation in SPIR-V 1.6 too, rather than demote it",
        kind: Kind::Flag(|draft| draft.options.disable.push("discard-to-demote".into())),
        ..TARGET
    },
    Definition {
        long: Some("bindings"),
        value_name: "API",
        help: "Bind all resources where this API expects them",
        needs_target: true,
        kind: Kind::Choice(
            || BindingModel::ALL.iter().map(|model| model.name()).collect(),
            |draft, name| draft.options.binding_model = BindingModel::from_name(name),
        ),
        ..BINDINGS
    },
    Definition {
        long: Some("bind"),
        value_name: "NAME=GROUP:BINDING",
        help: "Bind a block, an opaque uniform or `gl_uniforms` here. A second pair is for a \
               texture's sampler: `map=1:0,1:1`",
        kind: Kind::Pairs(|draft, text| {
            let (name, chosen) = syntax::binding(text)?;
            draft.options.bindings.chosen.insert(name, chosen);
            Ok(())
        }),
        ..BINDINGS
    },
    Definition {
        long: Some("group"),
        value_name: "N",
        help: "The group of the resources that have no other [default: 0]",
        kind: Kind::Value(|draft, text| {
            draft.options.bindings.group = syntax::integer(text)?;
            Ok(())
        }),
        ..BINDINGS
    },
    Definition {
        long: Some("shift-binding"),
        value_name: "KIND=BASE",
        help: "Add a number to the bindings of one kind of resource, perhaps in only one set or \
               stage: `image=10`, `sampler=20,set=1,stage=fragment`",
        kind: Kind::Pairs(|draft, text| {
            draft.options.binding_shifts.push(syntax::binding_shift(text)?);
            Ok(())
        }),
        ..BINDINGS
    },
    Definition {
        long: Some("harden"),
        help: "Apply the safety passes and limits for untrusted shaders. WebGL implies it",
        kind: Kind::Flag(|draft| draft.options.harden = true),
        ..PASSES
    },
    Definition {
        long: Some("enable"),
        value_name: "PASS",
        help: "Turn a pass on. `chamfer passes` lists them",
        kind: Kind::CommaList(|draft, pass| push(&mut draft.options.enable, pass)),
        ..PASSES
    },
    Definition {
        long: Some("disable"),
        value_name: "PASS",
        help: "Turn a pass off",
        kind: Kind::CommaList(|draft, pass| push(&mut draft.options.disable, pass)),
        ..PASSES
    },
    Definition {
        long: Some("verify"),
        help: "Run the verifier after every pass",
        kind: Kind::Flag(|draft| draft.options.verify = true),
        ..PASSES
    },
    Definition {
        long: Some("check-meaning"),
        help: "Run the shader on the CPU before and after every pass, and fail if a result changes",
        kind: Kind::Flag(|draft| draft.options.check_meaning = true),
        ..PASSES
    },
    Definition {
        long: Some("optimize"),
        short: Some('O'),
        help: "Optimise",
        kind: Kind::Flag(|draft| draft.options.optimize = true),
        ..OPTIMIZING
    },
    Definition {
        long: Some("minify"),
        help: "Shorten the text: short names outside the interface, and no spaces",
        kind: Kind::Flag(|draft| draft.options.minify = true),
        ..OPTIMIZING
    },
    Definition {
        long: Some("uniform"),
        value_name: "NAME=VALUES",
        help: "Fix a uniform to a value, such as `light.color=1,0.5,0`",
        kind: Kind::Pairs(|draft, text| {
            draft.options.fixed_uniforms.push(syntax::fixed_uniform(text)?);
            Ok(())
        }),
        ..OPTIMIZING
    },
    Definition {
        long: Some("specialize"),
        value_name: "ID=VALUE",
        help: "Fix the specialisation constant with this `constant_id` to a value",
        kind: Kind::Pairs(|draft, text| {
            draft.options.fixed_constants.push(syntax::fixed_constant(text)?);
            Ok(())
        }),
        ..OPTIMIZING
    },
    Definition {
        long: Some("feedback-varying"),
        value_name: "NAME",
        help: "Keep a varying that transform feedback captures, although the next stage does not \
               read it",
        kind: Kind::CommaList(|draft, name| push(&mut draft.options.feedback_varyings, name)),
        ..OPTIMIZING
    },
    Definition {
        long: Some("rules"),
        value_name: "FILE",
        help: "Apply the rewrite rules in this file, such as `pow($x, 2.0) => $x * $x;`",
        kind: Kind::Paths(|draft, path, files| {
            let (name, text) = read(path, files)?;
            draft.options.rules.push(Rules::parse(&name, &text)?);
            Ok(())
        }),
        ..PASSES
    },
    Definition {
        long: Some("print-after"),
        value_name: "PASS",
        help: "Show what a pass changes, as a diff. `all` shows every pass",
        kind: Kind::CommaList(|draft, pass| push(&mut draft.print_after, pass)),
        ..PASSES
    },
    Definition {
        long: Some("timings"),
        help: "Show the time of each phase and pass",
        kind: Kind::Flag(|draft| draft.shows_timings = true),
        ..PASSES
    },
    Definition {
        long: Some("driver"),
        value_name: "TEXT",
        help: "Turn on the workarounds for a driver, given its vendor, renderer and version \
               strings joined by spaces",
        kind: Kind::Value(|draft, text| {
            draft.driver().strings = text.into();
            Ok(())
        }),
        ..DRIVER
    },
    Definition {
        long: Some("vendor-id"),
        value_name: "ID",
        help: "Turn on the workarounds for the device with this PCI vendor id, such as `0x10de`",
        kind: Kind::Value(|draft, text| {
            draft.driver().vendor_id = Some(parse_vendor_id(text)?);
            Ok(())
        }),
        ..DRIVER
    },
    Definition {
        long: Some("os"),
        value_name: "NAME",
        help: "The system that the driver runs on",
        kind: Kind::Choice(
            || Os::ALL.iter().map(|os| os.name()).collect(),
            |draft, name| draft.driver().os = Os::from_name(name),
        ),
        ..DRIVER
    },
    Definition {
        long: Some("profiles"),
        value_name: "FILE",
        help: "A file of more drivers and their fixes",
        kind: Kind::Paths(|draft, path, files| {
            if lean::IS_LEAN {
                return Err(lean::lacks("the profiles of drivers").into());
            }
            let (name, text) = read(path, files)?;
            let profiles = draft.driver().profiles.get_or_insert_with(Profiles::built_in);
            Ok(profiles.add(&name, &text, |rules: &str| files.read(rules.as_ref()))?)
        }),
        ..DRIVER
    },
];

fn set_debug_info(options: &mut Options, level: DebugInfo) {
    options.spirv.debug_info = level;
    options.source_lines = level != DebugInfo::Stripped;
}

/// Applies an option whose values are names. The translator checks those.
fn push(names: &mut Vec<String>, name: &str) -> Result<(), String> {
    names.push(name.into());
    Ok(())
}
