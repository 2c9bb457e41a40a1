//! Tests an identifier on later sessions than it was trained on. Windows from one session are too
//! alike to stand on both sides.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::Identifier;
use crate::dataset::{Dataset, Recording, sessions};

pub struct Split {
    pub training: Dataset,
    /// Sessions, each by one person.
    held_out: Vec<Vec<Recording>>,
}

#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    pub typists: usize,
    pub sessions: usize,
    /// A session that is too short for a vote is among them.
    pub misnamed_sessions: usize,
    pub windows: usize,
    pub misnamed_windows: usize,
}

impl Split {
    /// Holds out the last third of each person's sessions, rounded down but at least one. Whoever
    /// has a single session is trained on and not tested.
    pub fn new(dataset: &Dataset) -> Result<Self> {
        let (mut training, mut held_out) = (Vec::new(), Vec::new());
        for subject in &dataset.subjects {
            let mut sessions = sessions(&subject.genuine);
            if sessions.len() > 1 {
                let later = sessions.drain(sessions.len() - (sessions.len() / 3).max(1)..);
                held_out.extend(later.map(|session| session.into_iter().cloned().collect()));
            }
            training.extend(sessions.into_iter().flatten().cloned());
        }
        ensure!(
            !held_out.is_empty(),
            "nobody has a second session to be tested on; see --sessions-of"
        );
        let training = Dataset::new(training);
        Ok(Self { training, held_out })
    }

    pub fn test(&self, identifier: &Identifier) -> Result<Outcome> {
        let mut outcome = Outcome {
            typists: identifier.typists().len(),
            sessions: self.held_out.len(),
            ..Outcome::default()
        };
        for session in &self.held_out {
            let Some(vote) = identifier.vote(session)? else {
                outcome.misnamed_sessions += 1;
                continue;
            };
            let typist = &session[0].subject;
            let others = vote.tallies.iter().filter(|tally| tally.typist != *typist);
            outcome.misnamed_sessions += usize::from(vote.winner().typist != *typist);
            outcome.misnamed_windows += others.map(|tally| tally.votes).sum::<usize>();
            outcome.windows += vote.windows;
        }
        Ok(outcome)
    }
}
