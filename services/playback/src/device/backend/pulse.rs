//! Talks to a PulseAudio server, or to PipeWire in its place.

mod player;
mod sinks;
mod sources;

use std::ffi::CStr;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use pulseaudio::protocol::{self, Command, CommandReply, Prop, ProtocolError};
use vox_proto::playback::v1::Device;

pub(super) use self::sinks::sinks;
pub(super) use self::sources::sources;

const ANSWER_WITHIN: Duration = Duration::from_millis(1500);
const COOKIE_BYTES: usize = 256;
/// The sink or source that a server makes up when it has no real one.
const DUMMY: &str = "auto_null";

/// Each holds words that follow "PulseAudio".
pub(super) enum Problem {
    Absent(String),
    Unusable(String),
}

impl From<ProtocolError> for Problem {
    fn from(error: ProtocolError) -> Self {
        Self::Unusable(match error {
            ProtocolError::Io(it) if it.kind() == ErrorKind::WouldBlock => "does not answer".into(),
            ProtocolError::Io(it) if it.kind() == ErrorKind::UnexpectedEof => "hung up".into(),
            error => format!("failed ({error})"),
        })
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        ProtocolError::Io(error).into()
    }
}

impl From<Problem> for cpal::Error {
    fn from((Problem::Absent(why) | Problem::Unusable(why)): Problem) -> Self {
        Self::with_message(cpal::ErrorKind::BackendError, format!("PulseAudio {why}"))
    }
}

fn taken_away() -> Problem {
    Problem::Unusable("has taken it away".into())
}

fn describe(
    name: &CStr,
    description: Option<&CStr>,
    props: &protocol::Props,
    default: Option<&CStr>,
) -> Device {
    let text = |text: &CStr| text.to_string_lossy().into_owned();
    Device {
        id: text(name),
        name: text(description.unwrap_or(name)),
        host: "PulseAudio".into(),
        is_default: default == Some(name),
        bluetooth: name.to_bytes().starts_with(b"bluez_")
            || props.get(Prop::DeviceBus).is_some_and(|bus| bus.starts_with(b"bluetooth")),
    }
}

/// A server lets its own user in with any cookie, but hangs up on one of the wrong length.
fn cookie() -> Vec<u8> {
    let kept = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
    let mut cookie = kept.unwrap_or_default();
    cookie.resize(COOKIE_BYTES, 0);
    cookie
}

struct Server {
    socket: BufReader<UnixStream>,
    version: u16,
    asked: u32,
}

impl Server {
    fn connect() -> Result<Self, Problem> {
        let path = pulseaudio::socket_path_from_env()
            .ok_or_else(|| Problem::Absent("is not running (it has no socket)".into()))?;
        let socket = UnixStream::connect(path)
            .map_err(|error| Problem::Absent(format!("is not running ({error})")))?;
        Ok(Self::greet(socket)?)
    }

    fn greet(socket: UnixStream) -> Result<Self, ProtocolError> {
        socket.set_read_timeout(Some(ANSWER_WITHIN))?;
        let mut server =
            Self { socket: BufReader::new(socket), version: protocol::MAX_VERSION, asked: 0 };
        let welcome: protocol::AuthReply = server.ask(&Command::Auth(protocol::AuthParams {
            version: server.version,
            supports_shm: false,
            supports_memfd: false,
            cookie: cookie(),
        }))?;
        server.version = server.version.min(welcome.version);
        let mut client = protocol::Props::new();
        client.set(Prop::ApplicationName, c"vox");
        let _: protocol::SetClientNameReply = server.ask(&Command::SetClientName(client))?;
        Ok(server)
    }

    fn ask<R: CommandReply>(&mut self, command: &Command) -> Result<R, ProtocolError> {
        let mut question = Vec::new();
        self.encode(command, &mut question)?;
        self.socket.get_mut().write_all(&question)?;
        protocol::read_reply_message(&mut self.socket, self.version).map(|(_, reply)| reply)
    }

    fn encode(&mut self, command: &Command, into: &mut Vec<u8>) -> Result<(), ProtocolError> {
        protocol::write_command_message(into, self.asked, command, self.version)?;
        self.asked = self.asked.wrapping_add(1);
        Ok(())
    }

    /// Waits for the next message, and returns its channel.
    fn receive(&mut self, message: &mut Vec<u8>) -> Result<u32, Problem> {
        let protocol::Descriptor { channel, length, .. } =
            protocol::read_descriptor(&mut self.socket)?;
        message.clear();
        if (&mut self.socket).take(length.into()).read_to_end(message)? < length as usize {
            return Err(io::Error::from(ErrorKind::UnexpectedEof).into());
        }
        Ok(channel)
    }
}
