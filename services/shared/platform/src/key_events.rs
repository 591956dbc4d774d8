//! What taking global keys comes to on every system that has them.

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

/// The error ends a sentence.
pub(crate) fn register(manager: &GlobalHotKeyManager, name: &str) -> Result<HotKey, String> {
    // The handler has to be there before the first event.
    LazyLock::force(&EVENTS);
    let key =
        name.parse().map_err(|_| format!("{name:?} is not a key such as F9 or ctrl+alt+Space"))?;
    manager.register(key).map_err(|_| format!("{name} is taken, or not on this keyboard"))?;
    Ok(key)
}

pub(crate) struct KeyEvents {
    keys: Vec<HotKey>,
    events: broadcast::Receiver<GlobalHotKeyEvent>,
}

impl KeyEvents {
    pub(crate) fn of(keys: Vec<HotKey>) -> Self {
        Self { keys, events: EVENTS.subscribe() }
    }

    /// The place of a key among them, and whether it went down or up. Cancel-safe.
    pub(crate) async fn next(&mut self) -> (usize, bool) {
        loop {
            if let Ok(event) = self.events.recv().await
                && let Some(at) = self.keys.iter().position(|key| key.id() == event.id)
            {
                return (at, event.state == HotKeyState::Pressed);
            }
        }
    }
}
