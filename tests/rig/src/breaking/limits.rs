//! Each limit, tried at any size with memory and time capped.

use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::vendors::tone;
use crate::{Home, Run, built, claude};

const KIB: usize = 1024;
const MIB: usize = KIB * KIB;
/// For any one process. The largest input is several times this.
const MOST_MEMORY: usize = 256 * MIB;
/// Past this, a file is a hole that takes no disk.
const MOST_WRITTEN: usize = 20 * MIB;

pub struct Limit {
    pub name: &'static str,
    pub usual: usize,
    pub just_under: usize,
    pub far_over: usize,
    /// Words of the refusal.
    pub refusal: &'static str,
    pub attempt: fn(&Home, usize) -> Attempt,
}

pub struct Attempt {
    pub took: Duration,
    /// Whether the input had its effect.
    pub worked: bool,
    pub output: String,
}

#[rustfmt::skip]
pub const LIMITS: [Limit; 8] = [
    Limit { name: "text", usual: 2 * KIB, just_under: MIB, far_over: 1024 * MIB, refusal: "1 MiB", attempt: text },
    Limit { name: "hook payload", usual: 10 * KIB, just_under: 16 * MIB, far_over: 1024 * MIB, refusal: "16 MiB", attempt: payload },
    Limit { name: "values in a hook payload", usual: 100, just_under: 249_000, far_over: 5_000_000, refusal: "250,000", attempt: values },
    Limit { name: "waiting utterances", usual: 3, just_under: 255, far_over: 10_000, refusal: "256", attempt: queue },
    Limit { name: "gRPC message", usual: 10 * KIB, just_under: 4 * MIB - 16, far_over: 16 * MIB, refusal: "4 MiB", attempt: message },
    Limit { name: "settings file", usual: KIB, just_under: MIB, far_over: 1024 * MIB, refusal: "1 MiB", attempt: settings },
    Limit { name: "manifest", usual: 4 * KIB, just_under: MIB, far_over: 1024 * MIB, refusal: "1 MiB", attempt: manifest },
    Limit { name: "JSON nesting", usual: 5, just_under: 127, far_over: 1_000_000, refusal: "128 deep", attempt: nesting },
];

/// Caps the daemons that are running, which then end if they ask for more.
pub fn cap_memory(home: &Home) {
    for pid in home.daemons() {
        home.command("prlimit")
            .args([format!("--pid={pid}"), format!("--data={MOST_MEMORY}")])
            .run()
            .ok();
    }
}

fn text(home: &Home, bytes: usize) -> Attempt {
    write(
        home,
        "input",
        ["", "The **fix** in `cache.rs` took 12 ms, and all of the checks pass.\n", "\nFinis."],
        bytes,
    );
    capped(home, &["say", "--dry-run"]).proven_by("Finis.")
}

/// Each line ends as a whole payload does.
fn payload(home: &Home, bytes: usize) -> Attempt {
    hook(home, |[head, tail]| {
        write(home, "input", [&format!("{head}\""), "}}}}", &format!("\"{tail}")], bytes)
    })
}

fn values(home: &Home, count: usize) -> Attempt {
    hook(home, |[head, tail]| {
        drop(home.write("input", format!("{head}[{}0]{tail}", "[0],".repeat(count / 2))))
    })
}

fn nesting(home: &Home, depth: usize) -> Attempt {
    let [opening, closing] = ["[", "]"].map(|bracket| bracket.repeat(depth - 1));
    hook(home, |[head, tail]| drop(home.write("input", format!("{head}{opening}{closing}{tail}"))))
}

/// `write` is given what comes before and after a tool's result.
fn hook(home: &Home, write: impl FnOnce([&str; 2])) -> Attempt {
    let marker = format!("make {}", fastrand::u32(..));
    let mut payload = claude::payload("PostToolUse.Bash", &home.enabled_repo("shop"));
    (payload["tool_input"]["command"], payload["tool_response"]) =
        (marker.clone().into(), "RESULT".into());
    write(payload.to_string().split_once("\"RESULT\"").expect("a result").into());
    let attempt = capped(home, &["hook"]);
    Attempt {
        worked: attempt.worked && home.run(&["context", "show"]).stdout.contains(&marker),
        ..attempt
    }
}

fn queue(home: &Home, count: usize) -> Attempt {
    let run = fastrand::u32(..);
    let mut texts = vec![format!("Run {run} goes on. ").repeat(200)];
    texts.extend((1..count).map(|number| format!("Notice {number} of {run}.")));
    home.write("input", json!(texts).to_string());
    let attempt = capped(home, &["say", "--no-wait", "--from", "-"]);
    let hushed = home.json(&["hush"]);
    let queued = hushed["dropped"].as_u64().expect("a count") + u64::from(hushed["cut"] == true);
    Attempt { worked: queued == count as u64, ..attempt }
}

fn message(home: &Home, bytes: usize) -> Attempt {
    home.write("input", json!({ "source": "a".repeat(bytes) }).to_string());
    let mut grpcurl = home.command("timeout");
    grpcurl.args([
        "60",
        "grpcurl",
        "-plaintext",
        "-d",
        "@",
        "-H",
        &format!("authorization: Bearer {}", home.token()),
    ]);
    timed(home, grpcurl.args([&home.url("playback"), "vox.playback.v1.PlaybackService/Hush"]))
}

/// A cloned repo's, which every hook there reads.
fn settings(home: &Home, bytes: usize) -> Attempt {
    home.write("input", "");
    fs_err::create_dir_all(home.repo("cloned").join(".punt-labs/vox")).expect("a scratch folder");
    write(
        home,
        "cloned/.punt-labs/vox/vox.md",
        ["", "something: else\n", "\nvoice: bryce\n"],
        bytes,
    );
    let mut status = capped_command(home, &["--json", "status"]);
    timed(home, status.current_dir(home.path("cloned"))).proven_by("\"bryce\"")
}

fn manifest(home: &Home, bytes: usize) -> Attempt {
    home.write("input", "");
    fs_err::create_dir_all(home.path("Music/vox/big")).expect("a scratch folder");
    home.write("Music/vox/big/1.mp3", tone(400, 0.3, 0.2));
    let part = r#"{"index":1,"file":"1.mp3","status":"ready"}"#;
    let head = format!(r#"{{"id":"a1b2c3","format":"playlist","parts":[{part}"#);
    write(home, "Music/vox/big/manifest.json", [&head, &format!(",{part}"), "]}"], bytes);
    let mut attempt = capped(home, &["--json", "music", "list"]).proven_by("a1b2c3");
    if !attempt.worked {
        attempt.output += &home.run(&["doctor"]).stdout;
    }
    fs_err::remove_dir_all(home.path("Music/vox/big")).expect("the album");
    attempt
}

/// A file of just `bytes`: a head, as much filler as fits, and a tail.
fn write(home: &Home, name: &str, [head, filler, tail]: [&str; 3], bytes: usize) {
    let room = bytes.min(MOST_WRITTEN) - head.len() - tail.len();
    let middle = filler.repeat(room / filler.len()) + &" ".repeat(room % filler.len());
    let mut file = fs_err::File::create(home.path(name)).expect("a scratch file");
    let written = file.write_all([head, &middle, tail].concat().as_bytes());
    written.and_then(|()| file.set_len(bytes as u64)).expect("a scratch file");
}

fn capped_command(home: &Home, arguments: &[&str]) -> Command {
    let mut command = home.command("timeout");
    command
        .args(["60", "prlimit", &format!("--data={MOST_MEMORY}")])
        .arg(built("vox"))
        .args(arguments);
    command
}

fn capped(home: &Home, arguments: &[&str]) -> Attempt {
    timed(home, &mut capped_command(home, arguments))
}

/// With the file `input` on its stdin.
fn timed(home: &Home, command: &mut Command) -> Attempt {
    command.stdin(fs_err::File::open(home.path("input")).expect("the input").into_file());
    let start = Instant::now();
    let ended = command.output().expect("timeout is installed");
    let took = start.elapsed();
    let output = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned();
    assert!(ended.status.code().is_some_and(|code| code < 124), "{}: {output:.2000}", ended.status);
    Attempt { took, worked: ended.status.success(), output }
}

impl Attempt {
    fn proven_by(self, words: &str) -> Self {
        Self { worked: self.worked && self.output.contains(words), ..self }
    }
}
