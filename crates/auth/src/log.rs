//! Lines for syslog, as key=value. Only names, verdicts and scores can be put in one.

use std::fmt::Write;

use ksd_rhythm::Keyboard;
use ksd_rhythm::alert::Alert;

const MAX_VALUE_CHARACTERS: usize = 256;

/// With syslog's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    Alert = 1,
    Error = 3,
    Warning = 4,
    Notice = 5,
    Info = 6,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub priority: Priority,
    pub text: String,
}

impl Line {
    pub fn new(priority: Priority) -> Self {
        let text = String::new();
        Self { priority, text }
    }

    pub fn alert(alert: &Alert, user: &str) -> Self {
        let urgent = alert.cause.is_urgent();
        Self::new(if urgent {
            Priority::Alert
        } else {
            Priority::Warning
        })
        .with("alert", alert.cause.name())
        .with("user", user)
    }

    pub fn fault(cause: &impl std::fmt::Display) -> Self {
        Self::new(Priority::Error).with("fault", &cause.to_string())
    }

    /// A value cannot end the line, or pass for a field of its own, even to a plain `grep`.
    pub fn with(mut self, key: &str, value: &str) -> Self {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:@+".contains(c);
        let separator = if self.text.is_empty() { "" } else { " " };
        let value: String = value.chars().take(MAX_VALUE_CHARACTERS).collect();
        let _ = match value.as_str() {
            "" => write!(self.text, "{separator}{key}=-"),
            plain if plain.chars().all(is_plain) => write!(self.text, "{separator}{key}={plain}"),
            other => {
                let quoted = format!("{other:?}").replace('=', "\\u{3d}");
                write!(self.text, "{separator}{key}={quoted}")
            }
        };
        self
    }
}

pub fn keyboard_label(keyboard: &Keyboard) -> String {
    let Keyboard {
        vendor,
        product,
        name,
        ..
    } = keyboard;
    format!("{vendor:04x}:{product:04x} {name}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_forge_a_line_or_a_field() {
        let line = Line::new(Priority::Info)
            .with("user", "x\" outcome=pass\n\u{1b}[2J\0")
            .with("tty", "")
            .with("service", "sudo");
        assert_eq!(
            line.text,
            r#"user="x\" outcome\u{3d}pass\n\u{1b}[2J\0" tty=- service=sudo"#
        );
    }
}
