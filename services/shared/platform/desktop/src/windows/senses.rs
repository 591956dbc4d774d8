//! Signs of the user, and who records from a microphone.

#![expect(unsafe_code, reason = "the standard library has none of these calls to Windows")]

use std::time::Duration;

use windows_registry::{CURRENT_USER, Key};
use windows_sys::Win32::System::SystemInformation::GetTickCount;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{GetLastInputInfo, LASTINPUTINFO};
use windows_sys::Win32::UI::Shell::{
    QUNS_NOT_PRESENT, QUNS_PRESENTATION_MODE, SHQueryUserNotificationState,
};

use crate::Signs;

pub const LOOK_EVERY: Duration = Duration::from_secs(2);
const USES: &str =
    r"Software\Microsoft\Windows\CurrentVersion\CapabilityAccessManager\ConsentStore\microphone";

pub struct Senses;

impl Senses {
    pub async fn open() -> Self {
        Self
    }

    /// Nothing tells of a change.
    pub async fn changed(&mut self) {
        std::future::pending().await
    }

    pub async fn read(&mut self) -> Signs {
        tokio::task::spawn_blocking(signs).await.unwrap_or_default()
    }
}

fn signs() -> Signs {
    let mut last = LASTINPUTINFO { cbSize: size_of::<LASTINPUTINFO>() as u32, dwTime: 0 };
    let mut state = 0;
    // SAFETY: each writes only to what it is given, which is of the size that it expects.
    let idle = unsafe {
        SHQueryUserNotificationState(&mut state);
        (GetLastInputInfo(&mut last) != 0).then(|| GetTickCount().wrapping_sub(last.dwTime))
    };
    // A time that is just ahead of the clock would seem to be 49 days ago.
    let idle = idle.filter(|it| *it < u32::MAX / 2).unwrap_or_default();
    Signs {
        idle: Duration::from_millis(idle.into()),
        is_locked: state == QUNS_NOT_PRESENT,
        is_do_not_disturb: state == QUNS_PRESENTATION_MODE,
    }
}

/// The programs that record from a microphone, Vox among them. It blocks.
pub fn recorders() -> Vec<String> {
    let packaged = in_use(USES).into_iter().filter_map(|it| Some(it.split('_').next()?.to_owned()));
    // Each is a path, with # for a backslash.
    let paths = in_use(&format!(r"{USES}\NonPackaged"));
    let mut others = Vec::from_iter(paths.iter().filter_map(|it| it.rsplit('#').next()));
    if !others.is_empty() {
        // One that has crashed is never marked as having stopped.
        let running = vox_platform::process::running();
        others.retain(|name| running.iter().any(|it| it.name.eq_ignore_ascii_case(name)));
    }
    packaged.chain(others.into_iter().map(|it| it.trim_end_matches(".exe").into())).collect()
}

fn in_use(path: &str) -> Vec<String> {
    let is_open = |key: Key| {
        key.get_u64("LastUsedTimeStart").is_ok_and(|it| it > 0)
            && key.get_u64("LastUsedTimeStop") == Ok(0)
    };
    let Ok(all) = CURRENT_USER.open(path) else { return Vec::new() };
    all.keys().into_iter().flatten().filter(|name| all.open(name).is_ok_and(is_open)).collect()
}
