//! Adapts a stack's default command to a project, using the arguments that its CI or scripts pass
//! to the same tool.

use std::cmp::Reverse;

use bridle_shell::NameSet;

use crate::analysis::ToolRun;
use crate::ci::CiRun;
use crate::script_ranking::ScriptSelector;
use crate::shell_text::join_quoted;
use crate::stack::Stack;
use crate::stacks::{CiArguments, DefaultCommand, Evidence};
use crate::tools::{Role, WRITE_FLAGS};

/// Reporting flags that take a value.
const REPORT_VALUE_FLAGS: NameSet =
    NameSet("--output-format --format --reporter --cache-dir --junit-xml");

/// Prefixes of the other reporting flags.
const REPORT_FLAG_PREFIXES: &str = "--output --format --junit --verbose -v --color --no-progress --show-source \
    --statistics --count --reporter --cache-dir --no-fix";

/// Environment variables that select a Python project's test settings, and are copied from CI.
const TEST_SETTINGS: NameSet = NameSet("ENVIRONMENT APP_ENV DJANGO_SETTINGS_MODULE PYTHONPATH");

/// A default command with the project's arguments.
pub struct AdaptedCommand {
    pub command: String,
    pub source: String,
    pub in_ci: bool,
}

/// Adapts `default` to the directory of `scripts`. Returns `None` if there is no evidence that the
/// project uses the tool.
pub fn adapt_command(
    default: &DefaultCommand,
    scripts: &ScriptSelector,
    manifest: &str,
) -> Option<AdaptedCommand> {
    let ci_runs: Vec<&CiRun> = match default.tool {
        // ctest runs in a build directory, which may be at any path.
        "ctest" => {
            scripts.ci.list_runs().filter(|ci_run| ci_run.run.tool.name == "ctest").collect()
        }
        tool => scripts.ci.find_runs(&scripts.dir.path, tool).collect(),
    };
    let best_run = select_ci_run(&ci_runs, default.ci_arguments);
    let is_evidence =
        |ci_run: &&CiRun| default.role != Role::Format || ci_run.run.side_effect.is_none();
    let evidence_run = best_run.or(ci_runs.iter().copied().find(is_evidence));

    // A script that applies fixes is not usable as a check, but its arguments name the files to
    // check.
    let script_run = (best_run.is_none() && matches!(default.role, Role::Lint | Role::Typecheck))
        .then(|| scripts.find_tool_run(default.tool, default.role))
        .flatten();
    let source = match (evidence_run, &script_run, &default.evidence) {
        (Some(ci_run), ..) => ci_run.file.clone(),
        (_, Some((file, _)), _) | (.., Evidence::File(file)) => file.clone(),
        (.., Evidence::Toolchain) => manifest.to_owned(),
        (.., Evidence::Absent) => return None,
    };
    let example = best_run.map(|ci_run| &ci_run.run).or(script_run.as_ref().map(|(_, run)| run));
    let args = example.and_then(|run| match default.ci_arguments {
        CiArguments::All => format_portable_args(run),
        CiArguments::Flags(allowed) => {
            Some(format!("{} {}", default.args, filter_flags(&run.args, allowed)))
        }
    });

    let settings =
        best_run.filter(|_| default.tool == "pytest").into_iter().flat_map(|ci_run| &ci_run.env);
    let settings: String = settings
        .filter(|(name, _)| TEST_SETTINGS.contains(name))
        .map(|(name, value)| format!("{name}={} ", join_quoted(&[value])))
        .collect();
    let command =
        format!("{settings}{} {}", default.command, args.as_ref().unwrap_or(&default.args).trim());
    Some(AdaptedCommand {
        command: command.trim_end().to_owned(),
        source,
        in_ci: evidence_run.is_some(),
    })
}

/// The CI run to copy arguments from: the strictest, then one that targets product code rather than
/// tests, then the one with the fewest arguments.
fn select_ci_run<'a>(ci_runs: &[&'a CiRun], from_ci: CiArguments) -> Option<&'a CiRun> {
    let is_copyable = |CiRun { run, .. }: &CiRun| {
        run.side_effect.is_none() && !run.tool.has_filter_flag(&run.args)
    };
    let copyable_runs = ci_runs.iter().copied().filter(|ci_run| is_copyable(ci_run));
    copyable_runs.min_by_key(|CiRun { run, .. }| {
        let flag_length = match from_ci {
            CiArguments::Flags(allowed) => filter_flags(&run.args, allowed).len(),
            CiArguments::All => 0,
        };
        let operand = run.args.iter().find(|arg| !arg.starts_with('-'));
        let is_for_tests = operand.is_some_and(|path| path.starts_with("test"));
        (Reverse(flag_length), format_portable_args(run).is_none(), is_for_tests, run.args.len())
    })
}

/// The arguments of `run` without reporting and write flags, or `None` if they depend on the CI
/// machine.
fn format_portable_args(run: &ToolRun) -> Option<String> {
    let mut retained = Vec::new();
    let mut words = run.args.iter();
    while let Some(arg) = words.next() {
        if REPORT_VALUE_FLAGS.contains(arg) {
            words.next();
        } else if !REPORT_FLAG_PREFIXES.split_whitespace().any(|flag| arg.starts_with(flag))
            && !NameSet(WRITE_FLAGS).contains(arg)
            && arg != "--unsafe-fixes"
        {
            retained.push(arg);
        }
    }
    // Globs are emitted quoted, and only JavaScript tools expand a quoted glob.
    let takes_globs = run.tool.stack == Some(Stack::Node);
    let is_local = |arg: &&String| {
        !arg.contains(['$', '`'])
            && (takes_globs || !arg.contains('*'))
            && !arg.starts_with('/')
            && !arg.starts_with("..")
    };
    retained.iter().all(is_local).then(|| join_quoted(&retained))
}

/// The flags of `args` that are in `allowed`. The arguments from `--` on are retained only if all
/// are allowed.
fn filter_flags(args: &[String], allowed: &'static str) -> String {
    let (tool_args, forwarded) =
        args.split_at(args.iter().position(|arg| arg == "--").unwrap_or(args.len()));
    let is_allowed = |arg: &&String| NameSet(allowed).contains(arg);
    let forwarded = forwarded.iter().filter(|_| forwarded.iter().all(|arg| is_allowed(&arg)));
    join_quoted(&tool_args.iter().filter(is_allowed).chain(forwarded).collect::<Vec<_>>())
}
