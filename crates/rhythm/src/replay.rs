//! A typing that repeats a stored one more exactly than a hand can.

use crate::typing::Typing;

/// Six characters and Enter. With fewer, a hand on a coarse keyboard does repeat itself exactly.
const FEWEST_TIMINGS: usize = 12;

pub fn is_replay(probe: &Typing, stored: &Typing) -> bool {
    let pairs = probe.positions().iter().zip(stored.positions());
    let (count, squares) = pairs
        .flat_map(|(a, b)| [(a.dwell, b.dwell), (a.down_down, b.down_down)])
        .filter_map(|(a, b)| Some(a.seconds()? - b.seconds()?))
        .fold((0, 0.0), |(count, squares), gap| {
            (count + 1, squares + gap * gap)
        });
    count >= FEWEST_TIMINGS && (squares / count as f32).sqrt() < tolerance(count)
}

/// The root mean square of the gaps, in seconds. The more timings, the less likely a near repeat is
/// by chance. From eight characters on it covers the jitter of a replay over USB.
fn tolerance(timings: usize) -> f32 {
    (0.001 + 0.000_75 * (timings - FEWEST_TIMINGS) as f32).min(0.004_5)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulated::Typist;
    use crate::{Key, Micros};

    /// Whether a recording is known again with each release early or late by `micros`.
    fn is_caught(characters: u16, micros: i64) -> bool {
        let keys: Vec<_> = (2..2 + characters).map(Key).chain([Key::ENTER]).collect();
        let recorded = Typist::new(1).strike(&keys);
        let mut replayed = recorded.clone();
        for (stroke, sign) in replayed.iter_mut().zip([1, -1].into_iter().cycle()) {
            stroke.up = stroke.up.map(|up| Micros(up.0 + sign * micros));
        }
        is_replay(
            &Typing::from_keystrokes(&replayed),
            &Typing::from_keystrokes(&recorded),
        )
    }

    #[test]
    fn the_tolerance_grows_with_the_password() {
        assert!(!is_caught(5, 0));
        assert!(is_caught(6, 100) && !is_caught(6, 4000));
        assert!(is_caught(8, 4000) && !is_caught(8, 8000));
        assert!(is_caught(11, 6000) && !is_caught(11, 8000));
    }
}
