//! The text of the options' values, and of a file of limits. An error is a phrase for the user.

use std::num::ParseIntError;
use std::str::FromStr;

use crate::diagnostic::{Diagnostic, Report, Span, plain_text};
use crate::dialect::{Extension, Limit, Limits, Profile, Stage, Version};
use crate::interface::Slot;
use crate::pipeline::{BindingShift, ChosenBinding, ResourceKind};

pub fn integer<T: FromStr<Err = ParseIntError>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: ParseIntError| error.to_string())
}

/// `450`, `310es` or `150compatibility`.
pub fn version(text: &str) -> Result<Version, &'static str> {
    const ADVICE: &str =
        "write a version of GLSL and perhaps a profile, as in `450core` or `310es`";
    let digit_count = text.bytes().take_while(u8::is_ascii_digit).count();
    let (digits, profile) = text.split_at(digit_count);
    let number = digits.parse().map_err(|_| ADVICE)?;
    let version = match profile {
        "es" => Version::es(number),
        "" if Version::ES_NUMBERS.contains(&number) => Version::es(number),
        "" | "core" => Version::gl(number),
        "compatibility" => Version { number, profile: Profile::Compatibility },
        _ => return Err(ADVICE),
    };
    if version.exists() { Ok(version) } else { Err(ADVICE) }
}

pub fn extension(name: &str) -> Result<Extension, &'static str> {
    Extension::from_name(name).ok_or(
        "chamfer knows no such extension; give its name in GLSL, such as `GL_EXT_frag_depth`",
    )
}

/// `NAME=VALUE`, or `NAME VALUE`.
pub fn limit(text: &str) -> Result<(Limit, i32), String> {
    let mut words = text.split([' ', '\t', '=']).filter(|word| !word.is_empty());
    let (Some(name), Some(value), None) = (words.next(), words.next(), words.next()) else {
        return Err("expected a name and a number, such as `MaxDrawBuffers=4`".into());
    };
    let limit = Limit::from_name(name).ok_or_else(|| format!("there is no limit {name:?}"))?;
    let value = value.parse().map_err(|_| format!("{value:?} is not a 32-bit integer"))?;
    Ok((limit, value))
}

/// Changes `limits` as the file called `name` says. It has a [`limit`] on each line, and comments
/// after `#`.
pub fn apply_limits_file(name: &str, text: &str, limits: &mut Limits) -> Result<(), Report> {
    let text = plain_text(name, text)?;
    let mut start = 0;
    for line in text.split('\n') {
        let setting = line.split('#').next().unwrap_or(line).trim_end();
        if !setting.is_empty() {
            let span = Span::of(start..start + setting.len());
            let located = |why| Report::about(name, &text, Diagnostic::error(span, why));
            let (limit, value) = limit(setting).map_err(located)?;
            limits[limit] = value;
        }
        start += line.len() + 1;
    }
    Ok(())
}

/// `NAME=GROUP:BINDING`, perhaps with `,GROUP:BINDING` for a sampler.
pub fn binding(text: &str) -> Result<(String, ChosenBinding), &'static str> {
    let (name, slots) = text.split_once('=').ok_or("write a name first, as in `Lights=1:0`")?;
    let chosen = match slots.split_once(',') {
        Some((own, sampler)) => ChosenBinding { slot: slot(own)?, sampler: Some(slot(sampler)?) },
        None => ChosenBinding { slot: slot(slots)?, sampler: None },
    };
    Ok((name.into(), chosen))
}

fn slot(text: &str) -> Result<Slot, &'static str> {
    const ADVICE: &str = "write a group and a binding, as in `Lights=1:0`";
    let (group, binding) = text.split_once(':').ok_or(ADVICE)?;
    match (group.parse(), binding.parse()) {
        (Ok(group), Ok(binding)) => Ok(Slot { group, binding }),
        _ => Err(ADVICE),
    }
}

/// `KIND=BASE`, perhaps with `,set=N` and `,stage=NAME`.
pub fn binding_shift(text: &str) -> Result<BindingShift, String> {
    let mut parts = text.split(',');
    let first = parts.next().and_then(|first| first.split_once('='));
    let (kind, base) = first.ok_or("write KIND=BASE, as in `image=10`")?;
    let Some(kind) = ResourceKind::from_name(kind) else {
        return Err(format!("the kinds are {}", ResourceKind::ALL.map(|it| it.name()).join(", ")));
    };
    let mut shift = BindingShift { kind, base: integer(base)?, set: None, stage: None };
    for part in parts {
        match part.split_once('=') {
            Some(("set", set)) => shift.set = Some(integer(set)?),
            Some(("stage", name)) => {
                let stage = Stage::from_name(name).or(Stage::from_suffix(name));
                shift.stage = Some(stage.ok_or_else(|| format!("there is no stage `{name}`"))?);
            }
            _ => return Err(format!("expected `set=N` or `stage=NAME`, found `{part}`")),
        }
    }
    Ok(shift)
}

/// `NAME=VALUE,VALUE,...`.
pub fn fixed_uniform(text: &str) -> Result<(String, Vec<f64>), String> {
    let (name, values) = text.split_once('=').ok_or("write NAME=VALUES")?;
    let mut components = Vec::new();
    for value in values.split(',') {
        components.push(number(value)?);
    }
    Ok((name.into(), components))
}

/// `ID=VALUE`.
pub fn fixed_constant(text: &str) -> Result<(u32, f64), String> {
    let (id, value) = text.split_once('=').ok_or("write ID=VALUE")?;
    let id = id.parse().map_err(|_| format!("`{id}` is not a `constant_id`"))?;
    Ok((id, number(value)?))
}

fn number(text: &str) -> Result<f64, String> {
    match text.trim() {
        "true" => Ok(1.0),
        "false" => Ok(0.0),
        text => text.parse().map_err(|_| format!("`{text}` is not a number")),
    }
}
