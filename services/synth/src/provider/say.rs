//! The voices of macOS, through `say`.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::Read;

use async_trait::async_trait;
use vox_proto::synth as wire;
use vox_runtime::{Fault, blocking};

use super::program::{MOST_OUTPUT_BYTES, Program};
use super::system::{SpeechProgram, SystemVoice};
use crate::language;

/// The default, then other natural voices. Many of the rest are jokes, such as Bubbles.
const PREFERRED: [&str; 8] =
    ["Samantha", "Daniel", "Karen", "Rishi", "Moira", "Alex", "Tessa", "Fred"];
/// Every language has these, and they sound like a machine.
const ROBOTIC: [&str; 8] =
    ["Eddy", "Flo", "Grandma", "Grandpa", "Reed", "Rocko", "Sandy", "Shelley"];

pub(super) struct Say;

#[async_trait]
impl SpeechProgram for Say {
    const NAME: &'static str = "say";
    const PROGRAMS: &'static [&'static str] = &["say"];
    // Elsewhere a program of this name is something else.
    const STANDS_IN: bool = cfg!(target_os = "macos");
    const READS_KANJI: bool = true;

    fn advice() -> String {
        "It comes only with macOS. Choose local or espeak.".into()
    }

    async fn list(program: &Program) -> Result<Vec<wire::Voice>, Fault> {
        let table = program.run(&["-v".into(), "?".into()], "").await?;
        Ok(parse_voices(&String::from_utf8_lossy(&table)))
    }

    fn unlisted(name: &str, voices: &[wire::Voice]) -> Option<wire::Voice> {
        voices.iter().find(|voice| short_name(voice).to_lowercase() == name.to_lowercase()).cloned()
    }

    fn variants(plain: &wire::Voice, all: &[wire::Voice]) -> Vec<wire::Voice> {
        let base = language::base(&plain.language);
        let mut others = all.to_vec();
        others.retain(|voice| voice.name != plain.name && language::base(&voice.language) == base);
        others.retain(|voice| base != "en" || PREFERRED.contains(&short_name(voice)));
        others
    }

    /// `say` cannot write a WAV to a pipe.
    async fn record(voice: &SystemVoice<Self>, text: &str) -> Result<Vec<u8>, Fault> {
        let file = blocking(|| Ok(tempfile::Builder::new().suffix(".wav").tempfile()?)).await?;
        let (name, rate) = (&*voice.profile.name, voice.words_per_minute.to_string());
        let format = ["--file-format=WAVE", "--data-format=LEI16@22050"];
        let options = ["-v", name, "-r", &rate, format[0], format[1], "-f", "-", "-o"];
        let mut arguments = options.map(OsString::from).to_vec();
        arguments.push(file.path().into());
        voice.program.run(&arguments, text).await?;
        blocking(move || {
            let mut wav = Vec::new();
            fs_err::File::open(file.path())?.take(MOST_OUTPUT_BYTES).read_to_end(&mut wav)?;
            Ok(wav)
        })
        .await
    }
}

/// Reads the rows of `Name  locale  # sample`. A name can hold spaces.
fn parse_voices(table: &str) -> Vec<wire::Voice> {
    let mut voices: Vec<_> = (table.lines())
        .filter_map(|row| {
            let (head, sample) = row.split_once('#')?;
            let (name, locale) = head.trim().rsplit_once(char::is_whitespace)?;
            Some(wire::Voice {
                name: name.trim().into(),
                language: language::tag(locale),
                description: sample.trim().into(),
            })
        })
        .collect();
    // A voice that is installed in two sizes is listed twice.
    let mut seen = HashSet::new();
    voices.retain(|voice| seen.insert(voice.name.clone()));
    voices.sort_by_key(|voice| {
        let name = short_name(voice);
        let place = PREFERRED.iter().position(|it| *it == name).unwrap_or(PREFERRED.len());
        (place, ROBOTIC.contains(&name))
    });
    voices
}

/// macOS may list Samantha as "Samantha (English (US))" or "Samantha (Enhanced)".
fn short_name(voice: &wire::Voice) -> &str {
    voice.name.split_once(" (").map_or(&voice.name, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use futures::TryStreamExt;
    use vox_proto::synth::Voicing;

    use super::*;
    use crate::provider::Provider;
    use crate::provider::system::{System, speaking};
    use crate::voice_request::VoiceRequest;

    const STAND_IN: &str = r#"#!/bin/sh
cd "$(dirname "$0")" || exit 1
if [ "$2" = '?' ]; then
  echo 'Bubbles             en_US    # Hello!'
  echo 'Daniel              en_GB    # Hello!'
  echo 'Eddy (German (Germany)) de_DE    # Hallo!'
  echo '-o                  en_US    # Hello!'
  echo 'Samantha            en_US    # Hello!'
  exit
fi
printf '%s\n' "$@" >arguments
cat >input
for output; do :; done
cp speech.wav "$output"
"#;

    /// Another process writes the script, as a file that this one has open cannot be run.
    async fn stand_in(folder: &Path) -> System<Say> {
        let install = format!("cd '{}' && cat >say && chmod +x say", folder.display());
        Program("/bin/sh".into()).run(&["-c".into(), install.into()], STAND_IN).await.unwrap();
        let wav = [
            &b"RIFF\x40\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x22\x56\0\0\x44\xac\0\0\x02\0\x10\0"[..],
            b"FLLR\x10\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0data\x04\0\0\0\x01\0\x02\0",
        ];
        fs_err::write(folder.join("speech.wav"), wav.concat()).unwrap();
        System::in_folder(folder)
    }

    #[tokio::test]
    async fn the_text_goes_in_by_stdin_and_the_audio_comes_back_by_file() {
        let folder = tempfile::tempdir().unwrap();
        let say = stand_in(folder.path()).await;
        let wanted =
            VoiceRequest::of(Voicing { language: "de".into(), rate: 200, ..Voicing::default() });
        let voice = say.voice(&wanted).await.unwrap();
        let chunks: Vec<_> = voice.speak("-o[[volm]]".into()).try_collect().await.unwrap();

        let read = |name| fs_err::read_to_string(folder.path().join(name)).unwrap();
        assert_eq!((&chunks[0].pcm[..], chunks[0].sample_rate), (&[1, 0, 2, 0][..], 22_050));
        assert_eq!(read("input"), "-o  volm  ");
        let arguments = read("arguments");
        assert!(arguments.starts_with("-v\nEddy (German (Germany))\n-r\n350\n"), "{arguments}");
        assert!(!Path::new(arguments.lines().last().unwrap()).exists());
    }

    #[test]
    fn a_natural_voice_is_chosen_whatever_macos_adds_to_its_name() {
        let voices = parse_voices(
            "Albert              en_US    # Hello!
Daniel (English (UK)) en_GB    # Hello!
Eddy (French (France)) fr_FR    # Bonjour !
Majed               ar_001   # مرحبًا!
Samantha (English (US)) en_US    # Hello!
Samantha (English (US)) en_US    # Hello!
Thomas (French (France)) fr_FR    # Bonjour !",
        );
        let (samantha, daniel) = ("Samantha (English (US))", "Daniel (English (UK))");
        for (language, expected) in [
            ("en", samantha),
            ("en-GB", daniel),
            ("fr", "Thomas (French (France))"),
            ("ar", "Majed"),
        ] {
            assert_eq!(speaking(language, &voices).unwrap().name, expected);
        }
        assert_eq!(Say::unlisted("samantha", &voices).unwrap().name, samantha);
        assert_eq!(Say::unlisted("Sam", &voices), None);
        assert_eq!(
            Vec::from_iter(Say::variants(&voices[0], &voices).iter().map(|it| &it.name)),
            [daniel]
        );
        assert_eq!(voices.len(), 6);
    }

    #[tokio::test]
    async fn natural_voices_come_first_and_none_looks_like_an_option() {
        let folder = tempfile::tempdir().unwrap();
        let say = stand_in(folder.path()).await;
        let names: Vec<_> = say.voices().await.unwrap().into_iter().map(|it| it.name).collect();
        assert_eq!(names, ["Samantha", "Daniel", "Bubbles", "Eddy (German (Germany))"]);
        let wanted = VoiceRequest::of(Voicing { variant: 2, ..Voicing::default() });
        assert_eq!(say.voice(&wanted).await.unwrap().profile().name, "Daniel");
    }
}
