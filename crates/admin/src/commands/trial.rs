//! `try`: the module's own listening and deciding, on a record that lives in memory alone.

use anyhow::Result;
use ksd_auth::now;
use ksd_rhythm::decision::Account;
use ksd_rhythm::evidence::Preset;
use ksd_rhythm::strikes::SittingId;
use ksd_rhythm::{Attempt, Decision, Finding, Profile, Sitting, Standing};
use serde_json::json;

use super::typings;
use crate::output::Reply;
use crate::terminal::Terminal;

const TYPINGS: u8 = 10;
const METER_REACH: i32 = 12;

pub fn run() -> Result<Reply> {
    let terminal = Terminal::open_at_keyboard()?;
    terminal.say(&format!(
        "Think of a phrase of ten characters or more that is not a real password, and type it\n\
         {TYPINGS} times, at an easy pace. It is not shown, and nothing is saved."
    ))?;
    let typings = typings::collect(&terminal, "Phrase", TYPINGS, |_| Ok(true))?;
    let (mut profile, mut standing) = (Profile::default(), Standing::default());
    for sample in typings.samples(&mut profile.spellings) {
        account(&mut standing, &mut profile).enrol(sample);
    }
    standing.enforced = true;

    terminal.say("\nNow type it again, or tell a friend the phrase and hand over the keyboard.\nAn empty line ends the trial.")?;
    let (mut recognised, mut refused) = (0, 0);
    loop {
        let (text, recording) = terminal.ask_listening("Phrase: ")?;
        if text.bytes().is_empty() {
            break;
        }
        let attempt = match text == typings.password {
            true => recording
                .sample(text.bytes(), &mut profile.spellings)
                .map_or(Attempt::Unseen, Attempt::Typed),
            false => Attempt::Mistyped,
        };
        // Each try meets the profile as it was enrolled, since people take turns.
        let (mut standing, mut profile) = (standing.clone(), profile.clone());
        let decision =
            Sitting::new(SittingId(0)).decide(&mut account(&mut standing, &mut profile), attempt);
        recognised += usize::from(decision.finding == Finding::Match);
        refused += usize::from(matches!(
            decision.finding,
            Finding::Mismatch | Finding::Replay
        ));
        terminal.say(&verdict(decision))?;
    }
    let text = format!("Recognised {recognised}, refused {refused}. Nothing was saved.");
    Ok(Reply::new(
        text,
        json!({ "recognised": recognised, "refused": refused }),
    ))
}

fn account<'a>(standing: &'a mut Standing, profile: &'a mut Profile) -> Account<'a> {
    Account {
        standing,
        profile,
        default_threshold: Preset::default().threshold(),
        now: now(),
    }
}

fn verdict(decision: Decision) -> String {
    let Some(score) = decision.score else {
        return match decision.finding {
            Finding::Mistyped => "  That was not the phrase.",
            Finding::Replay => "  Refused: too exact a repeat to be a hand's.",
            _ => "  Not seen: it must be typed, on this machine's own keyboard.",
        }
        .into();
    };
    let place =
        ((score - Preset::default().threshold()).round() as i32).clamp(-METER_REACH, METER_REACH);
    let mark = |at: i32| {
        if at == place {
            'o'
        } else if at == 0 {
            '|'
        } else {
            '-'
        }
    };
    let meter: String = (-METER_REACH..=METER_REACH).map(mark).collect();
    let word = if decision.finding == Finding::Match {
        "Recognised"
    } else {
        "Refused"
    };
    format!("  stranger {meter} owner   {word} (score {score:.1})")
}
