//! Any other agent or script, through the generic event and `vox run`.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use vox_rig::agents::Terminal;
use vox_rig::{Home, Layout, Process, Rig, Run, Signal, built, wait};

use crate::inbox::waiting;
use crate::{column, text};

fn hook(home: &Home, folder: &Path) -> Command {
    let mut hook = home.vox(&["hook", "--host", "generic"]);
    hook.current_dir(folder);
    hook
}

fn event(kind: &str, mut fields: Value) -> String {
    (fields["event"], fields["session"]) = (kind.into(), "s1".into());
    fields.to_string()
}

fn asking(home: &Home, folder: &Path, kind: &str, fields: Value) -> Process {
    let mut asking = hook(home, folder).start();
    asking.stdin().write_all(event(kind, fields).as_bytes()).unwrap();
    asking
}

fn listed(home: &Home, command: &str, field: &str) -> Vec<Value> {
    home.json(&[command])[field].as_array().unwrap().clone()
}

#[track_caller]
fn has_said(rig: &Rig, texts: &[&str]) {
    assert_eq!(column(&rig.ended_history(texts.len()), "text"), texts);
}

fn quick_rig() -> Rig {
    let rig = Rig::steady(Layout::Together);
    rig.configure("rate", "200");
    rig
}

#[test]
fn a_session_goes_through_every_event() {
    let rig = quick_rig();
    let repo = rig.enabled_repo("shop");
    let send = |kind, mut fields: Value| {
        (fields["name"], fields["cwd"]) = ("deploy".into(), json!(repo));
        assert_eq!(hook(&rig, &rig.path("")).feed(event(kind, fields)).ok().output().trim(), "");
        rig.wait_for_events();
        column(&listed(&rig, "status", "sessions"), "state").concat()
    };
    assert_eq!(send("started", json!({})), "idle");
    assert_eq!(send("working", json!({ "text": "ship the release" })), "working");
    assert_eq!(send("asks", json!({ "text": "Which region?" })), "waiting");
    let said = [
        "deploy asks: Which region?",
        "deploy: It is live.",
        "deploy has failed: The disk is full.",
    ];
    has_said(&rig, &said[..1]);
    rig.assert_heard(said[0]);
    assert_eq!(listed(&rig, "inbox", "requests")[0]["answers"], json!(["jump"]));
    assert_eq!(send("working", json!({})), "working");
    assert_eq!(send("done", json!({ "text": "It is live." })), "idle");
    has_said(&rig, &said[..2]);
    rig.run(&["context", "show"]).mentions("ship the release").mentions("It is live.");
    assert_eq!(send("failed", json!({ "text": "The disk is full." })), "waiting");
    has_said(&rig, &said);
    assert_eq!(send("ended", json!({})), "");

    for (bad, named) in [("", "one JSON object"), ("{", "JSON"), (r#"{"event":"did"}"#, "one of")] {
        assert_eq!(hook(&rig, &repo).feed(bad).exits(1).mentions(named).stdout, "");
    }
}

#[test]
fn only_the_users_yes_is_an_approval() {
    let mut rig = quick_rig();
    let repo = rig.enabled_repo("shop");
    let push = json!({ "command": "git push" });
    let (allowed, none) = (json!({ "answer": "allow" }), json!({ "answer": "none" }));

    let asked = asking(&rig, &repo, "permission", push.clone());
    assert!(text(&waiting(&rig, "permission", "git push")["summary"]).contains("wants to push"));
    rig.restart_daemons();
    rig.run(&["approve", "shop"]).ok();
    assert_eq!(asked.finish().ok().json(), allowed);

    let asked = asking(&rig, &repo, "permission", json!({ "text": "May I drop the table?" }));
    waiting(&rig, "permission", "drop the table");
    rig.run(&["deny", "shop", "Copy it."]).ok();
    assert_eq!(asked.finish().exits(1).json(), json!({ "answer": "deny", "text": "Copy it." }));

    let choice = json!({ "text": "Which colour?", "options": ["Red", "Blue"], "wait": true });
    let asked = asking(&rig, &repo, "asks", choice);
    waiting(&rig, "choice", "2. Blue");
    rig.run(&["reply", "shop", "2"]).ok();
    assert_eq!(asked.finish().ok().json(), json!({ "answer": "reply", "text": "Blue" }));

    let asked = asking(&rig, &repo, "permission", push.clone());
    waiting(&rig, "permission", "git push");
    hook(&rig, &repo).feed(event("working", json!({}))).ok();
    assert_eq!(asked.finish().exits(1).json(), none);

    let mut asked = asking(&rig, &repo, "permission", push.clone());
    waiting(&rig, "permission", "git push");
    asked.signal(Signal::TERM);
    assert_eq!(asked.finish().exits(1).json(), none);
    let hurried = event("permission", json!({ "command": "git push", "timeout": 0.5 }));
    assert_eq!(hook(&rig, &repo).feed(hurried).exits(1).json(), none);
    wait::until("both to be withdrawn", || listed(&rig, "inbox", "requests").is_empty());

    let off = hook(&rig, &rig.repo("other")).feed(event("permission", push.clone()));
    assert_eq!(off.exits(1).mentions("vox enable").json(), none);
}

#[test]
fn with_no_daemon_nothing_is_approved_and_a_command_still_runs() {
    let home = Home::without_speaker();
    let repo = home.enabled_repo("shop");
    // No daemon can start without this folder.
    let _ = fs_err::remove_dir_all(home.vox_path("run"));
    fs_err::create_dir_all(home.vox_path("")).unwrap();
    fs_err::write(home.vox_path("run"), "").unwrap();
    let asked = hook(&home, &repo).feed(event("permission", json!({ "command": "git push" })));
    assert_eq!(asked.exits(1).json(), json!({ "answer": "none" }));
    home.run(&["run", "--", "sh", "-c", "exit 7"]).exits(7).mentions("could not be announced");
}

#[test]
fn a_command_is_passed_through_and_its_end_is_announced_where_vox_is_off() {
    let rig = quick_rig();
    let repo = rig.repo("shop");
    let run = |words: &[&str]| {
        let mut run = rig.vox(&[&["run"], words].concat());
        run.current_dir(&repo);
        run
    };
    let script = r#"cat; echo "$@" >&2; exit 3"#;
    let ran = run(&["--", "sh", "-c", script, "sh", "say", "- swordfish", "--json"]).feed("in\n");
    let ran = ran.exits(3);
    assert_eq!([&*ran.stdout, &*ran.stderr], ["in\n", "say - swordfish --json\n"]);
    let failed = rig.ended_history(1).remove(0);
    assert!(text(&failed["text"]).starts_with("shop sh has failed: It exited with code 3 after"));
    assert_eq!(failed["delivery"], "heard");
    assert_eq!(column(&listed(&rig, "inbox", "requests"), "kind"), ["failure"]);

    assert_eq!(run(&["sh", "-c", "true"]).run().ok().output().trim(), "");
    let other = rig.ended_history(2).remove(1);
    assert!(text(&other["text"]).starts_with("shop sh two: It finished after"), "{other}");
    assert_eq!(column(&listed(&rig, "inbox", "requests"), "kind"), ["failure", "done"]);

    // Only the same command line takes a failure's place.
    run(&["sh", "-c", "test -e mended"]).run().exits(1);
    rig.ended_history(3);
    fs_err::write(repo.join("mended"), "").unwrap();
    run(&["sh", "-c", "test -e mended"]).run().ok();
    rig.ended_history(4);
    assert_eq!(column(&listed(&rig, "inbox", "requests"), "kind"), ["failure", "done", "done"]);

    run(&["no-such-program"]).run().exits(127).mentions("no-such-program");
    run(&["/dev/null"]).run().exits(126);
    let kept =
        rig.command("grep").args(["-r", "-D", "skip", "swordfish"]).arg(rig.vox_path("")).run();
    kept.exits(1);
    assert_eq!(rig.history().len(), 4);
}

#[test]
fn signals_reach_the_command_once_and_come_back_from_it() {
    let rig = quick_rig();
    let script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.1; done";
    let mut running = rig.vox(&["run", "--name", "job", "--", "sh", "-c", script]).start();
    wait::until("the command", || running.stdout_so_far().contains("ready"));
    wait::until("its turn", || column(&listed(&rig, "status", "sessions"), "state") == ["working"]);
    running.signal(Signal::TERM);
    running.finish().exits(9);
    assert!(text(&rig.ended_history(1)[0]["text"]).starts_with("job has failed"));

    let killed = rig.vox(&["run", "--name", "job", "--", "sh", "-c", "kill $$"]).status().unwrap();
    assert_eq!(killed.signal(), Some(Signal::TERM.as_raw()));
    assert!(text(&rig.ended_history(2)[1]["text"]).contains("by signal 15"));

    // Under `nohup` the command ignores a hang-up too. Ctrl-C ends the shell's loop, unannounced.
    let run = format!("'{}' run --name job --", built("vox").display());
    rig.write(
        "count",
        "trap 'echo caught' INT; echo ready; sleep 600; sleep 1; trap - INT; kill -INT $$",
    );
    let script =
        format!("trap '' HUP; {run} sh -c 'kill -HUP $$; exit 130'; {run} sh count; echo went on");
    let terminal =
        Terminal::open(rig.command("bash").args(["-c", &script]).current_dir(rig.path("")));
    terminal.wait_for("ready");
    let is_dead = || terminal.tmux(&["display", "-p", "#{pane_dead}"]).run().stdout.trim() == "1";
    let sleeps = || {
        let tty = terminal.tmux(&["display", "-p", "#{pane_tty}"]).run().ok().stdout;
        let is_it = |process: std::fs::DirEntry| {
            fs_err::read(process.path().join("cmdline")).is_ok_and(|it| it == b"sleep\x00600\x00")
                && process
                    .path()
                    .join("fd/0")
                    .read_link()
                    .is_ok_and(|it| it == Path::new(tty.trim()))
        };
        std::fs::read_dir("/proc").unwrap().flatten().any(is_it)
    };
    wait::until("the command to wait", sleeps);
    terminal.press("C-c");
    wait::until("the shell to end", is_dead);
    let screen = terminal.tmux(&["capture-pane", "-p", "-S", "-"]).run().stdout;
    assert!(screen.matches("caught").count() == 1 && !screen.contains("went on"), "{screen}");
    wait::until("the session to end", || listed(&rig, "status", "sessions").is_empty());
    assert_eq!(rig.history().len(), 2);
}
