//! ksd-admin's results, exit statuses and messages.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixDatagram;

use ksd_auth::record::Record;
use ksd_rhythm::Keyboard;
use ksd_rhythm::alert::Cause;
use rig::{Hand, PASSWORD, Sandbox, typed_try};

fn enrolled(enforced: bool) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.enrol(enforced);
    sandbox
}

fn edit_record(sandbox: &Sandbox, edit: impl FnOnce(&mut Record)) {
    let mut record = sandbox.record();
    edit(&mut record);
    sandbox.store().lock().unwrap().save(&record).unwrap();
}

#[test]
fn each_command_changes_something_once_and_says_so() {
    let sandbox = enrolled(true);
    typed_try(
        &sandbox.places(),
        PASSWORD,
        &Hand::simulated(2, PASSWORD).typing(),
    );
    sandbox.admin_json("pause nobody --for 2d");
    for command in [
        "pause nobody --end",
        "unlock nobody",
        "tune nobody --impostors 2%",
        "tune nobody --reset",
        "export nobody profile.ksd",
        "monitor nobody",
        "relearn nobody",
        "remove nobody",
        "enroll nobody --passive",
        "import nobody profile.ksd",
    ] {
        let changed = [(); 2].map(|()| sandbox.admin_json(command)["changed"].as_bool());
        assert_eq!(changed, [Some(true), Some(false)], "{command}");
    }
}

#[test]
fn errors_have_their_own_status_and_say_what_to_do() {
    let sandbox = enrolled(false);
    sandbox.write("notes.txt", "Not a ksd file, and not to be lost.");
    for (command, status, text) in [
        ("status no-such-user", 3, "there is no user named"),
        ("status root", 3, "run `ksd-admin enroll root`"),
        ("pause nobody --for soon", 2, "like 12h, 7d or 2w"),
        ("tune nobody --impostors 0.05", 2, "such as 2%"),
        ("tune nobody --impostors 90%", 4, "choose one from"),
        ("relearn nobody --adopt", 4, "without --adopt"),
        ("enforce nobody", 4, "ksd-admin enable"),
        ("import nobody notes.txt", 1, "not this kind of ksd file"),
        ("import nobody /dev/zero", 1, "larger than the limit"),
        ("export nobody notes.txt", 1, "choose another name"),
        ("report nobody -o notes.txt", 1, "choose another name"),
        ("doctor", 5, "is in no PAM stack"),
    ] {
        let (actual, output) = sandbox.admin(command);
        assert!(
            actual == status && output.contains(text),
            "{command}: {actual}, {output}"
        );
    }
    assert!(
        std::fs::read_to_string(sandbox.root().join("notes.txt"))
            .unwrap()
            .ends_with("lost.")
    );
}

#[test]
fn a_broken_config_does_not_block_the_commands_that_let_an_owner_back_in() {
    let sandbox = enrolled(true);
    sandbox.write("etc/ksd/config.toml", "preset = ");
    assert!(!sandbox.authenticates(&[PASSWORD]));
    for command in ["unlock nobody", "pause nobody --for 1h", "monitor nobody"] {
        sandbox.admin_json(command);
    }
    assert!(sandbox.authenticates(&[PASSWORD]));
}

#[test]
fn tune_counts_the_retypes_that_this_users_scores_would_have_cost() {
    let sandbox = enrolled(false);
    let strict = ksd_rhythm::evidence::Preset::Strict.threshold();
    edit_record(&sandbox, |record| {
        record.standing.scores.truncate(20);
        for (index, scored) in record.standing.scores.iter_mut().enumerate() {
            scored.score = if index < 5 { strict - 0.25 } else { 99.0 };
        }
    });
    let table = sandbox.admin_json("tune nobody");
    let row = |preset| {
        table["thresholds"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["preset"] == preset)
            .unwrap()
    };
    assert_eq!(
        [&row("balanced")["retypes"], &row("strict")["retypes"]],
        [0.0, 0.25]
    );
    sandbox.admin_json("tune nobody --retypes 10%");
    let chosen = sandbox.record().standing.threshold.unwrap();
    assert!((strict - 0.4..=strict - 0.25).contains(&chosen), "{chosen}");
}

#[test]
fn a_keyboards_name_stays_text_in_the_terminal_and_the_report() {
    let sandbox = enrolled(false);
    let name = "<script>alert(1)</script>\x1b[2J\nState  enforce".into();
    edit_record(&sandbox, |record| {
        record.keyboards.push((
            Keyboard {
                name,
                ..Keyboard::default()
            },
            1,
        ))
    });
    let (_, status) = sandbox.admin("status nobody");
    assert!(
        !status.contains('\x1b') && !status.contains("\nState  enforce"),
        "{status}"
    );
    sandbox.admin_json("report nobody");
    let path = sandbox.root().join("ksd-report.html");
    let page = std::fs::read_to_string(&path).unwrap();
    assert!(
        page.contains("&lt;script&gt;")
            && !page.contains("<script")
            && !page.contains("src=")
            && !page.contains("href=")
    );
    assert_eq!(
        page.matches("<circle").count() + page.matches("class=\"bad\"").count(),
        29
    );
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn an_alert_that_syslog_did_not_take_is_sent_the_next_day() {
    let sandbox = enrolled(false);
    edit_record(&sandbox, |record| {
        record
            .standing
            .alerts
            .raise(Cause::UpdateBeyondNorm, ksd_auth::now())
    });
    assert_eq!(sandbox.admin("alerts --emit").0, 1);
    std::fs::create_dir(sandbox.root().join("dev")).unwrap();
    let syslog = UnixDatagram::bind(sandbox.root().join("dev/log")).unwrap();
    assert_eq!(
        [(); 2].map(|()| sandbox.admin_json("alerts --emit")["sent"].clone()),
        [1, 0]
    );
    let mut line = [0; 512];
    let length = syslog.recv(&mut line).unwrap();
    let line = String::from_utf8_lossy(&line[..length]);
    assert!(
        line.starts_with("<84>") && line.ends_with("alert=update-beyond-norm user=nobody count=1"),
        "{line}"
    );
}

#[test]
fn doctor_finds_programs_that_would_strand_an_owner_even_without_a_stack_of_their_own() {
    let sandbox = enrolled(true);
    for service in ["other", "polkit-1", "cups"] {
        sandbox.write(&format!("etc/pam.d/{service}"), "@include common-auth\n");
    }
    sandbox.write("etc/pam.d/sudo", "auth required pam_unix.so\n");
    let stack = "auth optional pam_ksd.so capture\nauth requisite pam_unix.so\nauth required pam_ksd.so verify\n";
    sandbox.write("etc/pam.d/common-auth", stack);
    let states = || {
        let report: serde_json::Value =
            serde_json::from_str(&sandbox.admin("doctor --json").1).unwrap();
        let services = report["services"].as_array().unwrap();
        ["kde", "polkit-1", "cups", "sudo"].map(|name| {
            let service = services.iter().find(|service| service["service"] == name);
            service.map_or("absent".into(), |service| {
                service["state"].as_str().unwrap().to_owned()
            })
        })
    };
    assert_eq!(states(), ["absent", "checked", "unknown", "unsound"]);
    sandbox.write("usr/lib/x86_64-linux-gnu/libexec/kscreenlocker_greet", "");
    sandbox.write("usr/lib/systemd/system/polkit-agent-helper.socket", "");
    assert_eq!(states()[..2], ["refused", "refused"]);
}

#[test]
fn disable_does_not_take_a_stack_that_it_cannot_parse_for_one_without_the_module() {
    let sandbox = Sandbox::new();
    sandbox.write(
        &format!("etc/pam.d/{}", rig::SERVICE),
        "# pam_ksd.so was here\n",
    );
    assert_eq!(sandbox.admin_json("disable")["changed"], false);
    sandbox.write(
        "etc/pam.d/org.example.login",
        "auth requird pam_unix.so\nauth required pam_ksd.so verify\n",
    );
    assert_eq!(sandbox.admin("disable").0, 4);
}
