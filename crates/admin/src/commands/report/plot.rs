//! A small plot as inline SVG.

use maud::{Markup, html};

const HEIGHT: f32 = 200.0;
const MARGIN: f32 = 22.0;
const SCALE_WIDTH: f32 = 18.0;
const PADDING: f32 = 8.0;

pub struct Point {
    pub x: f32,
    pub y: f32,
    pub is_bad: bool,
    pub label: String,
}

/// Marks about a threshold if it has one, and a curve if not.
pub struct Plot {
    pub points: Vec<Point>,
    pub threshold: Option<f32>,
    pub width: f32,
    pub shows_scale: bool,
}

impl Plot {
    pub fn draw(&self) -> Markup {
        let points: Vec<_> = self
            .points
            .iter()
            .filter(|point| point.y.is_finite())
            .collect();
        let (x_range, y_range) = (
            range(points.iter().map(|p| p.x)),
            range(points.iter().map(|p| p.y).chain(self.threshold)),
        );
        let left = if self.shows_scale {
            MARGIN + SCALE_WIDTH
        } else {
            1.0
        };
        let (right, top, bottom) = (self.width - 1.0, 1.0, HEIGHT - MARGIN);
        let x = |value| place(value, x_range, left + PADDING, right - PADDING);
        let y = |value| place(value, y_range, bottom - PADDING, top + PADDING);
        let curve: Vec<_> = points
            .iter()
            .map(|p| format!("{},{}", x(p.x), y(p.y)))
            .collect();
        html! {
            svg width=(self.width) height=(HEIGHT) viewBox={ "0 0 " (self.width) " " (HEIGHT) } role="img" {
                rect class="frame" x=(left) y=(top) width=(right - left) height=(bottom - top) {}
                @if !points.is_empty() {
                    @for value in [x_range.0, x_range.1] {
                        text x=(x(value)) y=(HEIGHT - 6.0) text-anchor="middle" { (value) }
                    }
                }
                @if self.shows_scale {
                    @for value in [y_range.0, y_range.1].into_iter().chain(self.threshold) {
                        text x=(left - 4.0) y=(y(value) + 4.0) text-anchor="end" { (format!("{value:.1}")) }
                    }
                }
                @if let Some(threshold) = self.threshold {
                    line class="threshold" x1=(left) x2=(right) y1=(y(threshold)) y2=(y(threshold)) {}
                    @for point in &points {
                        @if point.is_bad {
                            path class="bad" d={ "M" (x(point.x)) " " (y(point.y)) "m-4-4l8 8m0-8l-8 8" } { title { (point.label) } }
                        } @else {
                            circle class="good" cx=(x(point.x)) cy=(y(point.y)) r="3" { title { (point.label) } }
                        }
                    }
                } @else {
                    polyline class="curve" points=(curve.join(" ")) {}
                }
            }
        }
    }
}

fn range(values: impl Iterator<Item = f32>) -> (f32, f32) {
    values.fold((f32::MAX, f32::MIN), |(low, high), value| {
        (low.min(value), high.max(value))
    })
}

/// To the nearest pixel.
fn place(value: f32, (low, high): (f32, f32), from: f32, to: f32) -> f32 {
    let share = if high > low {
        (value - low) / (high - low)
    } else {
        0.5
    };
    (from + share * (to - from)).round()
}
