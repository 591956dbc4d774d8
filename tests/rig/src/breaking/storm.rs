//! Many agent sessions at work at once, and what that costs the daemon.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use crate::{Home, claude};

pub const SESSIONS: usize = 20;

#[rustfmt::skip]
const TURN: [&str; 10] = [
    "UserPromptSubmit", "PostToolUse.Bash", "PostToolUse.Bash", "PermissionRequest.Bash", "PostToolUse.Bash",
    "PostToolUse.Bash", "PostToolUseFailure.Bash", "PostToolUse.Bash", "PostToolUse.Bash", "Stop",
];

/// Has the sessions `s00`, `s01` and so on each go through `turns` of ten hooks, nine of which are
/// kept as context. Returns what any hook complained of.
pub fn fire_hooks(home: &Home, repo: &Path, turns: usize) -> Vec<String> {
    let session = |number: usize| {
        let payloads = TURN.map(|name| {
            let mut payload = claude::payload(name, repo);
            payload["session_id"] = format!("s{number:02}").into();
            if name == "PostToolUse.Bash" {
                payload["tool_response"]["stdout"] = "a line of output\n".repeat(200).into();
            }
            payload.to_string()
        });
        let all = payloads.iter().cycle().take(turns * TURN.len());
        all.map(|payload| hook(home, payload)).filter(|it| !it.is_empty()).collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        let all: Vec<_> =
            (0..SESSIONS).map(|number| scope.spawn(move || session(number))).collect();
        all.into_iter().flat_map(|it| it.join().expect("a session")).collect()
    })
}

/// Not by `Run`, whose looking would take longer than the hook.
fn hook(home: &Home, payload: &str) -> String {
    let mut command = home.vox(&["hook"]);
    // An attended host's dialog would keep its hook waiting.
    command.env("CLAUDE_CODE_SESSION_ATTENDED", "0");
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut hook = command.spawn().expect("vox");
    let _ = hook.stdin.take().expect("a pipe").write_all(payload.as_bytes());
    let output = hook.wait_with_output().expect("its end");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stderr).into()
}

/// What the process of conversation holds open, and what is in the home.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub descriptors: usize,
    pub threads: usize,
    pub log_bytes: u64,
    pub other_bytes: u64,
}

impl Footprint {
    pub fn of(home: &Home) -> Self {
        let pid = home.pid_of("conversation").expect("a daemon");
        let size = |folder| -> u64 {
            home.vox_files(folder).iter().flat_map(|file| file.metadata()).map(|it| it.len()).sum()
        };
        let log_bytes = size("logs");
        let count =
            |what| fs_err::read_dir(format!("/proc/{pid}/{what}")).expect("a daemon").count();
        Self {
            descriptors: count("fd"),
            threads: count("task"),
            log_bytes,
            other_bytes: size("").saturating_sub(log_bytes),
        }
    }
}
