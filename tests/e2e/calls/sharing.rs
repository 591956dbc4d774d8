//! A call beside music and other sessions' notices.

use vox_rig::agents::{Agent, Reply};
use vox_rig::{Phone, wait};

use super::{QUESTION, hang_up, notify, turns};
use crate::music::{add, levels};
use crate::{column, text};

const HERTZ: u32 = 400;

/// How loud the music is for most of the next second.
fn music_level(phone: &Phone) -> f32 {
    let mut levels = levels(&phone.ear.listen_for(1.0), HERTZ);
    levels.sort_by(f32::total_cmp);
    levels[levels.len() / 2]
}

#[test]
fn music_ducks_for_the_whole_call() {
    let phone = Phone::with(&[Agent::Pi]);
    add(&phone, "Tones", &[(HERTZ, 0.3, 90.0)]);
    phone.run(&["music", "play", "Tones"]).ok();
    phone.ear.wait_for(1.0);
    let full = music_level(&phone);

    phone.dial();
    phone.ear.listen_for(1.0);
    assert!((0.01 * full..0.5 * full).contains(&music_level(&phone)));
    phone.hang_up();
    wait::until("the music to come back", || music_level(&phone) > 0.9 * full);
}

#[test]
fn a_notice_waits_for_the_whole_reply_and_is_not_taken_for_the_user() {
    let phone = Phone::with(&[Agent::Pi]);
    phone.dial();
    phone.model.script([Reply::Held("It retries. ".into(), "Nothing caps it.".into())]);
    phone.say(QUESTION);
    phone.vendors.transcripts(&["Shall I push the branch to the main repository?"]);
    phone.call_when("a sentence", |log| log["turns"][2]["heard_text"] == "It retries.");

    notify(&phone, "Shall I push the branch to the main repository?");
    let notice = || phone.history().into_iter().find(|it| text(&it["text"]).contains("push"));
    wait::for_value("the notice", notice);
    phone.ear.listen_for(1.0);
    assert_eq!(notice().unwrap()["delivery"], "queued");

    phone.model.release();
    phone.call_when("the reply's end", |log| log["turns"][2]["delivery"] == "heard");
    assert_ne!(notice().unwrap()["delivery"], "heard");
    wait::until("the notice to be heard", || notice().unwrap()["delivery"] == "heard");
    phone.ear.listen_for(1.5);
    assert_eq!(column(turns(&hang_up(&phone)), "role"), ["vox", "user", "assistant"]);
}
