//! Gives what a call left behind to an agent session.

use vox_commands::Roster;
use vox_proto::conversation::{
    AnswerRequest, AnswerResponse, CheckUserRequest, InboxServiceClient, SendCallNotesRequest,
    Steer, answer_request::Answer,
};
use vox_runtime::{Context, Fault, Reason, Service};

use crate::record::{Record, Stage};

/// A summary holds every note.
fn prompt(record: &Record) -> Result<String, Fault> {
    if record.head.stage != Stage::Ended {
        return Err(Reason::CallInProgress
            .because("The call has not been summed up yet. Try again when it has."));
    }
    let notes = || String::from_iter(record.notes.iter().map(|note| format!("- {note}\n")));
    match record.summary.clone().unwrap_or_else(notes).trim() {
        "" => Err(Reason::NoCall
            .because("The latest call left no notes and no summary. `vox call log` shows it.")),
        text => Ok(format!(
            "I have had a voice call about this work. A model wrote this record of it.\n\n{text}"
        )),
    }
}

pub(crate) async fn send(
    context: &Context,
    record: &Record,
    asked: SendCallNotesRequest,
) -> Result<AnswerResponse, Fault> {
    let steer = Answer::Steer(Steer { text: prompt(record)?, after_turn: true });
    let who = Some(asked.who).filter(|it| !it.is_empty()).unwrap_or(record.head.session.clone());
    let mut inbox = InboxServiceClient::new(context.connect(Service::Conversation, None).await?);
    inbox.check_user(CheckUserRequest { ancestors: asked.ancestors }).await?;
    if who.is_empty() {
        return Err(Reason::UnknownSession.because("That call was about no session. Name one."));
    }
    if !who.contains('@') {
        return Ok(inbox
            .answer(AnswerRequest { who, ancestors: Vec::new(), answer: Some(steer) })
            .await?
            .into_inner());
    }
    let roster = Roster::read(context).await?;
    let agent = roster.addressed(&who)?;
    agent.answer(agent.who(), steer).await
}
