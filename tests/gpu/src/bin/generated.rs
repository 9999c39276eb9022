//! Checks the generated programs of a range of seeds, and prints each that fails, shrunk.
//!
//! `cargo run --release --package chamfer-gpu --bin generated -- FIRST COUNT [--resources]`

use std::process::ExitCode;

use chamfer::Target;
use chamfer_gpu::{disagreements, disagreements_in_sweeps, disagreements_with_resources, vulkan};

fn main() -> ExitCode {
    const FLAGS: [&str; 3] = ["--whole", "--resources", "--sweeps"];
    let named = Vec::from_iter(std::env::args().filter_map(|it| Target::from_name(&it)));
    let targets = if named.is_empty() { Target::ALL } else { &named };
    let numbers: Result<Vec<u64>, _> = std::env::args()
        .skip(1)
        .filter(|it| !FLAGS.contains(&&**it) && Target::from_name(it).is_none())
        .map(|it| it.parse())
        .collect();
    let Ok(&[first, count]) = numbers.as_deref() else {
        eprintln!("usage: generated FIRST COUNT [TARGET...] [--resources | --sweeps] [--whole]");
        return ExitCode::from(2);
    };
    let [is_whole, has_resources, are_sweeps] =
        FLAGS.map(|flag| std::env::args().any(|it| it == flag));
    let check = match (has_resources, are_sweeps) {
        (true, _) => disagreements_with_resources,
        (_, true) => disagreements_in_sweeps,
        _ => disagreements,
    };
    if has_resources {
        // Safety: there is no other thread yet.
        unsafe { vulkan::select_modern_driver() };
    }
    // Each panic is caught, and becomes a complaint.
    std::panic::set_hook(Box::new(|_| {}));
    let mut failures = 0;
    for seed in first..first + count {
        // A crash in a driver ends the process, and leaves its seed on the screen.
        eprint!("seed {seed}\r");
        let reports = match std::panic::catch_unwind(|| check(seed, targets)) {
            Ok(found) => found
                .into_iter()
                .map(|it| if is_whole { it } else { it.shrunk() }.to_string())
                .collect(),
            Err(panic) => Vec::from_iter(panic.downcast::<String>().map(|it| *it)),
        };
        reports.iter().for_each(|report| println!("=== seed {seed}: {report}\n"));
        failures += usize::from(!reports.is_empty());
    }
    println!("{failures} of {count} programs fail");
    if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
