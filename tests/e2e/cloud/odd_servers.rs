//! Answers that the fakes of the real vendors never give.

use std::io::Write;

use serde_json::json;
use vox_rig::{Loopback, Run, Sound, read_request};

use super::Customer;
use crate::{SHORT, text};

const VOICE_ID: &str = "voice000000000000001";
const SECOND: usize = 48_000;

/// A status and a body, which ends only by the connection closing.
type Answer = (u16, Vec<u8>);

/// An ElevenLabs that has one answer for its list of voices and another for speech.
fn customer_of(list: Answer, speech: Answer) -> (Customer, Loopback) {
    let server = Loopback::start(move |mut client| {
        let (_, asked) = read_request(client)?;
        let (status, body) = if asked.is_empty() { &list } else { &speech };
        write!(client, "HTTP/1.1 {status} So\r\nConnection: close\r\n\r\n")?;
        client.write_all(body)
    });
    let mut customer = Customer::of("elevenlabs");
    customer.set("ELEVENLABS_BASE_URL", server.url());
    (customer, server)
}

fn listing(names: &[&str]) -> Answer {
    let voices = names
        .iter()
        .zip(0..)
        .map(|(name, id)| json!({ "voice_id": format!("id{id}"), "name": name }));
    (200, json!({ "voices": voices.collect::<Vec<_>>() }).to_string().into())
}

fn refusal(status: u16, code: &str, message: &str) -> Answer {
    (status, json!({ "detail": { "status": code, "message": message } }).to_string().into())
}

fn audio(bytes: usize) -> Answer {
    (200, vec![1; bytes])
}

#[test]
fn audio_too_short_for_its_words_is_finished_by_the_stand_in() {
    let (customer, _server) = customer_of(listing(&["Anna"]), audio(SECOND / 5));
    let written =
        customer.render(&[], "The build passed and all of the twelve slower checks are green.");
    assert!(text(&written["fallback"]).contains("cut short"), "{written}");
}

#[test]
fn audio_with_no_marked_end_is_played_and_never_cached() {
    let (customer, _server) = customer_of(listing(&["Anna"]), audio(SECOND));
    assert!(customer.render(&[], SHORT)["fallback"].is_null());
    assert_eq!(customer.json(&["cache", "status"])["entries"], 0);
}

#[test]
fn a_refusal_that_quotes_part_of_a_calls_key_is_scrubbed_and_not_kept() {
    let quoting = refusal(400, "odd", "Unheard of: huckleberrypie...");
    let (customer, _server) = customer_of(listing(&["Anna"]), quoting);
    let mut say = customer.vox(&["say", "--out", "a.wav", SHORT]);
    say.env("VOX_API_KEY", "huckleberrypiecrust").run().ok().mentions("Unheard of: a secret");
    assert!(!customer.json(&["status"]).to_string().contains("Unheard of"));
}

#[test]
fn a_voice_id_needs_no_list() {
    let forbidden = refusal(401, "missing_permissions", "The key lacks a permission.");
    for (list, advice) in
        [(refusal(500, "lost", "Lost."), "not working"), (forbidden, "Grant the key `voices_read`")]
    {
        let (customer, _server) = customer_of(list, audio(SECOND));
        assert!(customer.render(&["--voice", VOICE_ID], SHORT)["fallback"].is_null());
        assert!(text(&customer.render(&[], SHORT)["fallback"]).contains(advice));
    }
}

#[test]
fn voices_that_share_a_name_are_told_apart() {
    let names = ["Anna - calm", "Anna - brisk", "Carl - deep", "Dora", "Dora"];
    let (customer, _server) = customer_of(listing(&names), audio(SECOND));
    let refused = customer.run(&["say", "--out", "a.wav", "--voice", "xyz", SHORT]);
    refused.exits(1).mentions("Choose from Anna - brisk, Anna - calm, Carl, id3, id4.");
}

#[test]
fn a_compatible_server_is_heard_at_its_pitch_whatever_its_rate() {
    let maker = Customer::of("espeak");
    maker.render(&[], SHORT);
    let (own, wav) = (Sound::from_wav(&maker.path("out.wav")), maker.path("out.wav"));
    let wav = fs_err::read(wav).unwrap();
    assert_eq!(own.rate(), 22_050);
    for (label, body) in [
        ("audio/wav", wav.clone()),
        ("audio/pcm;rate=22050", wav[44..].to_vec()),
        ("audio/pcm\r\nX-Sample-Rate: 22050", wav[44..].to_vec()),
    ] {
        let server = Loopback::start(move |mut client| {
            read_request(client)?;
            write!(client, "HTTP/1.1 200 OK\r\nContent-Type: {label}\r\n\r\n")?;
            client.write_all(&body)
        });
        let mut customer = Customer::of("openai");
        customer.set("OPENAI_BASE_URL", server.url());
        assert_eq!(customer.render(&["--strict"], SHORT)["provider"], "openai");
        let played = Sound::from_wav(&customer.path("out.wav"));
        assert!((played.seconds() - own.seconds()).abs() < 0.001, "{label}");
        played.assert_like(&own);
    }
}
