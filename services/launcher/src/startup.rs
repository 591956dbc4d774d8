//! Watching an agent from its start until it has taken its task.

use std::path::Path;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use vox_hosts::typing::{self, PromptBox, Sight, shows_dialog};
use vox_runtime::{Fault, Reason};

use crate::record::{Phase, Record};
use crate::session::Session;

const STARTUP_TIMEOUT: Duration = Duration::from_secs(90);
const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
/// Each look runs tmux twice, which takes time from an agent that is still loading.
const BETWEEN_EARLY_LOOKS: Duration = Duration::from_millis(300);
const BETWEEN_INBOX_CHECKS: Duration = Duration::from_millis(10);
/// What is on the screen for this long is not just passing.
const TO_SETTLE: Duration = Duration::from_secs(1);
/// An agent that has greeted us and opened no inbox by then is typed at.
const TO_OPEN_INBOX: Duration = Duration::from_secs(10);
/// How long an agent with no login in sight is watched after it has taken its task.
const TO_BE_REFUSED: Duration = Duration::from_secs(5);

const LOGIN_SIGNS: [&str; 7] = [
    "Not logged in",
    "Please run /login",
    "Select login method",
    "Sign in with ChatGPT",
    "sign in again",
    "No API key found",
    "No models available",
];
const DIALOG_SIGNS: [&str; 3] = ["Choose the text style", "Trust all", "Do you trust"];

/// How far the task has got.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Handover {
    NotBegun,
    /// The agent was not ready for it.
    Tried,
    Sent,
}

pub(crate) async fn wait_for_task_taken(
    session: &Session,
    task: &str,
    shows_login: bool,
) -> Result<(), Fault> {
    let (name, start) = (session.agent.name(), Instant::now());
    let (mut blocked, mut greeted, mut handover) = (None, None, Handover::NotBegun);
    let has_begun = |record: &Record| record.phase != Phase::Starting;
    let (inbox, mut has_inbox) = (session.inbox(), false);
    let typed_box = session.agent.prompt_box().filter(|_| session.agent.order_for(task).is_none());
    loop {
        let pause = if has_inbox { BETWEEN_LOOKS } else { BETWEEN_EARLY_LOOKS };
        let began = tokio::select! {
            began = session.wait_until(pause, has_begun) => began,
            () = appears(&inbox), if handover != Handover::Sent && !has_inbox => {
                has_inbox = true;
                false
            }
        };
        if began && !shows_login {
            session.wait_until(TO_BE_REFUSED, |record| record.phase != Phase::Working).await;
        }
        let (pid, screen) = tokio::join!(session.terminal.pid(), session.terminal.screen());
        // One that was stopped before it had a terminal is running all the same.
        if pid?.is_none() || session.read(|record| record.phase == Phase::Ended) {
            return Err(Reason::AgentNotReady
                .because(format!("{name} ended as it started. Run it by hand to see why.")));
        }
        let screen = screen?;
        let shows =
            |signs: &[&str]| signs.iter().any(|it| screen.contains(it) && !task.contains(it));
        // On a screen that is half drawn, the line that offers Escape can be the last.
        let is_at_work = typed_box.is_some_and(|it| screen.contains(it.working));
        if shows(&LOGIN_SIGNS) || session.read(|record| record.phase == Phase::LoggedOut) {
            if began || blocked.get_or_insert_with(Instant::now).elapsed() > TO_SETTLE {
                return Err(Reason::AgentLoggedOut.because(format!(
                    "{name} is not logged in, or its login has expired. Run `{name}` and log in."
                )));
            }
        } else if began {
            return Ok(());
        } else if shows(&DIALOG_SIGNS) || !is_at_work && shows_dialog(&screen, task) {
            if blocked.get_or_insert_with(Instant::now).elapsed() > TO_SETTLE {
                return Err(Reason::AgentNotReady.because(format!(
                    "{name} stopped at a dialog, which Vox will not answer for you. Run `{name}` \
                     by hand and answer it once."
                )));
            }
        } else {
            blocked = None;
            greeted = greeted.or(session.read(|record| record.has_greeted).then(Instant::now));
            let listens = has_inbox
                || !session.agent.has_inbox()
                || greeted.is_some_and(|at| at.elapsed() > TO_OPEN_INBOX);
            if listens {
                handover = hand_over(session, task, &screen, typed_box, handover).await?;
            }
        }
        if start.elapsed() > STARTUP_TIMEOUT {
            return Err(Reason::AgentNotReady.because(format!(
                "{name} did not take its task within {STARTUP_TIMEOUT:?}. Run it by hand, and check that \
                 its hooks are not switched off."
            )));
        }
    }
}

/// Takes the next step. `typed_box` is the prompt box of an agent whose task has to be typed.
///
/// While it loads, such an agent may drop a paste or show it much later. So only a space is ever
/// pasted twice, and the task waits until that shows.
async fn hand_over(
    session: &Session,
    task: &str,
    screen: &str,
    typed_box: Option<PromptBox>,
    so_far: Handover,
) -> Result<Handover, Fault> {
    if let Some(drawn) = typed_box {
        let pane = session.terminal.pane();
        match (drawn.look(&pane).await?, so_far) {
            (Sight::Rest, Handover::NotBegun | Handover::Tried) => {
                if !typing::takes_a_space(drawn, &pane).await? {
                    return Ok(Handover::Tried);
                }
            }
            (Sight::Draft, Handover::Tried) => {}
            (Sight::Draft, Handover::Sent) => {
                return typing::submit(drawn, &pane).await.map(|_| so_far);
            }
            _ => return Ok(so_far),
        }
    } else if so_far == Handover::Sent || !session.agent.has_drawn(screen) {
        return Ok(so_far);
    }
    match session.send(task).await {
        Ok(true) => Ok(Handover::Sent),
        Ok(false) => Ok(Handover::Tried),
        // Its inbox can be there a moment before it listens.
        Err(fault) if fault.reason() == Reason::AgentNotReady => Ok(Handover::Tried),
        Err(fault) => Err(fault),
    }
}

async fn appears(path: &Path) {
    while !tokio::fs::try_exists(path).await.unwrap_or(false) {
        sleep(BETWEEN_INBOX_CHECKS).await;
    }
}
