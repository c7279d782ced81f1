//! Programs that run a command once per item, such as `xargs` and `find -exec`.

use super::{Launch, LaunchResult, LaunchTarget};
use crate::budget::{self, Budget};
use crate::output::parse_literal_name;
use crate::{Command, FindCommand, Input, NameSet, Options, Word};

/// Instantiates `template` once per item, replacing `placeholder` with the item.
fn instantiate_template(
    template: &[Word],
    placeholder: &str,
    items: &[Word],
    budget: &mut Budget,
) -> LaunchResult {
    let placeholder_count: usize =
        template.iter().map(|word| word.text.matches(placeholder).count()).sum();
    let launch_item = |item: &Word| {
        budget.charge_words(template)?;
        budget
            .charge_cost(budget::WORD_COST + placeholder_count.saturating_mul(item.text.len()))?;
        let substitute_item = |word: &Word| {
            let mut result = word.with_text("");
            for (index, text) in word.text.split(placeholder).enumerate() {
                if index > 0 {
                    result.push(item);
                }
                result.push(&word.with_text(text));
            }
            result
        };
        Ok(Launch::new(LaunchTarget::Program(template.iter().map(substitute_item).collect())))
    };
    items.iter().map(launch_item).collect()
}

/// Substitutes `items` for `placeholder` in `template`, or appends them if it has no placeholder.
fn apply_items(
    template: &[Word],
    placeholder: &str,
    items: &[Word],
    budget: &mut Budget,
) -> LaunchResult {
    if template.iter().any(|word| word.text.contains(placeholder)) {
        instantiate_template(template, placeholder, items, budget)
    } else {
        Ok(vec![Launch::new(LaunchTarget::Program([template, items].concat()))])
    }
}

pub(super) fn list_xargs_launches(
    command: &Command,
    stdin: Option<&[Word]>,
    budget: &mut Budget,
) -> LaunchResult {
    const VALUE_OPTIONS: &str =
        "-I -J -i? -n -P -L -s -d -E -a -j --max-args --max-procs --delimiter --jobs --results";
    let (options, rest) = Options::parse_leading(command.args(), VALUE_OPTIONS);
    if rest.first().is_some_and(|first| first.text == ":::") {
        return Ok(list_operand_launches(rest));
    }
    let mut parts = rest.splitn(2, |word| word.text == ":::");
    let echo = [Word::from_literal("echo")];
    let template = parts.next().filter(|words| !words.is_empty()).unwrap_or(&echo);
    // Unlike xargs, parallel runs its command through a shell.
    let shell_template = match template {
        [code] if command.program() == "parallel" && code.text.contains(' ') => {
            Some([Word::from_literal("sh"), Word::from_literal("-c"), code.clone()])
        }
        _ => None,
    };
    let template = shell_template.as_ref().map_or(template, |words| words.as_slice());
    let is_per_line = options.contains("-0 --null -d --delimiter -I -J -i");
    budget.charge_words(stdin.unwrap_or_default())?;
    let items: Vec<Word> = match (parts.next(), stdin, &command.input) {
        (Some(arguments), ..) => arguments.to_vec(),
        (None, Some(lines), _) if is_per_line => {
            budget.collect_words(lines.iter().flat_map(Word::split_lines))?
        }
        (None, Some(lines), _) => {
            budget.collect_words(lines.iter().flat_map(Word::split_fields))?
        }
        (None, None, Input::Channel(channel)) => vec![Word::from_channel(Some(*channel))],
        // `xargs [echo] < file` prints the file, so it is not treated as a wrapper.
        (None, None, Input::File(_)) if template[0].text == "echo" => return Ok(Vec::new()),
        (None, None, _) => vec![Word::from_channel(None)],
    };
    let replace_option = options.get_value("-I -J -i --replace").map(Word::as_ref);
    let placeholder = replace_option.filter(|text| !text.is_empty()).unwrap_or("{}");
    let launches = apply_items(template, placeholder, &items, budget)?;
    Ok(launches.into_iter().map(|launch| Launch { consumes_stdin: true, ..launch }).collect())
}

pub(super) fn list_find_launches(find: &FindCommand, budget: &mut Budget) -> LaunchResult {
    let (matches, mut launches) = (find.to_globs(), Vec::new());
    budget.charge_words(&matches)?;
    for template in &find.commands {
        launches.extend(instantiate_template(template, "{}", &matches, budget)?);
    }
    Ok(launches
        .into_iter()
        .map(|launch| Launch { is_only_effect: !find.deletes, ..launch })
        .collect())
}

/// Treats each operand, and each value of an option such as `--prepare`, as a command line.
pub(super) fn list_operand_launches(args: &[Word]) -> Vec<Launch> {
    let options = Options::parse(args, "-n --names --command-name");
    let lines = options.operands.into_iter().filter(|word| word.text.contains(' '));
    lines.map(|line| Launch::from_code(line).with_parent_effects()).collect()
}

pub(super) fn list_fd_launches(args: &[Word], budget: &mut Budget) -> LaunchResult {
    let mut parts =
        args.splitn(2, |word| NameSet("-x -X --exec --exec-batch").contains(&word.text));
    let (Some(search), Some(template)) = (parts.next(), parts.next()) else {
        return Ok(Vec::new());
    };
    let options = Options::parse(search, "-t -e -E -d --type --extension --exclude --max-depth");
    let name = parse_literal_name(options.get_operand(0))
        .filter(|name| name.contains(char::is_alphabetic));
    let current_dir = Word::from_literal(".");
    let start = options.operands.get(1).copied().unwrap_or(&current_dir);
    let path = Word::join([start, &name.map_or(Word::from_channel(None), Word::from_literal)], "/");
    apply_items(template, "{}", &[path], budget)
}
