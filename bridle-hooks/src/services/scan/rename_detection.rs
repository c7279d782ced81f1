//! Detecting renames among the files that the change set lists as deleted and added.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use bridle_core::path::{get_depth, get_file_name};

/// A line or a key that more new files than this share, such as `}`, is not distinctive. The limit
/// keeps the running time linear.
const MAX_CANDIDATES: usize = 16;

/// A deleted or a new file.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'c> {
    /// The index in the change set.
    pub index: usize,
    pub path: &'c str,
    /// The line hashes, or `None` if the content cannot be compared.
    pub lines: Option<&'c [u32]>,
    pub has_violations: bool,
}

/// The `(old, new)` indices of each rename. Stronger heuristics run first, so that a weak match
/// cannot preempt a better one.
pub(super) fn detect_renames<'c>(
    deleted: Vec<Candidate<'c>>,
    added: Vec<Candidate<'c>>,
) -> Vec<(usize, usize)> {
    let max_depth = deleted.iter().map(|file| get_depth(file.path)).max().unwrap_or(0);
    let mut detector = Detector { deleted, added, pairs: Vec::new() };
    detector.pair_by(|file| file.lines, |_, _| true);
    // The files of a moved directory have unchanged path suffixes.
    for component_count in (1..=max_depth).rev() {
        detector.pair_by(
            |file| Some(file.path.rsplit('/').take(component_count).collect::<Vec<_>>()),
            |old, new| old.lines.zip(new.lines).is_none_or(|(old, new)| is_similar(old, new)),
        );
    }
    detector.pair_by_lines();
    // A deleted file with unknown content may match any new file with the same extension.
    detector.pair_by(
        |file| Some(get_file_name(file.path).rsplit_once('.')?.1),
        |old, new| old.lines.is_none() && new.has_violations,
    );
    detector.pairs
}

struct Detector<'c> {
    /// Both hold only the files that are still unpaired.
    deleted: Vec<Candidate<'c>>,
    added: Vec<Candidate<'c>>,
    pairs: Vec<(usize, usize)>,
}

impl<'c> Detector<'c> {
    fn pair_by<K: Hash + Eq>(
        &mut self,
        get_key: impl Fn(&Candidate<'c>) -> Option<K>,
        is_match: impl Fn(&Candidate, &Candidate) -> bool,
    ) {
        let mut groups = HashMap::<K, Vec<Candidate>>::new();
        for (key, &new) in self.added.iter().rev().filter_map(|new| Some((get_key(new)?, new))) {
            groups.entry(key).or_default().push(new);
        }
        self.pair_deleted_files(|old| {
            let group = groups.get_mut(&get_key(old)?)?;
            let mut positions = (0..group.len()).rev().take(MAX_CANDIDATES);
            let position = positions.find(|&position| is_match(old, &group[position]))?;
            Some(group.remove(position).index)
        });
    }

    /// Pairs each deleted file with the similar new file that shares the most lines with it.
    fn pair_by_lines(&mut self) {
        let mut unpaired: HashMap<usize, &[u32]> =
            self.added.iter().filter_map(|new| Some((new.index, new.lines?))).collect();
        let mut by_line = HashMap::<u32, Vec<usize>>::new();
        for (&index, lines) in &unpaired {
            to_set(lines).into_iter().for_each(|line| by_line.entry(line).or_default().push(index));
        }
        by_line.retain(|_, indices| indices.len() <= MAX_CANDIDATES);
        self.pair_deleted_files(|old| {
            let (lines, mut shared_counts) = (old.lines?, HashMap::<usize, usize>::new());
            for &index in to_set(lines).iter().filter_map(|line| by_line.get(line)).flatten() {
                *shared_counts.entry(index).or_default() += 1;
            }
            let (index, _) = (shared_counts.into_iter())
                .filter(|(index, _)| unpaired.contains_key(index))
                .max_by_key(|&(index, count)| (count, Reverse(index)))?;
            is_similar(lines, unpaired[&index]).then(|| unpaired.remove(&index)).map(|_| index)
        });
    }

    fn pair_deleted_files(&mut self, mut find_new: impl FnMut(&Candidate<'c>) -> Option<usize>) {
        let mut paired = HashSet::new();
        self.deleted.retain(|old| {
            let new_index = find_new(old);
            paired.extend(new_index);
            self.pairs.extend(new_index.map(|new_index| (old.index, new_index)));
            new_index.is_none()
        });
        self.added.retain(|new| !paired.contains(&new.index));
    }
}

fn to_set(lines: &[u32]) -> HashSet<u32> {
    lines.iter().copied().collect()
}

/// Whether `old` and `new` share at least half of the larger set, which is git's default threshold.
fn is_similar(old: &[u32], new: &[u32]) -> bool {
    let (old, new) = (to_set(old), to_set(new));
    2 * old.intersection(&new).count() >= old.len().max(new.len())
}
