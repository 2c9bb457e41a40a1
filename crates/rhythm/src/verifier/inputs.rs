//! What the network sees of a probe. Training and the module both take it from here.
//!
//! The factors only bring each input to a size of about one.

use wide::f32x4;

use super::template::{Column, Mean, Template, tempo, within};
use crate::features::{CHANNELS, Standardised, Timings, timings};
use crate::typing::Typing;

const OF_POSITION: usize = 21;
const OF_TYPING: usize = 4;

pub const INPUTS: usize = (OF_POSITION + OF_TYPING) * CHANNELS;

/// One position's.
pub type Inputs = [f32x4; OF_POSITION + OF_TYPING];

pub fn of(probe: &Typing, template: &Template) -> Vec<Inputs> {
    let standardised = timings(probe).map(Timings::standardised);
    let mut probe: Vec<_> = template.columns.iter().zip(standardised).collect();
    for (column, seen) in &mut probe {
        seen.present *= column.known;
    }
    let whole = Whole::of(&probe);
    let of_typing = of_typing(&probe, &whole, template);
    let inputs = |&(column, seen): &(&Column, Standardised)| {
        let own = of_position(column, seen, &whole, &template.weights);
        std::array::from_fn(|index| match own.get(index) {
            Some(input) => *input * seen.present,
            None => of_typing[index - OF_POSITION],
        })
    };
    probe.iter().map(inputs).collect()
}

/// Of the timings that the template knows, the share that the probe does not have.
pub(super) fn share_lacking(probe: &[Inputs], template: &Template) -> f32 {
    let seen: f32x4 = probe.iter().map(|[present, ..]| present).sum();
    let known: f32x4 = template.columns.iter().map(|column| column.known).sum();
    1.0 - seen.reduce_add() / known.reduce_add().max(1.0)
}

/// A likelihood ratio by plain statistics: each timing on its own, with Student's t about the
/// owner's centre against Student's t about everybody's.
pub(super) fn plain_ratio(probe: &[Inputs], template: &Template) -> f32 {
    let ratio = |([present, value, ..], column): (&Inputs, &Column)| {
        let owner = log_student((*value - column.centre) / column.scale) - column.scale.ln();
        (owner - log_student(*value)) * *present
    };
    let total: f32x4 = probe.iter().zip(&template.columns).map(ratio).sum();
    total.reduce_add() / (probe.len().max(1) as f32).sqrt()
}

/// How fast a probe is as a whole. What is left without it is the probe's melody.
struct Whole {
    /// Against its owner's usual.
    tempo: f32x4,
    /// Against people at large.
    level: f32x4,
    owners_level: f32x4,
}

impl Whole {
    fn of(probe: &[(&Column, Standardised)]) -> Self {
        let [mut level, mut owners_level] = [Mean::EMPTY; 2];
        for (column, seen) in probe {
            level.add(seen.values, seen.present);
            owners_level.add(column.centre, seen.present);
        }
        Self {
            tempo: tempo(probe.iter().copied()),
            level: level.value(),
            owners_level: owners_level.value(),
        }
    }
}

fn of_typing(
    probe: &[(&Column, Standardised)],
    whole: &Whole,
    template: &Template,
) -> [f32x4; OF_TYPING] {
    let (mut shared, mut timings_seen) = (f32x4::ZERO, 0.0);
    let [mut spread, mut owners_spread] = [f32x4::splat(0.1); 2];
    for (column, seen) in probe {
        let melody = (seen.values - whole.level) * seen.present;
        let owners_melody = (column.centre - whole.owners_level) * seen.present;
        shared += melody * owners_melody;
        spread += melody * melody;
        owners_spread += owners_melody * owners_melody;
        timings_seen += seen.present.reduce_add();
    }
    let correlation = shared / (spread * owners_spread).sqrt();
    let history_size = (template.weights.len() as f32).ln() - 3.0;
    let length = (f32::max(timings_seen, 2.0) / CHANNELS as f32).ln() - 2.3;
    [
        softened(whole.tempo / template.tempo_scale),
        correlation * 2.0 - 1.0,
        softened((spread / owners_spread).ln() * 1.5),
        f32x4::from_array([history_size, length, 0.0, 0.0]),
    ]
}

fn of_position(
    column: &Column,
    seen: Standardised,
    whole: &Whole,
    weights: &[f32],
) -> [f32x4; OF_POSITION] {
    let value = seen.values;
    let offset = (value - column.centre) / column.scale;
    let steady_offset = (value - column.centre - whole.tempo) / column.steady_scale;
    let (melody, owners_melody) = (value - whole.level, column.centre - whole.owners_level);
    let log_scale = column.scale.ln();
    let [narrow, wide, ageless, rank] = among_the_past(column, value, weights);
    [
        // Which channels there are, and how a stranger would fit them.
        f32x4::ONE,
        value,
        log_student(value) + 0.5,
        melody.abs(),
        // A key that is hard for the owner is hard for a stranger too, in part.
        (log_student((melody - owners_melody * 0.5) * 1.5) + 0.7) * 0.7,
        // The owner.
        column.centre,
        owners_melody,
        (log_scale + 1.0) * 2.0,
        column.recent,
        column.lasting * 2.0,
        column.jitter.ln() * 3.0 - 1.0,
        column.skew * 3.0,
        // The probe against the owner's usual, latest and tempo-free ways.
        softened(offset),
        (log_student(offset) - log_scale) * 0.3,
        softened((offset - column.recent).abs()),
        softened(steady_offset),
        (log_student(steady_offset) - column.steady_scale.ln()) * 0.3,
        // The probe against each past typing, since a key may have more than one habit.
        ((narrow + 1e-3).ln() - log_scale) * 0.4,
        ((wide + 1e-3).ln() - log_scale) * 0.4,
        ((ageless + 1e-3).ln() - log_scale) * 0.4,
        rank,
    ]
}

/// Three kernel densities at `value`, and its rank from -1 to 1.
fn among_the_past(column: &Column, value: f32x4, weights: &[f32]) -> [f32x4; 4] {
    let per_scale = f32x4::ONE / column.scale;
    let kernel = |square: f32x4| f32x4::ONE / ((square + 1.0) * (square + 1.0));
    let [mut narrow, mut wide, mut ageless, mut rank] = [Mean::EMPTY; 4];
    for (past, &weight) in column.past.iter().zip(weights) {
        let gap = (value - past.values) * per_scale;
        let (nearness, weight) = (kernel(gap * gap), past.present * weight);
        narrow.add(nearness, weight);
        wide.add(kernel(gap * gap * 0.11), weight);
        ageless.add(nearness, past.present);
        rank.add(within(gap * 2.0, f32x4::ONE), weight);
    }
    [narrow, wide, ageless, rank].map(Mean::value)
}

/// Linear near zero, and never beyond ±2.8.
fn softened(offset: f32x4) -> f32x4 {
    offset * 0.7 / (offset.abs() * 0.25 + 1.0)
}

/// Student's t with four degrees of freedom, less its constant.
fn log_student(offset: f32x4) -> f32x4 {
    (offset * offset * 0.25 + 1.0).ln() * -2.5
}
