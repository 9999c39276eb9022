//! Checks the generated programs of a range of seeds, and prints each that fails, shrunk.
//!
//! `cargo run --release --package chamfer-gpu --bin generated -- FIRST COUNT`

use std::process::ExitCode;

use chamfer_gpu::disagreements;

fn main() -> ExitCode {
    let numbers: Result<Vec<u64>, _> =
        std::env::args().skip(1).filter(|it| it != "--whole").map(|it| it.parse()).collect();
    let Ok(&[first, count]) = numbers.as_deref() else {
        eprintln!("usage: generated FIRST COUNT [--whole]");
        return ExitCode::from(2);
    };
    let shrinks = std::env::args().all(|it| it != "--whole");
    // Each panic is caught, and becomes a complaint.
    std::panic::set_hook(Box::new(|_| {}));
    let mut failures = 0;
    for seed in first..first + count {
        // A crash in a driver ends the process, and leaves its seed on the screen.
        eprint!("seed {seed}\r");
        let reports = match std::panic::catch_unwind(|| disagreements(seed)) {
            Ok(found) => found
                .into_iter()
                .map(|it| if shrinks { it.shrunk() } else { it }.to_string())
                .collect(),
            Err(panic) => Vec::from_iter(panic.downcast::<String>().map(|it| *it)),
        };
        reports.iter().for_each(|report| println!("=== seed {seed}: {report}\n"));
        failures += usize::from(!reports.is_empty());
    }
    println!("{failures} of {count} programs fail");
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
