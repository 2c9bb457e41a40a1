//! Pace University's experiments on long text: pairs of typings are classed as one person's or two
//! people's, after weak and after strong training.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{Decisions, Rates};
use crate::dataset::{Dataset, Recording};
use crate::detector::Enrolment;
use crate::detector::published::dichotomy::{
    Dichotomy, Features, NEIGHBOURS, Neighbour, Rule, pairs,
};
use crate::roc::{Curve, Ranking, Scores};

const LARGEST_K: usize = 21;
const RULES: [(&str, Rule); 4] = [
    ("m-knn", Rule::Count),
    ("wm-knn", Rule::RankWeighted),
    ("t-knn", Rule::Threshold),
    ("ht-knn", Rule::DistanceWeighted),
];

/// Of each class, to train on or to test. It is every pair of a set of the source's size.
const MOST_PAIRS: usize = 50_000;

/// Two to train on and two to test, so that each side has a within-person pair.
const LEAST_TYPINGS: usize = 4;

#[derive(Serialize)]
pub struct Experiment {
    pub training: &'static str,
    pub procedures: Vec<Procedure>,
    /// Of a majority vote.
    pub by_k: Vec<Vote>,
    /// The accuracy of calling every pair two people's, since most are.
    pub accuracy_of_always_refusing: f64,
}

#[derive(Serialize)]
pub struct Procedure {
    pub detector: &'static str,
    pub eer: f64,
    #[serde(skip)]
    pub curve: Curve,
}

#[derive(Serialize)]
pub struct Vote {
    pub k: usize,
    #[serde(flatten)]
    pub rates: Rates,
}

/// Weak training, then strong, both tested on the same pairs.
pub fn experiments(dataset: &Dataset) -> Result<Vec<Experiment>> {
    let enough = (dataset.subjects.iter()).filter(|s| s.genuine.len() >= LEAST_TYPINGS);
    let people: Vec<_> = enough.map(|subject| &subject.genuine[..]).collect();
    ensure!(
        people.len() >= 4,
        "this experiment needs four subjects with {LEAST_TYPINGS} typings or more each"
    );
    Ok(vec![
        experiment("weak", &folds(&people, false))?,
        experiment("strong", &folds(&people, true))?,
    ])
}

struct Fold<'a> {
    trained: Vec<Enrolment<'a>>,
    tested: Vec<Enrolment<'a>>,
}

/// Every second person is tested on their later typings, and then the others are. Those who are not
/// tested are trained on, and so are the tested people's earlier typings if training is strong.
fn folds<'a>(people: &[&'a [Recording]], is_strong: bool) -> [Fold<'a>; 2] {
    [0, 1].map(|fold| {
        let (mut trained, mut tested) = (Vec::new(), Vec::new());
        for (person, typings) in people.iter().enumerate() {
            let (earlier, later) = typings.split_at(typings.len() / 2);
            if person % 2 == fold {
                tested.push(later.iter().collect());
                trained.extend(is_strong.then(|| earlier.iter().collect()));
            } else {
                trained.push(typings.iter().collect());
            }
        }
        Fold { trained, tested }
    })
}

fn experiment(training: &'static str, folds: &[Fold]) -> Result<Experiment> {
    let pairs = classify(folds, Rule::Count)?;
    let by_distance = classify(folds, Rule::Threshold)?;
    let procedure = |&(detector, rule): &(_, Rule)| {
        let mut scores = Scores::default();
        for (is_within, nearest) in if rule == Rule::Threshold {
            &by_distance
        } else {
            &pairs
        } {
            let score = rule.score(first(nearest, NEIGHBOURS));
            match is_within {
                true => scores.owner.push(score),
                false => scores.impostor.push(score),
            }
        }
        let curve = Ranking::new([&scores]).curve();
        let eer = curve.equal_error_rate();
        Procedure {
            detector,
            eer,
            curve,
        }
    };
    let rates = |accepts: &dyn Fn(&[Neighbour]) -> bool| {
        let mut decisions = Decisions::default();
        (pairs.iter())
            .for_each(|(is_within, nearest)| decisions.count(*is_within, accepts(nearest)));
        decisions.rates()
    };
    let vote = |k: usize| Vote {
        k,
        rates: rates(&|nearest| Rule::Count.score(first(nearest, k)) > 0.5),
    };
    Ok(Experiment {
        training,
        procedures: RULES.iter().map(procedure).collect(),
        by_k: (1..=LARGEST_K).step_by(2).map(vote).collect(),
        accuracy_of_always_refusing: rates(&|_| false).accuracy,
    })
}

fn first(nearest: &[Neighbour], k: usize) -> &[Neighbour] {
    &nearest[..k.min(nearest.len())]
}

/// For each tested pair, whether it is one person's, and its neighbours.
fn classify(folds: &[Fold], rule: Rule) -> Result<Vec<(bool, Vec<Neighbour>)>> {
    let mut classified = Vec::new();
    for fold in folds {
        let dichotomy = Dichotomy::train(&fold.trained, Features::Text, rule.pairs(MOST_PAIRS))?;
        let points =
            |typings: &Enrolment| Vec::from_iter(typings.iter().filter_map(|t| dichotomy.point(t)));
        let people: Vec<_> = fold.tested.iter().map(points).collect();
        let (sizes, points) = (Vec::from_iter(people.iter().map(Vec::len)), people.concat());
        for (is_within, pairs) in [
            (true, pairs::within(&sizes, MOST_PAIRS)),
            (false, pairs::between(&sizes, MOST_PAIRS)),
        ] {
            let pairs = pairs.iter().map(|&(a, b)| (&points[a], &points[b]));
            classified.extend(
                dichotomy
                    .neighbours(pairs, LARGEST_K)
                    .map(|nearest| (is_within, nearest)),
            );
        }
    }
    Ok(classified)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weak_training_leaves_the_tested_people_out_and_strong_only_their_tested_typings() {
        let typing = |person: usize, sample: usize| Recording {
            subject: person.to_string(),
            session: String::new(),
            sample: sample.to_string(),
            genuine: true,
            keystrokes: Vec::new(),
        };
        let people = [0, 1].map(|person| [0, 1, 2, 3].map(|sample| typing(person, sample)));
        let named = |people: &[Enrolment]| {
            Vec::from_iter(
                people
                    .iter()
                    .flatten()
                    .map(|t| t.subject.clone() + &t.sample),
            )
            .join(" ")
        };
        let [[weak, _], [strong, other]] =
            [false, true].map(|s| folds(&[&people[0], &people[1]], s));
        assert_eq!(named(&weak.trained), "10 11 12 13");
        assert_eq!(named(&strong.trained), "00 01 10 11 12 13");
        assert_eq!(
            [&weak, &strong, &other].map(|f| named(&f.tested)),
            ["02 03", "02 03", "12 13"]
        );
    }
}
