//! Simulated typists, for tests and the demo. No figure of accuracy may rest on them.

use fastrand::Rng;

use crate::{Key, Keystroke, Micros, Typing};

/// A typist with habits of their own at each position, and the unsteadiness of a practised hand.
#[derive(Clone)]
pub struct Typist {
    habits: u64,
    hand: Rng,
}

impl Typist {
    pub fn new(seed: u64) -> Self {
        Self {
            habits: seed,
            hand: Rng::with_seed(!seed),
        }
    }

    /// A fresh typing of `keys`, starting at time zero.
    pub fn strike(&mut self, keys: &[Key]) -> Vec<Keystroke> {
        let mut habits = Rng::with_seed(self.habits.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let usual_dwell = 60.0 + 70.0 * habits.f64();
        let usual_gap = 130.0 + 150.0 * habits.f64();
        let tempo = log_normal(&mut self.hand, 0.03);
        let mut down = 0.0;
        let mut strokes = Vec::new();
        for (index, &key) in keys.iter().enumerate() {
            let mut dwell = usual_dwell * log_normal(&mut habits, 0.25);
            let mut gap = usual_gap * log_normal(&mut habits, 0.5);
            dwell *= log_normal(&mut self.hand, 0.07);
            gap *= tempo * log_normal(&mut self.hand, 0.08);
            if keys[index + 1..].iter().take(2).any(|next| *next == key) {
                // A key has to come up before it can go down again.
                dwell = dwell.min(gap * 0.8);
            }
            strokes.push(Keystroke {
                key,
                down: Micros::from_millis(down),
                up: Some(Micros::from_millis(down + dwell)),
            });
            down += gap;
        }
        strokes
    }

    /// A fresh typing of some password of so many characters, and Enter.
    pub fn typing(&mut self, characters: usize) -> Typing {
        let keys = (16..26).cycle().take(characters).map(Key);
        let keys: Vec<_> = keys.chain([Key::ENTER]).collect();
        Typing::from_keystrokes(&self.strike(&keys))
    }
}

fn log_normal(rng: &mut Rng, deviation: f64) -> f64 {
    let near_normal = (rng.f64() + rng.f64() + rng.f64() - 1.5) * 2.0;
    (near_normal * deviation).exp()
}
