//! The latest key events, bounded in number and in age.

use std::collections::VecDeque;
use std::time::Duration;

use ksd_rhythm::Micros;
use ksd_rhythm::recording::KeyEvent;

const MAX_EVENTS: usize = 2048;

pub struct Window {
    events: VecDeque<KeyEvent>,
    /// Up to here the events are too old, or have a hole in them.
    horizon: Micros,
    max_age: Duration,
}

impl Window {
    pub fn new(max_age: Duration) -> Self {
        // Its pages are touched now: memory that grew with the typing would show in /proc.
        let blank = KeyEvent {
            keyboard: 1,
            key: ksd_rhythm::Key::UNKNOWN,
            action: ksd_rhythm::recording::Action::Release,
            at: Micros(0),
        };
        let mut events = std::hint::black_box(VecDeque::from(vec![blank; MAX_EVENTS]));
        events.clear();
        Self {
            events,
            horizon: Micros(0),
            max_age,
        }
    }

    pub fn push(&mut self, event: KeyEvent) {
        if self.events.len() == MAX_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    pub fn clear(&mut self) {
        self.events.clear();
    }

    pub fn forget_until(&mut self, time: Micros) {
        self.horizon = self.horizon.max(time);
    }

    /// Call it once every keyboard is drained, as each brings events from before the horizon.
    pub fn expire(&mut self, now: Micros) {
        self.forget_until(Micros(now.0 - self.max_age.as_micros() as i64));
        self.events.retain(|event| event.at > self.horizon);
    }

    pub fn in_time_order(&self) -> Vec<KeyEvent> {
        let mut events = Vec::from_iter(self.events.iter().copied());
        events.sort_by_key(|event| event.at);
        events
    }
}

#[cfg(test)]
mod tests {
    use ksd_rhythm::Key;
    use ksd_rhythm::recording::Action;

    use super::*;

    fn window_of(times: impl IntoIterator<Item = i64>) -> Window {
        let mut window = Window::new(Duration::from_secs(120));
        for at in times {
            window.push(KeyEvent {
                keyboard: 0,
                key: Key::SPACE,
                action: Action::Press,
                at: Micros(at),
            });
        }
        window
    }

    fn times(window: &Window) -> Vec<i64> {
        window.in_time_order().iter().map(|e| e.at.0).collect()
    }

    #[test]
    fn a_flood_leaves_only_the_latest_events() {
        let kept = times(&window_of(1..=1_000_000));
        assert_eq!((kept.len(), kept.last()), (MAX_EVENTS, Some(&1_000_000)));
    }

    #[test]
    fn a_hole_on_one_keyboard_drops_what_came_before_on_all() {
        let mut window = window_of([10, 40, 20, 35]);
        window.forget_until(Micros(30));
        window.expire(Micros(50));
        assert_eq!(times(&window), [35, 40]);
    }

    #[test]
    fn events_expire_at_their_age() {
        let mut window = window_of([1_000_000, 9_000_000]);
        window.expire(Micros(125_000_000));
        assert_eq!(times(&window), [9_000_000]);
    }
}
