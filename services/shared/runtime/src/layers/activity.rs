//! Tells those who watch of each call that may have changed something, so that they need not poll.

use std::sync::Arc;

use futures::{Stream, StreamExt, stream};
use http_body_util::BodyExt;
use tokio::sync::broadcast::{self, error::RecvError};
use tonic::body::Body;

use super::{Next, Request, Response, pass};
use crate::Service;

const BACKLOG: usize = 64;
/// How the names of methods that only look begin.
const READS: [&str; 3] = ["Get", "List", "Watch"];

#[derive(Clone)]
pub(crate) struct Activity(broadcast::Sender<(Service, Arc<str>)>);

impl Default for Activity {
    fn default() -> Self {
        Self(broadcast::Sender::new(BACKLOG))
    }
}

impl Activity {
    /// The names of the methods called on `service`. An empty one stands for any that were missed.
    pub(crate) fn of(&self, service: Service) -> impl Stream<Item = String> + use<> {
        let calls = stream::unfold(self.0.subscribe(), move |mut calls| async move {
            let method = match calls.recv().await {
                Ok((called, method)) => (called == service).then(|| method.to_string()),
                Err(RecvError::Lagged(_)) => Some(String::new()),
                Err(RecvError::Closed) => return None,
            };
            Some((method, calls))
        });
        calls.filter_map(std::future::ready)
    }

    /// Tells of a call when its answer begins, and again when that ends.
    pub(crate) async fn follow(self, request: Request, next: Next) -> Response {
        let Some((service, method)) = change_in(request.uri().path()) else {
            return pass(request, next).await;
        };
        let call = Call { activity: self, service, method: method.into() };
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
fn change_in(path: &str) -> Option<(Service, &str)> {
    let (service, method) = path.strip_prefix('/')?.split_once('/')?;
    let after_verb = READS.iter().find_map(|verb| method.strip_prefix(verb));
    let only_looks = after_verb.is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    Some((Service::behind(service)?, method)).filter(|_| !only_looks)
}

struct Call {
    activity: Activity,
    service: Service,
    method: Arc<str>,
}

impl Call {
    fn tell(&self) {
        // It fails only while nobody watches.
        let _ = self.activity.0.send((self.service, self.method.clone()));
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
        assert_eq!(listen, Some((Service::Conversation, "Listen")));
        for path in [
            "/vox.synth.v1.SynthService/ListHistory",
            "/vox.programs.v1.ProgramsService/Watch",
            "/vox.runtime.v1.RuntimeService/SetLogLevel",
        ] {
            assert_eq!(change_in(path), None, "{path}");
        }
    }
}
