//! Linux, through D-Bus and X11.

mod banner;
mod bus;
pub mod players;
mod senses;

pub use self::banner::Shown;
pub use self::senses::{LOOK_EVERY, Senses};
