//! Spoken commands, by the key and by the wake phrase.

use std::path::PathBuf;

use serde_json::{Value, json};
use vox_rig::agents::{self, Agent, Reply, Terminal};
use vox_rig::{Layout, Process, Rig, Run, Sound, wait};

use super::hosts::{is_told, touch};
use super::{Room, allowed, decision, hears, hook, request};
use crate::inbox::waiting;
use crate::launcher::{quiet_reply, sessions, stop_all};
use crate::{music, text};

impl Room {
    /// No setting opens the microphone.
    pub(super) fn plain() -> Self {
        Self::with("speak")
    }

    pub(super) fn command(&self, words: &str) -> Process {
        let key = self.rig.vox(&["--json", "listen", "--command"]).start();
        self.rig.wait_until_listening_for("a command");
        self.say(words);
        key
    }

    /// Returns all that Vox says to a command and to the `answers` that follow it.
    #[track_caller]
    pub(super) fn exchange(&self, words: &str, answers: &[&str]) -> String {
        let mut key = self.command(words);
        for answer in answers {
            self.rig.wait_until_listening_for("an answer");
            let asked = self.rig.history().len();
            self.say(answer);
            wait::until("the answer to be taken", || {
                !key.is_running() || self.rig.history().len() > asked
            });
        }
        let done = key.finish().ok().json();
        Vec::from_iter(done["answers"].as_array().unwrap().iter().map(text)).join(" ")
    }

    fn works_in(&self, repo: &std::path::Path, session: &str, prompt: &str) {
        hook(&self.rig, repo, session, "UserPromptSubmit", json!({ "prompt": prompt }))
            .finish()
            .ok();
    }
}

#[test]
fn a_roll_call_offers_the_first_and_an_approval_needs_that_very_request_heard() {
    let room = Room::plain();
    let billing = room.rig.enabled_repo("billing");
    let first = room.request("a", "make docs");
    room.hears("make docs");
    let second = request(&room.rig, &billing, "b", "make test");
    room.hears("billing wants");
    let said = room.exchange("Who is waiting?", &["No, use the other folder."]);
    assert_eq!(
        said,
        "shop and billing need you. shop wants to run make docs. What do you say? Denied."
    );
    assert!(text(&decision(first)["message"]).ends_with("No, use the other folder."));
    assert_eq!(room.exchange("Approve billing.", &[]), "Allowed.");
    assert_eq!(decision(second), allowed());

    assert_eq!(room.exchange("Snooze for an hour.", &[]), "Snoozed for an hour.");
    let unheard = request(&room.rig, &billing, "b", "git push --force");
    waiting(&room.rig, "permission", "--force");
    let said = room.exchange("Approve billing.", &["Yes.", "Confirm force push."]);
    assert!(
        said.starts_with("billing wants to force push") && said.ends_with("Allowed."),
        "{said}"
    );
    assert_eq!(decision(unheard), allowed());

    let unheard = room.request("a", "make all");
    waiting(&room.rig, "permission", "make all");
    assert_eq!(
        room.exchange("Deny shop, keep the cache.", &[]),
        "shop wants to run make all. Denied."
    );
    assert!(text(&decision(unheard)["message"]).ends_with(": keep the cache."));
}

#[test]
fn a_name_that_is_in_doubt_is_asked_about_and_talk_does_nothing() {
    let room = Room::plain();
    let [cart, kart] = ["cart", "kart"].map(|name| room.rig.enabled_repo(name));
    let mut one = request(&room.rig, &cart, "a", "make docs");
    room.hears("make docs");
    let other = request(&room.rig, &kart, "b", "make all");
    room.hears("make all");
    room.command("I would never approve cart.").finish().exits(1).mentions("NOT_A_COMMAND");
    let said = room.exchange("Approve garden.", &["Never mind."]);
    assert_eq!(said, "No session is called garden. Which one: cart or kart? I have done nothing.");
    let said = room.exchange("Approve cart.", &["Number two."]);
    assert_eq!(said, "Number 1, cart. Number 2, kart. Which one? Allowed.");
    assert_eq!(decision(other), allowed());
    assert!(one.is_running());
}

#[test]
fn a_session_is_described_read_from_and_told_and_the_music_paused() {
    let room = Room::plain();
    room.works_in(&room.repo, "a", "Add coupons to the checkout");
    let relay = room.relay("a");
    room.send("a", "PostToolUse.Bash", json!({ "tool_input": { "command": "make docs" } }))
        .finish()
        .ok();
    let said = room.exchange("What is shop doing?", &[]);
    assert!(
        said.ends_with(
            "Its task is: Add coupons to the checkout. Its last step was to run make docs."
        ),
        "{said}"
    );

    room.rig.configure("rate", "400");
    room.ends_turn(
        "a",
        &String::from_iter((1..=20).map(|step| format!("Coupon rule {step} is in place now. "))),
    );
    room.hears("Coupon rule 1");
    let said = room.exchange("Tell me more.", &["No."]);
    assert!(
        said.starts_with("Coupon rule 1 ")
            && said.ends_with("Shall I read on?")
            && !said.contains("20"),
        "{said}"
    );
    let said = room.exchange("Tell me more.", &[]);
    assert!(!said.contains("rule 1 ") && said.contains("rule 20"), "{said}");

    let key = room.command("Tell shop to add a test for it.");
    wait::until("the prompt", || relay.stdout_so_far().contains("add a test for it."));
    room.works_in(&room.repo, "a", "add a test for it.");
    assert_eq!(key.finish().ok().json()["answers"], json!(["Sent to shop."]));

    music::add(&room.rig, "Tones", &[(440, 0.3, 200.0)]);
    room.rig.run(&["music", "play", "Tones"]).ok();
    assert_eq!(room.exchange("Pause the music.", &[]), "Paused.");
    assert_eq!(music::program(&room.rig)["paused"], true);
}

#[test]
fn a_second_run_ends_the_recording_and_an_agent_may_not_run_it() {
    let room = Room::plain();
    let first = room.rig.vox(&["listen", "--command", "--push-to-talk"]).start();
    room.say("Who is waiting?");
    assert_eq!(room.rig.run(&["listen", "--command"]).ok().stdout, "");
    assert_eq!(first.finish().ok().stdout, "you: Who is waiting?\nvox: Nobody needs you.\n");

    let prompt = vox_rig::claude::event("UserPromptSubmit", &room.repo, "a", json!({})).to_string();
    room.rig.vox(&["hook"]).env("CLAUDE_PID", std::process::id().to_string()).feed(prompt).ok();
    wait::until("its session", || room.rig.json(&["status"])["sessions"][0].is_object());
    for flag in ["--command", "--type"] {
        room.rig.run(&["listen", flag]).exits(1).mentions("only the user");
    }
}

/// A user who touches nothing, and is heard by the real recognizer.
struct HandsOff {
    room: Room,
    repos: [PathBuf; 3],
}

impl Drop for HandsOff {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.room.rig.run(&["history"]).stdout);
        }
        stop_all(&self.room.rig);
    }
}

impl HandsOff {
    fn says(&self, words: &str) {
        self.room.microphone.feed(&Sound::joined(&[&Sound::silence(0.4), &Sound::spoken(words)]));
    }

    /// Waits for Vox to fall silent first, as it takes no command over its own speech. A command that
    /// it misses is said again, as anyone would.
    #[track_caller]
    fn commands(&self, words: &str) {
        let rig = &self.room.rig;
        let is_answered = (0..5).any(|_| {
            rig.wait_until_listening_for("wake");
            let before = rig.ended_history(1).len();
            self.says(&format!("Hello computer, {words}"));
            let answer = (0..30).find_map(|_| {
                self.room.microphone.feed(&Sound::silence(1.0));
                rig.history().get(before).cloned()
            });
            // The phrase starts a call when what follows it is not understood.
            let is_a_call = answer.as_ref().is_some_and(|said| said["text"] == "I'm listening.");
            if is_a_call {
                rig.run(&["call", "stop"]).ok();
            }
            answer.is_some() && !is_a_call
        });
        assert!(is_answered, "{words}");
    }

    #[track_caller]
    fn answers(&self, question: &str, words: &str) {
        hears(&self.room.rig, question);
        self.room.rig.wait_until_listening_for("an answer");
        self.says(words);
    }
}

#[test]
fn three_real_sessions_are_run_with_nothing_but_the_microphone() {
    let mut rig = Rig::steady(Layout::Together);
    rig.install_recognizer();
    let repos =
        ["garden", "billing", "website"].map(|name| rig.enabled_repo(&format!("src/{name}")));
    rig.commit(&repos[1]);
    let model =
        agents::provide(&mut rig, &[Agent::Claude, Agent::Pi], &[&repos[0], &repos[1], &repos[2]]);
    for (name, value) in [
        ("rate", "200"),
        ("listen.seconds", "60"),
        ("launcher.roots", "~/src"),
        ("agents.pass_env", "SCRIPTED_KEY"),
    ] {
        rig.configure(name, value);
    }
    rig.run(&["install"]).ok();
    rig.restart_daemons();
    rig.configure("call.wake_phrase", "hello computer");
    let microphone = rig.server.plug_in_microphone().in_a_quiet_room();
    let user = HandsOff {
        room: Room {
            microphone,
            vendors: vox_rig::vendors::Vendors::start(),
            repo: repos[0].clone(),
            rig,
        },
        repos,
    };
    let rig = &user.room.rig;
    let begin = |agent: Agent, at: usize, reply, news: &str| {
        let terminal = Terminal::open(&agent.interactive(rig, &user.repos[at]));
        terminal.wait_for(if agent == Agent::Pi { "scripted" } else { "for shortcuts" });
        model.script([reply]);
        terminal.enter("do the work");
        hears(rig, news);
        terminal
    };
    let _terminals = [
        begin(
            Agent::Pi,
            0,
            Reply::text("The rows are moved. Shall I push the branch?"),
            "push the branch",
        ),
        begin(Agent::Claude, 1, touch("Bash", "invoice"), "invoice"),
        begin(Agent::Pi, 2, Reply::text("The page is fixed."), "page is fixed"),
    ];
    let prompt = || model.latest_prompt().to_lowercase();

    model.script(std::iter::repeat_with(quiet_reply).take(8));
    user.commands("who is waiting?");
    user.answers("garden asks", "Yes, and then open the window.");
    wait::until("the reply", || prompt().contains("the window"));
    hears(rig, "Sent to garden.");

    user.commands("approve billing.");
    wait::until("the tool to run", || user.repos[1].join("invoice").exists());
    hears(rig, "Allowed.");

    user.commands("tell website to change the color of the page.");
    is_told(&model, "change the colo");
    hears(rig, "Sent to website.");

    user.commands("please open a new session in billing and write the report.");
    user.answers("I would start claude in billing", "Yes, go ahead.");
    hears(rig, "I have started claude.");
    let launched: Value = sessions(rig).remove(0);
    assert!(
        text(&launched["task"]).contains("report") && text(&launched["branch"]).starts_with("vox/"),
        "{launched}"
    );
}

#[test]
fn a_real_agent_is_stopped_jumped_to_and_steered_after_its_turn() {
    let mut room = Room::plain();
    let model = agents::provide(&mut room.rig, &[Agent::Pi], &[&room.repo]);
    room.rig.run(&["install"]).ok();
    let terminal = Terminal::open(&Agent::Pi.interactive(&room.rig, &room.repo));
    terminal.wait_for("scripted");
    model.script([Reply::Hang]);
    terminal.enter("fix the parser");
    is_told(&model, "fix the parser");
    assert_eq!(room.exchange("Stop shop.", &[]), "Stopping shop.");
    assert_eq!(room.rig.json(&["status"])["sessions"][0]["state"], "idle");

    let shown = || terminal.tmux(&["display", "-p", "#{pane_id}"]).run().ok().stdout;
    let its_own = shown();
    terminal.tmux(&["new-window", "sleep", "600"]).run().ok();
    room.exchange("Go to shop.", &[]);
    assert_eq!(shown(), its_own);

    model.script([quiet_reply(), quiet_reply()]);
    model.pause(true);
    room.rig.run(&["reply", "shop", "Now the docs."]).ok();
    assert_eq!(
        room.rig.json(&["sessions", "steer", "shop", "Then the tests.", "--after"])["receipt"],
        "queued"
    );
    room.rig.restart_daemons();
    model.pause(false);
    is_told(&model, "Then the tests.");
    assert_eq!(model.requests().len(), 3);
}
