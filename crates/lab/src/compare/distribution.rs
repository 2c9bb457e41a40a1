//! The owners' and the impostors' scores as two histograms, in SVG.

use anyhow::Result;
use plotters::prelude::*;

use crate::det::COLOURS;
use crate::detector::LOWEST_SCORE;

const MOST_BINS: usize = 40;

/// A distance has a long tail, which would squeeze everything else into one bin.
const LOW_TAIL: f64 = 0.03;

pub fn svg(scores: &[Vec<f64>; 2], size: (u32, u32)) -> Result<String> {
    let (low, high) = range(scores);
    let fewest = scores[0].len().min(scores[1].len());
    let bins = (2 * fewest.isqrt()).clamp(10, MOST_BINS);
    let shares = scores.each_ref().map(|s| shares(s, low, high, bins));
    let tallest = shares.iter().flatten().copied().fold(0.0, f64::max);

    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .caption("Scores", ("sans-serif", 22))
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(60)
        .build_cartesian_2d(low..high, 0.0..1.25 * tallest)?;
    (chart.configure_mesh())
        .x_desc("Score; the first bar holds all lower ones")
        .y_desc("Share of the typings")
        .x_labels(5)
        .y_labels(6)
        .y_label_formatter(&|share| format!("{:.0}%", 100.0 * share))
        .label_style(("sans-serif", 16))
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .draw()?;
    let edge = |bin: usize| low + (high - low) * bin as f64 / bins as f64;
    for ((name, shares), colour) in ["Owners", "Impostors"].iter().zip(&shares).zip(COLOURS) {
        let style = colour.mix(0.55).filled();
        let bar = |bin| Rectangle::new([(edge(bin), 0.0), (edge(bin + 1), shares[bin])], style);
        (chart.draw_series((0..bins).filter(|&bin| shares[bin] > 0.0).map(bar))?)
            .label(*name)
            .legend(move |(x, y)| Rectangle::new([(x, y - 6), (x + 16, y + 6)], style));
    }
    (chart.configure_series_labels())
        .position(SeriesLabelPosition::UpperMiddle)
        .label_font(("sans-serif", 16))
        .draw()?;
    area.present()?;
    drop((chart, area));
    Ok(svg)
}

fn range(scores: &[Vec<f64>; 2]) -> (f64, f64) {
    let aligned = scores.iter().flatten().filter(|s| **s > LOWEST_SCORE);
    let mut sorted: Vec<_> = aligned.copied().collect();
    sorted.sort_by(f64::total_cmp);
    let low = sorted.get((LOW_TAIL * sorted.len() as f64) as usize);
    match (low.copied().unwrap_or(0.0), sorted.last()) {
        (low, Some(&high)) if high - low > 1e-9 => (low, high),
        (only, _) => (only - 1.0, only + 1.0),
    }
}

fn shares(scores: &[f64], low: f64, high: f64, bins: usize) -> Vec<f64> {
    let mut shares = vec![0.0; bins];
    for score in scores {
        let bin = ((score - low) / (high - low) * bins as f64) as usize;
        shares[bin.min(bins - 1)] += 1.0 / scores.len() as f64;
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_score_is_in_a_bin_and_an_unaligned_one_does_not_stretch_the_axis() {
        let scores = vec![LOWEST_SCORE, 0.0, 1.5, 4.0];
        assert_eq!(range(&[scores.clone(), Vec::new()]), (0.0, 4.0));
        assert_eq!(shares(&scores, 0.0, 4.0, 4), [0.5, 0.25, 0.0, 0.25]);
    }
}
