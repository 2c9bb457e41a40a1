use std::hint::black_box;
use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ksd_rhythm::time::Day;
use ksd_rhythm::verifier::{Template, Verifier};
use ksd_rhythm::{Profile, Sample};
use serde_json::{Map, Value};

use super::data::Data;
use crate::dataset::usual_length;
use crate::detector::shipped;

const ROUNDS: usize = 15;
const ROUND: Duration = Duration::from_millis(20);

/// Times the verifier on a file's first subject, in microseconds a call.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    data: Data,
    /// How many typings to enrol. The rest are the probes
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..=100))]
    history: u16,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Options {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let dataset = self.data.read()?;
        let typings = dataset.subjects.first().map_or(&[][..], |s| &s.genuine);
        let length = usual_length(typings).unwrap_or(0);
        let samples: Vec<_> = typings
            .iter()
            .filter_map(|t| shipped::sample(t, length))
            .collect();
        let (history, probes) = (samples.split_at_checked(self.history.into()))
            .filter(|(_, probes)| !probes.is_empty())
            .with_context(|| {
                format!("the first subject needs more than {} typings", self.history)
            })?;

        let mut profile = Profile::default();
        for sample in history {
            profile.learn(sample.clone(), Day::default(), true);
        }
        let verifier = Verifier::default();
        let template = Template::fit(&history.iter().map(|s| &s.typing).collect::<Vec<_>>());
        let everything = |probe: &Sample| {
            black_box((
                profile.is_replay(&probe.typing),
                profile.score(probe),
                profile.update_for(probe),
                profile.score_as_before(probe),
            ));
            profile.clone().learn(probe.clone(), Day::default(), true)
        };
        let timings = [
            (
                "score_us",
                fastest(probes, |probe| verifier.score(&template, &probe.typing)),
            ),
            (
                "fit_and_score_us",
                fastest(probes, |probe| profile.score(probe)),
            ),
            ("check_score_and_learn_us", fastest(probes, everything)),
        ];

        if self.json {
            let mut object = Map::from_iter(timings.map(|(name, us)| (name.into(), us.into())));
            object.insert(
                "positions".into(),
                history[0].typing.positions().len().into(),
            );
            return Ok(writeln!(out, "{}", Value::from(object))?);
        }
        for (name, micros) in timings {
            writeln!(out, "{name:24} {micros:8.1}")?;
        }
        Ok(())
    }
}

/// The mean over the fastest round: whatever else the machine does can only add time.
fn fastest<T>(probes: &[Sample], call: impl Fn(&Sample) -> T) -> f64 {
    let round = |_| {
        let start = Instant::now();
        let due = probes
            .iter()
            .cycle()
            .take_while(|_| start.elapsed() < ROUND);
        let calls = due.fold(0.0, |calls, probe| {
            black_box(call(probe));
            calls + 1.0
        });
        start.elapsed().as_secs_f64() * 1e6 / calls
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}
