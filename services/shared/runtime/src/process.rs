//! `RuntimeService`: the process behind a socket.

use std::net::SocketAddr;
use std::time::SystemTime;

use futures::StreamExt;
use tonic::{Request, Response};
use vox_proto::runtime::{
    GetInfoRequest, GetInfoResponse, LogLevel, RuntimeService, SetLogLevelRequest,
    SetLogLevelResponse, ShutdownRequest, ShutdownResponse, WatchActivityRequest,
    WatchActivityResponse,
};

use crate::layers::Activity;
use crate::{Answer, Caller, Context, Reason, Replies, Service, VERSION, log};

#[derive(Clone)]
pub(crate) struct Process {
    pub(crate) context: Context,
    pub(crate) services: Vec<Service>,
    pub(crate) started: SystemTime,
    pub(crate) port: Option<SocketAddr>,
    pub(crate) activity: Activity,
}

#[tonic::async_trait]
impl RuntimeService for Process {
    type WatchActivityStream = Replies<WatchActivityResponse>;

    async fn get_info(&self, _: Request<GetInfoRequest>) -> Answer<GetInfoResponse> {
        Ok(Response::new(GetInfoResponse {
            pid: std::process::id(),
            version: VERSION.into(),
            services: self.services.iter().map(ToString::to_string).collect(),
            start_time: Some(self.started.into()),
            log_level: if log::is_debug() { LogLevel::Debug } else { LogLevel::Info }.into(),
            listen_address: self.port.map(|address| address.to_string()).unwrap_or_default(),
        }))
    }

    async fn set_log_level(
        &self,
        request: Request<SetLogLevelRequest>,
    ) -> Answer<SetLogLevelResponse> {
        let level = request.get_ref().level();
        if level == LogLevel::Unspecified {
            return Err(Reason::BadRequest.because("Give a level, info or debug.").into());
        }
        log::set_debug(level == LogLevel::Debug);
        Ok(Response::new(SetLogLevelResponse {}))
    }

    async fn shutdown(&self, _: Request<ShutdownRequest>) -> Answer<ShutdownResponse> {
        self.context.stopping().cancel();
        Ok(Response::new(ShutdownResponse {}))
    }

    async fn watch_activity(
        &self,
        request: Request<WatchActivityRequest>,
    ) -> Answer<Self::WatchActivityStream> {
        let service = Service::named(&request.get_ref().service)
            .ok_or_else(|| Reason::BadRequest.because("Name a service, such as synth."))?;
        let (stopping, revoked) =
            (self.context.stopping().clone(), Caller::of(&request)?.revoked());
        let ended = async move { stopping.run_until_cancelled(revoked).await };
        let calls = self.activity.of(service).take_until(ended);
        Ok(Response::new(calls.map(Ok).boxed()))
    }
}
