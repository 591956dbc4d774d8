//! `vox hook --follow HOST PID FOLDER`: the process that does a [`Follower`]'s I/O. It ends with its host's.

mod lines;

use std::collections::{HashMap, VecDeque};
use std::io::SeekFrom;
use std::path::PathBuf;

use futures::channel::mpsc;
use futures::future::{self, LocalBoxFuture};
use futures::stream::{AbortHandle, Abortable, FuturesUnordered};
use futures::{FutureExt, SinkExt, StreamExt};
use serde_json::Value;
use vox_hosts::Agent;
use vox_hosts::hooks::follower::{Follower, Input, Note, SideFiles, Step, TICK};
use vox_hosts::hooks::{Meaning, server};
use vox_hosts::typing::{self, Pane, Sight};
use vox_platform::{lock, process};
use vox_proto::conversation::{await_prompts_response::Order, handle_event_request::Event};
use vox_proto::prompt::fingerprint;
use vox_runtime::{Fault, Home};

use self::lines::Lines;
use super::relay;
use super::server::{FOLDER, answer_to, tell};
use crate::agent_session::AgentSession;
use crate::clients::Clients;
use crate::{daemon, terminal};

pub(super) const FLAG: &str = "--follow";

/// Its lock, and the file in which hooks leave their notes.
fn files_of(home: &Home, host: &dyn Agent, pid: u32) -> [PathBuf; 2] {
    let folder = home.root().join(FOLDER);
    ["lock", "notes"].map(|kind| folder.join(format!("{}-{pid}.{kind}", host.name())))
}

/// Leaves a note for the host's follower, and starts that if need be. Returns whether the event is
/// the follower's to tell, as a notification is.
pub(super) fn take_note(
    clients: &Clients,
    host: &dyn Agent,
    payload: &Value,
    meaning: &mut Meaning,
) -> Result<bool, Fault> {
    let Some(pid) = host.follower(host.is_scripted(payload)).and(host.pid()) else {
        return Ok(false);
    };
    let untold = match meaning {
        Meaning::Event(Event::Notified(it)) => {
            Some(clients.settings.redactor.redact(&it.message).into_owned())
        }
        Meaning::Event(Event::Started(it)) => {
            it.takes_prompts = host.side_files(clients.home.root()).is_some()
                || terminal::of_this_process().is_some_and(|pane| pane.program == "tmux");
            None
        }
        _ => None,
    };
    let (note, [lock, notes]) = (Note::of(payload, untold), files_of(&clients.home, host, pid));
    clients.home.folder(FOLDER)?;
    lines::append(&notes, &serde_json::json!(note))?;
    if lock::held(&lock).is_none() {
        let mut command = daemon::detached(&std::env::current_exe()?, &clients.home);
        process::in_own_group(&mut command);
        command.args(["hook", FLAG, host.name(), &pid.to_string()]).arg(clients.root()).spawn()?;
    }
    Ok(note.untold.is_some())
}

/// Where Vox is off, nothing will read what the host writes for it.
pub(super) fn discard_events(home: &Home, host: &dyn Agent) {
    if let Some(files) = host.side_files(home.root()) {
        let _ = std::fs::remove_file(files.events);
    }
}

pub(super) async fn run(clients: &Clients, host: &dyn Agent, pid: u32) -> Result<(), Fault> {
    let Some(follower) = host.follower(false) else { return Ok(()) };
    let [lock_file, notes_file] = files_of(&clients.home, host, pid);
    let Some(_lock) = lock::take(&lock_file).await? else { return Ok(()) };
    let Some(notes) = Lines::open(&notes_file, SeekFrom::Start(0)) else { return Ok(()) };
    let mut beside = Beside {
        clients,
        host,
        pid,
        follower,
        pane: pane_of(pid).await,
        side_files: host.side_files(clients.home.root()),
        notes,
        events: None,
        latest: Note::default(),
        dialogs: FuturesUnordered::new(),
        waits: HashMap::new(),
    };
    beside.follow().await;
    // A host that was started inside another may name that one's files.
    let orders = beside.side_files.filter(|_| beside.events.is_some()).map(|it| it.orders);
    for path in [notes_file, lock_file].into_iter().chain(orders) {
        let _ = std::fs::remove_file(path);
    }
    Ok(())
}

/// The tmux pane that this process was started in, if the host runs there.
async fn pane_of(host: u32) -> Option<Pane> {
    let named = terminal::of_this_process().filter(|pane| pane.program == "tmux")?;
    let tmux = which::which("tmux").ok()?;
    let pane = Pane { tmux, socket: named.server.into(), id: Some(named.id) };
    let top = pane.pid().await.ok()??;
    (top == host || process::ancestors_of(host).contains(&top)).then_some(pane)
}

struct Beside<'a> {
    clients: &'a Clients,
    host: &'a dyn Agent,
    pid: u32,
    follower: Box<dyn Follower>,
    pane: Option<Pane>,
    side_files: Option<SideFiles>,
    notes: Lines,
    /// The side file of events, or else the transcript.
    events: Option<Lines>,
    /// It names the session and the transcript, which `/clear` changes.
    latest: Note,
    dialogs: FuturesUnordered<Abortable<LocalBoxFuture<'a, Option<server::Input>>>>,
    waits: HashMap<String, AbortHandle>,
}

impl<'a> Beside<'a> {
    async fn follow(&mut self) {
        let (to_self, mut orders) = mpsc::channel(1);
        let (mut relaying, mut relayed) = (future::pending().boxed_local().fuse(), String::new());
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        while process::is_alive(self.pid) {
            let input = tokio::select! {
                _ = ticks.tick() => Input::Tick,
                Some(order) = orders.next() => Input::Order(order),
                Some(ended) = self.dialogs.next() => match ended {
                    Ok(Some(server::Input::Answer(key, answer))) => {
                        self.waits.remove(&key);
                        Input::Answer(key, answer)
                    }
                    _ => continue,
                },
                () = &mut relaying => continue,
            };
            self.catch_up().await;
            self.take(input).await;
            let takes_orders =
                if self.side_files.is_some() { self.events.is_some() } else { self.pane.is_some() };
            if takes_orders && relayed != self.latest.session {
                relayed.clone_from(&self.latest.session);
                relaying =
                    pass_on(self.clients, relayed.clone(), to_self.clone()).boxed_local().fuse();
            }
        }
    }

    /// Takes all that the hooks and the host have written so far.
    async fn catch_up(&mut self) {
        while let Some(line) = self.notes.next() {
            let Ok(note) = serde_json::from_value::<Note>(line) else { continue };
            if self.side_files.is_none() && note.transcript != self.latest.transcript {
                self.events = Lines::open(note.transcript.as_ref(), SeekFrom::End(0));
            }
            self.latest = note.clone();
            self.take(Input::Hook(note)).await;
        }
        if self.events.is_none() {
            let side_file = self.side_files.as_ref().map(|it| it.events.as_path());
            let path = side_file.unwrap_or(self.latest.transcript.as_ref());
            self.events = Lines::open(path, SeekFrom::Start(0));
            side_file.filter(|_| self.events.is_some()).map(std::fs::remove_file);
        }
        while let Some(line) = self.events.as_mut().and_then(Lines::next) {
            self.take(Input::Line(line)).await;
        }
    }

    async fn take(&mut self, input: Input) {
        let mut steps = VecDeque::from(self.follower.step(input));
        while let Some(step) = steps.pop_front() {
            match self.carry_out(step).await {
                Ok(Some(sight)) => steps.extend(self.follower.step(Input::Seen(sight))),
                Ok(None) => {}
                Err(fault) => tracing::warn!(reason = fault.reason().name(), "{fault}"),
            }
        }
    }

    /// Returns what a look has found.
    async fn carry_out(&mut self, step: Step) -> Result<Option<Sight>, Fault> {
        let (clients, session) = (self.clients, &self.latest.session);
        let agent = AgentSession::new(session.clone(), self.host.name(), Some(self.pid));
        match (step, &self.pane) {
            (Step::Event(event), _) => {
                if let Event::DialogClosed(closed) = &event {
                    self.waits.remove(&closed.key).inspect(|wait| wait.abort());
                }
                tell(clients, &agent, event).await?;
            }
            (Step::Dialog(dialog, call), _) => {
                let key = dialog.key.clone();
                let waiting = async move { answer_to(clients, &agent, dialog, call).await };
                let (waiting, wait) = future::abortable(waiting.boxed_local());
                self.waits.insert(key, wait);
                self.dialogs.push(waiting);
            }
            (Step::Write(line), _) => {
                self.side_files.iter().try_for_each(|files| lines::append(&files.orders, &line))?;
            }
            (Step::Confirm { prompt, refusal }, _) => {
                relay::confirm(clients, session, &fingerprint(&prompt), &refusal).await?;
            }
            (Step::Look, pane) => {
                let seen = match pane.as_ref().zip(self.host.prompt_box()) {
                    Some((pane, drawn)) => drawn.look(pane).await.ok(),
                    None => None,
                };
                return Ok(Some(seen.unwrap_or(Sight::Other)));
            }
            (Step::Type(text), Some(pane)) => {
                // A draft that was begun since the last look is the user's.
                if !typing::enter(self.host, pane, &text, &[Sight::Rest], false).await? {
                    let refusal = "Its pane no longer shows an empty prompt box.";
                    relay::confirm(clients, session, &fingerprint(&text), refusal).await?;
                }
            }
            (Step::Escape, Some(pane)) => {
                pane.press(self.host.prompt_box().map_or("Escape", |it| it.stop_key)).await?;
            }
            (Step::Type(_) | Step::Escape, None) => {}
        }
        Ok(None)
    }
}

async fn pass_on(clients: &Clients, session: String, to: mpsc::Sender<Order>) {
    let pass_on = async |order| {
        to.clone().send(order).await.ok();
        Ok(())
    };
    if let Err(fault) = relay::take_orders(clients, &session, || true, pass_on).await {
        tracing::warn!(reason = fault.reason().name(), "{fault}");
    }
}
