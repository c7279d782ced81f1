//! Predicts the output of commands, where the command line determines it.
//!
//! This resolves `$(pwd)`, `echo ... | sh`, `find ... | xargs` and a script that is written and
//! then run. File listings are represented as globs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Channel, Command, FindCommand, Input, NameSet, Options, Output, ShellContext, Word};

pub struct OutputTracker<'a> {
    context: &'a ShellContext,
    /// The lines written to each channel, or `None` after a write of unknown output.
    channels: Vec<Option<Vec<Word>>>,
    /// The known contents of the files that earlier commands wrote.
    files: HashMap<PathBuf, Word>,
}

impl<'a> OutputTracker<'a> {
    pub fn new(context: &'a ShellContext) -> Self {
        Self { context, channels: Vec::new(), files: HashMap::new() }
    }

    pub fn open_channel(&mut self) -> Channel {
        // The budget is exceeded long before the count can overflow.
        let channel = Channel(self.channels.len() as u32);
        self.channels.push(Some(Vec::new()));
        channel
    }

    /// Returns the lines written to `channel`. A partly unknown line references its source channel.
    pub fn get_channel_lines(&self, channel: Channel) -> Option<&[Word]> {
        self.channels.get(channel.0 as usize)?.as_deref()
    }

    /// Returns the text that an earlier command wrote to `file`.
    pub fn get_file_lines(&self, command: &Command, file: &Word) -> Option<&[Word]> {
        if let Some(channel) = file.as_channel() {
            return self.get_channel_lines(channel);
        }
        if self.files.is_empty() {
            return None;
        }
        self.files.get(&command.resolve_path(file)?).map(std::slice::from_ref)
    }

    /// Returns the lines on the standard input of `command`, if known.
    pub fn get_stdin_lines<'s>(&'s self, command: &'s Command) -> Option<&'s [Word]> {
        match &command.input {
            Input::Inherited => None,
            Input::File(file) => self.get_file_lines(command, file),
            Input::Heredoc(text) => Some(std::slice::from_ref(text.as_ref())),
            Input::Channel(channel) => self.get_channel_lines(*channel),
        }
    }

    /// Records `lines` as the output of `command`. Returns their text if the destination is a file.
    pub fn record_output(
        &mut self,
        command: &Command,
        lines: Option<Vec<Word>>,
    ) -> Option<Box<str>> {
        let text = lines.as_ref().filter(|_| prints_to_file(command));
        let text = text.map(|lines| Box::<str>::from(Word::join(lines, "\n").text.as_str()));
        // With several stdout redirections, only the last file receives the output.
        if (text.is_some() || !self.files.is_empty())
            && let Some(last) =
                command.redirections.iter().rfind(|redirection| redirection.is_stdout)
            && let Some(path) = command.resolve_path(&last.file)
        {
            let previous = self.files.remove(&path).filter(|_| last.appends);
            let written = text.as_deref().map(|text| match previous {
                Some(mut previous) => {
                    previous.text.extend(["\n", text]);
                    previous
                }
                None => Word::from_literal(text),
            });
            self.files.extend(written.map(|written| (path, written)));
        }
        if let Output::Channel(channel) = command.output
            && let Some(slot) = self.channels.get_mut(channel.0 as usize)
        {
            *slot = slot.take().zip(lines).map(|(mut buffer, mut lines)| {
                for line in lines.iter_mut().filter(|line| !line.is_known) {
                    line.push(&Word::from_channel(Some(channel)).with_text(""));
                }
                if buffer.is_empty() {
                    return lines;
                }
                buffer.append(&mut lines);
                buffer
            });
        }
        text
    }

    /// Returns the output lines of `command`, if they are known and go to a file or a channel.
    pub fn predict_output(&self, command: &Command) -> Option<Vec<Word>> {
        if !prints_to_file(command) && !matches!(command.output, Output::Channel(_)) {
            return None;
        }
        let args = command.args();
        let copy_stdin = || self.get_stdin_lines(command).map(<[Word]>::to_vec);
        let parse_operands = || Options::parse(args, "").operands.into_iter();
        let to_lines = |path: &Path| Some(vec![Word::from_path(path)]);
        match command.program() {
            "" if command.input != Input::Inherited => copy_stdin(),
            "" | ":" | "true" | "cd" => Some(Vec::new()),
            "echo" => Some(vec![predict_echo(args)]),
            "printf" => predict_printf(args),
            "tee" => copy_stdin(),
            "cat" if matches!(args, [file] if file.text == "/dev/null") => Some(Vec::new()),
            "cat" if matches!(args, [file] if !file.text.starts_with('-')) => {
                self.get_file_lines(command, args.first()?).map(<[Word]>::to_vec)
            }
            "cat" | "sort" | "uniq" | "head" | "tail"
                if parse_operands().all(|word| word.text.parse::<u32>().is_ok()) =>
            {
                copy_stdin()
            }
            "pwd" => to_lines(command.dir.as_deref()?),
            "whoami" => to_lines(Path::new(self.context.home.as_deref()?.file_name()?)),
            "mktemp" => to_lines(Path::new("/tmp/tmp.XXXXXXXXXX")),
            "realpath" | "readlink" => to_lines(&command.resolve_path(parse_operands().next()?)?),
            "dirname" => to_lines(command.resolve_path(parse_operands().next()?)?.parent()?),
            "basename" => {
                Some(vec![parse_operands().next().map(|word| word.with_text(word.file_name()))?])
            }
            "grep" if matches!(command.input, Input::Channel(_)) => {
                let options = Options::parse(args, "-e");
                // `grep -v` is approximated by its unfiltered input.
                if options.contains("-v") { copy_stdin() } else { predict_grep(&options) }
            }
            "which" | "command" => Some(parse_operands().cloned().collect()),
            "ls" => Some(predict_ls(&Options::parse(args, "-I"))),
            "find" => Some(FindCommand::parse(args).to_globs()),
            "git" if args.iter().any(|arg| NameSet("ls-files --name-only").contains(&arg.text)) => {
                Some(vec![Word::join([&Word::from_literal("."), &Word::from_channel(None)], "/")])
            }
            "git" => self.predict_git_path(args).and_then(|path| to_lines(&path)),
            _ => None,
        }
    }

    fn predict_git_path(&self, args: &[Word]) -> Option<PathBuf> {
        let root = self.context.root.as_deref()?;
        let is_format = |arg: &&str| arg.starts_with("--path-format=");
        let args: Vec<&str> = args.iter().map(Word::as_ref).filter(|it| !is_format(it)).collect();
        match args.as_slice() {
            ["rev-parse", "--show-toplevel"] => Some(root.to_owned()),
            ["rev-parse", "--git-dir" | "--git-common-dir" | "--absolute-git-dir"] => {
                Some(root.join(".git"))
            }
            ["rev-parse", "--git-path", path] => Some(root.join(".git").join(path)),
            ["config", .., key] if key.eq_ignore_ascii_case("core.hooksPath") => {
                Some(root.join(".git/hooks"))
            }
            _ => None,
        }
    }
}

fn prints_to_file(command: &Command) -> bool {
    !command.redirections.is_empty() || command.program() == "tee"
}

fn unescape_word(word: &Word) -> Word {
    word.with_text(word.text.replace("\\n", "\n").replace("\\t", "\t").replace("\\0", "\n"))
}

fn predict_echo(args: &[Word]) -> Word {
    let is_flag = |word: &&Word| matches!(word.text.as_str(), "-n" | "-e" | "-ne" | "-en");
    let (flags, words) = args.split_at(args.iter().take_while(is_flag).count());
    let line = Word::join(words, " ");
    if flags.iter().any(|flag| flag.text.contains('e')) { unescape_word(&line) } else { line }
}

fn predict_printf(args: &[Word]) -> Option<Vec<Word>> {
    let (format, values) = args.split_first()?;
    let format = unescape_word(format);
    if format.text.trim_end() == "%s" {
        return Some(values.to_vec());
    }
    let mut values = values.iter();
    let mut line = format.with_text("");
    for (index, text) in format.text.trim_end_matches('\n').split("%s").enumerate() {
        if index > 0
            && let Some(value) = values.next()
        {
            line.push(value);
        }
        line.push(&format.with_text(text));
    }
    values.next().is_none().then(|| vec![line])
}

/// Returns the file name that `regex` matches, if it is a literal apart from anchors and escapes.
pub fn parse_literal_name(regex: &str) -> Option<String> {
    let name = regex.replace(['\\', '^', '$'], "");
    name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)).then_some(name)
}

/// Predicts a file listing after a `grep` for one name, as in `ls -a | grep '^.env'`.
fn predict_grep(options: &Options) -> Option<Vec<Word>> {
    let name = parse_literal_name(options.get_operand(0))?;
    let prints_lines = options.operands.len() == 1 && !options.contains("-c -o -q");
    prints_lines
        .then(|| vec![Word::join([&Word::from_channel(None), &Word::from_literal(name)], "/")])
}

fn predict_ls(options: &Options) -> Vec<Word> {
    if !options.operands.is_empty() {
        return options.operands.iter().map(|&word| word.clone()).collect();
    }
    vec![Word::from_literal("*").with_glob(true)]
}
