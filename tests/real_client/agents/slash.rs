//! The slash commands, with a scripted model that follows the relay as their text describes it.

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use pretty_assertions::assert_eq;
use serde_json::{Map, Value, json};

use super::{create_changed_project, create_review};
use crate::support::{
    Project, Reply, Request, RunOutput, Script, call_bash, call_tool, reply_text,
};

const BRIEF: &str = "Read all of ";

/// Sends the slash command `prompt`. Only the command's frontmatter approves tools.
///
/// `answer_brief` plays a subagent, and `answer_question` the user. Print mode has no
/// AskUserQuestion, so the model writes the user's answers itself.
fn run_slash_command(
    project: &Project,
    prompt: &str,
    line: &'static str,
    answer_brief: impl Fn(&str) -> Value + Send + Sync + 'static,
    answer_question: fn(&Value) -> Value,
) -> RunOutput {
    project.invoke_bridle(&["install-plugin", "--scope=user"]).run([]).assert_success();
    let script = Script::new(move |request| match find_brief_file(request) {
        _ if request.list_tool_names().is_empty() => reply_text("done"),
        Some(file) => match request.list_tool_results().first() {
            None => call_tool("Read", json!({ "file_path": file })),
            Some(brief) => reply_text(answer_brief(&brief.text).to_string()),
        },
        None => create_main_agent_reply(request, line, answer_question),
    });
    let run = project.prompt_claude(prompt).arg("--permission-mode=manual").run(script);
    run.assert_success().assert_sent(&format!("Run `{}", line.split(" '").next().unwrap()));
    run
}

/// The brief file in the request's first message, if the request is from a subagent.
fn find_brief_file(request: &Request) -> Option<String> {
    let opening = request.body["messages"][0].to_string();
    let file = opening.split_once(&format!("{BRIEF}/"))?.1.split(' ').next()?;
    Some(format!("/{file}"))
}

fn create_main_agent_reply(
    request: &Request,
    line: &str,
    answer_question: fn(&Value) -> Value,
) -> Reply {
    let results = request.list_tool_results();
    let mut rounds = results.iter().enumerate().filter_map(|(index, result)| {
        Some((index, parse_object_with_key("pending", &result.text)?))
    });
    let Some((index, round)) = rounds.next_back() else {
        return if results.is_empty() { call_bash(line) } else { reply_text("done") };
    };
    let (tasks, questions): (Vec<_>, Vec<_>) =
        round["pending"].as_array().unwrap().iter().partition(|item| item["kind"] == "task");
    let later_results = &results[index + 1..];
    if later_results.len() < tasks.len() {
        let call_agent = |task: &&Value| {
            let prompt =
                format!("{BRIEF}{} and do what it says.", task["brief_file"].as_str().unwrap());
            call_tool(
                "Agent",
                json!({ "subagent_type": task["subagent"], "description": task["label"], "prompt": prompt, "run_in_background": false }),
            )
        };
        return tasks.iter().map(call_agent).reduce(Reply::and).unwrap();
    }
    let get_id = |item: &Value| item["id"].as_str().unwrap().to_owned();
    let task_answers = tasks
        .iter()
        .zip(later_results)
        .map(|(task, result)| (get_id(task), json!(parse_first_object(&result.text))));
    let answers: Map<_, _> = task_answers
        .chain(questions.iter().map(|item| (get_id(item), answer_question(item))))
        .collect();
    let answers = json!(answers).to_string();
    let [file, next] = ["answers_file", "next"].map(|key| round[key].as_str().unwrap());
    // Answers to questions are passed inline and answers to tasks in the file, to cover both paths.
    let steps = match tasks.is_empty() {
        true => vec![call_bash(&next.replace(file, &format!("'{answers}'")))],
        false => vec![
            call_tool("Write", json!({ "file_path": file, "content": answers })),
            call_bash(next),
        ],
    };
    steps.into_iter().nth(later_results.len() - tasks.len()).unwrap_or_else(|| reply_text("done"))
}

/// The first JSON object in `text`, which may contain other output.
fn parse_first_object(text: &str) -> Option<Value> {
    serde_json::Deserializer::from_str(&text[text.find('{')?..]).into_iter().next()?.ok()
}

fn parse_object_with_key(key: &str, text: &str) -> Option<Value> {
    parse_first_object(text).filter(|object| object.get(key).is_some())
}

/// The output of the last tool call.
fn get_last_result(run: &RunOutput) -> String {
    run.list_tool_results().pop().unwrap().text
}

#[test]
fn verify_gives_the_same_report_as_in_a_terminal_and_its_reviewers_run_in_parallel() {
    let project = create_changed_project();
    project.write(
        ".claude/agents/s.md",
        "---\nname: review-security\ndescription: d\ntools: Read\n---\nOur own reviewer.",
    );
    let answer_brief = |brief: &str| {
        create_review(if brief.contains("ways to attack") { "blocker" } else { "major" })
    };

    // Neither subagent answers until both have read their briefs.
    let (arrived, signal) = (Mutex::new(0), Condvar::new());
    let answer_when_both_started = move |brief: &str| {
        let mut arrived = arrived.lock().unwrap();
        *arrived += 1;
        signal.notify_all();
        let waited = signal
            .wait_timeout_while(arrived, Duration::from_secs(60), |arrived| *arrived < 2)
            .unwrap()
            .1;
        assert!(!waited.timed_out(), "the subagents ran sequentially");
        answer_brief(brief)
    };
    let relayed = run_slash_command(
        &project,
        "/bridle:verify",
        "bridle verify --relay",
        answer_when_both_started,
        |_| Value::Null,
    );
    relayed.assert_sent("Our own reviewer.");

    let headless =
        Script::new(move |request| call_tool("StructuredOutput", answer_brief(&request.to_text())));
    let terminal = project.invoke_bridle(&["verify"]).run(headless);
    assert!(
        terminal.stdout.contains("blocker [review] by review-functional, review-security"),
        "{terminal}"
    );
    assert_eq!(get_last_result(&relayed), format!("Exit code 1\n{}", terminal.stdout.trim_end()));
}

#[test]
fn generate_harness_relays_conflicts_and_writes_only_what_was_approved() {
    let project = create_changed_project();
    project
        .write("HARNESS.md", "Replace me.\n")
        .write("GLOSSARY.md", "Keep me.\n")
        .write("CLAUDE.md", "Mine.\n");
    let answer_question = |question: &Value| match question["prompt"].as_str().unwrap() {
        prompt if question["form"] == "confirm" => {
            json!(prompt.contains("HARNESS.md") && !prompt.contains("CLAUDE.md"))
        }
        _ => Value::Null,
    };
    let run = run_slash_command(
        &project,
        "/bridle:generate-harness",
        "bridle generate-harness --relay",
        |_| Value::Null,
        answer_question,
    );

    run.assert_sent("-Keep me.");
    assert_ne!(project.read("HARNESS.md"), "Replace me.\n", "{run}");
    assert_eq!([project.read("GLOSSARY.md"), project.read("CLAUDE.md")], ["Keep me.\n", "Mine.\n"]);
    assert!(project.exists(".claude/rules/bridle-mode.md"));
}

#[test]
fn plugin_hook_restricts_worker_subagent_to_scope() {
    let project = create_changed_project();
    project.write(".claude/agents/w.md", "---\nname: w\ndescription: d\nscope: [web]\n---\nWork.");
    project.invoke_bridle(&["install-plugin", "--scope=user"]).run([]).assert_success();
    let call_write = |file| {
        call_tool("Write", json!({ "file_path": project.resolve_path(file), "content": "x" }))
    };
    let writes = call_write("web/a").and(call_write("api/a"));
    let script =
        Script::new(move |request| match (find_brief_file(request), request.count_turns()) {
            (Some(_), 0) => writes.clone(),
            (Some(_), _) => reply_text(r#"{"status": "done", "summary": "Wrote."}"#),
            (None, _) => {
                create_main_agent_reply(request, "bridle fan-out --relay 'w' 'src/*.js'", |_| {
                    Value::Null
                })
            }
        });
    let run = project
        .prompt_claude("/bridle:fan-out w src/*.js")
        .arg("--permission-mode=acceptEdits")
        .run(script);
    assert!(get_last_result(&run).contains("1 of 1 item done"), "{run}");
    assert!(project.exists("web/a"));
    assert!(!project.exists("api/a"));
}

#[test]
fn arguments_reach_the_model_as_text_and_run_nothing() {
    let project = create_changed_project();
    project.invoke_bridle(&["install-plugin", "--scope=user"]).run([]).assert_success();
    let prompt =
        "/bridle:learn don't; touch one $(touch two) !`touch three`\n```!\ntouch four\n```";
    let run = project.prompt_claude(prompt).args(["--allowedTools", "Bash"]).run([]);
    run.assert_success().assert_sent("The user's arguments: don't; touch one $(touch two)");
    assert!(["one", "two", "three", "four"].iter().all(|file| !project.exists(file)));
}

#[test]
fn learn_writes_rule_that_denies_next_violating_edit() {
    let project = create_changed_project();
    let draft = |_: &str| {
        let check = json!({
            "kind": "code", "source": "console.log($$$)", "message": "Use logger.info.",
            "bad": ["console.log('hi')"], "good": ["logger.info('hi')"],
        });
        json!({ "rule": "logging", "description": "Logging", "paths": ["src/**/*.js"], "prose": "Log through `logger`.", "enforce": check })
    };
    let line = "bridle learn --relay 'Don'\\''t use console.log'";
    let run =
        run_slash_command(&project, "/bridle:learn Don't use console.log", line, draft, |_| {
            json!(true)
        });
    assert!(project.exists(".claude/rules/logging.md"), "{run}");

    let call_write = |file, content| {
        call_tool("Write", json!({ "file_path": project.resolve_path(file), "content": content }))
    };
    let edits = [
        call_write("src/bad.js", "console.log(1)\n"),
        call_write("src/good.js", "logger.info(1)\n"),
    ];
    project
        .prompt_claude("Add logging.")
        .arg("--permission-mode=acceptEdits")
        .run(edits)
        .assert_sent("Use logger.info.");
    assert!(!project.exists("src/bad.js"));
    assert!(project.exists("src/good.js"));
}
