//! Reads one of a program's streams, in bounded memory.

use std::collections::VecDeque;
use std::io::{self, Write};

use tokio::io::{AsyncRead, AsyncReadExt};

use crate::io::Bytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Capture {
    pub(super) limit: usize,
    pub(super) keep_end: bool,
    pub(super) echo: Option<EchoTarget>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EchoTarget {
    Stdout,
    Stderr,
}

impl Default for Capture {
    fn default() -> Self {
        Self { limit: 64 << 20, keep_end: false, echo: None }
    }
}

/// The bytes read so far. They outlive the read future, which a timeout may cancel.
pub(super) struct CaptureBuffer {
    options: Capture,
    buffer: VecDeque<u8>,
    pub(super) truncated: bool,
}

impl CaptureBuffer {
    pub(super) fn new(options: Capture) -> Self {
        Self { options, buffer: VecDeque::new(), truncated: false }
    }

    pub(super) async fn read_to_end(
        &mut self,
        stream: Option<impl AsyncRead + Unpin>,
    ) -> io::Result<()> {
        let Some(mut stream) = stream else { return Ok(()) };
        let mut chunk = Vec::with_capacity(64 << 10);
        while stream.read_buf(&mut chunk).await? > 0 {
            self.append_chunk(&chunk);
            chunk.clear();
        }
        Ok(())
    }

    fn append_chunk(&mut self, chunk: &[u8]) {
        let Capture { limit, keep_end, echo } = self.options;
        let excess = (self.buffer.len() + chunk.len()).saturating_sub(limit);
        self.truncated |= excess > 0;
        let accepted = if keep_end { chunk } else { &chunk[..chunk.len() - excess] };
        self.buffer.extend(accepted);
        self.buffer.drain(..self.buffer.len().saturating_sub(limit));
        // A write error on this process's stream is not a failure of the command.
        let _ = match echo {
            Some(EchoTarget::Stdout) => {
                io::stdout().write_all(accepted).and_then(|()| io::stdout().flush())
            }
            Some(EchoTarget::Stderr) => io::stderr().write_all(accepted),
            None => Ok(()),
        };
    }

    pub(super) fn into_bytes(self) -> Bytes {
        Bytes(self.buffer.into())
    }
}
