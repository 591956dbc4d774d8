//! Waiting on conditions, so that nothing depends on how fast the machine is.

use std::time::{Duration, Instant};

/// Long enough that only a hang reaches it. Vox itself gives an agent 90 s to start.
pub(crate) const WAIT_TIMEOUT: Duration = Duration::from_secs(120);

/// Waits for `look` to give a value. `what` ends the sentence "gave up waiting for".
#[track_caller]
pub fn for_value<T>(what: &str, look: impl FnMut() -> Option<T>) -> T {
    match at_most(WAIT_TIMEOUT, look) {
        Some(value) => value,
        None => panic!("gave up waiting for {what}"),
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    for_value(what, || holds().then_some(()));
}

/// Never panics, so it suits a destructor.
pub fn at_most<T>(time_limit: Duration, mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let looked = Instant::now();
        let value = look();
        if value.is_some() || start.elapsed() > time_limit {
            return value;
        }
        // A look that runs a program must not take the processor from what it watches.
        std::thread::sleep((2 * looked.elapsed()).clamp(SHORTEST_REST, LONGEST_REST));
    }
}

const SHORTEST_REST: Duration = Duration::from_millis(5);
const LONGEST_REST: Duration = Duration::from_millis(200);
