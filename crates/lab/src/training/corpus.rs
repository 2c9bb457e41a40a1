//! The typing that the network may learn from.

use std::path::Path;

use anyhow::{Result, ensure};
use fastrand::Rng;

use crate::dataset::{Dataset, FOLDS, Recording, Subject, usual_length};
use crate::input;

/// The files of each set, and how often it is drawn. Several files stand for one long password,
/// their texts typed in a row by the people who are in all of them.
///
/// CMU and Aalto are test sets, and must never be named here.
const SETS: [(&[&str], u32); 14] = [
    (&["greyc-web"], 80),
    (&["bksd-password-arabic"], 16),
    (&["bksd-password-english"], 16),
    (&["bksd-phrase-arabic"], 16),
    (&["bksd-phrase-english"], 16),
    (&["nislab-p1"], 8),
    (&["nislab-p2"], 8),
    (&["nislab-p3"], 8),
    (&["nislab-p4"], 8),
    (&["nislab-p5"], 8),
    (&["nislab-p1-slow"], 4),
    (&["bksd-phrase-arabic", "bksd-phrase-english"], 6),
    (&["nislab-p1", "nislab-p2"], 3),
    (&["nislab-p3", "nislab-p4", "nislab-p5"], 3),
];

/// Enough for a history and a few probes.
const FEWEST_TYPINGS: usize = 8;

pub struct Corpus {
    /// With their weights.
    sets: Vec<(Dataset, u32)>,
}

impl Corpus {
    pub fn read(directory: &Path) -> Result<Self> {
        let read_set = |&(files, weight): &(&[&str], u32)| {
            let mut dataset = input::public_set(directory, files)?;
            dataset.subjects.retain_mut(keep_usable);
            let has_fold = |fold| dataset.subjects.iter().any(|s| s.fold() == fold);
            ensure!(
                (0..FOLDS).all(has_fold),
                "{} has too few usable subjects",
                files[0]
            );
            Ok((dataset, weight))
        };
        let sets = SETS.iter().map(read_set).collect::<Result<_>>()?;
        Ok(Self { sets })
    }

    pub fn without_fold(&self, fold: usize) -> Self {
        let rest = |(all, weight): &(Dataset, u32)| (all.only(|s| s.fold() != fold), *weight);
        Self {
            sets: self.sets.iter().map(rest).collect(),
        }
    }

    pub fn draw(&self, rng: &mut Rng) -> &Dataset {
        let mut ticket = rng.u32(..self.sets.iter().map(|(_, weight)| weight).sum::<u32>());
        for (dataset, weight) in &self.sets {
            match ticket.checked_sub(*weight) {
                Some(rest) => ticket = rest,
                None => return dataset,
            }
        }
        unreachable!("the ticket is below the sum of the weights")
    }
}

fn keep_usable(subject: &mut Subject) -> bool {
    let length = usual_length(&subject.genuine);
    let is_usual = |typing: &Recording| Some(typing.keystrokes.len()) == length;
    subject.genuine.retain(is_usual);
    subject.impostors.retain(is_usual);
    subject.genuine.len() >= FEWEST_TYPINGS
}
