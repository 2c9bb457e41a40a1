//! evdev in, key events out.

mod background;
mod device;
mod discovery;
mod listener;
mod reader;
mod seat;
mod session;
mod vigil;
mod window;

pub use background::Background;
pub use discovery::{FoundKeyboard, is_kept_from_keyboards_of, keyboards_of};
pub use listener::{Listener, Stopped};
pub use reader::{BEAT, event_time};
pub use seat::Seat;
pub use session::Session;
pub use vigil::Vigil;
