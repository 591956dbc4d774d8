//! macOS, as far as a program with no bundle can go.

#![expect(unsafe_code, reason = "no safe library has these calls to Core Audio and Core Graphics")]

use std::process::Stdio;
use std::ptr::{NonNull, null};
use std::time::Duration;

use core_foundation::base::{CFType, TCFType};
use core_foundation::dictionary::{CFDictionary, CFDictionaryRef};
use core_foundation::string::CFString;
use objc2_core_audio as audio;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::{Banner, Event, Signs};

pub const LOOK_EVERY: Duration = Duration::from_secs(2);
/// The first use may wait for the user's consent.
const SCRIPT_TIMEOUT: Duration = Duration::from_secs(5);
const ROWS: usize = 4;
const MOST_PROCESSES: usize = 1024;
const COMBINED_SESSION: i32 = 0;
const ANY_INPUT: u32 = u32::MAX;

// SAFETY: these are their declarations in CGEventSource.h and CGSession.h, and neither takes a pointer.
#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    safe fn CGEventSourceSecondsSinceLastEventType(state: i32, kind: u32) -> f64;
    safe fn CGSessionCopyCurrentDictionary() -> CFDictionaryRef;
}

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
        tokio::task::spawn_blocking(signs).await.ok().flatten().unwrap_or_default()
    }
}

/// `None` outside a login at the screen, as under ssh.
fn signs() -> Option<Signs> {
    let session = Some(CGSessionCopyCurrentDictionary()).filter(|it| !it.is_null())?;
    // SAFETY: it is not null, and a function with Copy in its name gives it away.
    let session: CFDictionary<CFString, CFType> =
        unsafe { TCFType::wrap_under_create_rule(session) };
    let idle = CGEventSourceSecondsSinceLastEventType(COMBINED_SESSION, ANY_INPUT);
    Some(Signs {
        idle: Duration::try_from_secs_f64(idle).unwrap_or_default(),
        is_locked: session.contains_key(&CFString::from_static_string("CGSSessionScreenIsLocked")),
        is_do_not_disturb: has_focus_on().unwrap_or_default(),
    })
}

/// It takes Full Disk Access, and shows only a Focus that was turned on by hand.
fn has_focus_on() -> Option<bool> {
    let file = std::env::home_dir()?.join("Library/DoNotDisturb/DB/Assertions.json");
    let stored: serde_json::Value = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
    Some(!stored["data"][0]["storeAssertionRecords"].as_array()?.is_empty())
}

/// The other programs that record from a microphone, from macOS 14.2 on. It blocks.
pub fn recorders() -> Vec<String> {
    let system = audio::kAudioObjectSystemObject.cast_unsigned();
    let all = numbers(system, audio::kAudioHardwarePropertyProcessObjectList, MOST_PROCESSES);
    let recording =
        all.iter().filter(|it| numbers(**it, audio::kAudioProcessPropertyIsRunningInput, 1) == [1]);
    let mut ids =
        Vec::from_iter(recording.flat_map(|it| numbers(*it, audio::kAudioProcessPropertyPID, 1)));
    ids.retain(|id| *id != std::process::id());
    if ids.is_empty() {
        return Vec::new();
    }
    let running = vox_platform::process::running().into_iter().filter(|it| ids.contains(&it.id));
    // That one listens for "Hey Siri".
    running.map(|it| it.name).filter(|name| name != "corespeechd").collect()
}

/// A property that is at most `most` numbers of 32 bits.
fn numbers(object: u32, selector: u32, most: usize) -> Vec<u32> {
    let mut address = audio::AudioObjectPropertyAddress {
        mSelector: selector,
        mScope: audio::kAudioObjectPropertyScopeGlobal,
        mElement: audio::kAudioObjectPropertyElementMain,
    };
    let (mut found, mut bytes) = (vec![0u32; most], (most * size_of::<u32>()) as u32);
    let (size, data) = (NonNull::from(&mut bytes), NonNull::from(&mut found[..]).cast());
    // SAFETY: there is room for as many bytes as `size` says.
    let status = unsafe {
        audio::AudioObjectGetPropertyData(object, (&mut address).into(), 0, null(), size, data)
    };
    found.truncate(if status == 0 { bytes as usize / size_of::<u32>() } else { 0 });
    found
}

/// It has no buttons, and cannot be taken back.
pub struct Shown;

impl Shown {
    /// The error ends a sentence.
    pub async fn show(banner: &Banner) -> Result<Self, String> {
        let quoted = |text: &str| text.replace('\\', r"\\").replace('"', r#"\""#);
        let (title, body) = (quoted(&banner.title), quoted(&banner.fitted(ROWS).body));
        let script = format!(r#"display notification "{body}" with title "{title}""#);
        run_script(&script).await.map(|_| Self).ok_or("`osascript` failed".into())
    }

    pub async fn next(&mut self) -> Event {
        std::future::pending().await
    }

    pub async fn close(self) {}
}

/// On stdin, as other users can see arguments.
async fn run_script(script: &str) -> Option<String> {
    let mut command = Command::new("osascript");
    command.arg("-").env("LC_ALL", "en_US.UTF-8").kill_on_drop(true);
    let mut program =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    program.stdin.take()?.write_all(script.as_bytes()).await.ok()?;
    let ran = tokio::time::timeout(SCRIPT_TIMEOUT, program.wait_with_output()).await.ok()?.ok()?;
    ran.status.success().then(|| String::from_utf8_lossy(&ran.stdout).trim().into())
}

/// The two players that AppleScript reaches.
pub mod players {
    use super::run_script;

    /// Each by its name and process. A script that names one which is not running would start it.
    async fn running() -> Vec<(String, String)> {
        let all =
            tokio::task::spawn_blocking(vox_platform::process::running).await.unwrap_or_default();
        let players = all.into_iter().filter(|it| ["Music", "Spotify"].contains(&it.name.as_str()));
        players.map(|it| (format!("{} {}", it.name, it.id), it.name)).collect()
    }

    pub async fn playing() -> Vec<String> {
        let mut playing = Vec::new();
        for (id, name) in running().await {
            let state =
                run_script(&format!(r#"tell application "{name}" to player state as string"#))
                    .await;
            playing.extend(state.filter(|it| it == "playing").map(|_| id));
        }
        playing
    }

    pub async fn pause(id: &str) {
        tell(id, "if player state is playing then pause").await;
    }

    pub async fn resume(id: &str) {
        tell(id, "if player state is paused then play").await;
    }

    async fn tell(id: &str, statement: &str) {
        if let Some((_, name)) = running().await.into_iter().find(|it| it.0 == id) {
            run_script(&format!(r#"tell application "{name}" to {statement}"#)).await;
        }
    }
}
