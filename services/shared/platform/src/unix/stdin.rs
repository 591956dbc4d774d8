//! Reading a pipe that may never close, past the standard library's buffer.

use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::FileType;

/// Whether stdin has bytes, or has ended, within `time_limit`.
pub fn wait(time_limit: Duration) -> io::Result<bool> {
    let (stdin, longest) = (io::stdin(), Timespec::try_from(time_limit).map_err(io::Error::other)?);
    let mut readable = [PollFd::new(&stdin, PollFlags::IN)];
    Ok(rustix::io::retry_on_intr(|| poll(&mut readable, Some(&longest)))? > 0)
}

pub fn read(pipe: impl AsFd, buffer: &mut [u8]) -> io::Result<usize> {
    Ok(rustix::io::read(pipe, buffer)?)
}

/// How many bytes have come and are yet to be read.
pub fn waiting_bytes(pipe: impl AsFd) -> usize {
    rustix::io::ioctl_fionread(pipe).unwrap_or(0) as usize
}

pub fn is_socket() -> bool {
    rustix::fs::fstat(io::stdin()).is_ok_and(|it| FileType::from_raw_mode(it.st_mode).is_socket())
}
