//! `LauncherService`: checks each call and passes it on.

use std::sync::Arc;

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status};
use vox_hosts::Environment;
use vox_hosts::launch::Profile;
use vox_proto::launcher::{
    self as wire, CheckLaunchRequest, CheckLaunchResponse, InterruptRequest, InterruptResponse,
    LaunchRequest, LaunchResponse, LauncherService, ListProfilesRequest, ListProfilesResponse,
    ListSessionsRequest, ListSessionsResponse, ReportEventRequest, ReportEventResponse,
    SteerRequest, SteerResponse, StopRequest, StopResponse,
};
use vox_runtime::{Answer, Caller, Context, Fault, Reason, Scope, Service, blocking};

use crate::agents::Agents;
use crate::launch::{Launch, Plan};
use crate::record::Steer;
use crate::{folders, profile, prune};

/// It may have to be pasted into a terminal.
const LONGEST_TEXT: usize = 100 * 1024;

pub(crate) struct Launcher {
    context: Context,
    agents: Arc<Agents>,
}

impl Launcher {
    pub(crate) fn new(context: Context) -> Self {
        Self { agents: Arc::new(Agents::load(context.home().clone())), context }
    }

    /// Work that is finished even if its caller hangs up, as half of it would do harm.
    async fn run_to_end<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, Fault>> + Send + 'static,
    ) -> Answer<T> {
        let (done, result) = tokio::sync::oneshot::channel();
        self.context.spawn_until_stopped(async move { drop(done.send(work.await)) });
        Ok(Response::new(result.await.map_err(|_| Service::Launcher.stopping())??))
    }
}

fn check_text(text: &str, what: &str) -> Result<(), Fault> {
    if text.len() > LONGEST_TEXT {
        return Err(Reason::TextTooLong.because(format!(
            "The limit of a {what} is 100 KiB. Put it in a file, and name that."
        )));
    }
    if text.trim().is_empty() {
        return Err(Reason::BadRequest.because(format!("The {what} is empty. Say what to do.")));
    }
    Ok(())
}

fn check_request(caller: &Caller, asked: &LaunchRequest) -> Result<(), Fault> {
    if !asked.environment.is_empty() {
        caller.require(Scope::Admin, "Giving an agent's environment")?;
    }
    check_text(&asked.task, "task")
}

#[tonic::async_trait]
impl LauncherService for Launcher {
    type LaunchStream = ReceiverStream<Result<LaunchResponse, Status>>;

    async fn launch(&self, request: Request<LaunchRequest>) -> Answer<Self::LaunchStream> {
        let (caller, asked) = (Caller::of(&request)?, request.into_inner());
        check_request(&caller, &asked)?;
        let (context, agents) = (self.context.clone(), self.agents.clone());
        let (reply, replies) = mpsc::channel(1);
        self.context.spawn(async move {
            agents.review().await;
            let (home, all) = (context.home().clone(), agents.clone());
            let abandoned = async {
                tokio::select! {
                    () = reply.closed() => Reason::Cancelled.because("The launch was cancelled."),
                    () = context.stopping().cancelled() => Service::Launcher.stopping(),
                    fault = caller.revoked() => fault,
                }
            };
            let outcome = match blocking(move || Launch::admit(home, &all, asked)).await {
                Ok(launch) => Ok(launch.run(&agents, abandoned).await),
                Err(fault) => Err(fault.into()),
            };
            let _ = reply.send(outcome).await;
        });
        Ok(Response::new(replies.into()))
    }

    async fn check_launch(
        &self,
        request: Request<CheckLaunchRequest>,
    ) -> Answer<CheckLaunchResponse> {
        let (caller, asked) =
            (Caller::of(&request)?, request.into_inner().launch.unwrap_or_default());
        check_request(&caller, &asked)?;
        self.agents.review().await;
        let (home, agents) = (self.context.home().clone(), self.agents.clone());
        blocking(move || Plan::make(&home, &agents, &asked)).await?;
        Ok(Response::new(CheckLaunchResponse {}))
    }

    async fn list_sessions(
        &self,
        request: Request<ListSessionsRequest>,
    ) -> Answer<ListSessionsResponse> {
        let (id, mut sessions) = (request.into_inner().id, self.agents.review().await);
        if !id.is_empty() {
            sessions = vec![self.agents.find(&id)?];
        }
        let sessions = sessions.iter().map(|session| session.to_wire()).collect();
        Ok(Response::new(ListSessionsResponse { sessions }))
    }

    async fn list_profiles(&self, _: Request<ListProfilesRequest>) -> Answer<ListProfilesResponse> {
        let home = self.context.home().clone();
        let to_wire = |profile: Profile| {
            let able = vox_hosts::AGENTS.iter().filter(|agent| agent.check(&profile).is_ok());
            let agents = able.map(|agent| agent.name().into()).collect();
            wire::Profile { name: profile.name, description: profile.description, agents }
        };
        let profiles = blocking(move || profile::all(&home)).await?.into_iter().map(to_wire);
        Ok(Response::new(ListProfilesResponse { profiles: profiles.collect() }))
    }

    async fn list_folders(
        &self,
        _: Request<wire::ListFoldersRequest>,
    ) -> Answer<wire::ListFoldersResponse> {
        let roots = self
            .context
            .settings()
            .await
            .get(&vox_settings::keys::LAUNCHER_ROOTS)
            .unwrap_or_default();
        let list =
            move || Ok(folders::all(&folders::roots(&roots, &Environment::default().user_home())));
        let folders = blocking(list).await?.iter().map(|it| it.to_string_lossy().into()).collect();
        Ok(Response::new(wire::ListFoldersResponse { folders }))
    }

    async fn prune(&self, _: Request<wire::PruneRequest>) -> Answer<wire::PruneResponse> {
        self.agents.review().await;
        let (home, agents) = (self.context.home().clone(), self.agents.clone());
        self.run_to_end(blocking(move || {
            let with = Environment::for_agent(&home, "", &Default::default())?;
            Ok(wire::PruneResponse {
                worktrees: prune::prune(&home.root().join("sessions"), &with, |id| {
                    agents.is_live(id)
                }),
            })
        }))
        .await
    }

    async fn steer(&self, request: Request<SteerRequest>) -> Answer<SteerResponse> {
        let SteerRequest { id, text, after } = request.into_inner();
        check_text(&text, "steer")?;
        let session = self.agents.find(&id)?;
        let has_secret = self.context.settings().await.redactor.finds_secret_in(&text);
        self.run_to_end(async move {
            let receipt = session.steer(Steer { text, after, has_secret }).await?;
            Ok(SteerResponse { receipt: receipt.into() })
        })
        .await
    }

    async fn interrupt(&self, request: Request<InterruptRequest>) -> Answer<InterruptResponse> {
        let session = self.agents.find(&request.get_ref().id)?;
        let dropped_texts = session.interrupt().await?;
        Ok(Response::new(InterruptResponse {
            session: Some(session.to_wire()),
            dropped_steers: dropped_texts.len().try_into().unwrap_or(u32::MAX),
            dropped_texts,
        }))
    }

    async fn stop(&self, request: Request<StopRequest>) -> Answer<StopResponse> {
        let session = self.agents.find(&request.get_ref().id)?;
        self.run_to_end(async move {
            session.record.send_modify(|record| record.was_stopped = true);
            session.stop().await?;
            Ok(StopResponse { session: Some(session.to_wire()) })
        })
        .await
    }

    async fn report_event(
        &self,
        request: Request<ReportEventRequest>,
    ) -> Answer<ReportEventResponse> {
        // A forged event could mark an open dialog as closed, and let a steer be typed into it.
        Caller::of(&request)?.require(Scope::Admin, "Reporting an agent's event")?;
        let (kind, event) = (request.get_ref().kind(), request.into_inner());
        let session = self.agents.find(&event.id)?;
        session.change(|record| record.apply(kind, event.key)).await?;
        if session.read(|record| record.next_due().is_some()) {
            self.context.spawn_until_stopped(async move {
                if let Err(fault) = session.release().await {
                    tracing::warn!(reason = fault.reason().name(), "{fault}");
                }
            });
        }
        Ok(Response::new(ReportEventResponse {}))
    }
}
