//! Detects the CI provider, and the commands that it runs on a push or a pull request.

use std::collections::BTreeMap;

use bridle_core::path::{get_file_name, join_path, split_path};
use bridle_shell::NameSet;
use serde_json::Value;

use crate::analyzer::CommandAnalyzer;
use crate::ci::Ci;
use crate::document::{list_elements, list_entries, list_strings};
use crate::fact::Fact;
use crate::shell_text::{UNKNOWN, substitute_variables};
use crate::snapshot::Snapshot;

const GITHUB: &str = "github-actions";

/// The maximum matrix values analyzed. Larger matrices list platforms or shards, not scripts.
const MAX_MATRIX_VALUES: usize = 16;

/// Each provider and its configuration path, in priority order. GitHub Actions takes precedence if
/// a workflow runs on changes and the remote is not GitLab.
const PROVIDERS: &[(&str, &str)] = &[
    ("gitlab-ci", ".gitlab-ci.yml"),
    (GITHUB, ".github/workflows"),
    ("forgejo-actions", ".forgejo/workflows"),
    ("gitea-actions", ".gitea/workflows"),
    ("circleci", ".circleci/config.yml"),
    ("azure-pipelines", "azure-pipelines.yml"),
    ("buildkite", ".buildkite"),
    ("bitbucket-pipelines", "bitbucket-pipelines.yml"),
    ("woodpecker", ".woodpecker"),
    ("woodpecker", ".woodpecker.yml"),
    ("drone", ".drone.yml"),
    ("jenkins", "Jenkinsfile"),
    ("travis-ci", ".travis.yml"),
    ("appveyor", "appveyor.yml"),
    ("appveyor", ".appveyor.yml"),
];

/// GitHub actions and their equivalent commands.
const ACTIONS: &[(&str, &str)] = &[
    ("golangci/golangci-lint-action", "golangci-lint run"),
    ("dominikh/staticcheck-action", "staticcheck ./..."),
    ("astral-sh/ruff-action", "ruff check ."),
    ("chartboost/ruff-action", "ruff check ."),
    ("psf/black", "black --check ."),
    ("jakebailey/pyright-action", "pyright"),
    ("actions-rs/clippy-check", "cargo clippy"),
];

/// Substrings of the names of workflows that run no checks, even if a push triggers them.
const MAINTENANCE_KEYWORDS: &str =
    "release publish deploy codeql scorecard label stale pages downstream nightly bench fuzz";

/// The provider that the file at `path` configures.
pub fn find_provider(path: &str) -> Option<&'static str> {
    let is_yaml = path.ends_with(".yml") || path.ends_with(".yaml");
    let is_match = |config: &str| config == path || (is_yaml && config == split_path(path).0);
    PROVIDERS.iter().find(|(_, config)| is_match(config)).map(|(name, _)| *name)
}

pub fn parse_ci(snapshot: &Snapshot, analyzer: &CommandAnalyzer, remote: Option<&str>) -> Ci {
    let files: Vec<_> =
        snapshot.texts().filter_map(|(path, _)| Some((path, find_provider(path)?))).collect();
    let is_on_github = remote.is_none_or(|url| !url.contains("gitlab"))
        && files.iter().any(|(file, provider)| {
            *provider == GITHUB
                && !is_maintenance_workflow(file)
                && is_triggered_by_changes(snapshot.get_directory("").get_document(file))
        });
    let primary = PROVIDERS.iter().find(|(name, config_path)| {
        (*name == GITHUB || !is_on_github)
            && files
                .iter()
                .any(|(path, provider)| provider == name && path.starts_with(config_path))
    });
    let mut ci = Ci::default();
    ci.provider = primary.map(|(name, config_path)| Fact::new(*name, *config_path));
    for (file, provider) in files.into_iter().filter(|(file, _)| !is_maintenance_workflow(file)) {
        let document = snapshot.get_directory("").get_document(file);
        // A secondary provider's file, such as a leftover .travis.yml, is usually unused.
        let is_current = primary.is_some_and(|(name, _)| *name == provider) || provider == GITHUB;
        if is_current && (!provider.ends_with("-actions") || is_triggered_by_changes(document)) {
            let mut visitor = StepVisitor { file, analyzer, matrix: &Value::Null, ci: &mut ci };
            visitor.visit_node(document, "", &BTreeMap::new());
        }
    }
    ci
}

fn is_triggered_by_changes(workflow: &Value) -> bool {
    // YAML 1.1 parses the key `on` as true.
    let on = workflow.get("on").unwrap_or(&workflow["true"]);
    let has_event = |event| on.get(event).is_some() || list_strings(on).contains(&event);
    let is_tag_only = on["push"].get("tags").is_some() && on["push"].get("branches").is_none();
    ["pull_request", "merge_group", "workflow_call"].into_iter().any(has_event)
        || (has_event("push") && !is_tag_only)
}

/// Whether the pipeline passes even if the job or step `node` fails.
fn allows_failure(node: &Value) -> bool {
    let keys = ["continue-on-error", "allow_failure", "continueOnError", "soft_fail"];
    keys.iter().any(|key| node[key] == true) || node["failure"] == "ignore"
}

fn is_maintenance_workflow(file: &str) -> bool {
    let name = get_file_name(file);
    MAINTENANCE_KEYWORDS.split(' ').any(|keyword| name.contains(keyword))
        && !name.contains("test")
        && !name.starts_with("ci")
}

/// Collects steps from any provider's YAML. All providers store commands under a few common keys.
struct StepVisitor<'a> {
    file: &'a str,
    analyzer: &'a CommandAnalyzer<'a>,
    /// The matrix of the current job.
    matrix: &'a Value,
    ci: &'a mut Ci,
}

impl<'a> StepVisitor<'a> {
    fn visit_node(&mut self, node: &'a Value, dir: &str, inherited: &BTreeMap<String, String>) {
        let Value::Object(map) = node else {
            return list_elements(node).for_each(|item| self.visit_node(item, dir, inherited));
        };
        if allows_failure(node) {
            return;
        }
        let checks_out_other_repository = |step: &Value| {
            step["with"].get("repository").is_some() && step["with"].get("path").is_none()
        };
        if list_elements(&node["steps"]).any(checks_out_other_repository) {
            return;
        }
        if node.get("steps").is_some() {
            self.matrix = &node["strategy"]["matrix"];
        }
        let step_env: BTreeMap<_, _> = list_entries(&node["env"])
            .filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned())))
            .filter(|(_, value)| !value.contains('$'))
            .collect();
        let mut env = inherited.clone();
        env.extend(step_env.clone());
        let expand_expressions = |text: &str| {
            substitute_variables(text, "${{", "}}", |name| {
                match name.strip_prefix("env.").and_then(|name| env.get(name)) {
                    Some(value) => value.clone(),
                    None if name == "github.workspace" => ".".to_owned(),
                    None => UNKNOWN.to_owned(),
                }
            })
        };
        let directory_keys = [
            &node["working-directory"],
            &node["with"]["working-directory"],
            &node["defaults"]["run"]["working-directory"],
            &node["workingDirectory"],
        ];
        let directory = directory_keys.into_iter().find_map(Value::as_str);
        let dir = directory.map_or(dir.to_owned(), |path| join_path("", &expand_expressions(path)));

        let mut scripts: Vec<String> = get_action_command(node).into_iter().collect();
        for (key, value) in
            map.iter().filter(|(key, _)| !NameSet("with env on strategy").contains(key))
        {
            if NameSet("run script command commands bash pwsh test_script").contains(key)
                && !value.is_object()
            {
                scripts.push(list_strings(value).join("\n"));
            } else {
                self.visit_node(value, &dir, &env);
            }
        }
        for script in scripts {
            let mut analysis = self.analyzer.analyze_command(&expand_expressions(&script), &dir);
            // Tool arguments from a matrix are platform-specific, so only script calls are
            // recorded.
            for variant in expand_matrix(&script, self.matrix) {
                let variant = self.analyzer.analyze_command(&expand_expressions(&variant), &dir);
                analysis.scripts.extend(variant.scripts);
                analysis.advisory_scripts.extend(variant.advisory_scripts);
            }
            self.ci.add_step(self.file, &step_env, analysis);
        }
    }
}

/// Expands `script` once per value of the first `matrix` variable that it references.
fn expand_matrix(script: &str, matrix: &Value) -> Vec<String> {
    let parse_key = |(_, rest): (&str, &str)| {
        Some(rest.split_once("}}")?.0.trim().to_owned()).filter(|key| !key.contains(' '))
    };
    let Some(key) = script.split_once("matrix.").and_then(parse_key) else { return Vec::new() };
    let included = list_elements(&matrix["include"]);
    let values = list_strings(&matrix[&key])
        .into_iter()
        .chain(included.flat_map(|row| list_strings(&row[&key])));
    let variable = format!("matrix.{key}");
    let expand_with = |value: &str| {
        substitute_variables(script, "${{", "}}", |name| {
            if name == variable { value } else { UNKNOWN }.to_owned()
        })
    };
    values.take(MAX_MATRIX_VALUES).map(expand_with).collect()
}

fn get_action_command(step: &Value) -> Option<String> {
    let name = step["uses"].as_str()?.split('@').next()?;
    let get_input = |key: &str| step["with"][key].as_str().unwrap_or_default();
    match name {
        "actions-rs/cargo" => Some(format!("cargo {} {}", get_input("command"), get_input("args"))),
        "astral-sh/ruff-action" if !get_input("args").is_empty() => {
            Some(format!("ruff {}", get_input("args")))
        }
        _ => Some(ACTIONS.iter().find(|(action, _)| *action == name)?.1.to_owned()),
    }
}
