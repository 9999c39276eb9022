//! `chamfer dump`.

use crate::analysis::{ControlFlowGraph, Shown};
use crate::cli::options::{Inputs, Reporting, Settings, one_of};
use crate::cli::{Failure, Result, files};
use crate::diagnostic::{Report, printable};
use crate::tree::Shader;

#[derive(clap::Args)]
pub struct Dump {
    /// What to print
    view: View,
    #[command(flatten)]
    inputs: Inputs,
    /// Show what this analysis finds, beside the nodes of the tree
    #[arg(long, value_name = "NAME", value_parser = one_of(Shown::ALL))]
    analysis: Option<Shown>,
    /// Write the control-flow graph for Graphviz, with the statements in each block
    #[arg(long)]
    dot: bool,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum View {
    /// The typed tree, before any pass
    Tree,
    /// The control-flow graph of each function
    Cfg,
}

impl Dump {
    pub fn run(self, reporting: &Reporting) -> Result {
        match self.view {
            View::Tree if self.dot => return Err(Failure::call("`--dot` goes with `dump cfg`")),
            View::Cfg if self.analysis.is_some() => {
                return Err(Failure::call("`--analysis` goes with `dump tree`"));
            }
            _ => {}
        }
        let mut translator = self.settings.translator()?;
        for input in self.inputs.read()? {
            let shader = translator.parse(input.source())?;
            reporting.show(&Report::new(&shader.sources, shader.warnings.clone()));
            let text = match self.view {
                View::Tree => {
                    self.analysis.map_or_else(|| shader.dump(), |analysis| analysis.dump(&shader))
                }
                View::Cfg => self.graphs(&shader),
            };
            files::print(Vec::from_iter(text.split('\n').map(printable)).join("\n"))?;
        }
        Ok(())
    }

    fn graphs(&self, shader: &Shader) -> String {
        let graphs = shader.definitions().map(|(function, body)| {
            let name = &shader[shader[function].name];
            let graph = ControlFlowGraph::new(shader, body);
            if self.dot { graph.to_dot(shader, name) } else { format!("function {name}\n{graph}") }
        });
        Vec::from_iter(graphs).join("\n")
    }
}
