//! Stories on a real kernel, with the real login, sudo, su and sshd, and the module that ships.
//!
//! The typists are simulated, except in `recorded`.

mod admin;
mod callers;
mod faults;
mod helper_callers;
mod helper_faults;
mod keyboards;
mod lab;
mod lockers;
mod logins;
mod memory;
mod passwords;
mod recorded;
mod remote;
mod stacks;
mod typing;
mod users;
