use std::process::ExitCode;

/// With the system's allocator, a third of a baseline's run from file to figure is page faults.
#[cfg(feature = "methods")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ksd_lab::cli::main()
}
