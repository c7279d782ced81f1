//! `Retry`, and the backoff between attempts.

use std::fmt;
use std::time::Duration;

use crate::interpreter::Scope;
use crate::{Delay, Effect, Kind, Work};

/// The effect that [`Retry()`] returns.
#[must_use = "an effect does nothing until it is yielded"]
pub struct Retry<F, P = AnyError> {
    pub(crate) create_attempt: F,
    predicate: P,
    attempts: u32,
    backoff: Backoff,
}

/// Runs the effect or saga from `create_attempt` until it returns `Ok`, and returns the last
/// result.
///
/// By default it makes three attempts, retries any error, and backs off exponentially from 100 ms
/// with jitter. There is no delay after the last attempt.
///
/// ```
/// # use saga::{prelude::*, test::Mocks};
/// # use std::time::Duration;
/// # #[effect] async fn get_status() -> Result<u16, u16> { Ok(200) }
/// #[saga]
/// async fn get_status_with_retry() -> Result<u16, u16> {
///     let backoff = Backoff::exponential(Duration::from_secs(1)).jitter();
///     yield_!(Retry(|| Call(get_status())).attempts(5).backoff(backoff).when(|code: &u16| *code >= 500))
/// }
///
/// let run = Mocks::new().sequence::<get_status>([Err(503), Err(404)]).run(get_status_with_retry());
/// assert_eq!(run.unwrap(), Err(404));
/// ```
pub fn Retry<E, F: FnMut() -> E>(create_attempt: F) -> Retry<F> {
    let backoff = Backoff::exponential(Duration::from_millis(100)).jitter();
    Retry { create_attempt, predicate: AnyError, attempts: 3, backoff }
}

impl<F, P> Retry<F, P> {
    /// Sets the maximum number of attempts. 0 is treated as 1.
    pub fn attempts(self, attempts: u32) -> Self {
        Self { attempts: attempts.max(1), ..self }
    }

    /// Sets the delays between attempts.
    pub fn backoff(self, backoff: Backoff) -> Self {
        Self { backoff, ..self }
    }

    /// Retries only the errors for which `predicate` returns true.
    pub fn when<X, Q: FnMut(&X) -> bool>(self, predicate: Q) -> Retry<F, Q> {
        Retry {
            create_attempt: self.create_attempt,
            predicate,
            attempts: self.attempts,
            backoff: self.backoff,
        }
    }

    pub(crate) fn format_detail(&self) -> String {
        format!("{} attempts, {}", self.attempts, self.backoff)
    }
}

pub trait RetryPredicate<X>: Send {
    fn should_retry(&mut self, error: &X) -> bool;
}

pub struct AnyError;

impl<X> RetryPredicate<X> for AnyError {
    fn should_retry(&mut self, _: &X) -> bool {
        true
    }
}

impl<X, P: FnMut(&X) -> bool + Send> RetryPredicate<X> for P {
    fn should_retry(&mut self, error: &X) -> bool {
        self(error)
    }
}

/// A factory of attempts. Its associated types are projections of `F`, which lets the compiler
/// infer that they outlive every lifetime that `F` outlives.
pub trait AttemptFactory<S: 'static>: Send {
    type Effect: Effect<S, Output = Result<Self::Value, Self::Error>>;
    type Value: Send;
    type Error: Send;

    fn create_attempt(&mut self) -> Self::Effect;
}

impl<S: 'static, T: Send, X: Send, E, F> AttemptFactory<S> for F
where
    E: Effect<S, Output = Result<T, X>>,
    F: FnMut() -> E + Send,
{
    type Effect = E;
    type Value = T;
    type Error = X;

    fn create_attempt(&mut self) -> E {
        self()
    }
}

impl<S: 'static, F: AttemptFactory<S>, P: RetryPredicate<F::Error>> Effect<S> for Retry<F, P> {
    type Output = Result<F::Value, F::Error>;

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, Self::Output>
    where
        Self: 'a,
    {
        let detail = if scope.is_traced() { self.format_detail() } else { String::new() };
        let Self { mut create_attempt, mut predicate, attempts, backoff } = self;
        scope.trace_work(Kind::Retry, &|| detail.clone(), |scope| {
            Work::later(async move {
                let mut attempt_count = 0;
                loop {
                    let attempt = create_attempt.create_attempt().start(scope);
                    attempt_count += 1;
                    match attempt.await {
                        Err(error)
                            if attempt_count < attempts && predicate.should_retry(&error) => {}
                        result => return result,
                    }
                    let delay =
                        backoff.compute_delay(attempt_count, scope.context().handlers.random());
                    Delay(delay).start_timer(scope).await;
                }
            })
        })
    }
}

/// The delays between the attempts of a [`Retry()`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Backoff {
    first: Duration,
    factor: u32,
    max: Duration,
    jitter: bool,
}

impl Backoff {
    /// A constant delay.
    pub fn fixed(delay: Duration) -> Self {
        Self { first: delay, factor: 1, max: Duration::MAX, jitter: false }
    }

    /// A delay that starts at `first` and doubles after each attempt.
    pub fn exponential(first: Duration) -> Self {
        Self { factor: 2, ..Self::fixed(first) }
    }

    /// Multiplies the delay by `factor` after each attempt. 0 is treated as 1.
    pub fn factor(self, factor: u32) -> Self {
        Self { factor: factor.max(1), ..self }
    }

    /// Limits each delay to `max`.
    pub fn max(self, max: Duration) -> Self {
        Self { max, ..self }
    }

    /// Reduces each delay by a random 0 to 50%, so that clients do not retry simultaneously. Tests
    /// use a fixed seed.
    pub fn jitter(self) -> Self {
        Self { jitter: true, ..self }
    }

    fn compute_delay(self, attempt_count: u32, random: f64) -> Duration {
        let growth = self.factor.saturating_pow(attempt_count - 1);
        let max_delay = self.first.saturating_mul(growth).min(self.max);
        if self.jitter { max_delay - (max_delay / 2).mul_f64(random) } else { max_delay }
    }
}

impl fmt::Display for Backoff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "waiting {:?}", self.first)?;
        match self.factor {
            1 => {}
            2 => f.write_str(" and doubling")?,
            factor => write!(f, " and multiplying by {factor}")?,
        }
        if self.max < Duration::MAX {
            write!(f, " up to {:?}", self.max)?;
        }
        if self.jitter { f.write_str(", with jitter") } else { Ok(()) }
    }
}
