//! `bridle new-agent`.

use bridle_core::error::{Exit, Result};
use bridle_core::report::Page;
use bridle_harness::Scope;
use saga::prelude::*;
use serde_json::json;

use crate::io::files::list_files;
use crate::io::harness::find_agent;
use crate::io::prompt::name::{Name, NameSyntax};
use crate::io::prompt::question::Question;
use crate::services::authoring::author::{self, BodyFlags};
use crate::services::authoring::drafting::{self, BodyKind};
use crate::services::authoring::{Body, Coverage, NewFile, parse_globs};
use crate::services::context::Context;

/// Add a read-only reviewer, or a worker with a write scope
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The agent's name, in kebab-case
    pub name: Option<String>,
    /// What the agent does and when to use it. Claude selects agents by this text
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub description: Option<String>,
    /// Create a worker that may write to matching files; repeat, or separate with commas
    #[arg(long, value_name = "GLOB")]
    pub scope: Vec<String>,
    /// Create a read-only reviewer [default without --scope]
    #[arg(long, alias = "read-only", conflicts_with = "scope")]
    pub reviewer: bool,
    #[command(flatten)]
    pub body: BodyFlags,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let scope = (args.reviewer || !args.scope.is_empty()).then(|| args.scope.join(","));
    let inputs = [
        (args.name, Question::for_name("agent", NameSyntax::Flat)),
        (
            args.description,
            Question::text("What does it do, and when should Claude use it?", "--description"),
        ),
        (
            scope,
            Question::text("Which files may it write? (globs; none for a reviewer)", "--scope")
                .with_default(""),
        ),
    ];
    let draft = args.body.resolve_draft_flag(&cx);
    let ([name, description, scope], is_drafted) =
        yield_!(author::prompt_for_inputs(inputs, draft))?;
    let (name, scope) = (Name::parse_flat(&name)?, parse_globs(&[scope]));
    let existing_agent = yield_!(Call(find_agent(cx.project.root.clone(), name.to_string())));
    if let Some(other) = existing_agent.filter(|other| other.path != NewAgent::build_path(&name)) {
        return Err(author::build_name_conflict_error(&other.name, &other.path));
    }

    let (role, subject, mut notes) = if scope.is_empty() {
        let notes = Page::from_line(
            "The agent is read-only. `bridle spawn-reviewers` runs it with the other reviewers.",
        );
        (Role::Reviewer, BodyKind::Reviewer, notes)
    } else {
        let files = yield_!(Call(list_files(cx.project.clone())))?;
        let mut notes = Coverage::from_files(&Scope::new_rooted(&scope), &files)
            .to_page("The agent may write to");
        notes.blank_line().line(
            "The plugin's hook enforces this scope. Without the plugin, it is only an instruction.",
        );
        (Role::Worker(scope.clone()), BodyKind::Worker, notes)
    };
    let task = is_drafted.then(|| drafting::build_body_task(subject, &name, &description, &scope));
    let body = yield_!(author::resolve_body(&cx, args.body, task, &mut notes))?;
    yield_!(author::write_and_report(
        &cx,
        NewAgent { name, description, role, body }.to_file()?,
        notes
    ))
}

const REVIEWER_TEMPLATE: &str = include_str!("../../templates/new/reviewer.md");
const WORKER_TEMPLATE: &str = include_str!("../../templates/new/worker.md");

/// An agent's tool set. Neither role has Bash, through which an agent could write any file.
#[derive(PartialEq)]
enum Role {
    /// Reads and searches.
    Reviewer,
    /// Also writes the files that match these globs.
    Worker(Vec<String>),
}

struct NewAgent {
    name: Name,
    description: String,
    role: Role,
    body: Body,
}

impl NewAgent {
    fn build_path(name: &Name) -> String {
        format!(".claude/agents/{name}.md")
    }

    fn to_file(&self) -> Result<NewFile> {
        let (template, tools, scope) = match &self.role {
            Role::Reviewer => (REVIEWER_TEMPLATE, "Read, Grep, Glob", [].as_slice()),
            Role::Worker(scope) => {
                (WORKER_TEMPLATE, "Read, Grep, Glob, Edit, Write", scope.as_slice())
            }
        };
        let fields = json!({
            "name": self.name.as_str(),
            "description": self.description,
            "tools": tools,
            "role": (self.role == Role::Reviewer).then_some("reviewer"),
            "scope": scope,
        });
        let body = self.body.render(template, &self.description, scope)?;
        NewFile::from_parts(Self::build_path(&self.name), fields, &body)
    }
}

#[cfg(test)]
mod tests {
    use bridle_harness::Harness;

    use super::*;
    use crate::services::mocks::{get_printed_report, get_written_files, mock_project, parse_args};

    const ARGUMENTS: [&str; 7] =
        ["docs", "-d", "Writes docs", "--scope", "docs/**", "--step", "Be brief."];

    #[test]
    fn writes_scope_in_worker_prompt_and_reports_match_count() {
        let mocks =
            mock_project(&[("docs/a.md", ""), ("src/docs/b.md", "")]).on_any(|_: &find_agent| None);
        let run = mocks.run(run(Context::for_test("/p"), parse_args(&ARGUMENTS)));
        let agent = Harness::from_files(get_written_files(&run.trace)).agents.remove(0);
        assert!(agent.body().contains("match `docs/**`"), "{}", agent.text);
        assert!(agent.body().contains("\n1. Be brief.\n\n"), "{}", agent.text);
        assert!(get_printed_report(&run.trace).contains("The agent may write to 1 of 2 files"));
    }

    #[test]
    fn rejects_name_used_by_another_file() {
        let other = Harness::from_files([(
            ".claude/agents/old.md",
            "---\nname: docs\ndescription: d\n---\n",
        )])
        .agents
        .pop();
        let run = mock_project(&[])
            .sequence::<find_agent>([other])
            .run(run(Context::for_test("/p"), parse_args(&ARGUMENTS)));
        assert!(
            run.unwrap().unwrap_err().to_string().contains("old.md already uses the name `docs`")
        );
    }

    #[test]
    fn worker_has_scoped_write_access_and_reviewer_is_read_only() {
        let load_agent = |role| {
            let definition = NewAgent {
                name: Name::parse_flat("a").unwrap(),
                description: "Docs: \"all\" --- of them".into(),
                role,
                body: Body::Template(Vec::new()),
            };
            let NewFile { path, text } = definition.to_file().unwrap();
            Harness::from_files([(path, text)]).agents.remove(0)
        };
        let (reviewer, worker) =
            (load_agent(Role::Reviewer), load_agent(Role::Worker(vec!["docs/**".into()])));
        assert_eq!(reviewer.description, "Docs: \"all\" --- of them");
        assert!(!reviewer.can_use("Write"));
        assert!(!reviewer.can_use("Bash"));
        assert!(reviewer.scope.is_none());
        assert!(worker.can_use("Write"));
        assert!(!worker.can_use("Bash"));
        let scope = worker.scope.unwrap();
        assert!(scope.matches("docs/a.md"));
        assert!(!scope.matches("src/docs/a.md"));
    }
}
