//! How soon an approval reaches its agent, and what waiting costs.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;
use vox_rig::{claude, wait};

use crate::report::{Row, Samples};
use crate::stage::{Stage, busy_seconds, megabytes};

const WAITING: usize = 100;
/// Long enough for the speaker to have been released.
const TO_SETTLE: Duration = Duration::from_secs(5);
const REST: Duration = Duration::from_secs(20);

/// Not by `Run`, whose looking would add to the time.
pub(crate) fn request(stage: &Stage, repo: &Path, session: &str, command: &str) -> Child {
    let input = json!({ "tool_input": { "command": command } });
    let payload = claude::event("PermissionRequest.Bash", repo, session, input);
    let hook = stage.vox(&["hook"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut hook = hook.expect("vox");
    hook.stdin.take().expect("a pipe").write_all(payload.to_string().as_bytes()).expect("a hook");
    hook
}

pub(crate) fn inbox(stage: &Stage) -> Vec<Row> {
    let repo = stage.enabled_repo("shop");
    let holds = |count| {
        wait::until("the requests", || stage.json(&["inbox"])["requests"][count - 1].is_object());
    };
    let approval = Samples::timed(|run| {
        let hook = request(stage, &repo, "bench", &format!("make {run}"));
        holds(1);
        let start = Instant::now();
        let mut approve =
            stage.vox(&["approve", "shop"]).stdout(Stdio::null()).spawn().expect("vox");
        let printed = hook.wait_with_output().expect("its end").stdout;
        let time = start.elapsed();
        assert!(approve.wait().expect("its end").success());
        assert!(String::from_utf8_lossy(&printed).contains("allow"));
        time
    });

    let hooks =
        Vec::from_iter((0..WAITING).map(|it| request(stage, &repo, &format!("s{it}"), "make")));
    holds(WAITING);
    stage.hush();
    std::thread::sleep(TO_SETTLE);
    let busy = || stage.busy_seconds() + hooks.iter().map(|it| busy_seconds(it.id())).sum::<f64>();
    let (start, before) = (Instant::now(), busy());
    std::thread::sleep(REST);
    let load = 100.0 * (busy() - before) / start.elapsed().as_secs_f64();
    let memory = Samples::new("MB", hooks.iter().map(|it| megabytes(it.id())));
    for mut hook in hooks {
        assert!(hook.try_wait().expect("a hook").is_none(), "it stopped waiting");
        hook.kill().and_then(|()| hook.wait()).expect("its end");
    }
    vec![
        approval.at_most("`vox approve` starting, to the hook's exit", 50.0, "fixed"),
        Samples::new("% of a core", [load]).at_most(
            "100 requests at rest, with their hooks",
            0.1,
            "fixed",
        ),
        memory.row("A waiting hook, memory"),
    ]
}
