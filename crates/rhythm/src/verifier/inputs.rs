//! What the network sees of a probe. Training and the module both take it from here.
//!
//! The factors only bring each input to a size of about one.

use wide::f32x4;

use super::template::{Column, Mean, Template, tempo, within};
use crate::features::{CHANNELS, Standardised, Timings, timings};
use crate::typing::Typing;

const OF_POSITION: usize = 19;
const OF_TYPING: usize = 2;

pub const INPUTS: usize = (OF_POSITION + OF_TYPING) * CHANNELS;

/// One position's.
pub type Inputs = [f32x4; OF_POSITION + OF_TYPING];

pub fn of(probe: &Typing, template: &Template) -> Vec<Inputs> {
    let standardised = timings(probe).map(Timings::standardised);
    let mut probe: Vec<_> = template.columns.iter().zip(standardised).collect();
    for (column, seen) in &mut probe {
        seen.present *= column.known;
    }
    let tempo = tempo(probe.iter().copied());
    let mut level = Mean::EMPTY;
    (probe.iter()).for_each(|(_, seen)| level.add(seen.values, seen.present));
    let timings_seen: f32 = probe.iter().map(|(_, s)| s.present.reduce_add()).sum();
    let history_size = (template.weights.len() as f32).ln() - 3.0;
    let length = (timings_seen.max(2.0) / CHANNELS as f32).ln() - 2.3;
    let of_typing: [f32x4; OF_TYPING] = [
        softened(tempo / template.tempo_scale),
        f32x4::from_array([history_size, length, 0.0, 0.0]),
    ];
    let inputs = |&(column, seen): &(&Column, Standardised)| {
        let own = of_position(column, seen, &template.weights, tempo, level.value());
        std::array::from_fn(|index| match own.get(index) {
            Some(input) => *input * seen.present,
            None => of_typing[index - OF_POSITION],
        })
    };
    probe.iter().map(inputs).collect()
}

/// `tempo` is the probe's against its owner's usual, and `level` against people at large.
fn of_position(
    column: &Column,
    seen: Standardised,
    weights: &[f32],
    tempo: f32x4,
    level: f32x4,
) -> [f32x4; OF_POSITION] {
    let value = seen.values;
    let offset = (value - column.centre) / column.scale;
    let steady_offset = (value - column.centre - tempo) / column.steady_scale;
    let log_scale = column.scale.ln();
    let [narrow, wide, ageless, rank] = among_the_past(column, value, weights);
    [
        // Which channels there are, and how a stranger would fit them.
        f32x4::ONE,
        value,
        log_student(value) + 0.5,
        (value - level).abs(),
        // The owner.
        column.centre,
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
