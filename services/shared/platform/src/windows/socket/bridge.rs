//! ssh forwards ports and not pipes, so a port on loopback stands in for a socket.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use tokio::io::{AsyncRead, AsyncWrite, copy, split};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use super::{Listener, Stream};

/// Any local user can reach the port, and needs no token to hold a connection open.
const MOST_CONNECTIONS: usize = 256;

/// Dropping it ends its connections.
pub struct Bridge {
    port: SocketAddr,
    _relay: JoinSet<io::Result<()>>,
}

impl Bridge {
    /// For an ssh that connects to `socket`.
    pub async fn to(socket: &Path) -> io::Result<Self> {
        let (listener, socket) =
            (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?, socket.to_owned());
        Ok(Self::running(listener.local_addr()?, async move {
            let mut connections = JoinSet::new();
            loop {
                let (Ok((near, _)), socket) = (listener.accept().await, socket.clone()) else {
                    continue;
                };
                while connections.try_join_next().is_some() {}
                if connections.len() < MOST_CONNECTIONS {
                    connections
                        .spawn(async move { join(near, Stream::connect(socket).await?).await });
                }
            }
        }))
    }

    /// For an ssh that listens in the place of `socket`.
    pub async fn from(socket: &Path) -> io::Result<Self> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?.local_addr()?;
        let listener = Listener::bind(socket)?;
        Ok(Self::running(port, async move {
            let mut connections = JoinSet::new();
            loop {
                let (near, ()) = listener.accept().await?;
                while connections.try_join_next().is_some() {}
                connections.spawn(async move { join(TcpStream::connect(port).await?, near).await });
            }
        }))
    }

    /// What to give ssh in place of the socket's path.
    pub fn port(&self) -> Option<SocketAddr> {
        Some(self.port)
    }

    fn running(
        port: SocketAddr,
        relaying: impl Future<Output = io::Result<()>> + Send + 'static,
    ) -> Self {
        let mut relay = JoinSet::new();
        relay.spawn(relaying);
        Self { port, _relay: relay }
    }
}

/// A pipe cannot be half closed, so the end of either way is the end of both.
async fn join(port: TcpStream, pipe: impl AsyncRead + AsyncWrite) -> io::Result<u64> {
    port.set_nodelay(true)?;
    let ((mut from_port, mut to_port), (mut from_pipe, mut to_pipe)) = (split(port), split(pipe));
    tokio::select! {
        ended = copy(&mut from_port, &mut to_pipe) => ended,
        ended = copy(&mut from_pipe, &mut to_port) => ended,
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn bytes_cross_each_bridge_both_ways_and_so_does_the_end() {
        let scratch = tempfile::tempdir().unwrap();
        let [served, offered] = ["served", "offered"].map(|it| scratch.path().join(it));
        let (listener, to) = (Listener::bind(&served).unwrap(), Bridge::to(&served).await.unwrap());
        let mut ssh = TcpStream::connect(to.port).await.unwrap();
        let (mut service, ()) = listener.accept().await.unwrap();
        exchange(&mut ssh, &mut service).await;
        drop(ssh);
        assert_eq!(service.read(&mut [0]).await.unwrap(), 0);

        let from = Bridge::from(&offered).await.unwrap();
        let ssh = TcpListener::bind(from.port).await.unwrap();
        let mut client = Stream::connect(&offered).await.unwrap();
        exchange(&mut ssh.accept().await.unwrap().0, &mut client).await;
    }

    async fn exchange(port: &mut TcpStream, pipe: &mut Stream) {
        port.write_u8(1).await.unwrap();
        pipe.write_u8(2).await.unwrap();
        assert_eq!((pipe.read_u8().await.unwrap(), port.read_u8().await.unwrap()), (1, 2));
    }
}
