//! The contracts, as a client that is not Vox finds them.

use serde_json::json;
use vox_rig::{Grpcurl, Rig};

use crate::{SHORT, text};

on_a_steady_rig!(each_service_is_listed_and_described_with_no_token, a_call_needs_the_token);
both_ways!(each_service_can_be_called);

/// Each service, its name in the contracts, and one of its methods.
const CONTRACTS: [(&str, &str, &str); 5] = [
    ("synth", "vox.synth.v1.SynthService", "ListModels"),
    ("playback", "vox.playback.v1.PlaybackService", "GetStatus"),
    ("conversation", "vox.conversation.v1.ConversationService", "HandleEvent"),
    ("launcher", "vox.launcher.v1.LauncherService", "ListProfiles"),
    ("programs", "vox.programs.v1.ProgramsService", "ListAlbums"),
];

fn each_service_is_listed_and_described_with_no_token(rig: Rig) {
    for (service, name, method) in CONTRACTS {
        let client = Grpcurl::anonymous(&rig, service);
        client.ask(&["list"]).ok().mentions(name).mentions("vox.runtime.v1.RuntimeService");

        let description = client.ask(&["describe", name]).ok().mentions(method).stdout;
        let lines: Vec<&str> = description.lines().map(str::trim).collect();
        for pair in lines.windows(2).filter(|pair| pair[1].starts_with("rpc ")) {
            assert!(pair[0].starts_with("//"), "no comment on {}", pair[1]);
        }
        for asked in ["", name] {
            let health = client.call("grpc.health.v1.Health/Check", &json!({ "service": asked }));
            assert_eq!(health.ok().json()["status"], "SERVING");
        }
    }
}

fn a_call_needs_the_token(rig: Rig) {
    let nearly = format!("{}x", rig.token());
    for (service, name, method) in CONTRACTS {
        let anonymous = || Grpcurl::anonymous(&rig, service);
        for method in [&format!("{name}/{method}"), "vox.runtime.v1.RuntimeService/Shutdown"] {
            for client in [anonymous(), anonymous().with_token(&nearly)] {
                client.call(method, &json!({})).mentions("Unauthenticated").mentions("BAD_TOKEN");
            }
        }
        Grpcurl::owner(&rig, service).call(&format!("{name}/{method}"), &json!({})).ok();
    }
}

fn each_service_can_be_called(rig: Rig) {
    let speech = json!({ "text": SHORT, "voicing": { "provider": "espeak" } });
    let synth = Grpcurl::owner(&rig, "synth");
    synth.call("vox.synth.v1.SynthService/Speak", &speech).ok().mentions("DELIVERY_HEARD");
    rig.assert_heard(SHORT);

    let chime = json!({ "ticket": { "chime": "CHIME_ERROR" } });
    let playback = Grpcurl::owner(&rig, "playback");
    playback.call("vox.playback.v1.PlaybackService/Play", &chime).ok().mentions("DELIVERY_HEARD");
    assert!(!rig.ear.take().is_silent());

    let event = json!({
        "session": { "id": "one", "project": "shop" },
        "settings": { "provider": "espeak" },
        "turn_ended": { "reply": "Merged." },
    });
    let conversation = Grpcurl::owner(&rig, "conversation");
    conversation.call("vox.conversation.v1.ConversationService/HandleEvent", &event).ok();
    let said = &rig.ended_history(2)[1];
    assert!(text(&said["heard_text"]).contains("Merged."), "{said}");
    rig.assert_heard(text(&said["text"]));
}
