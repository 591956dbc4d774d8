//! What each gRPC method asks of its caller. One that is not here is refused, even to the owner.

use super::Scope::{self, Admin, Audio, Launch, Programs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Nothing,
    AnyToken,
    Scope(Scope),
}

const METHODS: &[(&str, &[(&str, Need)])] = &[
    ("grpc.health.v1.Health", &[("Check", Need::Nothing), ("Watch", Need::Nothing)]),
    ("grpc.reflection.v1.ServerReflection", &[("ServerReflectionInfo", Need::Nothing)]),
    ("grpc.reflection.v1alpha.ServerReflection", &[("ServerReflectionInfo", Need::Nothing)]),
    (
        "vox.runtime.v1.RuntimeService",
        &[
            ("GetInfo", Need::AnyToken),
            ("SetLogLevel", Need::Scope(Admin)),
            ("Shutdown", Need::Scope(Admin)),
            ("WatchActivity", Need::Scope(Admin)),
        ],
    ),
    (
        "vox.playback.v1.PlaybackService",
        &[
            ("Play", Need::Scope(Audio)),
            ("Hush", Need::Scope(Audio)),
            ("GetLastClip", Need::Scope(Audio)),
            ("GetStatus", Need::Scope(Audio)),
            ("CheckDevice", Need::Scope(Audio)),
            ("ListDevices", Need::Scope(Admin)),
            ("Capture", Need::Scope(Scope::Mic)),
            ("CheckMicrophone", Need::Scope(Scope::Mic)),
        ],
    ),
    (
        "vox.synth.v1.SynthService",
        &[
            ("Speak", Need::Scope(Audio)),
            ("Hush", Need::Scope(Audio)),
            ("Synthesize", Need::Scope(Audio)),
            ("Prepare", Need::Scope(Audio)),
            ("ListHistory", Need::Scope(Audio)),
            ("ListVoices", Need::Scope(Audio)),
            ("GetStatus", Need::Scope(Audio)),
            ("ClearCache", Need::Scope(Admin)),
            ("ListModels", Need::Scope(Admin)),
            ("PullModels", Need::Scope(Admin)),
            ("RemoveModel", Need::Scope(Admin)),
        ],
    ),
    (
        "vox.programs.v1.ProgramsService",
        &[
            ("Control", Need::Scope(Programs)),
            ("GetStatus", Need::Scope(Programs)),
            ("Watch", Need::Scope(Programs)),
            ("StartMusic", Need::Scope(Programs)),
            ("CreateTrack", Need::Scope(Programs)),
            ("CreateShow", Need::Scope(Programs)),
            ("ImportAlbum", Need::Scope(Programs)),
            ("ListAlbums", Need::Scope(Programs)),
            ("ExportAlbum", Need::Scope(Programs)),
            ("RemoveAlbum", Need::Scope(Programs)),
            ("CreateRecording", Need::Scope(Programs)),
            ("ListRecordings", Need::Scope(Programs)),
            ("PlayRecording", Need::Scope(Programs)),
            ("ExportRecording", Need::Scope(Programs)),
            ("RemoveRecording", Need::Scope(Programs)),
        ],
    ),
    (
        "vox.launcher.v1.LauncherService",
        &[
            ("Launch", Need::Scope(Launch)),
            ("CheckLaunch", Need::Scope(Launch)),
            ("ListSessions", Need::Scope(Launch)),
            ("ListProfiles", Need::Scope(Launch)),
            ("Steer", Need::Scope(Launch)),
            ("Interrupt", Need::Scope(Launch)),
            ("Stop", Need::Scope(Launch)),
            ("ReportEvent", Need::Scope(Launch)),
        ],
    ),
    (
        "vox.conversation.v1.ConversationService",
        &[
            ("HandleEvent", Need::Scope(Admin)),
            ("AwaitAnswer", Need::Scope(Admin)),
            ("UpdateSession", Need::Scope(Admin)),
            ("ListSessions", Need::Scope(Admin)),
            ("Snooze", Need::Scope(Admin)),
            ("ResetVibe", Need::Scope(Admin)),
        ],
    ),
    (
        "vox.conversation.v1.CallService",
        &[
            ("StartCall", Need::Scope(Scope::Call)),
            ("StopCall", Need::Scope(Scope::Call)),
            ("GetCallStatus", Need::Scope(Scope::Call)),
            ("TransferCall", Need::Scope(Scope::Call)),
            ("GetCallLog", Need::Scope(Scope::Call)),
            ("WatchCalls", Need::Scope(Scope::Call)),
            ("TearDownCallEngine", Need::Scope(Admin)),
        ],
    ),
    (
        "vox.conversation.v1.ContextService",
        &[
            ("ReadContext", Need::Scope(Admin)),
            ("ClearContext", Need::Scope(Admin)),
            ("GetContextStatus", Need::Scope(Admin)),
        ],
    ),
    (
        "vox.conversation.v1.ListeningService",
        &[
            ("Listen", Need::Scope(Scope::Mic)),
            ("Send", Need::Scope(Admin)),
            ("Transcribe", Need::Scope(Scope::Mic)),
            ("GetListeningStatus", Need::Scope(Admin)),
        ],
    ),
];

pub(crate) fn grpc_names() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|(name, _)| *name)
}

/// `path` is `/SERVICE/METHOD`.
pub(crate) fn need_of(path: &str) -> Option<Need> {
    let (service, method) = path.strip_prefix('/')?.split_once('/')?;
    let (_, methods) = METHODS.iter().find(|(name, _)| *name == service)?;
    methods.iter().find(|(name, _)| *name == method).map(|(_, need)| *need)
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;

    #[test]
    fn every_method_of_the_contracts_needs_a_token() {
        for file in prost_types::FileDescriptorSet::decode(vox_proto::DESCRIPTORS).unwrap().file {
            for service in &file.service {
                for method in &service.method {
                    let path = format!("/{}.{}/{}", file.package(), service.name(), method.name());
                    assert!(need_of(&path).is_some_and(|need| need != Need::Nothing), "{path}");
                }
            }
        }
    }
}
