//! The throw-away machine, set back to the same state for each scenario.

use std::cell::{RefCell, RefMut};
use std::fs;
use std::path::Path;
use std::sync::Once;

use crate::{Console, Keyboard, PASSWORD, Shown, Syslog, User, sh, sh_status};

pub(crate) const KEYBOARD_NAME: &str = "Laptop keyboard";

/// What scenarios may change, and is put back before each.
const RESTORED: &str = "etc/pam.d etc/ksd etc/sudoers.d etc/passwd etc/shadow etc/group etc/gshadow \
                        etc/nsswitch.conf var/lib/pam";

pub struct Guest {
    keyboard: RefCell<Option<Keyboard>>,
    pub syslog: Syslog,
}

impl Guest {
    /// With the module enabled and required, as on a machine where somebody is enforced.
    pub fn fresh() -> Self {
        static SET_UP: Once = Once::new();
        let guest = Self::untouched();
        SET_UP.call_once(|| {
            sh("printf '[fleet]\\nenforce-groups = [\"sudo\"]' >/etc/ksd/config.toml; ksd-admin enable");
            sh(&format!("rm /etc/ksd/config.toml; tar -C / -cf /rig/clean.tar {RESTORED}"));
        });
        sh_status("chown root /dev/tty[89]; umount /var/lib/ksd");
        sh(&format!(
            "cd / && rm -rf {RESTORED} var/lib/ksd run/ksd run/faillock/* && tar -xf /rig/clean.tar"
        ));
        guest
    }

    /// As it booted.
    pub fn untouched() -> Self {
        static SET_UP: Once = Once::new();
        let is_guest = Path::new("/rig/job").exists() && sh("cat /etc/hostname") == "guest\n";
        assert!(
            is_guest,
            "this changes accounts and PAM stacks, so it runs only in the guest: use `make test`"
        );
        SET_UP.call_once(|| drop(sh("systemctl is-system-running --wait || true")));
        // Replays stay exact only if nothing can hold this thread up. Its children run as usual.
        sh(&format!(
            "chrt --reset-on-fork --fifo -p 10 {}",
            nix::unistd::gettid()
        ));
        Self {
            keyboard: RefCell::new(Some(Keyboard::plug_in(KEYBOARD_NAME))),
            syslog: Syslog::from_now(),
        }
    }

    /// The usual account: `owner`, who may use sudo.
    pub fn owner(&self) -> User {
        self.user("owner", PASSWORD)
    }

    pub fn user(&self, name: &str, password: &str) -> User {
        sh(&format!("useradd -M -d / -s /bin/sh -G sudo {name}"));
        self.set_password(name, password);
        User::new(name, password)
    }

    /// Behind PAM's back, and with a hash that is quick under emulation.
    pub fn set_password(&self, name: &str, password: &str) {
        fs::write("/rig/password", format!("{name}:{password}\n")).unwrap();
        sh("chpasswd -c SHA512 -s 1000 </rig/password");
    }

    pub fn configure(&self, text: &str) {
        fs::write("/etc/ksd/config.toml", text).unwrap();
    }

    /// Changes the auth stack that every service includes.
    pub fn edit_stack(&self, edit: impl FnOnce(String) -> String) {
        let path = "/etc/pam.d/common-auth";
        fs::write(path, edit(fs::read_to_string(path).unwrap())).unwrap();
    }

    /// As GNOME and KDE do, of the session in front.
    pub fn tell_logind_locked(&self, is_locked: bool) {
        const LOGIND: &str = "org.freedesktop.login1";
        sh(&format!(
            "session=$(loginctl show-seat seat0 -P ActiveSession)
            path=$(busctl call {LOGIND} /org/freedesktop/login1 {LOGIND}.Manager GetSession s $session | cut -d'\"' -f2)
            busctl call {LOGIND} $path {LOGIND}.Session SetLockedHint b {is_locked}; sleep 1"
        ));
    }

    pub fn days_pass(&self, days: i64) {
        sh(&format!("date -s '{days} days'"));
    }

    pub fn keyboard(&self) -> RefMut<'_, Keyboard> {
        RefMut::map(self.keyboard.borrow_mut(), |keyboard| {
            keyboard.as_mut().expect("a keyboard is plugged in")
        })
    }

    /// Gives back the one that was in use, which stays plugged in until it is dropped.
    pub fn type_on(&self, keyboard: Option<Keyboard>) -> Option<Keyboard> {
        self.keyboard.replace(keyboard)
    }

    /// On tty1, up to the password prompt.
    pub fn login(&self, user: &User) -> Console<'_> {
        let mut console = Console::login(self);
        console.enters(&user.name);
        console
    }

    /// Logs a user who is not yet enrolled in on tty1, so that logind gives them the seat.
    pub fn seat(&self, user: &User) -> Console<'_> {
        let mut console = self.login(user);
        assert_eq!(console.gives(&user.password), Shown::In);
        console
    }

    pub fn sudo(&self, user: &User) -> Console<'_> {
        self.as_user(user, "sudo -k true")
    }

    pub fn as_user(&self, user: &User, command: &str) -> Console<'_> {
        self.as_root(&user.running(command))
    }

    pub fn as_root(&self, command: &str) -> Console<'_> {
        self.on_console(8, command)
    }

    /// From 8 up.
    pub fn on_console(&self, number: u8, command: &str) -> Console<'_> {
        Console::running(self, number, command)
    }

    /// Feeds lines to `sudo -S`. Says whether it passed, and what it printed.
    pub fn sudo_from_pipe(&self, user: &User, lines: &[&str]) -> (bool, String) {
        fs::write("/rig/lines", lines.join("\n") + "\n").unwrap();
        let (status, output) = sh_status(&format!(
            "cat /rig/lines | ({})",
            user.running("sudo -kS true")
        ));
        (status == 0, output)
    }

    #[track_caller]
    pub fn admin(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&sh(&format!("ksd-admin --json {arguments}"))).unwrap()
    }
}

impl User {
    /// A shell command that gives this user the console in front, and runs `command` as them.
    pub fn running(&self, command: &str) -> String {
        let (name, command) = (&self.name, command.replace('\'', "'\\''"));
        format!(
            "read -r front </sys/class/tty/tty0/active; chown {name} /dev/$front; exec setpriv --reuid {name} --regid $(id -g {name}) --init-groups sh -c '{command}'"
        )
    }
}
