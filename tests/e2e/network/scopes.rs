//! Every method that reflection lists, against every scope.

use std::collections::BTreeSet;

use serde_json::json;
use vox_rig::{Grpcurl, Home, SERVICES};

use super::{headless, token};

/// Written apart from the daemon's own table. All else is for `admin` alone.
const FOR_AUDIO: [&str; 13] = [
    "PlaybackService.Play",
    "PlaybackService.Hush",
    "PlaybackService.GetLastClip",
    "PlaybackService.GetStatus",
    "PlaybackService.CheckDevice",
    "SynthService.Speak",
    "SynthService.Hush",
    "SynthService.Synthesize",
    "SynthService.Prepare",
    "SynthService.PrepareOpenings",
    "SynthService.ListHistory",
    "SynthService.ListVoices",
    "SynthService.GetStatus",
];
const FOR_MIC_ON_PLAYBACK: [&str; 2] =
    ["PlaybackService.Capture", "PlaybackService.CheckMicrophone"];
const FOR_MIC_ON_CONVERSATION: [&str; 2] =
    ["ListeningService.Listen", "ListeningService.Transcribe"];
const FOR_INBOX: [&str; 7] =
    ["List", "Watch", "Describe", "Answer", "AnswerAloud", "Ask", "FindSession"];
/// These need `audio` as well as `programs`.
const SPEECH_OF_PROGRAMS: [&str; 3] = ["CreateShow", "CreateRecording", "PlayRecording"];
const SHUTDOWN: &str = "vox.runtime.v1.RuntimeService.Shutdown";

/// Each with a service whose socket has it.
fn methods(home: &Home) -> Vec<(&'static str, String)> {
    let (mut seen, mut methods) = (BTreeSet::new(), Vec::new());
    for socket in SERVICES {
        let list = |words: &[&str]| Grpcurl::anonymous(home, socket).ask(words).ok().stdout;
        for service in list(&["list"]).lines().filter(|name| !name.starts_with("grpc.")) {
            if seen.insert(service.to_owned()) {
                methods.extend(list(&["list", service]).lines().map(|name| (socket, name.into())));
            }
        }
    }
    methods.sort_by_key(|(_, method)| method == SHUTDOWN);
    methods
}

#[test]
fn every_method_meets_every_scope() {
    let home = headless();
    // Or StartCall would start whichever agent this machine has.
    home.run(&["config", "set", "call.agent", "none"]).ok();
    let _daemon = home.voxd(&[]);
    let scopes = ["audio", "mic", "programs", "call", "launch", "inbox", "desktop", "admin"];
    let tokens = scopes.map(|scope| token(&home, &["--scope", scope]));
    let methods = methods(&home);
    assert!(methods.len() > 2 * FOR_AUDIO.len());
    for (socket, method) in &methods {
        let anonymous = || Grpcurl::anonymous(&home, socket);
        anonymous().call(method, &json!({})).mentions("BAD_TOKEN");
        let needed = if method.contains(".ProgramsService.") {
            "programs"
        } else if method.contains(".CallService.")
            && !["TearDown", "SendCallNotes"].iter().any(|it| method.contains(it))
        {
            "call"
        } else if FOR_INBOX.iter().any(|it| method.ends_with(&format!("InboxService.{it}"))) {
            "inbox"
        } else if method.contains(".DesktopService.") {
            "desktop"
        } else if method.contains(".LauncherService.") {
            "launch"
        } else if (FOR_MIC_ON_PLAYBACK.iter().chain(&FOR_MIC_ON_CONVERSATION))
            .any(|it| method.ends_with(it))
        {
            "mic"
        } else if FOR_AUDIO.iter().any(|it| method.ends_with(it)) {
            "audio"
        } else {
            "admin"
        };
        for (scope, token) in scopes.iter().zip(&tokens) {
            // An empty list would have it fetch the default voices.
            let request = if method.ends_with("PullModels") {
                json!({ "names": ["none"] })
            } else if method.ends_with("PairPhone") {
                // With none it would be the public server.
                json!({ "server": "nothing://" })
            } else {
                json!({})
            };
            let mut client = anonymous().with_token(token);
            if method.contains("Service.Watch") || method.ends_with("AwaitPrompts") {
                client = client.for_a_moment();
            }
            let answer = client.call(method, &request);
            let is_speech = SPEECH_OF_PROGRAMS.iter().any(|it| method.ends_with(it));
            if is_speech && *scope == "programs" {
                answer.mentions("needs the `audio` scope");
                continue;
            }
            if method.ends_with("StartCall") && *scope == "call" {
                answer.mentions("needs the `mic` scope");
                continue;
            }
            if method.ends_with("ReportEvent") && *scope == "launch" {
                answer.mentions("needs the `admin` scope");
                continue;
            }
            if [needed, "admin"].contains(scope) || method.ends_with("RuntimeService.GetInfo") {
                let output = answer.output();
                let refusals = ["MISSING_SCOPE", "BAD_TOKEN", "UNKNOWN_METHOD", "Failed to dial"];
                assert!(
                    !refusals.iter().any(|it| output.contains(it)),
                    "{scope} {method}: {output}"
                );
            } else {
                answer.mentions("MISSING_SCOPE").mentions(&format!("needs the `{needed}` scope"));
            }
        }
    }
}
