//! A plain server on a free port, for a fake that has to decide each byte that it sends.

use std::io::{self, BufRead, BufReader, Read};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

/// Dropping it closes the port.
pub struct Loopback {
    address: SocketAddr,
    is_closed: Arc<AtomicBool>,
}

impl Loopback {
    /// Each connection gets a thread. Errors are dropped, as a client is free to hang up.
    pub fn start(serve: impl Fn(&TcpStream) -> io::Result<()> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port");
        let address = listener.local_addr().expect("a port");
        let (is_closed, serve) = (Arc::<AtomicBool>::default(), Arc::new(serve));
        let server = Self { address, is_closed: Arc::clone(&is_closed) };
        thread::spawn(move || {
            let is_open = |_: &TcpStream| !is_closed.load(Ordering::SeqCst);
            for client in listener.incoming().flatten().take_while(is_open) {
                let serve = Arc::clone(&serve);
                thread::spawn(move || serve(&client));
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub(crate) fn port(&self) -> u16 {
        self.address.port()
    }
}

impl Drop for Loopback {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        // This wakes the listener.
        let _ = TcpStream::connect(self.address);
    }
}

/// Reads one HTTP request, and returns its path, less any query, and its body.
pub fn read_request(client: &TcpStream) -> io::Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(client);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| {
        line.to_lowercase().strip_prefix("content-length:")?.trim().parse::<usize>().ok()
    });
    let mut body = vec![0; length.unwrap_or_default()];
    reader.read_exact(&mut body)?;
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1));
    Ok((path.unwrap_or_default().into(), body))
}

pub(crate) fn wait_for_hang_up(mut client: &TcpStream) -> io::Result<()> {
    io::copy(&mut client, &mut io::sink()).map(drop)
}
