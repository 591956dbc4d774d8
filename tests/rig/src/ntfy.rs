//! A real ntfy server on loopback, and a phone that follows it.

use std::net::{TcpListener, TcpStream};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::machine::{bare_command, scratch_folder};
use crate::{Home, Process, Run, wait};

pub struct Ntfy {
    server: Option<Process>,
    address: String,
    settings: Vec<(&'static str, String)>,
    /// The phone's own.
    token: String,
    folder: TempDir,
}

impl Ntfy {
    /// Open to all, as the public one is.
    pub fn start() -> Self {
        Self::with(&[])
    }

    /// With these of its variables.
    pub fn with(settings: &[(&'static str, &str)]) -> Self {
        let address = TcpListener::bind("127.0.0.1:0")
            .and_then(|it| it.local_addr())
            .expect("a port")
            .to_string();
        let mut settings =
            Vec::from_iter(settings.iter().map(|(name, value)| (*name, (*value).to_owned())));
        settings.extend([
            ("NTFY_LISTEN_HTTP", address.clone()),
            ("NTFY_CACHE_FILE", "cache.db".into()),
        ]);
        let mut ntfy = Self {
            server: None,
            address,
            settings,
            token: String::new(),
            folder: scratch_folder(),
        };
        ntfy.restart();
        ntfy
    }

    /// Closed to all but one user, whose token it returns.
    pub fn closed() -> (Self, String) {
        let mut ntfy =
            Self::with(&[("NTFY_AUTH_FILE", "users.db"), ("NTFY_AUTH_DEFAULT_ACCESS", "deny-all")]);
        ntfy.command(&["user", "add", "--role=admin", "owner"])
            .env("NTFY_PASSWORD", "made-up")
            .run()
            .ok();
        let added = ntfy.command(&["token", "add", "owner"]).run().ok().output();
        ntfy.token =
            added.split_whitespace().find(|it| it.starts_with("tk_")).expect("a token").into();
        let token = ntfy.token.clone();
        (ntfy, token)
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = bare_command("ntfy", self.folder.path());
        command.args(words).envs(self.settings.iter().cloned());
        command
    }

    pub fn stop(&mut self) {
        self.server = None;
    }

    pub fn restart(&mut self) {
        self.stop();
        self.server = Some(self.command(&["serve"]).start());
        wait::until("ntfy", || TcpStream::connect(&self.address).is_ok());
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Returns the topic's address.
    #[track_caller]
    pub fn pair(&self, home: &Home, flags: &[&str]) -> String {
        let paired = home.json(&[&["phone", "pair", "--server", &self.url()], flags].concat());
        paired["url"].as_str().expect("an address").into()
    }

    fn curl(&self) -> Command {
        let mut curl = bare_command("curl", self.folder.path());
        curl.args(["--silent", "--show-error", "--fail", "--noproxy", "*"]);
        curl
    }

    /// Follows the topic, as a phone does. Looking again and again would spend the server's limit.
    pub fn subscribe(&self, topic: &str) -> Subscription {
        let mut curl = self.curl();
        if !self.token.is_empty() {
            curl.args(["--oauth2-bearer", &self.token]);
        }
        let subscription =
            Subscription(curl.args(["--no-buffer", &format!("{topic}/json?since=all")]).start());
        subscription.event("the subscription", |it| it["event"] == "open");
        subscription
    }

    /// Makes the request that the phone would for this button.
    #[track_caller]
    pub fn press(&self, push: &Value, label: &str) {
        let button =
            push["actions"].as_array().into_iter().flatten().find(|it| it["label"] == label);
        let button = button.unwrap_or_else(|| panic!("no {label} in {push}"));
        self.post(
            button["url"].as_str().expect("an address"),
            button["body"].as_str().expect("a value"),
        );
    }

    #[track_caller]
    pub fn post(&self, url: &str, body: &str) {
        assert!(url.starts_with(&self.url()), "{url} is not this server's");
        self.curl().args(["--data-raw", body, url]).run().ok();
    }
}

pub struct Subscription(Process);

impl Subscription {
    pub fn events(&self) -> Vec<Value> {
        self.0.stdout_so_far().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    #[track_caller]
    pub fn event(&self, what: &str, is_it: impl Fn(&Value) -> bool) -> Value {
        wait::for_value(what, || self.events().into_iter().find(&is_it))
    }

    /// Waits for a push whose message holds `words`.
    #[track_caller]
    pub fn push(&self, words: &str) -> Value {
        self.event(&format!("a push with {words:?}"), |it| {
            it["message"].as_str().is_some_and(|it| it.contains(words))
        })
    }

    #[track_caller]
    pub fn wait_until_cleared(&self, push: &Value) {
        self.event("its clearing", |it| {
            it["event"] == "message_clear" && it["sequence_id"] == push["sequence_id"]
        });
    }
}
