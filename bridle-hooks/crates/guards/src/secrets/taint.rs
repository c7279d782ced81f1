//! Taint tracking of secrets through pipes, substitutions, variables and copies.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bridle_core::secret::is_secret;
use bridle_shell::{Channel, Command, Input, NameSet, Options, Output, Word};

use super::names::{is_secret_glob, is_secret_variable};
use super::{inline, readers};
use crate::changes::{FileOperation, list_changes};
use crate::context::{GuardContext, SearchOutcome};

/// The name of the file that a secret came from.
type SecretSource = Rc<str>;

/// The channels, files and variables that contain a secret after the commands processed so far.
pub(super) struct TaintTracker<'a> {
    context: &'a GuardContext,
    channels: HashMap<Channel, SecretSource>,
    copies: HashMap<PathBuf, SecretSource>,
    /// A dotenv file that was loaded into the shell's variables.
    sourced: Option<SecretSource>,
    /// Whether `set -x` is active, which prints every expanded command.
    is_tracing: bool,
    /// Whether a program unknown to [`readers`] is assumed to print its input.
    unknown_programs_print: bool,
}

impl<'a> TaintTracker<'a> {
    pub fn new(context: &'a GuardContext, unknown_programs_print: bool) -> Self {
        Self {
            context,
            channels: HashMap::new(),
            copies: HashMap::new(),
            sourced: None,
            is_tracing: false,
            unknown_programs_print,
        }
    }

    /// Processes the next command, and returns the secret that it prints to the caller, if any.
    pub fn process_command(&mut self, index: usize, command: &Command) -> Option<SecretSource> {
        let traced = self.track_dotenv_load(command).filter(|_| self.is_tracing);
        let printed = if command.is_wrapper { None } else { self.find_in_output(index, command) };
        self.propagate_taint(command, printed.clone());
        traced.or(printed.filter(|_| command.output == Output::Inherited))
    }

    fn find_in_word(&self, word: &Word) -> Option<SecretSource> {
        word.channels().iter().find_map(|channel| self.channels.get(channel)).cloned()
    }

    fn find_in_file(&self, command: &Command, file: &Word) -> Option<SecretSource> {
        let path = command.resolve_path(file);
        let name = path.as_deref().and_then(Path::to_str).unwrap_or(&file.text);
        let mut resolved = self
            .context
            .get_resolved_paths(command, file)
            .iter()
            .filter_map(|resolved| resolved.canonical.to_str());
        let has_secret_name = if file.is_glob { is_secret_glob(name) } else { is_secret(name) };
        if has_secret_name || file.file_name() == ".ssh" {
            return Some(file.text.as_str().into());
        }
        let credential_files = &self.context.secrets.credential_files;
        let has_credentials =
            |canonical: &str| credential_files.iter().any(|file| file == Path::new(canonical));
        let copied = path.as_ref().and_then(|path| self.copies.get(path)).cloned();
        copied
            .or_else(|| {
                resolved
                    .find(|canonical| is_secret(canonical) || has_credentials(canonical))
                    .map(Rc::from)
            })
            .or_else(|| self.find_in_word(file))
    }

    fn find_in_stdin(&self, command: &Command) -> Option<SecretSource> {
        match &command.input {
            Input::Inherited => None,
            Input::File(file) => self.find_in_file(command, file),
            Input::Heredoc(text) => self.find_in_word(text),
            Input::Channel(channel) => self.channels.get(channel).cloned(),
        }
    }

    /// Returns the loaded dotenv file if `command` prints its values from the environment.
    fn find_in_environment(&self, command: &Command) -> Option<SecretSource> {
        let (sourced, args) = (self.sourced.as_ref()?, command.args());
        let is_printed = match command.program() {
            "echo" | "printf" => args.iter().any(expands_secret),
            "printenv" => args.is_empty() || args.iter().any(|arg| is_secret_variable(&arg.text)),
            "env" | "set" | "export" | "declare" => args.iter().all(|arg| arg.text == "-p"),
            _ => inline::prints_environment(command),
        };
        is_printed.then(|| Rc::clone(sourced))
    }

    fn find_in_output(&self, index: usize, command: &Command) -> Option<SecretSource> {
        let args = command.args();
        self.find_in_environment(command).or_else(|| match command.program() {
            "echo" | "printf" => args.iter().find_map(|arg| self.find_in_word(arg)),
            "gpg" | "gpg2" if exports_private_key(args) => Some("a private key".into()),
            "" if !matches!(command.output, Output::Channel(_)) => None,
            _ => self.find_in_printed_files(index, command),
        })
    }

    fn find_in_printed_files(&self, index: usize, command: &Command) -> Option<SecretSource> {
        let outcome = self.context.secrets.searches.get(&index);
        if let Some(SearchOutcome::PrintsSecret(path)) = outcome {
            return Some(path.to_string_lossy().into());
        }
        if command.has_no_arguments() && self.find_in_stdin(command).is_none() {
            return None;
        }
        let Some(printed) = readers::classify_command(command) else {
            return self.find_in_unknown_program(command);
        };
        let files = printed?;
        if outcome == Some(&SearchOutcome::Clean) {
            // The search was evaluated on disk, where the command line's copies do not exist yet.
            let mut roots: Vec<_> =
                files.iter().filter_map(|file| command.resolve_path(file)).collect();
            if roots.is_empty() {
                roots.extend(command.dir.as_deref().map(PathBuf::from));
            }
            let is_searched = |copy: &PathBuf| roots.iter().any(|root| copy.starts_with(root));
            return self
                .copies
                .iter()
                .find(|(copy, _)| is_searched(copy))
                .map(|it| Rc::clone(it.1));
        }
        // A number or a separator may be the value of an unmodelled option.
        let is_option_value = |word: &Word| {
            word.text.len() < 2 || word.text.starts_with(|c: char| c == '+' || c.is_ascii_digit())
        };
        (files.iter().find_map(|file| self.find_in_file(command, file)))
            .or_else(|| self.find_in_stdin(command).filter(|_| files.iter().all(is_option_value)))
    }

    /// Returns the secret that `command`, an unknown program, receives as input or as an operand.
    fn find_in_unknown_program(&self, command: &Command) -> Option<SecretSource> {
        if !self.unknown_programs_print {
            return None;
        }
        // An operand that is not an existing file may be a key path or a host name.
        let operands = readers::list_secret_operands(command);
        let mut files = operands.iter().filter(|file| self.context.path_exists(command, file));
        files
            .find_map(|file| self.find_in_file(command, file))
            .or_else(|| self.find_in_stdin(command))
    }

    /// Records `set -x` and any dotenv file that `command` loads. Returns the file if the shell
    /// itself expands its values, which `set -x` would print.
    fn track_dotenv_load(&mut self, command: &Command) -> Option<SecretSource> {
        let args = command.args();
        if let ("set", [flags, ..]) = (command.program(), args)
            && flags.text.contains('x')
        {
            self.is_tracing = flags.text.starts_with('-');
        }
        let loaded = match command.program() {
            "source" | "." => args.first().and_then(|file| self.find_in_file(command, file)),
            "export" | "eval" | "env" => args.iter().find_map(|arg| self.find_in_word(arg)),
            "dotenv" | "dotenvx" | "env-cmd" if command.is_wrapper => {
                match Options::parse(args, "-e -f --file").get_value("-e -f --file") {
                    Some(file) => self.find_in_file(command, file),
                    None => Some(".env".into()),
                }
            }
            _ if args.iter().any(|arg| arg.text.starts_with("--env-file")) => {
                let options = Options::parse(args, "--env-file");
                options.get_values("--env-file").find_map(|file| self.find_in_file(command, file))
            }
            _ => inline::loads_dotenv(command).then(|| ".env".into()),
        };
        self.sourced = loaded.clone().or(self.sourced.take());
        loaded.filter(|_| NameSet("source . export eval env").contains(command.program()))
    }

    fn propagate_taint(&mut self, command: &Command, printed: Option<SecretSource>) {
        for change in list_changes(command) {
            let secret = match &change.operation {
                FileOperation::CopiedFrom(source) => self.find_in_file(command, source),
                FileOperation::Replaced { is_stdout: true } | FileOperation::Appended => {
                    printed.clone()
                }
                _ => None,
            };
            self.copies.extend(
                secret.and_then(|secret| Some((command.resolve_path(&change.file)?, secret))),
            );
        }
        if let (Output::Channel(channel), Some(secret)) = (command.output, printed) {
            self.channels.insert(channel, secret);
        }
    }
}

fn exports_private_key(args: &[Word]) -> bool {
    let options = Options::parse(args, "-o --output");
    options.contains("--export-secret-key --export-secret-keys --export-secret-subkeys")
        && !options.contains("-o --output")
}

fn expands_secret(word: &Word) -> bool {
    let mut variables = word.text.split("${").skip(1).filter_map(|rest| rest.split_once('}'));
    !word.is_known && variables.any(|(name, _)| is_secret_variable(name))
}
