//! Hieb and Pharas's sweeps: seven people enrol with seven typings each, and try every account.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::{Decisions, Rates};
use crate::dataset::{Dataset, Recording};
use crate::detector::published::backprop::{Claim, Plan};

const PEOPLE: usize = 7;
const TYPINGS: usize = 7;

/// One group says little, so the file is cut into several, whose decisions are pooled.
const MOST_GROUPS: usize = 20;

const HIDDEN_UNITS: [usize; 6] = [4, 8, 16, 24, 32, 48];
const TRAINING_ERRORS: [f32; 5] = [0.1, 0.01, 0.005, 0.0005, 0.00005];
const ALPHAS: [f64; 7] = [0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 0.95];

/// While the other two are swept.
const STRICT_ALPHA: f64 = 0.95;

#[derive(Serialize)]
pub struct Row {
    pub sweep: &'static str,
    pub hidden: usize,
    pub training_error: f32,
    pub alpha: f64,
    #[serde(flatten)]
    pub rates: Rates,
}

pub fn sweeps(dataset: &Dataset) -> Result<Vec<Row>> {
    let enough = dataset
        .subjects
        .iter()
        .filter(|s| s.genuine.len() > TYPINGS);
    let people: Vec<_> = enough.map(|subject| &subject.genuine[..]).collect();
    let groups = people.as_chunks::<PEOPLE>().0;
    ensure!(
        !groups.is_empty(),
        "this experiment needs {PEOPLE} subjects with more than {TYPINGS} typings each"
    );
    let groups = &groups[..groups.len().min(MOST_GROUPS)];
    let usual = Plan::default();
    let by_size =
        HIDDEN_UNITS.map(|hidden| ("hidden", Plan { hidden, ..usual }, &[STRICT_ALPHA][..]));
    let by_error = TRAINING_ERRORS.map(|error| {
        (
            "training_error",
            Plan { error, ..usual },
            &[STRICT_ALPHA][..],
        )
    });
    let mut rows = Vec::new();
    for (sweep, plan, alphas) in
        by_size
            .into_iter()
            .chain(by_error)
            .chain([("alpha", usual, &ALPHAS[..])])
    {
        let claims: Vec<_> = groups
            .par_iter()
            .map(|group| claims(plan, group))
            .collect::<Result<_>>()?;
        rows.extend(alphas.iter().map(|&alpha| {
            let mut decisions = Decisions::default();
            for (is_owner, claim) in claims.iter().flatten() {
                decisions.count(*is_owner, claim.is_some_and(|c| c.is_accepted(alpha)));
            }
            Row {
                sweep,
                hidden: plan.hidden,
                training_error: plan.error,
                alpha,
                rates: decisions.rates(),
            }
        }));
    }
    Ok(rows)
}

/// Each person's next typings at every account of the group, and whether it was their own.
fn claims(plan: Plan, group: &[&[Recording]; PEOPLE]) -> Result<Vec<(bool, Option<Claim>)>> {
    let network = plan.train(&group.map(|typings| typings[..TYPINGS].iter().collect()))?;
    let mut claims = Vec::new();
    for (typist, typings) in group.iter().enumerate() {
        let probes: Vec<_> = typings[TYPINGS..].iter().take(TYPINGS).collect();
        for user in 0..PEOPLE {
            let at_account = network.claims(user, &probes).into_iter();
            claims.extend(at_account.map(|claim| (user == typist, claim)));
        }
    }
    Ok(claims)
}
