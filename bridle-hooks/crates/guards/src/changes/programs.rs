//! The files that file utilities, editors, archivers, downloaders and formatters write.

use bridle_shell::{Command, FindCommand, Input, MAX_PATH_BYTES, NameSet, Options, Word};

use super::{FileOperation, PathChange, create_changes};

/// Programs that take their output path as an option, with the names of those options.
const OUTPUT_OPTIONS: &[(NameSet, &str)] = &[
    (NameSet("sort shuf iconv pandoc cc gcc g++ clang clang++ rustc go gpg age"), "-o --output"),
    (NameSet("openssl"), "-out -keyout"),
    (NameSet("wget"), "-O --output-document -P --directory-prefix"),
    (NameSet("tsc"), "--outDir --outFile"),
];

/// Formatters, with the options that enable in-place rewriting. An empty list means always.
const FORMATTERS: &[(NameSet, &str)] = &[
    (NameSet("prettier biome gofmt goimports gofumpt shfmt"), "-w --write"),
    (NameSet("eslint stylelint markdownlint"), "--fix"),
    (NameSet("clang-format autopep8 yapf"), "-i --in-place"),
    (NameSet("rubocop"), "-a -A --autocorrect --autocorrect-all"),
    (NameSet("black isort rustfmt dos2unix unix2dos sponge mkfifo"), ""),
];

/// Lists the changes that `command` makes, or returns `None` for an unknown program.
pub(super) fn list_changes(command: &Command) -> Option<Vec<PathChange>> {
    let args = command.args();
    let parse_args = |value_options| Options::parse(args, value_options);
    let change_operands =
        |value_options, operation| create_changes(parse_args(value_options).operands, &operation);
    Some(match command.program() {
        "rm" | "grm" => {
            let options = parse_args("");
            let is_recursive = options.contains_abbreviated("-r -R --recursive");
            create_changes(
                options.operands,
                if is_recursive {
                    &FileOperation::RemovedRecursively
                } else {
                    &FileOperation::Removed
                },
            )
        }
        "rimraf" | "del-cli" | "trash" | "trash-put" => {
            change_operands("", FileOperation::RemovedRecursively)
        }
        "unlink" | "rmdir" | "shred" => change_operands("-n -s", FileOperation::Removed),
        "find" => {
            let find = FindCommand::parse(args);
            create_changes(
                &if find.deletes { find.to_globs() } else { Vec::new() },
                &FileOperation::RemovedRecursively,
            )
        }
        "mkdir" => change_operands("-m --mode", FileOperation::CreatedDirectory),
        "install" if parse_args("-m -o -g").contains("-d --directory") => {
            change_operands("-m -o -g", FileOperation::CreatedDirectory)
        }
        "mv" => list_copy_changes(&parse_args("-t --target-directory -S"), true),
        "rename" => {
            create_changes(parse_args("").operands.into_iter().skip(1), &FileOperation::Moved)
        }
        "cp" | "ln" | "install" => {
            list_copy_changes(&parse_args("-t --target-directory -S -m -o -g"), false)
        }
        "rsync" | "scp" => {
            list_rsync_changes(&parse_args("-e -f -i? -F -o? --exclude --include --filter --rsh"))
        }
        "tee" if parse_args("").contains("-a --append") => {
            change_operands("", FileOperation::Appended)
        }
        "tee" => change_operands("", FileOperation::Replaced { is_stdout: true }),
        "touch" => change_operands("-d -t -r", FileOperation::Appended),
        "truncate" => change_operands("-s --size -r", FileOperation::Edited),
        "dd" => {
            let parse_output = |word: &Word| Some(word.with_text(word.text.strip_prefix("of=")?));
            create_changes(
                &Vec::from_iter(args.iter().filter_map(parse_output)),
                &FileOperation::Edited,
            )
        }
        "sed" | "gsed" | "perl" | "ruby" => {
            let options = parse_args("-e -f --expression --file -i?");
            // BSD sed takes the backup suffix as a separate, usually empty, argument.
            let scripts = usize::from(options.get_operand(0).is_empty())
                + usize::from(!options.contains("-e -f --expression --file"));
            let files =
                options.contains("-i --in-place").then(|| options.get_operands_from(scripts))?;
            create_changes(files.iter().copied(), &FileOperation::Edited)
        }
        "awk" | "gawk" => {
            let options = parse_args("-F -v -f -i");
            options.get_values("-i").find(|library| library.text == "inplace")?;
            create_changes(
                options.get_operands_from(usize::from(!options.contains("-f"))).iter().copied(),
                &FileOperation::Edited,
            )
        }
        "yq" if parse_args("").contains("-i --inplace") => {
            create_changes(parse_args("").operands.pop(), &FileOperation::Edited)
        }
        "sd" => {
            create_changes(parse_args("-f -n").operands.into_iter().skip(2), &FileOperation::Edited)
        }
        "ed" | "ex" => change_operands("-c -p", FileOperation::Edited),
        "chmod" => list_chmod_changes(args),
        "chown" | "chgrp" => {
            create_changes(parse_args("").operands.into_iter().skip(1), &FileOperation::Written)
        }
        "patch" => list_patch_changes(command),
        "curl" => list_curl_changes(&parse_args("-o --output --output-dir -H -d -X -u -F -A -w")),
        "tar" | "gtar" | "bsdtar" => list_tar_changes(args),
        "unzip" if !parse_args("-d -x").contains("-l -p -c -t -v -Z") => {
            create_directory_change(parse_args("-d").get_value("-d"))
        }
        "zip" => create_changes(
            parse_args("-x -i").operands.into_iter().take(1),
            &FileOperation::Written,
        ),
        "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" => (!parse_args("")
            .contains("-c --stdout -l --list -t --test"))
        .then(|| change_operands("-S", FileOperation::Written))?,
        "ruff" if parse_args("").get_operand(0) == "format" || parse_args("").contains("--fix") => {
            list_formatter_changes(args, 1)
        }
        "ssh-keygen" if parse_args("-t -f -C -N").contains("-t") => {
            create_changes(parse_args("-f -C -N").get_value("-f"), &FileOperation::Written)
        }
        program => return list_table_changes(program, args),
    })
}

fn list_table_changes(program: &str, args: &[Word]) -> Option<Vec<PathChange>> {
    let find_row =
        |table: &'static [(NameSet, &str)]| table.iter().find(|(names, _)| names.contains(program));
    if let Some(&(_, outputs)) = find_row(OUTPUT_OPTIONS) {
        return Some(create_changes(
            Options::parse(args, outputs).get_values(outputs),
            &FileOperation::Written,
        ));
    }
    let &(_, rewrites) = find_row(FORMATTERS)?;
    let subcommands = usize::from(program == "biome");
    (rewrites.is_empty() || Options::parse(args, "").contains(rewrites))
        .then(|| list_formatter_changes(args, subcommands))
}

fn list_formatter_changes(args: &[Word], subcommands: usize) -> Vec<PathChange> {
    const VALUE_OPTIONS: &str = "--config --ignore-path --ignore-pattern --ext --parser --plugin --rule \
        --max-warnings --log-level --line-length --edition --profile --select --ignore --exclude";
    let options = Options::parse(args, VALUE_OPTIONS);
    let is_read_only = options.contains("--check --check-only --diff");
    let is_file = |word: &&Word| !is_read_only && word.text.parse::<u32>().is_err();
    create_changes(
        options.operands.into_iter().skip(subcommands).filter(is_file),
        &FileOperation::Written,
    )
}

/// Lists the changes of `cp`, or of `mv` if `is_move`.
pub(super) fn list_copy_changes(options: &Options, is_move: bool) -> Vec<PathChange> {
    let directory = options.get_value("-t --target-directory");
    let current_dir = Word::from_literal(".");
    let (target, sources) = match (directory, options.operands.split_last()) {
        (Some(directory), _) => (directory, options.operands.as_slice()),
        // As in `ln -s ../shared`.
        (None, Some((_, []))) => (&current_dir, options.operands.as_slice()),
        (None, Some((&target, sources))) => (target, sources),
        (None, None) => return Vec::new(),
    };
    let is_directory = directory.is_some()
        || sources.len() > 1
        || target.text.ends_with('/')
        || matches!(target.file_name(), "." | "..");
    let mut changes = if is_move {
        create_changes(sources.iter().copied(), &FileOperation::Moved)
    } else {
        Vec::new()
    };
    // `target` is copied for each source, so sources above the limit become one change to it.
    let max_sources = 64 * MAX_PATH_BYTES / (target.text.len() + size_of::<PathChange>());
    for &source in sources.iter().take(max_sources) {
        let file =
            if is_directory { join_file_name(target, source.file_name()) } else { target.clone() };
        changes.push(PathChange {
            file,
            operation: FileOperation::CopiedFrom(Box::new(source.clone())),
        });
    }
    changes.extend(create_changes(
        (sources.len() > max_sources).then_some(target),
        &FileOperation::Written,
    ));
    changes
}

fn join_file_name(directory: &Word, name: &str) -> Word {
    directory.with_text([directory.text.trim_end_matches('/'), name].join("/"))
}

fn create_directory_change(directory: Option<&Word>) -> Vec<PathChange> {
    create_changes([directory.unwrap_or(&Word::from_literal("."))], &FileOperation::Written)
}

fn list_rsync_changes(options: &Options) -> Vec<PathChange> {
    let is_local = |word: &&Word| !word.text.split('/').next().unwrap_or_default().contains(':');
    let copies = options.operands.len() > 1 && !options.contains("-n --dry-run");
    create_changes(
        options.operands.last().copied().filter(is_local).filter(|_| copies),
        &FileOperation::Written,
    )
}

fn list_curl_changes(options: &Options) -> Vec<PathChange> {
    let outputs = options.get_values("-o --output").cloned();
    let by_remote_name = options.contains("-O --remote-name");
    let remote_names = options.operands.iter().filter(|_| by_remote_name);
    let files = outputs.chain(remote_names.map(|url| url.with_text(url.file_name())));
    match options.get_value("--output-dir") {
        Some(directory) => create_directory_change(Some(directory)),
        None => files.map(|file| PathChange { file, operation: FileOperation::Written }).collect(),
    }
}

fn list_tar_changes(args: &[Word]) -> Vec<PathChange> {
    // The first option cluster of tar needs no leading dash.
    let mut args = args.to_vec();
    if let Some(first) = args.first_mut().filter(|first| !first.text.starts_with('-')) {
        first.text.insert(0, '-');
    }
    let options = Options::parse(&args, "-f -C -T -X --file --directory --exclude");
    if options.contains("-x --extract") && !options.contains("-O --to-stdout") {
        return create_directory_change(options.get_value("-C --directory"));
    }
    let writes = options.contains("-c -r -u --create --append");
    create_changes(options.get_value("-f --file").filter(|_| writes), &FileOperation::Written)
}

fn list_patch_changes(command: &Command) -> Vec<PathChange> {
    let options = Options::parse(command.args(), "-p -i -o -d -r --input --output --directory");
    match options.get_value("-o --output").or(options.operands.first().copied()) {
        _ if options.contains("--dry-run") => Vec::new(),
        Some(file) => create_changes([file], &FileOperation::Written),
        None if options.contains("-d --directory") => {
            create_directory_change(options.get_value("-d --directory"))
        }
        None => list_diff_changes(command),
    }
}

/// Lists the files in the diff that `command` reads from a here-document.
pub(super) fn list_diff_changes(command: &Command) -> Vec<PathChange> {
    let Input::Heredoc(diff) = &command.input else { return Vec::new() };
    let files = diff.text.lines().filter_map(|line| line.strip_prefix("+++ ")?.split('\t').next());
    let to_path = |name: &str| Word::from_literal(name.strip_prefix("b/").unwrap_or(name));
    files
        .map(|name| PathChange { file: to_path(name), operation: FileOperation::Written })
        .collect()
}

fn list_chmod_changes(args: &[Word]) -> Vec<PathChange> {
    let is_option =
        |word: &&Word| word.text.starts_with("--") || NameSet("-R -v -f -c").contains(&word.text);
    let mut words = args.iter().filter(|word| !is_option(word));
    let mode = words.next().map_or("", Word::as_ref);
    let clears_executable = match u32::from_str_radix(mode, 8) {
        Ok(bits) => bits & 0o100 == 0,
        Err(_) => mode.split(',').any(|clause| {
            let (classes, permissions) = clause.split_at(clause.find(['-', '+', '=']).unwrap_or(0));
            let affects_owner = classes.is_empty() || classes.contains(['u', 'a']);
            affects_owner
                && permissions.starts_with(if permissions.contains('x') { '-' } else { '=' })
        }),
    };
    create_changes(
        words,
        if clears_executable { &FileOperation::MadeNonExecutable } else { &FileOperation::Written },
    )
}
