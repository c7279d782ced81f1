//! A hook whose behaviour `FIXTURE` selects. The real-client tests use it too.

use std::hint::black_box;
use std::process::Command;
use std::{fs, thread};

use hooks::prelude::*;

use crate::fixture_answers;

/// `behaviour` is a name from [`run_behaviour`] or `fixture_answers`, then options, separated by
/// commas.
pub fn main(behaviour: &str) -> ExitCode {
    let mut words = behaviour.split(',');
    let name = words.next().unwrap().to_owned();
    match name.as_str() {
        "typed" => return Hook::new(deny_by_tool_name).matcher("Bash").run(),
        "reads" => return hooks::run(deny_with_file_contents),
        "manual" => {
            let channel = hooks::Channel::take().unwrap();
            return channel.send(
                &Interpreter::new(CustomState::default())
                    .run_blocking(parse_manually())
                    .unwrap()
                    .to_response(),
            );
        }
        _ => {}
    }
    let hook = Hook::new(move |event| run_behaviour(name.clone(), event))
        .deadline(Duration::from_secs(120));
    let hook = words.fold(hook, |hook, option| match option {
        "short-deadline" => hook.deadline(Duration::from_secs(1)),
        "early" => {
            println!("an early line");
            hook
        }
        "fail-open" => hook.fail_open(),
        "block-repeatedly" => hook.block_repeatedly(),
        event => hook.on(EventKind::from_name(event).unwrap()),
    });
    hook.run()
}

#[saga]
async fn deny_by_tool_name(event: PreToolUse) -> PreToolUseAnswer {
    Answer::deny(format!("no {}", event.tool_name))
}

#[saga]
pub async fn deny_with_file_contents(_: PreToolUse) -> PreToolUseAnswer {
    Answer::deny(yield_!(Call(saga::io::read_file("reason"))).unwrap())
}

#[derive(Default)]
struct CustomState {
    base: hooks::BaseState,
}

impl AsMut<hooks::BaseState> for CustomState {
    fn as_mut(&mut self) -> &mut hooks::BaseState {
        &mut self.base
    }
}

#[saga(state = CustomState)]
async fn parse_manually() -> PreToolUseAnswer {
    let payload = yield_!(hooks::validate_input()).unwrap();
    let event = yield_!(hooks::parse_input::<PreToolUse, CustomState>(payload)).unwrap();
    let session = yield_!(Select(|state: &CustomState| state.base.session_id.clone()));
    Answer::deny(format!("no {} in {session}", event.tool_name))
}

#[saga]
async fn run_behaviour(name: String, event: Event) -> Answer {
    if let Some(answer) = fixture_answers::create_answer(&name, &event) {
        return answer;
    }
    match name.as_str() {
        "exits" => std::process::exit(0),
        "stops" => yield_!(Stop("the fixture stops")),
        "completes" => yield_!(Complete("the fixture is done")),
        "prints" => yield_!(Call(print_stray_output())),
        "panics" => panic!("the fixture panics"),
        "overflows" => _ = overflow_stack(0),
        "sleeps" => thread::sleep(Duration::MAX),
        "spins" => while black_box(true) {},
        "blocks-with-command" => {
            let script = "exec > pipe; echo started; sleep 60; echo survived";
            let _running = yield_!(Fork(Call(saga::io::Command::shell(script))));
            thread::sleep(Duration::MAX);
        }
        "waits" => {
            yield_!(Defer(Call(create_file("cleaned"))));
            yield_!(Call(start_child()));
            yield_!(Delay(Duration::MAX));
        }
        other => unreachable!("{other}"),
    }
    fixture_answers::create_denial(&event)
}

fn overflow_stack(depth: u64) -> u64 {
    if black_box(true) { black_box(overflow_stack(depth + 1)) + 1 } else { depth }
}

#[effect]
fn print_stray_output() {
    println!("a stray line");
    print!("half a line");
    assert!(Command::new("echo").arg("a child's line").status().unwrap().success());
}

#[effect]
fn create_file(name: &'static str) {
    fs::write(name, "").unwrap();
}

/// The child inherits the hook's stderr, so that stream reaches EOF only after the child exits.
#[effect]
fn start_child() {
    #[expect(clippy::zombie_processes, reason = "the hook must kill the child")]
    Command::new("sh").args(["-c", "sleep 60; touch survived"]).spawn().unwrap();
    eprintln!("started");
}
