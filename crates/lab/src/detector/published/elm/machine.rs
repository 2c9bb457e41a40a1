//! An extreme learning machine: a random hidden layer, and output weights by least squares.

use fastrand::Rng;
use nalgebra::{DMatrix, DVector};

use crate::detector::published::evenly;

/// On the diagonal of the normal equations. There may be more units than examples.
const RIDGE: f32 = 0.01;

pub struct Examples {
    /// A column for each typing, the owner's first.
    pub inputs: DMatrix<f32>,
    pub owners: usize,
}

pub struct Machine {
    input_weights: DMatrix<f32>,
    biases: DVector<f32>,
    output_weights: DVector<f32>,
}

impl Examples {
    pub fn strangers(&self) -> usize {
        self.inputs.ncols() - self.owners
    }

    /// At most so many of the owner's, and as many of the strangers'.
    pub fn thinned(&self, each: usize) -> Self {
        let strangers = evenly(self.strangers(), each).map(|index| self.owners + index);
        let columns: Vec<_> = evenly(self.owners, each).chain(strangers).collect();
        Self {
            inputs: self.inputs.select_columns(&columns),
            owners: self.owners.min(each),
        }
    }

    /// 1 for the owner and -1 for a stranger, weighted so that the squares of each side sum to a half.
    fn weighted_targets(&self) -> DVector<f32> {
        DVector::from_fn(self.inputs.ncols(), |index, _| match index < self.owners {
            true => (0.5 / self.owners as f32).sqrt(),
            false => -(0.5 / self.strangers() as f32).sqrt(),
        })
    }
}

impl Machine {
    pub fn random(features: usize, units: usize, rng: &mut Rng) -> Self {
        let mut weight = |_, _| 2.0 * rng.f32() - 1.0;
        Self {
            input_weights: DMatrix::from_fn(units, features, &mut weight),
            biases: DVector::from_fn(units, weight),
            output_weights: DVector::zeros(units),
        }
    }

    /// Returns the squared error of each example under the weights that the others would give.
    /// It is 1 for a machine that has learnt nothing.
    pub fn fit(&mut self, examples: &Examples, gains: &DVector<f32>) -> Option<f32> {
        let targets = examples.weighted_targets();
        let mut hidden = self.hidden(&examples.inputs, gains);
        (hidden.column_iter_mut().zip(&targets)).for_each(|(mut c, target)| c *= target.abs());
        let ridge = DMatrix::from_diagonal_element(hidden.nrows(), hidden.nrows(), RIDGE);
        let influence = (&hidden * hidden.transpose() + ridge).cholesky()?.inverse() * &hidden;
        self.output_weights = &influence * &targets;
        let misses = hidden.tr_mul(&self.output_weights) - targets;
        let left_out = |(index, miss): (usize, &f32)| {
            let leverage = hidden.column(index).dot(&influence.column(index));
            (miss / (1.0 - leverage)).powi(2)
        };
        Some(misses.iter().enumerate().map(left_out).sum())
    }

    pub fn outputs(&self, inputs: &DMatrix<f32>, gains: &DVector<f32>) -> DVector<f32> {
        self.hidden(inputs, gains).tr_mul(&self.output_weights)
    }

    fn hidden(&self, inputs: &DMatrix<f32>, gains: &DVector<f32>) -> DMatrix<f32> {
        let mut inputs = inputs.clone();
        (inputs.column_iter_mut()).for_each(|mut typing| typing.component_mul_assign(gains));
        let mut hidden = &self.input_weights * inputs;
        hidden.column_iter_mut().for_each(|mut c| c += &self.biases);
        // A sigmoid that needs no exponential, which was most of a search's time.
        hidden.apply(|sum| *sum /= (1.0 + *sum * *sum).sqrt());
        hidden
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first feature tells the owner by a curve and not by a line. The second is noise.
    fn examples(rng: &mut Rng) -> Examples {
        let inputs = DMatrix::from_fn(2, 120, |feature, index| match (feature, index) {
            (0, ..40) => 0.0,
            (0, _) => [-2.0, 2.0][index % 2],
            _ => 4.0 * rng.f32() - 2.0,
        });
        Examples { inputs, owners: 40 }
    }

    #[test]
    fn the_left_out_error_tells_a_telling_feature_from_noise() {
        let mut rng = Rng::with_seed(1);
        let (examples, mut machine) = (examples(&mut rng), Machine::random(2, 60, &mut rng));
        let [noise, telling] = [[0.0, 1.0], [1.0, 0.0]].map(|g| DVector::from_row_slice(&g));
        assert!(machine.fit(&examples, &noise).unwrap() > 0.9);
        assert!(machine.fit(&examples, &telling).unwrap() < 0.05);
        let outputs = machine.outputs(&examples.inputs, &telling);
        assert!((outputs[0] - 1.0).abs() < 0.2 && (outputs[119] + 1.0).abs() < 0.2);
    }
}
