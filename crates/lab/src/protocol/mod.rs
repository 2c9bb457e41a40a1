//! Who is enrolled on what, and who then tries to get in.

pub mod calendar;
mod login;
mod poison;
pub mod record;
mod replay;
pub mod scoring;
mod swap;

use anyhow::Result;

use crate::dataset::Dataset;
use crate::detector::Detector;
use crate::figures::Outcome;
use calendar::{Calendar, Diary};
use record::Terms;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Protocol {
    /// 200 typings enrol and 200 test, against the first five of everybody else
    Classic,
    /// Each session tests a model of the sessions before it, at ten typings each
    Daily,
    /// Five typings enrol and the rest test
    Few,
    /// The first half of the typings enrol and the rest test. It fits the smallest file
    Halves,
    /// The module's decision under enforce, with five tries
    Login,
    /// The module's alerts under monitor, when another typist takes over
    Swap,
    /// What an impostor gains by having got in once
    Takeover,
    /// A slow walk from the owner's rhythm to an impostor's
    Walk,
    /// Owners taken for replays, and replays caught
    Replay,
}

impl Protocol {
    /// Whether it runs the module's own decision, and so has no use for a detector.
    pub fn runs_the_decision(self) -> bool {
        !matches!(self, Self::Classic | Self::Daily | Self::Few | Self::Halves)
    }

    /// As the command line spells it.
    pub fn name(self) -> String {
        let value = clap::ValueEnum::to_possible_value(&self);
        value.map_or_else(String::new, |value| value.get_name().to_owned())
    }

    /// None for a protocol that runs the decision.
    pub fn rounds(self, data: &Dataset) -> Vec<scoring::Round<'_>> {
        match self {
            Self::Classic => scoring::classic(data),
            Self::Daily => scoring::daily(data),
            Self::Few => scoring::few(data),
            Self::Halves => scoring::halves(data),
            _ => Vec::new(),
        }
    }

    pub fn run(
        self,
        data: &Dataset,
        detector: &dyn Detector,
        terms: &Terms,
    ) -> Result<Vec<Outcome>> {
        match self {
            Self::Classic | Self::Daily | Self::Few | Self::Halves => {
                scoring::run(data, &self.rounds(data), detector)
            }
            Self::Login => Ok(each_account(data, terms, login::live)),
            Self::Swap => Ok(each_account(data, terms, swap::live)),
            Self::Takeover => Ok(each_account(data, terms, poison::takeover)),
            Self::Walk => Ok(each_account(data, terms, poison::walk)),
            Self::Replay => Ok(data.subjects.iter().map(replay::live).collect()),
        }
    }
}

fn each_account<'a>(
    data: &'a Dataset,
    terms: &Terms,
    live: fn(&Calendar<'a>, &Diary<'a>, &Terms) -> Option<Outcome>,
) -> Vec<Outcome> {
    let calendar = Calendar::new(data);
    let diaries = calendar.accounts.iter();
    diaries.filter_map(|d| live(&calendar, d, terms)).collect()
}
