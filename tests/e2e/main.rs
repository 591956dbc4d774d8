//! Vox from the outside: real processes, a real sound server, and what a listener hears.

#![cfg(test)]
#![cfg(unix)]

/// Makes a test of each `fn(Rig)`, with every service in one process, as users have it.
macro_rules! on_a_steady_rig {
    ($($scenario:ident),* $(,)?) => {$(
        mod $scenario {
            #[test]
            fn together() {
                super::$scenario(vox_rig::Rig::steady(vox_rig::Layout::Together));
            }
        }
    )*};
}

/// The same, and again with a process for each service. One scenario for each path between services is enough.
macro_rules! both_ways {
    ($($scenario:ident),* $(,)?) => {$(
        mod $scenario {
            use vox_rig::{Layout, Rig};

            #[test]
            fn apart() {
                super::$scenario(Rig::steady(Layout::Apart));
            }

            #[test]
            fn together() {
                super::$scenario(Rig::steady(Layout::Together));
            }
        }
    )*};
}

mod answering;
mod breaking;
mod cache;
mod calls;
mod cloud;
mod context;
mod contracts;
mod daemon;
mod defaults;
mod grpc;
mod hooks;
mod hosts;
mod inbox;
mod interrupting;
mod kokoro;
mod languages;
mod launcher;
mod limits;
mod listening;
mod logging;
mod manual;
mod mcp;
mod microphone;
mod models;
mod music;
mod network;
mod operating;
mod package;
mod panel;
mod pipewire;
mod policy;
mod programs;
mod queue;
mod reach;
mod remote;
mod say;
mod setup;
mod speaker;
mod speaker_loss;
mod stored;

use serde_json::Value;

/// The system's own voice.
const STAND_IN: &str = if cfg!(target_os = "macos") { "say" } else { "espeak" };
const SHORT: &str = "The build passed.";
const OTHER: &str = "Two checks are still running.";

/// Minutes of speech, so that it is still playing however slowly a test gets on.
fn long_text() -> String {
    (1..=80).map(|step| format!("Step {step} of the long migration is now running. ")).collect()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

/// One field of each entry.
fn column<'a>(entries: &'a [Value], field: &str) -> Vec<&'a str> {
    entries.iter().map(|entry| text(&entry[field])).collect()
}
