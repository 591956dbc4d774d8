//! One process, as sysinfo tells of it.

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

pub(super) fn parent_of(id: u32) -> Option<u32> {
    Some(about(id, Process::parent)??.as_u32())
}

pub(super) fn is_zombie(id: u32) -> bool {
    about(id, Process::status) == Some(ProcessStatus::Zombie)
}

fn about<T>(id: u32, read: fn(&Process) -> T) -> Option<T> {
    let (mut all, id) = (System::new().ok()?, Pid::from_u32(id));
    let kind = ProcessRefreshKind::nothing().without_tasks();
    all.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, kind);
    all.process(id).map(read)
}
