//! Who is enrolled on what, and who then tries to get in.

pub mod calendar;
pub mod login;
pub mod record;
pub mod scoring;
pub mod swap;
