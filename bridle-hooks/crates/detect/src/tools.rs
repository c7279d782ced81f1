//! The table of known tools: each tool's role, and the arguments that make it modify files, run in
//! watch mode or check only part of the project.

use bridle_shell::NameSet;

use crate::stack::Stack::{self, *};

/// The type of check that a command performs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Lint,
    Format,
    Typecheck,
    Test,
}

use Role::*;

/// A side effect that disqualifies a command as a check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SideEffect {
    ModifiesFiles,
    WatchMode,
    /// Runs in watch mode with a TTY, and once without one.
    WatchModeOnTty,
    /// Publishes, installs, or requires a container.
    External,
}

/// A tool, identified by its program and subcommand. Flag lists are space-separated.
#[derive(Debug, PartialEq)]
pub struct Tool {
    pub name: &'static str,
    pub stack: Option<Stack>,
    pub role: Role,
    /// If not empty, the tool modifies files unless one of these flags is present.
    dry_run_flags: &'static str,
    /// Flags that make the tool modify files, in addition to [`WRITE_FLAGS`].
    write_flags: &'static str,
    /// Flags that restrict the tool to part of the project.
    filter_flags: &'static str,
}

/// Flags that make any tool modify files.
pub const WRITE_FLAGS: &str = "--fix --write --apply --apply-unsafe --in-place --autocorrect --autocorrect-all \
    --auto-correct --updateSnapshot --update-snapshots --snapshot-update --bless --fix-only";

/// Arguments that make a tool exit 0 in spite of findings, by tool name; `*` is any tool. `=` also
/// matches a value in the next argument.
const EXIT_ZERO_ARGUMENTS: &[(&str, &str)] = &[
    ("*", "--exit-zero --exit-code=0 --exit-status=0 --no-exit-on-error"),
    ("ruff check", "-e"),
    ("pylint", "--fail-under=0"),
    ("pytest", "--suppress-tests-failed-exit-code"),
    ("golangci-lint run", "--issues-exit-code=0"),
    ("rspec", "--failure-exit-code=0"),
    ("jest", "--testFailureExitCode=0"),
    ("mocha", "--pass-on-failing-test-suite"),
    ("tslint", "--force"),
    ("ng lint", "--force"),
    ("mix credo", "--mute-exit-status"),
    ("mix dialyzer", "--ignore-exit-status"),
    ("mvn", "-fn --fail-never -Dmaven.test.failure.ignore -Dmaven.test.failure.ignore=true"),
];

const fn define_tool(name: &'static str, stack: Stack, role: Role) -> Tool {
    Tool { name, stack: Some(stack), role, dry_run_flags: "", write_flags: "", filter_flags: "" }
}

impl Tool {
    const fn with_dry_run_flags(self, dry_run_flags: &'static str) -> Self {
        Self { dry_run_flags, ..self }
    }

    const fn with_write_flags(self, write_flags: &'static str) -> Self {
        Self { write_flags, ..self }
    }

    const fn with_filter_flags(self, filter_flags: &'static str) -> Self {
        Self { filter_flags, ..self }
    }
}

const CARGO_FILTER_FLAGS: &str =
    "-p --package --manifest-path --test --doc --lib --bin --example --no-run --target --bench";

const TOOLS: &[Tool] = &[
    define_tool("cargo test", Cargo, Test).with_filter_flags(CARGO_FILTER_FLAGS),
    define_tool("cargo nextest", Cargo, Test).with_filter_flags(CARGO_FILTER_FLAGS),
    define_tool("cargo clippy", Cargo, Lint)
        .with_filter_flags("-p --package --manifest-path --target"),
    define_tool("cargo fmt", Cargo, Format).with_dry_run_flags("--check"),
    define_tool("rustfmt", Cargo, Format).with_dry_run_flags("--check"),
    define_tool("cargo check", Cargo, Typecheck).with_filter_flags(CARGO_FILTER_FLAGS),
    define_tool("vitest", Node, Test).with_write_flags("-u --update"),
    define_tool("jest", Node, Test).with_write_flags("-u"),
    define_tool("mocha", Node, Test),
    define_tool("ava", Node, Test).with_write_flags("-u"),
    define_tool("tap", Node, Test),
    define_tool("tape", Node, Test),
    define_tool("uvu", Node, Test),
    define_tool("borp", Node, Test),
    define_tool("jasmine", Node, Test),
    define_tool("karma start", Node, Test),
    define_tool("node --test", Node, Test),
    define_tool("bun test", Node, Test).with_write_flags("-u"),
    define_tool("vp test", Node, Test).with_write_flags("-u --update"),
    define_tool("vp check", Node, Lint),
    define_tool("vp lint", Node, Lint),
    define_tool("vp fmt", Node, Format).with_dry_run_flags("--check"),
    define_tool("ng test", Node, Test),
    define_tool("react-scripts test", Node, Test),
    define_tool("craco test", Node, Test),
    define_tool("playwright test", Node, Test).with_write_flags("-u"),
    define_tool("cypress run", Node, Test),
    define_tool("eslint", Node, Lint),
    define_tool("oxlint", Node, Lint),
    define_tool("xo", Node, Lint),
    define_tool("standard", Node, Lint),
    define_tool("tslint", Node, Lint),
    define_tool("stylelint", Node, Lint),
    define_tool("next lint", Node, Lint),
    define_tool("ng lint", Node, Lint),
    define_tool("vue-cli-service lint", Node, Lint).with_dry_run_flags("--no-fix"),
    define_tool("biome check", Node, Lint),
    define_tool("biome ci", Node, Lint),
    define_tool("biome lint", Node, Lint),
    define_tool("biome format", Node, Format),
    define_tool("prettier", Node, Format)
        .with_dry_run_flags("--check -c --list-different -l")
        .with_write_flags("-w"),
    define_tool("oxfmt", Node, Format).with_dry_run_flags("--check --list-different"),
    define_tool("dprint check", Node, Format),
    define_tool("tsc", Node, Typecheck),
    define_tool("tsgo", Node, Typecheck),
    define_tool("vue-tsc", Node, Typecheck),
    define_tool("svelte-check", Node, Typecheck),
    define_tool("astro check", Node, Typecheck),
    define_tool("nuxt typecheck", Node, Typecheck),
    define_tool("nuxi typecheck", Node, Typecheck),
    define_tool("flow check", Node, Typecheck),
    define_tool("deno test", Deno, Test).with_filter_flags("--filter"),
    define_tool("deno lint", Deno, Lint),
    define_tool("deno fmt", Deno, Format).with_dry_run_flags("--check"),
    define_tool("deno check", Deno, Typecheck),
    define_tool("pytest", Python, Test).with_filter_flags("-k --lf --collect-only"),
    define_tool("unittest", Python, Test),
    define_tool("manage.py test", Python, Test),
    define_tool("ruff format", Python, Format).with_dry_run_flags("--check --diff"),
    define_tool("ruff check", Python, Lint).with_filter_flags("--select"),
    define_tool("flake8", Python, Lint).with_filter_flags("--select"),
    define_tool("pylint", Python, Lint),
    define_tool("black", Python, Format).with_dry_run_flags("--check --diff"),
    define_tool("isort", Python, Format).with_dry_run_flags("--check --check-only -c --diff"),
    define_tool("mypy", Python, Typecheck),
    define_tool("pyright", Python, Typecheck).with_filter_flags("--verifytypes"),
    define_tool("basedpyright", Python, Typecheck),
    define_tool("pyrefly check", Python, Typecheck),
    define_tool("ty check", Python, Typecheck),
    define_tool("go test", Go, Test)
        .with_write_flags("-update")
        .with_filter_flags("-bench -fuzz -c"),
    define_tool("gotestsum", Go, Test),
    define_tool("golangci-lint run", Go, Lint),
    define_tool("staticcheck", Go, Lint),
    define_tool("go vet", Go, Lint),
    define_tool("gofmt", Go, Format).with_write_flags("-w"),
    define_tool("gofumpt", Go, Format).with_write_flags("-w"),
    define_tool("goimports", Go, Format).with_write_flags("-w"),
    define_tool("go build", Go, Typecheck),
    define_tool("rspec", Ruby, Test),
    define_tool("rails test", Ruby, Test),
    define_tool("rake test", Ruby, Test),
    define_tool("rubocop", Ruby, Lint).with_write_flags("-a -A -x"),
    define_tool("standardrb", Ruby, Lint),
    define_tool("srb tc", Ruby, Typecheck).with_write_flags("-a"),
    define_tool("steep check", Ruby, Typecheck),
    define_tool("phpunit", Php, Test).with_filter_flags("--filter --group"),
    define_tool("simple-phpunit", Php, Test),
    define_tool("pest", Php, Test).with_filter_flags("--filter --type-coverage"),
    define_tool("artisan test", Php, Test),
    define_tool("phpcs", Php, Lint),
    define_tool("php-cs-fixer", Php, Lint).with_dry_run_flags("--dry-run check"),
    define_tool("pint", Php, Lint).with_dry_run_flags("--test"),
    define_tool("phpstan", Php, Typecheck).with_write_flags("--generate-baseline -b"),
    define_tool("psalm", Php, Typecheck).with_write_flags("--alter --set-baseline"),
    define_tool("mvn", Maven, Test)
        .with_filter_flags("-DskipTests -Dmaven.test.skip -pl --projects"),
    define_tool("gradle", Gradle, Test),
    define_tool("dotnet test", Dotnet, Test),
    define_tool("dotnet format", Dotnet, Format).with_dry_run_flags("--verify-no-changes --check"),
    define_tool("dotnet csharpier", Dotnet, Format).with_dry_run_flags("check --check"),
    define_tool("dotnet build", Dotnet, Typecheck),
    define_tool("mix test", Mix, Test).with_filter_flags("--only"),
    define_tool("mix credo", Mix, Lint),
    define_tool("mix format", Mix, Format).with_dry_run_flags("--check-formatted"),
    define_tool("mix dialyzer", Mix, Typecheck).with_filter_flags("--plt"),
    define_tool("mix compile", Mix, Typecheck),
    define_tool("ctest", Cmake, Test),
    Tool { stack: None, ..define_tool("clang-format", Cmake, Format).with_write_flags("-i") },
    Tool { stack: None, ..define_tool("shellcheck", Cmake, Lint) },
    Tool { stack: None, ..define_tool("bats", Cmake, Test) },
];

/// Comma-separated commands that have a side effect regardless of their arguments.
const SIDE_EFFECT_COMMANDS: &[(SideEffect, &str)] = &[
    (
        SideEffect::ModifiesFiles,
        "go fmt,go get,go generate,go fix,go mod tidy,golangci-lint fmt,cargo fix,dprint fmt,phpcbf,autoflake,pyupgrade,\
         lint-staged,pre-commit,prek,sed -i,git add,git commit,git checkout,git reset,git clean,git stash",
    ),
    (
        SideEffect::WatchMode,
        "watch,cargo watch,watchexec,nodemon,entr,ptw,bacon,air,guard,cypress open,mix test.watch",
    ),
    (
        SideEffect::External,
        "docker,docker-compose,podman,sudo,git push,npm publish,cargo publish,twine,pip install,pip3 install",
    ),
];

/// The words after `name`, if `words` starts with the words of `name`.
fn strip_command_prefix<'w>(words: &'w [String], name: &str) -> Option<&'w [String]> {
    name.split(' ').try_fold(words, |rest, expected| {
        rest.split_first().filter(|(first, _)| *first == expected).map(|(_, tail)| tail)
    })
}

/// The tool that `words` runs, and its arguments.
pub fn identify_tool(words: &[String]) -> Option<(&'static Tool, &[String])> {
    TOOLS.iter().find_map(|tool| Some((tool, strip_command_prefix(words, tool.name)?)))
}

/// Whether `args` contains one of the space-separated `flags`, with any value but `false`.
pub fn has_flag(args: &[String], flags: &'static str) -> bool {
    args.iter().any(|arg| match arg.split_once('=') {
        Some((flag, value)) => value != "false" && NameSet(flags).contains(flag),
        None => NameSet(flags).contains(arg),
    })
}

/// The side effect of running `words`, determined without the project's configuration.
pub fn find_side_effect(words: &[String]) -> Option<SideEffect> {
    let unconditional = SIDE_EFFECT_COMMANDS.iter().find(|(_, names)| {
        names.split(',').any(|name| strip_command_prefix(words, name).is_some())
    });
    if let Some((side_effect, _)) = unconditional {
        return Some(*side_effect);
    }
    // Mocha's `--ui` selects a test interface; in other tools it starts an interactive UI.
    let is_interactive = has_flag(words, "--ui")
        && !words.iter().any(|word| {
            NameSet("bdd tdd qunit exports").contains(word.trim_start_matches("--ui="))
        });
    if is_interactive || has_flag(words, "--watch --watchAll --looponfail --continuous") {
        return Some(SideEffect::WatchMode);
    }
    if has_flag(words, WRITE_FLAGS) {
        return Some(SideEffect::ModifiesFiles);
    }
    let (tool, args) = identify_tool(words)?;
    if has_flag(args, tool.write_flags)
        || (!tool.dry_run_flags.is_empty() && !has_flag(args, tool.dry_run_flags))
    {
        return Some(SideEffect::ModifiesFiles);
    }
    let has_argument = |flags| args.iter().any(|arg| NameSet(flags).contains(arg));
    match tool.name {
        "tsc" | "vue-tsc" | "mocha" | "ava" | "vitest" | "vp test"
            if has_flag(args, "-w watch dev") =>
        {
            Some(SideEffect::WatchMode)
        }
        "vitest" if !has_argument("run --run --watch=false --no-watch") => {
            Some(SideEffect::WatchModeOnTty)
        }
        "react-scripts test" | "craco test" if !has_argument("--watchAll=false --watch=false") => {
            Some(SideEffect::WatchMode)
        }
        "ng test" if !has_argument("--watch=false --no-watch") => Some(SideEffect::WatchMode),
        "mvn" | "gradle"
            if args.iter().any(|goal| goal.ends_with(":apply") || goal.ends_with("Apply")) =>
        {
            Some(SideEffect::ModifiesFiles)
        }
        _ => None,
    }
}

impl Tool {
    /// `args` without those that make the tool exit 0 in spite of findings.
    pub fn remove_exit_zero_arguments(&self, mut args: &[String]) -> Vec<String> {
        let is_exit_zero = |argument: &str| {
            let mut rows = EXIT_ZERO_ARGUMENTS.iter();
            rows.any(|&(name, flags)| {
                (name == "*" || name == self.name) && NameSet(flags).contains(argument)
            })
        };
        let mut remaining = Vec::new();
        while let Some(argument) = args.split_off_first() {
            if args.first().is_some_and(|value| is_exit_zero(&format!("{argument}={value}"))) {
                args = &args[1..];
            } else if !is_exit_zero(argument) {
                remaining.push(argument.clone());
            }
        }
        remaining
    }

    /// Whether `args` restricts the tool to part of the project.
    pub fn has_filter_flag(&self, args: &[String]) -> bool {
        has_flag(args, self.filter_flags)
    }
}
