//! Property tests on random task trees: every started task ends, and every cleanup runs once.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use saga::prelude::*;
use saga::test::Mocks;
use saga::{Run, Status};

use crate::fixtures::{get_log_messages, ms};

#[derive(Clone, Debug)]
enum Tree {
    Wait(u64),
    Fail,
    Stop,
    All(Vec<Tree>, usize),
    TryAll(Vec<Tree>),
    Race(Vec<Tree>),
    Timeout(u64, Box<Tree>),
    /// Forks the first tree, runs the second, and then applies the `TaskAction` to the task.
    Fork(Box<Tree>, Box<Tree>, TaskAction),
    /// Defers the first tree, and runs the second.
    Defer(Box<Tree>, Box<Tree>),
}

#[derive(Clone, Copy, Debug)]
enum TaskAction {
    Detach,
    Join,
    Cancel,
}

fn create_tree_strategy() -> impl Strategy<Value = Tree> {
    let leaf = prop_oneof![40 => (0..9u64).prop_map(Tree::Wait), 6 => Just(Tree::Fail), 1 => Just(Tree::Stop)];
    leaf.prop_recursive(6, 80, 3, |tree| {
        let create_subtrees = || prop::collection::vec(tree.clone(), 0..4);
        let create_subtree = || tree.clone().prop_map(Box::new);
        let action =
            prop_oneof![Just(TaskAction::Detach), Just(TaskAction::Join), Just(TaskAction::Cancel)];
        prop_oneof![
            (create_subtrees(), 1..5usize).prop_map(|(members, limit)| Tree::All(members, limit)),
            create_subtrees().prop_map(Tree::TryAll),
            create_subtrees().prop_map(Tree::Race),
            (0..9u64, create_subtree()).prop_map(|(limit, tree)| Tree::Timeout(limit, tree)),
            (create_subtree(), create_subtree(), action)
                .prop_map(|(task, body, action)| Tree::Fork(task, body, action)),
            (create_subtree(), create_subtree())
                .prop_map(|(cleanup, body)| Tree::Defer(cleanup, body)),
        ]
    })
}

/// The number of completed cleanups, indexed by task.
type CleanupCounts = Vec<u32>;

#[saga(state = CleanupCounts)]
async fn count_cleanup(task: usize) {
    if !task.is_multiple_of(3) {
        yield_!(Delay(ms(task as u64 % 4)));
    }
    yield_!(Put(|counts: &mut CleanupCounts| counts[task] += 1));
}

#[saga(state = CleanupCounts)]
async fn run_tree(tree: Tree) -> Result<(), ()> {
    let task = yield_!(Put(|counts: &mut CleanupCounts| {
        counts.push(0);
        counts.len() - 1
    }));
    yield_!(Defer(count_cleanup(task)));
    match tree {
        Tree::Wait(time) => yield_!(Delay(ms(time))),
        Tree::Fail => return Err(()),
        Tree::Stop => yield_!(Stop("a leaf")),
        Tree::All(trees, limit) => drop(yield_!(All(trees.into_iter().map(run_tree)).limit(limit))),
        Tree::TryAll(trees) => drop(yield_!(TryAll(trees.into_iter().map(run_tree)))?),
        Tree::Race(trees) => _ = yield_!(Race(trees.into_iter().map(run_tree))),
        Tree::Timeout(limit, tree) => _ = yield_!(Timeout(ms(limit), run_tree(*tree))),
        Tree::Fork(forked, body, action) => {
            let task = yield_!(Fork(run_tree(*forked)));
            yield_!(run_tree(*body))?;
            match action {
                TaskAction::Detach => {}
                TaskAction::Join => _ = yield_!(Join(task)),
                TaskAction::Cancel => yield_!(Cancel(task)),
            }
        }
        Tree::Defer(cleanup, body) => {
            yield_!(Defer(run_tree(*cleanup)));
            yield_!(run_tree(*body))?;
        }
    }
    Ok(())
}

fn assert_invariants<T>(run: &Run<CleanupCounts, T>) {
    assert!(!matches!(run.outcome, Outcome::Panicked(_)));
    assert!(run.state.iter().all(|count| *count == 1), "{:?}\n{}", run.state, run.trace);
    for entry in run.trace.entries() {
        let ended = entry.ended.as_ref().expect("every effect ends");
        assert!(entry.started.name != "count_cleanup" || ended.status == Status::Finished);
    }
}

fn create_config(cases: u32) -> ProptestConfig {
    let defaults = ProptestConfig::default();
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(33), failure_persistence: None, ..defaults }
}

proptest! {
    #![proptest_config(create_config(1500))]

    #[test]
    fn mocked_run_ends_every_task_and_cleans_up_once(
        tree in create_tree_strategy(),
        cancel_after in prop::option::of(0..20u64),
    ) {
        let run_mocked = || {
            let mocks = cancel_after.into_iter().map(ms).fold(Mocks::new(), Mocks::cancel_after);
            mocks.run_with(CleanupCounts::new(), run_tree(tree.clone()))
        };
        let first = run_mocked();
        assert_invariants(&first);
        prop_assert!(get_log_messages(&first).is_empty(), "no cleanup is aborted");
        prop_assert_eq!(first.trace.to_string(), run_mocked().trace.to_string());
    }
}

proptest! {
    #![proptest_config(create_config(40))]

    #[test]
    fn real_run_ends_every_task_and_cleans_up_once(tree in create_tree_strategy()) {
        assert_invariants(&Interpreter::new(CleanupCounts::new()).traced().run_blocking(run_tree(tree)));
    }
}
