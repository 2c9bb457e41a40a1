//! The protocols that need only scores, and so fit any detector.

use std::collections::HashSet;
use std::ptr;

use anyhow::Result;
use rayon::prelude::*;

use super::calendar::{Calendar, KEPT_PER_SESSION};
use crate::dataset::{Dataset, Recording, Subject, usual_length};
use crate::detector::{Detector, Enrolment, Model};
use crate::figures::Outcome;
use crate::roc::Scores;

const CLASSIC_ENROLMENT: usize = 200;
const CLASSIC_IMPOSTOR_TYPINGS: usize = 5;
const DAILY_IMPOSTOR_TYPINGS: usize = 2;
const FEW_ENROLMENT: usize = 5;
const HALVES_IMPOSTOR_TYPINGS: usize = 200;

/// A method that trains on other people is given this many subjects, if the file has them.
const LEAST_COMPANY: usize = 8;

/// One model, and the typings to be scored against it.
#[derive(Clone)]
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
    let play = |round: &Round| match detector.trains_on_others() && !round.is_empty() {
        true => play(&in_company(dataset, round), detector),
        false => play(round, detector),
    };
    for played in rounds.par_iter().map(play).collect::<Vec<_>>() {
        for (account, scores) in played? {
            outcomes[account].scores.owner.extend(scores.owner);
            outcomes[account].scores.impostor.extend(scores.impostor);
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

/// The first half of each subject's typings enrol and the rest test. It fits the smallest file.
pub fn halves(dataset: &Dataset) -> Vec<Round<'_>> {
    fn halve(subject: &Subject) -> (&[Recording], &[Recording]) {
        subject.genuine.split_at(subject.genuine.len() / 2)
    }
    let subjects = || dataset.subjects.iter().enumerate();
    let from_each = HALVES_IMPOSTOR_TYPINGS.div_ceil(dataset.subjects.len().max(2) - 1);
    let has_impostors = dataset.has_impostors();
    let trial = |(account, subject)| {
        let (enrolled, tested) = halve(subject);
        let others = subjects().filter(|(other, _)| *other != account);
        (!enrolled.is_empty()).then(|| Trial {
            account,
            enrolment: enrolled.iter().collect(),
            owner: tested.iter().collect(),
            impostors: match has_impostors {
                true => subject.impostors.iter().collect(),
                false => {
                    (others.flat_map(|(_, other)| halve(other).1.iter().take(from_each))).collect()
                }
            },
        })
    };
    vec![subjects().filter_map(trial).collect()]
}

fn play(round: &Round, detector: &dyn Detector) -> Result<Vec<(usize, Scores)>> {
    if round.is_empty() {
        return Ok(Vec::new());
    }
    let enrolments: Vec<_> = round.iter().map(|t| t.enrolment.clone()).collect();
    let score = |(trial, model): (&Trial, Box<dyn Model>)| {
        let owner = model.score_all(&trial.owner);
        let impostor = model.score_all(&trial.impostors);
        (trial.account, Scores { owner, impostor })
    };
    let models = detector.enrol(&enrolments)?;
    Ok(round.par_iter().zip(models).map(score).collect())
}

/// The round for a method that trains on every enrolment. One subject's enrolment may hold the
/// impostor typings of another's trial, so those are taken out. A round of few is joined by
/// subjects who are not tested in it.
fn in_company<'a>(dataset: &'a Dataset, round: &Round<'a>) -> Round<'a> {
    let probes = round
        .iter()
        .flat_map(|t| t.owner.iter().chain(&t.impostors));
    let probes: HashSet<_> = probes.map(|&probe| ptr::from_ref(probe)).collect();
    let is_absent = |account: &usize| round.iter().all(|trial| trial.account != *account);
    let bystander = |account: usize| Trial {
        account,
        enrolment: dataset.subjects[account].genuine.iter().collect(),
        owner: Vec::new(),
        impostors: Vec::new(),
    };
    let bystanders = (0..dataset.subjects.len()).filter(is_absent).map(bystander);
    let without_probes = |mut trial: Trial<'a>| {
        (trial.enrolment).retain(|&typing| !probes.contains(&ptr::from_ref(typing)));
        usual_length(trial.enrolment.iter().copied()).map(|_| trial)
    };
    let mut company: Round = round.iter().cloned().filter_map(without_probes).collect();
    let wanted = LEAST_COMPANY.saturating_sub(company.len());
    company.extend(bystanders.filter_map(without_probes).take(wanted));
    company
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
