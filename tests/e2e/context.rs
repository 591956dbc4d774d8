//! The context store, fed by real hooks and read by `vox context`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use vox_rig::breaking::Clock;
use vox_rig::{Home, Process, Run, claude, wait};

use crate::{column, text};

const SESSION: &str = "first-session";

struct Scene {
    daemon: Option<Process>,
    home: Home,
    repo: PathBuf,
}

impl Scene {
    fn new() -> Self {
        let home = Home::without_speaker();
        home.run(&["config", "set", "notify", "n"]).ok();
        Self { daemon: Some(home.voxd(&[])), repo: home.enabled_repo("shop"), home }
    }

    fn hook_in(&self, repo: &Path, name: &str, fields: Value) {
        self.home.hook(&claude::event(name, repo, SESSION, fields));
        // With no daemon, the events are meant to pile up.
        if self.daemon.is_some() {
            self.home.wait_for_events();
        }
    }

    fn hook(&self, name: &str, fields: Value) {
        self.hook_in(&self.repo, name, fields);
    }

    fn turn(&self, prompt: &str, reply: &str) {
        self.hook("UserPromptSubmit", json!({ "prompt": prompt }));
        self.hook("Stop", json!({ "last_assistant_message": reply }));
    }

    fn shown(&self) -> Value {
        self.home.json(&["context", "show"])
    }

    fn stored(&self) -> String {
        let files = self.home.vox_files("context");
        files.iter().map(|file| fs_err::read_to_string(file).unwrap()).collect()
    }

    fn count(&self) -> PathBuf {
        self.home.vox_files("run/counts").remove(0)
    }
}

fn entries(shown: &Value) -> &[Value] {
    shown["entries"].as_array().unwrap()
}

#[test]
fn recent_turns_a_digest_and_search_survive_a_restart() {
    let mut scene = Scene::new();
    scene.turn("Why is checkout slow?", "The cart is loaded twice.");
    scene.hook("UserPromptSubmit", json!({ "prompt": "Mend it" }));
    scene.hook("PostToolUseFailure.Bash", json!({}));
    scene.hook("Stop", json!({ "last_assistant_message": "It is mended." }));
    let latest = scene.home.json(&["context", "show", "first", "-n", "1"]);
    assert_eq!(column(entries(&latest), "kind"), ["prompt", "tool", "reply"]);
    let tool = &entries(&latest)[1];
    assert!(
        text(&tool["text"]).contains("echo boom") && text(&tool["result"]).contains("Exit code 3")
    );
    assert!(
        text(&latest["digest"][0])
            .ends_with("User: Why is checkout slow? | Agent: The cart is loaded twice.")
    );

    scene.daemon.take();
    scene.daemon = Some(scene.home.voxd(&[]));
    assert_eq!(scene.home.json(&["context", "show", "first", "-n", "1"]), latest);
    let found = scene.home.json(&["context", "show", "--search", "TWICE cart"]);
    assert_eq!(column(entries(&found), "text"), ["The cart is loaded twice."]);

    assert_eq!(scene.home.json(&["context", "clear"])["sessions"], 1);
    assert!(entries(&scene.shown()).is_empty() && !scene.stored().contains("cart"));
}

#[test]
fn no_secret_is_stored_and_a_huge_result_is_cut() {
    let scene = Scene::new();
    scene.home.write(".punt-labs/vox/keys.env", "OPENAI_API_KEY=plainlookingvalue\n");
    scene.turn("Use plainlookingvalue for it", "Set DB_PASSWORD=hunter22 first.");
    let nested = json!({ "user": { "token": "nested4value" }, "name": "kept" }).to_string();
    scene.hook("PostToolUse.mcp", json!({ "tool_response": [{ "type": "text", "text": nested }] }));
    let (input, response) = (json!({ "command": "cat ./.env" }), json!({ "stdout": "PET=rover" }));
    scene.hook("PostToolUse.Bash", json!({ "tool_input": input, "tool_response": response }));
    let (input, response) = (json!({ "command": "pass show db" }), json!({ "stdout": "marmot" }));
    scene.hook("PostToolUse.Bash", json!({ "tool_input": input, "tool_response": response }));
    let input = json!({ "command": "echo walrus | sudo -S ls \u{202e}txt.exe" });
    scene.hook("PostToolUse.Bash", json!({ "tool_input": input }));
    let huge = format!("{}the last line", "a line of output\n".repeat(200_000));
    scene.hook("PostToolUse.Bash", json!({ "tool_response": { "stdout": huge } }));

    let shown = scene.shown().to_string();
    assert!(shown.contains("name: kept") && shown.contains("the last line"), "{shown}");
    scene.home.run(&["context", "show"]).ok().mentions("ls \u{fffd}txt.exe");
    let stored = scene.stored();
    assert!(stored.len() < 8 * 1024);
    for secret in ["plainlookingvalue", "hunter22", "nested4value", "rover", "marmot", "walrus"] {
        assert!(!stored.contains(secret) && !shown.contains(secret), "{stored}");
    }
}

#[test]
fn a_lost_event_is_a_gap_which_the_sessions_end_brings_to_light() {
    let scene = Scene::new();
    scene.turn("Go", "Done.");
    // This hook numbers its event, and cannot deliver it.
    let mut payload = claude::payload("PostToolUse.Bash", &scene.repo);
    payload["session_id"] = SESSION.into();
    let nowhere = format!("unix://{}", scene.home.path("gone.sock").display());
    let mut hook = scene.home.vox(&["hook"]);
    hook.env("VOX_CONVERSATION_URL", nowhere).env("VOX_CONVERSATION_TOKEN", "none");
    hook.feed(payload.to_string()).ok();
    assert_eq!(scene.shown()["closed"], false);

    scene.hook("SessionEnd.other", json!({}));
    let shown = scene.shown();
    assert_eq!(column(entries(&shown), "kind"), ["prompt", "reply", "gap", "ended"]);
    assert_eq!((&shown["missing"], &shown["closed"]), (&json!(1), &json!(true)));
    assert!(scene.home.vox_files("run/counts").is_empty());
}

#[test]
fn an_event_that_cannot_be_numbered_is_kept_and_shows_in_status() {
    let scene = Scene::new();
    scene.turn("Go", "Done.");
    let held = fs_err::File::open(scene.count()).unwrap();
    held.file().lock().unwrap();
    scene.hook("UserPromptSubmit", json!({ "prompt": "Again" }));
    assert_eq!(column(entries(&scene.shown()), "text"), ["Go", "Done.", "Again"]);
    scene.home.run(&["status"]).mentions("An event of shop could not be numbered");
}

#[test]
fn another_session_reads_it_only_if_the_user_opts_in() {
    let scene = Scene::new();
    scene.turn("A private plan", "Noted.");
    let read_by = |reader: &str| {
        let mut show = scene.home.vox(&["--json", "context", "show", SESSION]);
        show.env("CLAUDE_CODE_SESSION_ID", reader).current_dir(&scene.repo).run()
    };
    read_by(SESSION).ok().mentions("A private plan");
    read_by("second-session").exits(1).mentions("NOT_SHARED");
    fs_err::write(scene.repo.join(".punt-labs/vox/vox.md"), "---\ncontext.share: y\n---\n")
        .unwrap();
    read_by("second-session").exits(1);
    scene.home.run(&["config", "set", "context.share", "y"]).ok();
    read_by("second-session").ok().mentions("A private plan");
}

#[test]
fn nothing_is_kept_of_a_repo_that_is_not_enabled_or_with_the_setting_off() {
    let scene = Scene::new();
    let (other, prompt) = (scene.home.repo("other"), json!({ "prompt": "Hello" }));
    scene.home.hook(&claude::event("UserPromptSubmit", &other, "another", prompt));
    scene.home.run(&["context", "show"]).exits(1).mentions("vox enable");
    scene.home.run(&["config", "set", "context.keep", "n"]).ok();
    scene.turn("Go", "Done.");
    assert!(entries(&scene.shown()).is_empty());
    assert_eq!(scene.stored(), "");
}

#[test]
fn an_event_that_waits_for_the_daemon_is_kept() {
    let mut scene = Scene::new();
    scene.daemon.take();
    scene.turn("Go", "Done.");
    wait::until("both events", || scene.stored().contains("Done."));
    assert_eq!(column(entries(&scene.shown()), "text"), ["Go", "Done."]);
}

#[test]
fn a_clock_that_leaps_forward_deletes_no_context_or_call_until_it_has_held_for_a_day() {
    let mut scene = Scene::new();
    scene.turn("Go", "Done.");
    scene.shown();
    let call = scene.home.write(".punt-labs/vox/calls/20260101-000000-000-summary.md", "Agreed.");
    let clock = Clock::of(&mut scene.home);
    for (days, is_kept) in [(400, true), (0, true), (400, true), (401, false)] {
        scene.daemon.take();
        clock.set_days(days);
        scene.daemon = Some(scene.home.voxd(&[]));
        // Each is answered only after a sweep.
        scene.home.run(&["context", "show"]);
        scene.home.run(&["call", "log"]);
        assert_eq!([scene.stored().contains("Done."), call.exists()], [is_kept; 2], "day {days}");
    }
}
