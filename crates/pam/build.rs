//! Links against the PAM library that is installed, with or without its development package.

use std::path::PathBuf;

fn main() {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    // pam-bindings asks for -lpam. A linker script of that name stands in for the symbolic link.
    std::fs::write(out.join("libpam.so"), "INPUT(-l:libpam.so.0)\n").expect("OUT_DIR is writable");
    println!("cargo::rustc-link-search=native={}", out.display());
    // Rust leaves thread-exit handlers behind, which would dangle if PAM unloaded the module.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}
