//! What a host gives each service that it runs.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

use futures::FutureExt;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::Instrument;
use vox_proto::runtime as wire;
use vox_settings::Snapshot;

use crate::{Connection, Connections, Endpoint, Fault, Home, Link, Reason, Service};

/// A service's home, its way to other services, and the owner of its tasks.
#[derive(Clone)]
pub struct Context {
    home: Home,
    stopping: CancellationToken,
    /// The first task that a service cannot do without, and that has died.
    dead_task: Arc<OnceLock<&'static str>>,
    pub(crate) tasks: TaskTracker,
    connections: Connections,
}

impl Context {
    pub fn new(home: Home) -> Self {
        Self {
            home,
            stopping: CancellationToken::new(),
            dead_task: Arc::default(),
            tasks: TaskTracker::new(),
            connections: Connections::default(),
        }
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Cancelled when the process should stop. Tasks and streams then have a moment to end well.
    pub fn stopping(&self) -> &CancellationToken {
        &self.stopping
    }

    /// Runs a task in the current trace. Shutdown waits for it, so it must heed [`Self::stopping`].
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(task.in_current_span());
    }

    /// Runs a task that its service cannot do without. If it ends early, the process stops: that
    /// reports NOT_SERVING, and the next command starts one that works.
    pub fn spawn_essential(
        &self,
        name: &'static str,
        task: impl Future<Output = ()> + Send + 'static,
    ) {
        let context = self.clone();
        self.spawn(async move {
            // The panic itself is in the log.
            let _ = AssertUnwindSafe(task).catch_unwind().await;
            if !context.stopping.is_cancelled() {
                let _ = context.dead_task.set(name);
                context.stopping.cancel();
            }
        });
    }

    /// An error if the process is stopping because an essential task has died.
    pub(crate) fn check_tasks(&self) -> Result<(), Fault> {
        let Some(name) = self.dead_task.get() else { return Ok(()) };
        Err(Reason::Internal.because(format!("The {name} has died. See the log for why.")))
    }

    /// Runs a task that is simply dropped when the process stops.
    pub fn spawn_until_stopped(&self, task: impl Future<Output = ()> + Send + 'static) {
        let stopping = self.stopping.clone();
        self.tasks.spawn(async move { stopping.run_until_cancelled(task).await });
    }

    /// The user's settings as they are now, read off the runtime's threads.
    pub async fn settings(&self) -> Snapshot {
        let home = self.home.clone();
        tokio::task::spawn_blocking(move || home.settings())
            .await
            .unwrap_or_else(|_| self.home.settings())
    }

    /// A connection to a playback whose address was given some time ago. See [`Link::afresh`].
    pub async fn connect_afresh(&self, way: Option<wire::Endpoint>) -> Result<Connection, Fault> {
        let home = self.home.clone();
        let way = tokio::task::spawn_blocking(move || Link::afresh(way, &home)).await?;
        self.connect(Service::Playback, way.as_ref()).await
    }

    /// A connection to `service`: at the address that a caller gave, or else where it is found.
    pub async fn connect(
        &self,
        service: Service,
        given: Option<&wire::Endpoint>,
    ) -> Result<Connection, Fault> {
        let endpoint = match given {
            Some(given) => Endpoint::given(service, &self.home, given)?,
            None => {
                let home = self.home.clone();
                blocking(move || Endpoint::find(service, &home, &home.settings())).await?
            }
        };
        self.connections.to(&endpoint)
    }
}

/// Runs file or CPU work off the runtime's threads.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    tokio::task::spawn_blocking(work).await?
}
