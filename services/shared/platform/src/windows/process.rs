//! Processes: starting them apart from this one, finding them, and ending them.

mod group;

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::ptr::{null, without_provenance_mut};
use std::sync::{LazyLock, Once};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_TIMEOUT};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CreateEventW,
    EVENT_MODIFY_STATE, GetCurrentProcess, GetProcessHandleCount, INFINITE, OpenEventW,
    OpenProcess, PROCESS_SYNCHRONIZE, PROCESS_TERMINATE, SetEvent, TerminateProcess,
    WaitForSingleObject,
};

pub use self::group::Group;
use super::{owned, wide};

/// What a Unix gives its main thread. Windows gives 1 MiB.
const STACK_BYTES: usize = 8 << 20;
const MOST_ANCESTORS: usize = 64;
/// Handles are multiples of 4, and the lowest that is free is used first.
const MOST_HANDLES: usize = 1 << 14;
/// These cannot turn into the program that they run, so they stand between a hook and its host.
const SHELLS: [&str; 5] = ["cmd.exe", "powershell.exe", "pwsh.exe", "bash.exe", "sh.exe"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Signal {
    is_forced: bool,
}

impl Signal {
    pub const TERM: Self = Self { is_forced: false };
    pub const KILL: Self = Self { is_forced: true };
}

pub struct Process {
    pub id: u32,
    pub name: String,
    pub parent: u32,
    /// Here each is in a group of its own.
    pub group: u32,
}

/// Runs the whole of a program.
pub fn run_main(main: fn() -> ExitCode) -> ExitCode {
    let thread = std::thread::Builder::new().name("main".into()).stack_size(STACK_BYTES);
    match thread.spawn(move || crate::manager::keep_if_asked().unwrap_or_else(main)) {
        Ok(running) => running.join().unwrap_or(ExitCode::FAILURE),
        Err(_) => main(),
    }
}

/// Every process that can be seen. It blocks.
pub fn running() -> Vec<Process> {
    let Ok(mut all) = System::new() else { return Vec::new() };
    all.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing());
    let describe = |it: &sysinfo::Process| {
        // A process keeps the id of a parent that has ended, which a later one may have by now.
        let parent = it.parent().and_then(|id| all.process(id));
        let parent = parent.filter(|parent| parent.start_time() <= it.start_time());
        let (id, parent) = (it.pid().as_u32(), parent.map_or(0, |it| it.pid().as_u32()));
        Process { id, name: it.name().to_string_lossy().into(), parent, group: id }
    };
    all.processes().values().map(describe).collect()
}

/// The processes above this one, the nearest first.
pub fn ancestors_of(id: u32) -> Vec<u32> {
    above(id, &running()).map(|it| it.id).collect()
}

fn above(id: u32, all: &[Process]) -> impl Iterator<Item = &Process> {
    let find = |id| all.iter().find(|it| it.id == id && id != 0);
    std::iter::successors(find(id), move |it| find(it.parent)).skip(1).take(MOST_ANCESTORS)
}

/// The nearest process above this one that is no shell, and `None` once that has ended.
pub fn parent() -> Option<u32> {
    // While the handle is held, its id passes to no other process.
    static PARENT: LazyLock<Option<(u32, OwnedHandle)>> = LazyLock::new(|| {
        let (all, is_shell) =
            (running(), |it: &Process| SHELLS.contains(&&*it.name.to_lowercase()));
        let id = above(std::process::id(), &all).find(|it| !is_shell(it))?.id;
        Some((id, open(id, PROCESS_SYNCHRONIZE).ok()?))
    });
    PARENT.as_ref().filter(|(_, handle)| is_running(handle)).map(|(id, _)| *id)
}

/// Another user's process does not count.
pub fn is_alive(id: u32) -> bool {
    open(id, PROCESS_SYNCHRONIZE).is_ok_and(|handle| is_running(&handle))
}

/// Here a process that has ended is never taken to be alive.
pub fn is_zombie(_id: u32) -> bool {
    false
}

fn open(id: u32, rights: u32) -> io::Result<OwnedHandle> {
    // SAFETY: it takes any number, and returns a new handle or null.
    unsafe { owned(OpenProcess(rights, 0, id)) }
}

fn is_running(process: &OwnedHandle) -> bool {
    // SAFETY: the handle is open.
    unsafe { WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_TIMEOUT }
}

/// Windows has no signals, so [`told_to_end`] waits on an event of this name.
fn end_event(id: u32) -> Vec<u16> {
    wide(format!(r"Local\vox-end-{id}"))
}

/// The process may have ended already. One that cannot be asked to end is made to.
pub fn signal(id: u32, signal: Signal) {
    // SAFETY: the name ends in a 0, and each handle is open when it is used.
    unsafe {
        if !signal.is_forced
            && let Ok(event) = owned(OpenEventW(EVENT_MODIFY_STATE, 0, end_event(id).as_ptr()))
        {
            SetEvent(event.as_raw_handle());
        } else if let Ok(process) = open(id, PROCESS_TERMINATE) {
            TerminateProcess(process.as_raw_handle(), 1);
        }
    }
}

/// Returns whether the group has any process. With no signal, it only looks.
pub fn signal_group(group: u32, sent: Option<Signal>) -> bool {
    let is_there = is_alive(group);
    sent.into_iter().for_each(|sent| signal(group, sent));
    is_there
}

/// Runs it where Ctrl-C does not reach, and where it outlives whoever ends this process.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    let breakaway = if group::may_break_away() { CREATE_BREAKAWAY_FROM_JOB } else { 0 };
    // With no console at all, each program that it ran would open one.
    command.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | breakaway)
}

/// For a daemon, which then calls [`leave_terminal`].
pub fn without_terminal(command: &mut Command) -> &mut Command {
    in_own_group(command)
}

/// A process can only be started without it, by [`without_terminal`].
pub fn leave_terminal() {}

/// It can still ask for a password.
pub fn outlasting_ctrl_c(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    command
}

/// A line for the system's shell.
pub fn shell(line: &str) -> Command {
    let mut shell = Command::new("cmd.exe");
    // With /S it takes off the outer quotes, and leaves the rest as it was written.
    shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{line}\""));
    shell
}

/// Runs `command` and exits as it does, and so returns only a failure.
pub fn replace_with(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

/// From now on, children get none of the pipes that this process was given.
///
/// A child gets every handle that is marked for it, and nothing lists them, so each is tried.
pub fn keep_pipes_from_children() {
    static DONE: Once = Once::new();
    // SAFETY: a number that is no handle only fails, and no handle is closed or used.
    let keep = |handle| unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) != 0 };
    DONE.call_once(|| {
        let own = [
            io::stdin().as_raw_handle(),
            io::stdout().as_raw_handle(),
            io::stderr().as_raw_handle(),
        ];
        own.into_iter().for_each(|handle| _ = keep(handle));
        let mut count = 0;
        // SAFETY: it writes one number.
        unsafe { GetProcessHandleCount(GetCurrentProcess(), &mut count) };
        let open = (1..=MOST_HANDLES).filter(|at| keep(without_provenance_mut(4 * at)));
        open.take(if count == 0 { MOST_HANDLES } else { count as usize }).for_each(drop);
    });
}

/// Ready once this process is told to end, or its console is closed, which it cannot outlive.
pub fn told_to_end(_heeds_terminal: bool) -> io::Result<impl Future<Output = ()>> {
    let (mut interrupt, mut broken, mut closed) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    let name = end_event(std::process::id());
    // SAFETY: the name ends in a 0, and it returns a new handle or null.
    let event = unsafe { owned(CreateEventW(null(), 1, 0, name.as_ptr())) }?;
    let (tell, told) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().spawn(move || {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(event.as_raw_handle(), INFINITE) };
        tell.send(())
    })?;
    Ok(async move {
        tokio::select! {
            _ = told => {}
            _ = interrupt.recv() => {}
            _ = broken.recv() => {}
            _ = closed.recv() => {}
        }
    })
}

/// Windows has no such limit.
pub fn allow_open_files(_wanted: u64) {}

/// Accounts have no number here. It only names the folders of a Unix.
pub fn user_id() -> u32 {
    0
}

pub fn machine_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_default()
}
