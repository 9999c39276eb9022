//! Where resources are bound.

use crate::Options;
use crate::interface::Slot;
use crate::pipeline::ChosenBinding;

#[derive(clap::Args)]
#[command(next_help_heading = "Bindings, for SPIR-V, WGSL, HLSL and MSL")]
pub struct BindingOptions {
    /// Bind a block, an opaque uniform or `gl_uniforms` here. A second pair is for a texture's
    /// sampler: `map=1:0,1:1`
    #[arg(long, value_name = "NAME=GROUP:BINDING", value_parser = choice)]
    bind: Vec<(String, ChosenBinding)>,
    /// The group of the resources that have no other
    #[arg(long, value_name = "N", default_value_t = 0)]
    group: u32,
}

fn choice(text: &str) -> Result<(String, ChosenBinding), &'static str> {
    let slot = |text: &str| {
        let pair = text
            .split_once(':')
            .and_then(|(group, binding)| group.parse().ok().zip(binding.parse().ok()));
        pair.map(|(group, binding)| Slot { group, binding })
            .ok_or("write a group and a binding, as in `Lights=1:0`")
    };
    let (name, slots) = text.split_once('=').ok_or("write a name first, as in `Lights=1:0`")?;
    let (own, sampler) =
        slots.split_once(',').map_or((slots, None), |(own, sampler)| (own, Some(sampler)));
    Ok((name.into(), ChosenBinding { slot: slot(own)?, sampler: sampler.map(slot).transpose()? }))
}

impl BindingOptions {
    pub fn apply(&self, options: &mut Options) {
        options.bindings.group = self.group;
        options.bindings.chosen = self.bind.iter().cloned().collect();
    }
}
