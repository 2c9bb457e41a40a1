//! The caller's side of a connection to the helper. No wait here is without an end.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use super::{Reply, Request, Wire};
use crate::{Event, Fault, Places, Step};

/// After this long without a pulse the helper is hung.
const SILENCE: Duration = Duration::from_millis(800);

/// For a helper that is alive but slow, as just after a resume, when the answer can keep someone out.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Client {
    wire: Wire,
    patience: Duration,
}

impl Client {
    /// `None` if no helper is installed and started, or if it has nothing to do with this user.
    pub fn open(
        places: &Places,
        request: &Request,
        is_enforced: bool,
    ) -> Result<Option<Self>, Fault> {
        let wire = match Wire::connect(&places.helper_socket()) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            connected => connected.map_err(|_| Fault::Helper("is not running"))?,
        };
        if !wire.peer_uid().is_ok_and(|uid| uid == 0) {
            return Err(Fault::Helper("does not run as root"));
        }
        let patience = if is_enforced { PATIENCE } else { SILENCE };
        let client = Self { wire, patience };
        // A helper that turns this caller away may have said so, and hung up, already.
        let _ = client.send(request);
        match client.reply(Instant::now())? {
            Reply::Ready => Ok(Some(client)),
            Reply::Outside => Ok(None),
            _ => Err(Fault::Helper("makes no sense")),
        }
    }

    pub(crate) fn send(&self, request: &Request) -> Result<(), Fault> {
        (self.wire.send(request)).map_err(|_| Fault::Helper("has hung up"))
    }

    pub(crate) fn step(&self, request: &Request) -> Result<(Vec<Event>, Step), Fault> {
        self.send(request)?;
        let (started, mut notices) = (Instant::now(), Vec::new());
        loop {
            match self.reply(started)? {
                Reply::Tell(notice) => notices.push(Event::Tell(notice)),
                Reply::Step(step) => return Ok((notices, step)),
                _ => return Err(Fault::Helper("makes no sense")),
            }
        }
    }

    fn reply(&self, started: Instant) -> Result<Reply, Fault> {
        loop {
            let left = self.patience.saturating_sub(started.elapsed());
            match self.wire.receive(Some(left.min(SILENCE))) {
                Some(Reply::Working) => {}
                Some(Reply::Denied) => return Err(Fault::Helper("turned this caller away")),
                Some(reply) => return Ok(reply),
                None => return Err(Fault::Helper("does not answer")),
            }
        }
    }
}

impl From<Client> for Wire {
    fn from(client: Client) -> Self {
        client.wire
    }
}
