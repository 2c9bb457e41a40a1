//! Measures keystroke verifiers on recorded typing, and trains the one that ksd ships.
//!
//! [`input`] reads a file into a [`Dataset`]. A [`protocol`] puts a [`Detector`] to the test on it,
//! and [`figures`] turns the outcome into rates with confidence intervals.

#![forbid(unsafe_code)]

pub mod breakdown;
pub mod calibration;
pub mod cli;
#[cfg(feature = "methods")]
pub mod compare;
pub mod content;
pub mod dataset;
pub mod det;
pub mod detector;
pub mod experiment;
pub mod figures;
pub mod forgery;
pub mod identify;
pub mod input;
#[cfg(feature = "serve")]
pub mod page;
pub mod protocol;
pub mod recorder;
#[cfg(feature = "methods")]
pub mod reproduce;
pub mod roc;
#[cfg(feature = "train")]
pub mod training;
pub mod weights;

pub use dataset::{Dataset, Recording, Subject};
pub use detector::{Detector, Model};
