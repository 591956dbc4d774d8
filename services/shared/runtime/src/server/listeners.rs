//! The ways in: a Unix socket for each service, and a port for them all if one is asked for.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use vox_platform::socket;

use super::accepted::{Accepted, Transport};
use super::connection_limiter::ConnectionLimiter;
use crate::tls::Identity;
use crate::{Fault, Home, Host, Reason};

const AFTER_AN_ERROR: Duration = Duration::from_millis(50);
/// The first byte of a TLS handshake.
const TLS_HANDSHAKE: u8 = 0x16;

pub(super) type Incoming = BoxStream<'static, Accepted>;

/// A TCP port. It speaks TLS and, only if it is on loopback, plain gRPC as well.
pub struct Port {
    listener: TcpListener,
    address: SocketAddr,
    identity: Identity,
}

impl Port {
    pub async fn open(host: &Host, identity: Identity) -> Result<Self, Fault> {
        let bound = TcpListener::bind((host.name.as_str(), host.port)).await;
        let listener = bound.map_err(|error| match error.kind() {
            io::ErrorKind::AddrInUse => Reason::PortTaken.because(format!(
                "Port {} is taken, perhaps by another voxd or by punt-vox's. Stop that, or choose another with --listen HOST:PORT.",
                host.port
            )),
            _ => Reason::BadAddress.because(format!(
                "Cannot listen on {host}: {error}. Give an address that this machine has, or 0.0.0.0 for all."
            )),
        })?;
        Ok(Self { address: listener.local_addr()?, listener, identity })
    }

    /// Makes its certificate the one that `vox pair` pins.
    pub fn publish(&self, home: &Home) -> io::Result<()> {
        self.identity.publish(home)
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub(super) fn incoming(self, limiter: ConnectionLimiter) -> Incoming {
        let (listener, address, acceptor) = (self.listener, self.address, self.identity.acceptor);
        let accepted = stream::poll_fn(move |context| listener.poll_accept(context).map(Some));
        let handshakes = skip_errors(accepted, limiter.clone()).map(move |(stream, from)| {
            let (peer, acceptor) = (limiter.enter(Some(from.ip())), acceptor.clone());
            async move {
                let handshaking = handshake(stream, acceptor, address.ip().is_loopback());
                let transport =
                    peer.closed.run_until_cancelled(handshaking).await.and_then(Result::ok);
                if transport.is_none() {
                    peer.leave();
                }
                Some(Accepted::new(transport?, peer))
            }
        });
        // The connection limiter bounds these, by closing the ones that it has no room for.
        handshakes.buffer_unordered(MOST_HANDSHAKES).filter_map(std::future::ready).boxed()
    }
}

/// More than the connection limiter holds, so that stalled ones never keep a new one from being accepted.
const MOST_HANDSHAKES: usize = super::connection_limiter::MOST_ANONYMOUS + 64;

async fn handshake(
    stream: TcpStream,
    tls: TlsAcceptor,
    may_be_plain: bool,
) -> io::Result<Box<dyn Transport>> {
    stream.set_nodelay(true)?;
    let mut first = [0];
    if may_be_plain && stream.peek(&mut first).await? > 0 && first != [TLS_HANDSHAKE] {
        return Ok(Box::new(stream));
    }
    Ok(Box::new(tls.accept(stream).await?))
}

pub(super) fn on_socket(listener: socket::Listener, limiter: ConnectionLimiter) -> Incoming {
    let accepted = stream::poll_fn(move |context| listener.poll_accept(context).map(Some));
    skip_errors(accepted, limiter.clone())
        .map(move |(stream, _)| Accepted::new(Box::new(stream), limiter.enter(None)))
        .boxed()
}

/// An error, such as having no file left to open, comes again at once unless something changes.
fn skip_errors<T>(
    accepted: impl stream::Stream<Item = io::Result<T>>,
    limiter: ConnectionLimiter,
) -> impl stream::Stream<Item = T> {
    accepted.filter_map(move |accepted| {
        let limiter = limiter.clone();
        async move {
            if let Err(error) = &accepted {
                tracing::debug!("a connection could not be accepted: {error}");
                limiter.make_room();
                tokio::time::sleep(AFTER_AN_ERROR).await;
            }
            accepted.ok()
        }
    })
}
