//! The terminal output of `bridle`, on a pseudo-terminal created by `script`.

use crate::support::Project;

const CLEAR_LINE: &str = "\r\x1b[2K";

#[test]
fn ctrl_c_is_echoed_over_the_spinner_and_cleared_with_it() {
    let project = Project::new().with_bridle();
    project.write(".claude/bridle.toml", "[[check]]\nkind = 'test'\nrun = 'sleep 60'\n");
    let keys = r"until grep -qs Running ../screen; do sleep 0.05; done; printf '\003'";
    let session = format!("({keys}) | script -qec 'exec bridle check --all' /dev/null > ../screen");
    let run = project.create_command("sh").args(["-c", &session]).env("TERM", "xterm").run([]);
    assert_eq!(run.status.code(), Some(130), "{run}");

    let screen = project.read("../screen");
    assert!(screen.contains("\r^C"), "{screen:?}");
    assert!(!screen.contains('\n'), "{screen:?}");
    let (_, last_line) = screen.rsplit_once(CLEAR_LINE).unwrap();
    assert_eq!(last_line.trim(), "", "{screen:?}");
}
