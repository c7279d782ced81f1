//! Tests of the documentation: the generated command reference, the links and the code blocks.

mod blocks;
mod coverage;
mod files;
mod kinds;
mod shell;

use std::fmt::Write as _;
use std::fs;

use pulldown_cmark::{Event, Parser, Tag};

use self::blocks::{find_workspace_root, read_pages};
use crate::sandbox::Sandbox;

/// Lists the anchors that GitHub generates for the headings of `page`.
fn list_anchors(page: &str) -> impl Iterator<Item = String> {
    page.lines().filter(|line| line.starts_with('#')).map(|heading| {
        let slug = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        slug.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    })
}

#[test]
fn every_relative_link_resolves() {
    for (path, page) in read_pages() {
        for event in Parser::new(&page) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
                && !dest_url.contains("://")
            {
                let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
                let page_path = find_workspace_root().join(&path);
                let target =
                    if file.is_empty() { page_path } else { page_path.with_file_name(file) };
                let has_anchor = || {
                    list_anchors(&fs::read_to_string(&target).unwrap())
                        .any(|heading| heading == anchor)
                };
                assert!(target.exists(), "{path} links to the missing file {dest_url}");
                assert!(
                    anchor.is_empty() || has_anchor(),
                    "{path} links to the missing heading {dest_url}"
                );
            }
        }
    }
}

#[test]
fn the_command_reference_is_current() {
    let path = find_workspace_root().join("docs/commands.md");
    let current = generate_reference();
    if std::env::var_os("BRIDLE_UPDATE").is_some() {
        fs::write(&path, &current).unwrap();
    }
    let stored = fs::read_to_string(path).unwrap_or_default();
    pretty_assertions::assert_eq!(stored, current, "run this test with BRIDLE_UPDATE=1");
}

fn generate_reference() -> String {
    let project = Sandbox::without_git();
    let get_help = |args: &[&str]| project.run_bridle(args).assert_exit_code(0).stdout;
    let mut page = format!(
        "# Commands\n\n<!-- Generated from the binary: BRIDLE_UPDATE=1 cargo test reference -->\n\n\
         Results go to stdout and progress to stderr. Every command accepts the options below.\n\n\
         ```text\n{}```\n",
        get_help(&["--help"])
    );
    for command in bridle::cli::build_parser().get_subcommands() {
        let name = command.get_name();
        let text = get_help(&[name, "--help"]);
        let command_help = match (text.split_once("Shared options:"), text.rfind("Example:")) {
            (Some((command_help, _)), Some(example)) => {
                format!("{command_help}{}", &text[example..])
            }
            _ => text,
        };
        let command_help: Vec<_> = command_help.lines().map(str::trim_end).collect();
        let _ = write!(page, "\n## {name}\n\n```text\n{}\n```\n", command_help.join("\n"));
    }
    page
}
