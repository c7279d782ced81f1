//! Divides `--max-budget-usd` among the agents of one command.
//!
//! An agent's share is reserved when it starts and released when it ends, so the shares of the
//! running agents never exceed the remaining budget.

use std::ops::Range;

use super::task::Failure;

/// An index into `Budget::task_costs`.
pub(super) type TaskId = usize;

/// The costs and reservations of one command, in US dollars.
#[derive(Debug, Default)]
pub(super) struct Budget {
    spent: f64,
    reserved: f64,
    reservation_count: usize,
    unfinished_count: usize,
    /// The cost of each task, summed over its attempts.
    task_costs: Vec<f64>,
}

impl Budget {
    /// A smaller share would be rounded to a `--max-budget-usd` of zero.
    pub(super) const MIN_USD: f64 = 0.000_001;

    pub(super) fn add_tasks(&mut self, task_count: usize) -> Range<TaskId> {
        let ids = self.task_costs.len()..self.task_costs.len() + task_count;
        self.task_costs.resize(ids.end, 0.0);
        self.unfinished_count += task_count;
        ids
    }

    /// Reserves an equal share of what remains of `limit` for each agent that can start now.
    pub(super) fn reserve(
        &mut self,
        limit: Option<f64>,
        max_jobs: usize,
    ) -> Result<Option<f64>, Failure> {
        let Some(limit) = limit else { return Ok(None) };
        let free_slots = max_jobs.min(self.unfinished_count).saturating_sub(self.reservation_count);
        let share = (limit - self.spent - self.reserved) / free_slots.max(1) as f64;
        if share < Self::MIN_USD {
            return Err(Failure::OverBudget);
        }
        self.reserved += share;
        self.reservation_count += 1;
        Ok(Some(share))
    }

    /// Records the `cost` of one attempt, and releases its `share`.
    pub(super) fn settle(&mut self, id: TaskId, share: Option<f64>, cost: f64) {
        self.spent += cost;
        self.task_costs[id] += cost;
        if let Some(share) = share {
            self.reserved -= share;
            self.reservation_count -= 1;
        }
    }

    /// Excludes the task from later divisions of the budget, and returns its cost.
    pub(super) fn finish_task(&mut self, id: TaskId) -> f64 {
        self.unfinished_count -= 1;
        self.task_costs[id]
    }

    pub(super) fn sum_costs(&self, ids: Range<TaskId>) -> f64 {
        self.task_costs[ids].iter().sum()
    }

    pub(super) fn spent(&self) -> f64 {
        self.spent
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_budget() -> Budget {
        let mut budget = Budget::default();
        budget.add_tasks(3);
        budget
    }

    #[test]
    fn concurrent_agents_split_the_remaining_budget() {
        let mut budget = create_budget();
        assert_eq!(budget.reserve(Some(4.0), 2), Ok(Some(2.0)));
        assert_eq!(budget.reserve(Some(4.0), 2), Ok(Some(2.0)));
        budget.settle(0, Some(2.0), 0.5);
        assert_eq!(budget.reserve(Some(4.0), 2), Ok(Some(1.5)));
    }

    #[test]
    fn reservation_fails_when_the_budget_is_exhausted() {
        let mut budget = create_budget();
        let share = budget.reserve(Some(1.0), 1).unwrap();
        budget.settle(0, share, 1.2);
        assert_eq!(budget.reserve(Some(1.0), 1), Err(Failure::OverBudget));
    }

    #[test]
    fn cost_is_recorded_without_a_limit() {
        let mut budget = create_budget();
        assert_eq!(budget.reserve(None, 4), Ok(None));
        budget.settle(0, None, 0.25);
        assert_eq!(budget.spent(), 0.25);
    }
}
