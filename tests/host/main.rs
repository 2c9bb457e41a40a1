//! What can be shown without a kernel of our own: the built files, under a private root.

mod admin;
mod crowds;
mod install;
mod kills;
mod module;
mod record;
