//! The `bridle` binary.

fn main() -> std::process::ExitCode {
    bridle::cli::main()
}
