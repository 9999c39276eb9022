//! `chamfer passes`.

use crate::Translator;
use crate::cli::options::SharedOptions;
use crate::diagnostic::printable;
use crate::files::failure::Result;
use crate::files::writing::print;
use crate::pipeline::Fix;

#[derive(clap::Args)]
pub struct Passes {
    #[command(flatten)]
    options: SharedOptions,
}

struct Row {
    name: String,
    description: String,
}

impl Passes {
    #[inline(never)]
    pub fn run(self) -> Result {
        let mut resolved = self.options.resolve()?;
        let fixes = resolved.fixes.take();
        let translator = resolved.translator()?;
        let rows = match fixes {
            Some(fixes) => rows_for_fixes(fixes, &translator),
            None => rows_for_passes(&translator),
        };
        let width = rows.iter().map(|row| row.name.len()).max().unwrap_or(0);
        let mut table = String::new();
        for Row { name, description } in rows {
            table += &format!("{name:width$}  {description}\n");
        }
        print(table.as_bytes())
    }
}

fn rows_for_passes(translator: &Translator) -> Vec<Row> {
    let mut rows = Vec::new();
    for (pass, is_on) in translator.passes() {
        let state = if is_on { "on" } else { "off" };
        let description = format!("{state:3}  {}", pass.summary);
        rows.push(Row { name: pass.name.into(), description });
    }
    rows
}

fn rows_for_fixes(mut fixes: Vec<Fix>, translator: &Translator) -> Vec<Row> {
    // A rule file has no position among the passes, and so comes first.
    let position = |fix: &Fix| translator.passes().position(|(pass, _)| pass.name == fix.name);
    tiny_sort::stable::sort_by_key(&mut fixes, position);
    let row = |fix: &Fix| Row { name: printable(&fix.name), description: printable(&fix.reason) };
    fixes.iter().map(row).collect()
}
