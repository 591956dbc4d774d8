//! Processes: starting them apart from this one, finding them, and ending them.

use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::Command;

pub use rustix::process::Signal;
use rustix::process::{self as system, Pid, Resource, Rlimit};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::signal::unix::{SignalKind, signal as catch};

pub const SHELL: &str = "/bin/sh";

pub struct Process {
    pub id: u32,
    pub name: String,
    pub parent: u32,
    pub group: u32,
}

const MOST_ANCESTORS: usize = 64;

// rustix's own panics on the group 0, which the kernel's threads have.
// SAFETY: it takes any number, and touches no memory.
#[allow(unsafe_code)]
unsafe extern "C" {
    safe fn getpgid(pid: i32) -> i32;
}

/// Every process that can be seen. It blocks.
pub fn running() -> Vec<Process> {
    let Ok(mut all) = System::new() else { return Vec::new() };
    let kind = ProcessRefreshKind::nothing().without_tasks();
    all.refresh_processes_specifics(ProcessesToUpdate::All, true, kind);
    let describe = |it: &sysinfo::Process| {
        let (id, parent) = (it.pid().as_u32(), it.parent()?.as_u32());
        let group = getpgid(id.try_into().ok()?).try_into().ok()?;
        Some(Process { id, name: it.name().to_string_lossy().into(), parent, group })
    };
    all.processes().values().filter_map(describe).collect()
}

/// The processes above this one, the nearest first.
pub fn ancestors_of(id: u32) -> Vec<u32> {
    let Ok(mut all) = System::new() else { return Vec::new() };
    let parent_of = |id: &u32| {
        let (id, kind) =
            (sysinfo::Pid::from_u32(*id), ProcessRefreshKind::nothing().without_tasks());
        all.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, kind);
        Some(all.process(id)?.parent()?.as_u32()).filter(|parent| *parent > 1)
    };
    std::iter::successors(Some(id), parent_of).skip(1).take(MOST_ANCESTORS).collect()
}

/// `None` once the process that started this one has ended.
pub fn parent() -> Option<u32> {
    Some(std::os::unix::process::parent_id()).filter(|id| *id > 1)
}

/// Another user's process does not count.
pub fn is_alive(id: u32) -> bool {
    pid(id).is_some_and(|id| system::test_kill_process(id).is_ok())
}

/// Whether it has ended and its parent has yet to notice, as tmux can fail to. It is slower than [`is_alive`].
pub fn is_zombie(id: u32) -> bool {
    let (Ok(mut all), id) = (System::new(), sysinfo::Pid::from_u32(id)) else { return false };
    let kind = ProcessRefreshKind::nothing().without_tasks();
    all.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, kind);
    all.process(id).is_some_and(|it| it.status() == sysinfo::ProcessStatus::Zombie)
}

/// The process may have ended already.
pub fn signal(id: u32, signal: Signal) {
    let _ = pid(id).map(|id| system::kill_process(id, signal));
}

/// Returns whether the group has any process. With no signal, it only looks.
pub fn signal_group(group: u32, signal: Option<Signal>) -> bool {
    // Group 1 would mean every process.
    pid(group).filter(|_| group > 1).is_some_and(|group| match signal {
        Some(signal) => system::kill_process_group(group, signal).is_ok(),
        None => system::test_kill_process_group(group).is_ok(),
    })
}

fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(id.try_into().ok()?)
}

/// Runs it in the group of `leader` or, with none, in one of its own, where Ctrl-C does not reach.
pub fn in_group(command: &mut Command, leader: Option<u32>) -> &mut Command {
    command.process_group(leader.unwrap_or(0).cast_signed())
}

/// Turns this process into `command`, and so returns only a failure.
pub fn replace_with(command: &mut Command) -> io::Error {
    command.exec()
}

/// From now on, children get none of the pipes that this process was given.
pub fn keep_pipes_from_children() {
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
}

/// After this, closing the terminal does not end this process.
pub fn leave_terminal() {
    let _ = system::setsid();
}

/// Ready once this process is told to end, or its terminal is closed if `heeds_terminal`.
pub fn told_to_end(heeds_terminal: bool) -> io::Result<impl Future<Output = ()>> {
    let (mut end, mut interrupt) =
        (catch(SignalKind::terminate())?, catch(SignalKind::interrupt())?);
    // Under `nohup` there is no terminal, and a hang-up has to stay ignored.
    let has_terminal = heeds_terminal && io::stderr().is_terminal();
    let mut hang_up = has_terminal.then(|| catch(SignalKind::hangup())).transpose()?;
    Ok(async move {
        tokio::select! {
            _ = end.recv() => {}
            _ = interrupt.recv() => {}
            Some(()) = async { hang_up.as_mut()?.recv().await } => {}
        }
    })
}

/// Raises the limit on open files to `wanted`, as far as is allowed.
pub fn allow_open_files(wanted: u64) {
    let Rlimit { current, maximum } = system::getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < wanted) {
        let current = Some(maximum.map_or(wanted, |most| most.min(wanted)));
        let _ = system::setrlimit(Resource::Nofile, Rlimit { current, maximum });
    }
}

pub fn user_id() -> u32 {
    system::getuid().as_raw()
}

pub fn machine_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into()
}
