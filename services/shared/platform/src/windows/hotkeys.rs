//! Keys that reach Vox whichever program has the focus.

use std::ptr::null_mut;
use std::sync::mpsc;

use global_hotkey::GlobalHotKeyManager;
use global_hotkey::hotkey::HotKey;
use windows_sys::Win32::System::Threading::GetCurrentThreadId;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    DispatchMessageW, GetMessageW, MSG, PostThreadMessageW, WM_QUIT,
};

use crate::key_events::{KeyEvents, register};

/// Dropping it gives the keys back.
pub struct Hotkeys {
    /// The keys' messages go to the thread that took them.
    thread: u32,
    ended: Option<std::thread::JoinHandle<()>>,
    events: KeyEvents,
}

impl Hotkeys {
    /// It blocks. The error ends a sentence.
    pub fn take(names: &[String]) -> Result<Self, String> {
        let (names, (tell, told)) = (names.to_vec(), mpsc::channel());
        let ended = std::thread::Builder::new().spawn(move || {
            if let Err(why) = hold(&names, &tell) {
                let _ = tell.send(Err(why));
            }
        });
        let ended = Some(ended.map_err(|error| error.to_string())?);
        let (thread, keys) = told.recv().map_err(|error| error.to_string())??;
        Ok(Self { thread, ended, events: KeyEvents::of(keys) })
    }

    /// The place of a key among the names, and whether it went down or up. Cancel-safe.
    pub async fn next(&mut self) -> (usize, bool) {
        self.events.next().await
    }
}

fn hold(
    names: &[String],
    tell: &mpsc::Sender<Result<(u32, Vec<HotKey>), String>>,
) -> Result<(), String> {
    let manager = GlobalHotKeyManager::new().map_err(|error| error.to_string())?;
    let keys: Vec<_> = names.iter().map(|it| register(&manager, it)).collect::<Result<_, _>>()?;
    let mut message = MSG::default();
    // SAFETY: the first takes nothing, and the others are given a whole message.
    unsafe {
        let _ = tell.send(Ok((GetCurrentThreadId(), keys.clone())));
        while GetMessageW(&mut message, null_mut(), 0, 0) > 0 {
            DispatchMessageW(&message);
        }
    }
    manager.unregister_all(&keys).map_err(|error| error.to_string())
}

impl Drop for Hotkeys {
    fn drop(&mut self) {
        // SAFETY: it takes only numbers.
        let is_told = unsafe { PostThreadMessageW(self.thread, WM_QUIT, 0, 0) } != 0;
        // So that the same keys can be taken again at once.
        let _ = self.ended.take().filter(|_| is_told).map(|thread| thread.join());
    }
}
