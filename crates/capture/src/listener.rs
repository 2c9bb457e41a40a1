//! Listens to a seat's keyboards from just before a prompt until just after it.

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use ksd_rhythm::recording::awaits_release;
use ksd_rhythm::{Micros, Recording};

use crate::background::Background;
use crate::reader::{BEAT, Reader, event_time};
use crate::session::Session;

const MEMORY: Duration = Duration::from_secs(120);
const RELEASE_POLL: Duration = Duration::from_millis(4);
const RELEASE_POLLS: usize = 40;

/// Dropping it closes the devices and ends the thread.
pub struct Listener {
    // Declared, and so dropped, before the reader, which waits for it.
    stop: Sender<Micros>,
    stopped: Stopped,
}

/// A listener whose prompt has returned. It closes its devices in the background until dropped.
pub struct Stopped {
    recording: Receiver<Recording>,
    _reader: Background<()>,
}

impl Listener {
    /// The keyboards are open when this returns, so no key of the prompt is missed.
    pub fn start(session: &Session) -> io::Result<Self> {
        let mut reader = Box::new(Reader::open(session, MEMORY));
        let (stop, stop_signal) = mpsc::channel();
        let (deliver, recording) = mpsc::channel();
        let _reader = Background::spawn(move || {
            if let Some(recording) = record(&mut reader, &stop_signal) {
                // Nobody is listening if the password was wrong.
                let _ = deliver.send(recording);
            }
            reader.close();
        })?;
        let stopped = Stopped { recording, _reader };
        Ok(Self { stop, stopped })
    }

    /// Call it the moment that the prompt returns: the typing must end with that Enter.
    pub fn stop(self) -> Stopped {
        // A reader that has died gives no recording, which says all that is needed.
        let _ = self.stop.send(event_time());
        self.stopped
    }
}

impl Stopped {
    /// There is one recording. It may take a moment if a character's key is still down.
    pub fn take_recording(&mut self) -> Option<Recording> {
        self.recording.recv().ok()
    }
}

/// `None` if the prompt was abandoned.
fn record(reader: &mut Reader, stop: &Receiver<Micros>) -> Option<Recording> {
    let ended = loop {
        match stop.recv_timeout(BEAT) {
            Ok(ended) => break ended,
            Err(RecvTimeoutError::Disconnected) => return None,
            Err(RecvTimeoutError::Timeout) => reader.beat(),
        }
    };
    reader.drain();
    for _ in 0..RELEASE_POLLS {
        if !awaits_release(&reader.events(), ended) {
            break;
        }
        std::thread::sleep(RELEASE_POLL);
        reader.drain();
    }
    Some(reader.take(ended))
}
