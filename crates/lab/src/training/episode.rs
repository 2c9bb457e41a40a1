//! One lesson: a history, its owner's later typings, and impostors', all of one piece of a password.

use std::ops::Range;

use fastrand::Rng;
use ksd_rhythm::Typing;
use ksd_rhythm::history::MAX_TYPINGS;

use super::corpus::Corpus;
use super::variation::Variation;
use crate::dataset::{Dataset, Recording, Subject};
use crate::protocol::calendar::KEPT_PER_SESSION;

pub const PROBES_PER_SIDE: usize = 6;
pub const PROBES: usize = 2 * PROBES_PER_SIDE;

/// The owner's probes come from this many typings after the history.
const PROBE_WINDOW: usize = 15;

/// In a long recording without sessions, up to this many typings are skipped to stand for a night.
const LONGEST_NIGHT: f64 = 200.0;

/// A thief has rarely practised, so this share of impostors' typings are among their first few.
const NOVICES: f64 = 0.4;
const NOVICE_TYPINGS: usize = 8;

pub struct Episode {
    /// Oldest first.
    pub history: Vec<Typing>,
    /// The owner's, then as many impostors'.
    pub probes: Vec<Typing>,
}

impl Episode {
    pub fn draw(corpus: &Corpus, rng: &mut Rng) -> Self {
        let dataset = corpus.draw(rng);
        let account = draw_account(dataset, rng);
        let (history, later) = draw_past_and_future(&dataset.subjects[account], rng);
        let owner = [(); PROBES_PER_SIDE].map(|()| &later[rng.usize(..later.len())]);
        let impostors = [(); PROBES_PER_SIDE].map(|()| draw_impostor(dataset, account, rng));

        let keys = draw_keys(later[0].keystrokes.len(), rng);
        let variation = Variation::draw(keys, &history, rng);
        let history = history.iter().map(|t| variation.of_owner(t, rng)).collect();
        let mut probes = owner.map(|t| variation.of_owner(t, rng)).to_vec();
        probes.extend(impostors.map(|t| variation.of_impostor(t, rng)));
        Self { history, probes }
    }

    pub fn length(&self) -> usize {
        self.probes[0].positions().len()
    }
}

/// An account with few typings is drawn less often, or the network would learn it by heart.
fn draw_account(dataset: &Dataset, rng: &mut Rng) -> usize {
    loop {
        let account = rng.usize(..dataset.subjects.len());
        let fullness = dataset.subjects[account].genuine.len() as f64 / MAX_TYPINGS as f64;
        if rng.f64() < fullness.sqrt() {
            return account;
        }
    }
}

fn draw_past_and_future<'a>(
    subject: &'a Subject,
    rng: &mut Rng,
) -> (Vec<&'a Recording>, &'a [Recording]) {
    let typings = &subject.genuine;
    let total = typings.len();
    let is_one_long_sitting =
        total > MAX_TYPINGS && typings[0].session == typings[total - 1].session;
    let mut cut = rng.usize(if total > 30 { 10 } else { 3 }..total - 2);
    // A day's first logins are the hardest, so most histories end with a session.
    let is_earlier = |typing: &Recording| typing.session != typings[cut].session;
    if let Some(last) = typings[..cut]
        .iter()
        .rposition(is_earlier)
        .filter(|_| rng.f64() < 0.7)
    {
        cut = last + 1;
    }
    let wanted = match rng.f64() < 0.05 {
        true => rng.usize(1..5),
        false => (5.0 * 30_f64.powf(rng.f64())) as usize,
    };
    let size = wanted.min(MAX_TYPINGS).min(cut);
    let (mut reach, mut night) = (size, 0);
    if is_one_long_sitting {
        night = ((LONGEST_NIGHT * rng.f64().powi(2)) as usize).min(total - cut - 2);
        reach = if rng.bool() { cut.min(3 * size) } else { size };
    }
    // Runs of ten, spread over the reach, as a history holds a few typings of each day.
    let aged = |age: usize| {
        let in_run = age % KEPT_PER_SESSION;
        &typings[(cut - 1).saturating_sub((age - in_run) * reach / size + in_run)]
    };
    let later = &typings[cut + night..];
    let history = (0..size).rev().map(aged).collect();
    (history, &later[..later.len().min(PROBE_WINDOW)])
}

fn draw_impostor<'a>(dataset: &'a Dataset, account: usize, rng: &mut Rng) -> &'a Recording {
    let subjects = &dataset.subjects;
    let mut typings = &subjects[account].impostors[..];
    if typings.is_empty() {
        typings = &subjects[(account + rng.usize(1..subjects.len())) % subjects.len()].genuine;
        if rng.f64() < NOVICES {
            typings = &typings[..typings.len().min(NOVICE_TYPINGS)];
        }
    }
    &typings[rng.usize(..typings.len())]
}

/// A piece of a long password is easier than a password that really is short, so those mostly
/// stay whole.
fn draw_keys(length: usize, rng: &mut Rng) -> Range<usize> {
    let stays_whole = rng.f64() < if length > 12 { 0.2 } else { 0.65 };
    let count = match length {
        25.. => rng.usize(24..=length),
        _ if stays_whole => length,
        _ => rng.usize(length.min(5)..=length.min(16)),
    };
    let start = rng.usize(..=length - count);
    start..start + count
}
