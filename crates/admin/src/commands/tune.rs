//! `tune`: what each threshold would mean for one user, from their own scores.

use anyhow::Result;
use ksd_rhythm::Standing;
use ksd_rhythm::evidence::{self, Preset, impostors_in, threshold_for};
use serde_json::{Value, json};

use crate::cli::{PresetName, ThresholdChoice};
use crate::machine::Machine;
use crate::output::{Exit, Reply, json_number, percent, table};

const FEWEST_SCORES: usize = 20;
const LATEST_SCORES: usize = 100;
const IMPOSTOR_SHARES: [f32; 6] = [0.2, 0.1, 0.05, 0.02, 0.01, 0.005];

pub fn run(machine: &Machine, name: &str, choice: &ThresholdChoice) -> Result<Reply> {
    let standing = machine.user(name)?.record()?.standing;
    let (scores, default) = (
        owners_scores(&standing),
        machine.config()?.preset.threshold(),
    );
    let threshold = match *choice {
        ThresholdChoice {
            preset: Some(PresetName::Balanced),
            ..
        } => Some(Preset::Balanced.threshold()),
        ThresholdChoice {
            preset: Some(PresetName::Strict),
            ..
        } => Some(Preset::Strict.threshold()),
        ThresholdChoice {
            impostors: Some(share),
            ..
        } => Some(for_impostors(share)?),
        ThresholdChoice {
            retypes: Some(share),
            ..
        } => Some(for_retypes(share, &scores)?),
        ThresholdChoice { reset: true, .. } => None,
        _ => return Ok(overview(&scores, standing.threshold.unwrap_or(default))),
    };
    machine.update(name, |_, record| {
        let value = threshold.unwrap_or(default);
        let message = format!(
            "{name}'s threshold is {value:.2}. Impostors let in: about {}. Logins with a retype: {}.",
            percent(impostors_in(value)),
            retypes(&scores, value).map_or("not known yet".into(), percent),
        );
        if std::mem::replace(&mut record.standing.threshold, threshold) == threshold {
            return Ok(Reply::unchanged(message));
        }
        machine.note(name, "threshold");
        Ok(Reply::changed(message))
    })
}

/// Misses under monitor stay in: nobody was asked to claim them, and leaving them out would
/// promise too few retypes.
fn owners_scores(standing: &Standing) -> Vec<f32> {
    let own = standing
        .scores
        .iter()
        .rev()
        .filter(|scored| !scored.is_unclaimed);
    own.map(|scored| scored.score).take(LATEST_SCORES).collect()
}

fn retypes(scores: &[f32], threshold: f32) -> Option<f32> {
    let missed = scores
        .iter()
        .filter(|score| !evidence::passes(&[], **score, threshold));
    (scores.len() >= FEWEST_SCORES).then(|| missed.count() as f32 / scores.len() as f32)
}

fn for_impostors(share: f32) -> Result<f32> {
    let [most, .., fewest] = IMPOSTOR_SHARES.map(percent);
    threshold_for(share).ok_or_else(|| {
        Exit::Refused.because(format!(
            "that share has not been measured; choose one from {fewest} to {most}"
        ))
    })
}

fn for_retypes(share: f32, scores: &[f32]) -> Result<f32> {
    if scores.len() < FEWEST_SCORES {
        let count = scores.len();
        return Err(Exit::Refused.because(format!(
            "that takes {FEWEST_SCORES} scores, and there are {count}; wait for more logins"
        )));
    }
    let [most, .., fewest] = IMPOSTOR_SHARES;
    let (loosest, strictest) = (for_impostors(most)?, for_impostors(fewest)?);
    let tenths = ((loosest * 10.0).ceil() as i32..=(strictest * 10.0).floor() as i32).rev();
    let mut thresholds = tenths.map(|tenths| tenths as f32 / 10.0);
    thresholds
        .find(|t| retypes(scores, *t).is_some_and(|r| r <= share))
        .ok_or_else(|| {
            Exit::Refused.because(format!(
                "so few retypes would let in over {} of impostors; allow more, or run `relearn`",
                percent(most)
            ))
        })
}

fn overview(scores: &[f32], current: f32) -> Reply {
    let presets = [
        (Preset::Balanced.threshold(), "balanced"),
        (Preset::Strict.threshold(), "strict"),
    ];
    let named = presets.iter().map(|preset| preset.0).chain([current]);
    let is_new = |threshold: &f32| named.clone().all(|other| (other - threshold).abs() > 0.15);
    let others = IMPOSTOR_SHARES
        .into_iter()
        .filter_map(threshold_for)
        .filter(is_new);
    let mut thresholds: Vec<_> = others.chain(named.clone()).collect();
    thresholds.sort_by(f32::total_cmp);
    thresholds.dedup();

    let mut rows = vec![["THRESHOLD", "RETYPES", "IMPOSTORS IN", ""].map(String::from)];
    let mut entries: Vec<Value> = Vec::new();
    for threshold in thresholds {
        let preset = presets
            .iter()
            .find(|preset| preset.0 == threshold)
            .map(|preset| preset.1);
        let notes: Vec<_> = preset
            .into_iter()
            .chain((threshold == current).then_some("(current)"))
            .collect();
        let (retypes, impostors) = (retypes(scores, threshold), impostors_in(threshold));
        rows.push([
            format!("{threshold:.2}"),
            retypes.map_or("?".into(), percent),
            percent(impostors),
            notes.join(" "),
        ]);
        entries.push(json!({
            "threshold": json_number(threshold),
            "retypes": retypes.map(json_number),
            "impostors_in": json_number(impostors),
            "preset": preset,
            "current": threshold == current,
        }));
    }
    let count = scores.len();
    let basis = match count >= FEWEST_SCORES {
        true => format!(
            "Retypes are the share of this user's last {count} typings that would have missed."
        ),
        false => {
            format!("Retypes can be told from {FEWEST_SCORES} scores on, and there are {count}.")
        }
    };
    let text = format!(
        "{}\n{basis}\nImpostors in, within five tries, is an average over other people's accounts.\n\
         Set one with --preset, --impostors or --retypes.",
        table(rows)
    );
    Reply::new(text, json!({ "scores": count, "thresholds": entries }))
}
