//! evdev in, key events out. Nothing here runs or listens between prompts.

mod background;
mod device;
mod discovery;
mod listener;
mod session;
mod window;

pub use background::Background;
pub use discovery::{FoundKeyboard, keyboards_of};
pub use listener::{Listener, Stopped};
pub use session::Session;
