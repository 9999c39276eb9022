//! The jobs other than translating: rewriting the source, importing, and running on the CPU.

use std::hint::black_box;

use chamfer::run::Runner;
use chamfer::tree_util::import;
use chamfer::{Options, Rewriter, Source, Translator};

use crate::check::{Fault, Outcome, show};

/// Without a pass, the text stays as it is. With any, the rewriter checks its own result.
pub fn rewrite(sources: &[Source<'_>], options: Options) -> Result<Outcome, Fault> {
    let plain =
        Options { spec: options.spec, includer: options.includer.clone(), ..Options::default() };
    let mut rewriter = Rewriter::new(plain).expect("the options are valid");
    if rewriter.rewrite(sources).files.iter().any(|file| !file.edits.is_empty()) {
        return Err("rewriting with no pass changes the text".into());
    }
    let Ok(rewriter) = Rewriter::new(options) else { return Ok(Outcome::Refused) };
    let rewritten = rewriter.editing_includes(|_| true).rewrite(sources);
    show(&rewritten.report)?;
    Ok(if rewritten.files.is_empty() { Outcome::Refused } else { Outcome::Translated })
}

/// Imports every function of the last source into the first, and translates that.
pub fn import_all(sources: &[Source<'_>], options: Options) -> Result<Outcome, Fault> {
    let (&[first, .., last], Ok(mut translator)) = (sources, Translator::new(options)) else {
        return Ok(Outcome::Refused);
    };
    let (Ok(mut shader), Ok(library)) = (translator.parse(first), translator.parse(last)) else {
        return Ok(Outcome::Refused);
    };
    for (id, _) in library.definitions().filter(|&(id, _)| !library[id].is_main()) {
        if let Err(error) = import(&mut shader, &library, &library[library[id].name]) {
            return show(&shader.report(error)).map(|()| Outcome::Refused);
        }
    }
    match translator.translate_parsed(&mut [shader]) {
        Ok(translation) => show(&translation.warnings).map(|()| Outcome::Translated),
        Err(report) => show(&report).map(|()| Outcome::Refused),
    }
}

/// Draws one quad of the last source.
pub fn run(sources: &[Source<'_>], options: Options) -> Result<Outcome, Fault> {
    let is_lenient = options.optimize;
    let Some(Ok(mut runner)) = sources.last().map(|&it| Runner::with_options(it, options)) else {
        return Ok(Outcome::Refused);
    };
    (runner.size, runner.step_limit, runner.is_lenient) = ([2, 2], 20_000, is_lenient);
    black_box(runner.call_to_text("f(1.0)").map_err(|report| report.to_string())).ok();
    match runner.draw() {
        Ok(picture) => show(&picture.warnings).map(|()| Outcome::Translated),
        Err(report) => show(&report).map(|()| Outcome::Refused),
    }
}
