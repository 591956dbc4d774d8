//! How soon an approval reaches its agent, and what waiting costs.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use vox_rig::agents::{self, Agent, Reply, Terminal};
use vox_rig::{Browser, Home, Layout, Panel, Rig, claude, wait};

use crate::report::{Row, Samples};
use crate::stage::{Stage, busy_seconds, megabytes};

const WAITING: usize = 100;
/// Long enough for the speaker to have been released.
const TO_SETTLE: Duration = Duration::from_secs(5);
const REST: Duration = Duration::from_secs(20);

/// Not by `Run`, whose looking would add to the time.
pub(crate) fn request(home: &Home, repo: &Path, session: &str, command: &str) -> Child {
    let input = json!({ "tool_input": { "command": command } });
    let payload = claude::event("PermissionRequest.Bash", repo, session, input);
    let hook = home.vox(&["hook"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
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
    // Some notices are still on their way to the queue at the first hush.
    for _ in 0..2 {
        stage.hush();
        std::thread::sleep(TO_SETTLE);
    }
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

/// Five real sessions on two hosts go through a task with no key pressed in their terminals after the first prompt.
pub(crate) fn five_agents(_: &Stage) -> Vec<Row> {
    let mut rig = Rig::fresh(Layout::Together);
    rig.install_voices();
    let [shop, billing] = ["shop", "billing"].map(|name| rig.enabled_repo(name));
    rig.write("billing/opencode.json", json!({ "permission": { "bash": "ask" } }).to_string());
    let model = agents::provide(&mut rig, &[Agent::Claude, Agent::Opencode], &[&shop, &billing]);
    rig.run(&["install"]).ok();
    let waiting = |kind: &str, count| -> Vec<Value> {
        wait::for_value(&format!("{count} of the kind {kind}"), || {
            let all = rig.json(&["inbox"])["requests"].as_array()?.clone();
            Some(Vec::from_iter(all.into_iter().filter(|it| it["kind"] == kind)))
                .filter(|it| it.len() == count)
        })
    };
    let tasks = ["coupons", "refunds", "taxes", "invoices", "receipts"];
    let place = |at| match at {
        0..3 => (Agent::Claude, &shop, "Bash", "for shortcuts"),
        _ => (Agent::Opencode, &billing, "bash", "Ask anything"),
    };
    let begin = |(at, task): (usize, &str)| {
        let (agent, repo, tool, ready) = place(at);
        let terminal = Terminal::open(&agent.interactive(&rig, repo));
        terminal.wait_for(ready);
        model.script([Reply::tool(
            tool,
            json!({ "command": format!("touch {task}"), "description": "Begin" }),
        )]);
        terminal.enter(&format!("add {task}"));
        waiting("permission", at + 1);
        terminal
    };
    let _terminals = Vec::from_iter(tasks.into_iter().enumerate().map(begin));
    eprintln!("{}", rig.run(&["inbox"]).ok().stdout);

    let panel = Panel::start(&rig, &rig.path(""));
    let browser = Browser::open(&rig, &panel.url);
    let name = |request: &Value| request["name"].as_str().expect("a name").to_owned();
    model.script(tasks.map(|_| Reply::text("The file is there. Shall I commit it?")));
    for (at, request) in waiting("permission", tasks.len()).iter().enumerate() {
        let card = format!(".session:has-text('touch {}')", tasks[at]);
        match at % 2 {
            0 => drop(rig.run(&["approve", &name(request)]).ok()),
            _ => browser.click(&format!("{card} .answer[aria-disabled=false]:has-text('Approve')")),
        }
    }
    let questions = waiting("question", tasks.len());
    model.script(tasks.map(|_| Reply::text("It is committed.")));
    for question in &questions {
        assert_eq!(
            rig.json(&["reply", &name(question), "Yes, commit it."])["receipt"],
            "delivered"
        );
    }
    waiting("done", tasks.len());
    let undone = (0..tasks.len()).filter(|at| !place(*at).1.join(tasks[*at]).exists()).count();
    vec![Samples::new("tasks", [undone as f64]).at_most(
        "Five real sessions, run from outside: left undone",
        0.0,
        "none",
    )]
}
