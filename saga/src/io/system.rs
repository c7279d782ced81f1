//! Effects for environment variables, the system clock, stdin and debugger attachment.

use std::env::{self, VarError};
use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime};

use super::Error;
use crate::{Log, Work};

const DEBUGGER_POLL_INTERVAL: Duration = Duration::from_millis(50);

call! {
    /// Reads an environment variable: `None` if it is not set, an error if it is not Unicode.
    fn env_var(name: String)
}
operation!(env_var -> Result<Option<String>, Error>, |env_var { name }, _| {
    Work::ready(match env::var(&name) {
        Ok(value) => Ok(Some(value)),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => {
            Err(Error::new(ErrorKind::InvalidData, format!("the value of {name} is not Unicode")))
        }
    })
});

call! {
    /// Reads the clock. In a test, see [`Mocks::clock`](crate::test::Mocks::clock).
    fn now()
}
operation!(now -> SystemTime, |_, _| Work::ready(SystemTime::now()));

call! {
    /// Reads all of stdin as UTF-8. Other branches continue to run, so a `Timeout` can cancel it.
    fn read_stdin()
}
operation!(read_stdin -> Result<String, Error>, |_, _| {
    Work::spawn_thread(|| {
        io::read_to_string(io::stdin()).map_err(|cause| Error::from_io_error("read stdin", &cause))
    })
});

call! {
    /// Prints the process ID to stderr and waits until a debugger attaches, or returns `false`
    /// after `limit`. It needs Linux's `/proc`.
    fn wait_for_debugger(limit: Duration)
}
operation!(wait_for_debugger -> Result<bool, Error>, |call, _| {
    Work::later(async move {
        let id = std::process::id();
        Log::info(format!("waiting for a debugger: attach one to process {id}")).print();
        tokio::time::timeout(call.limit, wait_for_tracer()).await.unwrap_or(Ok(false))
    })
});

async fn wait_for_tracer() -> Result<bool, Error> {
    loop {
        let status = std::fs::read_to_string("/proc/self/status").map_err(|cause| {
            Error::from_io_error("read /proc/self/status to detect a debugger", &cause)
        })?;
        let tracer = status.lines().find_map(|line| line.strip_prefix("TracerPid:"));
        if tracer.is_some_and(|id| id.trim() != "0") {
            return Ok(true);
        }
        tokio::time::sleep(DEBUGGER_POLL_INTERVAL).await;
    }
}
