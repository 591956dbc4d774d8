//! The local provider with real voices, from the folder that `VOX_TEST_MODELS` names.

use std::path::{Path, PathBuf};

use futures::TryStreamExt;
use vox_proto::synth::Voicing;
use vox_runtime::{Home, Reason};

use super::*;
use crate::narration::Narration;
use crate::provider::Providers;
use crate::synth::Synth;
use crate::voice_chain::{Fallback, VoiceChain, VoiceChoice};

const LJSPEECH: &str = "en_US-ljspeech-medium.onnx";

fn real(file: &str) -> PathBuf {
    let folder = std::env::var_os("VOX_TEST_MODELS").expect("set VOX_TEST_MODELS");
    Path::new(&folder).join(file)
}

/// A synth with the default voice's configuration, but not yet its model. It has no hub.
fn synth() -> (Arc<Synth>, PathBuf, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path().into());
    let models = home.folder("models").unwrap();
    let config = format!("{LJSPEECH}.json");
    fs_err::copy(real(&config), models.join(config)).unwrap();
    let store = vox_models::Store::new(models.clone()).with_hub("no hub");
    let only_local =
        |context: &_, models: &_| Providers::of(vec![Box::new(Local::new(context, models))]);
    (Synth::new(Context::new(home), store, only_local), models, folder)
}

fn wanted(voice: &str, language: &str) -> VoiceRequest {
    let (voice, language) = (voice.into(), language.into());
    VoiceRequest::of(Voicing { voice, language, ..Voicing::default() })
}

async fn found(synth: &Synth, wanted: VoiceRequest) -> Result<String, Reason> {
    let voice = synth.providers.voice(&wanted).await;
    voice.map(|voice| voice.profile().name.clone()).map_err(|unready| unready.fault.reason())
}

#[tokio::test]
async fn a_variant_is_spoken_at_another_rate_with_its_words_marked() {
    let (synth, models, _home) = synth();
    vox_platform::fs::symlink(real(LJSPEECH), models.join(LJSPEECH)).unwrap();
    let voice =
        synth.providers.voice(&VoiceRequest { variant: 1, ..wanted("", "") }).await.unwrap();
    let chunks: Vec<_> = voice.clone().speak("It passed.".into()).try_collect().await.unwrap();
    assert!(chunks.iter().all(|chunk| chunk.sample_rate == 19_400));
    assert!(chunks.iter().any(|chunk| chunk.said_bytes == 2));
    assert_eq!(chunks.last().unwrap().said_bytes, 10);
    let unread = voice.speak("Привет.".into()).try_next().await.unwrap_err();
    assert_eq!(unread.reason(), Reason::UnreadableScript);
}

#[tokio::test]
async fn the_users_voices_are_found_by_name_speaker_and_language() {
    let (synth, models, _home) = synth();
    let config = r#"{"language":{"code":"de_DE"},"num_speakers":2,"speaker_id_map":{"Anna":1}}"#;
    fs_err::write(models.join("Chor.onnx"), "").unwrap();
    fs_err::write(models.join("Chor.onnx.json"), config).unwrap();
    assert_eq!(found(&synth, wanted("", "de")).await.unwrap(), "Chor");
    assert_eq!(found(&synth, wanted("chor:anna", "")).await.unwrap(), "Chor:Anna");
    assert_eq!(found(&synth, wanted("chor:1", "")).await.unwrap(), "Chor:Anna");
    assert_eq!(found(&synth, wanted("chor:2", "")).await, Err(Reason::UnknownVoice));
    assert_eq!(found(&synth, wanted("JOHN", "")).await, Err(Reason::ModelMissing));
    let typo = synth.providers.voice(&wanted("jhon", "")).await.err().unwrap();
    assert!(typo.fault.to_string().contains("Did you mean john"), "{}", typo.fault);
}

#[tokio::test]
async fn a_model_of_the_wrong_size_is_downloaded_again_and_a_failure_is_remembered() {
    let (synth, models, _home) = synth();
    fs_err::write(models.join(LJSPEECH), "short").unwrap();
    assert_eq!(found(&synth, wanted("", "")).await, Err(Reason::ModelDamaged));
    let Ok(VoiceChoice::Awaits(entry)) = synth.voice_chain(&wanted("", ""), Fallback::Exact).await
    else {
        panic!("it did not wait");
    };
    let mut download = synth.models.fetch(entry, crate::models::Retry::AfterPause);
    while download.next().await.is_ok() {}
    let Ok(VoiceChoice::Ready(chain)) = synth.voice_chain(&wanted("", ""), Fallback::Notice).await
    else {
        panic!("a notice waited");
    };
    let failed = chain.fallback.unwrap();
    assert_eq!(failed.reason(), Reason::DownloadFailed);
    let bare = Err(Reason::DownloadFailed.because("Could not download."));
    let waited = VoiceChain::after_download(&synth.providers, &wanted("", ""), entry, bare).await;
    for why in [failed, waited.fallback.unwrap()] {
        assert!(why.to_string().contains("is damaged. Could not download"), "{why}");
    }
}

#[tokio::test]
async fn audio_from_a_model_that_fails_its_checksum_does_not_stay_in_the_cache() {
    let (synth, models, _home) = synth();
    let mut bytes = fs_err::read(real(LJSPEECH)).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs_err::write(models.join(LJSPEECH), bytes).unwrap();
    let passage =
        synth.prepare("Hello.".into(), &VoiceRequest::of(Default::default())).await.unwrap();
    let Ok(VoiceChoice::Ready(chain)) = synth.voice_chain(&wanted("", ""), Fallback::Exact).await
    else {
        panic!("no voice");
    };
    let mut narration = Narration::new(&synth.pieces, &passage, chain);
    while narration.next().await.unwrap().is_some() {}

    assert_eq!(synth.models.verify_all()[0].reason(), Reason::ModelDamaged);
    assert_eq!(synth.cache.status().0.entries, 0);
    assert!(found(&synth, wanted("", "")).await.is_err());
}

#[tokio::test]
async fn a_sentence_that_is_abandoned_while_it_waits_its_turn_is_never_begun() {
    let (synth, models, _home) = synth();
    vox_platform::fs::symlink(real(LJSPEECH), models.join(LJSPEECH)).unwrap();
    let local = Local::new(&synth.context, &synth.models);
    let (voice, starts) = (local.voice(&wanted("", "")).await.ok().unwrap(), &local.loaded.starts);
    let others = starts.acquire_many(starts.available_permits() as u32).await;
    let abandoned = voice.clone().speak("It passed.".into());
    tokio::task::yield_now().await;
    drop((abandoned, others));
    while Arc::strong_count(&voice) > 1 {
        tokio::task::yield_now().await;
    }
    assert!(!local.loaded.has_spoken());
}
