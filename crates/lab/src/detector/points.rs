//! Squared Euclidean distances between two sets of vectors, from one matrix product.

use nalgebra::DMatrix;

use super::vector::each_column;

/// A row of -2x, |x|² and 1 for each point x.
pub struct Points(DMatrix<f64>);

impl Points {
    pub fn new(columns: &DMatrix<f64>) -> Self {
        let (features, norms) = (columns.nrows(), squared_norms(columns));
        let mut rows = (columns.transpose() * -2.0).insert_columns(features, 2, 1.0);
        rows.column_mut(features).copy_from_slice(&norms);
        Self(rows)
    }

    /// A column for each column of `probes`, with a row for each point.
    pub fn squared_distances(&self, probes: &DMatrix<f64>) -> DMatrix<f64> {
        let mut extended = probes.clone().insert_rows(probes.nrows(), 2, 1.0);
        (extended.row_mut(probes.nrows() + 1)).copy_from_slice(&squared_norms(probes));
        &self.0 * extended
    }
}

pub fn squared_norms(columns: &DMatrix<f64>) -> Vec<f64> {
    each_column(columns, |column| column.iter().map(|x| x * x).sum())
}
