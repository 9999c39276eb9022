//! `chamfer dump`.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::analysis::{ControlFlowGraph, StockAnalysis};
use crate::cli::inputs::Inputs;
use crate::cli::options::SharedOptions;
use crate::cli::reporting::Reporting;
use crate::diagnostic::{Report, printable};
use crate::files::failure::{Failure, Result};
use crate::files::writing::print;
use crate::tree::Shader;

#[derive(clap::Args)]
pub struct Dump {
    /// What to print
    view: View,
    #[command(flatten)]
    inputs: Inputs,
    /// Show what this analysis finds, beside the nodes of the tree
    #[arg(long, value_name = "NAME", value_parser = analysis_parser())]
    analysis: Option<StockAnalysis>,
    /// Write the control-flow graph for Graphviz, with the statements in each block
    #[arg(long)]
    dot: bool,
    #[command(flatten)]
    options: SharedOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum View {
    /// The typed tree, before any pass
    Tree,
    /// The control-flow graph of each function
    Cfg,
}

impl Dump {
    #[inline(never)]
    pub fn run(self, reporting: &Reporting) -> Result {
        match self.view {
            View::Tree if self.dot => return Err(Failure::call("`--dot` goes with `dump cfg`")),
            View::Cfg if self.analysis.is_some() => {
                return Err(Failure::call("`--analysis` goes with `dump tree`"));
            }
            _ => {}
        }
        let mut translator = self.options.resolve()?.translator()?;
        for input in self.inputs.read(translator.options())? {
            let shader = translator.parse(input.source())?;
            reporting.show(&Report::new(&shader.sources, shader.warnings.clone()));
            let text = match (self.view, self.analysis) {
                (View::Tree, None) => shader.dump(),
                (View::Tree, Some(analysis)) => analysis.dump(&shader),
                (View::Cfg, _) => self.graphs(&shader),
            };
            let lines: Vec<String> = text.split('\n').map(printable).collect();
            print(lines.join("\n").as_bytes())?;
        }
        Ok(())
    }

    fn graphs(&self, shader: &Shader) -> String {
        let mut graphs = Vec::new();
        for (function, body) in shader.definitions() {
            let name = &shader[shader[function].name];
            let graph = ControlFlowGraph::new(shader, body);
            if self.dot {
                graphs.push(graph.to_dot(shader, name));
            } else {
                graphs.push(format!("function {name}\n{graph}"));
            }
        }
        graphs.join("\n")
    }
}

fn analysis_parser() -> impl TypedValueParser<Value = StockAnalysis> {
    PossibleValuesParser::new(StockAnalysis::ALL.iter().map(|&(name, _)| name)).map(|given| {
        let found = StockAnalysis::ALL.into_iter().find(|(name, _)| *name == given);
        let (_, analysis) = found.expect("clap has checked the name");
        analysis
    })
}
