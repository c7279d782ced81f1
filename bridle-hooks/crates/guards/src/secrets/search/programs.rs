//! The [`Search`] that a `grep`, `rg`, `ag`, `ack` or `git grep` command runs.

use bridle_core::secret::{is_secret, may_contain_credentials};
use bridle_shell::{Command, FindCommand, Input, Options, Word};

use super::dialect::{Dialect, translate_pattern};
use super::{LinePattern, RIPGREP_IGNORE_FILES, Search};
use crate::git::GitCommand;
use crate::secrets::readers::{self, GREP_PROGRAMS};
use crate::{GuardContext, PathLookup};

/// Further searches in one command line are checked only by their file name arguments.
const MAX_SEARCHES: usize = 256;

/// Lists the searches in `commands` that can read a secret file, each with its command's index.
pub fn list_searches(commands: &[Command], context: &GuardContext) -> Vec<(usize, Search)> {
    let mut last_find = None;
    let searches = commands.iter().enumerate().filter_map(|(index, command)| {
        let search = match command.program() {
            "find" => {
                last_find = Some(command);
                None
            }
            "git" => describe_git_grep(command),
            _ => describe_search(command, last_find, context),
        };
        Some((index, search?))
    });
    searches.take(MAX_SEARCHES).collect()
}

fn describe_search(
    command: &Command,
    last_find: Option<&Command>,
    context: &GuardContext,
) -> Option<Search> {
    let options = readers::parse_search_options(command)?;
    readers::list_printed_files(command).filter(|_| !command.is_remote)?;
    let is_grep = GREP_PROGRAMS.contains(command.program());
    let (patterns, operands) = split_patterns(&options)?;
    let mut search = match command.program() {
        "rg" => describe_ripgrep(&options),
        "ag" | "ack" => describe_ag_or_ack(command.program(), &options),
        _ => describe_grep(command.program(), &options),
    };
    search.directory = command.dir.as_deref().unwrap_or(&context.project.cwd).to_owned();
    search.pattern = build_pattern(command.program(), &options, &patterns);

    let is_recursive = search.max_depth != Some(0);
    let current = Word::from_literal(".");
    let mut roots = operands.to_vec();
    if roots.is_empty() && is_recursive && (is_grep || command.input == Input::Inherited) {
        roots.push(&current);
    }
    let find = last_find.map(|find| FindCommand::parse(find.args()));
    let found = find.as_ref().map(FindCommand::to_globs).unwrap_or_default();
    let is_found = |root: &&Word| found.iter().any(|word| word.text == root.text);
    if let Some(find) = find.filter(|_| roots.iter().any(is_found)) {
        roots.retain(|root| !is_found(root));
        roots.extend(find.starts.iter().chain(find.starts.is_empty().then_some(&current)));
        if !(find.selects_directories && is_recursive) {
            let Search { directory, pattern, skips_binary, .. } = search;
            search = Search { directory, pattern, skips_binary, ..describe_find(&find) };
        }
    } else if !is_recursive && !roots.iter().any(|root| may_be_secret(command, root, context)) {
        return None;
    }
    search.roots = roots.iter().filter_map(|root| PathLookup::from_word(command, root)).collect();
    search.has_unknown_roots = search.roots.len() < roots.len();
    (!search.roots.is_empty()).then_some(search)
}

fn may_be_secret(command: &Command, file: &Word, context: &GuardContext) -> bool {
    let mut paths = context
        .get_resolved_paths(command, file)
        .iter()
        .filter_map(|resolved| resolved.canonical.to_str());
    file.is_glob || paths.any(|path| is_secret(path) || may_contain_credentials(path))
}

/// Returns the patterns and the file operands, or `None` if there is no pattern.
fn split_patterns<'a>(options: &'a Options<'a>) -> Option<(Vec<&'a Word>, &'a [&'a Word])> {
    if options.contains("-e -f --regexp --file --match") {
        return Some((options.get_values("-e --regexp --match").collect(), &options.operands[..]));
    }
    let (pattern, operands) = options.operands.split_first()?;
    Some((vec![*pattern], operands))
}

fn build_pattern(program: &str, options: &Options, patterns: &[&Word]) -> Option<LinePattern> {
    let is_posix = !matches!(program, "rg" | "ag" | "ack");
    let is_inverted = options.contains_abbreviated("-v --invert-match");
    let is_multiline = match program {
        "rg" => options.contains("-U --multiline --null-data"),
        "ag" => !is_inverted,
        _ => program != "git" && options.contains("-z --null-data"),
    };
    if options.contains("-f --file --passthru --passthrough --not --fuzzy --bool")
        || patterns.iter().any(|pattern| !pattern.is_known)
    {
        return None;
    }
    let dialect =
        if program == "fgrep" || options.contains_abbreviated("-F -Q --fixed-strings --literal") {
            Dialect::Literal
        } else if !is_posix || options.contains_abbreviated("-P --perl-regexp") {
            Dialect::Perl
        } else if matches!(program, "egrep" | "ugrep")
            || options.contains_abbreviated("-E --extended-regexp")
        {
            Dialect::Extended
        } else {
            Dialect::Basic
        };
    let lines = patterns.iter().flat_map(|pattern| pattern.text.split('\n'));
    let branches = lines.map(|line| Some(format!("(?:{})", translate_pattern(line, dialect)?)));
    let regex = branches.collect::<Option<Vec<_>>>()?.join("|");
    let has_smart_case = program == "ag" && !options.contains("-s --case-sensitive")
        || !is_posix && options.contains("-S --smart-case");
    // An escape such as `\S` does not count as an upper-case letter.
    let has_upper_case =
        regex.as_bytes().windows(2).any(|pair| pair[0] != b'\\' && pair[1].is_ascii_uppercase());
    let ignores_case =
        options.contains_abbreviated("-i -y --ignore-case") || has_smart_case && !has_upper_case;
    let regex = if options.contains("-x --line-regexp") {
        format!("^(?:{regex})$")
    } else if options.contains("-w --word-regexp") {
        format!(r"\b{{start-half}}(?:{regex})\b{{end-half}}")
    } else {
        regex
    };
    Some(LinePattern { regex, ignores_case, is_multiline, is_inverted })
}

fn parse_depth(options: &Options, names: &'static str) -> Option<usize> {
    options.get_value(names)?.text.parse().ok()
}

/// Ignore files are not applied: Claude Code's `grep` shell function skips ignored files, but it
/// falls back to the system's `grep` for some options, and other clients do not define it.
fn describe_grep(program: &str, options: &Options) -> Search {
    let dereferences = options.contains_abbreviated("-R --dereference-recursive");
    let is_recursive = dereferences
        || program == "rgrep"
        || options.contains_abbreviated("-r --recursive")
        || options
            .get_value("-d --directories")
            .is_some_and(|action| action.text.starts_with("rec"));
    // The last matching filter wins. The default is to include, unless the first is `--include`.
    let filters: Vec<_> = options.get_entries("--include --exclude").collect();
    let starts_with_include = filters.first().is_some_and(|&(name, _)| name == "--include");
    let mut globs = Vec::from_iter((!starts_with_include).then(|| "*".to_owned()));
    globs.extend(filters.iter().map(|&(name, glob)| match name {
        "--include" if !glob.is_known => "*".to_owned(),
        "--include" => glob.file_name().to_owned(),
        _ => format!("!{}", glob.text),
    }));
    // Those filters apply to files only.
    globs.push("*/".to_owned());
    let directories = options.get_values("--exclude-dir");
    globs.extend(directories.map(|glob| format!("!{}/", glob.text.trim_end_matches('/'))));
    Search {
        globs,
        skips_binary: !options.contains("-a --text --binary-files -z --null-data"),
        follows_symlinks: dereferences,
        max_depth: (!is_recursive).then_some(0),
        ..Search::default()
    }
}

fn describe_ripgrep(options: &Options) -> Search {
    let level = options.count_flag(b'u', "--unrestricted");
    let ignores_nothing =
        level > 0 || options.contains("--no-ignore --no-ignore-dot --no-ignore-parent");
    let to_glob = |glob: &Word| if glob.is_known { glob.text.to_string() } else { "*".to_owned() };
    let to_type = |(name, file_type): (&str, &Word)| match name {
        "-T" | "--type-not" => format!("!{}", file_type.text),
        _ => file_type.text.to_string(),
    };
    Search {
        globs: options.get_values("-g --glob --iglob").map(to_glob).collect(),
        globs_ignore_case: options.contains("--iglob --glob-case-insensitive"),
        types: options.get_entries("-t --type -T --type-not").map(to_type).collect(),
        ignore_files: if ignores_nothing {
            &[]
        } else if options.contains("--no-ignore-vcs --no-ignore-global --no-ignore-exclude") {
            &[".rgignore", ".ignore"]
        } else {
            RIPGREP_IGNORE_FILES
        },
        skips_hidden: level < 2 && !options.contains("-. --hidden"),
        skips_binary: !options.contains("-a --text --null-data"),
        follows_symlinks: options.contains("-L --follow"),
        max_depth: parse_depth(options, "-d --max-depth --maxdepth"),
        ..Search::default()
    }
}

/// `ack` reads hidden and ignored files, as `ag -u` does.
fn describe_ag_or_ack(program: &str, options: &Options) -> Search {
    let is_unrestricted = program == "ack" || options.contains("-u --unrestricted");
    let ignores_nothing =
        is_unrestricted || options.contains("-U -a -t --skip-vcs-ignores --all-types --all-text");
    let excluded = options
        .get_values("--ignore --ignore-dir")
        .filter(|_| program == "ack" || !is_unrestricted);
    Search {
        globs: excluded.map(|glob| format!("!{}", glob.text)).collect(),
        ignore_files: if ignores_nothing { &[] } else { &[".ignore", ".gitignore"] },
        skips_hidden: !is_unrestricted && !options.contains("--hidden"),
        skips_binary: true,
        follows_symlinks: options.contains("--follow"),
        max_depth: options.contains("-n --no-recurse --norecurse").then_some(1),
        ..Search::default()
    }
}

/// Describes the files that `find` outputs. Only its name and depth tests are applied.
fn describe_find(find: &FindCommand) -> Search {
    let to_glob = |pattern: &Word| {
        let prefixes = [("./", "/"), ("*/", "**/")];
        let (head, text) = (prefixes.into_iter())
            .find_map(|(prefix, head)| Some((head, pattern.text.strip_prefix(prefix)?)))
            .unwrap_or(("", &pattern.text));
        let (text, tail) = text.strip_suffix("/*").map_or((text, ""), |rest| (rest, "/**"));
        format!("{head}{text}{tail}")
    };
    // In `-path`, a `*` also matches `/`, which a glob cannot express.
    let is_exact = |name: &&Word| {
        name.is_known && (!name.text.contains('/') || !name.text.trim_matches('*').contains('*'))
    };
    let mut globs: Vec<String> = find.names.iter().copied().map(to_glob).collect();
    if globs.is_empty() || !find.names.iter().all(is_exact) {
        globs = vec!["*".to_owned()];
    }
    let to_exclusion = |name: &&Word| format!("!{}", to_glob(name));
    globs.extend(find.excluded_names.iter().map(to_exclusion));
    // Only `-prune` stops `find` from entering a directory.
    globs.push("*/".to_owned());
    globs.extend(find.pruned_names.iter().map(to_exclusion));
    Search {
        globs,
        globs_ignore_case: find.ignores_case,
        // The search program follows a symlink that is passed as an operand.
        follows_symlinks: true,
        max_depth: find.max_depth,
        ..Search::default()
    }
}

/// The files of a revision or of the index are approximated by those of the working tree.
fn describe_git_grep(command: &Command) -> Option<Search> {
    if command.is_remote || !command.args().iter().any(|arg| arg.text == "grep") {
        return None;
    }
    let git = GitCommand::parse(command).filter(|git| git.is_subcommand("grep"))?;
    readers::list_printed_files(command)?;
    let (options, directory) = (&git.options, git.resolve_directory()?);
    let (patterns, operands) = split_patterns(options)?;
    let pattern_count = options.operands.len() - operands.len();
    let revision_count =
        options.separator_index.map_or(0, |count| count.saturating_sub(pattern_count));
    let pathspecs = &operands[revision_count..];

    let has_no_index = git.has_option("--no-index");
    let mut listing = vec!["ls-files", "-z", "--cached"];
    if has_no_index || git.has_option("--untracked") {
        listing.push("--others");
        let excludes = git.has_option("--exclude-standard") || !has_no_index;
        listing.extend(
            (excludes && !git.has_option("--no-exclude-standard")).then_some("--exclude-standard"),
        );
    } else if git.has_option("--recurse-submodules") {
        listing.push("--recurse-submodules");
    }
    listing.push("--");
    // Without `--`, an operand may be a revision, which does not restrict the paths.
    let is_pathspec = |word: &&Word| {
        word.is_known && (options.separator_index.is_some() || !is_revision_name(&word.text))
    };
    listing.extend(pathspecs.iter().copied().filter(is_pathspec).map(|word| word.text.as_str()));
    Some(Search {
        roots: vec![PathLookup { path: directory.clone(), is_glob: false }],
        has_unknown_roots: revision_count > 0
            || git.has_option("--cached")
            || !operands.iter().all(is_pathspec),
        directory,
        git_listing: listing.into_iter().map(str::to_owned).collect(),
        skips_binary: !options.contains("-a --text"),
        pattern: build_pattern("git", options, &patterns),
        ..Search::default()
    })
}

fn is_revision_name(text: &str) -> bool {
    ["HEAD", "origin/", "@"].iter().any(|prefix| text.starts_with(prefix))
        || matches!(text, "main" | "master")
        || text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
