//! The calling side of the runtime: token, trace context, deadline and plain errors.

mod channel;

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::future::BoxFuture;
use http::header::{AUTHORIZATION, HeaderValue};
use http_body_util::BodyExt;
use parking_lot::Mutex;
use secrecy::ExposeSecret;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::Channel;
use tower::ServiceExt;

use crate::access::ON_BEHALF_OF;
use crate::layers::trace;
use crate::{Endpoint, Fault, Party, Reason};

/// How long a service has to begin its answer. A stream may then run for any time.
const DEADLINE: Duration = Duration::from_secs(30);
const MOST_KEPT: usize = 12;

/// The latest connections, for use again.
#[derive(Clone, Default)]
pub struct Connections(Arc<Mutex<Vec<Connection>>>);

impl Connections {
    pub fn to(&self, endpoint: &Endpoint) -> Result<Connection, Fault> {
        let key = |it: &Endpoint| (it.service, it.to_wire());
        let mut kept = self.0.lock();
        if let Some(connection) = kept.iter().find(|it| key(&it.endpoint) == key(endpoint)) {
            return Ok(connection.clone());
        }
        kept.truncate(MOST_KEPT - 1);
        Ok(kept.insert_mut(0, Connection::new(endpoint)?).clone())
    }
}

/// A way to one service, for any generated client. It connects on first use and reconnects.
#[derive(Clone, Debug)]
pub struct Connection {
    channel: Channel,
    endpoint: Arc<Endpoint>,
    authorization: HeaderValue,
    deadline: Duration,
    on_behalf_of: Option<HeaderValue>,
}

impl Connection {
    pub fn new(endpoint: &Endpoint) -> Result<Self, Fault> {
        Self::open(endpoint, true)
    }

    /// For a call that may wait for hours. On this machine a closed socket says enough, so it sends no pings.
    pub fn for_waiting(endpoint: &Endpoint) -> Result<Self, Fault> {
        Self::open(endpoint, endpoint.is_far())
    }

    fn open(endpoint: &Endpoint, pings: bool) -> Result<Self, Fault> {
        let service = endpoint.service;
        let bearer = format!("Bearer {}", endpoint.token.expose_secret());
        let mut authorization = HeaderValue::try_from(bearer).map_err(|_| {
            Reason::BadToken
                .because(format!("What was given to reach {service} is no token. Copy it again."))
        })?;
        authorization.set_sensitive(true);
        let channel = channel::to(endpoint, pings).map_err(|error| {
            Reason::BadAddress.because(format!("{} cannot be used: {error}.", endpoint.url()))
        })?;
        let endpoint = Arc::new(endpoint.clone());
        Ok(Self { channel, endpoint, authorization, deadline: DEADLINE, on_behalf_of: None })
    }

    #[must_use]
    pub fn with_deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// Its calls count as `party`'s, and get no more than an `audio` token would.
    #[must_use]
    pub fn on_behalf_of(self, party: &Party) -> Self {
        let name = HeaderValue::try_from(party.to_string()).ok();
        Self { on_behalf_of: name.filter(|_| !party.is_owner()), ..self }
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    async fn send(self, mut request: http::Request<Body>) -> Result<http::Response<Body>, Status> {
        let Self { channel, endpoint, authorization, deadline, on_behalf_of } = self;
        request.headers_mut().insert(AUTHORIZATION, authorization);
        if let Some(party) = on_behalf_of {
            request.headers_mut().insert(ON_BEHALF_OF, party);
        }
        trace::inject(request.headers_mut());
        let Ok(answer) = tokio::time::timeout(deadline, channel.clone().oneshot(request)).await
        else {
            let (service, advice) = (endpoint.service, advice(&endpoint));
            let message = format!("{service} did not answer within {deadline:?}. {advice}");
            return Err(Reason::DeadlineExceeded.because(message).into());
        };
        let response = answer.map_err(|error| unreachable(&endpoint, &error))?;
        let explain = move |error: Status| {
            // With its channel dropped, hyper takes a connection for idle and stops pinging.
            let _kept = &channel;
            unreachable(&endpoint, &error)
        };
        Ok(response.map(|body| Body::new(body.map_err(explain))))
    }
}

impl tower::Service<http::Request<Body>> for Connection {
    type Response = http::Response<Body>;
    type Error = Status;
    type Future = BoxFuture<'static, Result<Self::Response, Status>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Status>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        Box::pin(self.clone().send(request))
    }
}

fn unreachable(endpoint: &Endpoint, error: &(dyn std::error::Error + 'static)) -> Status {
    let causes = || std::iter::successors(Some(error), |error| error.source());
    if let Some(explained) = causes().find_map(|cause| cause.downcast_ref::<Fault>()) {
        return explained.clone().into();
    }
    let (service, url, cause) =
        (endpoint.service, endpoint.url(), causes().last().unwrap_or(error));
    let place =
        if endpoint.is_link() { "over the link".into() } else { format!("at {url} ({cause})") };
    let message = format!("Cannot reach {service} {place}. {}", advice(endpoint));
    Reason::ServiceUnavailable.because(message).into()
}

fn advice(endpoint: &Endpoint) -> &'static str {
    if endpoint.is_local() {
        "Run `vox daemon restart`."
    } else if endpoint.is_link() {
        "The laptop is away. Run `vox link` on it, or `vox unlink` here to use this machine's own speakers."
    } else {
        "Start it there, or correct the address."
    }
}
