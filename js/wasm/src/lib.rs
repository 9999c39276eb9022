//! chamfer as a WebAssembly module, for the npm package alone. Each export takes its arguments from
//! the [`host`] and sends it a [`Reply`].

mod host;
mod options;
mod reply;
#[cfg(not(chamfer_lean))]
mod tables;

use std::cell::RefCell;

use chamfer::{Report, Source, Stage, Translation, Translator};

use reply::Reply;

thread_local! {
    /// For the last options that were accepted.
    static TRANSLATOR: RefCell<Option<Translator>> = const { RefCell::new(None) };
}

/// Comes before any other call.
#[unsafe(no_mangle)]
pub extern "C" fn start() {
    std::panic::set_hook(Box::new(|panic| {
        host::send(panic.to_string());
        host::panic();
    }));
}

/// Sets the options of the calls that follow.
#[unsafe(no_mangle)]
pub extern "C" fn configure() {
    match options::receive_translator() {
        Ok(translator) => {
            TRANSLATOR.set(Some(translator));
            Reply::default().send();
        }
        Err(error) => Reply::from(error.0).send(),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn translate() {
    run(|translator, sources| {
        let Translation { outputs, reflection, warnings, .. } = translator.translate(sources)?;
        Ok(Reply { outputs, reflection: Some(reflection), report: warnings })
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn check() {
    run(|translator, sources| translator.check(sources).map(Reply::from));
}

#[unsafe(no_mangle)]
pub extern "C" fn reflect() {
    run(|translator, sources| {
        let (reflection, warnings) = translator.reflect(sources)?;
        Ok(Reply { reflection: Some(reflection), ..warnings.into() })
    });
}

/// Receives the stage, the name and the text of each source, and does `work` on them.
fn run(work: fn(&mut Translator, &[Source<'_>]) -> Result<Reply, Report>) {
    let received = host::receive_list(|| [host::receive(), host::receive(), host::receive()]);
    let mut sources = Vec::new();
    for [stage, name, text] in &received {
        let stage = Stage::from_name(stage).expect("the host has checked the stages");
        sources.push(Source::new(stage, text).named(name));
    }
    let outcome = TRANSLATOR.with_borrow_mut(|translator| {
        work(translator.as_mut().expect("the host has set the options"), &sources)
    });
    outcome.unwrap_or_else(Reply::from).send();
}
