//! Which sessions logind knows to be waiting for a password.

use std::convert::Infallible;
use std::time::Duration;

use dbus::blocking::Connection;
use dbus::blocking::stdintf::org_freedesktop_dbus::Properties;
use dbus::{Error, Path};
use ksd_auth::{Caller, Places, Scope};

const LOGIND: &str = "org.freedesktop.login1";
const MANAGER: &str = "org.freedesktop.login1.Manager";
const SESSION: &str = "org.freedesktop.login1.Session";
const PATIENCE: Duration = Duration::from_secs(25);

/// A user can set their own hint as fast as the bus will carry it.
const REST: Duration = Duration::from_millis(50);

/// A session's name, its user's number and name, its seat, and its object.
type Listed = (String, u32, String, String, Path<'static>);

/// Reports them now, and after everything that logind announces.
pub fn follow(places: &Places, report: impl Fn(Vec<String>)) -> Result<Infallible, Error> {
    let bus = Connection::new_system()?;
    bus.add_match_no_cb(&format!("type='signal',sender='{LOGIND}'"))?;
    loop {
        while bus.channel().pop_message().is_some() {}
        report(awaiting_password(&bus, places)?);
        std::thread::sleep(REST);
        while bus
            .channel()
            .blocking_pop_message(Duration::from_hours(1))?
            .is_none()
        {}
    }
}

fn awaiting_password(bus: &Connection, places: &Places) -> Result<Vec<String>, Error> {
    let manager = bus.with_proxy(LOGIND, "/org/freedesktop/login1", PATIENCE);
    let (sessions,): (Vec<Listed>,) = manager.method_call(MANAGER, "ListSessions", ())?;
    let awaits = |(id, _uid, user, seat, path): Listed| {
        let session = bus.with_proxy(LOGIND, path, PATIENCE);
        // A session that has ended meanwhile is neither.
        let is_greeter = || {
            session
                .get(SESSION, "Class")
                .is_ok_and(|c: String| c == "greeter")
        };
        let is_locked = || session.get(SESSION, "LockedHint").unwrap_or(false);
        (!seat.is_empty() && (is_greeter() || is_locked() && is_enrolled(user, places)))
            .then_some(id)
    };
    Ok(sessions.into_iter().filter_map(awaits).collect())
}

pub fn is_enrolled(user: String, places: &Places) -> bool {
    let caller = Caller {
        user,
        ..Caller::default()
    };
    matches!(Scope::of(&caller, places), Scope::Inside(_))
}
