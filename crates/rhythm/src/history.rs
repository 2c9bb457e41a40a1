//! The typings that were learnt on one keyboard.

use serde::{Deserialize, Serialize};

use crate::habit::{Habit, Update};
use crate::time::Day;
use crate::typing::Typing;

pub const MAX_TYPINGS: usize = 100;

/// A full history gives up a busy day's typings down to this many before it forgets an older day.
const TYPINGS_PER_DAY: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub day: Day,
    pub typing: Typing,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct History {
    entries: Vec<Entry>,
    habit: Habit,
}

impl History {
    /// Oldest first.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn learn(&mut self, typing: Typing, day: Day) -> Update {
        let update = self.habit.learn(&typing, &self.entries);
        self.entries.push(Entry { day, typing });
        if self.entries.len() > MAX_TYPINGS {
            self.entries.remove(self.least_missed());
        }
        update
    }

    /// What learning `typing` would do to the habit.
    pub fn update_for(&self, typing: &Typing) -> Update {
        self.habit.clone().learn(typing, &self.entries)
    }

    /// The oldest typing of the oldest busy day, or else the oldest of all.
    fn least_missed(&self) -> usize {
        let mut runs = self.entries.windows(TYPINGS_PER_DAY + 1);
        runs.position(|run| run[0].day == run[TYPINGS_PER_DAY].day)
            .unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulated::Typist;

    #[test]
    fn thirty_typings_a_day_still_leave_ten_days() {
        let mut typist = Typist::new(1);
        let mut history = History::default();
        for day in 0..40 {
            for _ in 0..30 {
                history.learn(typist.typing(8), Day(day));
            }
        }
        assert_eq!(history.entries().len(), MAX_TYPINGS);
        assert_eq!(history.entries()[0].day, Day(30));
    }
}
