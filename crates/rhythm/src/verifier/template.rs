//! How the owner usually types each position, and how steadily.
//!
//! Every `f32x4` here holds the four channels of [`crate::features`].

use wide::f32x4;

use crate::features::{Standardised, timings};
use crate::typing::Typing;

/// A typing counts this much less than the one after it.
const DECAY: f32 = 0.96;
const RECENT_DECAY: f32 = 0.75;

/// A scale starts at what owners at large have, and that counts as so many typings.
const PRIOR_SCALE: f32 = 0.3;
const PRIOR_TEMPO_SCALE: f32 = 0.13;
const PRIOR_TYPINGS: f32 = 3.0;

const REWEIGHTINGS: usize = 3;

/// In scales. A hesitation counts for no more than this.
const FARTHEST: f32 = 3.0;

/// Keeps a quotient finite where nothing was seen.
const TINY: f32 = 1e-6;

pub struct Template {
    pub(super) columns: Vec<Column>,
    /// By age, newest first.
    pub(super) weights: Vec<f32>,
    /// How far the tempo of a whole typing usually strays.
    pub(super) tempo_scale: f32x4,
}

opaque_debug!(Template);

/// One position, over the whole history. Offsets from the centre are in scales.
pub(super) struct Column {
    /// Newest first.
    pub past: Vec<Standardised>,
    /// One in the channels that were ever seen, else zero.
    pub known: f32x4,
    pub centre: f32x4,
    pub scale: f32x4,
    /// The scale that is left when each typing's own tempo is taken out.
    pub steady_scale: f32x4,
    /// The offset of the last few typings.
    pub recent: f32x4,
    /// The offset of all typings, counted alike.
    pub lasting: f32x4,
    /// The step from one typing to the next. It is small where the scale is mostly drift.
    pub jitter: f32x4,
    /// The offset of the plain mean, which hesitations pull up.
    pub skew: f32x4,
}

/// A weighted mean in the making.
#[derive(Clone, Copy)]
pub(super) struct Mean {
    sum: f32x4,
    weight: f32x4,
}

impl Template {
    /// `history` is oldest first. The newest typing decides the number of positions.
    pub fn fit(history: &[&Typing]) -> Self {
        let length = history.last().map_or(0, |typing| typing.positions().len());
        let mut pasts = vec![vec![Standardised::default(); history.len()]; length];
        for (age, typing) in history.iter().rev().enumerate() {
            for (past, timings) in pasts.iter_mut().zip(timings(typing)) {
                past[age] = timings.standardised();
            }
        }
        let weights: Vec<f32> = powers_of(DECAY).take(history.len()).collect();
        let recent: Vec<f32> = powers_of(RECENT_DECAY).take(history.len()).collect();
        let column = |past| Column::fit(past, &weights, &recent);
        let mut columns: Vec<_> = pasts.into_iter().map(column).collect();

        let tempos: Vec<_> = (0..history.len())
            .map(|age| tempo(columns.iter().map(|column| (column, column.past[age]))))
            .collect();
        let mut tempo_scale = Mean::with_prior(PRIOR_TEMPO_SCALE, PRIOR_TYPINGS);
        for (tempo, &weight) in tempos.iter().zip(&weights) {
            tempo_scale.add(tempo.abs(), f32x4::splat(weight));
        }
        for column in &mut columns {
            column.steady_scale = column.scale_without(&tempos, &weights);
        }
        Self {
            columns,
            weights,
            tempo_scale: tempo_scale.value(),
        }
    }
}

/// How much slower than usual a whole typing is. Steady positions have the most say.
pub(super) fn tempo<'a>(typing: impl Iterator<Item = (&'a Column, Standardised)>) -> f32x4 {
    let mut tempo = Mean::EMPTY;
    for (column, seen) in typing {
        let departure = within(seen.values - column.centre, column.scale * FARTHEST);
        tempo.add(departure, seen.present / (column.scale * column.scale));
    }
    tempo.value()
}

pub(super) fn within(value: f32x4, limit: f32x4) -> f32x4 {
    value.fast_min(limit).fast_max(-limit)
}

impl Column {
    fn fit(past: Vec<Standardised>, weights: &[f32], recent_weights: &[f32]) -> Self {
        let (centre, scale) = robust_fit(&past, weights);
        let per_scale = f32x4::ONE / scale;
        let mut recent = Mean::with_prior(0.0, 0.3);
        let mut lasting = Mean::with_prior(0.0, 1.0);
        let mut jitter = Mean::with_prior(1.4, PRIOR_TYPINGS);
        let mut skew = Mean::with_prior(0.0, PRIOR_TYPINGS);
        let (mut known, mut newer, mut newer_present) = (f32x4::ZERO, f32x4::ZERO, f32x4::ZERO);
        for ((seen, &weight), &recent_weight) in past.iter().zip(weights).zip(recent_weights) {
            let whole_offset = (seen.values - centre) * per_scale;
            let offset = within(whole_offset, f32x4::splat(FARTHEST));
            recent.add(offset, seen.present * recent_weight);
            lasting.add(offset, seen.present);
            jitter.add(
                (offset - newer).abs(),
                seen.present * newer_present * weight,
            );
            skew.add(whole_offset, seen.present * weight);
            known = known.fast_max(seen.present);
            (newer, newer_present) = (offset, seen.present);
        }
        Self {
            past,
            known,
            centre,
            scale,
            steady_scale: scale,
            recent: recent.value(),
            lasting: lasting.value(),
            jitter: jitter.value(),
            skew: skew.value(),
        }
    }

    fn scale_without(&self, tempos: &[f32x4], weights: &[f32]) -> f32x4 {
        let mut scale = Mean::with_prior(0.9 * PRIOR_SCALE, PRIOR_TYPINGS);
        for ((seen, tempo), &weight) in self.past.iter().zip(tempos).zip(weights) {
            let departure = (seen.values - self.centre - *tempo).abs();
            scale.add(
                departure.fast_min(self.scale * FARTHEST),
                seen.present * weight,
            );
        }
        scale.value()
    }
}

/// The centre of a Student's t, and the mean absolute deviation from it.
fn robust_fit(past: &[Standardised], weights: &[f32]) -> (f32x4, f32x4) {
    let weighted = || (past.iter().zip(weights)).map(|(s, &w)| (s.values, s.present * w));
    let scale_about = |centre: f32x4| {
        let mut scale = Mean::with_prior(PRIOR_SCALE, PRIOR_TYPINGS);
        weighted().for_each(|(value, weight)| scale.add((value - centre).abs(), weight));
        scale.value()
    };
    let mut mean = Mean::EMPTY;
    weighted().for_each(|(value, weight)| mean.add(value, weight));
    let mut centre = mean.value();
    for _ in 0..REWEIGHTINGS {
        let per_scale = f32x4::ONE / scale_about(centre);
        let mut pulled = Mean::EMPTY;
        for (value, weight) in weighted() {
            let offset = (value - centre) * per_scale;
            pulled.add(value, weight / (offset * offset + 2.0));
        }
        centre = pulled.value();
    }
    (centre, scale_about(centre))
}

fn powers_of(base: f32) -> impl Iterator<Item = f32> {
    std::iter::successors(Some(1.0), move |power| Some(power * base))
}

impl Mean {
    pub const EMPTY: Self = Self {
        sum: f32x4::ZERO,
        weight: f32x4::from_array([TINY; 4]),
    };

    fn with_prior(value: f32, weight: f32) -> Self {
        Self {
            sum: f32x4::splat(value * weight),
            weight: f32x4::splat(weight),
        }
    }

    pub fn add(&mut self, value: f32x4, weight: f32x4) {
        self.sum += value * weight;
        self.weight += weight;
    }

    pub fn value(self) -> f32x4 {
        self.sum / self.weight
    }
}
