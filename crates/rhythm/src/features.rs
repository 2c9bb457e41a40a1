//! The four timings at each position of a typing.

use wide::f32x4;

use crate::typing::{Position, Typing};

pub const CHANNELS: usize = 4;

/// In seconds. All but `dwell` lead from the position before to this one.
#[derive(Clone, Copy, PartialEq)]
pub struct Timings {
    pub dwell: Option<f32>,
    pub down_down: Option<f32>,
    /// Release to press: negative under rollover.
    pub flight: Option<f32>,
    pub up_up: Option<f32>,
}

opaque_debug!(Timings);

pub fn timings(typing: &Typing) -> impl Iterator<Item = Timings> {
    let positions = typing.positions();
    let previous = std::iter::once(&Position::UNSEEN).chain(positions);
    positions.iter().zip(previous).map(|(position, previous)| {
        let dwell = position.dwell.seconds();
        let down_down = position.down_down.seconds();
        let flight = down_down.zip(previous.dwell.seconds()).map(|(a, b)| a - b);
        Timings {
            dwell,
            down_down,
            flight,
            up_up: flight.zip(dwell).map(|(a, b)| a + b),
        }
    })
}

/// A position's four timings, each on a scale where people at large have mean 0 and deviation 1.
///
/// They fill one SIMD register, so the verifier treats all four for the price of one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Standardised {
    /// Zero where absent.
    pub values: f32x4,
    /// One or zero.
    pub present: f32x4,
}

impl Timings {
    pub(crate) fn standardised(self) -> Standardised {
        const MEAN: f32x4 = f32x4::from_array([-2.13, -1.44, 1.31, 1.96]);
        const DEVIATION: f32x4 = f32x4::from_array([0.30, 0.65, 1.10, 0.73]);
        let all = [self.dwell, self.down_down, self.flight, self.up_up];
        let present = f32x4::from_array(all.map(|timing| f32::from(timing.is_some())));
        let [dwell, down_down, flight, up_up] = all.map(Option::unwrap_or_default);
        // The last two can be negative. The logarithm of this is their inverse hyperbolic sine.
        let unfolded = |seconds: f32| {
            let ratio = seconds * (1.0 / 0.06);
            ratio + (ratio * ratio + 1.0).sqrt()
        };
        let positive = [
            dwell + 0.03,
            down_down + 0.02,
            unfolded(flight),
            unfolded(up_up),
        ];
        let values = (f32x4::from_array(positive).ln() - MEAN) / DEVIATION * present;
        Standardised { values, present }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Key, Keystroke, Micros};

    #[test]
    fn rollover_gives_a_negative_flight_and_enter_has_no_dwell() {
        let stroke = |key, down, up| Keystroke {
            key,
            down: Micros::from_millis(down),
            up: Some(Micros::from_millis(up)),
        };
        let typing = Typing::from_keystrokes(&[
            stroke(Key(30), 0.0, 120.0),
            stroke(Key(31), 80.0, 170.0),
            stroke(Key::ENTER, 300.0, 380.0),
        ]);
        let millis: Vec<_> = timings(&typing)
            .map(|t| [t.dwell, t.down_down, t.flight, t.up_up])
            .map(|row| row.map(|t| t.map(|t| (t * 1000.0).round() as i32)))
            .collect();
        assert_eq!(millis[0], [Some(120), None, None, None]);
        assert_eq!(millis[1], [Some(90), Some(80), Some(-40), Some(50)]);
        assert_eq!(millis[2], [None, Some(220), Some(130), None]);
    }
}
