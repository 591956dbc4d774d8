//! Plays on a PulseAudio server directly.
//!
//! cpal's stream clears a megabyte for each read from its socket, and wakes a second thread for
//! each period. That costs as much as all else that it takes to play music.

use std::net::Shutdown;
use std::os::unix::net::UnixStream;

use audio_thread_priority::promote_current_thread_to_real_time;
use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, Command, Prop};

use super::player::{CHANNELS, FRAME_BYTES, Player};
use super::{Problem, PulseDevice, Server, float_samples, property, reply};
use crate::device::backend::stream::{OnError, Sink, Started};
use crate::mixer::Mixer;

impl Sink for PulseDevice {
    fn rate(&self) -> Result<u32, cpal::Error> {
        Ok(self.rate)
    }

    fn start(&self, rate: u32, period: u32, mixer: Mixer, mut on_error: OnError) -> Started {
        let mut server = Server::connect(&self.socket)?;
        let created = server.ask_raw(&self.playback_request(rate, period))?;
        let created = reply::fields(&created);
        let [Some(channel), Some(first_bytes)] = [0, 2].map(|at| created.get(at)?.number()) else {
            return Err(Problem::Unusable("made no stream".into()).into());
        };
        let socket = server.socket.get_ref().try_clone().map_err(Problem::from)?;
        // A server that has frozen is found out by the mixer's clock.
        socket.set_read_timeout(None).map_err(Problem::from)?;
        let player = Player::new(server, channel, rate, mixer);
        let playing = move || {
            if let Err(why) = promote_current_thread_to_real_time(period, rate) {
                tracing::debug!("the mixer runs at ordinary priority: {why}");
            }
            let Err(problem) = player.play(first_bytes);
            on_error(problem.into());
        };
        std::thread::Builder::new()
            .name("vox-mixer".into())
            .spawn(playing)
            .map_err(Problem::from)?;
        Ok(Box::new(PulseSocket(socket)))
    }
}

impl PulseDevice {
    /// Two periods in all, the server's own delay included.
    ///
    /// PulseAudio runs the card at half of what is left of that after two requests. With nothing
    /// left, it would run it at its least delay, for every program.
    fn playback_request(&self, rate: u32, period: u32) -> Command {
        let request = (period / 2).saturating_mul(FRAME_BYTES as u32);
        Command::CreatePlaybackStream(protocol::PlaybackStreamParams {
            sink_name: Some(self.name.clone()),
            sample_spec: float_samples(CHANNELS as u8, rate),
            channel_map: protocol::ChannelMap::stereo(),
            buffer_attr: BufferAttr {
                target_length: request.saturating_mul(4),
                minimum_request_length: request,
                ..BufferAttr::default()
            },
            flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
            props: property(Prop::MediaName, c"Playing"),
            ..Default::default()
        })
    }
}

/// Dropping it ends the stream and its thread.
struct PulseSocket(UnixStream);

impl Drop for PulseSocket {
    fn drop(&mut self) {
        self.0.shutdown(Shutdown::Both).ok();
    }
}
