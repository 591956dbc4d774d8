//! Local sockets, which here are named pipes that only the user can open.
//!
//! A pipe has no path. So the file at a socket's path holds its pipe's name, which is new each time.

mod bridge;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read};
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeServer, ServerOptions};
use windows_sys::Win32::Foundation::{ERROR_PIPE_BUSY, ERROR_SEM_TIMEOUT};
use windows_sys::Win32::System::Pipes::{GetNamedPipeServerProcessId, WaitNamedPipeW};

pub use self::bridge::Bridge;
use super::{access, checked, has_code, wide};
use crate::Replacement;

const PREFIX: &str = r"\\.\pipe\vox-";
const LONGEST_NAME: u64 = 64;
/// Each client takes an instance of the pipe, and this many are kept ready.
const BACKLOG: usize = 8;
const BUSY_TIMEOUT: Duration = Duration::from_secs(2);

type Instance = Pin<Box<dyn Future<Output = io::Result<NamedPipeServer>> + Send>>;

pub struct Listener {
    name: String,
    waiting: Mutex<Vec<Instance>>,
}

impl Listener {
    pub fn bind(socket: impl AsRef<Path>) -> io::Result<Self> {
        // The standard library takes these keys from the system's generator.
        let name = format!("{PREFIX}{:016x}", RandomState::new().hash_one(()));
        let waiting = (0..BACKLOG).map(|at| instance(&name, at == 0)).collect::<Result<_, _>>()?;
        Replacement::default().write(socket.as_ref(), name.as_bytes())?;
        Ok(Self { name, waiting: Mutex::new(waiting) })
    }

    pub fn poll_accept(&self, context: &mut Context) -> Poll<io::Result<(Stream, ())>> {
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        if waiting.is_empty() {
            waiting.push(instance(&self.name, false)?);
        }
        for at in 0..waiting.len() {
            if let Poll::Ready(connected) = waiting[at].as_mut().poll(context) {
                drop(waiting.remove(at));
                let missing = waiting.len()..BACKLOG;
                waiting.extend(missing.flat_map(|_| instance(&self.name, false)));
                return Poll::Ready(Ok((Stream { pipe: Box::new(connected?), server: None }, ())));
            }
        }
        Poll::Pending
    }

    pub async fn accept(&self) -> io::Result<(Stream, ())> {
        std::future::poll_fn(|context| self.poll_accept(context)).await
    }
}

fn instance(name: &str, is_first: bool) -> io::Result<Instance> {
    let mut options = ServerOptions::new();
    options.first_pipe_instance(is_first).reject_remote_clients(true);
    // SAFETY: the attributes are whole, and outlive the call.
    let pipe = access::for_user_alone(|attributes| unsafe {
        options.create_with_security_attributes_raw(name, std::ptr::from_mut(attributes).cast())
    })?;
    Ok(Box::pin(async move { pipe.connect().await.and(Ok(pipe)) }))
}

trait Pipe: AsyncRead + AsyncWrite + Send + Sync + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Pipe for T {}

pub struct Stream {
    pipe: Box<dyn Pipe>,
    server: Option<u32>,
}

impl Stream {
    /// A listener that takes no more for now gives `WouldBlock`.
    pub async fn connect(socket: impl AsRef<Path>) -> io::Result<Self> {
        let (name, start) = (pipe_name(socket.as_ref())?, Instant::now());
        let pipe = loop {
            match ClientOptions::new().open(&name) {
                Err(error) if !has_code(&error, ERROR_PIPE_BUSY) => return Err(error),
                Err(_) if start.elapsed() > BUSY_TIMEOUT => {
                    return Err(ErrorKind::WouldBlock.into());
                }
                Err(_) => tokio::time::sleep(Duration::from_millis(1)).await,
                Ok(pipe) => break pipe,
            }
        };
        // Another user can take the name that a dead daemon had, and would be sent our token.
        if !access::is_users_pipe(&pipe)? {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the pipe is another user's"));
        }
        let mut server = 0;
        // SAFETY: the handle is open.
        let found =
            checked(unsafe { GetNamedPipeServerProcessId(pipe.as_raw_handle(), &mut server) });
        Ok(Self { pipe: Box::new(pipe), server: found.ok().map(|()| server) })
    }
}

impl AsyncRead for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.pipe).poll_read(context, buffer)
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.pipe).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.pipe).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.pipe).poll_shutdown(context)
    }
}

fn pipe_name(socket: &Path) -> io::Result<String> {
    let name = io::read_to_string(std::fs::File::open(socket)?.take(LONGEST_NAME))?;
    let is_ours = |rest: &str| rest.bytes().all(|it| it.is_ascii_hexdigit());
    match name.strip_prefix(PREFIX).is_some_and(is_ours) {
        true => Ok(name),
        false => Err(ErrorKind::ConnectionRefused.into()),
    }
}

/// Here any path will do.
pub fn short_path(socket: &Path) -> PathBuf {
    socket.into()
}

/// Whether anything takes connections there. It blocks.
pub fn is_listening(socket: &Path) -> bool {
    // SAFETY: the name ends in a 0.
    let is_free = |name| checked(unsafe { WaitNamedPipeW(wide(name).as_ptr(), 1) });
    pipe_name(socket).and_then(is_free).err().is_none_or(|it| has_code(&it, ERROR_SEM_TIMEOUT))
}

/// The process that listens at the other end.
pub fn peer_process(stream: &Stream) -> Option<u32> {
    stream.server
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn more_clients_than_the_backlog_are_served_and_a_stale_name_leads_nowhere() {
        let scratch = tempfile::tempdir().unwrap();
        let socket = scratch.path().join("a.sock");
        let (listener, mut held) = (Listener::bind(&socket).unwrap(), Vec::new());
        assert!(is_listening(&socket));
        for number in 0..3 * BACKLOG as u8 {
            let mut client = Stream::connect(&socket).await.unwrap();
            assert_eq!(peer_process(&client), Some(std::process::id()));
            client.write_u8(number).await.unwrap();
            let (mut served, ()) = listener.accept().await.unwrap();
            assert_eq!(served.read_u8().await.unwrap(), number);
            held.push((client, served));
        }
        let gone = scratch.path().join("gone.sock");
        std::fs::write(&gone, format!("{PREFIX}0")).unwrap();
        assert!(!is_listening(&gone) && Stream::connect(&gone).await.is_err());
    }

    #[tokio::test]
    async fn only_the_user_may_open_a_pipe() {
        let scratch = tempfile::tempdir().unwrap();
        let listener = Listener::bind(scratch.path().join("a.sock")).unwrap();
        let pipe = ClientOptions::new().open(&listener.name).unwrap();
        assert_eq!(access::admitted(&pipe).unwrap(), [access::user().unwrap()]);
    }
}
