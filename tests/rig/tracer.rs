//! Kills a process at a chosen system call of its update of a record.

use nix::libc;
use nix::sys::ptrace::{self, Options};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

/// Which system calls count as steps.
#[derive(Clone, Copy)]
pub enum Steps {
    All,
    /// Those that change what is in a file or directory.
    Changes,
}

pub struct Tracer(Pid);

impl Tracer {
    /// The process stands still until [`Self::kill_at`].
    pub fn attach(process: u32) -> Self {
        let process = Pid::from_raw(process as i32);
        ptrace::seize(process, Options::PTRACE_O_TRACESYSGOOD).unwrap();
        ptrace::interrupt(process).unwrap();
        waitpid(process, Some(WaitPidFlag::__WALL)).unwrap();
        Self(process)
    }

    /// Counts from the call that takes the lock. False if the update had fewer steps: the process
    /// is then killed as it gives the lock up.
    pub fn kill_at(self, step: usize, steps: Steps) -> bool {
        let (mut lock, mut taken) = (None, 0);
        let was_reached = loop {
            ptrace::syscall(self.0, None).unwrap();
            match waitpid(self.0, Some(WaitPidFlag::__WALL)).unwrap() {
                WaitStatus::PtraceSyscall(_) => {}
                WaitStatus::Exited(..) | WaitStatus::Signaled(..) => {
                    panic!("the process never updated a record")
                }
                _ => continue,
            }
            let registers = ptrace::getregs(self.0).unwrap();
            let (call, is_entry) = (
                registers.orig_rax as i64,
                registers.rax as i64 == -i64::from(libc::ENOSYS),
            );
            if call == libc::SYS_flock {
                lock = Some(registers.rdi as i32);
            }
            if call == libc::SYS_close && lock == Some(registers.rdi as i32) {
                break false;
            }
            let changes = [
                libc::SYS_write,
                libc::SYS_rename,
                libc::SYS_unlink,
                libc::SYS_fchmod,
            ]
            .contains(&call);
            if lock.is_some() && is_entry && (changes || matches!(steps, Steps::All)) {
                if taken == step {
                    break true;
                }
                taken += 1;
            }
        };
        kill(self.0, Signal::SIGKILL).unwrap();
        was_reached
    }
}
