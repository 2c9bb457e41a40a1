//! The running statistics of Jenkins, Szu et al. (SPIE 8058, 2011), and their warning signs.
//!
//! Unlike the verifier's history they never forget, so they notice a profile being led away.

pub mod moments;
pub mod predictor;

use serde::{Deserialize, Serialize};

use crate::features::timings;
use crate::history::{Entry, History};
use crate::statistics::{mean, median};
use crate::typing::Typing;
use moments::Moments;
use predictor::Predictor;

/// A timing's updates are left out of account until it has been seen this often.
const SETTLING_TYPINGS: u32 = 5;

/// A user's norm is known after this many updates.
const NORM_UPDATES: u32 = 10;

/// A prediction that is off by more than this many deviations of its flight is an error.
const ERROR_MARGIN: f32 = 1.0;

/// The kurtosis slope is taken over this many typings.
const SLOPE_TYPINGS: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Habit {
    positions: Vec<PositionHabit>,
    usual_moment_update: Moments,
    usual_weight_update: Moments,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct PositionHabit {
    dwell: Moments,
    flight: Moments,
    predictor: Predictor,
}

/// What learning one typing does to a habit.
#[derive(Clone, Copy, Default)]
pub struct Update {
    /// How far the moments move, in deviations above this user's norm. Zero until there is one.
    pub moments: f32,
    /// The same for the predictors' weights.
    pub weights: f32,
    /// The mean over the flights, in seconds.
    pub prediction_error: f32,
    /// The longest run of flights whose predictions were errors. The paper stops a typist at five.
    pub errors_in_a_row: usize,
}

/// One point of the paper's Figure 4. Each value is a mean over the password's flights.
#[derive(Clone, Copy)]
pub struct FigureRow {
    /// Counted from 1, among the typings that the history still holds.
    pub typing: usize,
    /// In milliseconds.
    pub mean: f32,
    /// In square milliseconds.
    pub variance: f32,
    pub skewness: f32,
    /// The excess over a normal distribution's.
    pub kurtosis: f32,
    /// Per typing. Near zero, the password has become a habit.
    pub kurtosis_slope: f32,
    /// In milliseconds.
    pub prediction_error: f32,
}

opaque_debug!(Habit, Update, FigureRow);

/// Oldest first.
pub fn figure(history: &History) -> Vec<FigureRow> {
    let entries = history.entries();
    let mut habit = Habit::default();
    let mut rows: Vec<FigureRow> = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let update = habit.learn(&entry.typing, &entries[..index]);
        let over_flights = |moment: fn(&Moments) -> f32| {
            let flights = habit.positions.iter().map(|position| &position.flight);
            mean(flights.filter(|flight| flight.count() > 0).map(moment)).unwrap_or(0.0)
        };
        let kurtosis = over_flights(Moments::kurtosis);
        let earlier = rows.get(index.saturating_sub(SLOPE_TYPINGS));
        let slope = |row: &FigureRow| (kurtosis - row.kurtosis) / (index + 1 - row.typing) as f32;
        rows.push(FigureRow {
            typing: index + 1,
            mean: over_flights(Moments::mean) * 1e3,
            variance: over_flights(Moments::variance) * 1e6,
            skewness: over_flights(Moments::skewness),
            kurtosis,
            kurtosis_slope: earlier.map_or(0.0, slope),
            prediction_error: update.prediction_error * 1e3,
        });
    }
    rows
}

impl Habit {
    /// `earlier` supplies the medians that flights depart from.
    pub fn learn(&mut self, typing: &Typing, earlier: &[Entry]) -> Update {
        let length = typing.positions().len();
        self.positions.resize_with(length, PositionHabit::default);
        let medians = median_flights(earlier, length);
        let (mut moment_updates, mut weight_updates) = (Vec::new(), Vec::new());
        let (mut errors, mut misses) = (Vec::new(), Vec::new());
        for ((habit, timings), median) in
            self.positions.iter_mut().zip(timings(typing)).zip(medians)
        {
            if let Some((flight, median)) = timings.flight.zip(median) {
                let step = habit.predictor.add(flight - median);
                weight_updates.extend(size(step.weight_update, &habit.flight));
                errors.push(step.error);
                misses.push(step.error > ERROR_MARGIN * habit.flight.deviation());
            }
            for (moments, value) in [
                (&mut habit.dwell, timings.dwell),
                (&mut habit.flight, timings.flight),
            ] {
                if let Some(value) = value {
                    let before = *moments;
                    moments.add(value);
                    moment_updates.extend(size(moments.departure_from(&before), &before));
                }
            }
        }
        let runs = misses.split(|missed| !missed).map(<[bool]>::len);
        Update {
            moments: above_norm(&mut self.usual_moment_update, moment_updates),
            weights: above_norm(&mut self.usual_weight_update, weight_updates),
            prediction_error: mean(errors).unwrap_or(0.0),
            errors_in_a_row: runs.max().unwrap_or(0),
        }
    }
}

/// The n-th update is about 1/n of the first, so they compare only when scaled back. The logarithm
/// keeps one hesitation from speaking for a whole typing.
fn size(update: f32, seen: &Moments) -> Option<f32> {
    (seen.count() >= SETTLING_TYPINGS).then(|| (update * seen.count() as f32).ln_1p())
}

fn above_norm(norm: &mut Moments, sizes: Vec<f32>) -> f32 {
    let Some(size) = mean(sizes) else { return 0.0 };
    let excess = (size - norm.mean()) / norm.deviation();
    let is_known = norm.count() >= NORM_UPDATES;
    norm.add(size);
    if is_known { excess } else { 0.0 }
}

fn median_flights(entries: &[Entry], length: usize) -> Vec<Option<f32>> {
    let mut flights = vec![Vec::with_capacity(entries.len()); length];
    for entry in entries {
        for (flights, timings) in flights.iter_mut().zip(timings(&entry.typing)) {
            flights.extend(timings.flight);
        }
    }
    flights.into_iter().map(median).collect()
}
