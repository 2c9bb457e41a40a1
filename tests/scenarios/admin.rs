//! ksd-admin, as an administrator and an owner use it.

use std::io::Read;

use rig::Shown::*;
use rig::{Guest, Hand, Script, eventually, sh, sh_status};

#[test]
fn enrolment_asks_again_for_a_mistyped_password_and_warns_of_a_short_one() {
    let guest = Guest::fresh();
    let mut owner = guest.user("owner", "short1");
    let mut console = guest.as_root("ksd-admin enroll owner");
    console
        .awaits("[..........] 1/10")
        .enters("wrong")
        .awaits("mistyped");
    for number in 1..=10 {
        console.awaits(&format!("] {number}/10"));
        if number == 5 {
            console
                .enters("short2")
                .awaits("mistyped")
                .awaits("[####......] 5/10");
        }
        console.plays(owner.hand.typing());
    }
    assert_eq!(console.status(), 0);
    assert!(console.text().contains("fewer than eight characters"));
    assert_eq!((owner.state(), owner.typings_learnt()), ("learning", 10));
    assert_eq!(sh_status("ksd-admin enforce owner").0, 4);
}

#[test]
fn try_tells_its_typist_from_a_friend_and_changes_nothing() {
    let guest = Guest::fresh();
    let [mut typist, mut friend] = [1, 2].map(|seed| Hand::simulated(seed, "purple elephant"));
    let mut console = guest.as_root("ksd-admin try");
    for number in 1..=10 {
        console
            .awaits(&format!("] {number}/10"))
            .plays(typist.typing());
    }
    console
        .awaits("ends the trial")
        .plays(typist.typing())
        .awaits("Recognised (score");
    console
        .plays(friend.typing())
        .awaits("Refused (score")
        .enters("");
    assert_eq!(console.status(), 0);
    assert_eq!(sh_status("ls -d /var/lib/ksd || ls -d /run/ksd").0, 2);
    assert_eq!(guest.syslog.count("user="), 0);
}

#[test]
fn a_fleet_enrols_by_group_says_so_once_and_enforces_those_who_are_ready() {
    let guest = Guest::fresh();
    let (mut owner, exempt) = (guest.owner(), guest.user("kiosk", "secret"));
    guest.configure("[fleet]\nenroll-groups = [\"sudo\"]\nenforce-groups = [\"sudo\"]\n[exempt]\ngroups = [\"kiosk\"]\n");
    assert_eq!(guest.sudo(&exempt).gives("secret"), In);
    assert_eq!(sh_status("ksd-admin status kiosk").0, 3);
    let mut times_told = 0;
    for login in 1..=26 {
        let mut sudo = guest.sudo(&owner);
        assert_eq!(sudo.types(&mut owner.hand), In);
        times_told += sudo.text().matches("now learns the rhythm").count();
        guest.days_pass(i64::from(login % 8 == 0));
    }
    assert_eq!((times_told, owner.state()), (1, "monitor"));

    owner.takes_codes(&mut guest.as_root("ksd-admin codes owner"));
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
    assert_eq!(guest.sudo(&owner).types(&mut owner.impostor()), Retype);
    guest.admin("monitor owner");
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
    assert_eq!(owner.state(), "monitor");
}

#[test]
fn a_pause_lets_an_injured_hand_in_learns_nothing_and_ends_by_itself() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    let mut injured = owner.impostor();
    guest.admin("pause owner --for 7d");
    assert!((0..3).all(|_| guest.sudo(&owner).types(&mut injured) == In));
    guest.syslog.lacks("alert=");
    guest.days_pass(7);
    assert_eq!(guest.sudo(&owner).keeps_typing(&mut injured), (Code, 5));
    assert_eq!(
        [
            &guest.admin("unlock owner")["changed"],
            &guest.admin("unlock owner")["changed"]
        ],
        [true, false]
    );
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
    assert_eq!(owner.typings_learnt(), 31);
    guest.days_pass(-3);
    assert_eq!(owner.state(), "enforce");
}

#[test]
fn a_rhythm_that_has_changed_for_good_can_be_adopted() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().monitored();
    let mut changed = owner.impostor();
    assert_eq!(sh_status("ksd-admin relearn owner --adopt").0, 4);
    assert!((0..6).all(|_| guest.sudo(&owner).types(&mut changed) == In));
    // Enforcing calls a pending adoption off.
    guest.admin("relearn owner --adopt");
    sh("rm /var/lib/ksd/users/1000/codes");
    owner.agrees_to_enforcement(&guest, "");
    assert!(!guest.sudo_from_pipe(&owner, &[&owner.password]).0);
    guest.admin("monitor owner");

    guest.admin("relearn owner --adopt");
    assert_eq!(guest.sudo(&owner).types(&mut changed), In);
    assert_eq!(
        (guest.syslog.count("reason=match"), owner.typings_learnt()),
        (1, 7)
    );
}

#[test]
fn a_tuned_threshold_takes_effect_at_the_next_login() {
    let guest = Guest::fresh();
    let owner = guest.owner().monitored();
    guest.admin("tune owner --preset strict");
    let strict = ksd_rhythm::evidence::Preset::Strict.threshold();
    let balanced = ksd_rhythm::evidence::Preset::Balanced.threshold();
    let profile = owner.profile();
    // A typing that falls between the two: the owner's, with more and more of an impostor's in it.
    let (mut own, mut other) = (owner.hand.clone(), owner.impostor());
    let mut blends = (0..2000).map(|n| {
        own.typing()
            .split_at(4 + n % 12)
            .0
            .then_after(100, other.typing().split_at(4 + n % 12).1)
    });
    let score = |script: &Script| {
        let sample = rig::recording_of(script)
            .sample(owner.password.as_bytes(), &mut profile.spellings.clone());
        profile.score(&sample?)
    };
    let doubtful = blends
        .find(|s| score(s).is_some_and(|s| s > balanced + 0.3 && s < strict - 0.3))
        .unwrap();
    sh("cp -a /var/lib/ksd/users/1000/profile /rig");
    guest.sudo(&owner).answers(doubtful.clone());
    // A near miss is learnt, and would be a replay the second time.
    sh("cp -a /rig/profile /var/lib/ksd/users/1000");
    guest.admin("tune owner --reset");
    guest.sudo(&owner).answers(doubtful);
    assert_eq!(
        (
            guest.syslog.count("reason=mismatch"),
            guest.syslog.count("reason=match")
        ),
        (1, 1)
    );
}

#[test]
fn an_exported_profile_knows_its_owner_on_a_second_machine() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    guest.admin("export owner /rig/owner.ksd");
    guest.admin("remove owner");
    sh("usermod -u 1234 owner");
    guest.admin("import owner /rig/owner.ksd");
    let status = guest.admin("status owner");
    assert_eq!(
        (&status["state"], &status["recovery_codes"]),
        (&"monitor".into(), &serde_json::Value::Null)
    );
    owner.agrees_to_enforcement(&guest, "");
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
    assert_eq!(guest.sudo(&owner).types(&mut owner.impostor()), Retype);
}

#[test]
fn enforce_asks_about_a_locker_that_would_strand_the_owner() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().monitored();
    sh("echo '@include common-auth' >/etc/pam.d/swaylock");
    // su runs as a locker does once it has lost its privilege: as the user, under that service.
    sh("install /usr/bin/su /rig/locker");
    let unlocks = |owner: &rig::User| {
        let mut locker = guest.as_user(owner, "/rig/locker owner -c true");
        locker.gives(&owner.password);
        !locker.text().contains("cannot check your typing")
    };
    assert!(unlocks(&owner));
    let mut enforce = guest.as_root("ksd-admin enforce owner");
    enforce
        .awaits("password:")
        .enters(&owner.password)
        .awaits("Exempt swaylock")
        .enters("y");
    enforce
        .awaits("Enforce owner?")
        .enters("y")
        .awaits("one of your codes")
        .enters(&owner.recovery_code());
    assert_eq!(enforce.status(), 0);
    drop(enforce);
    assert!(sh("cat /etc/ksd/config.toml").contains("services = [\"swaylock\"]"));
    assert!(!unlocks(&owner));
    guest
        .syslog
        .has("outcome=refuse reason=unprivileged-caller");
    guest.configure("[exempt]\nservices = [\"su\"]\n");
    assert!(unlocks(&owner));
    guest.configure("[exempt]\nservice = [\"su\"]\n");
    assert!(!unlocks(&owner));
    guest.syslog.has("line 2: unknown field");
}

#[test]
fn the_daily_review_erases_an_idle_profile_but_not_its_enforcement() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    // First a boot with a wrong clock, then the real time passes.
    for days in [900, -900, 179, 2] {
        guest.days_pass(days);
        sh("systemctl reset-failed; systemctl start ksd-review");
        assert_eq!(owner.typings_learnt(), 30);
    }
    guest.days_pass(1);
    sh("systemctl start ksd-review");
    guest.syslog.has("user=owner change=profile-expired");
    assert_eq!(sh("ls /var/lib/ksd/users/1000"), "codes\nstanding\n");
    let mut sudo = guest.sudo(&owner);
    assert_eq!(sudo.types(&mut owner.hand), Code);
    assert_eq!(sudo.gives(&owner.phone_code()), In);

    assert!(sh("ksd-admin doctor").contains("owner: monitor, until the new profile is mature"));
    for (days, alerts) in [(0, 0), (13, 0), (1, 1), (1, 1)] {
        guest.days_pass(days);
        guest.admin("alerts --emit");
        assert_eq!(guest.syslog.count("alert=still-relearning"), alerts);
    }
}

#[test]
fn the_rsyslog_recipe_sends_alerts_and_nothing_else_to_a_collector() {
    let guest = Guest::fresh();
    let owner = guest.owner().monitored();
    let collector = std::net::TcpListener::bind("127.0.0.1:514").unwrap();
    let recipe = "/etc/rsyslog.d/40-ksd-forward.conf";
    sh(&format!(
        "sed s/collector.example.org/127.0.0.1/ /usr/share/doc/ksd/examples/40-ksd-forward.conf >{recipe}"
    ));
    sh(&format!("systemctl restart rsyslog; rm {recipe}"));
    let mut impostor = owner.impostor();
    (0..3).for_each(|_| assert_eq!(guest.sudo(&owner).types(&mut impostor), In));
    let store = owner.store();
    let mut record = owner.record();
    record
        .standing
        .alerts
        .raise(ksd_rhythm::alert::Cause::Drift, ksd_auth::now());
    store.lock().unwrap().save(&record).unwrap();
    assert_eq!(guest.admin("alerts --emit")["changed"], true);
    assert_eq!(guest.admin("alerts --emit")["changed"], false);
    guest.syslog.has("alert=drift");

    collector.set_nonblocking(true).unwrap();
    let (mut connection, _) = eventually(|| collector.accept().ok()).expect("rsyslog connects");
    sh("sleep 1; systemctl restart rsyslog");
    let mut received = String::new();
    connection.read_to_string(&mut received).unwrap();
    // 81 is authpriv.alert, and 84 authpriv.warning.
    let has = |priority, text| {
        received
            .lines()
            .any(|line| line.starts_with(priority) && line.contains(text))
    };
    assert!(
        has("<81>", "alert=another-typist user=owner") && has("<84>", "alert=drift user=owner"),
        "{received}"
    );
    assert!(
        received.lines().all(|line| line.contains(" alert=")),
        "{received}"
    );
    let journal =
        sh("journalctl -q --facility=authpriv --priority=warning --grep='alert=[a-z-]+ user='");
    assert!(journal.contains("alert=another-typist") && journal.contains("alert=drift"));
}
