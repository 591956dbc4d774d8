//! Child processes that cannot hang a test or outlive it.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::wait;

const TO_STOP: Duration = Duration::from_secs(3);

/// Ways to run a command, with its output kept.
pub trait Run {
    /// Starts it, with a pipe on stdin that stays open.
    fn start(&mut self) -> Process;

    /// Gives it a session of its own, as a user's daemons and sound server have.
    ///
    /// Linux shares the processor out by session. In the tests' own, all of them together would get
    /// no more than one agent in tmux does. It ends with the thread that starts it, as Ctrl-C no
    /// longer reaches it.
    fn in_own_session(&mut self) -> &mut Self;

    /// Runs it to its end, with `input` on stdin.
    #[track_caller]
    fn feed(&mut self, input: impl Into<Vec<u8>>) -> Finished {
        let mut process = self.start();
        let (mut stdin, input) = (process.stdin(), input.into());
        // The child is free to stop reading.
        std::thread::spawn(move || stdin.write_all(&input));
        process.finish()
    }

    /// Runs it to its end, with no input.
    #[track_caller]
    fn run(&mut self) -> Finished {
        self.feed("")
    }
}

impl Run for Command {
    fn start(&mut self) -> Process {
        let name = format!("{:?} {:?}", self.get_program(), self.get_args().collect::<Vec<_>>());
        // Files, as a pipe that nobody reads would block the child.
        let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().expect("a scratch file"));
        let [out, err] = [&stdout, &stderr].map(|file| file.try_clone().expect("a second handle"));
        let child = self.stdin(Stdio::piped()).stdout(out).stderr(err).spawn();
        let child = child.unwrap_or_else(|error| panic!("cannot run {name}: {error}"));
        Process { name, child, stdout, stderr }
    }

    #[expect(unsafe_code, reason = "the standard library's `setsid` is not stable")]
    fn in_own_session(&mut self) -> &mut Self {
        let leave = || {
            #[cfg(target_os = "linux")]
            rustix::process::set_parent_process_death_signal(Some(Signal::TERM))?;
            rustix::process::setsid()?;
            Ok(())
        };
        // SAFETY: these are bare system calls, which take no lock and allocate nothing.
        unsafe { self.pre_exec(leave) }
    }
}

/// A running child. Dropping it ends it.
pub struct Process {
    name: String,
    child: Child,
    stdout: File,
    stderr: File,
}

impl Process {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn stdin(&mut self) -> ChildStdin {
        self.child.stdin.take().expect("stdin is taken once")
    }

    pub fn stdout_so_far(&self) -> String {
        Self::so_far(&self.stdout)
    }

    pub fn stderr_so_far(&self) -> String {
        Self::so_far(&self.stderr)
    }

    /// It leaves the file's position alone, as the child shares that.
    fn so_far(output: &File) -> String {
        let mut bytes = vec![0; output.metadata().expect("a scratch file").len() as usize];
        output.read_exact_at(&mut bytes, 0).expect("its output");
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    pub fn signal(&mut self, which: Signal) {
        // Once it is reaped, its id may be another's.
        if self.is_running() {
            signal(self.id(), which);
        }
    }

    /// Waits for it to end by itself.
    #[track_caller]
    pub fn finish(mut self) -> Finished {
        let what = format!("the end of {}", self.name);
        let status = wait::for_value(&what, || self.child.try_wait().ok()?);
        let (stdout, stderr) = (text_of(&mut self.stdout), text_of(&mut self.stderr));
        Finished { name: self.name.clone(), code: status.code(), stdout, stderr }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Asked first, so that it can end its own children. It may be frozen.
        self.signal(Signal::TERM);
        self.signal(Signal::CONT);
        wait::at_most(TO_STOP, || (!self.is_running()).then_some(()));
        self.signal(Signal::KILL);
        let _ = self.child.wait();
        let complaints = text_of(&mut self.stderr);
        if std::thread::panicking() && !complaints.is_empty() {
            eprintln!("--- stderr of {}\n{complaints}", self.name);
        }
    }
}

fn text_of(file: &mut File) -> String {
    let mut bytes = Vec::new();
    let _ = file.rewind().and_then(|()| file.read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Signals a process that the caller started, directly or through `vox`.
pub fn signal(id: u32, which: Signal) {
    if let Some(pid) = i32::try_from(id).ok().and_then(Pid::from_raw) {
        let _ = kill_process(pid, which);
    }
}

/// What a process left behind.
#[derive(Debug)]
pub struct Finished {
    name: String,
    /// `None` if a signal killed it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.name, self.output());
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts that stdout or stderr holds `words`.
    #[track_caller]
    pub fn mentions(self, words: &str) -> Self {
        let output = self.output();
        assert!(output.contains(words), "{} did not mention {words:?}:\n{output}", self.name);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("{} printed no JSON ({error}):\n{}", self.name, self.output()),
        }
    }

    pub fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}
