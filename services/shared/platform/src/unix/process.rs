//! Processes: starting them apart from this one, finding them, and ending them.

mod group;
#[cfg_attr(target_os = "macos", path = "process/macos.rs")]
#[cfg_attr(not(target_os = "macos"), path = "process/linux.rs")]
mod one;

use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

pub use rustix::process::Signal;
use rustix::process::{self as system, Pid, Resource, Rlimit};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::signal::unix::{SignalKind, signal as catch};

pub use self::group::Group;

const SHELL: &str = "/bin/sh";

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

/// Runs the whole of a program.
pub fn run_main(main: fn() -> ExitCode) -> ExitCode {
    main()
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
    let parent_of = |id: &u32| one::parent_of(*id).filter(|parent| *parent > 1);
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
    one::is_zombie(id)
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

/// Runs it where Ctrl-C does not reach, and where it outlives whoever ends this process's group.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// For a daemon, which then calls [`leave_terminal`]. That fails in the leader of a group.
pub fn without_terminal(command: &mut Command) -> &mut Command {
    command
}

/// It can still ask for a password.
pub fn outlasting_ctrl_c(program: &Path) -> Command {
    let mut command = shell(r#"trap "" INT TERM HUP; exec "$0" "$@""#);
    command.arg(program);
    command
}

/// A line for the system's shell.
pub fn shell(line: &str) -> Command {
    let mut shell = Command::new(SHELL);
    shell.args(["-c", line]);
    shell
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

#[cfg(test)]
mod tests {
    use std::process::Stdio;
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    fn a_child_is_found_under_this_process_and_is_a_zombie_until_it_is_waited_for() {
        let mut child =
            in_own_group(&mut Command::new("cat")).stdin(Stdio::piped()).spawn().unwrap();
        let (id, own) = (child.id(), std::process::id());
        assert_eq!(ancestors_of(id).first(), Some(&own));
        assert!(running().iter().any(|it| (it.id, it.parent, it.group) == (id, own, id)));
        assert!(!is_zombie(id));

        drop(child.stdin.take());
        let began = Instant::now();
        while !is_zombie(id) {
            assert!(began.elapsed() < Duration::from_secs(10), "it never became a zombie");
            std::thread::yield_now();
        }
        child.wait().unwrap();
        assert!(!is_zombie(id) && !is_alive(id));
    }
}
