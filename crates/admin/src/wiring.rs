//! How the module gets into the PAM stacks and out again: through the distribution's own tool.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::machine::Machine;

const CAPTURE_LINE: &str = "auth  [auth_err=die default=ignore]  pam_ksd.so capture";
/// The files that pam-auth-update and authselect write.
const MANAGED_STACKS: [&str; 3] = ["common-auth", "system-auth", "password-auth"];
const BACKUP_ENDINGS: [&str; 7] = [
    "~",
    ".pam-old",
    ".dpkg-old",
    ".rpmsave",
    ".pacsave",
    ".bak",
    ".orig",
];

/// The features of authselect's own profiles that ours has too, or that concern other files.
const AUTHSELECT_FEATURES: [&str; 14] = [
    "with-faillock",
    "with-fingerprint",
    "with-mkhomedir",
    "with-pamaccess",
    "without-nullok",
    "with-silent-lastlog",
    "without-lastlog-showfailed",
    "with-mdns4",
    "with-mdns6",
    "with-libvirt",
    "with-altfiles",
    "with-sudo",
    "with-subid",
    "with-tlog",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wiring {
    Off,
    /// If the module cannot be loaded, logins go on without it.
    Lenient,
    /// If the module cannot be loaded, logins fail. Enforcement needs this, because whoever runs
    /// `su` can set a memory limit that keeps the module from loading.
    Strict,
}

pub enum Plan {
    Run(Vec<String>),
    /// There is no tool, and these are the instructions.
    ByHand(String),
}

pub fn plan(machine: &Machine, wanted: Wiring) -> Result<Plan> {
    let root = machine.places.root();
    let text = |path: &str| std::fs::read_to_string(root.join(path)).unwrap_or_default();
    let selection = text("etc/authselect/authselect.conf");
    if text("etc/pam.d/common-auth").contains("pam-auth-update") {
        Ok(Plan::Run(pam_auth_update(wanted)))
    } else if !selection.trim().is_empty() {
        authselect(&selection, wanted).map(Plan::Run)
    } else {
        Ok(Plan::ByHand(instructions(
            &text("etc/pam.d/system-auth"),
            wanted,
        )))
    }
}

pub fn run(machine: &Machine, command: &[String]) -> Result<()> {
    ensure!(
        machine.is_this_one(),
        "under --root, run this in a chroot yourself: {}",
        command.join(" ")
    );
    let output = Command::new(&command[0])
        .args(&command[1..])
        .env("DEBIAN_FRONTEND", "noninteractive")
        .output();
    let output = output.with_context(|| format!("could not run {}", command[0]))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "`{}` failed: {}",
        command.join(" "),
        complaint.trim()
    );
    Ok(())
}

pub fn installed_module(machine: &Machine) -> Option<PathBuf> {
    let directories = machine
        .library_directories()
        .map(|directory| directory.join("security"));
    // PAM looks only where its own modules are.
    let mut beside_pam = directories.filter(|directory| directory.join("pam_deny.so").exists());
    beside_pam
        .find_map(|directory| Some(directory.join("pam_ksd.so")).filter(|path| path.is_file()))
}

/// Of the stack that the other services include. `None` on a machine that has no such stack.
pub fn of_shared_stack(machine: &Machine) -> Option<Wiring> {
    let analyse = |name: &&str| crate::stack::analyse(machine.places.root(), name).ok();
    let analysis = MANAGED_STACKS.iter().find_map(analyse)?;
    Some(match (analysis.has_module, analysis.fails_open) {
        (false, _) => Wiring::Off,
        (true, true) => Wiring::Lenient,
        (true, false) => Wiring::Strict,
    })
}

/// By their text, since a stack that does not parse here may still need the module.
pub fn stacks_with_module(machine: &Machine) -> Vec<String> {
    let has_module = |name: &String| {
        let bytes =
            std::fs::read(crate::stack::locate(machine.places.root(), name)).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        text.lines().any(|line| {
            line.split('#')
                .next()
                .is_some_and(|rule| rule.contains("pam_ksd"))
        })
    };
    let names = crate::stack::file_names(machine.places.root());
    let in_use = names.filter(|name| !BACKUP_ENDINGS.iter().any(|ending| name.ends_with(ending)));
    in_use.filter(has_module).collect()
}

pub fn is_managed(stack: &str) -> bool {
    MANAGED_STACKS.contains(&stack)
}

/// The lines to change where the tool cannot, or there is none.
pub fn instructions(system_auth: &str, wanted: Wiring) -> String {
    let leniency = if wanted == Wiring::Lenient {
        " module_unknown=ignore"
    } else {
        ""
    };
    let verify =
        format!("auth  [success=ok ignore=ignore{leniency} default=die]  pam_ksd.so verify");
    let is_auth = |line: &&str| line.trim_start_matches('-').starts_with("auth");
    let auth: Vec<_> = system_auth.lines().filter(is_auth).collect();
    let place_of = |module: &str| auth.iter().position(|line| line.contains(module));
    let asking = crate::stack::PASSWORD_MODULES
        .iter()
        .filter_map(|module| place_of(&format!("{module}.so")));
    let (Some(first_asking), Some(permit)) = (asking.min(), place_of("pam_permit.so")) else {
        return match wanted {
            Wiring::Off => {
                "Delete both pam_ksd.so lines from /etc/pam.d, and shorten any jump over them."
                    .into()
            }
            _ => format!(
                "Make the password part of each auth stack read:\n\n  {CAPTURE_LINE}\n  \
                 auth  [success=1 default=ignore]  pam_unix.so try_first_pass\n  \
                 auth  requisite  pam_deny.so\n  auth  required  pam_permit.so\n  {verify}\n"
            ),
        };
    };
    let is_ours = |line: &str| line.contains("pam_ksd.so");
    let was_wired = auth
        .iter()
        .any(|line| is_ours(line) && line.contains("capture"));
    let growth = isize::from(wanted != Wiring::Off) - isize::from(was_wired);
    let mut change =
        String::from("Change the auth lines of /etc/pam.d/system-auth as follows:\n\n");
    for (index, line) in auth.iter().enumerate() {
        if index == first_asking && wanted != Wiring::Off {
            change += &format!("+ {CAPTURE_LINE}\n");
        }
        match lengthen_jump(line, growth).filter(|_| index < first_asking) {
            _ if is_ours(line) => change += &format!("- {line}\n"),
            Some(changed) => change += &format!("- {line}\n+ {changed}\n"),
            None => change += &format!("  {line}\n"),
        }
        if index == permit && wanted != Wiring::Off {
            change += &format!("+ {verify}\n");
        }
    }
    change
}

/// A jump on success from above the password modules goes over them, and so over `capture` too.
fn lengthen_jump(line: &str, growth: isize) -> Option<String> {
    let digits: String = line
        .split_once("success=")?
        .1
        .chars()
        .take_while(char::is_ascii_digit)
        .collect();
    let jump = digits.parse::<isize>().ok().filter(|_| growth != 0)?;
    Some(line.replace(
        &format!("success={jump}"),
        &format!("success={}", jump + growth),
    ))
}

fn pam_auth_update(wanted: Wiring) -> Vec<String> {
    let arguments = match wanted {
        Wiring::Off => "--disable ksd-capture ksd-verify ksd-enforce",
        Wiring::Lenient => "--enable ksd-capture ksd-verify --disable ksd-enforce",
        Wiring::Strict => "--enable ksd-capture ksd-enforce --disable ksd-verify",
    };
    format!("pam-auth-update {arguments}")
        .split(' ')
        .map(String::from)
        .collect()
}

/// `selection` is authselect.conf: the profile, then a feature on each line.
fn authselect(selection: &str, wanted: Wiring) -> Result<Vec<String>> {
    let mut words = selection
        .lines()
        .map(str::trim)
        .filter(|l| !l.is_empty() && !l.starts_with('#'));
    let current = words.next().unwrap_or_default();
    let base = current.trim_start_matches("ksd-");
    let mut features: Vec<_> = words
        .filter(|word| !word.starts_with("with-ksd-"))
        .collect();
    let mut profile = base.to_owned();
    if wanted != Wiring::Off {
        let by_hand = "add the lines in pam_ksd(8) to a custom profile";
        ensure!(
            ["local", "sssd"].contains(&base),
            "ksd has no counterpart of the authselect profile {base}; {by_hand}"
        );
        if let Some(feature) = features.iter().find(|f| !AUTHSELECT_FEATURES.contains(f)) {
            anyhow::bail!("ksd's authselect profile lacks the feature {feature}; {by_hand}");
        }
        profile = format!("ksd-{base}");
        features.extend((base == "sssd").then_some("with-ksd-sssd"));
        features.extend((wanted == Wiring::Strict).then_some("with-ksd-enforce"));
    }
    Ok(["authselect", "select", &profile]
        .into_iter()
        .chain(features)
        .map(String::from)
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn authselect_keeps_the_features_there_and_back() {
        let command =
            |selection, wanted| authselect(selection, wanted).map(|words| words.join(" "));
        let on = command("sssd\nwith-faillock\n", Wiring::Strict).unwrap();
        assert_eq!(
            on,
            "authselect select ksd-sssd with-faillock with-ksd-sssd with-ksd-enforce"
        );
        let off = command(
            "ksd-sssd\nwith-faillock\nwith-ksd-sssd\nwith-ksd-enforce\n",
            Wiring::Off,
        )
        .unwrap();
        assert_eq!(off, "authselect select sssd with-faillock");
        assert!(command("local\nwith-pam-u2f-2fa\n", Wiring::Lenient).is_err());
        assert!(command("winbind\n", Wiring::Lenient).is_err());
    }

    #[test]
    fn the_printed_change_makes_a_stack_like_archs_sound_and_undoes_itself() {
        let arch = "auth required pam_faillock.so preauth\n\
                    auth [success=3 default=ignore] pam_fprintd.so\n\
                    -auth [success=2 default=ignore] pam_systemd_home.so\n\
                    auth [success=1 default=bad] pam_unix.so try_first_pass nullok\n\
                    auth [default=die] pam_faillock.so authfail\n\
                    auth optional pam_permit.so\n\
                    auth required pam_faillock.so authsucc\n";
        let apply = |stack: &str, wanted| -> String {
            let change = instructions(stack, wanted);
            let kept = change
                .lines()
                .filter_map(|l| l.strip_prefix("+ ").or(l.strip_prefix("  ")));
            kept.flat_map(|line| [line, "\n"]).collect()
        };
        let wired = apply(arch, Wiring::Strict);
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(root.path().join("etc/pam.d")).unwrap();
        std::fs::write(root.path().join("etc/pam.d/login"), &wired).unwrap();
        let analysis = crate::stack::analyse(root.path(), "login").unwrap();
        assert!(analysis.takes_passwords && !analysis.fails_open, "{wired}");
        assert_eq!((analysis.bypass, analysis.unheard), (None, None), "{wired}");
        assert_eq!(apply(&wired, Wiring::Off), arch);
    }
}
