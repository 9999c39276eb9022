//! Runs each input, and keeps the shortest one for each kind of fault. See `README.md`.
#![no_main]

mod check;
mod editing;
mod input;
mod mutate;

use std::cell::Cell;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::LazyLock;

use fastrand::Rng;
use libfuzzer_sys::{Corpus, fuzz_crossover, fuzz_mutator, fuzz_target, fuzzer_mutate};

use check::{Fault, Outcome};
use input::Input;

/// The input that is running. After a stack overflow, no handler could save it.
static LATEST: LazyLock<File> =
    LazyLock::new(|| File::create("latest").expect("the folder is ours"));

/// Whether only shaders that translate are bred from.
static IS_FOR_PASSES: LazyLock<bool> =
    LazyLock::new(|| std::env::var("TARGET").is_ok_and(|it| it == "passes" || it == "editing"));

thread_local! {
    static PANIC: Cell<Fault> = Cell::default();
}

// A new process for each crash would spend the run on the first shallow fault, so panics are
// caught.
fuzz_target!(
    init: std::panic::set_hook(Box::new(|panic| {
        PANIC.set(panic.location().map(|place| format!("a panic at {place}")).unwrap_or_default());
    })),
    |bytes: &[u8]| -> Corpus {
        LATEST.set_len(0).and_then(|()| LATEST.write_all_at(bytes, 0)).expect("the folder is ours");
        let text = String::from_utf8_lossy(bytes);
        let checked = std::panic::catch_unwind(|| check::check(&Input::new(&text)));
        match checked.unwrap_or_else(|_| Err(PANIC.take())) {
            Ok(Outcome::Refused) if *IS_FOR_PASSES => return Corpus::Reject,
            Ok(_) => {}
            Err(fault) => keep(&fault, bytes),
        }
        Corpus::Keep
    }
);

fn keep(fault: &str, bytes: &[u8]) {
    let words = fault.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let name = Vec::from_iter(
        words.filter(|it| fault.starts_with("a panic") || it.parse::<u64>().is_err()),
    )
    .join("-");
    let path = Path::new("findings").join(&name[..name.len().min(200)]);
    if path.metadata().ok().is_none_or(|known| known.len() > bytes.len() as u64) {
        eprintln!("found: {fault}");
        std::fs::write(path, bytes).expect("the folder `findings` exists");
    }
}

/// Writes a mutant of `input` to `out`, and returns its length.
fn write_mutant(input: &[u8], donor: &[u8], out: &mut [u8], random: &mut Rng) -> usize {
    let mutant =
        mutate::mutate(&String::from_utf8_lossy(input), &String::from_utf8_lossy(donor), random);
    let length = mutant.len().min(out.len());
    out[..length].copy_from_slice(&mutant.as_bytes()[..length]);
    length
}

fuzz_mutator!(|bytes: &mut [u8], length: usize, room: usize, seed: u32| {
    let random = &mut Rng::with_seed(seed.into());
    if random.u8(..8) == 0 {
        return fuzzer_mutate(bytes, length, room);
    }
    let input = bytes[..length].to_vec();
    write_mutant(&input, &input, &mut bytes[..room], random)
});

fuzz_crossover!(|input: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
    write_mutant(input, donor, out, &mut Rng::with_seed(seed.into()))
});
