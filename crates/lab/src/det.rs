//! Detection error trade-off curves as SVG, on the customary normal-deviate axes.

use anyhow::Result;
use plotters::coord::combinators::BindKeyPoints;
use plotters::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::roc::Curve;

const TICKS: [f64; 9] = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5];

/// The axes count in hundredths of a deviation, about a pixel each.
const STEPS_PER_DEVIATION: f64 = 100.0;

/// Okabe and Ito's, which stay apart for colour-blind readers.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

pub fn svg(title: &str, curves: &[(String, Curve)]) -> Result<String> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (620, 600)).into_drawing_area();
    area.fill(&WHITE)?;
    let (low, high) = (deviate(TICKS[0]), deviate(TICKS[TICKS.len() - 1]));
    let axis = || (low..high).with_key_points(TICKS.map(deviate).to_vec());
    let mut chart = ChartBuilder::on(&area)
        .caption(title, ("sans-serif", 22))
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(60)
        .build_cartesian_2d(axis(), axis())?;
    let label = |at: &i32| {
        let tick = TICKS.iter().find(|tick| deviate(**tick) == *at);
        tick.map_or_else(String::new, |tick| format!("{}%", tick * 100.0))
    };
    (chart.configure_mesh())
        .x_desc("Impostors' typings accepted")
        .y_desc("Owners' typings rejected")
        .x_label_formatter(&label)
        .y_label_formatter(&label)
        .label_style(("sans-serif", 16))
        .bold_line_style(BLACK.mix(0.1))
        .draw()?;
    chart.draw_series(LineSeries::new([(low, low), (high, high)], BLACK.mix(0.3)))?;
    for ((name, curve), colour) in curves.iter().zip(COLOURS.iter().cycle()) {
        let mut points: Vec<_> = (curve.0.iter())
            .map(|point| (deviate(point.false_accepts), deviate(point.false_rejects)))
            .filter(|(x, y)| [x, y].iter().all(|at| (low..=high).contains(at)))
            .collect();
        points.dedup();
        let style = colour.stroke_width(2);
        (chart.draw_series(LineSeries::new(points, style))?)
            .label(format!(
                "{name}, EER {:.1}%",
                100.0 * curve.equal_error_rate()
            ))
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    (chart.configure_series_labels())
        .position(SeriesLabelPosition::LowerLeft)
        .label_font(("sans-serif", 16))
        .background_style(WHITE)
        .draw()?;
    area.present()?;
    drop((chart, area));
    Ok(svg)
}

fn deviate(rate: f64) -> i32 {
    (Normal::standard().inverse_cdf(rate.clamp(0.0, 1.0)) * STEPS_PER_DEVIATION).round() as i32
}
