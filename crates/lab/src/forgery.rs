//! An attacker who has the weights and other people's profiles, but knows nothing of the owner.
//!
//! He may give any timings at all, so he finds whatever the verifier was never taught to refuse.

use anyhow::{Result, ensure};
use fastrand::Rng;
use ksd_rhythm::evidence::Preset;
use ksd_rhythm::typing::MAX_CHARACTERS;
use ksd_rhythm::verifier::{Template, Verifier};
use ksd_rhythm::{Key, Keystroke, Micros, Typing};

use crate::dataset::{Dataset, FOLDS, Subject, usual_length};

const HISTORY: usize = 40;
const SEARCHES: usize = 6;

/// In milliseconds. The longest is a pause, which hides a timing.
const SHORTEST: f64 = 2.0;
const LONGEST: f64 = 3500.0;

/// For each position, the time from the press before, and the hold.
type Rhythm = Vec<[f64; 2]>;

struct Account {
    fold: usize,
    positions: usize,
    template: Template,
}

/// At each account, the score of the best rhythm that was found on the accounts of the other folds.
pub fn scores(dataset: &Dataset, steps: usize) -> Result<Vec<f32>> {
    let accounts: Vec<_> = dataset.subjects.iter().filter_map(Account::of).collect();
    let mut rng = Rng::with_seed(1);
    let mut scores = Vec::new();
    for fold in 0..FOLDS {
        let (tested, known): (Vec<_>, Vec<_>) = accounts.iter().partition(|a| a.fold == fold);
        ensure!(
            !known.is_empty(),
            "there are too few subjects to search on some and test on others"
        );
        let found = (0..SEARCHES).map(|search| climb(&known, search, steps, &mut rng));
        let (_, rhythm) = found.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        scores.extend(tested.iter().map(|account| account.score(&rhythm)));
    }
    Ok(scores)
}

/// The first search starts from an even, ordinary rhythm, and the others from short motifs.
fn climb(accounts: &[&Account], search: usize, steps: usize, rng: &mut Rng) -> (f32, Rhythm) {
    let any = |rng: &mut Rng| SHORTEST * (LONGEST / SHORTEST).powf(rng.f64());
    let longest = accounts.iter().map(|a| a.positions).max().unwrap_or(1);
    let mut rhythm = vec![[200.0, 90.0]; MAX_CHARACTERS + 1];
    let mut best = if search == 0 {
        merit(accounts, &rhythm)
    } else {
        f32::MIN
    };
    for step in 0..steps {
        let mut changed = rhythm.clone();
        if search > 0 && step < steps / 10 {
            let motif: Rhythm = (0..=search % 3).map(|_| [any(rng), any(rng)]).collect();
            changed = motif.into_iter().cycle().take(rhythm.len()).collect();
        } else {
            let (first, stride, which) = (
                rng.usize(..longest),
                [1, 2, 3, 99, 99][rng.usize(..5)],
                rng.usize(..2),
            );
            let (factor, fresh) = ((rng.f64() - 0.5).exp(), rng.bool().then(|| any(rng)));
            for timings in changed.iter_mut().skip(first).step_by(stride) {
                timings[which] = fresh
                    .unwrap_or(timings[which] * factor)
                    .clamp(SHORTEST, LONGEST);
            }
        }
        let merit = merit(accounts, &changed);
        if merit >= best {
            (best, rhythm) = (merit, changed);
        }
    }
    (best, rhythm)
}

/// A smooth count of the accounts that it passes at.
fn merit(accounts: &[&Account], rhythm: &Rhythm) -> f32 {
    let margin = |account: &&Account| account.score(rhythm) - Preset::Balanced.threshold();
    accounts
        .iter()
        .map(|account| 1.0 / (1.0 + (-margin(account)).exp()))
        .sum()
}

impl Account {
    fn of(subject: &Subject) -> Option<Self> {
        let length = usual_length(&subject.genuine)?;
        let usual = subject
            .genuine
            .iter()
            .filter(|t| t.positions().len() == length);
        let typings: Vec<_> = usual.map(|recording| recording.typing()).collect();
        let history: Vec<_> = typings.rchunks(HISTORY).next()?.iter().collect();
        Some(Self {
            fold: subject.fold(),
            positions: history[0].positions().len(),
            template: Template::fit(&history),
        })
    }

    fn score(&self, rhythm: &Rhythm) -> f32 {
        let mut down = 0.0;
        let stroke = |[gap, hold]: &[f64; 2]| {
            down += gap;
            Keystroke {
                key: Key::UNKNOWN,
                down: Micros::from_millis(down),
                up: Some(Micros::from_millis(down + hold)),
            }
        };
        let strokes: Vec<_> = rhythm[..self.positions].iter().map(stroke).collect();
        Verifier::default().score(&self.template, &Typing::from_keystrokes(&strokes))
    }
}
