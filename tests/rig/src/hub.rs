//! A model hub on loopback, which serves the test models as well or as badly as it is told to.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use crate::test_models;

/// What the hub does with a request.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Serving {
    /// Answers 503.
    #[default]
    Nothing,
    Files,
    /// The right number of bytes, one of them wrong.
    WrongBytes,
    /// Half of the file, and then silence until the client hangs up.
    Half,
}

#[derive(Default)]
struct State {
    serving: Serving,
    served: usize,
}

pub struct Hub {
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

impl Hub {
    pub(crate) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a loopback port");
        let hub = Self { address: listener.local_addr().expect("a port"), state: Arc::default() };
        let state = Arc::downgrade(&hub.state);
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Some(state) = state.upgrade() else { return };
                std::thread::spawn(move || answer(client, state));
            }
        });
        hub
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn serve(&self, serving: Serving) {
        self.state.lock().expect("the hub").serving = serving;
    }

    /// How many files it has begun to send.
    pub fn served(&self) -> usize {
        self.state.lock().expect("the hub").served
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        // The listener wakes, finds its state gone, and ends.
        self.state = Arc::default();
        let _ = TcpStream::connect(self.address);
    }
}

fn answer(mut client: TcpStream, state: Arc<Mutex<State>>) -> io::Result<()> {
    let lines = BufReader::new(&client).lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1)?.split_once("/resolve/"));
    let serving = state.lock().expect("the hub").serving;
    let Some((repo, file)) = path.filter(|_| serving != Serving::Nothing) else {
        return client.write_all(b"HTTP/1.1 503 Unavailable\r\ncontent-length: 0\r\n\r\n");
    };
    let folder = test_models().join(repo.strip_prefix("/openai/").unwrap_or_default());
    let mut body = fs_err::read(folder.join(file.rsplit('/').next().unwrap_or(file)))?;
    state.lock().expect("the hub").served += 1;
    drop(state);

    let length = body.len();
    write!(client, "HTTP/1.1 200 OK\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n")?;
    match serving {
        Serving::WrongBytes => body[length / 2] ^= 1,
        Serving::Half => body.truncate(length / 2),
        Serving::Nothing | Serving::Files => {}
    }
    client.write_all(&body)?;
    client.read(&mut [0]).map(drop)
}
