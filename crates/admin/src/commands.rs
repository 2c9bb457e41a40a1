//! A module for each command, or family of them.

pub mod alerts;
pub mod codes;
pub mod doctor;
pub mod enable;
pub mod enforce;
pub mod enroll;
pub mod report;
pub mod review;
pub mod stage;
pub mod status;
pub mod transfer;
pub mod trial;
pub mod tune;
mod typings;
