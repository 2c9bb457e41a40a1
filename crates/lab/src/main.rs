use std::process::ExitCode;

fn main() -> ExitCode {
    ksd_lab::cli::main()
}
