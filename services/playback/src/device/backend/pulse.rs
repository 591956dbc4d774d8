//! Talks to a PulseAudio server, or to PipeWire in its place.

mod player;
pub(super) mod recorders;
mod reply;
mod sinks;
mod sources;

use std::ffi::{CStr, CString};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use pulseaudio::protocol::{self, ChannelMap, Command, CommandReply, Prop, ProtocolError};
use vox_proto::playback::Device;
pub(super) use vox_runtime::sound_server::Addresses;

use self::reply::Entry;
use super::inputs::Inputs;
use super::stream::Outputs;

const ANSWER_WITHIN: Duration = Duration::from_millis(1500);
const COOKIE_BYTES: usize = 256;
/// The sink or source that a server makes up when it has no real one.
const DUMMY: &str = "auto_null";

/// Each holds words that follow "PulseAudio".
pub(crate) enum Problem {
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

/// A sink or a source.
struct PulseDevice {
    socket: PathBuf,
    name: CString,
    rate: u32,
    /// A source is recorded with its own, since the server would average them.
    channels: ChannelMap,
}

/// With the socket of their server.
pub(super) fn sinks(addresses: &Addresses) -> Result<(Outputs, PathBuf), Problem> {
    let (mut server, socket) = Server::find(addresses)?;
    let about = server.ask_raw(&Command::GetServerInfo)?;
    let sinks = server.ask_raw(&Command::GetSinkInfoList)?;
    let [default, _] = reply::defaults(&about);
    let real = reply::entries(&sinks).into_iter().filter_map(|it| describe(it, default, &socket));
    let outputs: Outputs = real.map(|(device, sink)| (device, Rc::new(sink) as _)).collect();
    if outputs.is_empty() {
        return Err(Problem::Unusable("has no real output".into()));
    }
    Ok((outputs, socket))
}

pub(super) fn sources(addresses: &Addresses) -> Result<Inputs, Problem> {
    let (mut server, socket) = Server::find(addresses)?;
    let about = server.ask_raw(&Command::GetServerInfo)?;
    let sources = server.ask_raw(&Command::GetSourceInfoList)?;
    let [_, default] = reply::defaults(&about);
    let microphones = reply::entries(&sources).into_iter().filter(|source| !source.is_monitor);
    let real = microphones.filter_map(|source| describe(source, default, &socket));
    Ok(real.map(|(device, source)| (device, Box::new(source) as _)).collect())
}

/// `None` for [`DUMMY`].
fn describe(entry: Entry, default: Option<&CStr>, socket: &Path) -> Option<(Device, PulseDevice)> {
    let Entry { name, rate, .. } = entry;
    let text = |text: &CStr| text.to_string_lossy().into_owned();
    let device = Device {
        id: text(name),
        name: text(entry.description.unwrap_or(name)),
        host: "PulseAudio".into(),
        is_default: default == Some(name),
        bluetooth: entry.is_bluetooth,
    };
    let channels = entry.channels.unwrap_or_else(ChannelMap::mono);
    let handle = PulseDevice { socket: socket.into(), name: name.into(), rate, channels };
    (device.id != DUMMY).then_some((device, handle))
}

fn float_samples(channels: u8, sample_rate: u32) -> protocol::SampleSpec {
    protocol::SampleSpec { format: protocol::SampleFormat::Float32Le, channels, sample_rate }
}

fn property(name: Prop, value: &CStr) -> protocol::Props {
    let mut props = protocol::Props::new();
    props.set(name, value);
    props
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
    /// The first that takes a connection, with its socket.
    fn find(addresses: &Addresses) -> Result<(Self, PathBuf), Problem> {
        let mut tried = Vec::new();
        for path in &addresses.sockets {
            match UnixStream::connect(path) {
                Ok(socket) => return Ok((Self::authenticate(socket)?, path.clone())),
                Err(error) => tried.push(format!("{}: {}", path.display(), error.kind())),
            }
        }
        Err(Problem::Absent(format!("cannot be reached ({})", tried.join("; "))))
    }

    fn connect(socket: &Path) -> Result<Self, Problem> {
        Ok(Self::authenticate(UnixStream::connect(socket)?)?)
    }

    fn authenticate(socket: UnixStream) -> Result<Self, ProtocolError> {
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
        let client = property(Prop::ApplicationName, c"vox");
        let _: protocol::SetClientNameReply = server.ask(&Command::SetClientName(client))?;
        Ok(server)
    }

    fn ask<R: CommandReply>(&mut self, command: &Command) -> Result<R, ProtocolError> {
        self.send(command)?;
        protocol::read_reply_message(&mut self.socket, self.version).map(|(_, reply)| reply)
    }

    /// The reply as it came, for one that describes a device.
    fn ask_raw(&mut self, command: &Command) -> Result<Vec<u8>, Problem> {
        let mut message = Vec::new();
        self.send(command)?;
        self.receive(&mut message)?;
        let mut rest = message.as_slice();
        match Command::read_tag_prefixed(&mut rest, self.version)? {
            (_, Command::Reply) => Ok(rest.into()),
            (_, Command::Error(error)) => Err(ProtocolError::ServerError(error).into()),
            (_, other) => Err(ProtocolError::UnexpectedCommand(other.tag()).into()),
        }
    }

    fn send(&mut self, command: &Command) -> Result<(), ProtocolError> {
        let mut question = Vec::new();
        self.encode(command, &mut question)?;
        Ok(self.socket.get_mut().write_all(&question)?)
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
