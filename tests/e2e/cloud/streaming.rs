//! Audio on its way from a vendor to the listener.

use vox_rig::vendors::Mishap;
use vox_rig::{Layout, Rig, Run, wait};

use super::{Customer, ROUTES, texts, with_vendors};
use crate::{OTHER, SHORT, text};

on_a_steady_rig!(sound_starts_before_its_end_has_come_and_hush_cancels_the_requests);

fn steps(count: usize) -> String {
    let steps: Vec<_> =
        (0..count).map(|step| format!("Step {step} ran. {OTHER} {SHORT}")).collect();
    steps.join(" ")
}

#[test]
fn long_text_comes_whole_in_a_few_growing_requests_and_then_from_the_cache() {
    let (customer, words) = (Customer::of("local"), steps(15));
    for (route, rate) in ROUTES {
        let before = customer.vendors.connections();
        assert_eq!(customer.render(route, &words)["cached"], false);
        customer.assert_rendered(&words, rate);
        let asked = customer.vendors.asked();
        assert_eq!(texts(&asked).join(" "), words);
        assert_eq!(asked[0].text, "Step 0 ran.");
        assert!(asked.len() < 10 && asked.iter().all(|it| it.text.ends_with('.')), "{asked:#?}");
        assert!(customer.vendors.connections() - before < asked.len(), "{route:?}");

        assert_eq!(customer.render(route, &words)["cached"], true);
        customer.assert_rendered(&words, rate);
        assert!(customer.vendors.asked().is_empty());
    }
}

fn sound_starts_before_its_end_has_come_and_hush_cancels_the_requests(mut rig: Rig) {
    let vendors = with_vendors(&mut rig);
    rig.assert_speaks(SHORT);

    // The first piece never ends, so a second request can only be one that is fetched ahead.
    vendors.plan([Mishap::StallAt(90), Mishap::Stall]);
    let opening =
        "This opening sentence is long enough to be still playing while the test looks on.";
    let caller = rig.vox(&["--json", "say", &format!("{opening} {}", steps(9))]).start();
    rig.ear.wait_for(1.0);
    wait::until("the next piece to be asked for", || vendors.in_flight() == 2);
    rig.run(&["hush"]).ok();
    let said = caller.finish().ok().json();
    wait::until("both requests to be dropped", || vendors.in_flight() == 0);

    assert_eq!([&said["delivery"], &said["provider"]], ["cut", "elevenlabs"]);
    assert!(said["fallback"].is_null(), "{said}");
    let claimed = text(&said["heard_text"]).len() as f32 / 15.0;
    let heard = rig.ear.take().voiced_seconds();
    assert!(claimed > 0.0 && (heard - claimed).abs() < 1.0, "{heard} s came: {said}");
    assert_eq!(vendors.asked().len(), 3);
    assert_eq!(rig.json(&["cache", "status"])["entries"], 1);
}

#[test]
fn the_local_voice_finishes_a_cut_stream_and_no_word_is_asked_for_twice() {
    let mut rig = Rig::steady(Layout::Together);
    let vendors = with_vendors(&mut rig);
    rig.install_voices();
    vendors.plan([Mishap::CutAt(50)]);
    let said = rig.json(&["say", "Alpha bravo delta hotel india kilo lima oscar."]);
    assert_eq!([&said["delivery"], &said["provider"]], ["heard", "elevenlabs"]);
    assert!(text(&said["fallback"]).contains("connection broke"), "{said}");
    assert_eq!(vendors.asked().len(), 1);
    assert!(rig.ear.take().voiced_seconds() > 2.0);

    // The cache shows what the local voice was given, and that the fragment was not kept.
    rig.configure("provider", "local");
    let rest = rig.json(&["say", "--out", "rest.wav", "india kilo lima oscar."]);
    assert_eq!(rest["cached"], true);
    assert_eq!(rig.json(&["cache", "status"])["entries"], 1);
}

#[test]
fn a_stall_holds_up_no_other_request_and_ends_in_the_stand_in() {
    let customer = Customer::of("elevenlabs");
    customer.vendors.plan([Mishap::Stall]);
    let mut stalled = customer.vox(&["--json", "say", "--out", "stalled.wav", OTHER]).start();
    wait::until("the stall", || customer.vendors.in_flight() == 1);
    assert_eq!(customer.render(&[], SHORT)["provider"], "elevenlabs");
    assert!(stalled.is_running() && customer.vendors.in_flight() == 1);

    let written = stalled.finish().ok().json();
    assert_eq!(written["provider"], "espeak");
    assert!(text(&written["fallback"]).contains("no answer"), "{written}");
    customer.vendors.asked();
    assert_eq!(customer.render(&[], OTHER)["provider"], "espeak");
    assert!(customer.vendors.asked().is_empty());
}
