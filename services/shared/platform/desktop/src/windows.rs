//! Windows, as far as a program with no package can go.

mod banner;
pub mod players;
mod senses;

pub use self::banner::Shown;
pub use self::senses::{LOOK_EVERY, Senses, recorders};
