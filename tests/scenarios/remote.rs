//! The real sshd, on the guest's loopback.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use rig::Shown::*;
use rig::{Guest, User, sh, sh_status};

const SSH: &str = "ssh -F none -i /rig/key -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR";

fn start_sshd(settings: &str) {
    let settings =
        format!("AuthorizedKeysFile /etc/ssh/keys\nKexAlgorithms curve25519-sha256\n{settings}\n");
    std::fs::write("/etc/ssh/sshd_config.d/rig.conf", settings).unwrap();
    sh(
        "[ -e /rig/key ] || ssh-keygen -q -t ed25519 -N '' -f /rig/key; cp /rig/key.pub /etc/ssh/keys; systemctl restart ssh",
    );
}

/// sudo inside a session that was opened by key, waiting at its prompt.
fn sudo_over_ssh(command: &str) -> Child {
    let mut ssh = Command::new("sh");
    ssh.args(["-c", &format!("exec {SSH} owner@127.0.0.1 '{command}'")]);
    let mut child = ssh
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    child
        .stderr
        .as_mut()
        .unwrap()
        .read_exact(&mut [0; 5])
        .unwrap();
    child
}

fn passes_with(mut sudo: Child, lines: &[&str]) -> bool {
    writeln!(sudo.stdin.take().unwrap(), "{}", lines.join("\n")).unwrap();
    sudo.wait().unwrap().success()
}

fn by_password(guest: &Guest, owner: &User) -> String {
    guest.syslog.lacks("service=sshd");
    format!(
        "{SSH} -o PubkeyAuthentication=no -o NumberOfPasswordPrompts=1 {}@127.0.0.1 true",
        owner.name
    )
}

#[test]
fn keys_are_never_affected_and_sudo_inside_takes_a_code_unless_remote_sessions_are_exempt() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    start_sshd("");
    sh(&format!("{SSH} owner@127.0.0.1 true"));
    guest.syslog.lacks("user=owner");

    let (password, code) = (owner.password.clone(), owner.recovery_code());
    assert!(!passes_with(sudo_over_ssh("sudo -kS true"), &[&password]));
    guest.syslog.has("outcome=code reason=not-seen");
    assert!(passes_with(
        sudo_over_ssh("sudo -kS true"),
        &[&password, &code]
    ));

    guest.configure("[exempt]\nremote-sessions = true\n");
    assert!(passes_with(sudo_over_ssh("sudo -kS true"), &[&password]));
    guest.syslog.has("reason=exempt-remote");
    guest.user("other", "secret");
    let (status, output) = sh_status(&format!(
        "echo '{password}' | {SSH} other@127.0.0.1 su owner -c true"
    ));
    assert!(status != 0 && output.contains("Code:"), "{output}");
    let feigned = "SSH_CONNECTION='10.0.0.1 1 10.0.0.2 22' SSH_TTY=/dev/pts/0 sudo -k true";
    assert_eq!(
        guest.as_user(&owner, feigned).types(&mut owner.impostor()),
        Retype
    );
}

#[test]
fn a_password_over_ssh_takes_a_code_even_when_typed_in_rhythm_at_the_console() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    start_sshd("KbdInteractiveAuthentication yes\nPasswordAuthentication no");
    let mut ssh = guest.as_root(&by_password(&guest, &owner));
    assert_eq!(ssh.types(&mut owner.hand), Code);
    assert_eq!(ssh.gives(&owner.phone_code()), In);
    assert_eq!(owner.typings_learnt(), 30);
}

#[test]
fn where_sshd_cannot_ask_for_a_code_the_password_fails_unless_one_follows_it_or_sshd_is_exempt() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    start_sshd("KbdInteractiveAuthentication no\nPasswordAuthentication yes");
    let ssh = by_password(&guest, &owner);
    assert_eq!(guest.as_root(&ssh).types(&mut owner.hand), Refused);
    assert!(
        sh_status("ksd-admin doctor")
            .1
            .contains("sshd cannot ask for a code")
    );
    let with_code = format!("{} ksd:{}", rig::PASSWORD, owner.recovery_code());
    assert_eq!(guest.as_root(&ssh).gives(&with_code), In);
    guest.configure("[exempt]\nservices = [\"sshd\"]\n");
    assert_eq!(guest.as_root(&ssh).types(&mut owner.impostor()), In);
    assert_eq!(owner.strikes(), 0);
}

#[test]
fn what_someone_types_at_the_console_is_never_used_for_a_remote_prompt() {
    let guest = Guest::fresh();
    let mut owner = guest.owner().enforced();
    start_sshd("");
    let mut console = guest.as_root("cat >/dev/null");
    let mut same_shape = rig::Hand::simulated(3, "Pollyph fomay 17");
    // Under sshd no keyboard is opened, so even the owner's own typing of the password is no help.
    // A sudo that has shed its ancestors listens only if the seat is its own user's, and then
    // other keys do not fit.
    let orphaned = "exec 3<&0; setsid -f sh -c \"sleep 1; sudo -kS true <&3\"; sleep 30; false";
    for (command, at_console, hand, opens_keyboards) in [
        ("sudo -kS true", "owner", &mut owner.hand.clone(), false),
        (orphaned, "root", &mut owner.hand.clone(), false),
        (orphaned, "owner", &mut same_shape, true),
    ] {
        sh(&format!("chown {at_console} /dev/tty8"));
        let sudo = sudo_over_ssh(command);
        assert_eq!(
            sh("ls -l /proc/$(pgrep -x sudo)/fd").contains("/dev/input"),
            opens_keyboards
        );
        console.plays(hand.typing());
        assert!(!passes_with(sudo, &[&owner.password]));
    }
    assert_eq!(guest.syslog.count("reason=not-seen"), 3);
    guest.syslog.lacks("outcome=pass");
    assert_eq!(
        (
            owner.strikes(),
            owner.typings_learnt(),
            owner.record().candidates
        ),
        (0, 30, 0)
    );
    assert_eq!(owner.profile().spellings.known().len(), 1);
    drop(console);
    assert_eq!(guest.sudo(&owner).types(&mut owner.hand), In);
}
