//! Serves services on their sockets, and on a port if asked, each behind the same layers.

mod accepted;
mod connection_limiter;
mod listeners;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures::StreamExt;
use futures::future::{Either, ready, try_join_all};
use tonic::service::Routes;
use tonic::transport::Server;
use tonic_health::ServingStatus;
use tower::ServiceExt;
use vox_proto::runtime::RuntimeServiceServer;

use self::connection_limiter::ConnectionLimiter;
pub(crate) use self::connection_limiter::Peer;
use self::listeners::Incoming;
pub use self::listeners::Port;
use crate::access::Gate;
use crate::process::Process;
use crate::{Context, Fault, Reason, Service, ServiceLock, layers};

/// How long calls and tasks have to end, once the process is stopping.
const GRACE: Duration = Duration::from_secs(2);
/// It is all that an idle daemon wakes for.
const BETWEEN_LOOKS: Duration = Duration::from_secs(10);
/// Room for a full queue and more, on one connection.
const MOST_STREAMS: u32 = 1024;

/// Pings find a caller that has frozen or gone, so that what it holds is released.
#[derive(Clone, Copy)]
struct Pings {
    every: Duration,
    time_limit: Duration,
}

/// ssh finds a dead link itself, and closes the connections that came through it.
const ON_A_SOCKET: Pings =
    Pings { every: Duration::from_secs(20), time_limit: Duration::from_secs(20) };
const ON_A_PORT: Pings =
    Pings { every: Duration::from_secs(2), time_limit: Duration::from_secs(4) };

/// Serves until the context is stopped, then gives calls and tasks a moment to end.
pub async fn serve(
    context: &Context,
    services: Vec<(ServiceLock, Routes)>,
    port: Option<Port>,
) -> Result<(), Fault> {
    let process = Process {
        context: context.clone(),
        services: services.iter().map(|(lock, _)| lock.service).collect(),
        started: SystemTime::now(),
        port: port.as_ref().map(Port::address),
        activity: layers::Activity::default(),
    };
    let (gate, limiter) = (Arc::new(Gate::new(context)?), ConnectionLimiter::new(context));
    let (mut all, mut listeners) = (Vec::new(), Vec::new());
    for (lock, routes) in &services {
        let incoming = listeners::on_socket(lock.listen()?, limiter.clone());
        let hosted = (lock.service, routes.clone());
        all.push(hosted.clone());
        listeners.push(serve_at(incoming, ON_A_SOCKET, vec![hosted], &process, &gate));
    }
    listeners
        .extend(port.map(|port| serve_at(port.incoming(limiter), ON_A_PORT, all, &process, &gate)));
    let serving = async {
        try_join_all(listeners).await?;
        context.tasks.close();
        context.tasks.wait().await;
        Ok(())
    };
    let out_of_grace = async {
        context.stopping().cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        served = serving => served.and(context.check_tasks()),
        () = out_of_grace => context.check_tasks(),
        never = stop_once_lost(context, &services) => match never {},
    }
}

/// A daemon whose home has been deleted would play on, and no command could reach it.
async fn stop_once_lost(context: &Context, services: &[(ServiceLock, Routes)]) -> Infallible {
    while services.iter().all(|(lock, _)| lock.can_be_found()) {
        tokio::time::sleep(BETWEEN_LOOKS).await;
    }
    context.stopping().cancel();
    std::future::pending().await
}

async fn serve_at(
    incoming: Incoming,
    pings: Pings,
    services: Vec<(Service, Routes)>,
    process: &Process,
    gate: &Arc<Gate>,
) -> Result<(), Fault> {
    let names: Vec<&str> = services.iter().flat_map(|(service, _)| service.grpc_names()).collect();
    let (health, health_service) = tonic_health::server::health_reporter();
    let report = async |status| {
        for name in names.iter().chain(&[""]) {
            health.set_service_status(name, status).await;
        }
    };
    report(ServingStatus::Serving).await;
    let common = Routes::new(RuntimeServiceServer::new(process.clone()))
        .add_service(health_service)
        .add_service(reflection(&names).build_v1().map_err(broke)?)
        .add_service(reflection(&names).build_v1alpha().map_err(broke)?);
    let routed = tower::service_fn(move |request: http::Request<_>| {
        let called = request.uri().path().split('/').nth(1).and_then(Service::behind);
        let own = services.iter().find(|(service, _)| Some(*service) == called);
        if let (Some(service), None) = (called, own) {
            return Either::Left(ready(Ok(tonic::Status::from(service.not_hosted()).into_http())));
        }
        Either::Right(own.map_or(&common, |(_, routes)| routes).clone().oneshot(request))
    });

    let stopping = async {
        process.context.stopping().cancelled().await;
        report(ServingStatus::NotServing).await;
    };
    let service = layers::stack(gate.clone(), process.activity.clone(), layers::Next::new(routed));
    Server::builder()
        .http2_keepalive_interval(Some(pings.every))
        .http2_keepalive_timeout(Some(pings.time_limit))
        .max_concurrent_streams(MOST_STREAMS)
        .serve_with_incoming_shutdown(service, incoming.map(Ok::<_, Infallible>), stopping)
        .await
        .map_err(broke)
}

fn reflection(names: &[&str]) -> tonic_reflection::server::Builder<'static> {
    let builder = tonic_reflection::server::Builder::configure()
        .register_encoded_file_descriptor_set(vox_proto::DESCRIPTORS)
        .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        // Clients need these to decode the details of an error.
        .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        .with_service_name(vox_proto::runtime::SERVICE_NAME)
        .with_service_name(tonic_health::pb::health_server::SERVICE_NAME);
    names.iter().fold(builder, |builder, name| builder.with_service_name(*name))
}

fn broke(error: impl std::error::Error) -> Fault {
    Reason::Internal.because(format!("Serving failed: {error}. Run `vox daemon restart`."))
}

impl Service {
    /// What is said of an address at which a `voxd` answers without this service.
    pub fn not_hosted(self) -> Fault {
        Reason::UnknownMethod.because(format!(
            "This address does not host {self}. Set VOX_{}_URL to one that does, or start it there.",
            self.name().to_uppercase()
        ))
    }
}

#[cfg(test)]
mod tests {
    use tonic_health::pb::HealthCheckRequest;
    use tonic_health::pb::health_client::HealthClient;

    use super::*;
    use crate::{Connection, Endpoint, Home, LockHolder};

    #[tokio::test]
    async fn a_service_whose_task_has_died_stops_serving_and_makes_way() {
        let scratch = tempfile::tempdir().unwrap();
        let (home, service) = (Home::at(scratch.path().into()), Service::Programs);
        let (context, this) = (Context::new(home.clone()), LockHolder::this_process(true));
        let service_lock = ServiceLock::take(service, &home, &this).await.unwrap();
        let (die, told) = tokio::sync::oneshot::channel();
        context.spawn_essential("player", async { told.await.map(|()| panic!("a bug")).unwrap() });

        let watching = async {
            let connection = Connection::new(&Endpoint::local(service, &home).unwrap()).unwrap();
            let watch = HealthClient::new(connection).watch(HealthCheckRequest::default()).await;
            let mut changes = watch.unwrap().into_inner();
            let before = changes.message().await.unwrap().unwrap().status();
            die.send(()).unwrap();
            [before, changes.message().await.unwrap().unwrap().status()].map(|it| it.as_str_name())
        };
        let serving = serve(&context, vec![(service_lock, Routes::default())], None);
        let (served, seen) = tokio::join!(biased; serving, watching);
        assert_eq!(seen, ["SERVING", "NOT_SERVING"]);
        assert!(served.unwrap_err().to_string().contains("The player has died"));
        assert!(ServiceLock::take(service, &home, &this).await.is_ok());
    }
}
