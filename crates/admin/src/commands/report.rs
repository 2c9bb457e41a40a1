//! `report`: one HTML page that needs nothing else.

mod plot;

use std::path::Path;

use anyhow::Result;
use ksd_auth::log::keyboard_label;
use ksd_auth::now;
use ksd_auth::record::Record;
use ksd_rhythm::Profile;
use ksd_rhythm::habit::{self, FigureRow};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::plot::{Plot, Point};
use super::{alerts, status};
use crate::machine::Machine;
use crate::output::{Reply, local_time, write_private};
use crate::terminal::Terminal;

const SIGNATURE: &str = "<!DOCTYPE html><!-- ksd-admin report -->";
const STYLE: &str = include_str!("report/style.css");

pub fn run(machine: &Machine, name: &str, file: &Path, with_password: bool) -> Result<Reply> {
    let user = machine.user(name)?;
    let record = user.record()?;
    let threshold = record
        .standing
        .threshold
        .unwrap_or(machine.config()?.preset.threshold());
    let profile = match with_password {
        true => Some(Terminal::open()?.open_profile(&user)?.0.profile),
        false => None,
    };
    let page = page(&user.name, &record, threshold, profile.as_ref());
    write_private(file, page.into_string().as_bytes(), SIGNATURE.as_bytes())?;
    Ok(Reply::changed(format!("Wrote {}.", file.display())))
}

fn page(name: &str, record: &Record, threshold: f32, profile: Option<&Profile>) -> Markup {
    html! {
        (DOCTYPE) (PreEscaped("<!-- ksd-admin report -->"))
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Typing rhythm: " (name) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { "Typing rhythm: " (name) }
                table {
                    tr { th { "Written" } td { (local_time(now())) } }
                    tr { th { "State" } td { (status::state(record, now())) } }
                    tr { th { "Profile" } td { (status::maturity(&record.standing.maturity)) } }
                    @for (keyboard, count) in &record.keyboards {
                        tr { th { "Keyboard" } td { (keyboard_label(keyboard)) ": " (typings(*count as usize)) } }
                    }
                }
                (scores(record, threshold))
                (alert_list(record))
                @if let Some(profile) = profile { (habits(profile)) }
            }
        }
    }
}

fn scores(record: &Record, threshold: f32) -> Markup {
    let scores = &record.standing.scores;
    let points = (1..).zip(scores).map(|(number, scored)| Point {
        x: number as f32,
        y: scored.score,
        is_bad: !scored.passed,
        label: format!("{}: {:.1}", local_time(scored.at), scored.score),
    });
    let plot = Plot {
        points: points.collect(),
        threshold: Some(threshold),
        width: 840.0,
        shows_scale: true,
    };
    html! {
        h2 { "Scores" }
        @if let (Some(first), Some(last)) = (scores.first(), scores.last()) {
            p {
                (typings(scores.len())) " from " (local_time(first.at)) " to " (local_time(last.at))
                ", in order. Higher is more like the owner. Crosses did not pass; the dashed line is the threshold."
            }
            (plot.draw())
        } @else {
            p { "None yet." }
        }
    }
}

fn typings(count: usize) -> String {
    format!("{count} typing{}", if count == 1 { "" } else { "s" })
}

fn alert_list(record: &Record) -> Markup {
    html! {
        h2 { "Alerts" }
        @if record.alerts().is_empty() { p { "None." } } @else {
            table {
                tr { th { "Time" } th { "Alert" } th { "Times" } th { "Meaning" } }
                @for alert in record.alerts().iter().rev() {
                    tr {
                        td { (local_time(alert.at)) }
                        td { (alert.cause.name()) }
                        td { (alert.count) }
                        td { (alerts::meaning(alert.cause)) }
                    }
                }
            }
        }
    }
}

/// The page is not sealed, so these curves have no scale: it would give timings away.
fn habits(profile: &Profile) -> Markup {
    type Panel = (&'static str, fn(&FigureRow) -> f32);
    let panels: [Panel; 6] = [
        ("Mean", |row| row.mean),
        ("Variance", |row| row.variance),
        ("Skewness", |row| row.skewness),
        ("Kurtosis", |row| row.kurtosis),
        ("Slope of the kurtosis", |row| row.kurtosis_slope),
        ("Prediction error", |row| row.prediction_error),
    ];
    let plot = |rows: &[FigureRow], value: fn(&FigureRow) -> f32| {
        let point = |(number, row)| Point {
            x: number as f32,
            y: value(row),
            is_bad: false,
            label: String::new(),
        };
        Plot {
            points: (1..).zip(rows).map(point).collect(),
            threshold: None,
            width: 270.0,
            shows_scale: false,
        }
    };
    html! {
        h2 { "How the password became a habit" }
        p {
            "The moments of the time between keys, by typing number, after Figure 4 of Jenkins et al. (2011). "
            "A kurtosis that levels off is their sign of muscle memory. Each curve fills its own frame, "
            "so that the page gives no timing away. None of this says anything about health."
        }
        @for (keyboard, history) in profile.keyboards() {
            @let rows = habit::figure(history);
            h3 { (keyboard_label(keyboard)) }
            @if rows.len() < 2 { p { "Too few typings yet." } } @else {
                div class="panels" {
                    @for (title, value) in panels {
                        figure { figcaption { (title) } (plot(&rows, value).draw()) }
                    }
                }
            }
        }
    }
}
