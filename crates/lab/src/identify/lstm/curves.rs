//! The loss and the accuracy by epoch, as SVG.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::Epoch;

const COLOUR: RGBColor = RGBColor(0, 114, 178);

pub fn svg(epochs: &[Epoch]) -> Result<String> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (900, 360)).into_drawing_area();
    area.fill(&WHITE)?;
    let (left, right) = area.split_horizontally(450);
    let losses: Vec<_> = epochs.iter().map(|epoch| epoch.loss).collect();
    let accuracies: Vec<_> = epochs.iter().map(|epoch| 100.0 * epoch.accuracy).collect();
    let worst = losses.iter().copied().fold(0.1, f64::max);
    draw(&left, "Training loss", &losses, worst)?;
    draw(
        &right,
        "Training windows named rightly, %",
        &accuracies,
        100.0,
    )?;
    area.present()?;
    drop((left, right, area));
    Ok(svg)
}

fn draw(
    area: &DrawingArea<SVGBackend, Shift>,
    title: &str,
    values: &[f64],
    top: f64,
) -> Result<()> {
    let mut chart = ChartBuilder::on(area)
        .caption(title, ("sans-serif", 20))
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(45)
        .build_cartesian_2d(0..values.len(), 0.0..top)?;
    (chart.configure_mesh())
        .x_desc("Epoch")
        .x_labels(6)
        .y_labels(6)
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 16))
        .bold_line_style(BLACK.mix(0.1))
        .draw()?;
    let points = (1..).zip(values.iter().copied());
    chart.draw_series(LineSeries::new(points, COLOUR.stroke_width(2)))?;
    Ok(())
}
