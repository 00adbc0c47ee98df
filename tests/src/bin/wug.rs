//! The `wug` command.

fn main() -> std::process::ExitCode {
    wug::cli::main()
}
