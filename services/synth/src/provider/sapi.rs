//! The voices of Windows, through the System.Speech that its own PowerShell has.

use std::io::Cursor;

use async_trait::async_trait;
use vox_proto::synth as wire;
use vox_runtime::Fault;

use super::program::Program;
use super::system::{NATURAL_WORDS_PER_MINUTE, SpeechProgram, SystemVoice};
use crate::language;

const SAMPLE_RATE: u32 = 22_050;

// The scripts are fixed, and all that varies comes on stdin, so no text is ever run.
// They have no double quotes, which a command line would change.
const OPENING: &str = "$ErrorActionPreference = 'Stop'; Add-Type -AssemblyName System.Speech; \
    $speaker = New-Object System.Speech.Synthesis.SpeechSynthesizer; $utf8 = [Text.Encoding]::UTF8;";
/// The default voice comes first, and again among the rest.
const LIST: &str = "$all = $speaker.GetInstalledVoices() | Where-Object Enabled | ForEach-Object VoiceInfo; \
    $rows = @($speaker.Voice) + @($all) | ForEach-Object { $_.Culture.Name + '|' + $_.Name }; \
    $bytes = $utf8.GetBytes($rows -join [char]10);";
const SPEAK: &str = "$asked = New-Object IO.StreamReader([Console]::OpenStandardInput(), $utf8); \
    $speaker.SelectVoice($asked.ReadLine()); $speaker.Rate = [int]$asked.ReadLine(); \
    $format = New-Object System.Speech.AudioFormat.SpeechAudioFormatInfo([int]$asked.ReadLine(), 'Sixteen', 'Mono'); \
    $sound = New-Object IO.MemoryStream; $speaker.SetOutputToAudioStream($sound, $format); \
    $speaker.Speak($asked.ReadToEnd()); $bytes = $sound.ToArray();";
/// Past PowerShell's own output, which would change the bytes.
const CLOSING: &str =
    "$out = [Console]::OpenStandardOutput(); $out.Write($bytes, 0, $bytes.Length); $out.Flush()";

pub(super) struct Sapi;

#[async_trait]
impl SpeechProgram for Sapi {
    const NAME: &'static str = "sapi";
    const PROGRAMS: &'static [&'static str] = &["powershell"];
    const STANDS_IN: bool = true;
    const READS_KANJI: bool = true;

    fn advice() -> String {
        let advice = if cfg!(windows) {
            "Put Windows PowerShell on the PATH, or choose local."
        } else {
            "It comes only with Windows. Choose local or espeak."
        };
        advice.into()
    }

    async fn list(program: &Program) -> Result<Vec<wire::Voice>, Fault> {
        Ok(parse_voices(&String::from_utf8_lossy(&run(program, LIST, "").await?)))
    }

    fn variants(plain: &wire::Voice, all: &[wire::Voice]) -> Vec<wire::Voice> {
        let base = language::base(&plain.language);
        let mut others = all.to_vec();
        others.retain(|voice| voice.name != plain.name && language::base(&voice.language) == base);
        others
    }

    async fn record(voice: &SystemVoice<Self>, text: &str) -> Result<Vec<u8>, Fault> {
        let (name, rate) = (&voice.profile.name, rate(voice.words_per_minute));
        let asked = format!("{name}\n{rate}\n{SAMPLE_RATE}\n{text}");
        as_wav(&run(&voice.program, SPEAK, &asked).await?).map_err(|why| voice.program.failure(why))
    }
}

async fn run(program: &Program, script: &str, input: &str) -> Result<Vec<u8>, Fault> {
    let script = format!("{OPENING} {script} {CLOSING}");
    let words = ["-NoProfile", "-NonInteractive", "-InputFormat", "None", "-Command", &script];
    program.run(&words.map(Into::into), input).await
}

/// From -10 to 10, where 10 is three times as fast as 0.
fn rate(words_per_minute: u32) -> i32 {
    let pace = f64::from(words_per_minute) / f64::from(NATURAL_WORDS_PER_MINUTE);
    (10.0 * pace.log(3.0)).round().clamp(-10.0, 10.0) as i32
}

fn as_wav(pcm: &[u8]) -> Result<Vec<u8>, hound::Error> {
    let sample_format = hound::SampleFormat::Int;
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format,
    };
    let mut wav = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut wav, spec)?;
    pcm.as_chunks().0.iter().try_for_each(|pair| writer.write_sample(i16::from_le_bytes(*pair)))?;
    writer.finalize()?;
    Ok(wav.into_inner())
}

/// Reads the rows of `locale|Name`.
fn parse_voices(table: &str) -> Vec<wire::Voice> {
    let mut voices: Vec<wire::Voice> = Vec::new();
    for (locale, name) in table.lines().filter_map(|row| row.split_once('|')) {
        if voices.iter().all(|known| known.name != name) {
            let (name, language) = (name.into(), language::tag(locale));
            voices.push(wire::Voice { name, language, description: String::new() });
        }
    }
    voices
}

#[cfg(all(test, unix))]
mod tests {
    use futures::TryStreamExt;
    use vox_proto::synth::Voicing;

    use super::*;
    use crate::provider::Provider;
    use crate::provider::system::System;
    use crate::voice_request::VoiceRequest;

    const STAND_IN: &str = r#"#!/bin/sh
cd "$(dirname "$0")" || exit 1
case $6 in
  *GetInstalledVoices*) printf 'en-US|Zira\r\nde-DE|Hedda\r\nen-US|Zira' ;;
  *) printf '%s' "$*" >arguments; cat >input; printf '\001\000\002\000' ;;
esac
"#;

    #[tokio::test]
    async fn the_text_is_never_part_of_the_script_and_the_audio_comes_back_raw() {
        let folder = tempfile::tempdir().unwrap();
        let install =
            format!("cd '{}' && cat >powershell && chmod +x powershell", folder.path().display());
        Program("/bin/sh".into()).run(&["-c".into(), install.into()], STAND_IN).await.unwrap();
        let sapi = System::<Sapi>::in_folder(folder.path());
        let names = Vec::from_iter(sapi.voices().await.unwrap().into_iter().map(|it| it.name));
        assert_eq!(names, ["Zira", "Hedda"]);

        let wanted = Voicing { language: "de".into(), rate: 200, ..Voicing::default() };
        let voice = sapi.voice(&VoiceRequest::of(wanted)).await.unwrap();
        let chunks: Vec<_> = voice.speak("Grüße'; exit".into()).try_collect().await.unwrap();
        let read = |name| fs_err::read_to_string(folder.path().join(name)).unwrap();
        let pcm = Vec::from_iter(chunks.iter().flat_map(|chunk| chunk.pcm.iter().copied()));
        assert_eq!((pcm, chunks[0].sample_rate), (vec![1, 0, 2, 0], 22_050));
        assert_eq!(read("input"), "Hedda\n6\n22050\nGrüße'; exit");
        assert!(!read("arguments").contains(['ü', '"']));
    }
}
