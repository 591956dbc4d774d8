//! Keys that reach Vox whichever program has the focus.

use std::sync::LazyLock;

use global_hotkey::hotkey::HotKey;
use global_hotkey::{GlobalHotKeyEvent, GlobalHotKeyManager, HotKeyState};
use tokio::sync::broadcast;

/// The library takes one handler for the life of the process.
static EVENTS: LazyLock<broadcast::Sender<GlobalHotKeyEvent>> = LazyLock::new(|| {
    let events = broadcast::Sender::new(16);
    let own = events.clone();
    GlobalHotKeyEvent::set_event_handler(Some(move |event| _ = own.send(event)));
    events
});

/// Dropping it gives the keys back.
pub struct Hotkeys {
    manager: GlobalHotKeyManager,
    keys: Vec<HotKey>,
    events: broadcast::Receiver<GlobalHotKeyEvent>,
}

impl Hotkeys {
    /// It blocks. The error ends a sentence.
    pub fn take(names: &[String]) -> Result<Self, String> {
        // The grab would work only while an X11 program had the focus.
        if std::env::var_os("WAYLAND_DISPLAY").is_some() {
            return Err("Wayland gives a program no global key".into());
        }
        let manager = GlobalHotKeyManager::new().map_err(|error| error.to_string())?;
        let mut taken = Self { manager, keys: Vec::new(), events: EVENTS.subscribe() };
        for name in names {
            let key: HotKey = name
                .parse()
                .map_err(|_| format!("{name:?} is not a key such as F9 or ctrl+alt+Space"))?;
            taken
                .manager
                .register(key)
                .map_err(|_| format!("{name} is taken, or not on this keyboard"))?;
            // With no display the library reports success, and then it does so twice.
            if taken.manager.register(key).is_ok() {
                return Err(
                    "the daemon has no X11 display. Run `vox daemon restart` on your desktop"
                        .into(),
                );
            }
            taken.keys.push(key);
        }
        Ok(taken)
    }

    /// The place of a key among the names, and whether it went down or up. Cancel-safe.
    pub async fn next(&mut self) -> (usize, bool) {
        loop {
            if let Ok(event) = self.events.recv().await
                && let Some(at) = self.keys.iter().position(|key| key.id() == event.id)
            {
                return (at, event.state == HotKeyState::Pressed);
            }
        }
    }
}
