//! A thread that is a good guest in someone else's process.

use std::io;
use std::thread::JoinHandle;

use nix::sys::signal::{SigSet, SigmaskHow};

/// Stated, because the standard library would otherwise consult the environment.
const STACK_BYTES: usize = 256 * 1024;
const WIPED_STACK_BYTES: usize = 96 * 1024;

/// Work on a thread that takes none of the host's signals, wipes its stack, and is joined on drop.
pub struct Background<T> {
    thread: Option<JoinHandle<T>>,
    process: u32,
}

impl<T: Send + 'static> Background<T> {
    /// The result passes through the thread's stack after the wipe, so keep secrets in it boxed.
    pub fn spawn(work: impl FnOnce() -> T + Send + 'static) -> io::Result<Self> {
        let hosts_mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
        let spawned = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(|| {
                let result = in_a_frame_of_its_own(work);
                zeroize::zeroize_stack::<WIPED_STACK_BYTES>();
                result
            })
            .map(|thread| Self {
                thread: Some(thread),
                process: std::process::id(),
            });
        hosts_mask.thread_set_mask()?;
        spawned
    }
}

impl<T> Background<T> {
    /// `None` if the work panicked.
    pub fn join(mut self) -> Option<T> {
        self.wait()
    }

    fn wait(&mut self) -> Option<T> {
        let thread = self.thread.take()?;
        if self.process != std::process::id() {
            // The host has forked, and the thread did not come along: a join would never return.
            std::mem::forget(thread);
            return None;
        }
        thread.join().ok()
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.wait();
    }
}

#[inline(never)]
fn in_a_frame_of_its_own<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(test)]
mod tests {
    use nix::sys::signal::Signal;

    use super::*;

    #[test]
    fn the_thread_takes_no_signal_and_the_hosts_mask_is_restored() {
        let blocks_interrupt = || SigSet::thread_get_mask().unwrap().contains(Signal::SIGINT);
        assert_eq!(
            Background::spawn(blocks_interrupt).unwrap().join(),
            Some(true)
        );
        assert!(!blocks_interrupt());
    }
}
