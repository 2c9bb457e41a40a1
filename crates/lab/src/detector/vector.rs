//! A typing as most papers see it: a vector of holds, down-down and up-down times, in seconds.

use ksd_rhythm::Micros;
use nalgebra::{DMatrix, DVector};

use crate::dataset::{Recording, usual_length};

/// Which timings make up one account's vectors.
pub struct Shape {
    positions: usize,
    /// Those that every enrolled typing has.
    timings: Vec<usize>,
}

impl Shape {
    /// The shape of the usual typing, and a column for each typing that has it.
    pub fn of(typings: &[&Recording]) -> Option<(Self, DMatrix<f64>)> {
        let positions = usual_length(typings.iter().copied())?;
        let aligned: Vec<_> = (typings.iter())
            .filter_map(|typing| all_timings(typing, positions))
            .collect();
        let is_common = |timing: &usize| aligned.iter().all(|t| t[*timing].is_some());
        let timings: Vec<_> = (0..aligned[0].len()).filter(is_common).collect();
        let shape = Self { positions, timings };
        let columns: Vec<_> = aligned.iter().filter_map(|t| shape.select(t)).collect();
        (!shape.timings.is_empty()).then(|| (shape, DMatrix::from_columns(&columns)))
    }

    pub fn vector(&self, typing: &Recording) -> Option<DVector<f64>> {
        self.select(&all_timings(typing, self.positions)?)
    }

    fn select(&self, all: &[Option<f64>]) -> Option<DVector<f64>> {
        let selected: Option<Vec<_>> = self.timings.iter().map(|&timing| all[timing]).collect();
        selected.map(DVector::from_vec)
    }
}

fn all_timings(typing: &Recording, positions: usize) -> Option<Vec<Option<f64>>> {
    let strokes = Some(typing.positions()).filter(|strokes| strokes.len() == positions)?;
    let seconds =
        |from: Option<Micros>, to: Option<Micros>| Some(to?.micros_since(from?) as f64 / 1e6);
    let mut timings = Vec::with_capacity(3 * positions);
    for (index, stroke) in strokes.iter().enumerate() {
        timings.push(seconds(Some(stroke.down), stroke.up));
        if let Some(next) = strokes.get(index + 1) {
            timings.push(seconds(Some(stroke.down), Some(next.down)));
            timings.push(seconds(stroke.up, Some(next.down)));
        }
    }
    Some(timings)
}
