//! Running a system's speech program.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;
use vox_runtime::{Fault, Reason};

/// Short enough for a stand-in to take over before playback gives the ticket up.
const FIRST_AUDIO_TIMEOUT: Duration = Duration::from_secs(8);
/// Many minutes of audio, where one sentence is expected.
pub(super) const MOST_OUTPUT_BYTES: u64 = 64 * 1024 * 1024;

/// No program starts on Windows without the first few.
const PASSED: &str = if cfg!(windows) {
    "SystemRoot windir TEMP USERPROFILE APPDATA LOCALAPPDATA PATH"
} else {
    "PATH"
};

#[derive(Clone, Debug)]
pub(super) struct Program(pub(super) PathBuf);

impl Program {
    /// Returns what it prints. It sees none of our environment but [`PASSED`], as that may hold keys,
    /// and it is killed if this is dropped.
    pub(super) async fn run(&self, arguments: &[OsString], input: &str) -> Result<Vec<u8>, Fault> {
        match tokio::time::timeout(FIRST_AUDIO_TIMEOUT, self.exchange(arguments, input)).await {
            Ok(result) => result.map_err(|error| self.failure(error)),
            Err(_) => Err(self.failure(format!("no answer in {FIRST_AUDIO_TIMEOUT:?}"))),
        }
    }

    async fn exchange(&self, arguments: &[OsString], input: &str) -> io::Result<Vec<u8>> {
        let mut child = Command::new(&self.0)
            .args(arguments)
            .env_clear()
            .envs(PASSED.split(' ').filter_map(|name| Some((name, std::env::var_os(name)?))))
            // espeak-ng looks for a sound server even when it plays nothing, and may start one.
            .env("PULSE_SERVER", "unix:/dev/null")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // Its complaints may quote the text.
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let mut output = Vec::new();
        let mut stdout = stdout.take(MOST_OUTPUT_BYTES);
        // If it stops reading early, its exit status says more than our broken pipe would.
        let write = async move { drop(stdin.write_all(input.as_bytes()).await) };
        tokio::join!(write, stdout.read_to_end(&mut output)).1?;
        drop(stdout);
        match child.wait().await? {
            status if status.success() => Ok(output),
            status => Err(io::Error::other(status.to_string())),
        }
    }

    pub(super) fn failure(&self, why: impl std::fmt::Display) -> Fault {
        Reason::SynthesisFailed.because(format!(
            "{} failed ({why}). Check that it works by itself, or choose another provider.",
            self.0.display()
        ))
    }
}

/// Takes out what these programs would obey and not say: `[[commands]]` and control codes.
pub(super) fn without_commands(text: &str) -> String {
    text.replace(|c: char| c.is_control() || c == '[' || c == ']', " ")
}

/// The samples and rate of a mono WAV. One written to a pipe overstates its length.
pub(super) fn decode_wav(wav: &[u8]) -> Result<(Vec<i16>, u32), String> {
    let mut reader = hound::WavReader::new(wav).map_err(|error| error.to_string())?;
    let spec = reader.spec();
    let samples: Vec<i16> = reader.samples().map_while(Result::ok).collect();
    let is_usable = spec.channels == 1
        && spec.bits_per_sample == 16
        && (8_000..=192_000).contains(&spec.sample_rate)
        && !samples.is_empty();
    is_usable.then_some((samples, spec.sample_rate)).ok_or("it gave no 16-bit mono audio".into())
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn shell(script: &str) -> [OsString; 2] {
        ["-c".into(), script.into()]
    }

    #[test]
    fn commands_and_control_codes_are_taken_out() {
        assert_eq!(without_commands("a[[[rate 9]]\u{1}50S\nb"), "a   rate 9   50S b");
    }

    #[tokio::test]
    async fn the_program_sees_only_the_path_and_no_sound_server() {
        let seen = Program("/usr/bin/env".into()).run(&[], "").await.unwrap();
        let seen = String::from_utf8(seen).unwrap();
        let others: Vec<_> = seen.lines().filter(|line| !line.starts_with("PATH=")).collect();
        assert!(seen.starts_with("PATH="), "{seen}");
        assert_eq!(others, ["PULSE_SERVER=unix:/dev/null"]);
    }

    #[tokio::test]
    async fn a_program_that_fails_is_named() {
        let fault = Program("/bin/sh".into()).run(&shell("exit 3"), "words").await.unwrap_err();
        assert!(fault.to_string().starts_with("/bin/sh failed (exit status: 3)"), "{fault}");
    }

    #[tokio::test]
    async fn a_cancelled_program_is_killed() {
        let folder = tempfile::tempdir().unwrap();
        let pipe = folder.path().join("alive");
        assert!(Command::new("mkfifo").arg(&pipe).status().await.unwrap().success());
        let program = Program("/bin/sh".into());
        let arguments = shell(&format!("exec tail -f /dev/null 3>'{}'", pipe.display()));
        let mut held_open = tokio::select! {
            result = program.run(&arguments, "") => panic!("it ended by itself: {result:?}"),
            opened = tokio::fs::File::open(&pipe) => opened.unwrap(),
        };
        assert_eq!(held_open.read(&mut [0]).await.unwrap(), 0);
    }
}
