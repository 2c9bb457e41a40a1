//! Araújo et al.: the same keys, three mean z-scores that must each be small, and a template that
//! follows the typings it accepts.

use anyhow::Result;
use ksd_rhythm::Key;

use super::mean;
use super::norm::Norms;
use super::timings::{Timing, Timings};
use crate::dataset::Recording;
use crate::detector::{Detector, Enrolment, Model, enrol_each};

const TEMPLATE_TYPINGS: usize = 10;

/// The largest distance of a typing that the template takes in.
const ACCEPTED: f64 = 3.0;

pub struct Araujo;

impl Detector for Araujo {
    /// A probe must not change the next one's score, so the template adapts during enrolment only.
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        enrol_each(enrolments, |typings| {
            let (_, mut kept) = Timings::usual(typings)?;
            let keys = usual_keys(&kept);
            kept.retain(|timings| has_keys(timings, &keys));
            let later = kept.split_off(kept.len().min(TEMPLATE_TYPINGS));
            let mut norms = norms_of(&kept);
            for timings in later {
                if worst_distance(&norms, &timings) <= ACCEPTED {
                    kept.remove(0);
                    kept.push(timings);
                    norms = norms_of(&kept);
                }
            }
            Some(Template { keys, norms })
        })
    }
}

struct Template {
    keys: Vec<Key>,
    norms: [Norms; 3],
}

impl Model for Template {
    fn compare(&self, probe: &Recording) -> Option<f64> {
        let timings = Timings::aligned(probe, self.keys.len())?;
        has_keys(&timings, &self.keys).then(|| -worst_distance(&self.norms, &timings))
    }
}

/// The commonest sequence.
fn usual_keys(typings: &[Timings]) -> Vec<Key> {
    let mut sequences: Vec<_> = typings.iter().map(|timings| &timings.keys).collect();
    sequences.sort();
    let commonest = sequences
        .chunk_by(|a, b| a == b)
        .max_by_key(|run| run.len());
    commonest.map_or_else(Vec::new, |run| run[0].clone())
}

fn has_keys(timings: &Timings, keys: &[Key]) -> bool {
    !(timings.keys.iter().zip(keys)).any(|(typed, usual)| typed.contradicts(*usual))
}

fn norms_of(typings: &[Timings]) -> [Norms; 3] {
    let series = |timing| Vec::from_iter(typings.iter().map(|t| t.series(timing)));
    Timing::WITHOUT_UP_UP.map(|timing| Norms::of(&series(timing)))
}

/// All three are under a threshold exactly when this is.
fn worst_distance(norms: &[Norms; 3], timings: &Timings) -> f64 {
    let distance =
        |(norms, timing): (&Norms, _)| mean(norms.z_scores(&timings.series(timing)).map(f64::abs));
    let distances = norms.iter().zip(Timing::WITHOUT_UP_UP).map(distance);
    distances.fold(0.0, f64::max)
}
