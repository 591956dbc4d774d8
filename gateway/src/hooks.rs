//! The face that agent hosts call. It hands one event over and exits 0, whatever happens.
//!
//! Only the generic event, which scripts send, can fail.

mod answering;
mod context;
mod follower;
#[cfg(test)]
mod fuzz;
mod generic;
mod input;
mod launch;
mod reconnect;
mod relay;
mod reply;
mod server;
mod spool;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use serde_json::Value;
use tracing::Instrument;
use vox_hosts::hooks::{Call, Meaning, Output, Parsed, Stray, reading};
use vox_proto::conversation::{
    ContextReport, HandleEventRequest, Launch, PromptMarks, Prompted, handle_event_request::Event,
};
use vox_runtime::{Fault, Reason, log};
use vox_settings::keys;

pub(crate) use self::generic::tell;
use crate::agent_session::{self, AgentSession};
use crate::clients::Clients;
use crate::mcp::{headline, slash};
use crate::ops::hook_problem;
use crate::workspace::{Stage, Workspace};
use crate::{daemon, terminal};

/// The longest that an agent is kept waiting by a daemon that does not answer.
const HANDOVER_TIMEOUT: Duration = Duration::from_secs(1);

const WORDS_FOR_A_NAME: usize = 20;

/// Runs `vox hook`, given the words after it.
pub(crate) fn run(words: &[String]) -> ExitCode {
    let is_generic = names_in(words).0.trim().eq_ignore_ascii_case(vox_hosts::generic::NAME);
    let work = || if is_generic { generic::run() } else { handle(words).map(|()| true) };
    // A panic has already been printed, and must not become a host's exit code.
    let outcome = std::panic::catch_unwind(work).unwrap_or(Ok(false));
    if let Err(fault) = &outcome {
        let _ = writeln!(io::stderr(), "vox hook: {fault}");
    }
    if is_generic && outcome != Ok(true) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// Whether a `vox` with no arguments is a hook. A person gives it no input.
pub(crate) fn is_called_by_a_host() -> bool {
    !io::stdin().is_terminal()
        && (vox_hosts::AGENTS.iter().any(|host| host.start_folder().is_some())
            || input::is_offered())
}

fn handle(words: &[String]) -> Result<(), Fault> {
    let here = || Workspace::here().map(Clients::new);
    match words {
        [flag, ..] if flag == spool::DELIVER => return run_logged(&here()?, spool::deliver),
        [flag, ..] if flag == spool::DELIVER_PIPED => {
            return run_logged(&here()?, spool::deliver_piped);
        }
        [flag, session] if flag == relay::FLAG => return relay::run(session),
        [flag, session] if flag == relay::FOLLOWED => return relay::print_is_followed(session),
        [flag, session, id, refusal @ ..] if flag == relay::CONFIRM => {
            return run_logged(&here()?, async |it| {
                relay::confirm(it, session, id, &refusal.concat()).await
            });
        }
        [flag, host, pid, folder] if flag == follower::FLAG => {
            let (Some(host), Ok(pid)) = (vox_hosts::agent(host), pid.parse()) else {
                return Ok(());
            };
            return run_logged(&Clients::at(folder.as_ref())?, async |it| {
                follower::run(it, host, pid).await
            });
        }
        [flag, host, session, folder] if flag == server::FLAG => {
            let Some(host) = vox_hosts::agent(host) else { return Ok(()) };
            return run_logged(&Clients::at(folder.as_ref())?, async |it| {
                server::join(it, host, session).await
            });
        }
        _ => {}
    }
    let (name, event_name) = names_in(words);
    let mut host = host_named(name)?;
    let mut payload = match input::read() {
        Ok(payload) => host.translate(payload),
        Err(fault) => {
            let clients = here()?;
            if !clients.is_enabled() {
                return Err(fault);
            }
            return run_logged(&clients, async |_| Err(fault));
        }
    };
    let mut others = vox_hosts::AGENTS.iter().filter(|other| other.name() != host.name());
    match others.find_map(|other| Some((*other, other.stray(&payload)?))) {
        Some((_, Stray::Duplicate)) => return Ok(()),
        Some((sender, Stray::Only)) => host = sender,
        None => {}
    }
    host.in_common_fields(&mut payload);
    let Some(mut parsed) = host.parse(&payload, event_name) else {
        log_as_ignored(host.name(), &payload);
        return Ok(());
    };
    if launch::is_duplicate(words) {
        return Ok(());
    }
    let launch = launch::of(&payload);
    let workspace = parsed.folder.as_deref().map_or_else(Workspace::here, Workspace::at)?;
    let stage = match parsed.meaning {
        // A compaction begins no session, though the host says that it does.
        Meaning::Event(Event::Started(_)) if payload["source"] != "compact" => Stage::First,
        Meaning::Event(Event::Ended(_)) => Stage::Last,
        _ => Stage::Later,
    };
    let clients = Clients::new(workspace.for_event(&parsed.session, stage, host.start_folder()));
    host.remove_unread_files(clients.home.root());
    if launch.is_none() && (!clients.is_enabled() || clients.is_muted()) {
        follower::discard_events(&clients.home, host);
        return Ok(());
    }
    if host.tells_reply_apart() {
        reply::join(&clients, &mut parsed);
    }
    let context = context::report(&clients, &payload, &parsed);
    // A shim's usual call holds up its whole host.
    let may_wait = !host.has_shim() || words.iter().any(|word| word == answering::WAIT);
    let answer = run_logged(&clients, async |clients| {
        act(clients, host, &payload, parsed, launch, context, may_wait).await
    })?;
    if let Some(printed) = answer.and_then(|output| host.render(output)) {
        let _ = writeln!(io::stdout(), "{printed}");
    }
    Ok(())
}

/// The host and the event's name in `vox hook [--host HOST] [EVENT]`. Other flags are ignored.
fn names_in(words: &[String]) -> (&str, Option<&str>) {
    let (mut host, mut event) = (vox_hosts::AGENTS[0].name(), None);
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        match word.strip_prefix("--host") {
            Some("") => host = words.next().unwrap_or(host),
            Some(joined) => host = joined.trim_start_matches('='),
            None if word.starts_with('-') => {}
            None => event = event.or(Some(word)),
        }
    }
    (host, event)
}

fn host_named(name: &str) -> Result<&'static dyn vox_hosts::Agent, Fault> {
    vox_hosts::agent(name).ok_or_else(|| {
        let names = vox_hosts::AGENTS.iter().map(|it| it.name()).chain([vox_hosts::generic::NAME]);
        let hint = vox_settings::did_you_mean(name, names);
        Reason::UnknownHost.because(format!("There is no host {name:?}. {hint}"))
    })
}

/// At the usual level nothing is written, as Vox may be off here.
fn log_as_ignored(host: &str, payload: &Value) {
    let is_wanted = |it: &Workspace| it.settings.get(&keys::LOG_LEVEL) == keys::LogLevel::Debug;
    let Some(workspace) = Workspace::here().ok().filter(is_wanted) else { return };
    log::init(&workspace.home, "vox", keys::LogLevel::Debug);
    let event = payload["hook_event_name"].as_str().or(payload["type"].as_str());
    tracing::debug!(host, event = event.filter(|it| it.len() < 64), "an event was ignored");
}

async fn act(
    clients: &Clients,
    host: &dyn vox_hosts::Agent,
    payload: &Value,
    mut parsed: Parsed,
    launch: Option<Launch>,
    context: ContextReport,
    may_wait: bool,
) -> Result<Option<Output>, Fault> {
    if follower::take_note(clients, host, payload, &mut parsed.meaning)? {
        return Ok(None);
    }
    let is_shared = server::runs_this_hook(host, &parsed.session).await;
    if is_shared {
        // The server's other sessions have the same process, and none of them is being taken over.
        match &mut parsed.meaning {
            Meaning::Event(Event::Started(it)) => {
                (it.takes_over, it.takes_prompts) = (false, true);
                it.follows_clear = payload["source"] == "clear";
            }
            Meaning::Event(Event::Ended(it)) => it.handing_over = false,
            _ => {}
        }
        server::start(clients, host, &parsed.session)?;
        if matches!(parsed.meaning, Meaning::Event(Event::DialogOpened(_)))
            && server::is_ready(clients, &parsed.session).await
        {
            return Ok(None);
        }
    }
    let call = host.answers().and_then(|answers| answers.call(payload));
    if let Meaning::Event(Event::DialogOpened(dialog)) = &mut parsed.meaning {
        let folder = call.as_ref().map(Call::folder).or(parsed.folder);
        let (root, redactor) = (clients.root(), &clients.settings.redactor);
        reading::read(dialog, folder.as_deref().unwrap_or(root), root, redactor);
    }
    let mut agent = AgentSession::new(parsed.session, host.name(), host.pid());
    // A server has the variables of whichever terminal started it.
    agent.pane = terminal::of_this_process().filter(|_| launch.is_none() && !is_shared);
    let request = |event| HandleEventRequest {
        launch: launch.clone(),
        context: Some(context),
        prompt: payload["prompt"].as_str().map(|prompt| marks(prompt, clients)),
        scripted: host.is_scripted(payload),
        ..agent.event(clients, event)
    };
    let answers =
        host.answers().filter(|it| it.shows_dialog(payload) && !host.is_scripted(payload));
    match parsed.meaning {
        Meaning::Event(event @ Event::DialogOpened(_)) => match answers {
            Some(answers) if may_wait => {
                let host_lives = reconnect::parent_lives();
                let waiting = answering::wait(clients, call.as_ref(), request(event), host_lives);
                let answer = Box::pin(waiting).await?;
                Ok(answer.and_then(|answer| answers.printed(payload, answer)).map(Output::Answer))
            }
            Some(_) => Ok(Some(Output::Wait)),
            None => hand_over(clients, request(event)).await.map(|_| None),
        },
        Meaning::Event(event) => {
            let after_turn = matches!(event, Event::TurnEnded(_));
            let text = hand_over(clients, request(event)).await?;
            Ok((!text.is_empty()).then_some(Output::Context { after_turn, text }))
        }
        Meaning::Reply(_) => Ok(None),
        Meaning::Command(line) => {
            // A steer that looks like a command stays text.
            if launch.is_none()
                && let Some(reply) = Box::pin(slash::run(clients, agent.clone(), &line)).await
            {
                return Ok(Some(Output::Handled(reply)));
            }
            hand_over(clients, request(Event::Prompted(Prompted::default()))).await.map(|_| None)
        }
        Meaning::OurTool { tool, result, closed } => {
            hand_over(clients, request(closed)).await?;
            Ok(headline::of(&tool, &result).map(Output::Show))
        }
    }
}

fn marks(prompt: &str, workspace: &Workspace) -> PromptMarks {
    // Whole words, so that no secret is left as a stump too short to be known for one.
    let words =
        prompt.split_whitespace().take(WORDS_FOR_A_NAME).take_while(|word| word.len() < 256);
    let opening = workspace.settings.redactor.redact(&Vec::from_iter(words).join(" ")).into_owned();
    PromptMarks { fingerprint: vox_proto::prompt::fingerprint(prompt), opening }
}

/// Returns conversation's words for the agent. An event that has to wait for a daemon gets none.
async fn hand_over(clients: &Clients, mut request: HandleEventRequest) -> Result<String, Fault> {
    request.nonce = fastrand::u64(1..);
    let needed = clients.local(&launch::services())?;
    if spool::is_empty(&clients.home) && daemon::seem_ready(&clients.home, &needed) {
        match agent_session::send_event(clients, request.clone(), HANDOVER_TIMEOUT).await {
            Err(fault) if spool::has_just_died(clients, &fault) || spool::is_slow(&fault) => {}
            reported => return reported.inspect(|_| hook_problem::clear(&clients.home)),
        }
    }
    spool::leave(&clients.home, request).map(|()| String::new())
}

/// Does a hook's work with a log and a trace, and keeps any failure for `status` to show.
// Inlined, the largest work's stack would be paged in for every hook.
#[inline(never)]
fn run_logged<T>(
    clients: &Clients,
    work: impl AsyncFnOnce(&Clients) -> Result<T, Fault>,
) -> Result<T, Fault> {
    log::init(&clients.home, "vox", clients.settings.get(&keys::LOG_LEVEL));
    let span = log::command_span("hook");
    let outcome = crate::runtime()?.block_on(work(clients).instrument(span.clone()));
    if let Err(fault) = &outcome {
        span.in_scope(|| tracing::warn!(reason = fault.reason().name(), "{fault}"));
        hook_problem::keep(&clients.home, fault);
    }
    outcome
}
