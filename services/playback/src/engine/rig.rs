//! An engine on a made-up device, with time stepped by hand.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use vox_proto::playback::{Claim, Clip, Device, Hold, Program};
use vox_runtime::Reason;

use super::*;
use crate::device::input::{Heard, InputThread};
use crate::device::{self, Event, Found, OutputThread};
use crate::microphone::{HolderId, HolderInbox};
use crate::mixer::Mixer;
use crate::other_homes::SharedFiles;
use crate::queue::TicketOptions;

pub(super) const RATE: u32 = 8_000;
pub(super) const PER_MILLI: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Server {
    Up,
    Down,
    Frozen,
    /// Takes audio a hundred times too fast.
    Null,
}

pub(super) struct Rig {
    pub(super) engine: Engine,
    pub(super) server: Server,
    pub(super) device: Device,
    pub(super) preferences: Preferences,
    /// Every sample that the device has taken.
    pub(super) sound: Vec<f32>,
    /// What the last step returned.
    pub(super) next_step: Option<Instant>,
    /// The socket of a server that it shares with other rigs.
    pub(super) socket: Option<PathBuf>,
    /// How many inputs have been opened.
    pub(super) inputs: usize,
    now: Instant,
    ticks: usize,
    recorders: mpsc::Receiver<InputThread>,
    recorder: Option<InputThread>,
    opening: mpsc::Receiver<OutputThread>,
    open: Option<(OutputThread, Option<Mixer>)>,
    news: Vec<watch::Receiver<TicketEvent>>,
}

impl Rig {
    pub(super) fn new() -> Self {
        let (threads, opening) = mpsc::channel();
        let speaker = Speaker::new(move |_| {
            let (handle, thread) = device::output::channel(Arc::default());
            threads.send(thread).unwrap();
            handle
        });
        let (opened, recorders) = mpsc::channel();
        let microphone = Microphone::new(move |_| {
            let (input, recorder) = device::input::channel(Arc::default());
            let _ = recorder.report(Heard::Found(Device::default()));
            opened.send(recorder).unwrap();
            input
        });
        Self {
            engine: Engine::new(speaker, microphone),
            socket: None,
            recorders,
            recorder: None,
            inputs: 0,
            ticks: 0,
            server: Server::Up,
            device: Device { id: "speaker".into(), ..Device::default() },
            preferences: Preferences { volume: 100, ..Preferences::default() },
            sound: Vec::new(),
            next_step: None,
            now: Instant::now(),
            opening,
            open: None,
            news: Vec::new(),
        }
    }

    pub(super) fn take(&mut self, content: Content) -> TicketId {
        let id = TicketId(self.news.len() as u64);
        let (reporter, news) = watch::channel(TicketEvent::default());
        self.news.push(news);
        let lane = match content {
            Content::Program(_) => Lane::Program,
            Content::Chime(_) => Lane::Chime,
            _ => Lane::Speech,
        };
        let ticket = Ticket { terms: TicketOptions { lane, ..TicketOptions::default() }, content };
        self.engine.take(id, ticket, self.preferences.clone(), reporter, self.now);
        self.next_step = self.engine.step(self.now);
        id
    }

    pub(super) fn speech(&mut self) -> TicketId {
        self.take(Content::Speech(Clip { text: "Hello".into(), ..Clip::default() }))
    }

    /// Sends a steady half of full scale.
    pub(super) fn send(&mut self, id: TicketId, millis: usize, sample_rate: u32) {
        let pcm = vox_audio::to_pcm(&vec![0.5; millis * sample_rate as usize / 1000]).into();
        self.engine.push(id, &Audio { pcm, sample_rate, channels: 1 }, self.now);
    }

    pub(super) fn say(&mut self, millis: usize) -> TicketId {
        let id = self.speech();
        self.send(id, millis, RATE);
        self.engine.end(id, None);
        id
    }

    pub(super) fn program(&mut self, millis: usize, spoken: bool) -> TicketId {
        let id = self.take(Content::Program(Program { spoken, volume: None }));
        self.wait(20);
        self.send(id, millis, RATE);
        self.engine.end(id, None);
        id
    }

    /// Holds the microphone until the result is dropped.
    pub(super) fn hold(&mut self, claim: Claim, silence: bool) -> HolderInbox {
        let hold = Hold { claim: claim.into(), ..Hold::default() };
        let (mut holder, inbox) = Holder::new(HolderId(1), Party::default(), hold);
        holder.wants_silence = silence;
        self.engine.hold(holder, self.preferences.clone(), self.now).unwrap();
        inbox
    }

    pub(super) fn input_reports(&self, heard: Heard) {
        assert!(self.recorder.as_ref().unwrap().report(heard).is_continue());
    }

    pub(super) fn output_reports(&self, event: Event) {
        self.open.as_ref().unwrap().0.reporter.report(event);
    }

    pub(super) fn is_live(&self) -> bool {
        self.engine.status(&Party::default()).microphone_holders.iter().any(|it| it.live)
    }

    pub(super) fn check(&mut self) -> tokio::sync::oneshot::Receiver<Result<Device, Fault>> {
        self.engine.speaker.check(self.preferences.clone(), self.now)
    }

    pub(super) fn wait(&mut self, millis: usize) {
        for _ in 0..millis / 10 {
            self.answer();
            self.next_step = self.engine.step(self.now);
            self.render();
            self.now += TICK;
        }
    }

    pub(super) fn news(&self, id: TicketId) -> TicketEvent {
        self.news[id.0 as usize].borrow().clone()
    }

    /// As "DELIVERY MILLISECONDS REASON".
    pub(super) fn outcome(&self, id: TicketId) -> String {
        let Some(outcome) = self.news(id).outcome else { return "none".into() };
        let reason = outcome.fault().map_or("", |fault| fault.reason().name());
        format!("{:?} {} {reason}", outcome.delivery(), outcome.heard.as_millis()).trim().into()
    }

    pub(super) fn millis_sounded(&self) -> usize {
        self.sound.iter().filter(|sample| **sample != 0.0).count() / PER_MILLI
    }

    pub(super) fn millis_to_first_sound(&self) -> usize {
        self.sound.iter().position(|sample| *sample != 0.0).unwrap() / PER_MILLI
    }

    fn answer(&mut self) {
        for recorder in self.recorders.try_iter() {
            (self.recorder, self.inputs) = (Some(recorder), self.inputs + 1);
        }
        // Seldom, so that a holder need not read.
        if let Some(recorder) = self.recorder.as_ref().filter(|_| self.ticks.is_multiple_of(10)) {
            let _ = recorder.report(Heard::Chunk {
                pcm: Vec::new(),
                quieted: Vec::new(),
                has_signal: false,
            });
        }
        self.ticks += 1;
        let down = || Event::Failed(Reason::NoSpeaker.because("It is down."));
        if let Some((thread, _)) = self.open.take_if(|_| self.server == Server::Down) {
            thread.reporter.report(down());
        }
        if self.server == Server::Frozen {
            return;
        }
        for thread in self.opening.try_iter() {
            if self.server == Server::Down {
                thread.reporter.report(down());
                continue;
            }
            let (device, files) =
                (self.device.clone(), self.socket.as_ref().map(|it| SharedFiles::of(it).unwrap()));
            let found = Found { device, rate: RATE, renewable: true, fallback: None, files };
            thread.reporter.report(Event::Found(found.into()));
            self.open = Some((thread, None));
        }
    }

    fn render(&mut self) {
        let Some((thread, playing)) = self.open.as_mut().filter(|_| self.server != Server::Frozen)
        else {
            return;
        };
        if let Ok(mixer) = thread.mixers.try_recv() {
            *playing = Some(mixer);
            thread.reporter.report(Event::Running);
        }
        let Some(mixer) = playing else { return };
        for _ in 0..if self.server == Server::Null { 100 } else { 1 } {
            let mut buffer = [0.0; 10 * PER_MILLI];
            mixer.render(&mut buffer, 1, Duration::ZERO, |sample| sample);
            self.sound.extend(buffer);
        }
    }
}
