//! Windows.

#![expect(unsafe_code, reason = "the standard library has none of these calls to Windows")]

mod access;
pub mod foreground;
pub mod fs;
pub mod hotkeys;
pub mod memory;
pub mod process;
pub mod socket;
pub mod stdin;
pub mod typing;
pub mod window {
    /// Only tmux's terminals are raised, and there is no tmux here.
    pub fn raise(_processes: &[u32]) -> Option<()> {
        None
    }
}

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{FromRawHandle, OwnedHandle, RawHandle};

/// Text as Windows takes it.
fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// For a call that returns 0 when it fails.
fn checked(returned: i32) -> io::Result<()> {
    if returned == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
///
/// `handle` has just been returned by a call that opens one, and is null if that failed.
unsafe fn owned(handle: RawHandle) -> io::Result<OwnedHandle> {
    checked((!handle.is_null()).into())?;
    // SAFETY: it is open, and nothing else owns it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn has_code(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code.cast_signed())
}
