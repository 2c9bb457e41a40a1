//! `doctor`: everything that could let an impostor in or keep an owner out.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use ksd_auth::codes::Codes;
use ksd_auth::config::Config;
use ksd_auth::log::keyboard_label;
use ksd_auth::record::Record;
use ksd_auth::seal::Sealed;
use ksd_auth::store::Store;
use ksd_auth::{Fault, User, now};
use ksd_capture::Session;
use ksd_rhythm::Stage;
use serde_json::json;

use super::{enable, status};
use crate::machine::Machine;
use crate::output::{Exit, Reply};
use crate::services::{self, Fate, Service};
use crate::wiring;

const FEW_RECOVERY_CODES: usize = 2;

#[derive(Default)]
struct Findings {
    problems: Vec<String>,
    warnings: Vec<String>,
    /// Ways in that no rhythm check covers.
    unchecked: Vec<String>,
}

pub fn run(machine: &Machine) -> Result<Reply> {
    let mut found = Findings::default();
    let config = Config::load(&machine.places).unwrap_or_else(|fault| {
        found.problems.push(format!(
            "{fault}. Until it is fixed, enforced users need a code, and nothing is exempt."
        ));
        Config::default()
    });
    let services = services::survey(machine, &config);
    let enforces = enable::enforces_anyone(machine).unwrap_or(true);
    found.check_stacks(machine, &services, enforces);
    found.check_config(&config, &services);
    found.check_permissions(machine);
    for store in Store::all(&machine.places)? {
        if let Err(fault) = found.check_record(&store) {
            found
                .problems
                .push(format!("{fault}. See \"Getting back in\" in pam_ksd(8)."));
        }
    }
    found.list_other_ways_in(machine, &config, &services);
    if machine.is_this_one() && services.iter().any(|service| service.name == "sshd") {
        found.check_sshd(&config, enforces);
    }
    let keyboards = ksd_capture::keyboards_of(&Session::of_this_process().seat);
    let keyboards: Vec<_> = keyboards
        .iter()
        .map(|found| keyboard_label(&found.keyboard))
        .collect();
    if keyboards.is_empty() {
        found
            .warnings
            .push("No keyboard is attached, so no typing can be seen.".into());
    }

    let Findings {
        problems,
        warnings,
        unchecked,
    } = found;
    let section = |title: &str, lines: &[String]| match lines {
        [] => String::new(),
        _ => format!("\n{title}:\n  {}\n", lines.join("\n  ")),
    };
    let text = [
        format!("For an enforced user:\n{}", services::as_table(&services)),
        section("Keyboards", &keyboards),
        section("Not checked", &unchecked),
        section("Warnings", &warnings),
        section("Problems", &problems),
        if problems.is_empty() {
            "\nNo problems found.".into()
        } else {
            String::new()
        },
    ];
    let json = json!({
        "problems": problems,
        "warnings": warnings,
        "services": services::as_json(&services),
        "unchecked": unchecked,
        "keyboards": keyboards,
    });
    let exit = if problems.is_empty() {
        Exit::Done
    } else {
        Exit::Unhealthy
    };
    Ok(Reply {
        exit,
        ..Reply::new(text.concat(), json)
    })
}

impl Findings {
    fn check_stacks(&mut self, machine: &Machine, services: &[Service], enforces: bool) {
        if wiring::installed_module(machine).is_none() {
            self.problems
                .push("pam_ksd.so is not among PAM's modules. Install the package.".into());
        }
        if !services::is_wired(services) {
            self.problems
                .push("The module is in no PAM stack. Run `ksd-admin enable`.".into());
        }
        if enforces && services.iter().any(|service| service.analysis.fails_open) {
            self.problems.push(
                "`verify` is skipped if the module cannot be loaded, which a caller of su can bring about. \
                 Run `ksd-admin enable`.".into(),
            );
        }
        for Service { name, fate, .. } in services {
            match fate {
                Fate::Unsound(flaw) => self.problems.push(format!("{name}: {flaw}. See pam_ksd(8).")),
                Fate::Stranded if enforces => self.problems.push(format!(
                    "{name} never lets an enforced user in. Install and start ksd-helper, or add {name} to the config's exempt services."
                )),
                Fate::Stranded => self.unchecked.push(format!("{name}: {}", fate.meaning())),
                _ => {}
            }
        }
        if machine.helper_answers() == Some(false) {
            self.problems
                .push("ksd-helper does not answer. Run `systemctl restart ksd-helper`.".into());
        }
    }

    fn check_config(&mut self, config: &Config, services: &[Service]) {
        let groups = [
            &config.exempt.groups,
            &config.fleet.enroll_groups,
            &config.fleet.enforce_groups,
        ];
        for group in groups.into_iter().flatten() {
            if !matches!(nix::unistd::Group::from_name(group), Ok(Some(_))) {
                self.problems.push(format!(
                    "The config names the group {group:?}, which does not exist."
                ));
            }
        }
        for name in &config.exempt.services {
            if !services
                .iter()
                .any(|service| service.name.eq_ignore_ascii_case(name))
            {
                self.warnings.push(format!(
                    "The config exempts {name:?}, which is no PAM service here."
                ));
            }
        }
    }

    fn check_permissions(&mut self, machine: &Machine) {
        let places = &machine.places;
        let config = places.config();
        let config_directory = config.parent().unwrap_or(&config).to_owned();
        // Lockers run as the user: they need to read the config, and to test for a marker.
        let expected = [
            (places.state(), 0o711),
            (places.markers(), 0o711),
            (places.users(), 0o700),
            (places.runtime(), 0o700),
            (config_directory, 0o755),
            (config.clone(), 0o644),
        ];
        for (path, mode) in expected {
            let Ok(metadata) = path.metadata() else {
                continue;
            };
            if metadata.mode() & 0o777 != mode || metadata.uid() != nix::unistd::geteuid().as_raw()
            {
                self.problems.push(format!(
                    "{} should belong to root, with mode {mode:o}.",
                    path.display()
                ));
            }
        }
    }

    fn check_record(&mut self, store: &Store) -> Result<(), Fault> {
        let record: Record = store.require()?;
        let (name, uid, enforced) = (&record.name, store.uid(), record.standing.enforced);
        match User::numbered(uid)? {
            None => self.warnings.push(format!("{name} (number {uid}) has no account now. `ksd-admin remove {uid}` erases the record.")),
            Some(user) if user.name != *name => self.warnings.push(format!(
                "{0} has the record of {name}. If that is not the same person renamed, run `ksd-admin remove {0}`.",
                user.name
            )),
            Some(_) => {}
        }
        if enforced && record.standing.stage(now()) != Stage::Enforce {
            self.unchecked
                .push(format!("{name}: {}", status::state(&record, now())));
        }
        if enforced != store.is_marked_enforced() {
            self.problems.push(format!(
                "{name}'s marker and record disagree. Run `ksd-admin enforce` or `monitor` again."
            ));
        }
        match store
            .load::<Codes>()?
            .map(|codes| codes.recovery_codes_left())
        {
            None if enforced => self.problems.push(format!(
                "{name} is enforced without codes. Run `ksd-admin codes {name}`."
            )),
            Some(left @ ..=FEW_RECOVERY_CODES) => {
                self.warnings.push(format!(
                    "{name}'s recovery codes are down to {left}. Run `ksd-admin codes {name}`."
                ));
            }
            _ => {}
        }
        if record.has_profile {
            store.require::<Sealed>()?;
        }
        Ok(())
    }

    fn list_other_ways_in(&mut self, machine: &Machine, config: &Config, services: &[Service]) {
        let mut by_module = BTreeMap::<&str, Vec<&str>>::new();
        for service in services {
            if let Fate::Exempt | Fate::Unwired = service.fate {
                self.unchecked
                    .push(format!("{}: {}", service.name, service.fate.meaning()));
            }
            for module in &service.analysis.other_means {
                by_module.entry(module).or_default().push(&service.name);
            }
        }
        let without_password = by_module.iter().map(|(module, names)| {
            format!("{}: without a password, by {module}", names.join(", "))
        });
        self.unchecked.extend(without_password);
        self.unchecked.extend(
            config
                .exempt
                .groups
                .iter()
                .map(|group| format!("members of the exempt group {group}")),
        );
        self.unchecked.extend(
            config
                .exempt
                .remote_sessions
                .then(|| "a user's own password in their remote session".into()),
        );
        let root = machine.places.root();
        let included = std::fs::read_dir(root.join("etc/sudoers.d"))
            .into_iter()
            .flatten()
            .flatten();
        for path in included
            .map(|entry| entry.path())
            .chain([root.join("etc/sudoers")])
        {
            self.unchecked.extend(
                waives_password(&path)
                    .then(|| format!("sudo without a password, by {}", path.display())),
            );
        }
        let always = [
            "ssh keys",
            "sudo, while it remembers a password",
            "the rescue shell, and booting from another disk",
        ];
        self.unchecked.extend(always.map(String::from));
    }

    fn check_sshd(&mut self, config: &Config, enforces: bool) {
        let settings = Command::new("/usr/sbin/sshd")
            .arg("-T")
            .output()
            .ok()
            .filter(|o| o.status.success());
        let Some(settings) =
            settings.map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
        else {
            return self.warnings.push(
                "sshd's settings could not be read with `sshd -T`; it may not be running.".into(),
            );
        };
        let is_on = |name: &str| settings.lines().any(|line| line == format!("{name} yes"));
        let (passwords, prompts) = (
            is_on("passwordauthentication"),
            is_on("kbdinteractiveauthentication"),
        );
        if passwords && !is_on("usepam") {
            self.problems
                .push("sshd checks passwords without PAM. Set `UsePAM yes`.".into());
        } else if (passwords || prompts)
            && config.exempt.remote_sessions
            && config.exempts_service("sshd")
        {
            self.problems.push("With sshd and remote sessions both exempt, `ssh localhost` gets round every check. Let sshd take only keys.".into());
        } else if passwords && !prompts && enforces && !config.exempts_service("sshd") {
            self.warnings.push("sshd cannot ask for a code, so enforced users need keys, or \"PASSWORD ksd:CODE\". `KbdInteractiveAuthentication yes` lets it.".into());
        }
    }
}

fn waives_password(sudoers: &Path) -> bool {
    let text = std::fs::read_to_string(sudoers).unwrap_or_default();
    let mut rules = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    rules.any(|rule| rule.contains("NOPASSWD") || rule.contains("!authenticate"))
}
