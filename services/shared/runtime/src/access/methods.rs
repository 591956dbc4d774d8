//! What each gRPC method asks of its caller, and may change. One that is not here is refused, even to the owner.

use vox_proto::runtime::Topic::{self, Albums, Listeners, Other, Providers};

use super::Scope::{self, Admin, Audio, Call, Desktop, Inbox, Launch, Mic, Programs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Nothing,
    AnyToken,
    Scope(Scope),
}

/// Methods, with spaces between, what they need, and what they may change.
type Row = (&'static str, Need, Option<Topic>);

const fn reads(scope: Scope, methods: &'static str) -> Row {
    (methods, Need::Scope(scope), None)
}

const fn changes(topic: Topic, scope: Scope, methods: &'static str) -> Row {
    (methods, Need::Scope(scope), Some(topic))
}

const REFLECTION: &[Row] = &[("ServerReflectionInfo", Need::Nothing, None)];

#[rustfmt::skip]
const METHODS: &[(&str, &[Row])] = &[
    ("grpc.health.v1.Health", &[("Check Watch", Need::Nothing, None)]),
    ("grpc.reflection.v1.ServerReflection", REFLECTION),
    ("grpc.reflection.v1alpha.ServerReflection", REFLECTION),
    ("vox.runtime.v1.RuntimeService", &[
        ("GetInfo", Need::AnyToken, None),
        reads(Admin, "WatchActivity"),
        changes(Other, Admin, "SetLogLevel Shutdown"),
    ]),
    ("vox.playback.v1.PlaybackService", &[
        reads(Audio, "GetLastClip GetStatus"),
        reads(Admin, "ListDevices"),
        changes(Other, Audio, "Play Hush CheckDevice"),
        changes(Other, Mic, "Capture CheckMicrophone"),
    ]),
    ("vox.playback.v1.DesktopService", &[reads(Desktop, "WatchPresence ShowBanner")]),
    ("vox.synth.v1.SynthService", &[
        reads(Audio, "ListHistory ListVoices GetStatus PrepareOpenings"),
        reads(Admin, "ListModels"),
        changes(Other, Audio, "Speak Hush Synthesize Prepare"),
        changes(Other, Admin, "ClearCache"),
        changes(Providers, Admin, "PullModels RemoveModel"),
    ]),
    ("vox.programs.v1.ProgramsService", &[
        reads(Programs, "GetStatus Watch ListAlbums ListRecordings ExportAlbum ExportRecording"),
        changes(Other, Programs, "Control CreateRecording PlayRecording RemoveRecording"),
        changes(Albums, Programs, "StartMusic CreateTrack CreateShow ImportAlbum RemoveAlbum"),
    ]),
    ("vox.launcher.v1.LauncherService", &[
        reads(Launch, "ListSessions ListProfiles ListFolders"),
        changes(Other, Launch, "Launch CheckLaunch Steer Interrupt Stop Prune ReportEvent"),
    ]),
    ("vox.conversation.v1.ConversationService", &[
        reads(Admin, "ListSessions"),
        changes(Other, Admin, "HandleEvent AwaitAnswer UpdateSession Snooze ResetVibe"),
    ]),
    ("vox.conversation.v1.InboxService", &[
        reads(Inbox, "List Watch Describe"),
        reads(Admin, "CheckUser ConfirmPrompt"),
        changes(Other, Inbox, "Answer AnswerAloud Ask FindSession"),
        changes(Other, Admin, "AwaitPrompts"),
    ]),
    ("vox.conversation.v1.PhoneService", &[
        reads(Admin, "GetPhoneStatus"),
        changes(Other, Admin, "PairPhone TestPhone UnpairPhone"),
    ]),
    ("vox.conversation.v1.CallService", &[
        reads(Call, "GetCallStatus GetCallLog WatchCalls"),
        changes(Other, Call, "StartCall StopCall TransferCall"),
        changes(Other, Admin, "SendCallNotes TearDownCallEngine"),
    ]),
    ("vox.conversation.v1.CommandService", &[
        reads(Admin, "GetKeyStatus"),
        changes(Other, Admin, "TakeCommand"),
    ]),
    ("vox.conversation.v1.ContextService", &[
        reads(Admin, "ReadContext GetContextStatus"),
        changes(Other, Admin, "ClearContext"),
    ]),
    ("vox.conversation.v1.ListeningService", &[
        reads(Admin, "GetListeningStatus ListSpoken"),
        changes(Listeners, Mic, "Listen"),
        changes(Other, Mic, "Transcribe"),
        changes(Other, Admin, "Send CheckVoiceprint"),
        changes(Listeners, Admin, "AddVoiceprint RemoveVoiceprint"),
    ]),
];

pub(crate) fn grpc_names() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|(name, _)| *name)
}

/// `path` is `/SERVICE/METHOD`.
pub(crate) fn need_of(path: &str) -> Option<Need> {
    Some(row_of(path)?.1)
}

pub(crate) fn topic_of(path: &str) -> Option<Topic> {
    row_of(path)?.2
}

fn row_of(path: &str) -> Option<&'static Row> {
    let (service, method) = path.strip_prefix('/')?.split_once('/')?;
    let (_, rows) = METHODS.iter().find(|(name, _)| *name == service)?;
    rows.iter().find(|(methods, ..)| methods.split(' ').any(|name| name == method))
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
