//! What to do when one of cpal's streams raises an error.
//!
//! | System | Event | Error | The stream |
//! |---|---|---|---|
//! | Core Audio | the default output changes | `DeviceChanged` | moves with it |
//! | Core Audio | the default input changes | none | goes on |
//! | Core Audio | the device changes rate | `StreamInvalidated` | stops |
//! | WASAPI | the default changes | `StreamInvalidated` | goes on, on the old device |

use std::time::Duration;

use cpal::ErrorKind;

/// An output that changes sooner counts as failed, since only failures are retried within a limit.
const SETTLED: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Remedy {
    GoOn,
    Reopen,
    Fail,
}

/// For an output that has been open for `age`. One that has moved by itself is opened again too, as
/// the new device may need a lead-in, or may not be the one that the settings name.
pub(super) fn for_output(error: ErrorKind, age: Duration) -> Remedy {
    match error {
        ErrorKind::Xrun | ErrorKind::RealtimeDenied => Remedy::GoOn,
        ErrorKind::DeviceChanged | ErrorKind::StreamInvalidated if age >= SETTLED => Remedy::Reopen,
        _ => Remedy::Fail,
    }
}

/// What is known of an input when its error comes.
#[derive(Clone, Copy)]
pub(super) struct InputState {
    pub(super) has_delivered: bool,
    pub(super) default_has_changed: bool,
}

pub(super) fn for_input(error: ErrorKind, state: InputState) -> Remedy {
    match error {
        ErrorKind::RealtimeDenied => Remedy::GoOn,
        ErrorKind::Xrun if !state.has_delivered => Remedy::GoOn,
        // The microphone chooses when to follow the default.
        ErrorKind::StreamInvalidated if state.default_has_changed => Remedy::GoOn,
        ErrorKind::Xrun | ErrorKind::StreamInvalidated | ErrorKind::DeviceChanged => Remedy::Reopen,
        _ => Remedy::Fail,
    }
}

#[cfg(test)]
mod tests {
    use ErrorKind::*;

    use super::*;

    #[test]
    fn an_output_follows_a_change_unless_it_has_only_just_opened() {
        for (error, millis, expected) in [
            (Xrun, 0, Remedy::GoOn),
            (RealtimeDenied, 0, Remedy::GoOn),
            (DeviceChanged, 500, Remedy::Reopen),
            (StreamInvalidated, 500, Remedy::Reopen),
            (DeviceChanged, 499, Remedy::Fail),
            (StreamInvalidated, 0, Remedy::Fail),
            (DeviceNotAvailable, 9000, Remedy::Fail),
            (BackendError, 9000, Remedy::Fail),
        ] {
            let remedy = for_output(error, Duration::from_millis(millis));
            assert_eq!(remedy, expected, "{error:?} after {millis} ms");
        }
    }

    #[test]
    fn an_input_never_goes_on_over_a_gap_and_is_lost_only_when_it_is_gone() {
        for (error, has_delivered, default_has_changed, expected) in [
            (Xrun, false, false, Remedy::GoOn),
            (Xrun, true, false, Remedy::Reopen),
            (Xrun, true, true, Remedy::Reopen),
            (StreamInvalidated, false, false, Remedy::Reopen),
            (StreamInvalidated, true, false, Remedy::Reopen),
            (StreamInvalidated, true, true, Remedy::GoOn),
            (DeviceNotAvailable, true, true, Remedy::Fail),
            (PermissionDenied, false, false, Remedy::Fail),
        ] {
            let remedy = for_input(error, InputState { has_delivered, default_has_changed });
            assert_eq!(remedy, expected, "{error:?} {has_delivered} {default_has_changed}");
        }
    }
}
