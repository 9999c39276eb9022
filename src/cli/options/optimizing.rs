//! Making the output smaller and quicker.

use crate::Options;

#[derive(clap::Args)]
#[command(next_help_heading = "Optimising")]
pub struct Optimizing {
    /// Optimise
    #[arg(short = 'O', long)]
    optimize: bool,
    /// Shorten the text: short names outside the interface, and no spaces
    #[arg(long)]
    minify: bool,
    /// Fix a uniform to a value, such as `light.color=1,0.5,0`
    #[arg(long, value_name = "NAME=VALUES", value_parser = uniform)]
    uniform: Vec<(String, Vec<f64>)>,
    /// Fix the specialisation constant with this `constant_id` to a value
    #[arg(long, value_name = "ID=VALUE", value_parser = constant)]
    specialize: Vec<(u32, f64)>,
    /// Keep a varying that transform feedback captures, although the next stage does not read it
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    feedback_varying: Vec<String>,
}

impl Optimizing {
    pub fn apply(&self, options: &mut Options) {
        (options.optimize, options.minify) = (self.optimize, self.minify);
        options.fixed_uniforms.clone_from(&self.uniform);
        options.fixed_constants.clone_from(&self.specialize);
        options.feedback_varyings.clone_from(&self.feedback_varying);
    }
}

fn number(text: &str) -> Result<f64, String> {
    let text = text.trim();
    text.parse::<bool>()
        .map(f64::from)
        .or_else(|_| text.parse())
        .map_err(|_| format!("`{text}` is not a number"))
}

fn uniform(text: &str) -> Result<(String, Vec<f64>), String> {
    let (name, values) = text.split_once('=').ok_or("write NAME=VALUES")?;
    Ok((name.into(), values.split(',').map(number).collect::<Result<_, _>>()?))
}

fn constant(text: &str) -> Result<(u32, f64), String> {
    let (id, value) = text.split_once('=').ok_or("write ID=VALUE")?;
    Ok((id.parse().map_err(|_| format!("`{id}` is not a `constant_id`"))?, number(value)?))
}
