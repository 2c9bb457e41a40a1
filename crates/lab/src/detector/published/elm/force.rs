//! The virtual key force: how far the hand went between two keys, for the time that it took.

use ksd_rhythm::Key;

use crate::detector::published::timings::{Timing, Timings};

/// In seconds. Overlapping keys have no flight, and would else have a force without bound.
const SHORTEST_FLIGHT: f64 = 0.05;

/// Runs of evdev codes that lie side by side on a standard keyboard: the first and last code, and
/// the first key's place from the left and from the top, in keys.
const RUNS: [(u16, u16, [f64; 2]); 10] = [
    (2, 13, [1.0, 0.0]),
    (16, 27, [1.5, 1.0]),
    (30, 40, [1.75, 2.0]),
    (28, 28, [13.25, 2.0]),
    (44, 53, [2.25, 3.0]),
    (57, 57, [6.5, 4.0]),
    (71, 74, [18.5, 1.0]),
    (75, 78, [18.5, 2.0]),
    (79, 81, [18.5, 3.0]),
    (82, 83, [19.0, 4.0]),
];

/// In keys a second.
pub fn virtual_key_forces(timings: &Timings) -> Vec<f64> {
    let distances = timings.keys.windows(2).map(|k| distance(k[0], k[1]));
    let force = |(distance, flight): (f64, f64)| distance / (flight.max(0.0) + SHORTEST_FLIGHT);
    distances
        .zip(timings.series(Timing::UpDown))
        .map(force)
        .collect()
}

/// One key, where either has no known place.
fn distance(from: Key, to: Key) -> f64 {
    (place(from).zip(place(to))).map_or(1.0, |(from, to)| (to[0] - from[0]).hypot(to[1] - from[1]))
}

fn place(Key(code): Key) -> Option<[f64; 2]> {
    let (first, _, [left, top]) = RUNS.iter().find(|run| (run.0..=run.1).contains(&code))?;
    Some([left + f64::from(code - first), *top])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn force_is_distance_over_flight() {
        // Q to P is nine keys. The last key has no name, and overlaps P.
        let timings = Timings {
            keys: vec![Key(16), Key(25), Key::UNKNOWN],
            downs: vec![0.0, 0.5, 0.55],
            ups: vec![0.05, 0.6, 0.7],
        };
        assert_eq!(virtual_key_forces(&timings), [9.0 / 0.5, 1.0 / 0.05]);
    }
}
