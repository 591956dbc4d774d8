//! Input at the limits, and input that is not quite whole.

use vox_rig::breaking::{LIMITS, cap_memory};
use vox_rig::{Home, Layout, Rig, Run, Serving, claude, wait};

use crate::{OTHER, SHORT};

#[test]
fn each_limit_lets_in_what_is_just_under_and_names_what_is_far_over() {
    let rig = Rig::steady(Layout::Together);
    cap_memory(&rig);
    for limit in LIMITS {
        let over = (limit.attempt)(&rig, limit.far_over);
        assert!(
            !over.worked && over.output.contains(limit.refusal),
            "{}: {:.2000}",
            limit.name,
            over.output
        );
        let under = (limit.attempt)(&rig, limit.just_under);
        assert!(under.worked, "{}: {:.2000}", limit.name, under.output);
        eprintln!("{}: {:?} under, {:?} over", limit.name, under.took, over.took);
    }
    assert_eq!(rig.daemons(), [rig.daemons[0].id()].into(), "it kept within its memory");
    rig.ear.take();
    rig.assert_speaks(SHORT);
}

#[test]
fn a_tool_result_that_was_cut_within_a_character_is_kept() {
    let home = Home::without_speaker();
    let _daemon = home.voxd(&[]);
    let mut payload = claude::payload("PostToolUse.Bash", &home.enabled_repo("shop"));
    payload["tool_response"]["stdout"] = "All green HALF".into();
    let hook = home.vox(&["hook"]).feed(payload.to_string().replace("HALF", r"\ud83d"));
    assert_eq!(hook.ok().output(), "");
    home.wait_for_events();
    home.run(&["context", "show"]).ok().mentions("All green \u{fffd}");
}

#[test]
fn a_hush_reaches_speech_that_waits_for_its_voice() {
    let rig = Rig::steady(Layout::Apart);
    rig.use_default_provider();
    rig.hub.serve(Serving::Half);
    let callers = [SHORT, OTHER].map(|words| rig.vox(&["--json", "say", words]).start());
    wait::until("both to wait", || rig.history().len() == 2);
    assert_eq!(rig.json(&["hush"])["dropped"], 2);
    for said in callers.map(|caller| caller.finish().ok().json()) {
        assert_eq!([&said["delivery"], &said["reason"]], ["dropped", "HUSHED"]);
    }
    assert_eq!(rig.json(&["hush"])["dropped"], 0);
    rig.assert_silent();
}
