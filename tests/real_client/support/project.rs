//! A temporary project and `HOME`, which persist across runs.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{IsolatedCommand, programs};

/// Starts empty and untrusted, like a fresh clone, and is deleted when dropped.
pub struct Project {
    /// The project's directory.
    pub root: PathBuf,
    /// `HOME` for every run.
    pub home: PathBuf,
    /// First on `PATH`. Contains `claude` and the programs that [`Project::link_program`] adds.
    pub bin: PathBuf,
    /// `TMPDIR` for every run.
    pub tmp: PathBuf,
    _temp_dir: TempDir,
}

impl Project {
    pub fn new() -> Self {
        let temp_dir = TempDir::with_prefix("real-client-").unwrap();
        let [root, home, bin, tmp] = ["project", "home", "bin", "tmp"].map(|name| {
            let path = temp_dir.path().canonicalize().unwrap().join(name);
            fs::create_dir(&path).unwrap();
            path
        });
        let project = Self { root, home, bin, tmp, _temp_dir: temp_dir };
        project
            .link_program("claude", programs::find_claude_executable("@anthropic-ai/claude-code"));
        project
    }

    /// Puts `program` on `PATH` as `name`.
    pub fn link_program(&self, name: &str, program: impl AsRef<Path>) -> &Self {
        symlink(program, self.bin.join(name)).unwrap();
        self
    }

    /// Puts the built `bridle` on `PATH`.
    pub fn with_bridle(self) -> Self {
        self.link_program("bridle", programs::build_bridle());
        self
    }

    /// Replaces `claude` on `PATH` with an older `version` that `package.json` pins.
    pub fn with_client(self, version: &str) -> Self {
        fs::remove_file(self.bin.join("claude")).unwrap();
        self.link_program(
            "claude",
            programs::find_claude_executable(&format!("claude-code-{version}")),
        );
        self
    }

    /// Marks the project as one whose trust dialog was accepted.
    pub fn mark_trusted(&self) -> &Self {
        let path = self.home.join(".claude.json");
        let mut config: Value =
            fs::read(&path).map_or(json!({}), |bytes| serde_json::from_slice(&bytes).unwrap());
        config["projects"][self.root.to_str().unwrap()]["hasTrustDialogAccepted"] = true.into();
        fs::write(path, config.to_string()).unwrap();
        self
    }

    pub fn resolve_path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// Writes a file, creating its parent directories.
    pub fn write(&self, relative: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.resolve_path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// Writes a file with mode 755.
    pub fn write_executable(&self, relative: impl AsRef<Path>, contents: &str) -> &Self {
        self.write(&relative, contents);
        fs::set_permissions(self.resolve_path(relative), fs::Permissions::from_mode(0o755))
            .unwrap();
        self
    }

    /// Writes `.claude/settings.json`.
    pub fn write_settings(&self, settings: Value) -> &Self {
        self.write(".claude/settings.json", format!("{settings:#}\n"))
    }

    #[track_caller]
    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        let path = self.resolve_path(relative);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    pub fn exists(&self, relative: impl AsRef<Path>) -> bool {
        self.resolve_path(relative).exists()
    }

    /// Runs git, asserts that it succeeds, and returns its stdout.
    #[track_caller]
    pub fn run_git(&self, args: &[&str]) -> String {
        self.create_command("git").args(args).run([]).assert_success().stdout.clone()
    }

    /// Commits every file, in a new repository on `main` if there is none yet.
    #[track_caller]
    pub fn commit_all(&self, message: &str) -> &Self {
        if !self.exists(".git") {
            self.run_git(&["init", "--initial-branch=main"]);
        }
        self.run_git(&["add", "--all"]);
        self.run_git(&["commit", "--allow-empty", "--message", message]);
        self
    }

    /// `claude -p PROMPT`.
    pub fn prompt_claude(&self, prompt: &str) -> IsolatedCommand {
        self.create_command("claude").args(["-p", prompt])
    }

    /// The built `bridle`, with these arguments.
    pub fn invoke_bridle(&self, args: &[&str]) -> IsolatedCommand {
        self.create_command(programs::build_bridle()).args(args)
    }

    /// A command for `program`, in the project's directory and the cleared environment.
    pub fn create_command(&self, program: impl AsRef<OsStr>) -> IsolatedCommand {
        IsolatedCommand::new(program.as_ref(), &self.root)
            .env("HOME", &self.home)
            .env("TMPDIR", &self.tmp)
            .env("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", self.bin.display()))
    }
}
