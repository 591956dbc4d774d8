//! Processes that end when this one does, however it ends. Here they are a job.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};

use tokio::process::{Child, Command};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION as Limits,
    JobObjectExtendedLimitInformation as LIMITS, QueryInformationJobObject,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use crate::windows::{checked, owned};

const SIZE: u32 = size_of::<Limits>() as u32;

pub struct Group(OwnedHandle);

impl Group {
    /// Here the folder stays if this process is killed.
    pub fn clearing(_folder: &Path) -> io::Result<Self> {
        let mut limits = Limits::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        // SAFETY: the first returns a new handle or null, and `limits` is of the kind and size that are said.
        unsafe {
            let job = owned(CreateJobObjectW(null(), null()))?;
            let limits = (&raw const limits).cast();
            checked(SetInformationJobObject(job.as_raw_handle(), LIMITS, limits, SIZE))?;
            Ok(Self(job))
        }
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let child = command.creation_flags(CREATE_NO_WINDOW).kill_on_drop(true).spawn()?;
        if let Some(process) = child.raw_handle() {
            // SAFETY: both handles are open.
            checked(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process) })?;
        }
        Ok(child)
    }

    /// Ends them at once.
    pub async fn end(self) {}
}

/// Whether this process is in a job that a child may leave. Asking to leave any other fails.
pub(super) fn may_break_away() -> bool {
    let mut limits = Limits::default();
    // SAFETY: `limits` is of the kind and size that are said. No handle means this process's job.
    unsafe {
        QueryInformationJobObject(null_mut(), LIMITS, (&raw mut limits).cast(), SIZE, null_mut())
    };
    limits.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_BREAKAWAY_OK != 0
}

#[cfg(test)]
mod tests {
    use std::process::Stdio;
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn a_child_ends_with_its_group() {
        let group = Group::clearing(Path::new("")).unwrap();
        let mut waits = Command::new("cmd.exe");
        let mut child = group.spawn(waits.stdin(Stdio::piped()).stdout(Stdio::null())).unwrap();
        let (_input, id) = (child.stdin.take(), child.id().unwrap());
        assert!(crate::process::is_alive(id));
        assert_eq!(crate::process::ancestors_of(id)[0], std::process::id());
        group.end().await;
        tokio::time::timeout(Duration::from_secs(20), child.wait()).await.unwrap().unwrap();
        assert!(!crate::process::is_alive(id));
    }
}
