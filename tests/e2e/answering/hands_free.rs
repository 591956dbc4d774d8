//! Replies to a turn's closing question, as a host's module or an agent's own shell waits for them.

use serde_json::{Value, json};
use vox_rig::{Process, Run, wait};

use super::{QUESTION, Room};
use crate::inbox::waiting;

impl Room {
    pub(super) fn ends_turn(&self, session: &str, reply: &str) {
        self.send(session, "Stop", json!({ "last_assistant_message": reply })).finish().ok();
    }

    pub(super) fn relay(&self, session: &str) -> Process {
        self.rig.vox(&["hook", "--relay", session]).current_dir(&self.repo).start()
    }

    /// Returns what the agent is told with it.
    pub(super) fn types(&self, session: &str) -> String {
        self.send(session, "UserPromptSubmit", json!({})).finish().ok().stdout
    }
}

#[test]
fn cancel_discards_a_typed_prompt_makes_it_stale_and_a_restart_loses_nothing() {
    let mut room = Room::with("hands_free");
    room.types("a");
    let relay = room.relay("a");
    room.ends_turn("a", QUESTION);
    room.say("Push it. No, cancel.");
    room.hears("Cancelled.");

    room.ends_turn("a", "Shall I merge it?");
    room.listens_after("merge");
    room.types("a");
    room.microphone.wait_until_closed();

    room.ends_turn("a", "The build passed.");
    room.listens_after("passed");
    room.rig.restart_daemons();
    // It takes a reply again once the relay is back.
    waiting(&room.rig, "done", "passed");
    room.ends_turn("a", "Shall I deploy it?");
    room.say("Only to staging.");
    room.hears("Sent.");
    wait::until("the prompt", || relay.stdout_so_far().ends_with('\n'));
    let relayed: Value = serde_json::from_str(&relay.stdout_so_far()).unwrap();
    assert_eq!(relayed["prompt"], "Only to staging.");
}

#[test]
fn a_finished_turn_takes_a_reply_or_a_command_and_holds_no_other_news_up() {
    let room = Room::with("hands_free");
    room.types("a");
    let relay = room.relay("a");
    room.ends_turn("a", "The build passed.");
    room.listens_after("passed");
    let _other = room.request("b", "make docs");
    room.hears("make docs");
    room.microphone.wait_until_closed();

    room.types("a");
    room.ends_turn("a", "The linter is content.");
    room.say("Next.");
    room.listens_after("make docs. What do you say?");
    room.say("Later.");
    room.hears("It waits");
    assert_eq!(relay.stdout_so_far(), "");

    room.types("a");
    room.ends_turn("a", "The docs are written.");
    room.say("Now add a test.");
    room.hears("Sent.");
    wait::until("the prompt", || relay.stdout_so_far().contains("Now add a test."));
}

#[test]
fn with_nobody_to_take_a_reply_the_agent_is_told_how_to_wait() {
    let room = Room::with("hands_free");
    assert_eq!(room.types("a"), "");
    room.ends_turn("a", QUESTION);
    room.hears(QUESTION);
    assert!(!room.microphone.is_open());
    assert!(room.types("a").contains("`vox listen --wait --session a`"));
    assert_eq!(room.types("a"), "", "once is enough");

    let waiter = room.rig.vox(&["listen", "--wait", "--session", "a"]).start();
    wait::until("the waiter", || {
        room.rig.json(&["status"])["recognition"]["waiters"][0].is_object()
    });
    room.ends_turn("a", "Shall I merge it?");
    room.say("Merge it.");
    assert_eq!(waiter.finish().ok().stdout, "Merge it.\n");
    assert_eq!(room.rig.json(&["status"])["sessions"][0]["state"], "working");
}
