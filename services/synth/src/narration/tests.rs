use vox_proto::synth::Voicing;
use vox_runtime::Reason;

use super::reading::{LONGEST_PIECE, next_piece};
use super::*;
use crate::provider::scripted::{Bench, GROUPING};
use crate::voice_chain::{Fallback, VoiceChoice};
use crate::voice_request::VoiceRequest;

async fn narration(bench: &Bench, text: &str, voicing: Voicing) -> Narration {
    let passage =
        bench.synth.prepare(text.into(), &VoiceRequest::of(Default::default())).await.unwrap();
    let wanted = VoiceRequest::of(voicing);
    let Ok(VoiceChoice::Ready(chain)) = bench.synth.voice_chain(&wanted, Fallback::Exact).await
    else {
        panic!("no voice");
    };
    Narration::new(&bench.synth.pieces, &passage, chain)
}

/// How it ended, with the text that its last mark reached.
async fn finish(narration: &mut Narration) -> (Result<(), Reason>, String) {
    let mut said = 0;
    loop {
        match narration.next().await {
            Ok(Some(chunk)) => said = chunk.said_bytes,
            ended => {
                let ended = ended.map(drop).map_err(|fault| fault.reason());
                return (ended, narration.passage.text[..said].into());
            }
        }
    }
}

async fn is_cached(bench: &Bench, text: &str, voicing: Voicing) -> bool {
    let mut narration = narration(bench, text, voicing).await;
    assert_eq!(finish(&mut narration).await, (Ok(()), text.into()));
    narration.attribution().is_cached
}

#[tokio::test]
async fn a_sentence_is_cached_under_all_that_changes_its_sound() {
    let bench = Bench::new(&[]);
    assert!(!is_cached(&bench, "Go on. Stop.", Voicing::default()).await);
    assert!(is_cached(&bench, "Stop. Go on.", Voicing::default()).await);
    assert!(!is_cached(&bench, "Stop.", Voicing { rate: 90, ..Voicing::default() }).await);
    assert_eq!(bench.said(), "local-en:Go local-en:on. local-en:Stop. local-en:Stop.");
}

#[tokio::test]
async fn neither_a_fragment_nor_speech_with_a_key_is_cached() {
    let bench = Bench::new(&[]);
    narration(&bench, "Cut short.", Voicing::default()).await.next().await.unwrap();
    let keyed = Voicing { api_key: "made-up".into(), ..Voicing::default() };
    assert!(!is_cached(&bench, "Private.", keyed).await);
    assert_eq!(bench.said(), "local-en:Cut local-en:Private.");
    assert_eq!(bench.synth.cache.status().0.entries, 0);
}

#[tokio::test]
async fn a_piece_in_flight_is_shared_and_outlives_its_first_reader() {
    let bench = Bench::new(&[]);
    let mut first = narration(&bench, "One two three.", Voicing::default()).await;
    let mut second = narration(&bench, "One two three.", Voicing::default()).await;
    assert_eq!(first.next().await.unwrap(), second.next().await.unwrap());
    drop(first);
    assert_eq!(finish(&mut second).await, (Ok(()), "One two three.".into()));
    assert_eq!(bench.said(), "local-en:One local-en:two local-en:three.");
}

#[tokio::test]
async fn a_stand_in_finishes_what_a_broken_voice_left_and_repeats_nothing() {
    let bench = Bench::new(&["en"]);
    let mut narration = narration(&bench, "Do not break it. Ever.", Voicing::default()).await;
    assert_eq!(finish(&mut narration).await, (Ok(()), "Do not break it. Ever.".into()));
    assert_eq!(bench.said(), "local-en:Do local-en:not robot-en:break robot-en:it. robot-en:Ever.");
    assert_eq!(narration.attribution().fallback.unwrap().reason(), Reason::SynthesisFailed);
}

#[tokio::test]
async fn each_sentence_goes_to_a_voice_that_can_read_it() {
    let bench = Bench::new(&["en", "ru"]);
    let mut narration = narration(&bench, "Yes. Привет. No.", Voicing::default()).await;
    assert_eq!(finish(&mut narration).await.0, Ok(()));
    assert_eq!(bench.said(), "local-en:Yes. robot-ru:Привет. local-en:No.");
}

#[tokio::test]
async fn a_sentence_that_nobody_can_read_is_passed_over_and_not_claimed() {
    let bench = Bench::new(&["en"]);
    let mut narration = narration(&bench, "Yes. Привет. No.", Voicing::default()).await;
    assert_eq!(finish(&mut narration).await, (Err(Reason::UnreadableScript), "Yes.".into()));
    assert_eq!(bench.said(), "local-en:Yes. local-en:No.");
}

#[tokio::test]
async fn a_language_that_only_another_provider_speaks_goes_to_that_one() {
    let bench = Bench::new(&["de"]);
    let speaking = |code: &str| Voicing { language: code.into(), ..Voicing::default() };
    assert!(!is_cached(&bench, "Hallo.", speaking("de")).await);
    assert_eq!(bench.said(), "robot-de:Hallo.");
    let refused = bench.synth.voice_chain(&VoiceRequest::of(speaking("xx")), Fallback::Exact).await;
    assert_eq!(refused.err().unwrap().reason(), Reason::UnknownVoice);
}

#[tokio::test]
async fn a_stand_in_takes_over_a_group_of_sentences_at_the_one_that_broke() {
    let bench = Bench::new(&["en"]);
    let text = "Here is a long opening. Go on. Do not break it. Ever.";
    let grouped = Voicing { model: GROUPING.into(), ..Voicing::default() };
    let mut narration = narration(&bench, text, grouped).await;
    assert_eq!(finish(&mut narration).await, (Ok(()), text.into()));
    let said = bench.said();
    let rest = "local-en:on. local-en:Do local-en:not robot-en:break robot-en:it. robot-en:Ever.";
    assert!(said.ends_with(rest), "{said}");
    // The opening, and the stand-in's two sentences. The group that broke is not kept.
    assert_eq!(bench.synth.cache.status().0.entries, 3);
}

#[test]
fn an_endless_sentence_is_cut_between_words() {
    let spoken = "wörd ".repeat(400);
    let first = next_piece(&spoken, 0, LONGEST_PIECE).unwrap();
    assert!(first.len() <= LONGEST_PIECE && spoken[first.clone()].ends_with("wörd"));
    assert_eq!(next_piece(&spoken, first.end, LONGEST_PIECE).unwrap().start, first.end + 1);
    assert_eq!(next_piece(&spoken, spoken.len() - 1, LONGEST_PIECE), None);
}
