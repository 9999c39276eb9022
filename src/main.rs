//! The `chamfer` command.

fn main() -> std::process::ExitCode {
    chamfer::cli::run()
}
