//! What becomes of an enforced user at each PAM service on this machine.

use ksd_auth::config::Config;
use serde_json::{Value, json};

use crate::machine::Machine;
use crate::output::table;
use crate::stack::{self, Analysis};

/// They run as the user, so the module can reach neither the keyboards nor the record.
const UNPRIVILEGED_LOCKERS: [&str; 13] = [
    "i3lock",
    "swaylock",
    "hyprlock",
    "gtklock",
    "waylock",
    "xscreensaver",
    "xsecurelock",
    "vlock",
    "kde",
    "kscreensaver",
    "xfce4-screensaver",
    "cinnamon-screensaver",
    "mate-screensaver",
];
/// They have the password before PAM starts, and give it for every answer.
const BLIND_GREETERS: [&str; 1] = ["sddm"];
const REMOTE_SERVERS: [&str; 5] = ["sshd", "remote", "cockpit", "xrdp-sesman", "vsftpd"];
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
    Remote,
    Polkit,
    Exempt,
    /// The owner cannot get in here at all.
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
    let names = stack::service_names(root).into_iter();
    let service = |name: String| {
        let (fate, analysis) = match stack::analyse(root, &name) {
            Ok(analysis) => (fate_at(&name, &analysis, config), analysis),
            Err(error) => (Fate::Unsound(format!("{error:#}")), Analysis::default()),
        };
        Service {
            name,
            fate,
            analysis,
        }
    };
    names
        .filter(|name| !NEVER_AUTHENTICATING.contains(&name.as_str()))
        .map(service)
        .collect()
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
            Self::Checked | Self::Polkit => "checked",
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
            Self::Checked => "by rhythm at this machine's keyboard; otherwise by a code",
            Self::Polkit => {
                "by rhythm up to polkit 126; later ones hide the keyboard and the record"
            }
            Self::Remote => "a password also takes a code; keys are not affected",
            Self::Exempt => "the password alone is enough, by the config",
            Self::Stranded => "it can neither see the typing nor take a code",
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
        _ if UNPRIVILEGED_LOCKERS.contains(&name) || BLIND_GREETERS.contains(&name) => {
            Fate::Stranded
        }
        _ if REMOTE_SERVERS.contains(&name) => Fate::Remote,
        _ if name == "polkit-1" => Fate::Polkit,
        _ => Fate::Checked,
    }
}
