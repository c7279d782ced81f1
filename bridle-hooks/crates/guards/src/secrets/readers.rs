//! Classifies programs by whether they print the files that they read.

use bridle_core::secret::{ENCRYPTED_PARTS, is_secret, may_contain_credentials};
use bridle_shell::{Command, InlineCode, NameSet, Options, Word};

use super::{inline, masks};
use crate::git::GitCommand;

/// Programs that print all or part of their operands' contents, possibly encoded.
const PRINTERS: NameSet = NameSet(
    "cat gcat ccat lolcat tac nl head ghead tail gtail less more most view vi vim nvim nano emacs \
     ex ed uniq shuf rev paste join comm column fold fmt pr expand unexpand strings od xxd \
     hexdump hd base64 base32 basenc uuencode diff3 sdiff colordiff delta difft zcat zless bzcat \
     xzcat zstdcat pv glow type Get-Content vimdiff icdiff wdiff",
);

/// Programs that use, move or summarize a file or their input, and do not print it.
const NON_PRINTERS: NameSet = NameSet(
    ". source export eval read mapfile readarray declare local typeset unset set echo printf : \
     true false test [ [[ cd pushd exit return break continue ls eza exa tree stat file du wc \
     find fd which realpath readlink dirname basename touch mkdir rm rmdir unlink shred trash mv \
     ln install rsync chmod chown chgrp chattr lsattr getfacl setfacl xattr truncate sponge \
     dos2unix unix2dos cmp cksum md5 md5sum shasum sha1sum sha256sum sha512sum b2sum tar gtar \
     bsdtar zip unzip 7z gzip gunzip bzip2 xz zstd pbcopy xclip xsel wl-copy clip code open \
     xdg-open ssh sftp ssh-add ssh-keygen ssh-copy-id keytool security certbot mkcert direnv git \
     gh glab kubectl helm docker-compose aws az gcloud vercel netlify fly flyctl heroku wrangler \
     psql mysql bridle",
);

pub(super) const GREP_PROGRAMS: NameSet = NameSet("grep egrep fgrep rgrep zgrep ggrep ugrep");

/// Parses the options of `command`, if it is a search program.
pub(super) fn parse_search_options(command: &Command) -> Option<Options<'_>> {
    let value_options = match command.program() {
        "rg" => {
            "-e -f -A -B -C -d -E -m -g -t -T -r -M -j --regexp --file --glob --iglob --type \
             --type-not --type-add --replace --after-context --before-context --context --color \
             --colors --encoding --engine --ignore-file --max-columns --max-count --max-depth \
             --maxdepth --max-filesize --pre --pre-glob --sort --sortr --threads"
        }
        "ag" | "ack" => {
            "-A -B -C -G -m -p --match --depth --file-search-regex --ignore --ignore-dir \
             --ignore-file --max-count --type"
        }
        program if GREP_PROGRAMS.contains(program) => {
            "-e -f -A -B -C -m -d -D --regexp --file --include --exclude --exclude-dir \
             --exclude-from --after-context --before-context --context --max-count --directories \
             --binary-files --label"
        }
        _ => return None,
    };
    Some(Options::parse(command.args(), value_options))
}

/// Lists the operands of an unknown program that name a secret file. The value of an option such as
/// `--env-file` or `-i` is assumed to be loaded, not printed, and is excluded.
pub(super) fn list_secret_operands(command: &Command) -> Vec<Word> {
    let takes_value = |word: &Word| {
        word.text.starts_with("--") && word.text.len() > 2 && !word.text.contains('=')
            || NameSet("-c -e -f -i -k -o -key").contains(&word.text)
    };
    let operands = command.words.windows(2).filter(|pair| {
        let text = &pair[1].text;
        !text.starts_with('-')
            && (is_secret(text) || may_contain_credentials(text))
            && !takes_value(&pair[0])
    });
    operands.map(|pair| pair[1].clone()).collect()
}

/// The files that a command prints. An empty list means standard input. `None` means that it prints
/// no contents, or only a count, a checksum or variable names.
pub(super) type PrintedFiles = Option<Vec<Word>>;

fn to_printed_files(files: &[&Word]) -> PrintedFiles {
    Some(files.iter().map(|&file| file.clone()).collect())
}

fn to_printed_files_unless(is_masked: bool, files: &[&Word]) -> PrintedFiles {
    if is_masked { None } else { to_printed_files(files) }
}

pub(super) fn list_printed_files(command: &Command) -> PrintedFiles {
    classify_command(command).flatten()
}

/// Returns the files that `command` prints, or `None` if its program is unknown.
pub(super) fn classify_command(command: &Command) -> Option<PrintedFiles> {
    if let Some(options) = parse_search_options(command) {
        let quiet_options = match command.program() {
            "rg" => "--files --files-without-match --count-matches",
            "ag" | "ack" => "-g -L --files-without-matches",
            _ => "-L --files-without-match",
        };
        return Some(classify_search(&options, quiet_options));
    }
    let args = command.args();
    let parse_args = |value_options| Options::parse(args, value_options);
    let print_operands_unless = |quiet_options| {
        to_printed_files_unless(parse_args("").contains(quiet_options), &parse_args("").operands)
    };
    Some(match command.program() {
        "" | "tee" | "tr" | "envsubst" | "col" | "ts" => to_printed_files(&[]),
        "dos2unix" | "sponge" if args.is_empty() => to_printed_files(&[]),
        "sed" | "gsed" => classify_sed(&parse_args("-e -f --expression --file -i?")),
        "awk" | "gawk" | "mawk" | "nawk" => classify_awk(&parse_args("-F -v -f -i")),
        "cut" => classify_cut(&parse_args("-d -f -c -b --delimiter --fields")),
        "sort" => print_operands_unless("-o -c --output --check"),
        "diff" => print_operands_unless("-q --brief"),
        "xargs" => to_printed_files(&Vec::from_iter(parse_args("-a").get_value("-a"))),
        "iconv" => {
            let options = parse_args("-f -t -o --from-code --to-code --output");
            to_printed_files_unless(options.contains("-o --output"), &options.operands)
        }
        "bat" | "batcat" | "pygmentize" | "highlight" => to_printed_files(
            &parse_args("-l -S -O --language --syntax --style --theme --paging --color").operands,
        ),
        "jq" | "yq" => {
            let options = parse_args("-p -o --arg --argjson");
            to_printed_files(
                options.get_operands_from(1 + options.get_values("--arg --argjson").count()),
            )
        }
        "perl" | "ruby" if parse_args("-e -i?").contains("-n -p") => {
            let options = parse_args("-e -i?");
            let is_masked = options
                .get_value("-e")
                .is_some_and(|script| masks::is_masking_sed_script(&script.text));
            to_printed_files_unless(is_masked || options.contains("-i"), &options.operands)
        }
        "dd" => classify_dd(args),
        "curl" | "http" => Some(args.iter().filter_map(parse_curl_file).collect())
            .filter(|it: &Vec<_>| !it.is_empty()),
        "cp" | "scp" | "docker" | "podman" => classify_copy(command),
        "gzip" | "bzip2" | "xz" if parse_args("").contains("-c --stdout") => {
            to_printed_files(&parse_args("").operands)
        }
        "tar" | "gtar" | "bsdtar" if parse_args("-f").contains("-O --to-stdout") => {
            to_printed_files(&parse_args("-f --file --exclude").operands)
        }
        "unzip" if parse_args("").contains("-p -c") => {
            to_printed_files(parse_args("-x").get_operands_from(1))
        }
        "dotenv" | "dotenvx" => classify_dotenv(&parse_args("-f --file")),
        "openssl" => classify_openssl(args),
        "gpg" | "gpg2" | "age" | "sops" | "ansible-vault" => {
            classify_decryption(&parse_args("-o --output"))
        }
        python if python.starts_with("python") && parse_args("-c -m").contains("-m") => {
            let options = parse_args("-m -f --file");
            match options.get_value("-m")?.text.as_str() {
                "json.tool" | "base64" => to_printed_files(&options.operands),
                module => classify_dotenv(&options).filter(|_| module == "dotenv"),
            }
        }
        program if PRINTERS.contains(program) => to_printed_files(&parse_args("").operands),
        program => match GitCommand::parse(command) {
            Some(git) => classify_git(&git),
            None if InlineCode::from_command(command).is_some() => {
                inline::list_printed_files(command)
            }
            None => return NON_PRINTERS.contains(program).then_some(None),
        },
    })
}

fn classify_search(options: &Options, extra_quiet_options: &'static str) -> PrintedFiles {
    let has_pattern = options.contains("-e -f --regexp --file --match");
    let pattern = options.get_value("-e --regexp").map_or(options.get_operand(0), Word::as_ref);
    let only_names = options.contains("-o --only-matching") && masks::matches_only_names(pattern);
    let quiet = "-q -c -l --quiet --silent --count --files-with-matches";
    if only_names || options.contains(quiet) || options.contains(extra_quiet_options) {
        return None;
    }
    let included = options
        .get_values("--include -g --glob --iglob")
        .filter(|glob| !glob.text.starts_with('!'));
    let included = included.map(|glob| glob.clone().with_glob(true));
    let files =
        options.get_operands_from(usize::from(!has_pattern)).iter().map(|&file| file.clone());
    Some(files.chain(included).collect())
}

fn classify_sed(options: &Options) -> PrintedFiles {
    let has_script = options.contains("-e -f --expression --file");
    let first = options.operands.iter().copied().take(usize::from(!has_script));
    let is_masked = options
        .get_values("-e --expression")
        .chain(first)
        .any(|it| masks::is_masking_sed_script(&it.text));
    to_printed_files_unless(
        is_masked || options.contains("-i --in-place"),
        options.get_operands_from(usize::from(!has_script)),
    )
}

fn classify_awk(options: &Options) -> PrintedFiles {
    let separator = options.get_value("-F").map_or("", Word::as_ref);
    let is_masked =
        !options.contains("-f") && masks::is_masking_awk_program(options.get_operand(0), separator);
    to_printed_files_unless(
        is_masked || options.contains("-i"),
        options.get_operands_from(usize::from(!options.contains("-f"))),
    )
}

fn classify_cut(options: &Options) -> PrintedFiles {
    let has_value = |names, text: &str| options.get_value(names).is_some_and(|it| it.text == text);
    // `grep` prefixes each line with a file name or line number and a colon.
    let before_value = has_value("-d --delimiter", "=")
        || has_value("-d --delimiter", ":") && options.operands.is_empty();
    to_printed_files_unless(before_value && has_value("-f --fields", "1"), &options.operands)
}

fn classify_dd(args: &[Word]) -> PrintedFiles {
    let is_file_output = |arg: &Word| arg.text.starts_with("of=") && !arg.text.contains("/dev/std");
    let parse_input = |word: &Word| Some(word.with_text(word.text.strip_prefix("if=")?));
    (!args.iter().any(is_file_output)).then(|| args.iter().filter_map(parse_input).collect())
}

/// Returns the file that a `curl` argument fetches or uploads, as in `-F file=@name`.
fn parse_curl_file(arg: &Word) -> Option<Word> {
    let parse_upload = || match arg.text.split_once('@')? {
        (field, name) if field.is_empty() || field.ends_with('=') => Some(name),
        _ => None,
    };
    Some(Word::from_literal(arg.text.strip_prefix("file://").or_else(parse_upload)?))
}

fn classify_copy(command: &Command) -> PrintedFiles {
    let (target, sources) = command.args().split_last()?;
    let is_printed = match command.program() {
        "cp" | "scp" => NameSet("/dev/stdout /dev/stderr /dev/tty").contains(&target.text),
        _ => {
            target.text == "-" && sources.first().is_some_and(|subcommand| subcommand.text == "cp")
        }
    };
    is_printed.then(|| sources.iter().map(strip_location_prefix).collect())
}

/// Returns the `file` part of `host:file` or `revision:file`.
fn strip_location_prefix(word: &Word) -> Word {
    word.with_text(word.text.rsplit(':').next().unwrap_or_default())
}

fn classify_dotenv(options: &Options) -> PrintedFiles {
    let file =
        options.get_value("-f --file").cloned().unwrap_or_else(|| Word::from_literal(".env"));
    NameSet("list get").contains(options.get_operand(0)).then(|| vec![file])
}

fn classify_openssl(args: &[Word]) -> PrintedFiles {
    let options = Options::parse(args, "-in -out -passin -inform -outform");
    let has_flag = |flags| args.iter().any(|arg| NameSet(flags).contains(&arg.text));
    let converts = NameSet("rsa pkey ec dsa pkcs8 pkcs12 base64 enc asn1parse")
        .contains(options.get_operand(0));
    let is_masked =
        has_flag("-out -pubout -pubin -nokeys") || has_flag("-noout") && !has_flag("-text");
    to_printed_files_unless(!converts || is_masked, &Vec::from_iter(options.get_value("-in")))
}

/// Decrypting `name.gpg` to standard output counts as printing `name`.
fn classify_decryption(options: &Options) -> PrintedFiles {
    let decrypts = options.contains("-d --decrypt") || options.get_operand(0) == "view";
    let is_printed = decrypts && !options.contains("-o --output --in-place");
    let file = options.operands.last().filter(|_| is_printed)?;
    let parts: Vec<&str> =
        file.text.split('.').filter(|part| !NameSet(ENCRYPTED_PARTS).contains(part)).collect();
    Some(vec![file.with_text(parts.join("."))])
}

fn classify_git(git: &GitCommand) -> PrintedFiles {
    let options = &git.options;
    if git.is_subcommand("grep") {
        return classify_search(options, "-L --name-only");
    }
    let is_summary = || {
        options.contains("--stat --numstat --shortstat --name-only --name-status --quiet -s -e -t")
    };
    let prints_contents = git.is_subcommand("log show diff") && options.contains("-p -u --patch")
        || git.is_subcommand("show diff blame cat-file") && !is_summary();
    // `:!path` excludes a file.
    let is_included = |word: &&Word| ![":!", ":^", ":("].iter().any(|it| word.text.starts_with(it));
    prints_contents.then(|| {
        options.operands.iter().copied().filter(is_included).map(strip_location_prefix).collect()
    })
}
