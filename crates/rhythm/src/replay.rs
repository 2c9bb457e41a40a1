//! A typing that repeats a stored one more exactly than a hand can.

use crate::typing::Typing;

/// With fewer timings in common, a hand on a coarse keyboard can repeat itself exactly.
const FEWEST_TIMINGS: usize = 10;

pub fn is_replay(probe: &Typing, stored: &Typing) -> bool {
    let pairs = probe.positions().iter().zip(stored.positions());
    let (count, total) = pairs
        .flat_map(|(a, b)| [(a.dwell, b.dwell), (a.down_down, b.down_down)])
        .filter_map(|(a, b)| Some((a.seconds()? - b.seconds()?).abs()))
        .fold((0, 0.0), |(count, total), gap| (count + 1, total + gap));
    count >= FEWEST_TIMINGS && total / count as f32 <= tolerance(count)
}

/// The mean gap, in seconds. The more timings, the less likely a near repeat is by chance.
fn tolerance(timings: usize) -> f32 {
    (timings as f32 * 0.000_1).min(0.004)
}
