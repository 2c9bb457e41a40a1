//! The four timings at each position of a typing.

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

impl Timings {
    /// Each timing on a scale where people at large have mean 0 and deviation 1.
    pub fn standardised(self) -> [Option<f32>; CHANNELS] {
        [
            self.dwell.map(|t| ((t + 0.03).ln() + 2.13) / 0.30),
            self.down_down.map(|t| ((t + 0.02).ln() + 1.44) / 0.65),
            self.flight.map(|t| ((t / 0.06).asinh() - 1.31) / 1.10),
            self.up_up.map(|t| ((t / 0.06).asinh() - 1.96) / 0.73),
        ]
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
