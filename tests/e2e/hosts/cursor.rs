//! Cursor, by its documented payloads. The real program needs an account, and is not run.

use std::path::PathBuf;

use serde_json::{Value, json};
use vox_rig::agents::{self, Terminal};
use vox_rig::{Finished, Home, Layout, Rig, Run, wait};

use super::{ASKED, QUESTION};
use crate::{column, text};

const HOOKS: &str = ".cursor/hooks.json";
const SERVERS: &str = ".cursor/mcp.json";

fn read(home: &Home, name: &str) -> String {
    fs_err::read_to_string(home.path(name)).unwrap()
}

fn read_json(home: &Home, name: &str) -> Value {
    serde_json::from_str(&read(home, name)).unwrap()
}

struct Cursor {
    repo: PathBuf,
    rig: Rig,
}

impl Cursor {
    fn new() -> Self {
        let rig = Rig::steady(Layout::Together);
        rig.configure("rate", "200");
        Self { repo: rig.enabled_repo("shop"), rig }
    }

    fn installed() -> Self {
        let cursor = Self::new();
        cursor.rig.run(&["install", "--host", "cursor"]).ok();
        cursor
    }

    fn payload(&self, event: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = event.into();
        fields["conversation_id"] = "c7".into();
        fields["workspace_roots"] = json!([self.repo]);
        fields
    }

    /// The installed hook of `event`, as Cursor gives it to a shell.
    fn line(&self, event: &str, fields: Value) -> String {
        let hook = &read_json(&self.rig, HOOKS)["hooks"][event][0];
        format!("{} <<'END'\n{}\nEND\n", text(&hook["command"]), self.payload(event, fields))
    }

    /// Runs its own hook and then Claude Code's, and returns what its own printed.
    #[track_caller]
    fn sends(&self, event: &str, fields: Value) -> Finished {
        let mut shell = self.rig.command("sh");
        shell.args(["-c", &self.line(event, fields.clone())]).current_dir(self.rig.path(".cursor"));
        let own = shell.run().ok();
        assert_eq!(self.rig.hook(&self.payload(event, fields)).ok().output().trim(), "");
        own
    }

    #[track_caller]
    fn has_said(&self, texts: &[&str]) {
        assert_eq!(column(&self.rig.ended_history(texts.len()), "text"), texts);
    }

    fn state(&self) -> Value {
        self.rig.wait_for_events();
        self.rig.json(&["status"])["sessions"][0]["state"].take()
    }
}

#[test]
fn an_install_keeps_the_users_own_and_the_version_that_they_need() {
    let mut home = Home::without_speaker();
    agents::provide(&mut home, &[], &[]);
    let own = [
        (
            HOOKS,
            "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [\n      { \"command\": \"./beep.sh\" }\n    ]\n  }\n}\n",
        ),
        (SERVERS, "{\n  \"mcpServers\": {\n    \"docs\": { \"command\": \"docs\" }\n  }\n}\n"),
    ];
    own.iter().for_each(|(name, content)| drop(home.write(name, content)));
    home.run(&["doctor"]).mentions("vox install --host cursor");
    home.run(&["install"]).ok().mentions("Cursor");
    home.run(&["doctor"]).mentions("Vox is installed in Cursor.");
    assert_eq!(home.json(&["install"])["hosts"][0]["changed"], false);
    assert_eq!(read_json(&home, HOOKS)["hooks"]["stop"][0]["command"], "./beep.sh");

    let server = &read_json(&home, SERVERS)["mcpServers"]["mic"];
    let mut mic = home.command(text(&server["command"]));
    let mut mic = mic.arg(text(&server["args"][0])).start();
    let client = json!({ "name": "cursor", "version": "1" });
    let params =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let hello = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    let mut input = mic.stdin();
    std::io::Write::write_all(&mut input, format!("{hello}\n").as_bytes()).unwrap();
    wait::until("the server's answer", || mic.stdout_so_far().contains("serverInfo"));

    home.run(&["uninstall"]).ok();
    own.iter().for_each(|(name, content)| assert_eq!(read(&home, name), *content));

    fs_err::remove_dir_all(home.path(".cursor")).unwrap();
    home.run(&["install", "--host", "cursor"]).ok();
    home.run(&["uninstall"]).ok();
    assert!(!home.path(HOOKS).exists() && !home.path(SERVERS).exists());

    home.run(&["install", "--host", "cursor"]).ok();
    let mut hooks = read_json(&home, HOOKS);
    hooks["hooks"]["afterFileEdit"] = json!([{ "command": "./format.sh" }]);
    home.write(HOOKS, hooks.to_string());
    home.run(&["uninstall"]).ok();
    let left =
        json!({ "version": 1, "hooks": { "afterFileEdit": [{ "command": "./format.sh" }] } });
    assert_eq!(read_json(&home, HOOKS), left);
    home.run(&["launch", "cursor", "go"]).exits(1);
}

#[test]
fn each_event_is_told_once_and_a_prompt_is_taken_when_a_turn_ends() {
    let it = Cursor::installed();
    let (rig, completed) = (&it.rig, json!({ "status": "completed", "loop_count": 0 }));
    it.sends("sessionStart", json!({ "session_id": "c7", "is_background_agent": false }));
    it.sends("beforeSubmitPrompt", json!({ "prompt": "fix the parser" }));
    it.sends("afterAgentResponse", json!({ "text": "Shall I look first? I will." }));
    let tool =
        json!({ "tool_name": "Shell", "tool_input": { "command": "make" }, "tool_output": "plum" });
    it.sends("postToolUse", tool);
    it.sends("afterAgentResponse", json!({ "text": QUESTION }));
    assert_eq!(it.state(), "working");
    assert_eq!(it.sends("stop", completed.clone()).stdout, "");
    it.has_said(&[ASKED]);
    rig.assert_heard(ASKED);
    let request = &rig.json(&["inbox"])["requests"][0];
    assert_eq!(["name", "host", "session"].map(|it| text(&request[it])), ["shop", "cursor", "c7"]);
    assert_eq!(request["answers"], json!(["jump"]));
    rig.run(&["reply", "shop", "Yes."]).exits(1).mentions("vox jump");
    let context = rig.run(&["context", "show"]).ok();
    assert_eq!(context.stdout.matches("fix the parser").count(), 1);
    context.mentions("command: make").mentions("plum").mentions(QUESTION);

    // It is never asked for a summary of its own.
    rig.configure("summary", "agent");
    it.sends("beforeSubmitPrompt", json!({ "prompt": "yes" }));
    rig.wait_for_events();
    assert_eq!(rig.json(&["reply", "shop", "Then the docs."])["receipt"], "queued");
    it.sends("afterAgentResponse", json!({ "text": "The branch is pushed." }));
    let printed = it.sends("stop", completed.clone()).json();
    assert_eq!(printed, json!({ "followup_message": "Then the docs." }));
    assert_eq!(it.state(), "working");
    let said = json!({ "content": [{ "type": "text", "text": "The docs are written." }] });
    let transcript =
        rig.write("c7.jsonl", json!({ "role": "assistant", "message": said }).to_string());
    let stop = json!({ "status": "completed", "loop_count": 1, "transcript_path": transcript });
    assert_eq!(it.sends("stop", stop).stdout, "");
    it.has_said(&[ASKED, "shop: The docs are written."]);

    // What was held for a turn goes when the user stops that turn.
    it.sends("beforeSubmitPrompt", json!({ "prompt": "go on" }));
    rig.wait_for_events();
    rig.run(&["sessions", "steer", "shop", "Drop the table."]).ok();
    assert_eq!(it.sends("stop", json!({ "status": "aborted" })).stdout, "");
    assert_eq!(it.state(), "idle");
    it.sends("beforeSubmitPrompt", json!({ "prompt": "try again" }));
    assert_eq!(it.sends("stop", completed).stdout, "");
    it.sends("afterAgentResponse", json!({ "text": "Shall I tag it?" }));
    rig.wait_for_events();
    assert_eq!(rig.json(&["inbox"])["requests"][0]["summary"], "shop asks: Shall I tag it?");

    it.sends("stop", json!({ "status": "error" }));
    rig.wait_for_events();
    assert_eq!(rig.json(&["inbox"])["requests"][0]["kind"], "failure");
    it.sends("sessionEnd", json!({ "session_id": "c7", "reason": "user_close" }));
    rig.wait_for_events();
    assert_eq!(rig.json(&["status"])["sessions"], json!([]));
    assert!(rig.vox_files("run/replies").is_empty());
}

#[test]
fn with_only_claude_codes_hook_a_turn_is_still_told_and_other_events_are_logged() {
    let it = Cursor::new();
    it.rig.hook(&it.payload("stop", json!({}))).ok();
    assert_eq!(it.rig.ended_history(1)[0]["session"], "c7");
    let request = &it.rig.json(&["inbox"])["requests"][0];
    assert_eq!(["name", "host", "kind"].map(|it| text(&request[it])), ["shop", "cursor", "done"]);

    it.rig.run(&["log", "debug"]).ok();
    it.rig.hook(&it.payload("afterTabFileEdit", json!({}))).ok();
    assert!(it.rig.log().contains("afterTabFileEdit"));
}

#[test]
fn its_command_line_is_jumped_to_and_cannot_answer_for_the_user() {
    let it = Cursor::installed();
    let (rig, program) = (&it.rig, it.rig.path("cursor-agent"));
    fs_err::os::unix::fs::symlink("/bin/sh", &program).unwrap();
    rig.write("hook", it.line("beforeSubmitPrompt", json!({ "prompt": "go" })));
    let script = format!(
        "sh hook; until [ -e go ]; do sleep 0.1; done; '{}' reply shop Go; sleep 600; :",
        vox_rig::built("vox").display()
    );
    let terminal =
        Terminal::open(rig.command(program).args(["-c", &script]).current_dir(rig.path("")));
    wait::until("its turn", || rig.json(&["status"])["sessions"][0]["state"] == "working");
    rig.write("go", "");
    terminal.wait_for("only the user");
    let tmux = |words: &[&str]| terminal.tmux(words).run().ok().stdout;
    let its_own = tmux(&["display", "-p", "#{pane_id}"]);
    tmux(&["new-window", "sleep", "600"]);
    rig.run(&["jump", "shop"]).ok();
    assert_eq!(tmux(&["display", "-p", "#{pane_id}"]), its_own);
}
