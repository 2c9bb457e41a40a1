//! A typing as most papers see it: a vector of holds, down-down and up-down times, in seconds.

use std::borrow::Cow;

use ksd_rhythm::key::Role;
use ksd_rhythm::{Keystroke, Micros};
use nalgebra::DMatrix;

use crate::dataset::{Recording, usual_length};

/// So many probes share a matrix, which then stays in cache.
const BATCH: usize = 128;

/// Which timings make up one account's vectors.
pub struct Shape {
    positions: usize,
    /// Those that every enrolled typing has, by their places among all.
    timings: Vec<usize>,
}

impl Shape {
    /// The shape of the usual typing, and a column for each typing that has it.
    pub fn of(typings: &[&Recording]) -> Option<(Self, DMatrix<f64>)> {
        let positions = usual_length(typings.iter().copied())?;
        let (_, all) = all_timings(typings, positions);
        let is_common = |timing: &usize| !all.row(*timing).iter().any(|t| t.is_nan());
        let timings: Vec<_> = (0..all.nrows()).filter(is_common).collect();
        let shape = Self { positions, timings };
        let columns = shape.select(all);
        (!shape.timings.is_empty()).then_some((shape, columns))
    }

    /// `scores` gets a column for each probe of the right length. One that lacks a timing has no score.
    pub fn compare_all(
        &self,
        probes: &[&Recording],
        scores: impl Fn(DMatrix<f64>) -> Vec<f64>,
    ) -> Vec<Option<f64>> {
        let mut compared = vec![None; probes.len()];
        for (probes, compared) in probes.chunks(BATCH).zip(compared.chunks_mut(BATCH)) {
            let (places, all) = all_timings(probes, self.positions);
            let columns = self.select(all);
            let is_whole: Vec<_> = each_column(&columns, |c| !c.iter().any(|t| t.is_nan()));
            for ((place, is_whole), score) in places.into_iter().zip(is_whole).zip(scores(columns))
            {
                compared[place] = is_whole.then_some(score);
            }
        }
        compared
    }

    fn select(&self, all: DMatrix<f64>) -> DMatrix<f64> {
        match self.timings.len() == all.nrows() {
            true => all,
            false => all.select_rows(&self.timings),
        }
    }
}

/// Slices are several times faster to walk than the library's views.
pub fn each_column<T>(matrix: &DMatrix<f64>, of: impl Fn(&[f64]) -> T) -> Vec<T> {
    matrix.as_slice().chunks(matrix.nrows()).map(of).collect()
}

/// The places of the typings that have so many positions, and a column for each. NaN stands for a
/// timing that was not recorded.
fn all_timings(typings: &[&Recording], positions: usize) -> (Vec<usize>, DMatrix<f64>) {
    let rows = 3 * positions - 2;
    let seconds = |from: Option<Micros>, to: Option<Micros>| {
        (from.zip(to)).map_or(f64::NAN, |(from, to)| to.micros_since(from) as f64 / 1e6)
    };
    let (mut places, mut timings) = (Vec::new(), Vec::with_capacity(rows * typings.len()));
    for (place, typing) in typings.iter().enumerate() {
        let strokes = positions_of(typing);
        if strokes.len() == positions {
            places.push(place);
            timings.push(seconds(Some(strokes[0].down), strokes[0].up));
            for [before, stroke] in strokes.array_windows() {
                let down = Some(stroke.down);
                let down_down = seconds(Some(before.down), down);
                timings.extend([
                    down_down,
                    seconds(before.up, down),
                    seconds(down, stroke.up),
                ]);
            }
        }
    }
    let columns = DMatrix::from_vec(rows, places.len(), timings);
    (places, columns)
}

/// Most typings have no modifier or correction to take out, and need no copy.
fn positions_of(typing: &Recording) -> Cow<'_, [Keystroke]> {
    let is_plain = |stroke: &Keystroke| matches!(stroke.key.role(), Role::Character | Role::Enter);
    match typing.keystrokes.iter().all(is_plain) {
        true => Cow::Borrowed(&typing.keystrokes),
        false => Cow::Owned(typing.positions()),
    }
}
