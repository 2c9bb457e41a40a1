//! The default identifier, on free text that was typed in the browser.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::events::Events;
use crate::dataset::{Dataset, Recording};
use crate::identify::{Identifier, Vote};
use crate::input::{cell, events, typing_csv};

/// The work and the memory of a vote grow with the typists times the keys.
const MAX_TYPISTS: usize = 200;

#[derive(Deserialize)]
pub struct Excerpt {
    name: String,
    events: Events,
}

#[derive(Deserialize)]
pub struct Question {
    model: Identifier,
    events: Events,
}

pub fn train(excerpts: Vec<Excerpt>) -> Result<Identifier> {
    Identifier::by_densities(&Dataset::new(recordings(excerpts)?))
}

pub fn identify(question: Question) -> Result<Vote> {
    let is_small = question.model.typists().len() <= MAX_TYPISTS;
    ensure!(
        is_small,
        "the page tells at most {MAX_TYPISTS} people apart"
    );
    let typing = Recording::new([""; 3], events::keystrokes(&question.events.0));
    question
        .model
        .vote([&typing])?
        .context("type a little more")
}

pub fn csv(excerpts: Vec<Excerpt>) -> Result<String> {
    let rows = typing_csv::rows(&recordings(excerpts)?)?;
    Ok(typing_csv::HEADER.to_owned() + str::from_utf8(&rows)?)
}

/// Each is a session of its own.
fn recordings(excerpts: Vec<Excerpt>) -> Result<Vec<Recording>> {
    let recording = |(excerpt, number): (Excerpt, usize)| {
        let (name, number) = (cell::parse_name(&excerpt.name)?, number.to_string());
        let strokes = events::keystrokes(&excerpt.events.0);
        Ok(Recording::new([&name, &number, &number], strokes).timed_from_zero())
    };
    excerpts.into_iter().zip(1..).map(recording).collect()
}
