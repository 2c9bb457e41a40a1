//! A data set as days of ordinary use: ten typings a session, and the impostors of each.

use ksd_rhythm::strikes::TRIES;

use crate::dataset::{Dataset, Recording, Subject, sessions};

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

    /// Each impostor's five tries.
    pub fn impostor_runs(&self, diary: &Diary<'a>, day: usize) -> Vec<[&'a Recording; TRIES]> {
        if self.has_impostors {
            return self.impostors(diary, day, TRIES).as_chunks().0.to_vec();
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
