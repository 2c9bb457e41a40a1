//! Whether an authentication is ksd's business at all. For most users this is all that runs.

use std::io::ErrorKind;

use ksd_capture::Session;
use ksd_rhythm::Stage;
use nix::unistd::{AccessFlags, eaccess};

use crate::config::Config;
use crate::record::Record;
use crate::store::Store;
use crate::{Caller, Fault, Places, User, now};

/// The PAM service under which ksd-admin has a password checked, while it listens for itself.
pub const ADMIN_SERVICE: &str = "ksd-admin";

pub enum Scope {
    /// Not enrolled, as far as this caller can ever tell.
    Outside,
    Exempt(&'static str),
    /// This caller may not look at the record, if there is one. The helper may.
    Unprivileged(Box<Case>),
    /// An enforced user, who cannot be checked for this reason.
    OutOfReach(&'static str),
    Inside(Box<Case>),
}

/// An enrolled user's authentication, before anything is asked.
pub struct Case {
    pub(crate) user: User,
    pub(crate) store: Store,
    pub(crate) config: Config,
    /// A fault that already rules out checking the rhythm.
    pub(crate) fault: Option<Fault>,
    pub(crate) caller: Caller,
    /// Nothing is looked at or changed until the password has opened the current profile.
    pub(crate) needs_proof: bool,
}

impl Scope {
    pub fn of(caller: &Caller, places: &Places) -> Self {
        if caller.service == ADMIN_SERVICE && nix::unistd::getuid().is_root() {
            return Self::Outside;
        }
        let (config, fault) = match Config::load(places) {
            Ok(config) => (config, None),
            Err(fault) => (Config::default(), Some(fault)),
        };
        let Ok(Some(user)) = User::named(&caller.user) else {
            return Self::without_account(caller, places);
        };
        let store = Store::new(places, user.uid);
        let is_marked = store.is_marked_enforced();
        let record = std::fs::symlink_metadata(store.path_of::<Record>()).map_err(|e| e.kind());
        let is_privileged = !matches!(record, Err(ErrorKind::PermissionDenied));
        let may_be_enrolled = match record {
            Err(ErrorKind::NotFound) => {
                let may_enrol = user.uid != 0 && nix::unistd::geteuid().is_root();
                may_enrol && user.is_in_any(&config.fleet.enroll_groups)
            }
            // The helper answers such a caller only about itself.
            _ => is_privileged || user.uid == nix::unistd::geteuid().as_raw(),
        };
        if !may_be_enrolled && !is_marked {
            return Self::Outside;
        }
        let is_own_remote_session = || Session::of_this_process().remote_uid == Some(user.uid);
        let exemption = if config.exempts_service(&caller.service) {
            Some("exempt-service")
        } else if config.exempt.remote_sessions && is_own_remote_session() {
            // Only their own: else any account with an ssh key could su to them by password alone.
            Some("exempt-remote")
        } else {
            (user.is_in_any(&config.exempt.groups)).then_some("exempt-group")
        };
        let case = Box::new(Case {
            user,
            store,
            config,
            fault,
            caller: caller.clone(),
            needs_proof: false,
        });
        match exemption {
            Some(reason) if is_privileged || is_marked => Self::Exempt(reason),
            Some(_) => Self::Outside,
            None if is_privileged => Self::Inside(case),
            None => Self::Unprivileged(case),
        }
    }

    /// A look-up can fail for want of memory or descriptors, which the caller controls. So the
    /// markers have the last word on whether this name is an enforced user's.
    fn without_account(caller: &Caller, places: &Places) -> Self {
        let is_marked = |stores: Vec<Store>| {
            let mut marked = stores.iter().filter(|store| store.is_marked_enforced());
            marked.any(|store| store.is_marked_for(&caller.user).unwrap_or(true))
        };
        // An unprivileged caller cannot list them, and its verdict opens nothing that it lacks.
        let can_look =
            places.markers().is_dir() && eaccess(&places.markers(), AccessFlags::R_OK).is_ok();
        match can_look && Store::all(places).map_or(true, is_marked) {
            true => Self::OutOfReach("unknown-account"),
            false => Self::Outside,
        }
    }

    /// Makes it a case that only a code can settle, if the user is enforced.
    pub fn with_fault(mut self, fault: Fault) -> Self {
        if let Self::Inside(case) = &mut self {
            case.fault = Some(fault);
        }
        self
    }
}

impl Case {
    /// For a password that comes from a process of the user's, which can claim whatever it likes.
    pub fn require_proof(&mut self) {
        self.needs_proof = true;
    }

    /// The record says, if it can be read. Otherwise the marker does.
    pub fn is_enforced(&self) -> bool {
        match self.store.load::<Record>() {
            Ok(Some(record)) => record.standing.stage(now()) == Stage::Enforce,
            _ => self.store.is_marked_enforced(),
        }
    }
}
