//! The `auth` lines of a service, with its includes followed, as pam.conf(5) describes them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

const DIRECTORIES: [&str; 2] = ["etc/pam.d", "usr/lib/pam.d"];
const MAX_DEPTH: usize = 16;
const MAX_LINES: usize = 500;

pub const PASSWORD_MODULES: [&str; 9] = [
    "pam_unix",
    "pam_sss",
    "pam_ldap",
    "pam_krb5",
    "pam_winbind",
    "pam_systemd_home",
    "pam_userdb",
    "pam_extrausers",
    "pam_radius_auth",
];

/// Modules that prove nobody's identity, though they may refuse.
const AUXILIARY_MODULES: [&str; 18] = [
    "pam_env",
    "pam_faildelay",
    "pam_faillock",
    "pam_nologin",
    "pam_securetty",
    "pam_shells",
    "pam_group",
    "pam_cap",
    "pam_warn",
    "pam_echo",
    "pam_issue",
    "pam_selinux_permit",
    "pam_sepermit",
    "pam_gnome_keyring",
    "pam_kwallet5",
    "pam_ecryptfs",
    "pam_fscrypt",
    "pam_access",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Capture,
    Verify,
    Password,
    Permit,
    Deny,
    /// `pam_faillock authfail`, which never succeeds.
    CountsFailure,
    Auxiliary,
    /// Stands for the substack below it in a jump.
    Substack,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Ignore,
    Ok,
    Done,
    Bad,
    Die,
    Reset,
    Jump(usize),
}

#[derive(Debug)]
pub struct Line {
    pub module: String,
    pub kind: Kind,
    /// How many substacks it is inside.
    pub level: usize,
    /// pam_sss keeps a password that it asked for to itself, unless it is told otherwise.
    pub keeps_password: bool,
    control: Vec<(String, Action)>,
}

impl Line {
    pub fn action(&self, result: &str) -> Action {
        let named = |name: &str| self.control.iter().find(|(key, _)| key == name);
        named(result)
            .or(named("default"))
            .map_or(Action::Bad, |(_, action)| *action)
    }
}

pub fn file_names(root: &Path) -> impl Iterator<Item = String> {
    let files = DIRECTORIES
        .iter()
        .flat_map(|d| root.join(d).read_dir().into_iter().flatten());
    files.filter_map(|file| file.ok()?.file_name().into_string().ok())
}

/// The services that programs can name, without the files that only serve as includes or backups.
pub fn service_names(root: &Path) -> BTreeSet<String> {
    let is_service = |name: &String| {
        !name.starts_with("common-")
            && !name.contains(['.', '~'])
            && ![ksd_auth::ADMIN_SERVICE, "postlogin", "sssd-shadowutils"].contains(&name.as_str())
    };
    file_names(root).filter(is_service).collect()
}

pub fn auth_lines(root: &Path, service: &str) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    read(root, service, 0, 0, &mut lines)?;
    Ok(lines)
}

fn read(root: &Path, name: &str, level: usize, depth: usize, lines: &mut Vec<Line>) -> Result<()> {
    ensure!(depth < MAX_DEPTH, "includes are nested too deeply");
    let path = locate(root, name);
    let bytes =
        std::fs::read(&path).with_context(|| format!("could not read {}", path.display()))?;
    let mut pending = String::new();
    for (number, text) in (1..).zip(String::from_utf8_lossy(&bytes).lines()) {
        let text = text.split('#').next().unwrap_or_default().trim_end();
        pending.extend([text.trim_end_matches('\\'), " "]);
        if !text.ends_with('\\') {
            add(root, &std::mem::take(&mut pending), level, depth, lines)
                .with_context(|| format!("{}, line {number}", path.display()))?;
        }
    }
    Ok(())
}

fn add(root: &Path, text: &str, level: usize, depth: usize, lines: &mut Vec<Line>) -> Result<()> {
    let (kind, rest) = first_word(text);
    match kind.trim_start_matches('-').to_lowercase().as_str() {
        "@include" => return read(root, first_word(rest).0, level, depth + 1, lines),
        "auth" => ensure!(
            lines.len() < MAX_LINES,
            "the stack has over {MAX_LINES} lines"
        ),
        _ => return Ok(()),
    }
    let (control, rest) = match rest.strip_prefix('[') {
        Some(rest) => rest.split_once(']').context("`[` is never closed")?,
        None => first_word(rest),
    };
    let (path, arguments) = first_word(rest);
    let arguments: Vec<_> = arguments.split_whitespace().collect();
    let module = path
        .rsplit('/')
        .next()
        .unwrap_or(path)
        .trim_end_matches(".so");
    let line = |kind, control| Line {
        module: module.to_owned(),
        kind,
        level,
        keeps_password: module == "pam_sss" && !arguments.contains(&"forward_pass"),
        control,
    };
    match control.to_lowercase().as_str() {
        "include" => return read(root, path, level, depth + 1, lines),
        "substack" => {
            lines.push(line(Kind::Substack, Vec::new()));
            return read(root, path, level + 1, depth + 1, lines);
        }
        control => lines.push(line(kind_of(module, &arguments), actions(control)?)),
    }
    Ok(())
}

fn kind_of(module: &str, arguments: &[&str]) -> Kind {
    match module {
        "pam_ksd" if arguments.contains(&"capture") => Kind::Capture,
        "pam_ksd" => Kind::Verify,
        "pam_permit" => Kind::Permit,
        "pam_deny" => Kind::Deny,
        "pam_faillock" if arguments.contains(&"authfail") => Kind::CountsFailure,
        _ if PASSWORD_MODULES.contains(&module) => Kind::Password,
        _ if AUXILIARY_MODULES.contains(&module) => Kind::Auxiliary,
        _ => Kind::Other,
    }
}

fn actions(control: &str) -> Result<Vec<(String, Action)>> {
    let spelt_out = match control {
        "required" => "success=ok ignore=ignore default=bad",
        "requisite" => "success=ok ignore=ignore default=die",
        "sufficient" => "success=done default=ignore",
        "optional" => "success=ok default=ignore",
        _ if control.contains('=') => control,
        _ => bail!("unknown control `{control}`"),
    };
    let words: Vec<_> = spelt_out
        .split(['=', ' ', '\t'])
        .filter(|word| !word.is_empty())
        .collect();
    let pair = |pair: &[&str]| {
        let action = match *pair.get(1).unwrap_or(&"") {
            "ignore" | "0" => Action::Ignore,
            "ok" => Action::Ok,
            "done" => Action::Done,
            "bad" => Action::Bad,
            "die" => Action::Die,
            "reset" => Action::Reset,
            other => Action::Jump(
                other
                    .parse()
                    .ok()
                    .with_context(|| format!("unknown action `{other}`"))?,
            ),
        };
        Ok((pair[0].to_owned(), action))
    };
    words.chunks(2).map(pair).collect()
}

pub fn locate(root: &Path, name: &str) -> PathBuf {
    if let Some(absolute) = name.strip_prefix('/') {
        return root.join(absolute);
    }
    let [usual, vendor] = DIRECTORIES.map(|directory| root.join(directory).join(name));
    if !usual.exists() && vendor.exists() {
        vendor
    } else {
        usual
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}
