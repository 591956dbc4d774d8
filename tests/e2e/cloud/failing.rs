//! Vendors that refuse or break.

use std::time::Duration;

use vox_rig::vendors::Mishap::{self, *};

use super::{Customer, ROUTES};
use crate::{OTHER, SHORT, text};

/// Asserts that a stand-in spoke after so many attempts, and that the user is told why.
#[track_caller]
fn assert_falls_back(
    customer: &Customer,
    route: &[&str],
    mishap: Mishap,
    attempts: usize,
    why: &str,
) {
    customer.vendors.plan([mishap; 9]);
    let written = customer.render(route, SHORT);
    assert_eq!(written["provider"], crate::STAND_IN, "{route:?} {mishap:?}");
    assert!(text(&written["fallback"]).contains(why), "{written}");
    assert_eq!(customer.vendors.asked().len(), attempts, "{route:?} {mishap:?}");
}

#[test]
fn lasting_trouble_is_not_retried_and_shows_in_status_and_doctor() {
    let customer = Customer::of("local");
    for (route, _) in &ROUTES[..3] {
        assert_falls_back(&customer, route, ModelRetired, 1, "retired that model");
        assert_falls_back(&customer, route, QuotaSpent, 1, "quota is spent");
    }
    customer.run(&["status"]).mentions("quota is spent");
    customer.run(&["doctor"]).mentions("quota is spent");
    assert_falls_back(&customer, ROUTES[0].0, Redirect, 1, "never follows");
    assert_falls_back(&customer, ROUTES[0].0, Busy(3600), 1, "limiting requests");

    customer.vendors.plan([QuotaSpent]);
    let strictly = ["--json", "say", "--strict", "--provider", "elevenlabs", "-o", "a.wav", SHORT];
    assert_eq!(customer.run(&strictly).exits(1).json()["reason"], "QUOTA_SPENT");
}

#[test]
fn passing_trouble_is_retried_and_leaves_no_mark_on_the_audio() {
    let customer = Customer::of("local");
    for (route, rate) in ROUTES {
        customer.vendors.plan([Busy(0), Broken]);
        assert!(customer.render(route, OTHER)["fallback"].is_null());
        customer.assert_rendered(OTHER, rate);
        assert_eq!(customer.vendors.asked().len(), 3);
    }
    customer.vendors.plan([Busy(1)]);
    customer.render(ROUTES[0].0, SHORT);
    let asked = customer.vendors.asked();
    assert!(asked[1].time - asked[0].time >= Duration::from_secs(1));
}

#[test]
fn a_page_is_never_played_or_cached_whatever_its_label() {
    let customer = Customer::of("elevenlabs");
    assert_falls_back(&customer, &[], Page(200, "text/html"), 3, "page of text");
    assert_falls_back(&customer, &[], Page(200, "audio/pcm"), 3, "page of text");
    assert_falls_back(&customer, &[], Page(502, "text/html"), 3, "HTTP 502");
    customer.vendors.plan([]);
    assert_eq!(customer.render(&[], SHORT)["cached"], false);
    customer.assert_rendered(SHORT, 24_000);
}

#[test]
fn status_and_doctor_spend_nothing_and_outlast_a_frozen_vendor() {
    let mut customer = Customer::of("openai");
    customer.set("TTS_MODEL", "tts-0");
    customer.run(&["doctor"]).mentions("tts-0 ended on 2020-01-06");
    customer.unset("TTS_MODEL");
    for provider in ["openai", "polly", "elevenlabs"] {
        customer.set("TTS_PROVIDER", provider);
        customer.run(&["doctor"]).mentions(&format!("({provider}) is ready"));
    }
    assert!(customer.vendors.asked().is_empty());
    customer.vendors.freeze();
    assert_eq!(customer.json(&["status"])["provider_status"]["reason"], "VENDOR_UNAVAILABLE");
}

#[test]
fn a_wait_that_was_asked_for_holds_for_later_messages_of_that_account() {
    let customer = Customer::of("elevenlabs");
    assert_falls_back(&customer, &[], Busy(3600), 1, "limiting requests");
    assert_falls_back(&customer, &[], Busy(3600), 0, "limiting requests");
    customer.run(&["say", "--strict", "--out", "a.wav", SHORT]).exits(1);
    assert_eq!(customer.vendors.asked().len(), 1);

    customer.vendors.plan([]);
    customer.run(&["config", "set", "ELEVENLABS_API_KEY", vox_rig::vendors::OTHER_KEY]).ok();
    assert_eq!(customer.render(&[], SHORT)["provider"], "elevenlabs");
}
