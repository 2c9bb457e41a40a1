//! The page of `ksd-lab serve`. The browser holds all that is typed; the server only computes.

mod events;
mod excerpts;
mod server;
mod trial;

pub use server::Server;
