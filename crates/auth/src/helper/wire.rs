//! The helper's socket. Each message is one packet: a byte for the version, then postcard.

use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::socket::{
    self, AddressFamily, Backlog, MsgFlags, SockFlag, SockType, UnixAddr, getsockopt, sockopt,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub const PULSE: Duration = Duration::from_millis(200);

/// A locker that was started before an upgrade still has the older module.
const VERSION: u8 = 1;
const MAX_PACKET_BYTES: usize = 8192;

pub struct Wire(UnixStream);

pub fn listen_at(path: &Path) -> io::Result<UnixListener> {
    let socket = open(SockFlag::empty())?;
    socket::bind(socket.as_raw_fd(), &UnixAddr::new(path)?)?;
    socket::listen(&socket, Backlog::MAXCONN)?;
    Ok(socket.into())
}

pub fn decode<T: DeserializeOwned>(packet: &[u8]) -> Option<T> {
    match postcard::take_from_bytes(packet.strip_prefix(&[VERSION])?) {
        Ok((message, [])) => Some(message),
        _ => None,
    }
}

impl Wire {
    /// It never waits, not even for a helper whose queue is full.
    pub fn connect(path: &Path) -> io::Result<Self> {
        let socket = UnixStream::from(open(SockFlag::SOCK_NONBLOCK)?);
        socket::connect(socket.as_raw_fd(), &UnixAddr::new(path)?)?;
        socket.set_nonblocking(false)?;
        Ok(Self(socket))
    }

    pub fn peer_uid(&self) -> io::Result<u32> {
        Ok(getsockopt(&self.0, sockopt::PeerCredentials)?.uid())
    }

    /// It neither waits for a peer that does not read, nor raises SIGPIPE in the host.
    pub fn send(&self, message: &impl Serialize) -> io::Result<()> {
        let packet =
            postcard::to_extend(message, vec![VERSION]).map_err(|_| ErrorKind::InvalidInput)?;
        let flags = MsgFlags::MSG_NOSIGNAL | MsgFlags::MSG_DONTWAIT;
        socket::send(self.0.as_raw_fd(), &packet, flags)?;
        Ok(())
    }

    /// Ends a wait in [`Self::receive`] too.
    pub fn hang_up(&self) {
        // It fails only if the peer was quicker.
        let _ = self.0.shutdown(std::net::Shutdown::Both);
    }

    /// `None` if it does not come in time, the peer has gone, or it makes no sense.
    pub fn receive<T: DeserializeOwned>(&self, patience: Option<Duration>) -> Option<T> {
        let (started, mut packet) = (Instant::now(), vec![0; MAX_PACKET_BYTES]);
        loop {
            let left = patience.map(|patience| patience.saturating_sub(started.elapsed()));
            // A timeout of zero is an error.
            self.0.set_read_timeout(left).ok()?;
            match socket::recv(self.0.as_raw_fd(), &mut packet, MsgFlags::MSG_TRUNC) {
                // A peer that closed with ours unread is reported once, ahead of what it had sent.
                Err(Errno::EINTR | Errno::ECONNRESET) => {}
                length => return decode(packet.get(..length.ok()?)?),
            }
        }
    }
}

impl From<UnixStream> for Wire {
    fn from(stream: UnixStream) -> Self {
        Self(stream)
    }
}

impl From<Wire> for OwnedFd {
    fn from(wire: Wire) -> Self {
        wire.0.into()
    }
}

fn open(flags: SockFlag) -> nix::Result<OwnedFd> {
    let flags = flags | SockFlag::SOCK_CLOEXEC;
    socket::socket(AddressFamily::Unix, SockType::SeqPacket, flags, None)
}
