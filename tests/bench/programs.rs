//! The benchmarked programs: release builds of this workspace, and the peers.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

#[path = "../real_client/support/cargo.rs"]
mod cargo;

/// Finds programs, and starts them with a cleared environment.
pub struct Programs {
    temp_dir: TempDir,
}

impl Programs {
    pub fn new() -> Self {
        let programs = Self { temp_dir: tempfile::tempdir().unwrap() };
        // `PATH` has only these tools, so that no benchmarked command can start an installed
        // `claude` or `gh`.
        for tool in ["git", "sh", "cat", "true", "node", "rg"] {
            let path = env::var_os("PATH").unwrap();
            let found = env::split_paths(&path).map(|dir| dir.join(tool)).find(|p| p.is_file());
            let found = found.unwrap_or_else(|| panic!("the benchmark needs {tool} on PATH"));
            std::os::unix::fs::symlink(found, programs.create_directory("bin").join(tool)).unwrap();
        }
        programs
    }

    /// A temporary directory, removed when the benchmark ends.
    pub fn create_directory(&self, name: &str) -> PathBuf {
        let dir = self.temp_dir.path().canonicalize().unwrap().join(name);
        fs::create_dir_all(&dir).unwrap();
        dir
    }

    /// `program`, with a temporary `HOME` and none of this process's environment.
    pub fn create_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", self.create_directory("home"))
            .env("PATH", self.create_directory("bin"));
        command
            .env("TMPDIR", self.create_directory("tmp"))
            .current_dir(self.create_directory("home"));
        command
    }

    /// The binary that `BRIDLE_BENCH_BINARY` names, or else a fresh release build.
    pub fn create_bridle_command(&self) -> Command {
        let build = || {
            cargo::build_executable(&["build", "--release", "-pbridle-hooks", "--bins"], "bridle")
        };
        self.create_command(get_env_path("BRIDLE_BENCH_BINARY").unwrap_or_else(build))
    }

    /// The example `name` in the directory `BRIDLE_BENCH_EXAMPLES`, or else a fresh release build.
    pub fn create_example_command(&self, name: &str) -> Command {
        let build = || {
            cargo::build_executable(
                &["build", "--release", "-pbridle-workspace", "--examples"],
                name,
            )
        };
        self.create_command(
            get_env_path("BRIDLE_BENCH_EXAMPLES").map_or_else(build, |dir| dir.join(name)),
        )
    }

    /// `fn main() {}`, optimized and stripped.
    pub fn create_empty_command(&self) -> Command {
        let dir = self.create_directory("empty");
        if !dir.join("empty").exists() {
            fs::write(dir.join("empty.rs"), "fn main() {}").unwrap();
            let mut rustc = Command::new("rustc");
            rustc.args(["-O", "-Cstrip=symbols", "empty.rs"]).current_dir(&dir);
            assert!(rustc.status().unwrap().success());
        }
        self.create_command(dir.join("empty"))
    }

    /// A path in the directory that `install-peers` populated: `bin/longline`, `venv/bin/python`,
    /// `venv/bin/ast-grep`, `venv/bin/agnix`, `node_modules`, or a script from `peers/`.
    pub fn get_peer_path(&self, path: &str) -> PathBuf {
        let default = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/peers");
        let path = env::var_os("BRIDLE_PEERS").map_or(default, PathBuf::from).join(path);
        assert!(path.exists(), "{} is missing: run tests/bench/install-peers", path.display());
        path
    }
}

/// The path in the environment variable `name`, made absolute because commands run in other
/// directories.
fn get_env_path(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
    let path = std::path::absolute(path).unwrap();
    assert!(path.exists(), "{name} is set to {}, which does not exist", path.display());
    Some(path)
}
