//! Two searches for the subset of features that costs least. Both try equally many subsets.

use fastrand::Rng;

const POPULATION: usize = 10;
const GENERATIONS: usize = 10;

/// The share of the pheromone that evaporates in a generation.
const EVAPORATION: f32 = 0.3;

/// No trail gets fainter than this, or stronger than one less this, so the ants keep exploring.
const FAINTEST_TRAIL: f32 = 0.05;

type Subset = Vec<bool>;

/// Tournaments of two, uniform crossover, and one mutation a child on average. The best survive.
pub fn genetic(features: usize, mut cost: impl FnMut(&[bool]) -> f32, rng: &mut Rng) -> Subset {
    let mut population: Vec<(f32, Subset)> = Vec::new();
    for _ in 0..GENERATIONS {
        let mut breed = |_| {
            let [mother, father] = [(); 2]
                .map(|()| population.get(rng.usize(..POPULATION).min(rng.usize(..POPULATION))));
            let gene = |feature: usize| match if rng.bool() { mother } else { father } {
                Some((_, parent)) => parent[feature] != (rng.usize(..features) == 0),
                None => rng.bool(),
            };
            let child: Subset = (0..features).map(gene).collect();
            (cost(&child), child)
        };
        let children: Vec<_> = (0..POPULATION).map(&mut breed).collect();
        population.extend(children);
        population.sort_by(|a, b| a.0.total_cmp(&b.0));
        population.truncate(POPULATION);
    }
    population.swap_remove(0).1
}

/// At each feature an ant takes it or passes by, drawn by the pheromone on each way and by the
/// feature's `appeal`. The best path so far is reinforced.
pub fn ant_colony(appeal: &[f32], mut cost: impl FnMut(&[bool]) -> f32, rng: &mut Rng) -> Subset {
    let usual_appeal = appeal.iter().sum::<f32>() / appeal.len() as f32;
    let mut trails = vec![0.5; appeal.len()];
    let mut best = (f32::INFINITY, vec![true; appeal.len()]);
    for _ in 0..GENERATIONS {
        for _ in 0..POPULATION {
            let takes = |(trail, appeal): (&f32, &f32)| {
                let (take, pass) = (trail * appeal, (1.0 - trail) * usual_appeal);
                rng.f32() * (take + pass) < take
            };
            let path: Subset = trails.iter().zip(appeal).map(takes).collect();
            let cost = cost(&path);
            if cost < best.0 {
                best = (cost, path);
            }
        }
        for (trail, &taken) in trails.iter_mut().zip(&best.1) {
            *trail += EVAPORATION * (f32::from(taken) - *trail);
            *trail = trail.clamp(FAINTEST_TRAIL, 1.0 - FAINTEST_TRAIL);
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_searches_beat_as_many_random_guesses() {
        let wrong = |subset: &[bool]| (0..30).filter(|&i| subset[i] != (i % 3 == 0)).count() as f32;
        let rng = &mut Rng::with_seed(1);
        let mut mean = |search: &dyn Fn(&mut Rng) -> Subset| {
            (0..20).map(|_| wrong(&search(rng))).sum::<f32>() / 20.0
        };
        // The best of a hundred guesses has about eight of the thirty wrong.
        assert!(mean(&|rng| genetic(30, wrong, rng)) < 6.0);
        assert!(mean(&|rng| ant_colony(&[1.0; 30], wrong, rng)) < 6.0);
    }
}
