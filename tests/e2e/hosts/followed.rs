//! What is particular to Qwen Code and Gemini CLI, which a process of Vox's follows.

use serde_json::json;
use vox_rig::agents::{Agent, Reply, Terminal};
use vox_rig::{Home, Run, wait};

use super::Setup;
use crate::answering::hosts::is_told;
use crate::inbox::waiting;
use crate::{column, text};

const READY: &str = "Type your message";

fn touch(file: &str) -> Reply {
    Reply::tool("run_shell_command", json!({ "command": format!("touch {file}") }))
}

fn quiet() -> Reply {
    Reply::text("Done.\n\n<!-- vox: skip -->")
}

fn states_are(home: &Home, wanted: &[&str]) {
    wait::until("the sessions' states", || {
        column(home.json(&["status"])["sessions"].as_array().unwrap(), "state") == wanted
    });
}

fn side_files(home: &Home) -> usize {
    let names = fs_err::read_dir(home.vox_path("run")).unwrap().map(|it| it.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with("qwen-")).count()
}

#[test]
fn two_qwens_get_their_own_answers_and_words_are_never_run() {
    let Setup { model, repo, rig, .. } = &Setup::with(Agent::Qwen);
    let notes = rig.enabled_repo("notes");
    let shop = Terminal::open(&Agent::Qwen.interactive(rig, repo));
    // This one is in a terminal that Vox can neither see nor type at.
    let mut unseen = rig.command("env");
    unseen.current_dir(&notes).args(["-u", "TMUX", "qwen", "--approval-mode", "default"]);
    let unseen = Terminal::open(&unseen);
    states_are(rig, &["idle", "idle"]);
    wait::until("what they write to lose its name", || side_files(rig) == 0);

    for (terminal, file) in [(&shop, "one"), (&unseen, "two")] {
        model.script([touch(file)]);
        terminal.wait_for(READY);
        terminal.enter("make a file");
        waiting(rig, "permission", file);
        terminal.wait_for("Yes, allow once");
    }
    model.script([quiet()]);
    rig.run(&["approve", "notes"]).ok();
    unseen.wait_for("Done.");
    assert!(notes.join("two").exists() && !repo.join("one").exists());
    rig.run(&["deny", text(&waiting(rig, "permission", "touch one")["id"])]).ok();
    states_are(rig, &["idle", "idle"]);

    unseen.press("!");
    unseen.wait_for("shell mode enabled");
    let words = "touch ran; it costs $& or $$5";
    model.script([quiet()]);
    assert_eq!(rig.json(&["reply", "notes", words])["receipt"], "delivered");
    is_told(model, words);
    assert!(!notes.join("ran").exists() && !repo.join("one").exists());

    drop((shop, unseen));
    wait::until("their files to go", || {
        side_files(rig) == 0 && rig.vox_files("run/joined").is_empty()
    });
}

#[test]
fn what_qwen_wrote_for_nobody_is_removed_and_is_not_asked_for_without_hooks() {
    let home = Home::without_speaker();
    home.run(&["install", "--host", "qwen"]).ok();
    let mut ended = home.command("true").spawn().unwrap();
    ended.wait().unwrap();
    let [dead, live] = [ended.id(), std::process::id()].map(|pid| pid.to_string());
    let file = |run: &str, kind: &str| home.vox_path(&format!("run/qwen-{run}.{kind}"));
    let kept = file(&live, "events");
    let unread =
        [file("${QWEN_CODE_LAUNCHER_PID}", "events"), file(&dead, "events"), file(&dead, "orders")];
    let stop = json!({ "hook_event_name": "Stop", "session_id": "s1" }).to_string();
    for (command, input) in [("hook", &*stop), ("uninstall", "")] {
        unread.iter().chain([&kept]).for_each(|path| fs_err::write(path, "words").unwrap());
        home.vox(&[command, "--host", "qwen"]).feed(input).ok();
        assert!(kept.exists() && side_files(&home) == 1, "{command}");
    }

    let path = home.write(".qwen/settings.json", r#"{ "disableAllHooks": true }"#);
    let settings = || fs_err::read_to_string(&path).unwrap();
    home.run(&["install", "--host", "qwen"]).ok().mentions("hears nothing");
    assert!(settings().contains("hook --host qwen") && !settings().contains("dualOutput"));

    // Hooks that are switched off after an install.
    fs_err::write(&path, settings().replace("true", "false")).unwrap();
    home.run(&["install", "--host", "qwen"]).ok();
    fs_err::write(&path, settings().replace("false", "true")).unwrap();
    home.run(&["install", "--host", "qwen"]).ok().mentions("stays on the disk");
    home.run(&["uninstall", "--host", "qwen"]).ok();
    assert!(!settings().contains("dualOutput"));
}

#[test]
fn gemini_is_typed_at_only_in_its_own_empty_box() {
    let Setup { model, repo, rig, .. } = &Setup::with(Agent::Gemini);
    let terminal = Terminal::open(&Agent::Gemini.interactive(rig, repo));
    terminal.wait_for(READY);
    states_are(rig, &["idle"]);
    for (key, shown, undo, why) in
        [("!", "shell mode enabled", "Escape", "does not show"), ("z", "> z", "BSpace", "a draft")]
    {
        terminal.press(key);
        terminal.wait_for(shown);
        wait::until(why, || {
            rig.run(&["reply", "shop", "touch ran"]).exits(1).output().contains(why)
        });
        terminal.press(undo);
        terminal.wait_for(READY);
    }

    // The turn that this waits for opens a dialog, which a "1" or an Enter would approve.
    model.script([touch("one"), quiet()]);
    model.pause(true);
    terminal.enter("make a file");
    is_told(model, "make a file");
    assert_eq!(rig.json(&["reply", "shop", "1 more thing"])["receipt"], "queued");
    model.pause(false);
    states_are(rig, &["waiting"]);
    terminal.wait_for("Allow once");
    terminal.tmux(&["new-window", "-n", "other", "cat"]).run().ok();
    terminal.tmux(&["send-keys", "-t", "%0", "Escape"]).run().ok();
    is_told(model, "1 more thing");
    assert_eq!(terminal.screen().trim(), "", "the pane in front got keys");
    assert!(!repo.join("one").exists() && !repo.join("ran").exists());
    terminal.tmux(&["kill-window", "-t", "other"]).run().ok();
}

#[test]
fn a_dual_output_of_the_users_stays_and_settings_that_the_host_cannot_read_are_refused() {
    let home = Home::without_speaker();
    let own = "{\n  /* Mine. */\n  \"dualOutput\": { \"jsonFile\": \"/srv/log\" }\n}\n";
    let path = home.write(".qwen/settings.json", own);
    home.run(&["install", "--host", "qwen"]).ok().mentions("only in its terminal");
    let installed = fs_err::read_to_string(&path).unwrap();
    assert!(installed.contains("hook --host qwen") && !installed.contains("inputFile"));
    home.run(&["uninstall", "--host", "qwen"]).ok();
    assert_eq!(fs_err::read_to_string(&path).unwrap(), own);
    assert!(!home.path(".qwen/commands").exists());

    home.write(".gemini/settings.json", "{\n  // Mine.\n  \"ui\": {},\n}\n");
    home.run(&["install", "--host", "gemini"]).exits(1).mentions("line 3");
    assert!(!home.path(".gemini/policies").exists());
}
