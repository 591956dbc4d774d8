//! Hard use and bad luck, for the tests in small doses and for the benchmark in large ones.

mod call;
mod clock;
mod disk;
mod havoc;
mod limits;
mod storm;

pub use self::call::CallHavoc;
pub use self::clock::Clock;
pub use self::disk::Disk;
pub use self::havoc::{Blow, Havoc, SERVER, VICTIMS};
pub use self::limits::{Attempt, LIMITS, Limit, cap_memory};
pub use self::storm::{Footprint, SESSIONS, fire_hooks};
