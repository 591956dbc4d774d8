//! Keys that reach Vox whichever program has the focus.

use global_hotkey::GlobalHotKeyManager;

use crate::key_events::{KeyEvents, register};

/// Dropping it gives the keys back.
pub struct Hotkeys {
    _manager: GlobalHotKeyManager,
    events: KeyEvents,
}

impl Hotkeys {
    /// It blocks. The error ends a sentence.
    pub fn take(names: &[String]) -> Result<Self, String> {
        // The grab would work only while an X11 program had the focus.
        if std::env::var_os("WAYLAND_DISPLAY").is_some() {
            return Err("Wayland gives a program no global key".into());
        }
        let manager = GlobalHotKeyManager::new().map_err(|error| error.to_string())?;
        let mut keys = Vec::new();
        for name in names {
            let key = register(&manager, name)?;
            // With no display the library reports success, and then it does so twice.
            if manager.register(key).is_ok() {
                return Err(
                    "the daemon has no X11 display. Run `vox daemon restart` on your desktop"
                        .into(),
                );
            }
            keys.push(key);
        }
        Ok(Self { _manager: manager, events: KeyEvents::of(keys) })
    }

    /// The place of a key among the names, and whether it went down or up. Cancel-safe.
    pub async fn next(&mut self) -> (usize, bool) {
        self.events.next().await
    }
}
