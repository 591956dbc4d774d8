//! A SOCKS5 proxy that wants a password, and is the only way to the host `far.invalid`.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::thread;

use crate::Loopback;

const FAR_HOST: &str = "far.invalid";
const USER: &str = "me";
const WORD: &str = "a b";

pub struct Socks(Loopback);

impl Socks {
    pub fn start() -> Self {
        Self(Loopback::start(serve))
    }

    /// For `ALL_PROXY`.
    pub fn url(&self) -> String {
        format!("socks5h://{USER}:{}@127.0.0.1:{}", WORD.replace(' ', "%20"), self.0.port())
    }

    /// A loopback URL, under a name that only the proxy knows.
    pub fn far(url: &str) -> String {
        url.replace("127.0.0.1", FAR_HOST)
    }
}

fn serve(mut client: &TcpStream) -> io::Result<()> {
    const BY_PASSWORD: u8 = 2;
    const CONNECT_BY_NAME: [u8; 4] = [5, 1, 0, 3];
    require(take(client, 1)? == [5] && counted(client)?.contains(&BY_PASSWORD))?;
    client.write_all(&[5, BY_PASSWORD])?;
    require(take(client, 1)? == [1] && counted(client)? == USER.as_bytes())?;
    require(counted(client)? == WORD.as_bytes())?;
    client.write_all(&[1, 0])?;
    require(take(client, 4)? == CONNECT_BY_NAME && counted(client)? == FAR_HOST.as_bytes())?;
    let port = take(client, 2)?;
    let server = TcpStream::connect(("127.0.0.1", u16::from_be_bytes([port[0], port[1]])))?;
    client.write_all(&[5, 0, 0, 1, 127, 0, 0, 1, 0, 0])?;
    let pass = |mut from: &TcpStream, mut to: &TcpStream| {
        let _ = io::copy(&mut from, &mut to);
        to.shutdown(Shutdown::Both)
    };
    thread::scope(|threads| {
        threads.spawn(|| pass(client, &server));
        pass(&server, client)
    })
}

fn take(mut client: &TcpStream, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count];
    client.read_exact(&mut bytes).map(|()| bytes)
}

/// Bytes that follow their number.
fn counted(client: &TcpStream) -> io::Result<Vec<u8>> {
    take(client, take(client, 1)?[0].into())
}

fn require(holds: bool) -> io::Result<()> {
    if holds { Ok(()) } else { Err(io::Error::other("not what the proxy takes")) }
}
