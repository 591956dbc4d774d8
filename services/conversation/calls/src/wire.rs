//! A call as gRPC carries it.

use vox_proto::conversation::{
    Call, CallEnding, CallRole, CallState, CallTurn, CallUpdate, call_update::News,
};
use vox_proto::playback;
use vox_proto::runtime::Failure;
use vox_proto::synth::Utterance;
use vox_proto::time::to_timestamp;
use vox_runtime::{Caller, Source};

use crate::journal::Entry;
use crate::record::{Ending, Head, Phase, Stage};
use crate::turn::{Delivery, Number, Role, StoredFault, Turn};

/// An entry as `caller` may see it, or `None` if it is no news on the wire. `told` is the call as
/// it was last sent.
pub(crate) fn update(caller: &Caller, told: &mut Call, entry: Entry) -> Option<CallUpdate> {
    let news = match entry {
        Entry::Call(head) => {
            let before = std::mem::replace(told, call(caller, head));
            if before == *told && told.state() != CallState::Ended {
                return None;
            }
            News::Call(told.clone())
        }
        Entry::Turn { number, turn } => News::Turn(call_turn(caller, told, number, turn)),
        Entry::Note(note) => News::Note(note),
        Entry::Summary(summary) => News::Summary(summary),
    };
    Some(CallUpdate { news: Some(news) })
}

fn call_turn(caller: &Caller, call: &Call, Number(number): Number, turn: Turn) -> CallTurn {
    let role = match turn.role {
        Role::User => CallRole::User,
        Role::Assistant => CallRole::Assistant,
        Role::Vox => CallRole::Vox,
    };
    let delivery = match turn.delivery {
        Delivery::Queued => playback::Delivery::Queued,
        Delivery::Playing => playback::Delivery::Playing,
        Delivery::Heard => playback::Delivery::Heard,
        Delivery::Cut => playback::Delivery::Cut,
        Delivery::Dropped => playback::Delivery::Dropped,
        Delivery::Failed => playback::Delivery::Failed,
    };
    let Call { id, session, project, .. } = call;
    let utterance = Utterance {
        id: format!("{id}-{number}"),
        text: turn.text,
        text_complete: turn.text_complete,
        delivery: delivery.into(),
        heard_text: turn.heard_text,
        provider: turn.provider,
        voice: turn.voice,
        source: Source { session: session.clone(), project: project.clone() }.label(),
        create_time: Some(to_timestamp(turn.time)),
        failure: failure(caller, turn.failure),
        ..Utterance::default()
    };
    CallTurn { number, role: role.into(), utterance: Some(utterance) }
}

pub(crate) fn call(caller: &Caller, head: Head) -> Call {
    let state = match head.stage {
        Stage::Live(Phase::Connecting) => CallState::Connecting,
        Stage::Live(Phase::Listening) => CallState::Listening,
        Stage::Live(Phase::Hearing) => CallState::Hearing,
        Stage::Live(Phase::Thinking) => CallState::Thinking,
        Stage::Live(Phase::Speaking) => CallState::Speaking,
        Stage::SummingUp => CallState::SummingUp,
        Stage::Ended => CallState::Ended,
    };
    let (ending, trouble) = match head.ending {
        None => (CallEnding::Unspecified, None),
        Some(Ending::HungUp) => (CallEnding::HungUp, None),
        Some(Ending::Goodbye) => (CallEnding::Goodbye, None),
        Some(Ending::Idle) => (CallEnding::Idle, None),
        Some(Ending::Broken(trouble)) => (CallEnding::Broken, Some(trouble)),
    };
    Call {
        id: head.id,
        state: state.into(),
        engine: head.engine,
        topic: head.topic,
        session: head.session,
        project: head.project,
        start_time: Some(to_timestamp(head.start_time)),
        end_time: head.end_time.map(to_timestamp),
        ending: ending.into(),
        failure: failure(caller, trouble),
        summary_failure: failure(caller, head.summary_failure),
    }
}

pub(crate) fn failure(caller: &Caller, trouble: Option<StoredFault>) -> Option<Failure> {
    let mut failure = trouble.map(|StoredFault { reason, message }| Failure { reason, message });
    caller.hide_paths(&mut failure);
    failure
}
