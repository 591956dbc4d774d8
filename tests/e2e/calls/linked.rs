//! A call with the repo on a dev box, through `vox link` and a real sshd.

use vox_rig::agents::{Agent, Reply};
use vox_rig::network::{Network, Sshd};
use vox_rig::{Layout, Phone, Rig, Run, Signal, wait};

use super::{ANSWER, QUESTION, SUMMARY, long_answer};
use crate::text;

#[test]
fn a_call_crosses_the_link_and_a_dropped_link_is_told_of_when_it_is_back() {
    let (laptop, dev_box) = (Rig::steady(Layout::Together), Rig::steady(Layout::Together));
    let mic = laptop.server.plug_in_microphone().in_a_quiet_room().beside_the_speaker();
    let network = Network::start();
    let sshd = Sshd::start(&network.dev_box, &dev_box, 22022, 22022);
    let dev_box = Phone::on(dev_box, &[Agent::Pi]);
    let link = || network.laptop.runs(&laptop.vox(&sshd.link(&["--mic"]))).start();
    let mut first = link();
    wait::until("the link", || laptop.json(&["link"])["boxes"][0]["state"] == "up");

    dev_box.dial();
    laptop.ear.take();
    dev_box.model.script([ANSWER, &long_answer(), SUMMARY].map(Reply::text));
    dev_box.vendors.transcripts(&[QUESTION]);
    mic.say(QUESTION);
    dev_box.call_when("the answer", |log| log["turns"][2]["heard_text"] == ANSWER);
    assert!(laptop.ear.take().voiced_seconds() > 1.5 && !dev_box.mic.is_open());

    // Not before now: the vendor gives its next words to any audio, a scrap of echo included.
    dev_box.vendors.transcripts(&["Tell me more about that."]);
    mic.say("Tell me more about that.");
    dev_box.call_when("a sentence", |log| log["turns"][4]["heard_text"].as_str() > Some(""));
    first.signal(Signal::KILL);
    let log = dev_box.ended_call();
    // The link's token and its socket go at the same moment.
    assert!(["BAD_TOKEN", "SERVICE_UNAVAILABLE"].contains(&text(&log["reason"])), "{log:#}");
    assert!(log["turns"][4]["delivery"] != "heard" && log["summary"].is_string(), "{log:#}");
    mic.wait_until_closed();
    assert!(dev_box.children_of_conversation().is_empty());

    laptop.ear.take();
    let _second = link();
    let is_told = |said: &serde_json::Value| text(&said["heard_text"]).contains("was lost");
    wait::until("word of it", || dev_box.history().iter().any(is_told));
    assert!(laptop.ear.take().voiced_seconds() > 1.0);
    dev_box.assert_silent();
}
