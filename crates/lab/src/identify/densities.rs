//! The default identifier: naive Bayes over smoothed histograms of each typist's timings.
//!
//! A pair of keys that a typist has seldom typed leans on their density for its second key, and that
//! on their density for all keys. The constants were chosen on the two Pace text sets.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::timings::{self, CHANNELS, Timing};
use super::{Evidence, WINDOW_EVENTS};
use crate::dataset::Recording;

/// Each holds an equal share of everybody's timings, so no scale or shape is assumed.
const BINS: usize = 40;

/// The deviation, in bins, of the bell over which one timing is spread.
const BANDWIDTH: f32 = 2.0;

/// A broader density counts as this many timings in a narrower one.
const PRIOR_TIMINGS: f32 = 3.0;

type Density = [f32; BINS];

const EVEN: Density = [1.0 / BINS as f32; BINS];

static BELLS: LazyLock<[Density; BINS]> = LazyLock::new(|| {
    std::array::from_fn(|centre| {
        let deviations = |bin| (bin as f32 - centre as f32) / BANDWIDTH;
        let bell: Density = std::array::from_fn(|bin| (-deviations(bin).powi(2) / 2.0).exp());
        let sum: f32 = bell.iter().sum();
        bell.map(|height| height / sum)
    })
});

#[derive(Serialize, Deserialize)]
#[serde(try_from = "Counts")]
pub struct Densities {
    #[serde(flatten)]
    counts: Counts,
    /// For each context, the typists who have typed in it.
    #[serde(skip)]
    densities: HashMap<Context, Vec<(usize, Density)>>,
}

/// What is saved. It does not keep the order of the keystrokes.
#[derive(Serialize, Deserialize)]
struct Counts {
    /// For each channel, where each bin but the first begins, in microseconds.
    edges: [Vec<i64>; CHANNELS],
    /// For each typist and narrowest context, the bins of the timings.
    bins: Vec<Vec<(Context, Vec<u8>)>>,
}

/// A channel, a key and the key before it. A broader context sorts before those within it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Context(usize, Option<u16>, Option<u16>);

impl Densities {
    pub fn fit(typings: &[&[Recording]]) -> Self {
        let mut spans: [Vec<i64>; CHANNELS] = Default::default();
        for timing in typings.iter().flat_map(|own| all_timings(own)) {
            spans[timing.channel].push(timing.micros);
        }
        let edges = spans.map(quantiles);
        let binned = |own: &&[Recording]| {
            let mut bins: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for timing in all_timings(own) {
                let bin = bin_of(&edges, &timing) as u8;
                bins.entry(Context::of(&timing)).or_default().push(bin);
            }
            bins.values_mut().for_each(|bins| bins.sort_unstable());
            bins.into_iter().collect()
        };
        let bins = typings.iter().map(binned).collect();
        Self::smooth(Counts { edges, bins })
    }

    pub fn typists(&self) -> usize {
        self.counts.bins.len()
    }

    /// The last window may be short, unless it is the only one.
    pub fn evidence(&self, typing: &Recording) -> Evidence {
        let (strokes, width) = (&typing.keystrokes, WINDOW_EVENTS / 2);
        if strokes.len() < width {
            return Vec::new();
        }
        let mut windows = vec![vec![0.0; self.typists()]; strokes.len().div_ceil(width)];
        for index in 0..strokes.len() {
            for timing in timings::of(strokes, index) {
                for (sum, chance) in windows[index / width].iter_mut().zip(self.chances(&timing)) {
                    *sum += chance.ln();
                }
            }
        }
        windows
    }

    /// For each typist, from the narrowest context in which they have typed.
    fn chances(&self, timing: &Timing) -> Vec<f32> {
        let bin = bin_of(&self.counts.edges, timing);
        let mut chances = vec![EVEN[bin]; self.typists()];
        let lineage: Vec<_> = Context::of(timing).lineage().collect();
        let known = lineage.iter().rev().filter_map(|c| self.densities.get(c));
        for (typist, density) in known.flatten() {
            chances[*typist] = density[bin];
        }
        chances
    }

    fn smooth(counts: Counts) -> Self {
        let mut densities: HashMap<_, Vec<_>> = HashMap::new();
        for (typist, bins) in counts.bins.iter().enumerate() {
            for (context, density) in own_densities(bins) {
                densities
                    .entry(context)
                    .or_default()
                    .push((typist, density));
            }
        }
        Self { counts, densities }
    }
}

impl TryFrom<Counts> for Densities {
    type Error = &'static str;

    fn try_from(counts: Counts) -> Result<Self, Self::Error> {
        let mut bins = counts.bins.iter().flatten().flat_map(|(_, bins)| bins);
        let has_few_edges = counts.edges.iter().all(|edges| edges.len() < BINS);
        match has_few_edges && bins.all(|bin| usize::from(*bin) < BINS) {
            true => Ok(Self::smooth(counts)),
            false => Err("it has more bins than this version uses"),
        }
    }
}

impl Context {
    fn of(timing: &Timing) -> Self {
        Self(timing.channel, Some(timing.key), timing.previous)
    }

    fn broader(&self) -> Option<Self> {
        match *self {
            Self(channel, key, Some(_)) => Some(Self(channel, key, None)),
            Self(channel, Some(_), None) => Some(Self(channel, None, None)),
            Self(_, None, None) => None,
        }
    }

    /// Itself, and then each broader one.
    fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), Self::broader)
    }
}

fn own_densities(bins: &[(Context, Vec<u8>)]) -> BTreeMap<Context, Density> {
    let mut histograms = BTreeMap::new();
    for (narrowest, bins) in bins {
        let mut spread = [0.0; BINS];
        bins.iter()
            .for_each(|bin| add(&mut spread, &BELLS[usize::from(*bin)]));
        for context in narrowest.lineage() {
            add(histograms.entry(context).or_insert([0.0; BINS]), &spread);
        }
    }
    let mut densities: BTreeMap<Context, Density> = BTreeMap::new();
    for (context, histogram) in histograms {
        let prior = context
            .broader()
            .map_or(EVEN, |broader| densities[&broader]);
        let total = histogram.iter().sum::<f32>() + PRIOR_TIMINGS;
        let share = |bin: usize| (histogram[bin] + PRIOR_TIMINGS * prior[bin]) / total;
        densities.insert(context, std::array::from_fn(share));
    }
    densities
}

fn add(sum: &mut Density, more: &Density) {
    sum.iter_mut()
        .zip(more)
        .for_each(|(sum, more)| *sum += more);
}

fn all_timings(typings: &[Recording]) -> impl Iterator<Item = Timing> {
    let strokes = typings.iter().map(|typing| &typing.keystrokes);
    strokes.flat_map(|strokes| (0..strokes.len()).flat_map(|index| timings::of(strokes, index)))
}

fn quantiles(mut spans: Vec<i64>) -> Vec<i64> {
    spans.sort_unstable();
    let edge = |bin| spans.get(bin * spans.len() / BINS).copied();
    (1..BINS).filter_map(edge).collect()
}

fn bin_of(edges: &[Vec<i64>; CHANNELS], timing: &Timing) -> usize {
    edges[timing.channel].partition_point(|edge| *edge < timing.micros)
}
