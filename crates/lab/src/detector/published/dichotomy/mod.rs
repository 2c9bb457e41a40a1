//! Pace University's use of Cha's dichotomy: the difference of two typings is classed as within one
//! person or between two, by the nearest of such differences.

mod neighbours;
pub mod pairs;
mod rule;
pub mod text;

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::norm::Norms;
use super::timings::{Timing, Timings};
use super::{ensure_company, latest, mean};
use crate::dataset::{Recording, usual_length};
use crate::detector::{Detector, Enrolment, Model};
use neighbours::Index;
pub use neighbours::Neighbour;
pub use rule::Rule;

pub const NEIGHBOURS: usize = 15;

/// The latest of each person.
const TRAINING_TYPINGS: usize = 200;

const REFERENCES: usize = 10;
const PAIRS_PER_CLASS: usize = 2000;

/// How a typing becomes a vector.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Features {
    /// Of so many keys.
    Password(usize),
    Text,
}

/// The labelled differences of a population's typings.
pub struct Dichotomy {
    features: Features,
    norms: Norms,
    index: Index,
}

/// A rule over the features of free text.
struct OnText(Rule);

impl Detector for Rule {
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        self.models(enrolments, false)
    }

    fn trains_on_others(&self) -> bool {
        true
    }

    fn for_free_text(&self) -> Option<Box<dyn Detector>> {
        Some(Box::new(OnText(*self)))
    }
}

impl Detector for OnText {
    fn enrol(&self, enrolments: &[Enrolment]) -> Result<Vec<Box<dyn Model>>> {
        self.0.models(enrolments, true)
    }

    fn trains_on_others(&self) -> bool {
        true
    }
}

impl Rule {
    fn models(&self, enrolments: &[Enrolment], is_text: bool) -> Result<Vec<Box<dyn Model>>> {
        ensure_company(enrolments)?;
        let features_of = |typings: &Enrolment| match is_text {
            true => Some(Features::Text),
            false => usual_length(typings.iter().copied()).map(Features::Password),
        };
        let mut dichotomies = BTreeMap::new();
        let enrol = |typings: &Enrolment| {
            let features = features_of(typings).context("a subject has no timings")?;
            let dichotomy = Arc::clone(match dichotomies.entry(features) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(
                    Dichotomy::train(enrolments, features, self.pairs(PAIRS_PER_CLASS))?.into(),
                ),
            });
            let points = typings.iter().rev().filter_map(|t| dichotomy.point(t));
            Ok(Box::new(References {
                rule: *self,
                points: points.take(REFERENCES).collect(),
                dichotomy,
            }) as Box<dyn Model>)
        };
        enrolments.iter().map(enrol).collect()
    }
}

impl Dichotomy {
    /// On at most so many within-person pairs, and between-person pairs.
    pub fn train(people: &[Enrolment], features: Features, most: [usize; 2]) -> Result<Self> {
        let vectors =
            |typings: &Enrolment| features.of_population(latest(typings, TRAINING_TYPINGS));
        let people: Vec<_> = people.iter().map(vectors).collect();
        let sizes: Vec<_> = people.iter().map(Vec::len).collect();
        let vectors: Vec<_> = people.into_iter().flatten().collect();
        let norms = Norms::of(&vectors);
        let point = |row: usize| Vec::from_iter(norms.bounded_z_scores(&vectors[row]));
        let differences = |pairs: Vec<(usize, usize)>| -> Vec<_> {
            let difference = |(a, b)| difference(&point(a), &point(b));
            pairs.into_iter().map(difference).collect()
        };
        let within = differences(pairs::within(&sizes, most[0]));
        ensure!(
            !within.is_empty(),
            "this method needs a subject with two typings or more"
        );
        let between = differences(pairs::between(&sizes, most[1]));
        Ok(Self {
            features,
            index: Index::new(&within, &between),
            norms,
        })
    }

    /// `None` if the typing cannot be aligned.
    pub fn point(&self, typing: &Recording) -> Option<Vec<f32>> {
        Some(
            self.norms
                .bounded_z_scores(&self.features.of(typing)?)
                .collect(),
        )
    }

    /// The `k` training differences nearest to each pair's, nearest first.
    pub fn neighbours<'a>(
        &self,
        pairs: impl Iterator<Item = (&'a Vec<f32>, &'a Vec<f32>)>,
        k: usize,
    ) -> impl Iterator<Item = Vec<Neighbour>> {
        self.index.nearest(pairs.map(|(a, b)| difference(a, b)), k)
    }
}

impl Features {
    fn of(self, typing: &Recording) -> Option<Vec<f64>> {
        match self {
            Self::Password(length) => {
                Some(Timings::aligned(typing, length)?.vector(&Timing::WITHOUT_UP_UP, length))
            }
            Self::Text => text::features(typing),
        }
    }

    /// Of one person of the population, whose password may have another length.
    fn of_population(self, typings: &[&Recording]) -> Vec<Vec<f64>> {
        let Self::Password(length) = self else {
            return typings.iter().filter_map(|t| self.of(t)).collect();
        };
        let (_, usual) = Timings::usual(typings).unwrap_or_default();
        (usual
            .iter()
            .map(|t| t.vector(&Timing::WITHOUT_UP_UP, length)))
        .collect()
    }
}

/// The owner's latest typings. A probe's score is the mean of its pairs with them.
struct References {
    rule: Rule,
    dichotomy: Arc<Dichotomy>,
    points: Vec<Vec<f32>>,
}

impl Model for References {
    fn compare(&self, probe: &Recording) -> Option<f64> {
        self.compare_all(&[probe])[0]
    }

    fn compare_all(&self, probes: &[&Recording]) -> Vec<Option<f64>> {
        let probes: Vec<_> = probes.iter().map(|p| self.dichotomy.point(p)).collect();
        let pairs = (probes.iter().flatten()).flat_map(|p| self.points.iter().map(move |r| (p, r)));
        let neighbours = self.dichotomy.neighbours(pairs, NEIGHBOURS);
        let mut scores = neighbours.map(|nearest| self.rule.score(&nearest));
        let score = |probe: &Option<_>| {
            (probe.is_some() && !self.points.is_empty())
                .then(|| mean(scores.by_ref().take(self.points.len())))
        };
        probes.iter().map(score).collect()
    }
}

fn difference(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).collect()
}
