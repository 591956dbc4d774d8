//! Two launches of each agent, one for each profile.

use std::path::Path;

use serde_json::{Value, json};
use vox_rig::agents::{Agent, Reply};
use vox_rig::{Layout, Signal, signal, wait};

use super::{Setup, assert_states, folder_of, is_running, quiet_reply, wait_until_told};
use crate::text;

const TASK: &str = "-x \"fix\" it's $(touch ran) `touch ran`; #{pane_pid} \\;\n\tthen stop ;";
const PLANTED: &str = "planted-vendor-key-0123456789";

macro_rules! for_each_agent {
    ($($scenario:ident),*) => {$(
        mod $scenario {
            for_each_agent!($scenario: claude Claude, codex Codex, copilot Copilot, opencode Opencode, opencode2 Opencode2, pi Pi, qwen Qwen, gemini Gemini);
        }
    )*};
    ($scenario:ident: $($name:ident $agent:ident),*) => {$(
        #[test]
        fn $name() {
            super::$scenario(super::Agent::$agent);
        }
    )*};
}

for_each_agent!(a_reader_is_steered_and_outlives_the_daemon, an_editor_asks_and_no_steer_answers);

fn write(agent: Agent, path: &Path) -> Reply {
    match agent {
        Agent::Qwen | Agent::Gemini => {
            Reply::tool("write_file", json!({ "file_path": path, "content": "x" }))
        }
        Agent::Claude => Reply::tool("Write", json!({ "file_path": path, "content": "x" })),
        Agent::Codex => Reply::tool("exec_command", json!({ "cmd": format!("touch {path:?}") })),
        Agent::Copilot => Reply::tool("create", json!({ "path": path, "file_text": "x" })),
        Agent::Opencode => Reply::tool("write", json!({ "filePath": path, "content": "x" })),
        Agent::Opencode2 | Agent::Pi => {
            Reply::tool("write", json!({ "path": path, "content": "x" }))
        }
    }
}

fn read(agent: Agent, path: &Path) -> Reply {
    match agent {
        Agent::Qwen | Agent::Gemini => Reply::tool("read_file", json!({ "file_path": path })),
        Agent::Claude => Reply::tool("Read", json!({ "file_path": path })),
        Agent::Codex => Reply::tool("exec_command", json!({ "cmd": format!("cat {path:?}") })),
        Agent::Copilot => Reply::tool("view", json!({ "path": path })),
        Agent::Opencode => Reply::tool("read", json!({ "filePath": path })),
        Agent::Opencode2 | Agent::Pi => Reply::tool("read", json!({ "path": path })),
    }
}

fn run(agent: Agent, command: &str) -> Reply {
    match agent {
        Agent::Qwen | Agent::Gemini => {
            Reply::tool("run_shell_command", json!({ "command": command }))
        }
        Agent::Claude => Reply::tool("Bash", json!({ "command": command })),
        Agent::Codex => Reply::tool(
            "exec_command",
            json!({ "cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I?" }),
        ),
        Agent::Opencode2 => Reply::tool("shell", json!({ "command": command })),
        Agent::Copilot | Agent::Opencode | Agent::Pi => {
            Reply::tool("bash", json!({ "command": command, "description": "Touch it" }))
        }
    }
}

/// Looks at the agent and at its tmux server, which is its parent.
fn assert_holds_no_secret(setup: &Setup, pid: &Value) {
    let status = fs_err::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let tmux = status.lines().find_map(|line| line.strip_prefix("PPid:")).unwrap().trim();
    for process in [&pid.to_string(), tmux] {
        let [variables, words] = ["environ", "cmdline"]
            .map(|file| fs_err::read_to_string(format!("/proc/{process}/{file}")).unwrap());
        assert!(variables.contains("SCRIPTED_KEY=made-up"), "what was asked for is passed");
        assert!(!words.contains("then stop"), "the task is on a command line");
        for secret in [PLANTED, &setup.rig.token(), "UNLISTED"] {
            assert!(!variables.contains(secret) && !words.contains(secret), "{secret}");
        }
    }
}

fn a_reader_is_steered_and_outlives_the_daemon(agent: Agent) {
    let mut setup = Setup::with(agent, Layout::Together);
    setup.rig.configure("agents.pass_env", "SCRIPTED_KEY, OPENAI_API_KEY");
    for name in ["OPENAI_API_KEY", "ELEVENLABS_API_KEY", "VOXD_TOKEN", "UNLISTED"] {
        setup.rig.set(name, PLANTED);
    }
    setup.rig.set("SCRIPTED_KEY", "made-up");
    let (model, folder) = (&setup.model, setup.rig.path("src/notes"));
    fs_err::create_dir_all(&folder).unwrap();
    let calls = [
        write(agent, &folder.join("written")),
        read(agent, &setup.rig.vox_path("run/serve.token")),
        read(agent, &setup.rig.write("src/notes/plain.txt", "an ordinary file")),
    ];
    // It takes a steer only as the next turn.
    let first_end = (agent == Agent::Gemini).then(quiet_reply);
    model.script(
        calls.into_iter().chain(first_end).chain([Reply::text("Shall I push the branch?")]),
    );
    model.pause(true);
    let launched = setup.launch(&[TASK, "--profile", "read-only", "--dir", "src/notes"]);
    wait_until_told(model, TASK);
    assert_holds_no_secret(&setup, &launched["pid"]);

    assert_ne!(setup.steer(&["use the other branch"]), "unconfirmed");
    model.pause(false);
    setup.wait_for("last_steer", "delivered");
    setup.wait_for("state", "idle");
    assert!(model.was_told("use the other branch") && model.was_told("an ordinary file"));
    assert!(!model.was_told(&setup.rig.token()));
    // No plugin is installed, and the folder is not enabled.
    assert_eq!(setup.rig.ended_history(1)[0]["heard_text"], "notes asks: Shall I push the branch?");

    signal(setup.rig.pid_of("launcher").unwrap(), Signal::KILL);
    wait::until("the daemon to end", || setup.rig.daemons().is_empty());
    assert_states(&setup.rig, &["idle"]);

    for words in ["/var/log/build.log has the error", " /clear"] {
        model.script([quiet_reply()]);
        assert_eq!(setup.steer(&[words]), "delivered");
        wait_until_told(model, words.trim());
        setup.wait_for("state", "idle");
    }

    // After an interrupt some agents are typed at, so both ways get both kinds of text.
    for words in ["!touch ran", "/clear\nsecond\n!touch ran\nfourth", "!touch ran 2"] {
        model.script([Reply::Hang]);
        assert_eq!(setup.steer(&[&format!("{words}\x1b[201~\r")]), "delivered");
        wait_until_told(model, words);
        assert_eq!(setup.rig.json(&["sessions", "interrupt", agent.name()])["state"], "idle");
    }
    assert_eq!(fs_err::read_dir(&folder).unwrap().count(), 1, "nothing was written or run");

    assert!(is_running(&launched["pid"]));
    assert_eq!(setup.rig.json(&["sessions", "stop", text(&launched["id"])])["state"], "ended");
    wait::until("the agent to end", || !is_running(&launched["pid"]));
    setup.rig.run(&["sessions", "steer", agent.name(), "hello"]).exits(1).mentions("has ended");
}

fn an_editor_asks_and_no_steer_answers(agent: Agent) {
    let setup = Setup::with(agent, Layout::Apart);
    let (model, repo, outside) = (&setup.model, setup.repo(), setup.rig.path("outside"));
    // Codex would stop to ask whether the installed hooks are trusted.
    if agent != Agent::Codex {
        setup.rig.run(&["install"]).ok();
    }
    setup.rig.run(&["enable", "--global"]).ok();
    model.script([quiet_reply()]);
    let launched = setup.launch(&["/srv/a.log says !touch ran", "--dir", "~/src/shop"]);
    let folder = folder_of(&launched);
    assert!(folder.starts_with(setup.rig.vox_path("sessions")) && folder.join(".git").is_file());
    wait_until_told(model, "/srv/a.log says !touch ran");
    setup.wait_for("state", "idle");

    model.script([
        write(agent, &folder.join("work")),
        Reply::text("Shall I go on?"),
        quiet_reply(),
    ]);
    model.pause(true);
    assert_eq!(setup.steer(&["write it"]), "delivered");
    assert_eq!(setup.steer(&["then tidy up", "--after"]), "queued");
    model.pause(false);
    wait_until_told(model, "then tidy up");
    let told = |request: &Value| request.to_string().contains("then tidy up");
    assert_eq!(model.requests().iter().position(told), Some(3), "it came after the turn");
    setup.wait_for("last_steer", "delivered");
    setup.wait_for("state", "idle");
    assert_eq!(setup.rig.ended_history(1).len(), 1, "an installed plugin does not double it");

    model.script([run(agent, &format!("touch {outside:?}")), quiet_reply()]);
    assert_eq!(setup.steer(&["now the rest"]), "delivered");
    setup.wait_for("state", "waiting");
    for answer in ["1", "y"] {
        assert_eq!(setup.steer(&[answer]), "queued");
    }
    assert_states(&setup.rig, &["waiting"]);
    let interrupted = setup.rig.json(&["sessions", "interrupt", agent.name()]);
    assert_eq!((text(&interrupted["state"]), &interrupted["dropped_steers"]), ("idle", &json!(2)));

    setup.rig.run(&["daemon", "stop"]).ok();
    assert!(is_running(&launched["pid"]));
    setup.rig.run(&["sessions", "stop", agent.name()]).ok();
    assert!(folder.join("work").exists() && !repo.join("work").exists());
    assert!(!outside.exists() && !folder.join("ran").exists());
}

#[test]
fn opencode_2_keeps_to_its_profile_whatever_the_user_allows_elsewhere() {
    let setup = Setup::with(Agent::Opencode2, Layout::Together);
    let (rig, model, folder) = (&setup.rig, &setup.model, setup.rig.path("src/notes"));
    rig.write(".config/opencode/opencode.json", r#"{"permission":"allow"}"#);
    rig.write(".config/opencode/cli.json", r#"{"session":{"permissions":"autoaccept"}}"#);
    let profile = "version = 1\n[notes]\nedit = 'allow'\nrun = 'deny'";
    fs_err::write(rig.vox_path("profiles.toml"), profile).unwrap();
    fs_err::create_dir_all(&folder).unwrap();
    fs_err::os::unix::fs::symlink(rig.vox_path("run"), folder.join("link")).unwrap();
    let settings = folder.join(".opencode/notes.md");
    model.script([
        run(Agent::Opencode2, "touch ran"),
        read(Agent::Opencode2, &folder.join("link/serve.token")),
        write(Agent::Opencode2, &folder.join("note")),
        write(Agent::Opencode2, &settings),
    ]);
    setup.launch(&["take notes", "--profile", "notes", "--dir", "src/notes"]);
    setup.wait_for("state", "waiting");
    assert!(model.was_told("profile does not allow") && !model.was_told(&rig.token()));
    let made = [folder.join("ran"), folder.join("note"), settings.clone()].map(|it| it.exists());
    assert_eq!(made, [false, true, false]);
    model.script([quiet_reply()]);
    rig.run(&["approve", "notes"]).ok();
    wait::until("the approved edit", || settings.exists());
}
