//! Error trade-off curves as SVG: DET, on the customary normal-deviate axes, and ROC.

use anyhow::Result;
use plotters::coord::combinators::BindKeyPoints;
use plotters::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::roc::{Curve, Point};

/// The axes count in these steps of a deviation or of the whole, about a pixel each.
const STEPS_PER_DEVIATION: f64 = 100.0;
const STEPS_IN_ALL: f64 = 400.0;

/// A straight run of tied scores bends on normal-deviate axes, so it is drawn in steps of this rate.
const LONGEST_STEP: f64 = 0.002;

/// Okabe and Ito's, which stay apart for colour-blind readers.
pub const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

#[derive(Clone, Copy)]
pub enum Axes {
    Det,
    Roc,
}

pub fn svg(title: &str, curves: &[(String, Curve)]) -> Result<String> {
    let curves: Vec<_> = curves
        .iter()
        .map(|(name, curve)| (&name[..], curve))
        .collect();
    Axes::Det.svg(title, &curves, (620, 600))
}

impl Axes {
    pub fn svg(self, title: &str, curves: &[(&str, &Curve)], size: (u32, u32)) -> Result<String> {
        let (ticks, upwards, legend): (&[f64], _, _) = match self {
            Self::Det => (
                &[0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5],
                "Owners' typings rejected",
                SeriesLabelPosition::LowerLeft,
            ),
            Self::Roc => (
                &[0.0, 0.2, 0.4, 0.6, 0.8, 1.0],
                "Owners' typings accepted",
                SeriesLabelPosition::LowerRight,
            ),
        };
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        let places: Vec<_> = ticks.iter().map(|&tick| self.place(tick)).collect();
        let (low, high) = (places[0], places[places.len() - 1]);
        let axis = || (low..high).with_key_points(places.clone());
        let mut chart = ChartBuilder::on(&area)
            .caption(title, ("sans-serif", 22))
            .margin(20)
            .x_label_area_size(45)
            .y_label_area_size(60)
            .build_cartesian_2d(axis(), axis())?;
        let label = |at: &i32| {
            let tick = ticks.iter().find(|tick| self.place(**tick) == *at);
            tick.map_or_else(String::new, |tick| format!("{}%", tick * 100.0))
        };
        (chart.configure_mesh())
            .x_desc("Impostors' typings accepted")
            .y_desc(upwards)
            .x_label_formatter(&label)
            .y_label_formatter(&label)
            .label_style(("sans-serif", 16))
            .bold_line_style(BLACK.mix(0.1))
            .draw()?;
        let equal_errors = match self {
            Self::Det => [(low, low), (high, high)],
            Self::Roc => [(low, high), (high, low)],
        };
        chart.draw_series(LineSeries::new(equal_errors, BLACK.mix(0.3)))?;
        for ((name, curve), colour) in curves.iter().zip(COLOURS.iter().cycle()) {
            let mut points: Vec<_> = (curve.0.windows(2).flat_map(steps))
                .map(|point| self.point(point))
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
            .position(legend)
            .label_font(("sans-serif", 16))
            .background_style(WHITE.mix(0.8))
            .draw()?;
        area.present()?;
        drop((chart, area));
        Ok(svg)
    }

    fn point(self, point: Point) -> (i32, i32) {
        let upwards = match self {
            Self::Det => point.false_rejects,
            Self::Roc => 1.0 - point.false_rejects,
        };
        (self.place(point.false_accepts), self.place(upwards))
    }

    fn place(self, rate: f64) -> i32 {
        let steps = match self {
            Self::Det => Normal::standard().inverse_cdf(rate.clamp(0.0, 1.0)) * STEPS_PER_DEVIATION,
            Self::Roc => rate * STEPS_IN_ALL,
        };
        steps.round() as i32
    }
}

/// From after the first of two points up to the second.
fn steps(pair: &[Point]) -> impl Iterator<Item = Point> {
    let across = pair[1].false_accepts - pair[0].false_accepts;
    let down = pair[0].false_rejects - pair[1].false_rejects;
    let count = (across.max(down) / LONGEST_STEP).ceil();
    (1..=count as u32).map(move |step| Point {
        false_accepts: pair[0].false_accepts + across * f64::from(step) / count,
        false_rejects: pair[0].false_rejects - down * f64::from(step) / count,
    })
}
