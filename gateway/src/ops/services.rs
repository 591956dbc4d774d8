//! The processes behind the services: finding out about them, and their log level.

use std::collections::BTreeMap;

use serde::Serialize;
use vox_proto::runtime::{GetInfoRequest, LogLevel, RuntimeServiceClient, SetLogLevelRequest};
use vox_proto::time::from_timestamp;
use vox_runtime::{Fault, Service, VERSION};
use vox_settings::{Place, keys};

use super::filled;
use crate::clients::{Clients, STATUS_TIMEOUT};
use crate::daemon;
use crate::workspace::Workspace;

pub(crate) type Services = BTreeMap<&'static str, ServiceStatus>;

#[derive(Default, Serialize)]
pub(crate) struct ServiceStatus {
    pub(crate) up: bool,
    pub(crate) pid: Option<u32>,
    pub(crate) endpoint: Option<String>,
    /// The address and port that its process listens on.
    listening: Option<String>,
    pub(crate) version: Option<String>,
    pub(crate) uptime_seconds: Option<i64>,
    /// What is wrong with it. A local service that has yet to be needed is merely down.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<String>,
}

/// Asks every service about itself, and starts none.
pub(crate) async fn all(clients: &Clients) -> Services {
    let asked = Service::ALL.map(|it| async move { (it.name(), one(clients, it).await) });
    futures::future::join_all(asked).await.into_iter().collect()
}

pub(crate) async fn one(clients: &Clients, service: Service) -> ServiceStatus {
    let endpoint = clients.endpoint(service).ok().map(|endpoint| endpoint.url());
    let status = ask(clients, service).await.unwrap_or_else(|fault| ServiceStatus {
        error: Some(fault.to_string()),
        ..Default::default()
    });
    ServiceStatus { endpoint, ..status }
}

async fn ask(clients: &Clients, service: Service) -> Result<ServiceStatus, Fault> {
    let Some(connection) = clients.if_running(service).await? else {
        return Ok(ServiceStatus::default());
    };
    let is_local = connection.endpoint().is_local();
    let info =
        RuntimeServiceClient::new(connection).get_info(GetInfoRequest {}).await?.into_inner();
    if !info.services.iter().any(|hosted| hosted == service.name()) {
        return Err(service.not_hosted());
    }
    let started = info.start_time.and_then(from_timestamp);
    Ok(ServiceStatus {
        up: true,
        pid: Some(info.pid),
        listening: filled(info.listen_address),
        error: mismatch(service, &info.version).filter(|_| !is_local),
        version: Some(info.version),
        uptime_seconds: started
            .map(|started| jiff::Timestamp::now().duration_since(started).as_secs().max(0)),
        ..ServiceStatus::default()
    })
}

/// Stores the level, for processes yet to start, and tells those that run here.
pub(crate) async fn set_log_level(workspace: &Workspace, level: &str) -> Result<(), Fault> {
    workspace.store.save(Place::User, &keys::LOG_LEVEL.setting, level)?;
    apply_log_level(workspace).await
}

pub(super) async fn apply_log_level(workspace: &Workspace) -> Result<(), Fault> {
    let level = match workspace.store.load().get(&keys::LOG_LEVEL) {
        keys::LogLevel::Info => LogLevel::Info,
        keys::LogLevel::Debug => LogLevel::Debug,
    };
    for service in Service::ALL {
        if daemon::is_listening(&workspace.home, service).await {
            let connection = daemon::connection(&workspace.home, service)?;
            let mut process = RuntimeServiceClient::new(connection.with_deadline(STATUS_TIMEOUT));
            process.set_log_level(SetLogLevelRequest { level: level.into() }).await?;
        }
    }
    Ok(())
}

/// Releases that differ only in their last number have the same contracts.
fn mismatch(service: Service, theirs: &str) -> Option<String> {
    (!theirs.split('.').take(2).eq(VERSION.split('.').take(2))).then(|| {
        format!("{service} runs Vox {theirs}, and this is {VERSION}. Install the same release on both machines.")
    })
}
