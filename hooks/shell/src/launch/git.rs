//! Commands that git runs: `submodule foreach`, `bisect run`, `rebase --exec` and aliases.

use super::Launch;
use crate::{Options, Word};

/// The global options of git that take a value.
pub const GIT_VALUE_OPTIONS: &str = "-C -c --git-dir --work-tree --namespace --config-env";

pub(super) fn find_launch(args: &[Word]) -> Option<Launch> {
    let (global, rest) = Options::parse_leading(args, GIT_VALUE_OPTIONS);
    let (subcommand, args) = rest.split_first()?;
    let strip_action = |name: &str| {
        let (first, rest) = Options::parse_leading(args, "").1.split_first()?;
        (first.text == name).then(|| Options::parse_leading(rest, "").1)
    };
    let launch = match subcommand.text.as_str() {
        "submodule" => Launch::from_joined_words(strip_action("foreach")?).with_unknown_directory(),
        "bisect" => Launch::from_program(strip_action("run")?),
        "rebase" => Launch::from_option(args, "-x --exec")?,
        name => expand_alias(
            global.get_values("-c").find_map(|setting| parse_alias_definition(setting, name))?,
            rest,
        ),
    };
    Some(launch.with_parent_effects())
}

/// Returns the value of `setting` if its key is `alias.{name}`.
fn parse_alias_definition<'a>(setting: &'a Word, name: &str) -> Option<&'a str> {
    setting.text.strip_prefix("alias.")?.strip_prefix(name)?.strip_prefix('=')
}

fn expand_alias(definition: &str, call: &[Word]) -> Launch {
    let source = match definition.strip_prefix('!') {
        Some(code) => format!("{code} \"$@\""),
        None => format!("git {definition} \"$@\""),
    };
    Launch::from_script(source, call)
}
