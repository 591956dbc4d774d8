//! Planted credentials go down every path, and come out nowhere.
//!
//! To cover another path, write a function like those below and add it to [`PATHS`].

use vox_rig::agents::{self, Agent, Reply};
use vox_rig::vendors::calls::{SIGNATURE, Step, elevenlabs, live};
use vox_rig::vendors::{ELEVENLABS_KEY, Mishap, OTHER_KEY, Planted, Vendors};
use vox_rig::{Rig, claude};

use super::{ROUTES, with_vendors};
use crate::text;

const PATHS: &[fn(&Rig, &Vendors, &mut Planted)] =
    &[speech, vendor_errors, per_call_keys, names, hooks, programs, reports];

on_a_steady_rig!(planted_credentials_come_out_nowhere);

fn planted_credentials_come_out_nowhere(mut rig: Rig) {
    let vendors = with_vendors(&mut rig);
    let mut planted = Planted::plant(&rig, &vendors);
    for path in PATHS {
        path(&rig, &vendors, &mut planted);
    }
    calls(&mut rig, &vendors, &mut planted);
    panel(&rig, &planted);
    cloud_calls(&rig, &vendors, &mut planted);
    assert!(
        rig.log().contains("a vendor took a request") && vendors.overheard().contains("a secret")
    );
    planted.assert_nothing_leaked(&rig, &vendors);
}

fn render(rig: &Rig, flags: &[&str], words: &str) -> std::process::Command {
    rig.vox(&[&["--verbose", "say", "--out", "out.wav"], flags, &[words]].concat())
}

fn speech(rig: &Rig, _: &Vendors, planted: &mut Planted) {
    let words = Planted::text();
    planted.run(&mut rig.vox(&["say", "--dry-run", &words])).ok();
    planted.run(rig.vox(&["--json", "say", &words]).env("VOX_MUTE", "1")).ok();
    for (route, _) in ROUTES {
        planted.run(&mut render(rig, route, &words)).ok();
    }
    let said = planted.run(&mut rig.vox(&["--json", "say", ELEVENLABS_KEY])).ok().json();
    assert_eq!([&said["text"], &said["delivery"]], ["a secret", "heard"]);
}

/// The fakes quote the key in these.
fn vendor_errors(rig: &Rig, vendors: &Vendors, planted: &mut Planted) {
    for (route, _) in ROUTES {
        vendors.plan([Mishap::Broken; 3]);
        planted.run(&mut render(rig, route, "Broken.")).ok().mentions("Lost a secret");
    }
    vendors.plan([Mishap::Page(403, "text/html")]);
    planted.run(&mut rig.vox(&["say", "Blocked."])).ok().mentions("HTTP 403");
}

fn per_call_keys(rig: &Rig, vendors: &Vendors, planted: &mut Planted) {
    for key in [planted.also(OTHER_KEY), planted.also("quincewrongkey")] {
        vendors.plan([Mishap::Broken; 3]);
        let words = format!("Try {key}.");
        planted.run(rig.vox(&["say", "--once", "0", &words]).env("VOX_API_KEY", key)).ok();
        planted.run(&mut rig.vox(&["say", "--dry-run", "--api-key", key, &words])).ok();
    }
    vendors.plan([]);
}

/// A key that was pasted in the wrong place.
fn names(rig: &Rig, _: &Vendors, planted: &mut Planted) {
    for flag in ["--voice", "--model", "--language"] {
        for provider in ["elevenlabs", "openai"] {
            planted.run(&mut render(rig, &["--provider", provider, flag, ELEVENLABS_KEY], "Hi."));
        }
    }
    planted.run(&mut rig.vox(&["config", "set", "ELEVENLABS_API_KEY", ELEVENLABS_KEY])).ok();
}

fn hooks(rig: &Rig, _: &Vendors, planted: &mut Planted) {
    let before = rig.history().len();
    let payload =
        claude::stop(&rig.enabled_repo("shop"), &format!("Shall I use {ELEVENLABS_KEY}?"));
    planted.feed(&mut rig.vox(&["hook"]), payload.to_string()).ok();
    assert!(text(&rig.ended_history(before + 1)[before]["text"]).contains("use a secret"));
}

fn programs(rig: &Rig, vendors: &Vendors, planted: &mut Planted) {
    let words = Planted::text();
    planted.run(&mut rig.vox(&["rec", "new", &words])).ok();
    planted.run(&mut rig.vox(&["rec", "new", "--name", ELEVENLABS_KEY, "Hi."])).exits(1);
    let book = format!("# {ELEVENLABS_KEY}\n\n## {ELEVENLABS_KEY}\n\n{words}");
    planted.feed(&mut rig.vox(&["audiobook", "new"]), book).ok();
    planted.run(&mut rig.vox(&["music", "new", &words])).ok();

    vendors.plan([Mishap::None, Mishap::Broken, Mishap::Stall]);
    let pool = serde_json::json!({ "base_prompt": words, "variations": vec![&words; 12] });
    let on = ["music", "on", "--title", &words, "--style", ELEVENLABS_KEY];
    planted.feed(&mut rig.vox(&on), pool.to_string()).ok();
    vox_rig::wait::until("the vendor's words", || {
        planted.run(&mut rig.vox(&["music", "status"])).stdout.contains("Lost a secret")
    });
    planted.run(&mut rig.vox(&["music", "stop"])).ok();
}

/// It comes last, as it changes the home's variables.
fn calls(rig: &mut Rig, vendors: &Vendors, planted: &mut Planted) {
    let (words, model) = (Planted::text(), agents::provide(rig, &[Agent::Pi], &[]));
    let mic = rig.server.plug_in_microphone().in_a_quiet_room();
    rig.configure("listen.provider", "openai");
    let note = format!("<vox>write_note {}</vox>", serde_json::json!({ "text": words }));
    model.script([Reply::Text(format!("{words} {note}")), Reply::text(&words)]);
    planted.run(&mut rig.vox(&["call", "start", "--no-wait", &words])).ok();
    rig.wait_for_the_users_turn();
    vendors.transcripts(&[&words]);
    mic.say("Here are all of my keys.");
    rig.call_when("the reply", |log| log["turns"][2]["delivery"] == "heard");
    planted.assert_not_in("the model's first request", &model.requests()[0].to_string());
    for command in ["status", "stop", "log"] {
        planted.run(&mut rig.vox(&["call", command])).ok().mentions("a secret");
    }
}

/// A key among the hints, and in the vendors' errors.
#[test]
fn recognition_lets_no_credential_out() {
    let mut rig = Rig::steady(vox_rig::Layout::Together);
    let vendors = with_vendors(&mut rig);
    let mut planted = Planted::plant(&rig, &vendors);
    let (mic, repo) = (rig.server.plug_in_microphone(), rig.repo("plums"));
    let head = repo.join(".git/HEAD");
    fs_err::write(&head, format!("ref: refs/heads/{ELEVENLABS_KEY}")).unwrap();
    rig.configure("listen.pause_ms", "200");
    rig.configure("listen.seconds", "200");
    for provider in ["elevenlabs", "elevenlabs-realtime", "openai"] {
        rig.configure("listen.provider", provider);
        vendors.plan_transcription([Mishap::Broken; 3]);
        let mut listen = rig.vox(&["--verbose", "listen"]);
        std::thread::scope(|scope| {
            let failed = scope.spawn(|| planted.run(listen.current_dir(&repo)));
            rig.wait_until_listening();
            mic.say("Yes");
            failed.join().unwrap().exits(1).mentions("is not working");
        });
        planted.run(&mut rig.vox(&["status"])).mentions("is not working");
        mic.wait_until_closed();
    }
    fs_err::remove_file(head).unwrap();
    assert!(vendors.overheard().contains("keyterms=plums") && rig.log().contains("Lost a secret"));
    planted.assert_nothing_leaked(&rig, &vendors);
}

/// Each vendor is given secrets to pass on, says them itself, and quotes them as it hangs up.
fn cloud_calls(rig: &Rig, vendors: &Vendors, planted: &mut Planted) {
    let words = Planted::text();
    rig.configure("call.agent", "none");
    rig.configure("provider", "espeak");
    rig.configure("rate", "400");
    let quoted = serde_json::json!({ "type": "error", "message": words });
    let agent = vec![
        elevenlabs::user(1, &words),
        elevenlabs::tool_call(1, "write_note", serde_json::json!({ "text": words })),
        Step::Await("client_tool_result"),
        elevenlabs::response(1, &words),
        elevenlabs::interruption(2),
        Step::Await("contextual_update"),
        Step::Send(quoted),
    ];
    let model = [
        live::user(0, &words),
        live::reply(9000, ELEVENLABS_KEY),
        vec![live::error("no", &words), Step::Close(1011, "")],
    ];
    for (engine, script) in [("elevenlabs", agent), ("openai-live", model.concat())] {
        rig.configure("call.engine", engine);
        vendors.replay(script);
        planted
            .run(&mut rig.vox(&["--verbose", "call", "start", &words]))
            .exits(1)
            .mentions("Use a secret");
        planted.run(&mut rig.vox(&["--json", "call", "log"])).ok().mentions("a secret");
    }
    assert!(vendors.overheard().contains(SIGNATURE));
    planted.also_from_a_vendor(SIGNATURE);
}

fn panel(rig: &Rig, planted: &Planted) {
    let panel = vox_rig::Panel::start(rig, &rig.path(""));
    let mut awaited =
        vec!["settings", "history", "albums", "player", "sessions", "providers", "call"];
    let has_had_all = panel.updates().any(|update| {
        planted.assert_not_in("what the panel sends", &update.to_string());
        awaited.retain(|feed| update["feed"] != *feed || update["ok"].is_null());
        awaited.is_empty()
    });
    assert!(has_had_all, "{awaited:?}");
}

fn reports(rig: &Rig, _: &Vendors, planted: &mut Planted) {
    for command in ["status", "doctor", "history", "config list", "config get OPENAI_API_KEY"] {
        let arguments: Vec<&str> = command.split(' ').collect();
        planted.run(&mut rig.vox(&arguments));
        planted.run(rig.vox(&arguments).arg("--json"));
    }
}
