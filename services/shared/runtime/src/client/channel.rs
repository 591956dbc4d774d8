//! The transport under a connection. Nothing is set up until its first call.

use std::io;
use std::time::Duration;

use futures::TryFutureExt;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tonic::transport::{Channel, Error};
use tower::BoxError;
use vox_platform::socket::Stream;
use vox_settings::address::Address;

use crate::access::Kind;
use crate::{Endpoint, tls};

/// Pings find a frozen service or a dead network, which a deadline on a stream could not.
const PING_EVERY: Duration = Duration::from_secs(2);
const PING_TIMEOUT: Duration = Duration::from_secs(6);
const FAR_PING_TIMEOUT: Duration = Duration::from_secs(4);
const TO_CONNECT: Duration = Duration::from_secs(3);

pub(super) fn to(endpoint: &Endpoint, pings: bool) -> Result<Channel, Error> {
    let is_far = endpoint.is_far();
    let settings = |url: String| {
        let time_limit = if is_far { FAR_PING_TIMEOUT } else { PING_TIMEOUT };
        let settings = tonic::transport::Endpoint::from_shared(url)?;
        if !pings {
            return Ok(settings);
        }
        let settings = settings
            .http2_keep_alive_interval(PING_EVERY)
            .keep_alive_timeout(time_limit)
            // A far connection stays warm, and a dead one is dropped before speech needs it.
            .keep_alive_while_idle(is_far);
        Ok::<_, Error>(settings)
    };
    if let Address::Unix(socket) = endpoint.address.clone() {
        let connect = move |_| Stream::connect(socket.clone()).map_ok(TokioIo::new);
        let settings = settings("http://localhost".into())?;
        return Ok(settings.connect_with_connector_lazy(tower::service_fn(connect)));
    }
    let (Address::Tls(host), Kind::Paired(pin)) = (endpoint.address.clone(), endpoint.kind())
    else {
        return Ok(settings(endpoint.url())?.connect_lazy());
    };
    // tonic would add TLS of its own to an https address.
    let origin = settings(endpoint.url())?.uri().clone();
    let settings = settings(format!("http://{host}"))?.origin(origin);
    Ok(settings.connect_with_connector_lazy(tower::service_fn(move |_| {
        let host = host.clone();
        let connecting = async move {
            let stream = TcpStream::connect((host.name.as_str(), host.port)).await?;
            stream.set_nodelay(true)?;
            Ok::<_, BoxError>(TokioIo::new(tls::connect(stream, &host.name, pin).await?))
        };
        async move {
            let late = |_| io::Error::new(io::ErrorKind::TimedOut, "no answer");
            tokio::time::timeout(TO_CONNECT, connecting).await.map_err(late)?
        }
    })))
}
