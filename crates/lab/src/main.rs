use std::process::ExitCode;

/// With the system's allocator, page faults take a third of a short run.
#[cfg(feature = "methods")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ksd_lab::cli::main()
}
