//! An agent on a box with no speaker, heard on another home's. The rig is that laptop.

use vox_rig::{Home, Rig, claude};

use crate::{SHORT, long_text, text};

on_a_steady_rig!(a_wrong_token_is_refused, a_remote_that_is_down_is_reported_and_not_replaced);
both_ways!(say_hook_and_hush_reach_the_other_speaker);

fn point_at(laptop: &Rig, dev_box: &mut Home) {
    dev_box.set("TTS_PROVIDER", "espeak");
    dev_box.set("VOX_PLAYBACK_URL", laptop.url("playback"));
    dev_box.set("VOX_PLAYBACK_TOKEN", laptop.token());
}

fn say_hook_and_hush_reach_the_other_speaker(laptop: Rig) {
    let mut dev_box = Home::without_speaker();
    // Its daemon knows nothing of the laptop, so each request has to carry the address.
    dev_box.run(&["daemon", "start"]).ok();
    point_at(&laptop, &mut dev_box);

    assert_eq!(dev_box.json(&["say", SHORT])["delivery"], "heard");
    laptop.assert_heard(SHORT);

    let payload = claude::stop(&dev_box.enabled_repo("shop"), "Merged.");
    dev_box.hook(&payload);
    laptop.assert_heard(text(&dev_box.ended_history(2)[1]["text"]));

    dev_box.run(&["say", "--no-wait", &long_text()]).ok();
    laptop.ear.wait_for(0.2);
    assert_eq!(dev_box.json(&["hush"])["cut"], true);
    assert_eq!(dev_box.ended_history(3)[2]["delivery"], "cut");
}

fn a_wrong_token_is_refused(laptop: Rig) {
    let mut dev_box = Home::without_speaker();
    point_at(&laptop, &mut dev_box);
    dev_box.set("VOX_PLAYBACK_TOKEN", "not-the-token");
    dev_box.run(&["--json", "say", SHORT]).exits(1).mentions("BAD_TOKEN");
    laptop.assert_silent();
}

fn a_remote_that_is_down_is_reported_and_not_replaced(mut laptop: Rig) {
    let mut dev_box = Home::with_speaker(&laptop.server);
    point_at(&laptop, &mut dev_box);
    laptop.daemons.clear();

    let address = laptop.url("playback");
    dev_box
        .run(&["--json", "say", SHORT])
        .exits(1)
        .mentions("SERVICE_UNAVAILABLE")
        .mentions(&address);
    assert_eq!(dev_box.json(&["status"])["services"]["playback"]["up"], false);
    assert_eq!((dev_box.pid_of("playback"), laptop.pid_of("playback")), (None, None));
    laptop.assert_silent();

    laptop.restart_daemons();
    dev_box.run(&["say", SHORT]).ok();
    laptop.assert_heard(SHORT);
}
