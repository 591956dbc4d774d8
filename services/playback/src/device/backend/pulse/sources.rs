//! Records from a PulseAudio server directly.
//!
//! cpal's stream drops samples whenever it is a period late, and lets the server move it from a
//! microphone that is unplugged to any other source, even the monitor of a speaker.

use std::ffi::CString;

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, Command, Prop};

use super::{DUMMY, Problem, Server, describe, taken_away};
use crate::device::INPUT_PATIENCE;
use crate::device::backend::inputs::{Inputs, Source};
use crate::device::input::Deliver;
use crate::echo::RATE;

/// 20 ms, in bytes.
const FRAGMENT: u32 = RATE / 50 * size_of::<f32>() as u32;
/// The channel of messages that are not audio.
const COMMANDS: u32 = u32::MAX;

struct Named(CString);

pub(in crate::device::backend) fn sources() -> Result<Inputs, Problem> {
    let mut server = Server::connect()?;
    let about: protocol::ServerInfo = server.ask(&Command::GetServerInfo)?;
    let sources: protocol::SourceInfoList = server.ask(&Command::GetSourceInfoList)?;
    let real = sources.into_iter().filter(|source| source.monitor_of_sink_index.is_none());
    let inputs = real.map(|source| {
        let default = about.default_source_name.as_deref();
        let device = describe(&source.name, source.description.as_deref(), &source.props, default);
        (device, Box::new(Named(source.name)) as Box<dyn Source>)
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
        let mut server = Server::connect()?;
        let _: protocol::CreateRecordStreamReply = server.ask(&self.request())?;
        server.socket.get_ref().set_read_timeout(Some(INPUT_PATIENCE))?;
        let mut message = Vec::new();
        loop {
            if server.receive(&mut message)? != COMMANDS {
                let (samples, _) = message.as_chunks();
                let samples: Vec<f32> = samples.iter().copied().map(f32::from_le_bytes).collect();
                if deliver(&samples).is_break() {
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
        let mut props = protocol::Props::new();
        props.set(Prop::MediaName, c"Listening");
        Command::CreateRecordStream(protocol::RecordStreamParams {
            source_name: Some(self.0.clone()),
            sample_spec: protocol::SampleSpec {
                format: protocol::SampleFormat::Float32Le,
                channels: 1,
                sample_rate: RATE,
            },
            channel_map: protocol::ChannelMap::mono(),
            buffer_attr: BufferAttr { fragment_size: FRAGMENT, ..BufferAttr::default() },
            flags: StreamFlags { no_move: true, adjust_latency: true, ..StreamFlags::default() },
            props,
            ..Default::default()
        })
    }
}
