//! Records from a PulseAudio server directly.
//!
//! cpal's stream drops samples whenever it is a period late, and lets the server move it from a
//! microphone that is unplugged to any other source, even the monitor of a speaker.

use std::time::Instant;

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, Command, Prop};
use vox_audio::Downmix;
use vox_platform::stdin::waiting_bytes;

use super::{Problem, PulseDevice, Server, float_samples, property, taken_away};
use crate::device::INPUT_TIMEOUT;
use crate::device::backend::inputs::Source;
use crate::device::input::{Deliver, InputThread};
use crate::echo::RATE;
use crate::frames;

/// 20 ms of one channel, in bytes.
const FRAGMENT: u32 = RATE / 50 * size_of::<f32>() as u32;
/// The channel of messages that are not audio.
const COMMANDS: u32 = u32::MAX;

impl Source for PulseDevice {
    fn record(&self, deliver: Deliver<'_>, _: &InputThread) -> Result<(), String> {
        self.stream(deliver).map_err(|problem| cpal::Error::from(problem).to_string())
    }
}

impl PulseDevice {
    fn stream(&self, deliver: Deliver<'_>) -> Result<(), Problem> {
        let mut server = Server::connect(&self.socket)?;
        server.ask_raw(&self.record_request())?;
        server.socket.get_ref().set_read_timeout(Some(INPUT_TIMEOUT))?;
        let channels = usize::from(self.channels.num_channels().max(1));
        let (mut downmix, frame_bytes) =
            (Downmix::new(channels, RATE), channels * size_of::<f32>());
        let mut message = Vec::new();
        loop {
            if server.receive(&mut message)? != COMMANDS {
                let (samples, _) = message.as_chunks();
                let samples: Vec<f32> = samples.iter().copied().map(f32::from_le_bytes).collect();
                // What waits behind this was captured since.
                let behind = server.socket.buffer().len() + waiting_bytes(server.socket.get_ref());
                let age = frames::duration((behind / frame_bytes) as u64, RATE);
                let captured = Instant::now().checked_sub(age).unwrap_or_else(Instant::now);
                if deliver(&downmix.push(&samples), captured).is_break() {
                    return Ok(());
                }
            } else if let Ok((_, Command::RecordStreamKilled(_) | Command::RecordStreamMoved(_))) =
                Command::read_tag_prefixed(&mut message.as_slice(), server.version)
            {
                return Err(taken_away());
            }
        }
    }

    fn record_request(&self) -> Command {
        let channels = self.channels.num_channels();
        Command::CreateRecordStream(protocol::RecordStreamParams {
            source_name: Some(self.name.clone()),
            sample_spec: float_samples(channels, RATE),
            channel_map: self.channels,
            buffer_attr: BufferAttr {
                fragment_size: FRAGMENT * u32::from(channels),
                ..BufferAttr::default()
            },
            flags: StreamFlags { no_move: true, adjust_latency: true, ..StreamFlags::default() },
            props: property(Prop::MediaName, c"Listening"),
            ..Default::default()
        })
    }
}
