//! Exact nearest neighbours by brute force. Trees do not help in thirty dimensions and more, so the
//! distances come from one matrix product for each batch of queries.

use nalgebra::DMatrix;

/// Enough to spread the cost of setting a product up, and few enough for its result to stay in cache.
const BATCH: usize = 48;

/// See [`smallest`]. Asking for more neighbours than this is slow.
const LANES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// Euclidean, as a root mean square over the features.
    pub distance: f64,
    pub is_within: bool,
}

pub struct Index {
    /// A row of -2x and |x|² for each point x, so that its product with a query q and a one is
    /// the squared distance less |q|².
    points: DMatrix<f32>,
    /// So many rows at the top are within-person.
    within: usize,
}

impl Index {
    /// `within` is not empty.
    pub fn new(within: &[Vec<f32>], between: &[Vec<f32>]) -> Self {
        let rows = (within.iter().chain(between))
            .flat_map(|point| point.iter().map(|x| -2.0 * x).chain([squared_norm(point)]));
        let count = within.len() + between.len();
        Self {
            points: DMatrix::from_row_iterator(count, within[0].len() + 1, rows),
            within: within.len(),
        }
    }

    /// For each query, nearest first.
    pub fn nearest(
        &self,
        mut queries: impl Iterator<Item = Vec<f32>>,
        k: usize,
    ) -> impl Iterator<Item = Vec<Neighbour>> {
        let mut products = DMatrix::zeros(self.points.nrows(), BATCH);
        let next_batch = move || {
            let batch: Vec<_> = queries.by_ref().take(BATCH).collect();
            (!batch.is_empty()).then(|| self.search(&batch, k, &mut products))
        };
        std::iter::from_fn(next_batch).flatten()
    }

    fn search(
        &self,
        batch: &[Vec<f32>],
        k: usize,
        products: &mut DMatrix<f32>,
    ) -> Vec<Vec<Neighbour>> {
        let columns = batch.iter().flat_map(|q| q.iter().copied().chain([1.0]));
        let queries = DMatrix::from_iterator(self.points.ncols(), batch.len(), columns);
        (products.columns_mut(0, batch.len())).gemm(1.0, &self.points, &queries, 0.0);
        let neighbours = |(query, products): (&Vec<f32>, &[f32])| {
            let norm = squared_norm(query);
            let neighbour = |(product, row): (f32, usize)| Neighbour {
                distance: ((product + norm).max(0.0) / query.len() as f32)
                    .sqrt()
                    .into(),
                is_within: row < self.within,
            };
            smallest(products, k).into_iter().map(neighbour).collect()
        };
        let columns = products.as_slice().chunks(self.points.nrows());
        batch.iter().zip(columns).map(neighbours).collect()
    }
}

/// The `k` smallest values with their places, in order.
///
/// A heap spends its time on mispredicted branches. Here the values are dealt into lanes, whose
/// minima take no branch. The k-th of those bounds the answer, and only its k lanes are read again.
fn smallest(values: &[f32], k: usize) -> Vec<(f32, usize)> {
    let mut minima = [f32::INFINITY; LANES];
    let mut lower = |values: &[f32]| {
        for (least, &value) in minima.iter_mut().zip(values) {
            *least = if value < *least { value } else { *least };
        }
    };
    let (whole, rest) = values.as_chunks::<LANES>();
    whole.iter().for_each(|chunk| lower(chunk));
    lower(rest);
    let bound = match k <= LANES {
        true => *{ minima }.select_nth_unstable_by(k - 1, f32::total_cmp).1,
        false => f32::INFINITY,
    };
    let mut found = Vec::with_capacity(2 * k);
    for lane in (0..LANES).filter(|&lane| minima[lane] <= bound) {
        let places = (lane..values.len()).step_by(LANES);
        found.extend(
            places
                .map(|place| (values[place], place))
                .filter(|(v, _)| *v <= bound),
        );
    }
    found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    found.truncate(k);
    found
}

fn squared_norm(point: &[f32]) -> f32 {
    point.iter().map(|x| x * x).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_sorting_every_distance_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut draw = |count| -> Vec<Vec<f32>> {
            (0..count)
                .map(|_| (0..7).map(|_| rng.f32()).collect())
                .collect()
        };
        for (count, k) in [(2, 15), (70, 21), (300, 1), (300, 100)] {
            let (points, queries) = (draw(count), draw(BATCH + 3));
            let index = Index::new(&points[..count / 2], &points[count / 2..]);
            let found: Vec<_> = index.nearest(queries.iter().cloned(), k).collect();
            assert_eq!(found.len(), queries.len());
            for (query, found) in queries.iter().zip(found) {
                let distance = |point: &Vec<f32>| {
                    let squares = point
                        .iter()
                        .zip(query)
                        .map(|(p, q)| f64::from(p - q).powi(2));
                    (squares.sum::<f64>() / 7.0).sqrt()
                };
                let mut all: Vec<_> = points.iter().map(distance).zip(0..).collect();
                all.sort_by(|a, b| a.0.total_cmp(&b.0));
                assert_eq!(found.len(), k.min(count));
                assert_eq!(found[0].is_within, all[0].1 < count / 2);
                assert!((found.iter().zip(all)).all(|(f, (d, _))| (f.distance - d).abs() < 1e-4));
            }
        }
    }
}
