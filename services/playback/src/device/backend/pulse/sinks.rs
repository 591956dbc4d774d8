//! Plays on a PulseAudio server directly.
//!
//! cpal's stream clears a megabyte for each read from its socket, and wakes a second thread for
//! each period. That costs as much as all else that it takes to play music.

use std::any::Any;
use std::ffi::CString;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::rc::Rc;

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, Command, Prop};

use super::player::{CHANNELS, FRAME_BYTES, Player};
use super::{DUMMY, Problem, Server, describe};
use crate::device::backend::stream::{OnError, Outputs, Sink};
use crate::mixer::Mixer;

struct Named {
    name: CString,
    rate: u32,
}

pub(in crate::device::backend) fn sinks() -> Result<Outputs, Problem> {
    let mut server = Server::connect()?;
    let about: protocol::ServerInfo = server.ask(&Command::GetServerInfo)?;
    let sinks: protocol::SinkInfoList = server.ask(&Command::GetSinkInfoList)?;
    let outputs = sinks.into_iter().map(|sink| {
        let default = about.default_sink_name.as_deref();
        let device = describe(&sink.name, sink.description.as_deref(), &sink.props, default);
        let named = Named { name: sink.name, rate: sink.sample_spec.sample_rate };
        (device, Rc::new(named) as Rc<dyn Sink>)
    });
    let real: Outputs = outputs.filter(|(device, _)| device.id != DUMMY).collect();
    if real.is_empty() {
        return Err(Problem::Unusable("has no real output".into()));
    }
    Ok(real)
}

impl Sink for Named {
    fn rate(&self) -> Result<u32, cpal::Error> {
        Ok(self.rate)
    }

    fn start(
        &self,
        rate: u32,
        period: u32,
        mixer: Mixer,
        mut on_error: OnError,
    ) -> Result<Box<dyn Any>, cpal::Error> {
        let mut server = Server::connect()?;
        let created: protocol::CreatePlaybackStreamReply =
            server.ask(&self.request(rate, period)).map_err(Problem::from)?;
        let socket = server.socket.get_ref().try_clone().map_err(Problem::from)?;
        // A server that has frozen is found out by the mixer's clock.
        socket.set_read_timeout(None).map_err(Problem::from)?;
        let player = Player::new(server, created.channel, rate, mixer);
        let playing = move || {
            let Err(problem) = player.play(created.requested_bytes);
            on_error(problem.into());
        };
        std::thread::Builder::new()
            .name("vox-mixer".into())
            .spawn(playing)
            .map_err(Problem::from)?;
        Ok(Box::new(Line(socket)))
    }
}

impl Named {
    /// Two periods in all, the server's own delay included.
    fn request(&self, rate: u32, period: u32) -> Command {
        let period = period.saturating_mul(FRAME_BYTES as u32);
        let mut props = protocol::Props::new();
        props.set(Prop::MediaName, c"Playing");
        Command::CreatePlaybackStream(protocol::PlaybackStreamParams {
            sink_name: Some(self.name.clone()),
            sample_spec: protocol::SampleSpec {
                format: protocol::SampleFormat::Float32Le,
                channels: CHANNELS as u8,
                sample_rate: rate,
            },
            channel_map: protocol::ChannelMap::stereo(),
            buffer_attr: BufferAttr {
                max_length: period.saturating_mul(2),
                target_length: period.saturating_mul(2),
                minimum_request_length: period,
                ..BufferAttr::default()
            },
            flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
            props,
            ..Default::default()
        })
    }
}

/// Dropping it ends the stream and its thread.
struct Line(UnixStream);

impl Drop for Line {
    fn drop(&mut self) {
        self.0.shutdown(Shutdown::Both).ok();
    }
}
