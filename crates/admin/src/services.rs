//! What becomes of an enforced user at each PAM service on this machine.

use std::collections::BTreeMap;
use std::path::Path;

use ksd_auth::config::Config;
use serde_json::{Value, json};

use crate::machine::Machine;
use crate::output::table;
use crate::stack::{self, Analysis};

/// They run as the user, so the module can reach neither the keyboards nor the record.
const UNPRIVILEGED_LOCKERS: [&str; 8] = [
    "xscreensaver",
    "xsecurelock",
    "vlock",
    "kde",
    "kscreensaver",
    "xfce4-screensaver",
    "cinnamon-screensaver",
    "mate-screensaver",
];
/// Nor do these tell logind of the lock, or start PAM when the typing starts.
const SILENT_LOCKERS: [&str; 5] = ["i3lock", "swaylock", "hyprlock", "gtklock", "waylock"];
/// They have the password before PAM starts, and give it for every answer.
const BLIND_GREETERS: [&str; 1] = ["sddm"];
const REMOTE_SERVERS: [&str; 5] = ["sshd", "remote", "cockpit", "xrdp-sesman", "vsftpd"];
/// They run PAM as root, and show its prompts as they come.
const CHECKED: [&str; 12] = [
    "login",
    "su",
    "su-l",
    "sudo",
    "sudo-i",
    "doas",
    "chfn",
    "chsh",
    "gdm-password",
    "lightdm",
    "greetd",
    "polkit-1",
];
/// Enforcement would mean little with one of these left out.
const ESSENTIAL: [&str; 3] = ["login", "su", "sudo"];
/// They have a stack, but never ask it for a password.
const NEVER_AUTHENTICATING: [&str; 7] = [
    "cron",
    "crond",
    "atd",
    "passwd",
    "chpasswd",
    "newusers",
    "systemd-user",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    Checked,
    ThroughHelper {
        needs_wrapper: bool,
    },
    Remote,
    /// A program that we know nothing of.
    Unknown,
    Exempt,
    /// It needs the helper, and none answers, so the owner cannot get in here.
    Stranded,
    NoPassword,
    /// A password is enough, because the module is not in this stack.
    Unwired,
    /// The stack has the module, but wrongly. It holds the flaw.
    Unsound(String),
}

pub struct Service {
    pub name: String,
    pub fate: Fate,
    pub analysis: Analysis,
}

pub fn survey(machine: &Machine, config: &Config) -> Vec<Service> {
    let root = machine.places.root();
    let mut stacks: BTreeMap<_, _> = stack::service_names(root)
        .into_iter()
        .map(|name| (name.clone(), name))
        .collect();
    stacks.retain(|name, _| !NEVER_AUTHENTICATING.contains(&name.as_str()));
    // Debian gives KDE's locker no stack of its own, so PAM falls back to `other`.
    if machine.library_directories().any(|d| has_kde_locker(&d)) {
        stacks.entry("kde".into()).or_insert("other".into());
    }
    // From polkit 127 on, its helper is a unit that can reach neither keyboards nor /var/lib.
    let is_polkit_confined = root
        .join("usr/lib/systemd/system/polkit-agent-helper.socket")
        .exists();
    let has_helper = machine.helper_answers() == Some(true);
    let service = |(name, stack): (String, String)| {
        let (mut fate, analysis) = match stack::analyse(root, &stack) {
            Ok(analysis) => (fate_at(&name, &analysis, config), analysis),
            Err(error) => (Fate::Unsound(format!("{error:#}")), Analysis::default()),
        };
        if name == "polkit-1" && fate == Fate::Checked && is_polkit_confined {
            fate = Fate::Stranded;
        }
        if fate == Fate::Stranded && has_helper {
            let needs_wrapper = SILENT_LOCKERS.contains(&name.as_str());
            fate = Fate::ThroughHelper { needs_wrapper };
        }
        Service {
            name,
            fate,
            analysis,
        }
    };
    let mut services: Vec<_> = stacks.into_iter().map(service).collect();
    if is_wired(&services) {
        let left_out =
            |s: &&mut Service| s.fate == Fate::Unwired && ESSENTIAL.contains(&s.name.as_str());
        for service in services.iter_mut().filter(left_out) {
            service.fate = Fate::Unsound(
                "the module is not in this stack; wire it in, or exempt the service".into(),
            );
        }
    }
    services
}

pub fn is_wired(services: &[Service]) -> bool {
    services.iter().any(|service| service.analysis.has_module)
}

pub fn as_table(services: &[Service]) -> String {
    let asking = services
        .iter()
        .filter(|service| service.fate != Fate::NoPassword);
    table(asking.map(|s| {
        [
            format!("  {}", s.name),
            s.fate.name().into(),
            s.fate.meaning().into(),
        ]
    }))
}

pub fn as_json(services: &[Service]) -> Value {
    let entry = |service: &Service| {
        json!({
            "service": service.name,
            "state": service.fate.name(),
            "meaning": service.fate.meaning(),
            "without_password": service.analysis.other_means,
        })
    };
    services.iter().map(entry).collect()
}

impl Fate {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Checked => "checked",
            Self::ThroughHelper { .. } => "helper",
            Self::Unknown => "unknown",
            Self::Remote => "code",
            Self::Exempt => "exempt",
            Self::Stranded => "refused",
            Self::NoPassword => "no-password",
            Self::Unwired => "not-checked",
            Self::Unsound(_) => "unsound",
        }
    }

    pub fn meaning(&self) -> &str {
        match self {
            Self::Checked => "directly: by rhythm at this machine's keyboard, else by a code",
            Self::ThroughHelper {
                needs_wrapper: false,
            } => "checked through ksd-helper",
            Self::ThroughHelper {
                needs_wrapper: true,
            } => "checked through ksd-helper; start it with ksd-lock",
            Self::Unknown => "try it under monitor: unless the log says `match`, exempt it",
            Self::Remote => "a password also takes a code; keys are not affected",
            Self::Exempt => "the password alone is enough, by the config",
            Self::Stranded => "it cannot be checked without ksd-helper, which is not running",
            Self::NoPassword => "it takes no password",
            Self::Unwired => "the password alone is enough: the module is not in its stack",
            Self::Unsound(flaw) => flaw,
        }
    }
}

fn fate_at(name: &str, analysis: &Analysis, config: &Config) -> Fate {
    if analysis.locks_out {
        return Fate::Unsound(
            "no password can get in; `verify` needs ignore=ignore, below pam_permit".into(),
        );
    }
    if !analysis.takes_passwords {
        return Fate::NoPassword;
    }
    if config.exempts_service(name) {
        return Fate::Exempt;
    }
    match (&analysis.bypass, &analysis.unheard) {
        _ if !analysis.has_module => Fate::Unwired,
        (Some(module), _) => Fate::Unsound(format!(
            "a password that {module} accepts can get past `verify`"
        )),
        (_, Some(module)) => Fate::Unsound(format!(
            "{module} asks for the password before `capture` can listen"
        )),
        _ if needs_helper(name) => Fate::Stranded,
        _ if REMOTE_SERVERS.contains(&name) => Fate::Remote,
        _ if CHECKED.contains(&name) => Fate::Checked,
        _ => Fate::Unknown,
    }
}

fn needs_helper(name: &str) -> bool {
    let blind = [&UNPRIVILEGED_LOCKERS[..], &SILENT_LOCKERS, &BLIND_GREETERS];
    blind.concat().contains(&name)
}

fn has_kde_locker(directory: &Path) -> bool {
    ["kscreenlocker_greet", "libexec/kscreenlocker_greet"]
        .iter()
        .any(|name| directory.join(name).exists())
}
