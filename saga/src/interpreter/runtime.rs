//! A tokio runtime that is built only if some effect needs one.
//!
//! A run of inline effects is polled on the calling thread, with no I/O driver and no other thread.

use std::pin::{Pin, pin};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use futures::FutureExt;
use tokio::runtime::{Builder, Runtime};

use crate::Work;

#[derive(Default)]
pub(crate) struct LazyRuntime {
    runtime: OnceLock<Runtime>,
    driving: AtomicBool,
}

impl LazyRuntime {
    /// Whether the run is now being polled by the runtime.
    #[inline]
    pub(super) fn is_driving(&self) -> bool {
        self.driving.load(Relaxed)
    }

    /// Polls `work` in the runtime's context.
    pub(super) fn wrap_in_context<T: Send + 'static>(
        self: &Arc<Self>,
        mut work: Work<'static, T>,
    ) -> Work<'static, T> {
        let runtime = Arc::clone(self);
        Work::later(std::future::poll_fn(move |cx| {
            let _context = runtime.get_or_build().enter();
            work.poll_unpin(cx)
        }))
    }

    fn get_or_build(&self) -> &Runtime {
        self.runtime.get_or_init(|| {
            // The interpreter turns this panic into the run's outcome.
            Builder::new_current_thread().enable_all().build().expect("cannot start tokio")
        })
    }

    pub(crate) fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.drive(pin!(future))
    }

    fn drive<T>(&self, mut future: Pin<&mut dyn Future<Output = T>>) -> T {
        let waker = Waker::from(Arc::new(ThreadWaker(thread::current())));
        loop {
            if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                return value;
            }
            if let Some(runtime) = self.runtime.get() {
                self.driving.store(true, Relaxed);
                return runtime.block_on(future);
            }
            thread::park();
        }
    }
}

impl Drop for LazyRuntime {
    fn drop(&mut self) {
        // A cancelled blocking effect may never return, and must not block the caller.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

struct ThreadWaker(Thread);

impl Wake for ThreadWaker {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
