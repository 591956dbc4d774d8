//! Asks a PulseAudio server what cpal does not tell: whether it answers, and what its devices are.

mod sources;

use std::ffi::CStr;
use std::fs::{DirBuilder, File};
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use pulseaudio::protocol::{self, Command, CommandReply, Prop, ProtocolError};
use vox_proto::playback::v1::Device;

pub(super) use self::sources::sources;

const ANSWER_WITHIN: Duration = Duration::from_millis(1500);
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

pub(super) fn sinks() -> Result<Vec<Device>, Problem> {
    let mut server = Server::connect()?;
    let about: protocol::ServerInfo = server.ask(&Command::GetServerInfo)?;
    let sinks: protocol::SinkInfoList = server.ask(&Command::GetSinkInfoList)?;
    let default = about.default_sink_name.as_deref();
    let devices = (sinks.iter())
        .map(|sink| describe(&sink.name, sink.description.as_deref(), &sink.props, default));
    let real: Vec<Device> = devices.filter(|device| device.id != DUMMY).collect();
    if real.is_empty() {
        return Err(Problem::Unusable("has no real output".into()));
    }
    Ok(real)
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
        host: cpal::HostId::PulseAudio.name().into(),
        is_default: default == Some(name),
        bluetooth: name.to_bytes().starts_with(b"bluez_")
            || props.get(Prop::DeviceBus).is_some_and(|bus| bus.starts_with(b"bluetooth")),
    }
}

/// A server hangs up on a client with no cookie, even if any would do. libpulse makes one too.
fn make_cookie() -> io::Result<()> {
    let folder = std::env::home_dir().ok_or(ErrorKind::NotFound)?.join(".config/pulse");
    let mut cookie = [0; 256];
    File::open("/dev/urandom")?.read_exact(&mut cookie)?;
    DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    match File::options().write(true).create_new(true).mode(0o600).open(folder.join("cookie")) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        file => file?.write_all(&cookie),
    }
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
        if pulseaudio::cookie_path_from_env().is_none() {
            make_cookie().map_err(|error| {
                Problem::Unusable(format!(
                    "needs ~/.config/pulse/cookie, which cannot be made ({error})"
                ))
            })?;
        }
        Ok(Self::greet(socket)?)
    }

    fn greet(socket: UnixStream) -> Result<Self, ProtocolError> {
        socket.set_read_timeout(Some(ANSWER_WITHIN))?;
        let mut server =
            Self { socket: BufReader::new(socket), version: protocol::MAX_VERSION, asked: 0 };
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        let welcome: protocol::AuthReply = server.ask(&Command::Auth(protocol::AuthParams {
            version: server.version,
            supports_shm: false,
            supports_memfd: false,
            cookie: cookie.unwrap_or_default(),
        }))?;
        server.version = server.version.min(welcome.version);
        let mut client = protocol::Props::new();
        client.set(Prop::ApplicationName, c"vox");
        let _: protocol::SetClientNameReply = server.ask(&Command::SetClientName(client))?;
        Ok(server)
    }

    fn ask<R: CommandReply>(&mut self, command: &Command) -> Result<R, ProtocolError> {
        protocol::write_command_message(self.socket.get_mut(), self.asked, command, self.version)?;
        self.asked += 1;
        protocol::read_reply_message(&mut self.socket, self.version).map(|(_, reply)| reply)
    }
}
