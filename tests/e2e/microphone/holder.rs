//! A Capture call, made with grpcurl.

use std::cell::Cell;
use std::io::Write;
use std::process::ChildStdin;

use serde_json::{Value, json};
use vox_rig::{Finished, Grpcurl, Home, Process, Sound, wait};

const SERVICE: &str = "vox.playback.v1.PlaybackService";
const SOURCE: &str = "the-test";
/// In messages: 0.6 s, by which all that was said has come through.
const SETTLED: usize = 30;

pub(super) struct Holder<'a> {
    home: &'a Home,
    grpcurl: Process,
    requests: ChildStdin,
    /// The messages of audio that have been returned.
    taken: Cell<usize>,
}

impl<'a> Holder<'a> {
    pub(super) fn ask_with(home: &'a Home, token: &str, claim: &str) -> Self {
        let client = Grpcurl::anonymous(home, "playback").with_token(token);
        let mut grpcurl = client.open(&format!("{SERVICE}/Capture"));
        let mut holder = Self { home, requests: grpcurl.stdin(), grpcurl, taken: Cell::new(0) };
        let hold =
            json!({ "claim": claim, "purpose": "a test", "source": SOURCE, "takesOpus": true });
        holder.send(&json!({ "hold": hold }));
        holder
    }

    pub(super) fn ask(home: &'a Home, claim: &str) -> Self {
        Self::ask_with(home, &home.token(), claim)
    }

    pub(super) fn live(home: &'a Home, claim: &str) -> Self {
        let holder = Self::ask(home, claim);
        holder.wait_until_live();
        holder
    }

    pub(super) fn wait_until_live(&self) {
        wait::until("the microphone to be live", || self.count("live") > 0);
    }

    pub(super) fn set_floor(&mut self, taken: bool) {
        self.send(&json!({ "floor": taken }));
    }

    /// Sounds the cue for a long wait, under its own source.
    pub(super) fn play_cue(&self) -> Finished {
        let ticket =
            json!({ "source": SOURCE, "chime": "CHIME_WORKING", "queueing": { "once": "0s" } });
        Grpcurl::owner(self.home, "playback")
            .call(&format!("{SERVICE}/Play"), &json!({ "ticket": ticket }))
    }

    pub(super) fn count(&self, kind: &str) -> usize {
        self.grpcurl.stdout_so_far().matches(&format!("\"{kind}\":")).count()
    }

    /// All that has come since the last call.
    pub(super) fn heard(&self) -> Sound {
        let enough = self.count("audio") + SETTLED;
        wait::until("more audio", || self.count("audio") > enough);
        let output = self.grpcurl.stdout_so_far();
        let updates = serde_json::Deserializer::from_str(&output).into_iter::<Value>();
        let audio = updates
            .map_while(Result::ok)
            .filter_map(|it| Some(it["audio"]["pcm"].as_str()?.to_owned()));
        let fresh: Vec<String> = audio.skip(self.taken.get()).collect();
        self.taken.set(self.taken.get() + fresh.len());
        Sound::from_base64(&fresh, 16_000)
    }

    #[track_caller]
    pub(super) fn ends_as(self, reason: &str) -> Finished {
        drop(self.requests);
        self.grpcurl.finish().mentions(reason)
    }

    fn send(&mut self, request: &Value) {
        writeln!(self.requests, "{request}").unwrap();
    }
}
