//! A gRPC client that shares no code with Vox, and learns the contracts by reflection.

use std::process::Command;

use serde_json::Value;

use crate::{Finished, Home, Process, Run};

pub struct Grpcurl<'a> {
    home: &'a Home,
    url: String,
    token: Option<String>,
    is_brief: bool,
}

impl<'a> Grpcurl<'a> {
    /// A caller with no token.
    pub fn anonymous(home: &'a Home, service: &str) -> Self {
        Self { home, url: home.url(service), token: None, is_brief: false }
    }

    pub fn owner(home: &'a Home, service: &str) -> Self {
        Self::anonymous(home, service).with_token(&home.token())
    }

    pub fn with_token(self, token: &str) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// For a stream that never ends.
    pub fn for_a_moment(self) -> Self {
        Self { is_brief: true, ..self }
    }

    /// Runs `list` or `describe`.
    #[track_caller]
    pub fn ask(&self, words: &[&str]) -> Finished {
        self.command().arg(&self.url).args(words).run()
    }

    #[track_caller]
    pub fn call(&self, method: &str, request: &Value) -> Finished {
        self.command().args(["-d", "@", &self.url, method]).feed(request.to_string())
    }

    /// Begins a call whose requests are written to its stdin as they come.
    pub fn open(&self, method: &str) -> Process {
        self.command().args(["-d", "@", &self.url, method]).start()
    }

    fn command(&self) -> Command {
        let mut command = self.home.command("grpcurl");
        command.arg("-plaintext");
        if self.is_brief {
            command.args(["-max-time", "2"]);
        }
        if let Some(token) = &self.token {
            command.args(["-H", &format!("authorization: Bearer {token}")]);
        }
        command
    }
}
