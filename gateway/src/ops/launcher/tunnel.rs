//! One gRPC connection to a dev box's launcher, carried on ssh's stdin and stdout.

use std::process::Stdio;

use tempfile::TempDir;
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::task::JoinSet;
use vox_platform::socket::{self, short_path};
use vox_runtime::{Fault, Home, Service};

use crate::clients::Clients;
use crate::ops::remote::Target;

/// The far end's first line. What comes before it is its shell's.
const OPENING: &str = "vox-launch-peer 1\n";
const MOST_NOISE: u64 = 64 * 1024;
const SOCKET: &str = "s";

/// Dropping it ends ssh.
pub(super) struct Tunnel {
    folder: TempDir,
    _relay: JoinSet<io::Result<(u64, u64)>>,
}

impl Tunnel {
    pub(super) async fn open(home: &Home, target: &Target) -> Result<Self, Fault> {
        let mut ssh = target.running_vox(&["-T"], "launch-peer", false)?;
        ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut ssh = ssh.spawn()?;
        let pipes = ssh.stdin.take().zip(ssh.stdout.take());
        let (stdin, stdout) = pipes.ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?;
        let (mut stdout, mut heard) = (BufReader::new(stdout).take(MOST_NOISE), Vec::new());
        while !heard.ends_with(OPENING.as_bytes()) {
            if stdout.read_until(b'\n', &mut heard).await? == 0 {
                drop((stdin, stdout));
                return Err(target.failure(&ssh.wait_with_output().await?));
            }
        }

        let folder = tempfile::tempdir_in(home.folder("run")?)?;
        let (listener, mut relay) =
            (socket::Listener::bind(short_path(&folder.path().join(SOCKET)))?, JoinSet::new());
        relay.spawn(async move {
            let (_ssh, mut near) = (ssh, listener.accept().await?.0);
            drop(listener);
            io::copy_bidirectional(&mut near, &mut io::join(stdout.into_inner(), stdin)).await
        });
        Ok(Self { folder, _relay: relay })
    }

    pub(super) fn url(&self) -> String {
        format!("unix://{}", short_path(&self.folder.path().join(SOCKET)).display())
    }
}

/// The dev box's end. It adds no token: the calls that pass through bring their own.
pub(crate) async fn serve(clients: &Clients) -> Result<(), Fault> {
    clients.need(&[Service::Launcher]).await?;
    let launcher = socket::Stream::connect(clients.home.socket(Service::Launcher)).await?;
    let ((mut replies, mut calls), mut stdout) = (io::split(launcher), io::stdout());
    stdout.write_all(OPENING.as_bytes()).await?;
    stdout.flush().await?;
    let mut stdin = io::stdin();
    tokio::select! {
        ended = io::copy(&mut stdin, &mut calls) => ended?,
        ended = io::copy(&mut replies, &mut stdout) => ended?,
    };
    Ok(())
}
