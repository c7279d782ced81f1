//! A child process that is killed when it is dropped.

use std::io;
use std::process::ExitStatus;
use std::sync::Mutex;

use crate::sync::lock;

/// The process ID of each running command, which is also its process group ID.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// Kills every command that this process is running, with its descendants, from any thread.
///
/// Cancelling a run already kills its commands. Call this before an exit that cannot wait for the
/// cancellation, for example when the run's thread is blocked.
pub fn kill_commands() {
    #[cfg(unix)]
    super::tree::kill_groups(&lock(&RUNNING).clone(), &mut || true);
}

pub(in crate::io) struct Child {
    pub(in crate::io) process: tokio::process::Child,
    id: Option<u32>,
    exited: bool,
}

impl Child {
    pub(super) fn spawn(mut command: tokio::process::Command) -> io::Result<Self> {
        #[cfg(unix)]
        command.process_group(0);
        // The lock is held across the spawn, so that `kill_commands` cannot miss this process.
        let mut running = lock(&RUNNING);
        let process = command.kill_on_drop(true).spawn()?;
        let id = process.id();
        running.extend(id);
        Ok(Self { process, id, exited: false })
    }

    pub(in crate::io) async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.process.wait().await?;
        self.exited = true;
        Ok(status)
    }

    /// Blocks until the process and its descendants have exited, which is fast unless they ignore
    /// `SIGTERM`. It is synchronous because an effect is cancelled by dropping it.
    pub(super) fn kill(&mut self) {
        let Some(id) = self.id.take() else { return };
        #[cfg(unix)]
        if !self.exited || super::tree::group_exists(id) {
            super::tree::kill_groups(&[id], &mut || !matches!(self.process.try_wait(), Ok(None)));
        }
        lock(&RUNNING).retain(|running| *running != id);
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}
