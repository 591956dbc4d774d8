//! Phonemes from the system's `espeak-ng` program.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::Error;
use crate::phrases::{closing_mark, words};

const NAME: &str = "espeak-ng";
/// A daemon that a service manager started has a short PATH.
const USUAL_FOLDERS: &str = "/opt/homebrew/bin:/usr/local/bin:/usr/bin";
const TIME_LIMIT: Duration = Duration::from_secs(5);

pub(crate) struct Program {
    path: PathBuf,
    language: String,
}

impl Program {
    /// Fails now, and not at the first sentence, if the program or the language is missing.
    pub(crate) fn find(language: &str) -> Result<Self, Error> {
        let language = language.to_owned();
        let found = which::which(NAME).or_else(|_| which::which_in(NAME, Some(USUAL_FOLDERS), "/"));
        let Ok(path) = found else { return Err(Error::EspeakMissing { language }) };
        let program = Self { path, language };
        program.lines("1")?;
        Ok(program)
    }

    /// The program prints a clause a line and drops the punctuation, which is put back here.
    pub(crate) fn phonemize(&self, text: &str) -> Result<String, Error> {
        let clauses = clauses(text);
        let mut lines = self.lines(text)?;
        if lines.len() != clauses.len() {
            // It saw other clauses than we did, perhaps at an abbreviation.
            let alone = |clause: &&str| Ok(self.lines(clause)?.join(" "));
            lines = clauses.iter().map(alone).collect::<Result<_, Error>>()?;
        }
        for (line, clause) in lines.iter_mut().zip(clauses) {
            line.extend(closing_mark(clause));
        }
        Ok(lines.join(" "))
    }

    fn lines(&self, text: &str) -> Result<Vec<String>, Error> {
        let printed = self.run(text).map_err(|error| Error::Phonemizer {
            language: self.language.clone(),
            reason: error.to_string(),
        })?;
        let lines = printed.lines().map(str::trim).filter(|line| !line.is_empty());
        Ok(lines.map(str::to_owned).collect())
    }

    /// A phrase and its phonemes each fit in a pipe's buffer, so neither side waits on the other.
    fn run(&self, text: &str) -> io::Result<String> {
        let mut child = Command::new(&self.path)
            .args(["-q", "--ipa", "-b", "1", "--stdin", "-v", &self.language])
            .env_clear()
            // No program starts on Windows without it.
            .envs(std::env::var_os("SystemRoot").map(|folder| ("SystemRoot", folder)))
            // Even when quiet it looks for a sound server, and may start one or wait for one.
            .env("PULSE_SERVER", "unix:/dev/null")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            // If it has gone already, its exit status says more than the broken pipe.
            let _ = writeln!(stdin, "{text}");
        }
        wait_or_kill(&mut child)?;
        let output = child.wait_with_output()?;
        if !output.status.success() {
            return Err(io::Error::other(output.status.to_string()));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn wait_or_kill(child: &mut Child) -> io::Result<()> {
    let deadline = Instant::now() + TIME_LIMIT;
    while child.try_wait()?.is_none() {
        if Instant::now() > deadline {
            child.kill()?;
            child.wait()?;
            return Err(io::ErrorKind::TimedOut.into());
        }
        thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

fn clauses(text: &str) -> Vec<&str> {
    let mut clauses = Vec::new();
    let mut start = 0;
    let marked = words(text).filter(|word| closing_mark(&text[word.clone()]).is_some());
    for end in marked.map(|word| word.end).chain([text.len()]) {
        clauses.push(&text[start..end]);
        start = end;
    }
    clauses.retain(|clause| clause.chars().any(char::is_alphanumeric));
    clauses
}
