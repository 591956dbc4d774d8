//! `vox hook`, fed what Claude Code really sends.

use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::{Value, json};
use vox_rig::{Home, Layout, Rig, Run, Signal, SoundServer, built, claude, signal, wait};

use crate::{SHORT, column, text};

on_a_steady_rig!(
    a_stop_is_heard_by_its_opening,
    a_long_opening_is_cut_at_a_sentence_end,
    notifications_are_heard,
    bad_news_is_heard_and_what_was_written_is_kept,
    a_rate_limit_says_when_it_ends,
    with_speak_off_each_kind_of_event_has_its_chime,
    disable_silences_the_repo,
    bad_input_exits_0_and_is_silent,
    a_host_that_drops_the_arguments_is_heard_and_never_blocked,
    a_login_in_the_browser_is_heard_and_a_running_workflow_is_not_done,
    a_whole_payload_is_heard_though_stdin_stays_open,
);
both_ways!(a_closing_question_is_what_is_heard);

/// Anything on stdout would be taken by the host as an instruction.
#[track_caller]
fn hook(home: &Home, payload: &Value) {
    assert_eq!(home.hook(payload).output(), "");
}

/// Sends the home's first event, and returns the words that came out of the speaker.
#[track_caller]
fn words_heard_for(rig: &Rig, payload: &Value) -> String {
    hook(rig, payload);
    let said = rig.ended_history(1).remove(0);
    assert_eq!([&said["delivery"], &said["project"]], ["heard", "shop"], "{said}");
    assert_eq!(said["session"], payload["session_id"]);
    rig.assert_heard(text(&said["text"]));
    text(&said["heard_text"]).into()
}

fn a_stop_is_heard_by_its_opening(rig: Rig) {
    let words = words_heard_for(&rig, &claude::payload("Stop", &rig.enabled_repo("shop")));
    assert!(words.contains("First line. Second line is here."), "{words}");
}

fn a_long_opening_is_cut_at_a_sentence_end(rig: Rig) {
    let reply = format!("The cache is fixed. It {}works.", "really ".repeat(30));
    let words = words_heard_for(&rig, &claude::stop(&rig.enabled_repo("shop"), &reply));
    assert!(words.contains("The cache is fixed.") && !words.contains("really"), "{words}");
}

fn a_closing_question_is_what_is_heard(rig: Rig) {
    let reply = "I rewrote the parser.\n\nShall I push the branch?";
    let words = words_heard_for(&rig, &claude::stop(&rig.enabled_repo("shop"), reply));
    assert!(words.contains("Shall I push the branch?") && !words.contains("parser"), "{words}");
}

fn bad_news_is_heard_and_what_was_written_is_kept(rig: Rig) {
    let reply =
        "Perfect! Now I have the full picture.\n\nI ran `cargo test`: 3 failed. I did not push.";
    let words = words_heard_for(&rig, &claude::stop(&rig.enabled_repo("shop"), reply));
    assert!(words.contains("3 failed") && words.contains("did not push"), "{words}");
    assert!(!words.contains("picture"), "{words}");
    assert_eq!(rig.history()[0]["written"], reply);
}

fn a_rate_limit_says_when_it_ends(rig: Rig) {
    let limit =
        json!({ "error": "rate_limit", "last_assistant_message": "Limit hit · resets 3pm" });
    let words =
        words_heard_for(&rig, &claude::event("StopFailure", &rig.enabled_repo("shop"), "a", limit));
    assert!(words.contains("limit") && words.contains("at 3"), "{words}");
}

fn notifications_are_heard(rig: Rig) {
    rig.configure("rate", "250");
    let repo = rig.enabled_repo("shop");
    let kinds = [
        ("permission_prompt", "permission"),
        ("idle_prompt", "waiting"),
        ("agent_needs_input", "needs your choice"),
    ];
    for (index, (kind, words)) in kinds.into_iter().enumerate() {
        hook(&rig, &claude::payload(&format!("Notification.{kind}"), &repo));
        let said = &rig.ended_history(index + 1)[index];
        assert!(text(&said["heard_text"]).to_lowercase().contains(words), "{said}");
        assert!(!rig.ear.take().is_silent());
    }
}

fn with_speak_off_each_kind_of_event_has_its_chime(rig: Rig) {
    let repo = rig.enabled_repo("shop");
    rig.vox(&["config", "set", "speak", "n"]).current_dir(&repo).run().ok();
    let mut chimes = Vec::new();
    for name in ["Stop", "Notification.permission_prompt"] {
        hook(&rig, &claude::payload(name, &repo));
        rig.ended_history(chimes.len() + 1);
        chimes.push(rig.ear.take());
    }
    let history = rig.history();
    assert_eq!(column(&history, "chime"), ["done", "needs-you"]);
    assert_eq!(column(&history, "text"), ["", ""]);
    assert!(chimes.iter().all(|chime| (0.1..2.0).contains(&chime.voiced_seconds())));
    assert!(!chimes[0].is_like(&chimes[1]));
}

/// Events are handled in order, so an earlier one that was going to sound would come first.
fn assert_no_earlier_event_sounds(rig: &Rig) {
    let words = words_heard_for(rig, &claude::stop(&rig.enabled_repo("shop"), SHORT));
    assert!(words.contains(SHORT), "{words}");
}

fn disable_silences_the_repo(rig: Rig) {
    let repo = rig.enabled_repo("shop");
    rig.vox(&["disable"]).current_dir(&repo).run().ok();
    hook(&rig, &claude::payload("Stop", &repo));
    assert_no_earlier_event_sounds(&rig);
}

fn bad_input_exits_0_and_is_silent(rig: Rig) {
    let repo = rig.enabled_repo("shop");
    let unknown = claude::payload("PostCompact", &repo).to_string();
    let unfinished = br#"{"hook_event_name": "Stop", "#;
    for input in [&b""[..], b"not JSON", b"[1]", b"\xff\xfe\0", unfinished, unknown.as_bytes()] {
        assert_eq!(rig.vox(&["hook"]).current_dir(&repo).feed(input).ok().stdout, "");
    }
    rig.run(&["hook", "no-such-event", "--no-such-flag"]).ok();

    for input in [&b""[..], unfinished] {
        let mut hook = rig.vox(&["hook"]).current_dir(&repo).start();
        let mut never_closed = hook.stdin();
        never_closed.write_all(input).unwrap();
        assert_eq!(hook.finish().ok().stdout, "");
    }
    assert_no_earlier_event_sounds(&rig);
}

fn a_whole_payload_is_heard_though_stdin_stays_open(rig: Rig) {
    let payload = claude::stop(&rig.enabled_repo("shop"), SHORT).to_string();
    let mut hook = rig.vox(&["hook"]).start();
    let mut never_closed = hook.stdin();
    never_closed.write_all(payload.as_bytes()).unwrap();
    hook.finish().ok();
    assert!(text(&rig.ended_history(1)[0]["heard_text"]).contains(SHORT));
}

#[test]
fn where_vox_is_not_enabled_it_starts_and_writes_nothing() {
    let home = Home::without_speaker();
    for folder in [home.repo("shop"), home.path("")] {
        hook(&home, &claude::payload("Stop", &folder));
        hook(&home, &claude::payload("Notification.permission_prompt", &folder));
    }
    assert!(!home.vox_path("").exists());
}

#[test]
fn with_no_daemon_events_are_still_heard_in_order() {
    let server = SoundServer::start();
    let (home, ear) = (Home::with_speaker(&server), server.record("speaker"));
    home.install_voices();
    let repo = home.enabled_repo("shop");
    home.run(&["daemon", "stop"]).ok();
    for reply in ["Red.", "Green."] {
        let mut payload = claude::stop(&repo, reply);
        // Within one session, the later would take the place of the earlier.
        payload["session_id"] = reply.into();
        hook(&home, &payload);
    }

    // Before any other command, which would start the daemon itself.
    ear.wait_for(0.3);
    let history = home.ended_history(2);
    let heard = column(&history, "heard_text");
    assert!(heard[0].contains("Red.") && heard[1].contains("Green."), "{heard:?}");
    assert_eq!(column(&history, "provider"), ["local", "local"]);
}

#[test]
fn events_that_meet_a_frozen_daemon_are_each_heard_once_when_it_thaws() {
    let rig = Rig::steady(Layout::Together);
    let (repo, daemon) = (rig.enabled_repo("shop"), rig.pid_of("conversation").unwrap());
    let send = |reply: &str| {
        let mut payload = claude::stop(&repo, reply);
        payload["session_id"] = reply.into();
        hook(&rig, &payload);
    };
    signal(daemon, Signal::STOP);
    ["Red.", "Green."].into_iter().for_each(send);
    wait::until("word of the delay", || rig.vox_path("run/hook.problem").exists());
    assert_eq!(rig.vox_files("run/events").len(), 2);
    signal(daemon, Signal::CONT);
    rig.ended_history(2);
    send("Blue.");
    let history = rig.ended_history(3);
    assert_eq!(column(&history, "session"), ["Red.", "Green.", "Blue."]);
}

#[test]
fn an_event_that_is_refused_strands_none_that_came_meanwhile() {
    let home = Home::without_speaker();
    let repo = home.enabled_repo("shop");
    // As a pipe, the first event keeps the forwarder waiting until the second has been left.
    fs_err::create_dir_all(home.vox_path("run/events")).unwrap();
    let first = home.vox_path("run/events/0.v1");
    home.command("mkfifo").arg(&first).run().ok();
    let forwarder = home.vox(&["hook", "--deliver"]).start();
    let opening = std::thread::spawn(|| fs_err::File::options().write(true).open(first));
    wait::until("the courier", || opening.is_finished());
    hook(&home, &claude::stop(&repo, SHORT));

    // In protobuf, a session whose id is 4 MiB, which is over the limit of a message.
    let too_large = [&b"\x0a\x85\x80\x80\x02\x0a\x80\x80\x80\x02"[..], &vec![b'x'; 4 << 20]];
    opening.join().unwrap().unwrap().write_all(&too_large.concat()).unwrap();
    forwarder.finish().ok().mentions("4 MiB");
    home.wait_for_events();
    home.vox(&["context", "show"]).current_dir(&repo).run().ok().mentions(SHORT);
}

#[test]
fn what_a_hook_starts_holds_none_of_its_pipes() {
    let home = Home::without_speaker();
    let payload = claude::payload("Stop", &home.enabled_repo("shop")).to_string();
    home.run(&["daemon", "stop"]).ok();
    let payload = fs_err::File::open(home.write("payload.json", payload)).unwrap().into_file();
    let mut shell = home.command("sh");
    shell.args(["-c", r#"exec "$0" hook 2>&1 7>&1"#]).arg(built("vox"));
    let mut hook = shell.stdin(payload).stdout(Stdio::piped()).spawn().unwrap();
    let mut pipe = hook.stdout.take().unwrap();
    let reader = std::thread::spawn(move || pipe.read_to_end(&mut Vec::new()));

    assert!(hook.wait().unwrap().success());
    wait::until("the daemon", || !home.daemons().is_empty());
    wait::until("the hook's pipe to close", || reader.is_finished());
}

fn a_host_that_drops_the_arguments_is_heard_and_never_blocked(rig: Rig) {
    rig.vox(&[]).feed("not a payload").ok();
    rig.vox(&[]).env("CLAUDE_PROJECT_DIR", rig.path("")).run().ok();
    rig.run(&[]).exits(2).mentions("Usage");
    let stop = claude::stop(&rig.enabled_repo("shop"), "Shall I push?");
    assert_eq!(rig.vox(&[]).feed(stop.to_string()).ok().output(), "");
    assert_eq!(rig.ended_history(1)[0]["heard_text"], "shop asks: Shall I push?");
}

fn a_login_in_the_browser_is_heard_and_a_running_workflow_is_not_done(rig: Rig) {
    let repo = rig.enabled_repo("shop");
    let mut stop = claude::stop(&repo, "It is under way.");
    stop["session_id"] = "first".into();
    stop["background_tasks"] = json!([{ "type": "workflow", "status": "running" }]);
    hook(&rig, &stop);
    let login = json!({
        "hook_event_name": "Notification", "session_id": "first", "cwd": repo,
        "notification_type": "elicitation_url_dialog", "message": "Log in to the tracker",
    });
    hook(&rig, &login);
    let history = rig.ended_history(1);
    let said = column(&history, "heard_text");
    assert!(said.len() == 1 && said[0].contains("tracker"), "{said:?}");

    // `/resume` gives the same process another id.
    let swap = |name, id, fields| {
        let payload = claude::event(name, &repo, id, fields).to_string();
        rig.vox(&["hook"]).env("CLAUDE_PID", std::process::id().to_string()).feed(payload).ok()
    };
    swap("SessionEnd.other", "first", json!({ "reason": "resume" }));
    swap("SessionStart.startup", "second", json!({ "source": "resume" }));
    rig.wait_for_events();
    rig.run(&["slash", "--session", "first", "mute"]).ok();
    assert_eq!(column(rig.json(&["status"])["sessions"].as_array().unwrap(), "id"), ["second"]);
}
