//! The face that agent hosts call. It hands one event over and exits 0, whatever happens.

mod answering;
mod claude;
mod codex;
mod context;
#[cfg(test)]
mod fuzz;
mod hosts;
mod input;
mod launch;
mod opencode;
mod pi;
mod reply;
mod shim;
mod spool;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;
use tracing::Instrument;
use vox_proto::conversation::v1::handle_event_request::Event;
use vox_proto::conversation::v1::{ContextReport, HandleEventRequest, Launch};
use vox_runtime::{Fault, log};
use vox_settings::keys;

use self::hosts::Host;
use crate::mcp::{headline, slash};
use crate::ops::agent::Agent;
use crate::ops::start_folder::Stage;
use crate::ops::{Vox, hook_problem};

/// The longest that an agent is kept waiting by a daemon that does not answer.
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(1);

/// A payload, in no host's terms.
struct Parsed {
    session: String,
    /// Where the agent works. Unset means here.
    folder: Option<PathBuf>,
    meaning: Meaning,
}

enum Meaning {
    Event(Event),
    /// The user typed one of our commands, given here without its slash.
    Command(String),
    /// One of our own tools has answered, with this result.
    OurTool {
        tool: String,
        result: Value,
        closed: Event,
    },
}

/// How a hook was called.
struct Called<'a> {
    host: &'a Host,
    payload: &'a Value,
    /// A shim's usual call holds up its whole host.
    may_wait: bool,
}

/// What a hook has to say back. Its host's row puts it in that host's form.
enum Answer {
    /// For the agent, after this kind of event.
    Context { after_turn: bool, text: String },
    /// A line for the user.
    Show(String),
    /// The prompt has been dealt with, as this line tells the user, and is not for the model.
    Handled(String),
    /// The user has answered a dialog. This is in the host's form already.
    Spoken(Value),
    /// For a shim: the user may speak, so wait for that in the background.
    Listen,
}

/// Runs `vox hook`, given the words after it.
pub(crate) fn run(words: &[String]) {
    // A panic has already been printed, and must not become an exit code.
    let Ok(Err(fault)) = std::panic::catch_unwind(|| handle(words)) else { return };
    let _ = writeln!(io::stderr(), "vox hook: {fault}");
}

/// Whether a `vox` with no arguments is a hook. A person gives it no input.
pub(crate) fn is_called_by_a_host() -> bool {
    !io::stdin().is_terminal() && (claude::start_folder().is_some() || input::is_offered())
}

fn handle(words: &[String]) -> Result<(), Fault> {
    if words.first().is_some_and(|word| word == spool::DELIVER) {
        return attend(&Vox::here()?, spool::deliver);
    }
    if words.first().is_some_and(|word| word == spool::DELIVER_PIPED) {
        return attend(&Vox::here()?, spool::deliver_piped);
    }
    if let [flag, session] = words
        && flag == reply::FLAG
    {
        return reply::run(session);
    }
    let (host, event_name) = hosts::named_in(words)?;
    let payload = match input::read() {
        Ok(payload) => payload,
        Err(fault) => {
            let vox = Vox::here()?;
            return if vox.is_enabled() { attend(&vox, async |_| Err(fault)) } else { Err(fault) };
        }
    };
    let Some(parsed) = (host.parse)(&payload, event_name) else { return Ok(()) };
    if launch::is_double(words) {
        return Ok(());
    }
    let launch = launch::of(&payload);
    let vox = parsed.folder.as_deref().map_or_else(Vox::here, Vox::at)?;
    let stage = match parsed.meaning {
        // A compaction begins no session, though the host says that it does.
        Meaning::Event(Event::Started(_)) if payload["source"] != "compact" => Stage::First,
        Meaning::Event(Event::Ended(_)) => Stage::Last,
        _ => Stage::Later,
    };
    let vox = vox.for_event(&parsed.session, stage, (host.start_folder)());
    if launch.is_none() && (!vox.is_enabled() || vox.settings.get(&keys::MUTE)) {
        return Ok(());
    }
    let context = context::report(&vox, &payload, &parsed);
    let called = Called {
        host,
        payload: &payload,
        may_wait: !host.has_shim || words.iter().any(|word| word == answering::WAIT),
    };
    let answer = attend(&vox, async |vox| act(vox, called, parsed, launch, context).await)?;
    if let Some(printed) = answer.and_then(host.render) {
        let _ = writeln!(io::stdout(), "{printed}");
    }
    Ok(())
}

async fn act(
    vox: &Vox,
    Called { host, payload, may_wait }: Called<'_>,
    parsed: Parsed,
    launch: Option<Launch>,
    context: ContextReport,
) -> Result<Option<Answer>, Fault> {
    let agent = Agent { id: parsed.session, host: host.name.into(), pid: (host.pid)() };
    let request = |event| HandleEventRequest {
        launch: launch.clone(),
        context: Some(context),
        scripted: (host.is_scripted)(payload),
        ..vox.event_of(&agent, event)
    };
    let answering = host.answering.as_ref().filter(|answering| {
        vox.settings.get(&keys::ANSWER_BY_VOICE) && (answering.shows_dialog)(payload)
    });
    match parsed.meaning {
        Meaning::Event(event @ Event::DialogOpened(_)) => match answering {
            Some(answering) if may_wait => answering.wait(vox, payload, request(event)).await,
            Some(_) => Ok(Some(Answer::Listen)),
            None => hand_over(vox, request(event)).await.map(|_| None),
        },
        Meaning::Event(event) => {
            let after_turn = matches!(event, Event::TurnEnded(_));
            let text = hand_over(vox, request(event)).await?;
            if text.is_empty() {
                return Ok(
                    (after_turn && vox.settings.get(&keys::HANDS_FREE)).then_some(Answer::Listen)
                );
            }
            Ok(Some(Answer::Context { after_turn, text }))
        }
        Meaning::Command(line) => {
            // A steer that looks like a command stays text.
            if launch.is_none()
                && let Some(reply) = slash::run(vox.for_agent(agent.clone()), &line).await
            {
                return Ok(Some(Answer::Handled(reply)));
            }
            hand_over(vox, request(claude::typed())).await.map(|_| None)
        }
        Meaning::OurTool { tool, result, closed } => {
            hand_over(vox, request(closed)).await?;
            Ok(headline::of(&tool, &result).map(Answer::Show))
        }
    }
}

/// Returns conversation's words for the agent. An event that has to wait for a daemon gets none.
async fn hand_over(vox: &Vox, request: HandleEventRequest) -> Result<String, Fault> {
    if spool::is_empty(&vox.home) && vox.has_ready(&launch::services()).await? {
        match vox.report(request.clone(), HANDOVER_TIMEOUT).await {
            Err(fault) if spool::has_just_died(vox, &fault) => {}
            reported => return reported.inspect(|_| hook_problem::clear(&vox.home)),
        }
    }
    spool::leave(&vox.home, request).map(|()| String::new())
}

/// Does a hook's work with a log and a trace, and keeps any failure for `status` to show.
fn attend<T>(vox: &Vox, work: impl AsyncFnOnce(&Vox) -> Result<T, Fault>) -> Result<T, Fault> {
    log::init(&vox.home, "vox", vox.settings.get(&keys::LOG_LEVEL));
    let span = log::command_span("hook");
    let outcome = crate::runtime()?.block_on(work(vox).instrument(span.clone()));
    if let Err(fault) = &outcome {
        span.in_scope(|| tracing::warn!(reason = fault.reason().name(), "{fault}"));
        hook_problem::keep(&vox.home, fault);
    }
    outcome
}
