//! Parses the arguments of `find` into the paths that it matches and its actions.

use super::glob::has_wildcard;
use super::{NameSet, Word};

/// Operators and options that take no value and do not filter.
const NON_FILTERS: NameSet = NameSet(
    "( ) -o -or -a -and -print -print0 -depth -xdev -mount -ls -quit -follow -prune -delete",
);

/// A parsed `find` command.
#[derive(Default)]
pub struct FindCommand<'a> {
    /// The starting points.
    pub starts: &'a [Word],
    /// The patterns of `-name` and `-path`, other than those excluded or pruned.
    pub names: Vec<&'a Word>,
    /// The negated patterns.
    pub excluded_names: Vec<&'a Word>,
    /// The patterns of the directories that are not entered.
    pub pruned_names: Vec<&'a Word>,
    /// Whether a pattern is given with `-iname` or `-ipath`.
    pub ignores_case: bool,
    /// Whether the last `-type` test is `-type d`.
    pub selects_directories: bool,
    /// The value of `-maxdepth`.
    pub max_depth: Option<usize>,
    /// Whether another test, such as `-mtime`, excludes files.
    is_filtered: bool,
    /// Whether `-mindepth` excludes the direct children of a starting point.
    skips_children: bool,
    /// Whether `-delete` is present.
    pub deletes: bool,
    /// The command templates of `-exec`, `-execdir`, `-ok` and `-okdir`, including `{}`.
    pub commands: Vec<&'a [Word]>,
}

impl<'a> FindCommand<'a> {
    /// Parses the arguments of `find`.
    pub fn parse(args: &'a [Word]) -> Self {
        let option_count =
            args.iter().take_while(|word| NameSet("-H -L -P -E").contains(&word.text)).count();
        let args = &args[option_count..];
        let is_start = |word: &&Word| !word.text.starts_with(['-', '(', '!']);
        let (starts, mut rest) = args.split_at(args.iter().take_while(is_start).count());
        let mut find = Self { starts, ..Self::default() };
        let mut negated = false;
        while let Some((test, after)) = rest.split_first() {
            rest = after;
            let value = after.first().map_or("", Word::as_ref);
            let mut consumed = 1;
            match test.text.as_str() {
                "!" | "-not" => consumed = 0,
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let length = after
                        .iter()
                        .take_while(|word| !NameSet("; +").contains(&word.text))
                        .count();
                    find.commands.push(&after[..length]);
                    consumed = length + 1;
                    // `-delete` applies only to the files for which the command succeeded.
                    find.is_filtered |=
                        after.get(consumed).is_some_and(|next| next.text == "-delete");
                }
                "-name" | "-iname" | "-path" | "-ipath" | "-wholename" => {
                    find.ignores_case |= test.text.starts_with("-i");
                    if negated
                        || after.get(1).is_some_and(|next| next.text == "-prune")
                            && after.get(2).is_some_and(|next| next.text == "-o")
                    {
                        // Excluding only `.git` or literal names leaves nearly the whole tree.
                        find.is_filtered |= has_wildcard(value) && !value.contains(".git");
                        let names =
                            if negated { &mut find.excluded_names } else { &mut find.pruned_names };
                        names.extend(after.first());
                    } else {
                        find.names.extend(after.first());
                    }
                }
                "-type" => {
                    find.is_filtered |= !matches!(value, "f" | "d");
                    find.selects_directories = value == "d" && !negated;
                }
                "-mindepth" => {
                    find.skips_children = value.parse().is_ok_and(|depth: u32| depth > 1)
                }
                "-maxdepth" => find.max_depth = value.parse().ok(),
                "-printf" => {}
                ")" if value == "-prune" && after.get(1).is_some_and(|next| next.text == "-o") => {
                    find.is_filtered |= !find.names.is_empty();
                    find.pruned_names.append(&mut find.names);
                    consumed = 0;
                }
                other => {
                    find.deletes |= other == "-delete";
                    find.is_filtered |= !NON_FILTERS.contains(other);
                    consumed = 0;
                }
            }
            negated = matches!(test.text.as_str(), "!" | "-not");
            rest = rest.get(consumed..).unwrap_or_default();
        }
        find
    }

    /// Returns globs for the matched paths. A name pattern is anchored at the starting point.
    pub fn to_globs(&self) -> Vec<Word> {
        let current_dir = [Word::from_literal(".")];
        let starts = if self.starts.is_empty() { &current_dir } else { self.starts };
        let to_pattern = |name: &&Word| {
            name.with_text(name.text.trim_start_matches("*/").trim_start_matches("./"))
        };
        let mut names: Vec<Word> = self.names.iter().map(to_pattern).collect();
        if names.is_empty() {
            names.push(if self.is_filtered {
                Word::from_channel(None)
            } else {
                Word::from_literal("**")
            });
        }
        let separator = if self.skips_children { "/*/" } else { "/" };
        let pairs = starts.iter().flat_map(|start| names.iter().map(move |name| [start, name]));
        // The cross product of starts and names is quadratic, so its total size is limited.
        let mut capacity = 4 * starts.iter().chain(&names).map(measure_word).sum::<usize>();
        let is_allowed = |pair: &[&Word; 2]| {
            capacity = capacity.saturating_sub(pair.iter().copied().map(measure_word).sum());
            capacity > 0
        };
        pairs
            .take_while(is_allowed)
            .map(|pair| Word::join(pair, separator).with_glob(true))
            .collect()
    }
}

fn measure_word(word: &Word) -> usize {
    word.text.len() + size_of::<Word>()
}
