//! Cooperative scheduling: suspends a busy saga so that timers, signals and other branches are
//! polled.
//!
//! A saga is suspended only before an effect starts, where it can be cancelled or another branch
//! can run. It is therefore not suspended before a `Defer`, which must directly follow the effect
//! that it cleans up, nor between a `Select` and its `Put`.
//!
//! Tests and recordings use only the effect count, which is deterministic. Other runs also use the
//! clock, because a few inline effects can take a long time.

use std::sync::Mutex;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::stack;
use crate::sync::lock;
/// The category of an effect, which determines whether a saga may be suspended before it.
#[derive(Clone, Copy, Debug)]
pub enum EffectCategory {
    Ordinary,
    /// `Select` and `Log`.
    Read,
    /// `Put`.
    Write,
    /// `Defer` and `Finally`.
    Defer,
    /// `Fork`, which ends immediately and leaves a task running.
    Fork,
}

/// From this effect count, a saga is suspended before any effect that could itself suspend.
const SUSPEND_THRESHOLD: u32 = 4096;
/// From this effect count, a saga is suspended after a `Put`. Only a loop without I/O reaches it.
const SUSPEND_AFTER_PUT_THRESHOLD: u32 = 2 * SUSPEND_THRESHOLD;
/// From this effect count, a saga is suspended before any effect except a `Defer`.
const FORCED_SUSPEND_THRESHOLD: u32 = 3 * SUSPEND_THRESHOLD;

const TIME_SLICE: Duration = Duration::from_millis(10);
/// Extends the time slice for each nesting level, because resuming traverses the tree from the
/// root.
const TIME_SLICE_PER_LEVEL: Duration = Duration::from_micros(50);
/// Reading the clock costs as much as a fast effect, so it is read less often while consecutive
/// readings are closer than this.
const FAST_CHECK_INTERVAL: Duration = Duration::from_micros(100);
const MAX_STRIDE: u32 = 32;

pub(crate) struct YieldBudget {
    effect_count: AtomicU32,
    /// The effect count at which the budget is next checked.
    next_check: AtomicU32,
    timing: Option<Mutex<Timing>>,
}

struct Timing {
    started_at: Instant,
    checked_at: Instant,
    fast_check_count: u32,
}

impl Timing {
    fn new() -> Self {
        let now = Instant::now();
        Self { started_at: now, checked_at: now, fast_check_count: 0 }
    }
}

impl YieldBudget {
    pub(crate) fn with_effect_limit() -> Self {
        Self { effect_count: AtomicU32::new(0), next_check: AtomicU32::new(0), timing: None }
    }

    pub(crate) fn with_time_slice() -> Self {
        Self { timing: Some(Mutex::new(Timing::new())), ..Self::with_effect_limit() }
    }

    /// Resets a timed budget. Called each time the executor polls the run.
    pub(super) fn start_time_slice(&self) {
        if let Some(timing) = &self.timing {
            *lock(timing) = Timing::new();
            self.reset_counts();
        }
    }

    /// Counts an effect that is about to start, and returns whether to suspend the saga first.
    #[inline]
    pub(crate) fn should_suspend(&self, category: EffectCategory) -> bool {
        let effect_count = self.effect_count.load(Relaxed).saturating_add(1);
        self.effect_count.store(effect_count, Relaxed);
        effect_count >= self.next_check.load(Relaxed) && self.check_budget(effect_count, category)
    }

    fn check_budget(&self, effect_count: u32, category: EffectCategory) -> bool {
        if effect_count < SUSPEND_THRESHOLD {
            if let Some(stride) = self.compute_stride() {
                self.next_check.store(SUSPEND_THRESHOLD.min(effect_count + stride), Relaxed);
                return false;
            }
            self.effect_count.store(SUSPEND_THRESHOLD, Relaxed);
        }
        let should_suspend = match category {
            EffectCategory::Ordinary | EffectCategory::Fork => true,
            EffectCategory::Read | EffectCategory::Write => {
                effect_count >= FORCED_SUSPEND_THRESHOLD
            }
            EffectCategory::Defer => false,
        };
        if should_suspend {
            self.reset_counts();
        } else if matches!(category, EffectCategory::Write)
            && effect_count >= SUSPEND_AFTER_PUT_THRESHOLD
        {
            self.effect_count.store(FORCED_SUSPEND_THRESHOLD, Relaxed);
        }
        should_suspend
    }

    /// Returns the number of effects until the next clock check, or `None` if the time slice has
    /// elapsed.
    fn compute_stride(&self) -> Option<u32> {
        let Some(timing) = &self.timing else { return Some(SUSPEND_THRESHOLD) };
        let (mut timing, now) = (lock(timing), Instant::now());
        let is_fast = now - timing.checked_at < FAST_CHECK_INTERVAL;
        timing.fast_check_count = if is_fast { timing.fast_check_count + 1 } else { 0 };
        timing.checked_at = now;
        let slice = TIME_SLICE
            + TIME_SLICE_PER_LEVEL * u32::try_from(stack::get_depth()).unwrap_or(u32::MAX);
        (now - timing.started_at < slice)
            .then_some((timing.fast_check_count / 2).clamp(1, MAX_STRIDE))
    }

    fn reset_counts(&self) {
        self.effect_count.store(0, Relaxed);
        self.next_check.store(0, Relaxed);
    }
}
