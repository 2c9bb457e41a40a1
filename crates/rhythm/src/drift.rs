//! Whether a user's scores have sunk over days, for the daily review. It needs no password.

use crate::standing::{Scored, Stage, Standing};
use crate::statistics::median;
use crate::time::UnixTime;

/// The recent scores are those of the user's last few days at the machine, within a week.
const RECENT_DAYS: usize = 3;
const WEEK: u64 = 7 * UnixTime::DAY;

/// On each side of the comparison.
const FEWEST_SCORES: usize = 15;

/// How far the median has to fall, and below what. A fall that leaves every login easy is no news.
const FALL: f32 = 3.0;
const COMFORTABLE_SCORE: f32 = 2.0;

pub fn is_drifting(standing: &Standing, now: UnixTime) -> bool {
    if !standing.maturity.is_reached() || standing.stage(now) == Stage::Paused {
        return false;
    }
    let days = standing.scores.chunk_by(|a, b| a.at.day() == b.at.day());
    let of_this_week = |day: &&[Scored]| now.seconds_since(day[0].at) < WEEK;
    let recent_days: Vec<_> = days
        .rev()
        .take(RECENT_DAYS)
        .take_while(of_this_week)
        .collect();
    // However busy those days were, some scores have to be left to compare them with.
    let recent = recent_days.iter().map(|day| day.len()).sum::<usize>();
    let split = (standing.scores.len() - recent).max(standing.scores.len() / 3);
    let (before, recent) = standing.scores.split_at(split);
    // One bad day is for the watch to report.
    recent_days.len() > 1
        && (typical(before).zip(typical(recent)))
            .is_some_and(|(before, recent)| recent < (before - FALL).min(COMFORTABLE_SCORE))
}

fn typical(scores: &[Scored]) -> Option<f32> {
    median(scores.iter().map(|scored| scored.score).collect())
        .filter(|_| scores.len() >= FEWEST_SCORES)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::Day;

    /// A mature user who had so many of each day's score, and the end of the last day.
    fn after(daily_scores: &[f32], logins: u64) -> (Standing, UnixTime) {
        let mut standing = Standing::default();
        (0..20).for_each(|day| standing.maturity.record(Day(day), true));
        for (day, &score) in (0..).zip(daily_scores) {
            for login in 0..logins {
                standing.add_score(Scored {
                    at: UnixTime(day * UnixTime::DAY + login),
                    score,
                    passed: true,
                    is_unclaimed: false,
                });
            }
        }
        (
            standing,
            UnixTime(daily_scores.len() as u64 * UnixTime::DAY),
        )
    }

    fn drifts(daily_scores: &[f32], logins: u64) -> bool {
        let (standing, now) = after(daily_scores, logins);
        is_drifting(&standing, now)
    }

    const SINKING: [f32; 7] = [5.0, 5.0, 5.0, 5.0, 5.0, 1.5, 1.5];

    #[test]
    fn two_low_days_are_drift_for_a_light_user_and_a_heavy_one() {
        assert!(drifts(&SINKING, 5) && drifts(&SINKING, 60));
    }

    #[test]
    fn one_low_day_a_harmless_fall_or_too_few_scores_are_not() {
        assert!(!drifts(&[5.0, 5.0, 5.0, 5.0, 5.0, 5.0, -5.0], 10));
        assert!(!drifts(&[9.0, 9.0, 9.0, 9.0, 4.0, 4.0, 4.0], 10));
        assert!(!drifts(&[1.5; 7], 10));
        assert!(!drifts(&SINKING, 2));
        assert!(!drifts(&[], 0));
    }

    #[test]
    fn nothing_is_said_of_a_user_who_is_away_or_paused() {
        let (mut standing, now) = after(&SINKING, 10);
        assert!(!is_drifting(&standing, now.plus(WEEK)));
        standing.pause = Some((now, now.plus(1)));
        assert!(!is_drifting(&standing, now));
    }
}
