//! Names the typist of free text, from among the people that a model was trained on.

mod densities;
pub mod evaluation;
#[cfg(feature = "train")]
pub mod lstm;
mod timings;
mod vote;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::dataset::{Dataset, Recording};
use densities::Densities;
use vote::Rule;
pub use vote::{Tally, Vote};

/// The tutorial's window. Both methods vote on windows of this many presses and releases.
const WINDOW_EVENTS: usize = 10;

/// A trained model. It is saved as JSON.
#[derive(Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Identifier {
    typists: Vec<String>,
    model: Model,
}

#[derive(Deserialize)]
struct Unchecked {
    typists: Vec<String>,
    model: Model,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Model {
    Densities(Densities),
    #[cfg(feature = "train")]
    Lstm(lstm::Lstm),
}

/// For each window, the logarithm of how well each typist explains it.
type Evidence = Vec<Vec<f32>>;

impl Identifier {
    /// The default method: each typist's timing densities, by key and by pair of keys.
    pub fn by_densities(dataset: &Dataset) -> Result<Self> {
        let (typists, typings) = labelled(dataset)?;
        let model = Model::Densities(Densities::fit(&typings));
        Ok(Self { typists, model })
    }

    /// The tutorial's network. `finished` hears of each epoch.
    #[cfg(feature = "train")]
    pub fn by_lstm(
        dataset: &Dataset,
        schedule: lstm::Schedule,
        finished: impl FnMut(lstm::Epoch),
    ) -> Result<Self> {
        let (typists, typings) = labelled(dataset)?;
        let model = Model::Lstm(lstm::Lstm::fit(&typings, schedule, finished)?);
        Ok(Self { typists, model })
    }

    pub fn typists(&self) -> &[String] {
        &self.typists
    }

    /// On typings that are all by one person. `None` if they fill no window.
    pub fn vote<'a>(
        &self,
        typings: impl IntoIterator<Item = &'a Recording>,
    ) -> Result<Option<Vote>> {
        let (evidence, rule): (Evidence, _) = match &self.model {
            Model::Densities(densities) => {
                let windows = typings.into_iter().flat_map(|t| densities.evidence(t));
                (windows.collect(), Rule::Evidence)
            }
            #[cfg(feature = "train")]
            Model::Lstm(lstm) => (lstm.evidence(typings)?, Rule::Majority),
        };
        Ok(Vote::count(&self.typists, &evidence, rule))
    }
}

impl TryFrom<Unchecked> for Identifier {
    type Error = &'static str;

    fn try_from(Unchecked { typists, model }: Unchecked) -> Result<Self, Self::Error> {
        let fits = match &model {
            Model::Densities(densities) => densities.typists() == typists.len(),
            #[cfg(feature = "train")]
            Model::Lstm(lstm) => lstm.is_for(typists.len()),
        };
        match fits && typists.len() >= 2 {
            true => Ok(Self { typists, model }),
            false => Err("its numbers do not fit its list of typists"),
        }
    }
}

/// Each person's name and own typings. Nobody knows who gave an impostor's typing.
fn labelled(dataset: &Dataset) -> Result<(Vec<String>, Vec<&[Recording]>)> {
    let people = dataset.subjects.iter().filter(|s| !s.genuine.is_empty());
    let found = people.clone().count();
    ensure!(
        found >= 2,
        "training takes the typing of two people or more, and this has {found}"
    );
    for person in people.clone() {
        let fills_a_window = |typing: &Recording| {
            let releases = typing.keystrokes.iter().filter(|s| s.up.is_some());
            typing.keystrokes.len() + releases.count() >= WINDOW_EVENTS
        };
        ensure!(
            person.genuine.iter().any(fills_a_window),
            "{:?} has no typing of {} keystrokes or more to learn from",
            person.name,
            WINDOW_EVENTS / 2
        );
    }
    Ok(people.map(|s| (s.name.clone(), &s.genuine[..])).unzip())
}
