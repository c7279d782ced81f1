//! Tracing: the events of a run, and the `Trace` that is built from them.

mod event;
mod tree;
mod truncate;

use std::any::Any;
use std::fmt;
use std::time::Duration;

pub use event::{EffectId, Ended, Event, Kind, Started, Status};
pub(crate) use truncate::format_truncated;

use crate::operation::AnyValue;
use crate::{Log, Operation};

/// Every effect of a run, in the order in which they started.
///
/// It prints as an indented tree with timings, and with `{:#}` as the same tree without them.
///
/// ```
/// # use saga::{prelude::*, test::Mocks};
/// # #[effect] fn add(a: u8, b: u8) -> u8 { a + b }
/// #[saga]
/// async fn sums() { yield_!(All([Call(add(1, 2)), Call(add(3, 4))])); }
///
/// let trace = Mocks::new().real::<add>().run(sums()).trace;
/// assert_eq!(trace.names(), ["All", "add", "add"]);
/// assert_eq!(format!("{trace:#}"), "\
/// sums
///   All
///     Call add { a: 1, b: 2 } -> 3
///     Call add { a: 3, b: 4 } -> 7
/// ");
/// ```
#[derive(Default)]
pub struct Trace {
    pub(crate) entries: Vec<Entry>,
}

/// One effect in a [`Trace`].
#[derive(Debug)]
pub struct Entry {
    /// The start event.
    pub started: Started,
    /// The end event, or `None` while the effect is running.
    pub ended: Option<Ended>,
    /// In a test, the call or the log line itself.
    pub(crate) value: Option<Box<dyn AnyValue>>,
}

impl Entry {
    pub(crate) fn value<T: Any>(&self) -> Option<&T> {
        (self.value.as_deref()? as &dyn Any).downcast_ref()
    }
}

impl Trace {
    /// Returns the entries, in start order.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Returns the name of each effect and child saga: `["Log", "scan", "All", "check", ..]`. The
    /// root saga is omitted.
    pub fn names(&self) -> Vec<&'static str> {
        self.filter_names(|effect| effect.kind != Kind::Saga || effect.parent.is_some())
    }

    /// Returns the names of the `Call` effects only.
    pub fn call_names(&self) -> Vec<&'static str> {
        self.filter_names(|effect| effect.kind == Kind::Call)
    }

    fn filter_names(&self, predicate: fn(&Started) -> bool) -> Vec<&'static str> {
        let effects = self.entries.iter().map(|entry| &entry.started);
        effects.filter(|effect| predicate(effect)).map(|effect| effect.name).collect()
    }

    /// Returns the mocked calls of type `O`.
    ///
    /// # Panics
    ///
    /// If a call of type `O` was consumed by a real handler.
    #[track_caller]
    pub fn calls<O: Operation>(&self) -> Vec<&O> {
        let is_consumed = |Entry { started, value, .. }: &Entry| {
            started.kind == Kind::Call && started.name == O::NAME && value.is_none()
        };
        assert!(
            !self.entries.iter().any(is_consumed),
            "the arguments of `{}` were consumed by its real handler; mock it to inspect them",
            O::NAME
        );
        self.entries.iter().filter_map(Entry::value).collect()
    }

    /// The lines that were logged in a test.
    pub fn logs(&self) -> Vec<&Log> {
        self.entries.iter().filter_map(Entry::value).collect()
    }

    /// The time at which the last effect ended. In a test it is virtual.
    pub fn elapsed(&self) -> Duration {
        self.entries
            .iter()
            .filter_map(|entry| Some(entry.ended.as_ref()?.at))
            .max()
            .unwrap_or_default()
    }

    fn add_event(&mut self, event: Event) {
        match event {
            Event::Started(started) => {
                self.entries.push(Entry { started, ended: None, value: None })
            }
            Event::Ended(ended) => {
                if let Some(entry) = self.entries.get_mut(ended.id.0) {
                    entry.ended = Some(ended);
                }
            }
        }
    }
}

/// Builds a trace from all the events of one run, in order.
impl FromIterator<Event> for Trace {
    fn from_iter<I: IntoIterator<Item = Event>>(events: I) -> Self {
        let mut trace = Self::default();
        events.into_iter().for_each(|event| trace.add_event(event));
        trace
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.entries.iter().map(|entry| entry.started.to_string());
        f.debug_list().entries(lines).finish()
    }
}

pub(crate) type Observer = Box<dyn FnMut(&Event) + Send>;

/// Dispatches the events of one run to its observers and its trace.
#[derive(Default)]
pub(crate) struct Tracer {
    next_id: usize,
    pub(crate) observers: Vec<Observer>,
    pub(crate) trace: Option<Trace>,
}

impl Tracer {
    pub(crate) fn next_id(&mut self) -> EffectId {
        self.next_id += 1;
        EffectId(self.next_id - 1)
    }

    pub(crate) fn emit(&mut self, event: Event) {
        if let Some(trace) = &mut self.trace {
            trace.add_event(event.clone());
        }
        // If an observer panics, `observers` is not restored: a second panic during unwinding would
        // abort.
        let mut observers = std::mem::take(&mut self.observers);
        observers.iter_mut().for_each(|observer| observer(&event));
        self.observers = observers;
    }

    pub(crate) fn store_value(&mut self, id: EffectId, value: Box<dyn AnyValue>) {
        if let Some(entry) = self.trace.as_mut().and_then(|trace| trace.entries.get_mut(id.0)) {
            entry.value = Some(value);
        }
    }

    pub(crate) fn finish(&mut self) -> Trace {
        self.observers.clear();
        self.trace.take().unwrap_or_default()
    }
}
