//! Reading a pipe that may never close, past the standard library's buffer.

use std::fs::File;
use std::io::{self, ErrorKind, IsTerminal, Read};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::ptr::null_mut;
use std::time::{Duration, Instant};

use windows_sys::Win32::System::Pipes::PeekNamedPipe;

use super::checked;

/// Windows cannot wait on such a pipe without reading it.
const BETWEEN_LOOKS: Duration = Duration::from_millis(1);

/// Whether stdin has bytes, or has ended, within `time_limit`.
pub fn wait(time_limit: Duration) -> io::Result<bool> {
    let start = Instant::now();
    while io::stdin().is_terminal() || matches!(peek(io::stdin()), Ok(0)) {
        if start.elapsed() >= time_limit {
            return Ok(false);
        }
        std::thread::sleep(BETWEEN_LOOKS);
    }
    Ok(true)
}

/// It does not wait on a pipe that is empty.
pub fn read(pipe: impl AsHandle, buffer: &mut [u8]) -> io::Result<usize> {
    match peek(&pipe) {
        Ok(0) => Err(ErrorKind::WouldBlock.into()),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(0),
        _ => File::from(pipe.as_handle().try_clone_to_owned()?).read(buffer),
    }
}

/// How many bytes have come and are yet to be read.
pub fn waiting_bytes(pipe: impl AsHandle) -> usize {
    peek(pipe).unwrap_or(0)
}

pub fn is_socket() -> bool {
    false
}

/// It fails once the pipe has ended, and for what is no pipe.
fn peek(pipe: impl AsHandle) -> io::Result<usize> {
    let (pipe, mut count) = (pipe.as_handle().as_raw_handle(), 0);
    // SAFETY: the handle is open, and only the count is asked for.
    checked(unsafe { PeekNamedPipe(pipe, null_mut(), 0, null_mut(), &mut count, null_mut()) })?;
    Ok(count as usize)
}
