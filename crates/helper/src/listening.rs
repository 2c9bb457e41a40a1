//! Which seats are listened to, and why. Where there is no reason, no device is open.

use std::collections::HashMap;
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use ksd_auth::helper::Typist;
use ksd_capture::{BEAT, Seat, Vigil, keyboards_of};
use ksd_rhythm::{Micros, Recording};

use crate::clock::since_boot;

/// Often enough for the unit's watchdog.
const IDLE_BEAT: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Listening {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Sessions that logind calls locked, or greeters.
    locked: Vec<String>,
    reasons: HashMap<u64, Reason>,
    next_reason: u64,
    /// Each for a seat with one session in front, so that a switch drops its events.
    vigils: Vec<(Seat, Vigil)>,
}

struct Reason {
    typist: Typist,
    until: Option<Duration>,
    /// Its connection is over, but the host's field is still there.
    is_lingering: bool,
}

/// A reason to listen, until it is dropped or its time is up.
pub struct Lease<'a> {
    listening: &'a Listening,
    id: u64,
}

impl Listening {
    /// The keyboards are open when this returns, if the typist is an account with a seat.
    pub fn lease(&self, typist: &Typist, cap: Option<Duration>) -> Lease<'_> {
        let id = self.change(|state| state.add(typist, cap, false));
        Lease {
            listening: self,
            id,
        }
    }

    pub fn linger(&self, typist: &Typist, time: Duration) {
        self.change(|state| state.add(typist, Some(time), true));
    }

    pub fn stop_lingering(&self, typist: &Typist) {
        self.change(|state| {
            state
                .reasons
                .retain(|_, r| !r.is_lingering || r.typist != *typist)
        });
    }

    pub fn set_locked(&self, sessions: Vec<String>) {
        self.change(|state| state.locked = sessions);
    }

    /// Whether logind says that the typist's seat shows a greeter or a locked screen.
    pub fn is_locked(&self, typist: &Typist) -> bool {
        seat_of(typist).is_some_and(|seat| self.lock().is_locked(&seat))
    }

    /// It has no events if the typist's seat was not listened to. `None` if they have no seat.
    pub fn take(&self, typist: &Typist, given: Micros) -> Option<Recording> {
        self.change(|state| {
            state.follow_seats();
            let mut vigils = state.vigils.iter_mut();
            if let Some((_, vigil)) = vigils.find(|(seat, _)| is_at(typist, seat)) {
                return Some(vigil.take(given));
            }
            let keyboards = keyboards_of(&seat_of(typist)?.name).into_iter();
            Some(Recording {
                keyboards: keyboards.map(|found| found.keyboard).collect(),
                events: Vec::new(),
                ended: given,
            })
        })
    }

    /// Waits for the next beat and drains the keyboards. With nothing to do, it waits longer.
    pub fn beat(&self, has_other_work: bool) {
        let state = self.lock();
        let is_idle = state.vigils.is_empty() && state.reasons.is_empty() && !has_other_work;
        let patience = if is_idle { IDLE_BEAT } else { BEAT };
        let woken = self.changed.wait_timeout(state, patience);
        let (mut state, _) = woken.expect("no thread panicked");
        state.follow_seats();
        state.vigils.iter_mut().for_each(|(_, vigil)| vigil.beat());
    }

    /// Never returns while a thread is stuck with the keyboards.
    pub fn check_alive(&self) {
        drop(self.lock());
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.lock();
        let result = change(&mut state);
        state.follow_seats();
        self.changed.notify_one();
        result
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no thread panicked")
    }
}

impl State {
    fn add(&mut self, typist: &Typist, time: Option<Duration>, is_lingering: bool) -> u64 {
        self.next_reason += 1;
        let reason = Reason {
            typist: typist.clone(),
            until: time.map(|time| since_boot() + time),
            is_lingering,
        };
        self.reasons.insert(self.next_reason, reason);
        self.next_reason
    }

    fn is_locked(&self, seat: &Seat) -> bool {
        seat.session
            .as_ref()
            .is_some_and(|id| self.locked.contains(id))
    }

    fn follow_seats(&mut self) {
        let now = since_boot();
        (self.reasons).retain(|_, reason| reason.until.is_none_or(|until| until > now));
        let mut wanted = Seat::all();
        wanted.retain(|seat| {
            let mut typists = self.reasons.values().map(|reason| &reason.typist);
            self.is_locked(seat)
                || typists.any(|t| matches!(t, Typist::Account(_)) && is_at(t, seat))
        });
        self.vigils.retain(|(seat, _)| wanted.contains(seat));
        for seat in wanted {
            if self.vigils.iter().all(|(watched, _)| *watched != seat) {
                let vigil = Vigil::start(&seat.name);
                self.vigils.push((seat, vigil));
            }
        }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.listening
            .change(|state| state.reasons.remove(&self.id));
    }
}

pub fn seat_of(typist: &Typist) -> Option<Seat> {
    Seat::all().into_iter().find(|seat| is_at(typist, seat))
}

fn is_at(typist: &Typist, seat: &Seat) -> bool {
    match typist {
        Typist::Remote => false,
        Typist::Account(uid) => seat.uid == Some(*uid),
        Typist::AtSeat(name) => seat.name == *name,
    }
}
