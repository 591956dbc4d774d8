//! An agent on a dev box, answered through the laptop's microphone.

use std::os::unix::net::UnixStream;

use vox_rig::network::{Network, Sshd};
use vox_rig::{Home, Run, built, wait};

use super::{Room, allowed, decision, hears, request};

#[test]
fn the_laptops_key_answers_a_box_that_has_no_microphone_and_no_recognizer() {
    let (laptop, network) = (Room::plain(), Network::start());
    let mut dev_box = Home::without_speaker();
    dev_box.set("TTS_PROVIDER", "espeak");
    let repo = dev_box.enabled_repo("api");
    let _daemon = network.dev_box.runs(&dev_box.command(built("voxd"))).start();
    wait::until("the box's daemon", || UnixStream::connect(dev_box.socket("conversation")).is_ok());
    let sshd = Sshd::start(&network.dev_box, &dev_box, 22022, 22022);
    let _link = network.laptop.runs(&laptop.rig.vox(&sshd.link(&[]))).start();
    wait::until("the link", || laptop.rig.json(&["link"])["boxes"][0]["state"] == "up");

    let there = request(&dev_box, &repo, "there", "make docs");
    hears(&dev_box, "api wants to run make docs.");
    crate::inbox::waiting(&laptop.rig, "permission", "make docs");
    let said = laptop.exchange("What did I miss?", &["Approve API."]);
    assert!(
        said.starts_with("api on ") && said.ends_with("make docs. What do you say? Allowed."),
        "{said}"
    );
    assert_eq!(decision(there), allowed());
}

#[test]
fn a_yes_goes_to_the_box_that_just_asked_and_not_to_the_laptops_own_session() {
    let (laptop, network) = (Room::with("answer_by_voice"), Network::start());
    let mut dev_box = Home::without_speaker();
    dev_box.set("TTS_PROVIDER", "espeak");
    dev_box.install_recognizer();
    let repo = dev_box.enabled_repo("api");
    for (name, value) in [("answer_by_voice", "y"), ("listen.seconds", "60")] {
        dev_box.configure(name, value);
    }
    let _daemon = network.dev_box.runs(&dev_box.command(built("voxd"))).start();
    wait::until("the box's daemon", || UnixStream::connect(dev_box.socket("conversation")).is_ok());
    let sshd = Sshd::start(&network.dev_box, &dev_box, 22022, 22022);
    let _link = network.laptop.runs(&laptop.rig.vox(&sshd.link(&["--mic"]))).start();
    wait::until("the link", || laptop.rig.json(&["link"])["boxes"][0]["state"] == "up");

    let mut here = laptop.request("here", "make clean");
    laptop.listens_after("make clean");
    let there = request(&dev_box, &repo, "there", "make docs");
    hears(&dev_box, "api wants to run make docs.");
    laptop.rig.wait_until_listening_for("api");
    laptop.microphone.say("Yes, go ahead.");
    assert_eq!(decision(there), allowed());
    assert!(here.is_running());

    laptop.hears("Still waiting. shop wants to run make clean.");
    laptop.say("No.");
    assert_eq!(decision(here)["behavior"], "deny");
}
