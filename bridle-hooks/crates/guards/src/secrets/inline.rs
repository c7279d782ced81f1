//! Secrets that inline code prints, as in `python -c "print(open('.env').read())"`.

use bridle_shell::{Command, InlineCode, NameSet, Options, Word};

use super::names::is_secret_variable;
use crate::changes::has_write_mode;

const READ_FUNCTIONS: NameSet = NameSet(
    "open Path read readlines foreach readFile readFileSync readTextFile readTextFileSync file \
     file_get_contents readfile parse_ini_file dotenv_values",
);

const PRINT_FRAGMENTS: [&str; 7] =
    ["print", "console.", "stdout", "puts", "echo", "var_dump", "readfile"];

/// Code fragments that indicate that only names, a count or a boolean is printed.
const SUMMARY_FRAGMENTS: [&str; 7] = [
    ".keys()",
    "Object.keys(",
    "split('=')[0]",
    "split(\"=\")[0]",
    "print(len(",
    "' in open(",
    "\" in open(",
];

/// Whether the interpreter prints the result of its code, as with `node -p`.
fn prints_result(command: &Command) -> bool {
    command.args().iter().any(|arg| NameSet("-p -pe --print").contains(&arg.text))
}

/// Lists the files that the inline code of `command` opens, if the code also prints.
pub(super) fn list_printed_files(command: &Command) -> Option<Vec<Word>> {
    let code = InlineCode::from_command(command)?;
    let contains_any = |texts: &[&str]| texts.iter().any(|text| code.text().contains(text));
    // Code that writes a file is assumed to edit it and to print only a status message.
    let writes_file = || code.text().replace("stdout.write", "").contains(".write");
    if !(contains_any(&PRINT_FRAGMENTS) || prints_result(command))
        || contains_any(&SUMMARY_FRAGMENTS)
        || writes_file()
    {
        return None;
    }
    let calls = code.find_calls(READ_FUNCTIONS);
    let reads = calls.iter().filter(|call| {
        (call.function != "Path" || call.rest.starts_with(".read")) && !has_write_mode(call)
    });
    let default = contains_any(&["dotenv_values())", "config().parsed"]).then_some(".env");
    let paths = reads.filter_map(|call| call.strings.first().copied()).chain(default);
    let mut files: Vec<Word> = paths.map(Word::from_literal).collect();
    if contains_any(&["open(sys.argv", "Sync(process.argv", "fileinput", "ARGF"]) {
        files.extend(Options::parse(command.args(), "-c -e").operands.into_iter().cloned());
    }
    (!files.is_empty() || contains_any(&["stdin", "STDIN", "Sync(0"])).then_some(files)
}

/// Whether the code of `command` loads a dotenv file into its environment.
pub(super) fn loads_dotenv(command: &Command) -> bool {
    let loaders = [
        "load_dotenv(",
        "dotenv/config",
        "dotenv').config(",
        "dotenv\").config(",
        "dotenv.config(",
    ];
    let has_loader = |text: &str| loaders.iter().any(|loader| text.contains(loader));
    InlineCode::from_command(command).is_some_and(|code| {
        has_loader(code.text()) || command.args().iter().any(|arg| arg.text == "dotenv/config")
    })
}

/// Whether the code of `command` prints its whole environment or an unmodified secret variable.
pub(super) fn prints_environment(command: &Command) -> bool {
    const ENV_ACCESSORS: [&str; 4] = ["os.environ.get", "os.environ", "os.getenv", "process.env"];
    let Some(code) = InlineCode::from_command(command) else { return false };
    let is_printed = |argument: &str| {
        let argument = argument.trim_start().trim_start_matches("dict(");
        let Some(rest) = ENV_ACCESSORS.iter().find_map(|reader| argument.strip_prefix(reader))
        else {
            return false;
        };
        // Any expression after the name, such as a slice or a comparison, may mask the value.
        let name = rest.trim_matches(['(', ')', '[', ']', '.', '\'', '"', ' ']);
        name.is_empty()
            || is_secret_variable(name) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    let statements = code.text().split([';', '\n']);
    let mut printed = statements.filter_map(|statement| {
        let called = ["print(", "console.log("].iter().find_map(|call| statement.split_once(call));
        called.map(|(_, arguments)| arguments)
    });
    printed.any(|arguments| arguments.split(',').any(is_printed))
        || prints_result(command) && code.text().rsplit(';').next().is_some_and(is_printed)
}
