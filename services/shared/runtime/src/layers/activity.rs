//! Tells those who watch of each call that may have changed something, so that they need not poll.

use futures::{Stream, StreamExt, stream};
use http_body_util::BodyExt;
use tokio::sync::broadcast::{self, error::RecvError};
use tonic::body::Body;
use vox_proto::runtime::WatchActivityResponse as Change;

use super::{Next, Request, Response, pass};
use crate::Service;
use crate::access::topic_of;

const BACKLOG: usize = 64;

#[derive(Clone)]
pub(crate) struct Activity(broadcast::Sender<(Service, Change)>);

impl Default for Activity {
    fn default() -> Self {
        Self(broadcast::Sender::new(BACKLOG))
    }
}

impl Activity {
    /// The calls to `service`. An empty one stands for any that were missed.
    pub(crate) fn of(&self, service: Service) -> impl Stream<Item = Change> + use<> {
        let calls = stream::unfold(self.0.subscribe(), move |mut calls| async move {
            let change = match calls.recv().await {
                Ok((called, change)) => (called == service).then_some(change),
                Err(RecvError::Lagged(_)) => Some(Change::default()),
                Err(RecvError::Closed) => return None,
            };
            Some((change, calls))
        });
        calls.filter_map(std::future::ready)
    }

    /// Tells of a call when its answer begins, and again when that ends.
    pub(crate) async fn follow(self, request: Request, next: Next) -> Response {
        let Some((service, change)) = change_in(request.uri().path()) else {
            return pass(request, next).await;
        };
        let call = Call { activity: self, service, change };
        let response = pass(request, next).await;
        call.tell();
        response.map(|body| {
            Body::new(body.map_frame(move |frame| {
                let _until_the_end = &call;
                frame
            }))
        })
    }
}

/// `path` is `/SERVICE/METHOD`.
fn change_in(path: &str) -> Option<(Service, Change)> {
    let (service, method) = path.strip_prefix('/')?.split_once('/')?;
    let change = Change { method: method.into(), topic: topic_of(path)?.into() };
    Some((Service::behind(service)?, change))
}

struct Call {
    activity: Activity,
    service: Service,
    change: Change,
}

impl Call {
    fn tell(&self) {
        // It fails only while nobody watches.
        let _ = self.activity.0.send((self.service, self.change.clone()));
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.tell();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looking_is_no_activity_but_listening_is() {
        let listen = change_in("/vox.conversation.v1.ListeningService/Listen");
        assert_eq!(listen.unwrap().1.topic().as_str_name(), "TOPIC_LISTENERS");
        for path in [
            "/vox.synth.v1.SynthService/ListHistory",
            "/vox.programs.v1.ProgramsService/Watch",
            "/vox.runtime.v1.RuntimeService/SetLogLevel",
        ] {
            assert_eq!(change_in(path), None, "{path}");
        }
    }
}
