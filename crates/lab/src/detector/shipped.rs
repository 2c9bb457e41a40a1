//! The module's own verifier, reached through the profile that the module keeps.

use anyhow::Result;
use ksd_rhythm::time::Day;
use ksd_rhythm::{Keyboard, Profile, Sample};

use super::{Detector, Enrolment, Model, enrol_each};
use crate::dataset::{Recording, usual_length};

#[derive(Clone, Default)]
pub struct Shipped {
    /// The profile that every subject starts from.
    pub blank: Profile,
}

impl Detector for Shipped {
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        enrol_each(enrolments, |typings| {
            let length = usual_length(typings.iter().copied())?;
            let mut profile = self.blank.clone();
            for (day, session) in (0..).zip(typings.chunk_by(|a, b| a.session == b.session)) {
                for sample in session.iter().filter_map(|typing| sample(typing, length)) {
                    profile.learn(sample, Day(day), true);
                }
            }
            Some(Enrolled { profile, length })
        })
    }
}

/// `None` unless it has the password's `length`, as all that reaches the module's verifier does.
pub fn sample(recording: &Recording, length: usize) -> Option<Sample> {
    (recording.positions().len() == length).then(|| Sample {
        keyboard: Keyboard::default(),
        typing: recording.typing(),
    })
}

struct Enrolled {
    profile: Profile,
    length: usize,
}

impl Model for Enrolled {
    fn compare(&self, probe: &Recording) -> Option<f64> {
        let score = self.profile.score(&sample(probe, self.length)?)?;
        Some(score.into())
    }
}
