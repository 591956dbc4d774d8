//! eSpeak NG, as a program: a robot's voice, but in over a hundred languages.

use std::collections::HashSet;
use std::ffi::OsString;

use async_trait::async_trait;
use vox_proto::synth as wire;
use vox_runtime::Fault;

use super::program::Program;
use super::system::{self, SpeechProgram, SystemVoice};

/// The default, and the accent for a language that has only regional voices.
const PREFERRED: [&str; 2] = ["en-us", "fr-fr"];
/// Sounds that every release can give to any voice, neighbours far apart.
const VARIANTS: [&str; 12] =
    ["f3", "m3", "f2", "m7", "f4", "m1", "f5", "m2", "f1", "m4", "m6", "m5"];

pub(super) struct Espeak;

#[async_trait]
impl SpeechProgram for Espeak {
    const NAME: &'static str = "espeak";
    const PROGRAMS: &'static [&'static str] = &["espeak-ng", "espeak"];
    const STANDS_IN: bool = true;
    const READS_KANJI: bool = false;

    fn advice() -> String {
        vox_platform::how_to_install("espeak-ng")
    }

    async fn list(program: &Program) -> Result<Vec<wire::Voice>, Fault> {
        Ok(parse_voices(&String::from_utf8_lossy(&program.run(&["--voices".into()], "").await?)))
    }

    /// A bare language such as `en`, or a voice with a variant such as `en-us+f3`.
    fn unlisted(name: &str, voices: &[wire::Voice]) -> Option<wire::Voice> {
        let (name, variant) = name.split_once('+').map_or((name, None), |(a, b)| (a, Some(b)));
        let bare = || system::speaking(name, voices).filter(|_| !name.contains(['-', '_']));
        let voice = system::named(name, voices).or_else(bare)?;
        let Some(variant) = variant else { return Some(voice.clone()) };
        let known = VARIANTS.iter().find(|known| known.eq_ignore_ascii_case(variant))?;
        Some(with_variant(voice, known))
    }

    fn variants(plain: &wire::Voice, _: &[wire::Voice]) -> Vec<wire::Voice> {
        VARIANTS.iter().map(|variant| with_variant(plain, variant)).collect()
    }

    async fn record(voice: &SystemVoice<Self>, text: &str) -> Result<Vec<u8>, Fault> {
        let (name, speed) = (&*voice.profile.name, voice.words_per_minute.to_string());
        let arguments = ["--stdin", "--stdout", "-b", "1", "-v", name, "-s", &speed];
        voice.program.run(&arguments.map(OsString::from), text).await
    }
}

fn with_variant(voice: &wire::Voice, variant: &str) -> wire::Voice {
    wire::Voice { name: format!("{}+{variant}", voice.name), ..voice.clone() }
}

/// Reads the rows of `Pty Language Age/Gender VoiceName File`.
fn parse_voices(table: &str) -> Vec<wire::Voice> {
    let mut seen = HashSet::new();
    let mut voices: Vec<_> = (table.lines().skip(1))
        .filter_map(|row| {
            let [_, code, _, title, file, ..] = row.split_whitespace().collect::<Vec<_>>()[..]
            else {
                return None;
            };
            // MBROLA voices need another program.
            (!file.starts_with("mb/") && seen.insert(code)).then(|| wire::Voice {
                name: code.into(),
                language: code.into(),
                description: title.replace('_', " "),
            })
        })
        .collect();
    voices.sort_by_key(|voice| !PREFERRED.contains(&voice.name.as_str()));
    voices
}

#[cfg(test)]
mod tests {
    use futures::TryStreamExt;
    use vox_proto::synth::Voicing;
    use vox_runtime::Reason;

    use super::*;
    use crate::provider::Provider;
    use crate::provider::system::System;
    use crate::voice_request::VoiceRequest;

    async fn name_of(voice: &str, language: &str, variant: u32) -> Result<String, Reason> {
        let (voice, language) = (voice.into(), language.into());
        let wanted = VoiceRequest::of(Voicing { voice, language, variant, ..Voicing::default() });
        let found = System::<Espeak>::new().voice(&wanted).await;
        found.map(|voice| voice.profile().name.clone()).map_err(|unready| unready.fault.reason())
    }

    #[tokio::test]
    async fn voices_are_found_by_name_language_and_variant() {
        assert_eq!(name_of("", "", 0).await.unwrap(), "en-us");
        assert_eq!(name_of("EN", "", 0).await.unwrap(), "en-us");
        assert_eq!(name_of("en-GB+F3", "", 0).await.unwrap(), "en-gb+f3");
        assert_eq!(name_of("", "de_AT", 2).await.unwrap(), "de+m3");
        assert_eq!(name_of("", "zh", 0).await.unwrap(), "cmn");
        for name in ["--version", "en-uss", "en+../x"] {
            assert_eq!(name_of(name, "", 0).await, Err(Reason::UnknownVoice));
        }
    }

    #[tokio::test]
    async fn text_that_looks_like_an_option_is_said() {
        let wanted = VoiceRequest::of(Voicing::default());
        let voice = System::<Espeak>::new().voice(&wanted).await.unwrap();
        let chunks: Vec<_> = voice.speak("--help me".into()).try_collect().await.unwrap();
        assert_eq!(chunks.iter().map(|chunk| chunk.said_bytes).collect::<Vec<_>>(), [6, 9]);
        assert!(chunks[0].pcm.iter().any(|byte| *byte != 0));
    }
}
