//! The protocols that need only scores, and so fit any detector.

use anyhow::Result;

use super::calendar::{Calendar, KEPT_PER_SESSION};
use crate::dataset::{Dataset, Recording, Subject};
use crate::detector::{Detector, Enrolment};
use crate::figures::Outcome;

const CLASSIC_ENROLMENT: usize = 200;
const CLASSIC_IMPOSTOR_TYPINGS: usize = 5;
const DAILY_IMPOSTOR_TYPINGS: usize = 2;
const FEW_ENROLMENT: usize = 5;

/// One model, and the typings to be scored against it.
pub struct Trial<'a> {
    /// The subject's place in the data set.
    pub account: usize,
    pub enrolment: Enrolment<'a>,
    pub owner: Vec<&'a Recording>,
    pub impostors: Vec<&'a Recording>,
}

/// Trials that are enrolled together, at most one for each subject.
pub type Round<'a> = Vec<Trial<'a>>;

pub fn run(dataset: &Dataset, rounds: &[Round], detector: &dyn Detector) -> Result<Vec<Outcome>> {
    let blank = |subject: &Subject| Outcome {
        subject: subject.name.clone(),
        ..Outcome::default()
    };
    let mut outcomes: Vec<_> = dataset.subjects.iter().map(blank).collect();
    for round in rounds {
        let enrolments: Vec<_> = round.iter().map(|t| t.enrolment.clone()).collect();
        for (trial, model) in round.iter().zip(detector.enrol(&enrolments)?) {
            let scores = &mut outcomes[trial.account].scores;
            let score = |probe: &&Recording| model.score(probe);
            scores.owner.extend(trial.owner.iter().map(score));
            scores.impostor.extend(trial.impostors.iter().map(score));
        }
    }
    outcomes.retain(|outcome| !outcome.scores.owner.is_empty());
    Ok(outcomes)
}

/// Killourhy and Maxion's: 200 typings enrol and the next 200 test, against novices.
pub fn classic(dataset: &Dataset) -> Vec<Round<'_>> {
    let first = |typings: &'_ [Recording]| 0..typings.len().min(CLASSIC_IMPOSTOR_TYPINGS);
    vec![split(dataset, CLASSIC_ENROLMENT, CLASSIC_ENROLMENT, first)]
}

/// Five typings enrol and the rest test, against everybody else's last.
pub fn few(dataset: &Dataset) -> Vec<Round<'_>> {
    let last = |typings: &'_ [Recording]| typings.len().saturating_sub(1)..typings.len();
    vec![split(dataset, FEW_ENROLMENT, usize::MAX, last)]
}

/// Each session tests a model of those before it, against impostors who are as practised.
pub fn daily(dataset: &Dataset) -> Vec<Round<'_>> {
    let calendar = Calendar::new(dataset);
    let longest = calendar.accounts.iter().map(|d| d.days.len()).max();
    let trial = |account: usize, day: usize| {
        let diary = &calendar.accounts[account];
        let owner = diary.days.get(day)?.clone();
        let enrolment = diary.days[..day].concat();
        (enrolment.len() >= KEPT_PER_SESSION).then(|| Trial {
            account,
            enrolment,
            owner,
            impostors: calendar.impostors(diary, day, DAILY_IMPOSTOR_TYPINGS),
        })
    };
    let accounts = || 0..calendar.accounts.len();
    let round = |day| accounts().filter_map(|a| trial(a, day)).collect();
    (1..longest.unwrap_or(0)).map(round).collect()
}

fn split(
    dataset: &Dataset,
    enrolled: usize,
    tested: usize,
    as_impostor: impl Fn(&[Recording]) -> std::ops::Range<usize>,
) -> Round<'_> {
    let subjects = || dataset.subjects.iter().enumerate();
    let enough = subjects().filter(|(_, subject)| subject.genuine.len() > enrolled);
    enough
        .map(|(account, subject)| Trial {
            account,
            enrolment: subject.genuine[..enrolled].iter().collect(),
            owner: subject.genuine[enrolled..].iter().take(tested).collect(),
            impostors: (subjects().filter(|(other, _)| *other != account))
                .flat_map(|(_, other)| &other.genuine[as_impostor(&other.genuine)])
                .collect(),
        })
        .collect()
}
