//! Many detectors on one data set, under one protocol.

mod distribution;
pub mod report;

use anyhow::{Result, bail, ensure};

use crate::content;
use crate::dataset::Dataset;
use crate::detector::{self, LOWEST_SCORE};
use crate::experiment::Experiment;
use crate::figures::{self, Figure, Outcome};
use crate::protocol::Protocol;
use crate::weights::Weights;

/// From this share of probes that cannot be aligned, the figures say little about rhythm.
const MANY_UNALIGNED: f64 = 0.1;

/// With fewer owners' or impostors' typings than this, one of them moves a rate by over a point.
const FEW_TYPINGS: usize = 100;

/// Resampling fewer subjects than this gives intervals that are far too narrow.
const FEW_SUBJECTS: usize = 5;

pub struct Comparison {
    pub protocol: Protocol,
    /// By their error under one threshold, the lowest first. There is at least one.
    pub entries: Vec<Entry>,
    pub skipped: Vec<Skipped>,
    /// Subjects who stand in as impostors of a phrase that they did not type.
    strays: usize,
}

pub struct Entry {
    pub detector: String,
    pub outcomes: Vec<Outcome>,
    pub figures: Vec<Figure>,
}

/// The detectors that were left out for one reason.
pub struct Skipped {
    pub detectors: Vec<String>,
    pub reason: String,
}

pub struct Plan {
    /// With none, the most telling one that the data has room for.
    pub protocol: Option<Protocol>,
    pub detectors: Vec<String>,
    pub weights: Weights,
    pub resamples: usize,
}

impl Plan {
    /// `starting` hears of each detector before it runs.
    pub fn run(&self, dataset: &Dataset, mut starting: impl FnMut(&str)) -> Result<Comparison> {
        let protocol = (self.protocol).unwrap_or_else(|| best_protocol(dataset));
        ensure!(
            !protocol.runs_the_decision(),
            "that protocol runs the module's own decision; choose classic, daily, few or halves"
        );
        ensure!(
            tested_subjects(protocol, dataset) > 0,
            "too little data for the {} protocol: {}",
            protocol.name(),
            needs(protocol)
        );
        // So that a bad file of weights is an error, and not a reason to skip every detector.
        self.weights.assign(Dataset::default())?;
        let (mut entries, mut skipped) = (Vec::new(), Vec::<Skipped>::new());
        for name in &self.detectors {
            starting(name);
            match self.entry(name, protocol, dataset) {
                Ok(entry) => entries.push(entry),
                Err(error) => {
                    let (reason, detectors) = (format!("{error:#}"), vec![name.clone()]);
                    match skipped.iter_mut().find(|known| known.reason == reason) {
                        Some(known) => known.detectors.extend(detectors),
                        None => skipped.push(Skipped { detectors, reason }),
                    }
                }
            }
        }
        if entries.is_empty() {
            let reasons: String = skipped.iter().map(|s| format!("\n{s}")).collect();
            bail!("no detector fits this file.{reasons}");
        }
        let error = |entry: &Entry| figures::value(&entry.figures, "eer_one_threshold");
        entries.sort_by(|a, b| error(a).total_cmp(&error(b)));
        Ok(Comparison {
            protocol,
            entries,
            skipped,
            strays: match dataset.has_impostors() || content::is_free_text(dataset) {
                true => 0,
                false => content::subjects_with_another_phrase(dataset),
            },
        })
    }

    fn entry(&self, name: &str, protocol: Protocol, dataset: &Dataset) -> Result<Entry> {
        let mut experiment = Experiment::new(protocol);
        name.clone_into(&mut experiment.detector);
        experiment.weights.clone_from(&self.weights);
        (experiment.weights.weights).take_if(|_| name != detector::DEFAULT);
        let outcomes = experiment.run(dataset.clone())?;
        let resamples = match outcomes.len() < FEW_SUBJECTS {
            true => 0,
            false => self.resamples,
        };
        Ok(Entry {
            detector: name.to_owned(),
            figures: figures::summarise(&outcomes, resamples)?,
            outcomes,
        })
    }
}

impl Comparison {
    /// What was tested, and what a reader should know before trusting the figures.
    pub fn notes(&self) -> Vec<String> {
        let best = &self.entries[0];
        let [owner, impostor] = best.scores();
        let mut notes = vec![format!(
            "Protocol {}. Subjects: {}. Owners' typings: {}. Impostors' typings: {}.",
            self.protocol.name(),
            best.outcomes.len(),
            owner.len(),
            impostor.len(),
        )];
        if self.strays > 0 {
            notes.push(format!(
                "Subjects who typed another phrase than the rest: {}. They are told apart by their \
                 keys and not their rhythm, so these figures are too good.",
                self.strays
            ));
        }
        let unchallenged = best
            .outcomes
            .iter()
            .filter(|o| o.scores.impostor.is_empty());
        if let count @ 1.. = unchallenged.count() {
            notes.push(format!(
                "Subjects without impostors: {count}. The file has typings marked genuine=0, so \
                 subjects do not stand in for each other, and the EER per user leaves these out."
            ));
        }
        let fewest = owner.len().min(impostor.len());
        if fewest < FEW_TYPINGS {
            notes.push(format!(
                "With so few, one typing moves a rate by {:.0} points, and the order is rough.",
                100.0 / fewest as f64
            ));
        }
        for (whose, scores) in [("owners'", owner), ("impostors'", impostor)] {
            let unaligned = scores.iter().filter(|score| **score == LOWEST_SCORE);
            let share = unaligned.count() as f64 / scores.len() as f64;
            if share >= MANY_UNALIGNED {
                notes.push(format!(
                    "{:.0}% of the {whose} typings do not match the account's password, and are \
                     refused whatever their rhythm.",
                    100.0 * share
                ));
            }
        }
        notes
    }

    pub fn footnotes(&self) -> Vec<String> {
        let is_marked = self
            .entries
            .iter()
            .any(|e| detector::trains_on_others(&e.detector));
        let mark = format!("{} {}", detector::OTHERS_MARK, detector::OTHERS_NOTE);
        let skipped = self.skipped.iter().map(Skipped::to_string);
        is_marked
            .then_some(mark)
            .into_iter()
            .chain(skipped)
            .collect()
    }
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Skipped {}: {}.", self.detectors.join(", "), self.reason)
    }
}

impl Entry {
    /// Every owner's, and every impostor's.
    fn scores(&self) -> [Vec<f64>; 2] {
        let scores = || self.outcomes.iter().map(|outcome| &outcome.scores);
        [
            scores().flat_map(|s| &s.owner).copied().collect(),
            scores().flat_map(|s| &s.impostor).copied().collect(),
        ]
    }
}

fn needs(protocol: Protocol) -> &'static str {
    match protocol {
        Protocol::Classic => "it needs over 200 typings of one subject, and a second subject",
        Protocol::Daily => "it needs a session after a subject's first ten typings, and impostors",
        Protocol::Few => "it needs six typings of one subject, and a second subject",
        _ => {
            "it needs two typings of one subject, and either a second subject or someone else's \
             typings marked genuine=0"
        }
    }
}

/// Classic takes other subjects for impostors, so it is not for a file that has real ones.
fn best_protocol(dataset: &Dataset) -> Protocol {
    let tests_most = |protocol| 2 * tested_subjects(protocol, dataset) > dataset.subjects.len();
    if !dataset.has_impostors() && tests_most(Protocol::Classic) {
        Protocol::Classic
    } else if tests_most(Protocol::Daily) {
        Protocol::Daily
    } else {
        Protocol::Halves
    }
}

fn tested_subjects(protocol: Protocol, dataset: &Dataset) -> usize {
    let mut is_tested = vec![false; dataset.subjects.len()];
    for trial in protocol.rounds(dataset).iter().flatten() {
        is_tested[trial.account] |= !trial.owner.is_empty() && !trial.impostors.is_empty();
    }
    is_tested.into_iter().filter(|tested| *tested).count()
}
