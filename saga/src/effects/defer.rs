//! `Defer` and `Finally`: cleanup that runs on every exit path of a saga.

use crate::interpreter::{EffectCategory, Scope, run_detached};
use crate::{Effect, Ending, Kind, Work};

/// Registers an effect or a saga as a cleanup, which runs on every exit path of this saga.
///
/// Cleanups run in reverse order of registration. A cancellation waits for them, up to the
/// [deadline](crate::Interpreter::cleanup_deadline). They outlive the saga's variables, so they own
/// their data. Their output is discarded. A saga is never cancelled between the end of one effect
/// and a `Defer` that follows it.
///
/// ```
/// # use saga::{prelude::*, test::Mocks};
/// # #[effect] fn unlock() {}
/// #[saga]
/// async fn deploy() {
///     yield_!(Defer(Call(unlock())));
///     yield_!(Stop("the tests fail"));
/// }
///
/// let run = Mocks::new().on(unlock(), ()).run(deploy());
/// assert_eq!(run.trace.call_names(), ["unlock"]);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use = "an effect does nothing until it is yielded"]
pub struct Defer<E>(pub E);

impl<S: 'static, E: Effect<S> + 'static> Effect<S> for Defer<E> {
    type Output = ();
    const CATEGORY: EffectCategory = EffectCategory::Defer;

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, ()>
    where
        Self: 'a,
    {
        Effect::<S>::start(Finally(move |_| self.0), scope)
    }
}

/// The effect that [`Finally()`] returns.
#[must_use = "an effect does nothing until it is yielded"]
pub struct Finally<F> {
    create_cleanup: F,
}

/// Like [`Defer`], for a cleanup that depends on how the saga ended.
///
/// ```
/// # use saga::{prelude::*, test::Mocks};
/// #[saga]
/// async fn work() {
///     yield_!(Finally(|ending| Log::info(format!("{ending:?}"))));
///     yield_!(Complete("nothing to do"));
/// }
///
/// assert_eq!(Mocks::new().run(work()).trace.logs(), [&Log::info("Completed")]);
/// ```
pub fn Finally<E, F: FnOnce(Ending) -> E>(create_cleanup: F) -> Finally<F> {
    Finally { create_cleanup }
}

impl<S: 'static, E, F> Effect<S> for Finally<F>
where
    E: Effect<S> + 'static,
    F: FnOnce(Ending) -> E + Send + 'static,
{
    type Output = ();
    const CATEGORY: EffectCategory = EffectCategory::Defer;

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, ()>
    where
        Self: 'a,
    {
        let frame = scope.trace_instant(Kind::Defer, &String::new).create_frame(None);
        scope.attach_cleanup(Box::new(move |ending| {
            run_detached::<S, E>(frame, move || (self.create_cleanup)(ending)).map(drop)
        }));
        Work::ready(())
    }
}
