//! Kills process groups, and the descendants that have left them.
//!
//! Shells with job control, `timeout` and many tools put their children in new groups. On Linux
//! those are found through the parent IDs in `/proc`. Processes receive `SIGSTOP` before they are
//! listed, so that none can fork undetected. Without `/proc`, only the groups are killed.

use std::collections::HashSet;
use std::fs;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process_group};

/// The wait after `SIGTERM`: enough for brief cleanup, such as removing a lock file.
const SIGTERM_TIMEOUT: Duration = Duration::from_millis(200);
/// The wait after `SIGKILL`. Only a process in uninterruptible sleep takes longer to exit.
const SIGKILL_TIMEOUT: Duration = Duration::from_secs(1);
/// Bounds the search if a process cannot be stopped and continues to fork.
const MAX_SCAN_ROUNDS: usize = 64;

/// Kills `groups` and their descendants. `reap` collects the direct child's exit status, and
/// returns whether the child has exited.
pub(super) fn kill_groups(groups: &[u32], reap: &mut dyn FnMut() -> bool) {
    let mut tree = ProcessTree { groups, members: HashSet::new() };
    for (signal, timeout) in [(Signal::TERM, SIGTERM_TIMEOUT), (Signal::KILL, SIGKILL_TIMEOUT)] {
        tree.stop_and_list_members();
        tree.send_signal(signal);
        tree.send_signal(Signal::CONT);
        let started_at = Instant::now();
        while !(reap() & tree.remove_exited_processes()) && started_at.elapsed() < timeout {
            std::thread::sleep(Duration::from_millis(1));
        }
        if tree.members.is_empty() && !groups.iter().copied().any(group_exists) {
            return;
        }
    }
}

pub(super) fn group_exists(group: u32) -> bool {
    to_pid(group).is_some_and(|group| test_kill_process_group(group).is_ok())
}

struct ProcessTree<'a> {
    groups: &'a [u32],
    members: HashSet<u32>,
}

impl ProcessTree<'_> {
    fn stop_and_list_members(&mut self) {
        for _ in 0..MAX_SCAN_ROUNDS {
            self.send_signal(Signal::STOP);
            let previous_count = self.members.len();
            for process in list_processes() {
                let is_member = self.groups.contains(&process.group)
                    || self.members.contains(&process.parent)
                    || self.members.contains(&process.group);
                if is_member {
                    self.members.insert(process.id);
                }
            }
            if self.members.len() == previous_count {
                return;
            }
        }
    }

    /// Ignores errors, because a process may have exited since it was listed.
    fn send_signal(&self, signal: Signal) {
        for group in self.groups.iter().copied().filter_map(to_pid) {
            let _ = kill_process_group(group, signal);
        }
        let is_outside = |process: &Process| !self.groups.contains(&process.group);
        let outside =
            self.members.iter().copied().filter_map(read_running_process).filter(is_outside);
        for process in outside.filter_map(|process| to_pid(process.id)) {
            let _ = kill_process(process, signal);
        }
    }

    /// Returns whether no member remains.
    fn remove_exited_processes(&mut self) -> bool {
        self.members.retain(|id| read_running_process(*id).is_some());
        self.members.is_empty()
    }
}

struct Process {
    id: u32,
    parent: u32,
    group: u32,
}

fn list_processes() -> impl Iterator<Item = Process> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| read_running_process(entry.file_name().to_str()?.parse().ok()?))
}

fn read_running_process(id: u32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    // The process name is in parentheses, and may contain any bytes, including `)`.
    let after_name = stat.rsplit(|byte| *byte == b')').next()?;
    let mut fields = str::from_utf8(after_name).ok()?.split_ascii_whitespace();
    fields.next().filter(|state| !matches!(*state, "Z" | "X"))?;
    Some(Process { id, parent: fields.next()?.parse().ok()?, group: fields.next()?.parse().ok()? })
}

fn to_pid(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok()?)
}
