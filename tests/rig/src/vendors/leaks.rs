//! Planting credentials, and looking everywhere for them.

use std::process::Command;

use super::{AWS_ID, AWS_SECRET, AWS_TOKEN, ELEVENLABS_KEY, OPENAI_KEY, Vendors};
use crate::{Finished, Home, Run};

/// What follows `ghp_` in a secret that is known only by its shape.
const SHAPED: &str = "Wd4Kq9Xb2Nv7Rj5Tm8Zc1Hf6Ly3Gs0PeAu7Q";

/// The keys that [`Vendors::give_keys`] configures, and the secret that is known by its shape.
pub const PLANTED: [&str; 6] = [ELEVENLABS_KEY, OPENAI_KEY, AWS_ID, AWS_SECRET, AWS_TOKEN, SHAPED];

/// Runs commands, and remembers all that they print.
pub struct Planted {
    secrets: Vec<String>,
    /// Those that a vendor gave, and so may be sent back to it.
    vendors_own: Vec<String>,
    printed: String,
}

impl Planted {
    /// Configures the keys, and turns on debug logging.
    pub fn plant(home: &Home, vendors: &Vendors) -> Self {
        vendors.give_keys(home);
        home.run(&["log", "debug"]).ok();
        Self {
            secrets: PLANTED.map(Into::into).into(),
            vendors_own: Vec::new(),
            printed: String::new(),
        }
    }

    /// A sentence that holds every planted secret.
    pub fn text() -> String {
        format!("Use {} and ghp_{SHAPED} now.", PLANTED[..5].join(" "))
    }

    /// Looks for one more secret.
    pub fn also<'a>(&mut self, secret: &'a str) -> &'a str {
        self.secrets.push(secret.into());
        secret
    }

    /// Looks for one more, everywhere but in what the vendors were sent.
    pub fn also_from_a_vendor(&mut self, secret: &str) {
        self.secrets.push(secret.into());
        self.vendors_own.push(secret.into());
    }

    #[track_caller]
    pub fn feed(&mut self, command: &mut Command, input: impl Into<Vec<u8>>) -> Finished {
        let finished = command.feed(input);
        self.printed += &finished.output();
        finished
    }

    #[track_caller]
    pub fn run(&mut self, command: &mut Command) -> Finished {
        self.feed(command, "")
    }

    /// Looks in what was printed, what the vendors were sent, and every file under `$HOME`.
    #[track_caller]
    pub fn assert_nothing_leaked(&self, home: &Home, vendors: &Vendors) {
        self.assert_not_in("what was printed", &self.printed);
        let sent = self.vendors_own.iter().fold(vendors.overheard(), |all, it| all.replace(it, ""));
        self.assert_not_in("what the vendors were sent", &sent);
        let files = walkdir::WalkDir::new(home.path("")).into_iter().flatten();
        for file in files.filter(|it| it.file_type().is_file() && it.file_name() != "keys.env") {
            let content = fs_err::read(file.path()).unwrap_or_default();
            let path = file.path().display().to_string();
            self.assert_not_in(&path, &format!("{path} {}", String::from_utf8_lossy(&content)));
        }
    }

    /// For any other place, such as exported spans.
    #[track_caller]
    pub fn assert_not_in(&self, place: &str, content: &str) {
        let content = content.to_lowercase();
        for secret in &self.secrets {
            let line = content.lines().find(|line| line.contains(&secret.to_lowercase()));
            assert_eq!(line, None, "{secret} is in {place}");
        }
    }
}
