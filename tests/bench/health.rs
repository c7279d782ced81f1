//! `harness-health` compared with agnix, on a large repository with a large harness.
//!
//! `BRIDLE_BENCH_REPO` names a clone to use, such as opendatahub-io/odh-dashboard. If it is unset,
//! a repository of that size is generated.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::fixture::{self, create_git_command, get_source_path, run_checked, write_file};
use crate::programs::Programs;
use crate::table::{Table, Target};
use crate::timing::{BenchmarkSubject, measure_interleaved};

const FILES: usize = 10_900;
const COMMITS: usize = 6_800;

pub fn run_benchmarks(programs: &Programs, table: &mut Table) {
    let root = std::env::var_os("BRIDLE_BENCH_REPO")
        .map_or_else(|| generate_repository(programs), PathBuf::from);
    let mut cached = programs.create_bridle_command();
    cached.arg("harness-health");
    let mut uncached = programs.create_command("sh");
    uncached
        .args(["-c", r#"/bin/rm -rf .git/bridle/history && exec "$0" harness-health"#])
        .arg(cached.get_program());
    let mut agnix = programs.create_command(programs.get_peer_path("venv/bin/agnix"));
    agnix.arg(".");

    let create_subject = |command| create_subject_in_directory(command, &root);
    // Each uncached run refills the history cache, so the cached run finds it in either order.
    let [uncached, cached, agnix] =
        measure_interleaved([uncached, cached, agnix].map(create_subject));
    table.print_row(
        "`harness-health`, cold cache",
        uncached,
        ("agnix", agnix),
        Target::MinSpeedup(2.0),
    );
    table.print_row(
        "`harness-health`, warm cache",
        cached,
        ("agnix", agnix),
        Target::MinSpeedup(2.0),
    );
}

/// Both tools exit 1 if they have findings, so the expected code depends on the repository.
fn create_subject_in_directory(mut command: Command, root: &Path) -> BenchmarkSubject {
    let code = command.current_dir(root).output().unwrap().status.code();
    assert!(matches!(code, Some(0 | 1)), "{command:?} exited with {code:?}");
    BenchmarkSubject::new(command).with_exit_code(code.unwrap_or_default())
}

/// 20 rules, 30 skills and 11 nested instruction files of about 14 kB each, and five moved files.
fn generate_repository(programs: &Programs) -> PathBuf {
    let root = fixture::create_repository(programs, "health", FILES, COMMITS);
    write_file(&root, "CLAUDE.md", &generate_document(0));
    for index in 0..20 {
        let scope =
            format!("---\npaths: ['packages/p{}/**/*.ts', '**/m{index}/**']\n---\n", index % 11);
        write_file(
            &root,
            &format!(".claude/rules/rule-{index}.md"),
            &(scope + &generate_document(index)),
        );
    }
    for index in 0..30 {
        let frontmatter =
            format!("---\nname: skill-{index}\ndescription: Use when totals are off.\n---\n");
        write_file(
            &root,
            &format!(".claude/skills/skill-{index}/SKILL.md"),
            &(frontmatter + &generate_document(20 + index)),
        );
    }
    for index in 0..11 {
        write_file(&root, &format!("packages/p{index}/CLAUDE.md"), &generate_document(50 + index));
    }
    run_checked(create_git_command(programs, &root).args(["add", "-A"]));
    run_checked(create_git_command(programs, &root).args([
        "commit",
        "-qm",
        "docs: add the harness",
    ]));
    for index in 0..5 {
        let path = get_source_path(get_mentioned_file_index(index, 0));
        run_checked(create_git_command(programs, &root).args([
            "mv",
            &path,
            &format!("packages/p0/src/moved{index}.ts"),
        ]));
        run_checked(create_git_command(programs, &root).args([
            "commit",
            "-qm",
            "refactor: move a file",
        ]));
    }
    root
}

fn get_mentioned_file_index(document: usize, section: usize) -> usize {
    (document * 173 + section * 31) % FILES
}

fn generate_document(document: usize) -> String {
    let mut text = format!("# Guide {document}\n");
    for section in 0..25 {
        let file = get_mentioned_file_index(document, section);
        let _ = write!(
            text,
            "\n## Step {section}\n\nTotals come from `handleOrder{file}_0` in `{}`, behind `/api/orders/{section}`. \
             {}\n\n```sh\nnpm run test\n```\n",
            get_source_path(file),
            "Keep each function small, and give it a test that states its behaviour. ".repeat(6),
        );
    }
    text
}
