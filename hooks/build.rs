//! Links the unwinder statically, so that a hook does not load `libgcc_s` at startup.
//!
//! Loading and initializing that library takes about a tenth of a small hook's run time.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let get_env_var = |name| env::var(name).unwrap_or_default();
    let is_supported = cfg!(feature = "static-unwinder")
        && get_env_var("TARGET") == get_env_var("HOST")
        && get_env_var("TARGET").ends_with("-linux-gnu")
        && !get_env_var("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if is_supported && has_linker_library("libgcc_eh.a") {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}

fn has_linker_library(library: &str) -> bool {
    let linker = env::var_os("RUSTC_LINKER").unwrap_or("cc".into());
    let output = Command::new(linker).arg(format!("-print-file-name={library}")).output();
    output
        .is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_absolute())
}
