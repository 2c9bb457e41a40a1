//! A data set as days of ordinary use: ten typings a session, and the impostors of each.

use crate::dataset::{Dataset, Recording, Subject, sessions};
use crate::figures::{Outcome, Rate};
use crate::roc::Scores;

pub const KEPT_PER_SESSION: usize = 10;

pub struct Calendar<'a> {
    pub accounts: Vec<Diary<'a>>,
    has_impostors: bool,
}

pub struct Diary<'a> {
    pub subject: &'a Subject,
    /// The end of the first session, when the password has been practised, and the start of
    /// each later one, when the hand is cold.
    pub days: Vec<Vec<&'a Recording>>,
}

impl Diary<'_> {
    pub fn outcome(&self, scores: Scores, rates: Vec<Rate>) -> Outcome {
        let subject = self.subject.name.clone();
        Outcome {
            subject,
            scores,
            rates,
        }
    }
}

impl<'a> Calendar<'a> {
    pub fn new(dataset: &'a Dataset) -> Self {
        let diary = |subject: &'a Subject| {
            let mut days = sessions(&subject.genuine);
            if let Some(first) = days.first_mut() {
                first.drain(..first.len().saturating_sub(KEPT_PER_SESSION));
            }
            days.iter_mut().for_each(|d| d.truncate(KEPT_PER_SESSION));
            Diary { subject, days }
        };
        Self {
            accounts: dataset.subjects.iter().map(diary).collect(),
            has_impostors: dataset.has_impostors(),
        }
    }

    /// The account's own impostors or, in a file with none, the `first` few of everybody else.
    pub fn impostors(&self, diary: &Diary<'a>, day: usize, first: usize) -> Vec<&'a Recording> {
        if self.has_impostors {
            return diary.subject.impostors.iter().collect();
        }
        let others = self.others(diary, day);
        others.flat_map(|d| d.iter().take(first)).copied().collect()
    }

    /// `N` typings in a row of each impostor.
    pub fn impostor_runs<const N: usize>(
        &self,
        diary: &Diary<'a>,
        day: usize,
    ) -> Vec<[&'a Recording; N]> {
        if self.has_impostors {
            return self.impostors(diary, day, N).as_chunks().0.to_vec();
        }
        let others = self.others(diary, day);
        others.filter_map(|d| d.first_chunk()).copied().collect()
    }

    /// Every other subject's typings in the session of that name.
    fn others(&self, diary: &Diary<'a>, day: usize) -> impl Iterator<Item = &Vec<&'a Recording>> {
        let (owner, session) = (&diary.subject.name, &diary.days[day][0].session);
        let others = self
            .accounts
            .iter()
            .filter(move |d| d.subject.name != *owner);
        others.filter_map(move |other| other.days.iter().find(|d| d[0].session == *session))
    }
}
