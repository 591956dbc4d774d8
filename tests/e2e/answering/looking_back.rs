//! What `vox status` opens with, and what `vox history` shows of the user's side.

use serde_json::Value;
use vox_rig::{Run, wait};

use super::{QUESTION, Room, allowed, decision};
use crate::{column, text};

#[test]
fn status_opens_with_the_need_and_history_has_what_was_said_to_it() {
    let mut room = Room::with("hands_free");
    let status = room.rig.run(&["status"]).ok().stdout;
    assert!(status.starts_with("Nobody needs you, and nothing is wrong.\n"), "{status}");

    // With no `answer_by_voice`, as in the README.
    let hook = room.request("a", "git push");
    room.hears("shop wants to push the branch.");
    room.rig.write(".punt-labs/vox/keys.env", "OPENAI_API_KEY=$UNSET\n");
    let status = room.rig.run(&["status"]).ok().stdout;
    let (opening, rest) = status.split_once("\n\n").unwrap();
    assert!(opening.starts_with("needs you  shop, permission since"), "{status}");
    assert!(opening.contains("\nproblem ") && !rest.contains(".sock"), "{status}");
    room.rig.run(&["status", "--verbose"]).ok().mentions("synth.sock");
    room.rig.write(".punt-labs/vox/keys.env", "");

    room.rig.run(&["next"]).ok();
    room.say("Yes, go ahead.");
    assert_eq!(decision(hook), allowed());
    room.hears("Allowed.");

    room.types("a");
    let _relay = room.relay("a");
    room.ends_turn("a", QUESTION);
    room.say("The password is hunter2x9.");
    room.hears("Sent.");
    room.exchange("Stop snoozing.", &[]);
    let dictation = room.rig.vox(&["listen"]).start();
    room.rig.wait_until_listening_for("vox listen");
    room.say("Dear diary.");
    dictation.finish().ok();

    room.rig.restart_daemons();
    let listed = |since: &str| -> Value { room.rig.json(&["history", "--since", since]) };
    wait::until("three to be kept", || listed("1h")["spoken"][2].is_object());
    let all = listed("1h");
    let spoken = all["spoken"].as_array().unwrap();
    assert_eq!(column(spoken, "kind"), ["answer", "prompt", "command"]);
    assert_eq!(
        column(spoken, "text"),
        ["Yes, go ahead.", "The password is a secret.", "Stop snoozing."]
    );
    assert_eq!([&spoken[0]["project"], &spoken[0]["session"]], ["shop", "a"]);
    assert_eq!(all["entries"].as_array().unwrap(), &room.rig.history());

    let shown = room.rig.run(&["history", "--since", "1h"]).ok().stdout;
    let places = ["wants to push", "“Yes, go ahead.”", "Allowed."].map(|it| shown.find(it));
    assert!(places[0].is_some() && places.is_sorted(), "{shown}");

    let later = listed(text(&spoken[1]["time"]));
    assert_eq!(later["spoken"].as_array().unwrap(), &spoken[1..]);
    assert_eq!(later["entries"][0]["text"], "Sent.");
    room.rig.run(&["history", "--since", "soon"]).exits(2).mentions("such as 2h");
}
