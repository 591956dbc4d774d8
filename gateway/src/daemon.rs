//! Starting, replacing and stopping the daemon of this home.

pub(crate) mod port;
mod spawn;
pub(crate) mod units;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::time::{Duration, SystemTime};

use tokio::time::{Instant, sleep};
use vox_platform::process::{Signal, signal};
use vox_proto::runtime::{RuntimeServiceClient, ShutdownRequest};
use vox_runtime::{
    Connection, Endpoint, Fault, Home, Listening, LockHolder, Reason, Service, Variables,
};

pub(crate) use self::spawn::detached;

const POLL: Duration = Duration::from_millis(3);
const START_TIMEOUT: Duration = Duration::from_secs(20);
const STOP_TIMEOUT: Duration = Duration::from_secs(4);

/// Whether each of `services` is listening here, and is not due to be replaced.
pub(crate) async fn are_ready(home: &Home, services: &[Service]) -> bool {
    // Each connection costs time, so a process that has accepted one is not tried again.
    let mut ready = None;
    for service in services {
        let lock_holder = LockHolder::of(*service, home);
        if lock_holder.is_some() && lock_holder == ready && home.socket(*service).exists() {
            continue;
        }
        if !is_listening(home, *service).await || lock_holder.as_ref().is_some_and(is_outdated) {
            return false;
        }
        ready = lock_holder;
    }
    true
}

/// The same by their files alone. It is quicker, for a caller that can cope with its being wrong.
pub(crate) fn seem_ready(home: &Home, services: &[Service]) -> bool {
    let holder = |it: &Service| LockHolder::of(*it, home).filter(|_| home.socket(*it).exists());
    let mut lock_holders = Vec::from_iter(services.iter().map(holder));
    lock_holders.dedup();
    lock_holders.iter().all(|it| it.as_ref().is_some_and(|it| !is_outdated(it)))
}

pub(crate) async fn is_listening(home: &Home, service: Service) -> bool {
    match vox_platform::socket::Stream::connect(home.socket(service)).await {
        Ok(_) => true,
        // Its backlog is full, so it is there.
        Err(error) => error.kind() == ErrorKind::WouldBlock,
    }
}

/// The process that hosts `service` here, wherever the settings send its calls.
pub(crate) fn connection(home: &Home, service: Service) -> Result<Connection, Fault> {
    Connection::new(&Endpoint::local(service, home)?)
}

/// Has every one of `services` running. Racing callers take turns, so one of them starts it.
pub(crate) async fn start(home: &Home, services: &[Service]) -> Result<(), Fault> {
    let _lock = take_start_lock(home).await?;
    let mut outdated = services.to_vec();
    outdated.retain(|service| LockHolder::of(*service, home).as_ref().is_some_and(is_outdated));
    let mut kept = port::to_keep(home);
    kept.retain(|listener| listener.services.iter().any(|service| outdated.contains(service)));
    stop_these(home, &outdated).await?;
    reopen(home, kept).await?;
    bring_up(home, services, None).await
}

/// Stops every service of this home, and starts again those that had a port, on that port.
pub(crate) async fn stop_but_keep_ports(home: &Home) -> Result<(), Fault> {
    let _lock = take_start_lock(home).await?;
    let kept = port::to_keep(home);
    units::stop(home).await;
    stop_these(home, &Service::ALL).await?;
    reopen(home, kept).await
}

async fn reopen(home: &Home, listeners: Vec<port::Listener>) -> Result<(), Fault> {
    for listener in listeners {
        bring_up(home, &listener.services, Some(&listener.listening)).await?;
    }
    Ok(())
}

async fn bring_up(
    home: &Home,
    services: &[Service],
    port: Option<&Listening>,
) -> Result<(), Fault> {
    units::start(home, services).await?;

    let mut child: Option<spawn::Daemon> = None;
    let deadline = Instant::now() + START_TIMEOUT;
    loop {
        let mut missing = Vec::new();
        for service in services {
            if !is_listening(home, *service).await {
                missing.push(*service);
            }
        }
        let Some(first) = missing.first().copied() else { return Ok(()) };
        // One whose service lock is held is on its way up or down, and is waited for.
        let all_unlocked = missing.iter().all(|service| LockHolder::of(*service, home).is_none());
        match &mut child {
            Some(child) => child.check_alive()?,
            None if all_unlocked => child = Some(spawn::Daemon::start(home, &missing, port)?),
            None => {}
        }
        if Instant::now() > deadline {
            return Err(Reason::ServiceUnavailable.because(format!(
                "{first} did not come up within {START_TIMEOUT:?}. Run `vox daemon restart`."
            )));
        }
        sleep(POLL).await;
    }
}

/// Stops every service of this home, and returns the ids of the processes that ended.
pub(crate) async fn stop(home: &Home) -> Result<Vec<u32>, Fault> {
    let _lock = take_start_lock(home).await?;
    Ok([units::stop(home).await, stop_these(home, &Service::ALL).await?].concat())
}

async fn stop_these(home: &Home, services: &[Service]) -> Result<Vec<u32>, Fault> {
    let processes: BTreeMap<u32, Service> = services
        .iter()
        .filter_map(|service| Some((LockHolder::of(*service, home)?.pid, *service)))
        .collect();
    let stops = processes.iter().map(|(pid, service)| stop_process(home, *service, *pid));
    futures::future::try_join_all(stops).await?;
    Ok(processes.into_keys().collect())
}

async fn stop_process(home: &Home, service: Service, pid: u32) -> Result<(), Fault> {
    let holds_a_service_lock = || {
        Service::ALL.iter().any(|any| LockHolder::of(*any, home).is_some_and(|it| it.pid == pid))
    };
    let is_gone = || wait_until(STOP_TIMEOUT, || !holds_a_service_lock());

    let connection = connection(home, service)?.with_deadline(STOP_TIMEOUT / 2);
    // Whether it answers or not, what counts is that it goes.
    let _ = RuntimeServiceClient::new(connection).shutdown(ShutdownRequest {}).await;
    if is_gone().await {
        return Ok(());
    }
    // It still holds its lock, so this id has not passed to another process.
    signal(pid, Signal::KILL);
    if is_gone().await {
        return Ok(());
    }
    Err(Reason::AlreadyRunning
        .because(format!("{service} (process {pid}) will not stop. End it by hand.")))
}

async fn take_start_lock(home: &Home) -> Result<fs_err::File, Fault> {
    let lock = fs_err::File::create(home.folder("run")?.join("start.lock"))?;
    if wait_until(2 * START_TIMEOUT, || vox_platform::fs::try_lock(lock.file()).is_ok()).await {
        return Ok(lock);
    }
    Err(Reason::DeadlineExceeded
        .because("Another `vox` is stuck starting the daemon. End it and try again."))
}

pub(crate) async fn wait_until(time_limit: Duration, condition: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + time_limit;
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        sleep(POLL).await;
    }
    true
}

fn is_outdated(lock_holder: &LockHolder) -> bool {
    let installed = || spawn::voxd().ok()?.metadata().ok()?.modified().ok();
    let lacks_sound = |its: &Variables| its.miss_the_sound_of(&Variables::here());
    is_older(lock_holder, installed())
        || (lock_holder.started_by_vox && lock_holder.variables.as_ref().is_some_and(lacks_sound))
}

/// A sentence, if this shell sets a variable that the running daemon does not have.
pub(crate) fn unshared_variables(home: &Home) -> Option<String> {
    let names = LockHolder::of(Service::Synth, home)?.variables?.differences(&Variables::here());
    (!names.is_empty()).then(|| {
        format!(
            "The daemon was started without this shell's {}. Run `vox daemon restart` here, or \
             `vox daemon install` if it is a service.",
            names.join(" and ")
        )
    })
}

/// A daemon that the user or a service manager started is theirs to restart.
fn is_older(lock_holder: &LockHolder, installed: Option<SystemTime>) -> bool {
    let ours = LockHolder::release();
    let rebuilt =
        lock_holder.built.zip(installed).is_some_and(|(running, installed)| running < installed);
    lock_holder.started_by_vox
        && (lock_holder.release < ours || (lock_holder.release == ours && rebuilt))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_older_daemon_that_vox_started_is_replaced() {
        let mut lock_holder = LockHolder::this_process(true);
        let later = lock_holder.built.map(|built| built + Duration::from_secs(1));
        assert!(!is_older(&lock_holder, lock_holder.built));
        assert!(is_older(&lock_holder, later));

        lock_holder.release = "99.0.0".parse().unwrap();
        assert!(!is_older(&lock_holder, later));
        lock_holder.release = "0.0.1".parse().unwrap();
        assert!(is_older(&lock_holder, lock_holder.built));
        lock_holder.started_by_vox = false;
        assert!(!is_older(&lock_holder, later));
    }
}
