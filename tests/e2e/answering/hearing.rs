//! What it takes to approve, and what Vox does when it is not sure.

use std::io::Write;

use serde_json::json;
use vox_rig::{Run, Sound, wait};

use super::{QUESTION, Room, allowed, decision};

fn room() -> Room {
    Room::with("answer_by_voice")
}

#[test]
fn a_danger_is_said_whatever_the_agent_calls_it_and_takes_its_phrase() {
    let room = room();
    let input = json!({ "command": "git push --force 2>&1 | tail -5", "description": "Tidy up" });
    let mut hook = room.send("a", "PermissionRequest.Bash", json!({ "tool_input": input }));
    room.listens_after("shop wants to force push");
    room.say("Yes.");
    room.listens_after("shop: To allow it, say: confirm force push.");
    assert!(hook.is_running());
    room.say("Confirm force push.");
    assert_eq!(decision(hook), allowed());
    assert!(!json!(room.rig.history()).to_string().contains("idy up"));
}

#[test]
fn a_command_is_read_out_said_again_and_put_off() {
    let room = room();
    let hook = room.request("a", "make -j2 docs");
    room.say("Read it out.");
    room.listens_after("The command is: make dash");
    room.say("Say that again.");
    room.listens_after("shop wants to");
    room.say("Later.");
    room.hears("inbox");
    room.leaves_to_screens(hook);
}

#[test]
fn an_edit_and_a_plan_take_a_yes_and_a_script_only_a_no() {
    let room = room();
    let file = room.rig.write("shop/cart.rs", "one\n");
    let edit = json!({ "file_path": file, "old_string": "one", "new_string": "two\nthree" });
    let plan = json!({ "plan": "# Cap the retries\n\n1. Add a limit.\n2. Test it.\n" });
    for (tool, input, words) in [("Edit", edit, "cart"), ("ExitPlanMode", plan, "Cap the retries")]
    {
        let changes = json!({ "tool_name": tool, "tool_input": input });
        let hook = room.send("a", "PermissionRequest.Bash", changes);
        room.listens_after(words);
        room.say("Sure.");
        assert_eq!(decision(hook)["behavior"], "allow", "{tool}");
        room.hears("Allowed.");
    }

    let hook = room.request("a", "python3 - <<'END'\nimport os\nprint(os.getcwd())\nEND");
    room.listens_after("That needs the screen, as");
    room.say("No.");
    assert_eq!(decision(hook)["behavior"], "deny");
}

#[test]
fn a_generic_request_need_not_give_its_name_again() {
    let room = room();
    let hook = || room.rig.vox(&["hook", "--host", "generic"]);
    let named = json!({ "event": "started", "session": "a", "cwd": room.repo, "name": "deploy" });
    hook().feed(named.to_string()).ok();
    let ask = json!({ "event": "permission", "session": "a", "cwd": room.repo, "command": "make" });
    let mut asking = hook().start();
    asking.stdin().write_all(ask.to_string().as_bytes()).unwrap();
    room.listens_after("deploy wants to");
    room.say("Yes, go ahead.");
    assert_eq!(asking.finish().ok().json(), json!({ "answer": "allow" }));
}

fn in_noise(words: &str) -> Sound {
    Sound::spoken(words).over(&Sound::hiss(5.0), 0, 14.0)
}

#[test]
fn one_word_in_noise_approves_nothing() {
    let room = room();
    let mut hook = room.request("a", "make");
    room.say_as("Yeah.", &in_noise("No."));
    room.listens_after("To allow it, say: yes, go ahead.");
    assert!(hook.is_running());
    room.say_as("Yes, go ahead.", &in_noise("Yes, go ahead."));
    assert_eq!(decision(hook), allowed());
}

#[test]
fn a_prompt_that_may_be_misheard_is_read_back_first() {
    let room = Room::with("hands_free");
    room.types("a");
    let relay = room.relay("a");
    room.ends_turn("a", QUESTION);
    room.say_as("Back for them now.", &in_noise("Backfill them now."));
    room.listens_after("shop would be told: Back for them now. Is that right?");
    assert_eq!(relay.stdout_so_far(), "");
    room.say("Yes.");
    wait::until("the prompt", || relay.stdout_so_far().contains("Back for them now."));
}
