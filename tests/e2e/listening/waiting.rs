//! `vox listen --wait`, and what releases it.

use serde_json::{Value, json};
use vox_rig::{Finished, Grpcurl, Home, Run, Signal, claude, wait};

use super::{Room, fails, listen};
use crate::text;

const SERVICE: &str = "vox.conversation.v1.ListeningService";

fn send(home: &Home, request: &Value) -> Finished {
    Grpcurl::owner(home, "conversation").call(&format!("{SERVICE}/Send"), request)
}

fn waiters(home: &Home, count: usize) -> Vec<Value> {
    wait::for_value("the waiters", || {
        let status = home.json(&["status"]);
        status["recognition"]["waiters"].as_array().filter(|it| it.len() == count).cloned()
    })
}

#[test]
fn a_wait_yields_to_another_listener_and_goes_on_past_unclear_speech() {
    let room = Room::new();
    room.vendors.transcripts(&["For the other.", "[inaudible]", "For the waiter."]);
    room.configure("listen.seconds", "1");
    let waiting = listen(&room, &["--wait"]);
    room.configure("listen.seconds", "200");

    let other = room.vox(&["listen"]).start();
    wait::until("the wait to yield", || room.run(&["status"]).stdout.contains("paused"));
    room.wait_until_listening();
    room.mic.say("Go ahead");
    assert_eq!(other.finish().ok().stdout, "For the other.\n");

    room.wait_until_listening_for("--wait");
    room.mic.say("Mumble");
    room.mic.feed(&vox_rig::Sound::silence(1.5));
    room.mic.say("Go on");
    assert_eq!(waiting.finish().ok().json()["text"], "For the waiter.");
    room.mic.wait_until_closed();
}

#[test]
fn text_that_is_sent_releases_one_waiter() {
    let room = Room::new();
    send(&room, &json!({ "text": "Too soon." })).mentions("NOBODY_WAITING");
    let first = listen(&room, &["--wait"]);
    let mut second = listen(&room, &["--wait"]);
    let id = &waiters(&room, 2)[0]["id"];
    room.run(&["status"]).ok().mentions("vox listen --wait since");

    send(&room, &json!({ "text": " \n" })).mentions("BAD_REQUEST");
    send(&room, &json!({ "text": "Two\nlines, Zoë.", "waiter": id })).ok();
    assert_eq!(first.finish().ok().json(), json!({ "text": "Two\nlines, Zoë." }));

    second.signal(Signal::INT);
    second.finish().exits(130);
    room.mic.wait_until_closed();
    send(&room, &json!({ "text": "Too late." })).mentions("NOBODY_WAITING");
}

#[test]
fn a_wait_for_a_session_leaves_the_microphone_shut_and_ends_with_the_session() {
    let room = Room::new();
    room.configure("hands_free", "y");
    let repo = room.enabled_repo("shop");
    let hook = |name| {
        let mut payload = claude::payload(name, &repo);
        payload["session_id"] = "f00d-1234".into();
        room.hook(&payload);
    };
    let wait_for = |id| room.vox(&["--json", "listen", "--wait", "--session", id]);
    fails(wait_for("f00d").run(), "UNKNOWN_SESSION");
    hook("SessionStart.startup");
    wait::until("its session", || room.json(&["status"])["sessions"][0].is_object());

    let older = wait_for("f00d").start();
    assert_eq!(waiters(&room, 1)[0]["session"], "f00d-1234");
    let mut inside = room.vox(&["listen", "--wait"]);
    let inside = inside.env("CLAUDE_CODE_SESSION_ID", "f00d-1234").start();
    fails(older.finish(), "SUPERSEDED");
    assert!(!room.mic.is_open());
    send(&room, &json!({ "text": "Ship it." })).ok();
    assert_eq!(inside.finish().ok().stdout, "Ship it.\n");

    let last = wait_for("f00d-1234").start();
    waiters(&room, 1);
    hook("SessionEnd.other");
    last.finish().exits(1).mentions("session");
}

#[test]
fn a_box_may_listen_but_not_wait_or_name_an_address_and_stops_when_revoked() {
    let room = Room::new();
    let token = room.json(&["pair", "--name", "dev", "--scope", "mic"])["token"].clone();
    let client = Grpcurl::anonymous(&room, "conversation").with_token(text(&token));
    let method = format!("{SERVICE}/Listen");
    let playback = json!({ "url": room.url("playback"), "token": token });
    for start in [json!({ "mode": "LISTEN_MODE_WAIT" }), json!({ "playback": playback })] {
        client.call(&method, &json!({ "start": start })).mentions("MISSING_SCOPE");
    }
    client.call(&method, &json!({ "finish": {} })).mentions("BAD_REQUEST");

    std::thread::scope(|scope| {
        let call = scope.spawn(|| client.call(&method, &json!({ "start": {} })));
        room.wait_until_listening_for("for dev");
        room.run(&["tokens", "revoke", "dev"]).ok();
        call.join().unwrap().mentions("revoked");
    });
    room.mic.wait_until_closed();
}

#[test]
fn a_wait_tells_of_only_zeros_and_goes_on() {
    let room = Room::new();
    room.vendors.transcripts(&["Unmuted."]);
    room.configure("listen.seconds", "1");
    let waiting = room.vox(&["listen", "--wait"]).start();
    room.wait_until_listening();
    room.mic.feed(&vox_rig::Sound::silence(2.5));
    wait::until("the warning", || waiting.stderr_so_far().contains("only zeros"));
    room.mic.say("Go ahead");
    assert_eq!(waiting.finish().ok().mentions("only zeros").stdout, "Unmuted.\n");
}
