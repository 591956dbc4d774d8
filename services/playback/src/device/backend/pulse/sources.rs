//! Records from a PulseAudio server directly.
//!
//! cpal's stream drops samples whenever it is a period late, and lets the server move it from a
//! microphone that is unplugged to any other source, even the monitor of a speaker.

use std::ffi::CString;
use std::path::PathBuf;
use std::time::Instant;

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, ChannelMap, Command, Prop};
use vox_audio::Downmix;
use vox_platform::stdin::waiting_bytes;

use super::{Addresses, DUMMY, Problem, Server, describe, reply, taken_away};
use crate::device::INPUT_TIMEOUT;
use crate::device::backend::inputs::{Inputs, Source};
use crate::device::input::Deliver;
use crate::echo::RATE;
use crate::frames;

/// 20 ms of one channel, in bytes.
const FRAGMENT: u32 = RATE / 50 * size_of::<f32>() as u32;
/// The channel of messages that are not audio.
const COMMANDS: u32 = u32::MAX;

struct Named {
    socket: PathBuf,
    name: CString,
    /// Its own, since the server would average them.
    channels: ChannelMap,
}

pub(in crate::device::backend) fn sources(addresses: &Addresses) -> Result<Inputs, Problem> {
    let (mut server, socket) = Server::find(addresses)?;
    let about = server.ask_raw(&Command::GetServerInfo)?;
    let sources = server.ask_raw(&Command::GetSourceInfoList)?;
    let [_, default] = reply::defaults(&about);
    let real = reply::entries(&sources).into_iter().filter(|source| !source.is_monitor);
    let inputs = real.map(|source| {
        let channels = source.channels.unwrap_or_else(ChannelMap::mono);
        let named = Named { socket: socket.clone(), name: source.name.into(), channels };
        (describe(&source, default), Box::new(named) as Box<dyn Source>)
    });
    Ok(inputs.filter(|(device, _)| device.id != DUMMY).collect())
}

impl Source for Named {
    fn record(&self, deliver: Deliver<'_>) -> Result<(), String> {
        self.stream(deliver).map_err(|problem| cpal::Error::from(problem).to_string())
    }
}

impl Named {
    fn stream(&self, deliver: Deliver<'_>) -> Result<(), Problem> {
        let mut server = Server::connect(&self.socket)?;
        server.ask_raw(&self.request())?;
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

    fn request(&self) -> Command {
        let channels = self.channels.num_channels();
        let mut props = protocol::Props::new();
        props.set(Prop::MediaName, c"Listening");
        Command::CreateRecordStream(protocol::RecordStreamParams {
            source_name: Some(self.name.clone()),
            sample_spec: protocol::SampleSpec {
                format: protocol::SampleFormat::Float32Le,
                channels,
                sample_rate: RATE,
            },
            channel_map: self.channels,
            buffer_attr: BufferAttr {
                fragment_size: FRAGMENT * u32::from(channels),
                ..BufferAttr::default()
            },
            flags: StreamFlags { no_move: true, adjust_latency: true, ..StreamFlags::default() },
            props,
            ..Default::default()
        })
    }
}
