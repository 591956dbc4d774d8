//! An accepted connection that the connection limiter can close.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_util::sync::WaitForCancellationFutureOwned;
use tonic::transport::server::Connected;

use super::Peer;

pub(super) trait Transport: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Transport for T {}

pub(super) struct Accepted {
    transport: Box<dyn Transport>,
    peer: Peer,
    closed: Pin<Box<WaitForCancellationFutureOwned>>,
}

impl Accepted {
    pub(super) fn new(transport: Box<dyn Transport>, peer: Peer) -> Self {
        Self { transport, closed: Box::pin(peer.closed.clone().cancelled_owned()), peer }
    }

    fn if_open(&mut self, context: &mut Context<'_>) -> io::Result<Pin<&mut dyn Transport>> {
        if self.closed.as_mut().poll(context).is_ready() {
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        Ok(Pin::new(&mut *self.transport))
    }
}

impl Drop for Accepted {
    fn drop(&mut self) {
        self.peer.leave();
    }
}

impl Connected for Accepted {
    type ConnectInfo = Peer;

    fn connect_info(&self) -> Peer {
        self.peer.clone()
    }
}

type Done<T> = Poll<io::Result<T>>;

impl AsyncRead for Accepted {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, into: &mut ReadBuf<'_>) -> Done<()> {
        self.get_mut().if_open(cx)?.poll_read(cx, into)
    }
}

impl AsyncWrite for Accepted {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Done<usize> {
        self.get_mut().if_open(cx)?.poll_write(cx, bytes)
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Done<()> {
        self.get_mut().if_open(cx)?.poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Done<()> {
        self.get_mut().if_open(cx)?.poll_shutdown(cx)
    }
}
