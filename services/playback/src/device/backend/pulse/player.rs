//! Answers a server's requests for sound, and keeps track of how late that sound is heard.

use std::convert::Infallible;
use std::io::Write;
use std::time::{Duration, Instant, SystemTime};

use pulseaudio::protocol::{self, Command, ProtocolError, TagStructReader};

use super::{Problem, Server, taken_away};
use crate::frames;
use crate::mixer::Mixer;

pub(super) const CHANNELS: usize = 2;
pub(super) const FRAME_BYTES: usize = CHANNELS * size_of::<f32>();

pub(super) struct Player {
    server: Server,
    channel: u32,
    rate: u32,
    mixer: Mixer,
    samples: Vec<[u8; size_of::<f32>()]>,
    outgoing: Vec<u8>,
    /// When all that was written will have sounded.
    drained: Instant,
}

impl Player {
    pub(super) fn new(server: Server, channel: u32, rate: u32, mixer: Mixer) -> Self {
        let (samples, outgoing) = Default::default();
        Self { server, channel, rate, mixer, samples, outgoing, drained: Instant::now() }
    }

    /// Begins with the bytes that the server asked for when it made the stream.
    pub(super) fn play(mut self, first: u32) -> Result<Infallible, Problem> {
        let mut message = Vec::new();
        self.write(first)?;
        loop {
            self.server.receive(&mut message)?;
            let (mut rest, version) = (message.as_slice(), self.server.version);
            match Command::read_tag_prefixed(&mut rest, version) {
                Ok((_, Command::Request(request))) => self.write(request.length)?,
                // An answer to any but the last question leaves out what was written since.
                Ok((asked, Command::Reply)) if asked.wrapping_add(1) == self.server.asked => {
                    self.note(&TagStructReader::new(&mut rest, version).read()?);
                }
                Ok((_, Command::PlaybackStreamKilled(_))) => return Err(taken_away()),
                _ => {}
            }
        }
    }

    /// Sends the sound and a question about its delay at once, so that the server wakes once.
    fn write(&mut self, bytes: u32) -> Result<(), ProtocolError> {
        let (count, now) = (bytes as usize / FRAME_BYTES, Instant::now());
        if count == 0 {
            return Ok(());
        }
        let delay = self.drained.saturating_duration_since(now);
        self.samples.resize(count * CHANNELS, Default::default());
        self.mixer.render(&mut self.samples, CHANNELS, delay, f32::to_le_bytes);
        self.drained = now + delay + frames::duration(count as u64, self.rate);

        self.outgoing.clear();
        protocol::write_memblock(&mut self.outgoing, self.channel, self.samples.as_flattened(), 0)?;
        let question = protocol::LatencyParams { channel: self.channel, now: SystemTime::now() };
        self.server.encode(&Command::GetPlaybackLatency(question), &mut self.outgoing)?;
        Ok(self.server.socket.get_mut().write_all(&self.outgoing)?)
    }

    fn note(&mut self, latency: &protocol::PlaybackLatency) {
        let queued = latency.write_offset.saturating_sub(latency.read_offset).max(0) as u64;
        let queued = frames::duration(queued / FRAME_BYTES as u64, self.rate);
        let delay = Duration::from_micros(latency.sink_usec).saturating_add(queued);
        self.drained = Instant::now().checked_add(delay).unwrap_or(self.drained);
    }
}
