//! Pairs of rows, where each person's rows follow one another and `sizes` counts them. If there are
//! more pairs than the limit, they are taken at even steps through the list of all.

use std::ops::Range;

use crate::detector::published::evenly;

pub fn within(sizes: &[usize], limit: usize) -> Vec<(usize, usize)> {
    pairs(sizes, limit, |row, own_end| row + 1..own_end)
}

pub fn between(sizes: &[usize], limit: usize) -> Vec<(usize, usize)> {
    let rows = sizes.iter().sum();
    pairs(sizes, limit, |_, own_end| own_end..rows)
}

fn pairs(
    sizes: &[usize],
    limit: usize,
    partners_of: impl Fn(usize, usize) -> Range<usize>,
) -> Vec<(usize, usize)> {
    // For each row, its first partner and the number of pairs before it.
    let (mut rows, mut total) = (Vec::new(), 0);
    for size in sizes {
        let own = rows.len()..rows.len() + size;
        for partners in own.clone().map(|row| partners_of(row, own.end)) {
            rows.push((partners.start, total));
            total += partners.len();
        }
    }
    let pair = |number: usize| {
        let row = rows.partition_point(|(_, before)| *before <= number) - 1;
        (row, rows[row].0 + number - rows[row].1)
    };
    evenly(total, limit).map(pair).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_is_in_its_class_once() {
        assert_eq!(within(&[2, 1, 3], 99), [(0, 1), (3, 4), (3, 5), (4, 5)]);
        assert_eq!(
            between(&[2, 1, 1], 99),
            [(0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]
        );
    }

    #[test]
    fn a_limit_still_reaches_everybody() {
        assert_eq!(within(&[3, 3, 3], 3), [(0, 1), (3, 4), (6, 7)]);
    }
}
