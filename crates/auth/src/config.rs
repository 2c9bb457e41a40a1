//! /etc/ksd/config.toml. It is strict, because a misspelt key must not weaken anything silently.

use std::num::NonZeroU16;
use std::path::Path;

use ksd_rhythm::UnixTime;
use ksd_rhythm::evidence::Preset;
use serde::Deserialize;

use crate::files::{self, Links};
use crate::{Fault, Places};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub preset: Preset,
    pub exempt: Exempt,
    pub fleet: Fleet,
    pub privacy: Privacy,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Exempt {
    pub services: Vec<String>,
    pub remote_sessions: bool,
    pub groups: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Fleet {
    pub enroll_groups: Vec<String>,
    pub enforce_groups: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Privacy {
    pub log_scores: bool,
    pub expire_after_days: NonZeroU16,
}

impl Default for Privacy {
    fn default() -> Self {
        Self {
            log_scores: true,
            expire_after_days: const { NonZeroU16::new(180).unwrap() },
        }
    }
}

impl Config {
    pub fn load(places: &Places) -> Result<Self, Fault> {
        let path = places.config();
        files::read(&path, Links::Follow)?.map_or(Ok(Self::default()), |b| Self::parse(&b, &path))
    }

    /// `path` only names the file in errors.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self, Fault> {
        let text = String::from_utf8_lossy(bytes);
        toml::from_str(&text).map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            let line = 1 + before.filter(|byte| *byte == b'\n').count();
            Fault::Config {
                path: path.into(),
                message: format!("line {line}: {}", error.message()),
            }
        })
    }

    pub fn exempts_service(&self, service: &str) -> bool {
        // PAM itself ignores the letter case of a service's name.
        self.exempt
            .services
            .iter()
            .any(|s| s.eq_ignore_ascii_case(service))
    }

    /// What was last used before this time has expired.
    pub fn expiry(&self, now: UnixTime) -> UnixTime {
        let kept_for = u64::from(self.privacy.expire_after_days.get()) * UnixTime::DAY;
        UnixTime(now.0.saturating_sub(kept_for))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXAMPLE: &str = include_str!("../../../config/config.toml");

    fn parse(text: &str) -> Result<Config, String> {
        Config::parse(text.as_bytes(), Path::new("config.toml")).map_err(|f| f.to_string())
    }

    #[test]
    fn the_example_shows_the_defaults() {
        let is_setting = |line: &&str| line.starts_with(char::is_alphabetic);
        let uncommented = EXAMPLE
            .lines()
            .map(|l| l.strip_prefix('#').filter(is_setting).unwrap_or(l));
        let uncommented = uncommented.collect::<Vec<_>>().join("\n");
        assert_eq!(uncommented.lines().filter(is_setting).count(), 8);
        assert_eq!(parse(&uncommented), Ok(Config::default()));
        assert_eq!(parse(EXAMPLE), Ok(Config::default()));
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let config =
            parse("\u{feff}preset = \"strict\"\r\n[exempt]\r\nservices = [\"SSHD\"]\r\n").unwrap();
        assert_eq!(config.preset, Preset::Strict);
        assert!(config.exempts_service("sshd"));
    }

    #[test]
    fn an_error_names_its_line_and_cause() {
        let error = parse("\n[exempt]\nremote_sessions = true\n").unwrap_err();
        assert!(
            error.starts_with("config.toml: line 3: unknown field `remote_sessions`"),
            "{error}"
        );
        assert!(
            parse("preset = \"lax\"")
                .unwrap_err()
                .contains("`balanced` or `strict`")
        );
        assert!(
            parse("[privacy]\nexpire-after-days = 0")
                .unwrap_err()
                .contains("line 2")
        );
    }
}
