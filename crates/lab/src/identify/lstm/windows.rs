//! Keystrokes as the tutorial's network sees them.

use candle_core::{Device, Result, Tensor};
use serde::{Deserialize, Serialize};
use statrs::statistics::Statistics;

use crate::dataset::Recording;
use crate::identify::WINDOW_EVENTS;
use crate::input::keys::browser_number;

/// 1 for a press or 0 for a release, the browser's key code, and the delay since the event before.
pub const FEATURES: usize = 3;

pub type Window = [[f32; FEATURES]; WINDOW_EVENTS];

/// For the delays, in milliseconds. The key codes stay as they are.
#[derive(Serialize, Deserialize)]
pub struct Normaliser {
    mean: f32,
    deviation: f32,
}

/// The events after the last whole window are dropped.
pub fn of(typing: &Recording) -> Vec<Window> {
    let mut events = Vec::new();
    for stroke in &typing.keystrokes {
        let code = f32::from(browser_number(stroke.key));
        events.push((stroke.down, 1.0, code));
        events.extend(stroke.up.map(|up| (up, 0.0, code)));
    }
    events.sort_by_key(|(at, ..)| *at);
    let mut previous = None;
    let triples = events.into_iter().map(|(at, is_press, code)| {
        let delay = previous
            .replace(at)
            .map_or(0, |before| at.micros_since(before));
        [is_press, code, delay as f32 / 1000.0]
    });
    triples.collect::<Vec<_>>().as_chunks().0.to_vec()
}

impl Normaliser {
    pub fn fit<'a>(windows: impl Iterator<Item = &'a Window> + Clone) -> Self {
        let delays = windows.flatten().map(|[.., delay]| f64::from(*delay));
        Self {
            mean: delays.clone().mean() as f32,
            deviation: (delays.population_std_dev() as f32).max(f32::EPSILON),
        }
    }

    /// For each event, (features, windows).
    pub fn inputs(&self, windows: &[Window]) -> Result<Vec<Tensor>> {
        let at_event = |event: usize| {
            let row = |feature: usize| windows.iter().map(move |window| window[event][feature]);
            let delays = row(2).map(|delay| (delay - self.mean) / self.deviation);
            let values = row(0).chain(row(1)).chain(delays).collect();
            Tensor::from_vec(values, (FEATURES, windows.len()), &Device::Cpu)
        };
        (0..WINDOW_EVENTS).map(at_event).collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn triples_come_back_as_they_were_recorded() {
        let json = "[[1,16,0],[1,72,90],[0,16,20],[0,72,45],[1,73,70],[1,32,60],[0,73,5],\
                    [0,32,80],[1,190,300],[0,190,75],[1,13,99],[0,13,60]]";
        let triples: Vec<[f32; 3]> = serde_json::from_str(json).unwrap();
        let windows = super::of(&crate::input::parse(json).unwrap()[0]);
        assert_eq!(windows.as_flattened(), &triples[..10]);
    }
}
