//! A comparison as one HTML page, which has no script and loads nothing.

use std::collections::HashMap;

use anyhow::Result;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Comparison, Entry, distribution};
use crate::det::{Axes, COLOURS};
use crate::detector::marked;
use crate::figures::percent;
use crate::roc::{Curve, Ranking};

const LARGE: (u32, u32) = (620, 560);
const SMALL: (u32, u32) = (520, 440);

/// A person's cell is darkest from this error up, which is that of guessing.
const WORST_ERROR: f64 = 0.5;

pub fn page(file_name: &str, comparison: &Comparison) -> Result<String> {
    let entries = &comparison.entries;
    let names: Vec<_> = entries
        .iter()
        .map(|entry| marked(&entry.detector))
        .collect();
    let curve = |entry: &Entry| Ranking::new(entry.outcomes.iter().map(|o| &o.scores)).curve();
    let curves: Vec<_> = entries.iter().map(curve).collect();
    let named: Vec<(&str, &Curve)> = names.iter().map(String::as_str).zip(&curves).collect();
    let best = &named[..named.len().min(COLOURS.len())];
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Detectors on " (file_name) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { "Detectors on " (file_name) }
                @for note in comparison.notes() { p { (note) } }
                (summary(entries))
                @for note in comparison.footnotes() { p.note { (note) } }
                h2 { "The best, with one threshold for everybody" }
                .plots { (trade_offs(best, LARGE)?) }
                p.note { "A DET curve shows only where both errors are between 0.1% and 50%, so a flawless detector has none." }
                h2 { "Equal error rate per person, in percent" }
                (people(entries))
                @for (entry, curve) in entries.iter().zip(named.chunks(1)) {
                    h2 id=(entry.detector) { (curve[0].0) }
                    .plots {
                        (trade_offs(curve, SMALL)?)
                        figure { (PreEscaped(distribution::svg(&entry.scores(), SMALL)?)) }
                    }
                }
            }
        }
    };
    Ok(page.into_string())
}

fn summary(entries: &[Entry]) -> Markup {
    html! {
        .wide { table {
            tr {
                th { "Detector" }
                th { "EER per user" }
                th { "EER, one threshold" }
                th { "FRR at 1% FAR" }
            }
            @for entry in entries {
                tr {
                    th { a href={ "#" (entry.detector) } { (marked(&entry.detector)) } }
                    @for figure in &entry.figures {
                        td {
                            (percent(figure.value))
                            @if let Some([low, high]) = figure.interval {
                                small { (format!("{:.1}–{:.1}", 100.0 * low, 100.0 * high)) }
                            }
                        }
                    }
                }
            }
        } }
        p.note {
            "Lower is better. The equal error rate (EER) is where as many owners are rejected (FRR) "
            "as impostors accepted (FAR)."
            @if entries[0].figures[0].interval.is_some() {
                " Small figures are 95% intervals from resampling subjects."
            }
        }
    }
}

fn trade_offs(curves: &[(&str, &Curve)], size: (u32, u32)) -> Result<Markup> {
    Ok(html! {
        figure { (PreEscaped(Axes::Roc.svg("ROC", curves, size)?)) }
        figure { (PreEscaped(Axes::Det.svg("DET", curves, size)?)) }
    })
}

fn people(entries: &[Entry]) -> Markup {
    let errors: Vec<HashMap<_, _>> = (entries.iter().map(|entry| entry.outcomes.iter()))
        .map(|outcomes| {
            outcomes
                .map(|o| (&o.subject, o.scores.equal_error_rate()))
                .collect()
        })
        .collect();
    let shade = |error: f64| format!("--error:{:.2}", (error / WORST_ERROR).min(1.0));
    html! {
        .wide { table.people {
            tr {
                th { "Subject" }
                @for entry in entries { th { span { (marked(&entry.detector)) } } }
            }
            @for subject in entries[0].outcomes.iter().map(|outcome| &outcome.subject) {
                tr {
                    th { (subject) }
                    @for errors in &errors {
                        @match errors.get(subject).copied().flatten() {
                            Some(error) => td style=(shade(error)) { (format!("{:.1}", 100.0 * error)) },
                            None => td { "–" },
                        }
                    }
                }
            }
        } }
    }
}
