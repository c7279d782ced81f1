//! Registers and unregisters the running program in Claude Code's settings.

use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use saga::io;
use saga::prelude::*;

use super::{Error, Scope, Subscription};
use crate::process::{CLEANUP_TIMEOUT, Policy};
use crate::settings::{Handler, Problem, Settings};

/// A JavaScript timer longer than 24 days overflows and fires immediately.
const MAX_TIMEOUT: Duration = Duration::from_secs(20 * 24 * 3600);

#[derive(Debug, Clone)]
pub(super) struct InstallPaths {
    pub program: String,
    pub project: PathBuf,
    /// The directory of the user-scope settings.
    pub user: PathBuf,
}

#[effect]
pub(super) fn resolve_paths() -> Result<InstallPaths, io::Error> {
    let create_error =
        |subject: &str| io::Error::new(ErrorKind::NotFound, format!("cannot find {subject}"));
    let program = env::current_exe().and_then(|path| path.canonicalize()).ok();
    let program = program.and_then(|path| path.into_os_string().into_string().ok());
    let cwd = env::current_dir().map_err(|_| create_error("the current directory"))?;
    let home = env::home_dir().ok_or_else(|| create_error("your home directory"))?;
    let home = home.canonicalize().unwrap_or(home);
    // The home directory also has a `.claude`, but is not the project root of its subdirectories.
    let mut ancestors = cwd.ancestors().take_while(|dir| *dir != home);
    let project =
        ancestors.find(|dir| [".claude", ".git"].iter().any(|marker| dir.join(marker).exists()));
    let user = env::var_os("CLAUDE_CONFIG_DIR").filter(|dir| !dir.is_empty());
    Ok(InstallPaths {
        program: program.ok_or_else(|| create_error("a Unicode path to this program"))?,
        project: project.unwrap_or(&cwd).to_owned(),
        user: user.map_or_else(|| home.join(".claude"), PathBuf::from),
    })
}

impl InstallPaths {
    fn get_settings_path(&self, scope: Scope) -> PathBuf {
        match scope {
            Scope::Local => self.project.join(".claude/settings.local.json"),
            Scope::Project => self.project.join(".claude/settings.json"),
            Scope::User => self.user.join("settings.json"),
        }
    }

    /// The program's path relative to `CLAUDE_PROJECT_DIR`, if it is inside the project.
    fn get_portable_program(&self) -> Option<String> {
        let relative = Path::new(&self.program).strip_prefix(&self.project).ok()?;
        // In the home directory, the project settings are the user settings, which apply
        // everywhere.
        (self.get_settings_path(Scope::Project) != self.get_settings_path(Scope::User))
            .then(|| format!("${{CLAUDE_PROJECT_DIR}}/{}", relative.display()))
    }
}

#[saga]
pub(super) async fn install_hook(
    scope: Scope,
    events: Vec<Subscription>,
    policy: Policy,
) -> Result<String, Error> {
    let paths = yield_!(Call(resolve_paths()))?;
    let file = paths.get_settings_path(scope);
    let command =
        paths.get_portable_program().filter(|_| scope == Scope::Project).unwrap_or(paths.program);
    let mut settings = yield_!(read_settings(&file))?;

    let mut report = Vec::new();
    let (mut is_changed, mut blocks_on_failure) = (false, false);
    for (event, matcher) in events {
        let handler = Handler {
            matcher,
            // The hook's deadline must expire first, since only the hook can report the cause.
            timeout: Some(policy.deadline.saturating_add(CLEANUP_TIMEOUT * 2).min(MAX_TIMEOUT)),
            block_on_failure: event.gates_tool() && !policy.fail_open,
            ..Handler::new(event, &command)
        };
        let merged = settings.merge(&handler.to_settings()).map_err(wrap_problem(&file))?;
        if let Some(problem) =
            settings.problems().into_iter().find(|problem| merged.kept.contains(&problem.path))
        {
            return Err(wrap_problem(&file)(problem));
        }
        is_changed |= !merged.added.is_empty();
        blocks_on_failure |= handler.block_on_failure;
        let event = match handler.matcher.filter(|_| event.takes_matcher()) {
            Some(matcher) => format!("{event} for `{matcher}`"),
            None => event.to_string(),
        };
        report.push(match merged.added.is_empty() {
            true => format!(
                "{event} already runs {command} in {}. To change its options, uninstall first.",
                file.display()
            ),
            false => format!("{event} now runs {command}, from {}.", file.display()),
        });
    }
    if is_changed {
        yield_!(write_settings(&file, &settings))?;
        if blocks_on_failure {
            report.push("Tool calls are refused if that program is missing, so uninstall it before you move or delete it.".into());
        }
        if blocks_on_failure && scope == Scope::Project {
            report
                .push("Everyone who shares these settings needs the program at that path.".into());
        }
    }
    Ok(report.join("\n"))
}

/// Removes the program from `scope`, or from all three scopes if it is `None`.
#[saga]
pub(super) async fn uninstall_hook(scope: Option<Scope>) -> Result<String, Error> {
    let paths = yield_!(Call(resolve_paths()))?;
    let portable = paths.get_portable_program();
    let is_this_program =
        |command: &str| command == paths.program || Some(command) == portable.as_deref();

    let mut edits = Vec::new();
    for scope in scope.map_or(vec![Scope::Local, Scope::Project, Scope::User], |scope| vec![scope])
    {
        let file = paths.get_settings_path(scope);
        let mut settings = yield_!(read_settings(&file))?;
        let removed =
            settings.remove_handlers(|handler| handler.command().is_some_and(is_this_program));
        if removed.map_err(wrap_problem(&file))? > 0 {
            edits.push((file, settings));
        }
    }
    let mut report = Vec::new();
    for (file, settings) in edits {
        yield_!(write_settings(&file, &settings))?;
        report.push(format!("Removed {} from {}.", paths.program, file.display()));
    }
    Ok(if report.is_empty() {
        format!("{} was not registered.", paths.program)
    } else {
        report.join("\n")
    })
}

#[saga]
async fn read_settings(file: &Path) -> Result<Settings, Error> {
    let text = match yield_!(Call(io::read_file(file))) {
        Err(error) if error.kind == ErrorKind::NotFound => String::new(),
        text => text?,
    };
    Settings::parse(text).map_err(wrap_problem(file))
}

#[saga]
async fn write_settings(file: &Path, settings: &Settings) -> Result<(), io::Error> {
    yield_!(Call(io::create_dir(file.parent().unwrap_or(file))))?;
    yield_!(Call(io::write_file(file, settings.text())))
}

fn wrap_problem(file: &Path) -> impl Fn(Problem) -> Error {
    move |problem| Error::Settings { file: file.to_owned(), problem }
}
