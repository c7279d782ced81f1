//! A hook in a PID namespace, as in a container. Creating one needs the same privileges as the
//! client's network namespace.

use std::process::{Command, Stdio};

use super::build_fixture;

#[test]
fn blocked_hook_exits_cleanly_with_session_id_zero() {
    // The session leader is outside the namespace, so `getsid` returns 0. The shell prevents the
    // hook from being PID 1, which cannot kill itself.
    let script = r#"echo '{"tool_name":"Bash","tool_input":{}}' | "$0""#;
    let mut command = Command::new("unshare");
    command.args(["--pid", "--fork", "sh", "-c", script]).arg(build_fixture());
    command.env_clear().env("PATH", "/usr/bin:/bin").env("FIXTURE", "sleeps,short-deadline");
    let output = command.stdin(Stdio::null()).output().unwrap();

    assert!(output.status.success(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("deadline of 1s"), "{output:?}");
    assert!(!String::from_utf8_lossy(&output.stderr).contains("panicked"), "{output:?}");
}
