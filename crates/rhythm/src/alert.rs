//! What an administrator should hear of, and how often.

use serde::{Deserialize, Serialize};

use crate::time::UnixTime;

const MAX_ALERTS: usize = 50;

/// One cause is sent at most once in this many seconds. Repeats are counted.
const QUIET_SECONDS: u64 = UnixTime::HOUR;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    AnotherTypist,
    Replay,
    StrikesExhausted,
    PasswordChanged,
    UpdateBeyondNorm,
    Drift,
    /// An enforced user has been relearning, and so unenforced, for long.
    StillRelearning,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::AnotherTypist => "another-typist",
            Self::Replay => "replay",
            Self::StrikesExhausted => "strikes-exhausted",
            Self::PasswordChanged => "password-changed",
            Self::UpdateBeyondNorm => "update-beyond-norm",
            Self::Drift => "drift",
            Self::StillRelearning => "still-relearning",
        }
    }

    /// Urgent alerts leave with the login. The others wait for the daily review.
    pub fn is_urgent(self) -> bool {
        !matches!(
            self,
            Self::UpdateBeyondNorm | Self::Drift | Self::StillRelearning
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alert {
    pub cause: Cause,
    pub at: UnixTime,
    /// How often the cause arose, counting the repeats that were not sent.
    pub count: u32,
    pub sent: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alerts(Vec<Alert>);

impl Alerts {
    /// Oldest first.
    pub fn all(&self) -> &[Alert] {
        &self.0
    }

    pub fn raise(&mut self, cause: Cause, now: UnixTime) {
        let latest = self.0.iter_mut().rfind(|alert| alert.cause == cause);
        match latest.filter(|a| !a.sent || (a.at..a.at.plus(QUIET_SECONDS)).contains(&now)) {
            Some(alert) => alert.count = alert.count.saturating_add(1),
            None => {
                if self.0.len() == MAX_ALERTS {
                    self.0.remove(0);
                }
                self.0.push(Alert {
                    cause,
                    at: now,
                    count: 1,
                    sent: false,
                });
            }
        }
    }

    /// Marks the unsent alerts with a wanted cause as sent, and hands them over for sending.
    pub fn take_unsent(&mut self, wanted: impl Fn(Cause) -> bool) -> Vec<Alert> {
        let unsent = self.0.iter_mut().filter(|a| !a.sent && wanted(a.cause));
        let mark = |alert: &mut Alert| {
            alert.sent = true;
            alert.clone()
        };
        unsent.map(mark).collect()
    }

    pub fn forget_before(&mut self, time: UnixTime) {
        self.0.retain(|alert| alert.at >= time);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_is_sent_once_an_hour_and_its_repeats_are_counted() {
        let mut alerts = Alerts::default();
        let mut sent = 0;
        for minute in 0..120 {
            alerts.raise(Cause::Replay, UnixTime(minute * 60));
            sent += alerts.take_unsent(Cause::is_urgent).len();
        }
        assert_eq!(sent, 2);
        assert_eq!(alerts.all().iter().map(|a| a.count).sum::<u32>(), 120);
    }

    #[test]
    fn neither_another_cause_nor_a_clock_set_back_silences_an_alert() {
        let mut alerts = Alerts::default();
        for (cause, at) in [
            (Cause::Replay, 9000),
            (Cause::AnotherTypist, 9000),
            (Cause::Replay, 5),
        ] {
            alerts.raise(cause, UnixTime(at));
            assert_eq!(alerts.take_unsent(Cause::is_urgent).len(), 1);
        }
    }
}
