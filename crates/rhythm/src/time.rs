//! The three kinds of time: a key event's instant, a span within a typing, and the calendar.

use serde::{Deserialize, Serialize};

/// An instant on the monotonic clock, in microseconds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Micros(pub i64);

impl Micros {
    pub fn from_millis(millis: f64) -> Self {
        Self((millis * 1000.0).round() as i64)
    }

    pub fn micros_since(self, earlier: Self) -> i64 {
        self.0.saturating_sub(earlier.0)
    }
}

/// A measured span of up to three seconds, or the lack of one.
///
/// It is kept in two bytes, to a tenth of a millisecond, so that a full history fits the record.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span(u16);

impl Span {
    pub const MISSING: Self = Self(0);
    const TICK_MICROS: i64 = 100;
    /// Anything longer is a pause for thought, which says nothing about rhythm.
    const LONGEST_MICROS: i64 = 3_000_000;

    pub fn between(start: Micros, end: Micros) -> Self {
        match end.micros_since(start) {
            micros @ 0..=Self::LONGEST_MICROS => {
                Self(1 + ((micros + Self::TICK_MICROS / 2) / Self::TICK_MICROS) as u16)
            }
            _ => Self::MISSING,
        }
    }

    pub fn seconds(self) -> Option<f32> {
        let ticks = self.0.checked_sub(1)?;
        Some(f32::from(ticks) * (Self::TICK_MICROS as f32 / 1e6))
    }
}

opaque_debug!(Micros, Span);

/// Seconds since 1970 on the wall clock, which may be set back or forward at any time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UnixTime(pub u64);

impl UnixTime {
    pub const HOUR: u64 = 3600;
    pub const DAY: u64 = 24 * Self::HOUR;

    pub fn day(self) -> Day {
        Day((self.0 / Self::DAY) as u32)
    }

    /// Zero if `earlier` is in fact later.
    pub fn seconds_since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }

    pub fn plus(self, seconds: u64) -> Self {
        Self(self.0.saturating_add(seconds))
    }
}

/// A calendar day in UTC, counted from 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Day(pub u32);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_keeps_a_tenth_of_a_millisecond() {
        let seconds = Span::between(Micros(5), Micros(123_465)).seconds().unwrap();
        assert!((seconds - 0.1235).abs() < 1e-6);
        assert_eq!(Span::between(Micros(7), Micros(7)).seconds(), Some(0.0));
    }

    #[test]
    fn a_pause_or_a_step_back_is_no_span() {
        assert_eq!(Span::between(Micros(0), Micros(3_000_001)), Span::MISSING);
        assert_eq!(Span::between(Micros(1), Micros(0)), Span::MISSING);
        let widest = Span::between(Micros(i64::MIN), Micros(i64::MAX));
        assert_eq!(widest, Span::MISSING);
    }
}
