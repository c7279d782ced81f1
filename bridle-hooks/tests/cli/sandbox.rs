//! A temporary project and home directory, in which `bridle` runs with a cleared environment.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use regex::Regex;
use tempfile::TempDir;

pub struct Sandbox {
    dir: TempDir,
    /// The project root. The path contains a space and a non-ASCII character.
    pub root: PathBuf,
}

/// The exit code and output of a terminated process.
#[derive(Debug)]
pub struct ProcessOutput {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// Creates an empty project directory that is not a git repository.
    pub fn without_git() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap().join("my projét");
        let sandbox = Self { dir, root };
        for directory in
            [&sandbox.root, &sandbox.get_external_path("home"), &sandbox.get_external_path("bin")]
        {
            fs::create_dir(directory).unwrap();
        }
        // PATH contains only these tools, so a test cannot start an installed `claude` or `gh`.
        let tools = "git sh bash env cat sleep touch mkdir rm mv sed head tail seq grep true false";
        for tool in tools.split(' ') {
            let search_path = std::env::var_os("PATH").unwrap();
            let tool_path =
                std::env::split_paths(&search_path).map(|dir| dir.join(tool)).find(|p| p.is_file());
            symlink(tool_path.unwrap(), sandbox.get_external_path("bin").join(tool)).unwrap();
        }
        sandbox
    }

    /// Creates a git repository on `main` with no commits.
    pub fn new() -> Self {
        let sandbox = Self::without_git();
        sandbox.run_git(&["init", "-q", "-b", "main"]);
        sandbox
    }

    /// The path of `name` outside the project but inside the temporary directory.
    pub fn get_external_path(&self, name: &str) -> PathBuf {
        self.dir.path().canonicalize().unwrap().join(name)
    }

    pub fn get_path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    pub fn write_file(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.get_path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    #[track_caller]
    pub fn read_file(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.get_path(path)).unwrap()
    }

    /// Installs `script` on PATH as a mock of the program `name`.
    pub fn mock_program(&self, name: &str, script: &str) -> &Self {
        let path = self.get_external_path("bin").join(name);
        // A child process writes the file. A descriptor opened here could be inherited by another
        // test's fork, and executing the script would then fail with ETXTBSY.
        let mut writer = self.build_command("sh");
        writer.args(["-c", r#"rm -f "$0"; cat > "$0""#]).arg(&path);
        ProcessOutput::from_command(&mut writer, &format!("#!/bin/sh\n{script}\n"))
            .assert_exit_code(0);
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    /// Builds a command for `program` with the project as working directory and a cleared
    /// environment.
    pub fn build_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().stdin(Stdio::null());
        command
            .env("HOME", self.get_external_path("home"))
            .env("PATH", self.get_external_path("bin"));
        command.env("TMPDIR", self.get_external_path("home")).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        command
    }

    /// Runs git, asserts exit code 0, and returns its trimmed stdout.
    #[track_caller]
    pub fn run_git(&self, args: &[&str]) -> String {
        ProcessOutput::from_command(self.build_command("git").args(args), "")
            .assert_exit_code(0)
            .stdout
            .trim()
            .to_owned()
    }

    /// Stages and commits all files.
    #[track_caller]
    pub fn commit_all(&self, message: &str) -> &Self {
        self.run_git(&["add", "-A"]);
        self.run_git(&["commit", "-q", "--allow-empty", "-m", message]);
        self
    }

    /// Builds the command `bridle ARGS`.
    pub fn build_bridle_command(&self, args: &[&str]) -> Command {
        let mut command = self.build_command(env!("CARGO_BIN_EXE_bridle"));
        command.args(args);
        command
    }

    /// Runs `bridle ARGS`.
    pub fn run_bridle(&self, args: &[&str]) -> ProcessOutput {
        ProcessOutput::from_command(&mut self.build_bridle_command(args), "")
    }

    /// Formats the exit code, stdout and stderr of `result` as reproducible text for
    /// `insta::assert_snapshot!`. An empty stream is omitted.
    pub fn format_run(&self, result: &ProcessOutput) -> String {
        let mut text = format!("exit code: {}\n", result.exit_code);
        for (name, output) in [("stdout", &result.stdout), ("stderr", &result.stderr)] {
            if !output.is_empty() {
                let terminator = if output.ends_with('\n') { "" } else { " [no newline]\n" };
                text += &format!("--- {name}\n{output}{terminator}");
            }
        }
        self.redact_output(&text)
    }

    /// Replaces the sandbox's paths and measured durations in `text` with placeholders.
    pub fn redact_output(&self, text: &str) -> String {
        static DURATION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"("seconds": )[0-9.]+|[0-9]+(?:\.[0-9]s| s)(?-u:\b)"#).unwrap()
        });
        let text = text
            .replace(self.root.to_str().unwrap(), "[ROOT]")
            .replace(self.root.parent().unwrap().to_str().unwrap(), "[SANDBOX]");
        DURATION.replace_all(&text, "${1}[DURATION]").into_owned()
    }
}

impl ProcessOutput {
    /// Runs `command` to completion with `input` on stdin.
    pub fn from_command(command: &mut Command, input: &str) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        Self {
            exit_code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn assert_exit_code(self, code: i32) -> Self {
        assert_eq!(self.exit_code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Parses stdout as JSON.
    #[track_caller]
    pub fn parse_json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
