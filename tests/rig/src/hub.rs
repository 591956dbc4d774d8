//! A model hub on loopback, which serves the test models as well or as badly as it is told to.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex};

use crate::loopback::{Loopback, read_request, wait_for_hang_up};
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
    offered: BTreeMap<String, Vec<u8>>,
}

pub struct Hub {
    server: Loopback,
    state: Arc<Mutex<State>>,
}

impl Hub {
    pub(crate) fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        Self { server: Loopback::start(move |client| answer(client, &shared)), state }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    pub fn serve(&self, serving: Serving) {
        self.state.lock().expect("the hub").serving = serving;
    }

    /// Serves a file of this name in any repository, beside the test models.
    pub fn offer(&self, name: &str, bytes: Vec<u8>) {
        self.state.lock().expect("the hub").offered.insert(name.into(), bytes);
    }

    /// How many files it has begun to send.
    pub fn served(&self) -> usize {
        self.state.lock().expect("the hub").served
    }
}

fn answer(mut client: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let (path, _) = read_request(client)?;
    let serving = state.lock().expect("the hub").serving;
    let Some((repo, file)) = path.split_once("/resolve/").filter(|_| serving != Serving::Nothing)
    else {
        return client.write_all(b"HTTP/1.1 503 Unavailable\r\ncontent-length: 0\r\n\r\n");
    };
    let folder = test_models().join(repo.strip_prefix("/openai/").unwrap_or_default());
    let name = file.rsplit('/').next().unwrap_or(file);
    let offered = state.lock().expect("the hub").offered.get(name).cloned();
    // A file is streamed, as on a slow disk Vox would give up before all of it had been read.
    let (length, mut body): (u64, Box<dyn Read>) = match offered {
        Some(bytes) => (bytes.len() as u64, Box::new(io::Cursor::new(bytes))),
        None => {
            let file = fs_err::File::open(folder.join(name))?;
            (file.metadata()?.len(), Box::new(BufReader::with_capacity(1 << 16, file)))
        }
    };
    state.lock().expect("the hub").served += 1;

    write!(client, "HTTP/1.1 200 OK\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n")?;
    io::copy(&mut body.by_ref().take(length / 2), &mut client)?;
    if serving == Serving::WrongBytes {
        let mut byte = [0];
        body.read_exact(&mut byte)?;
        client.write_all(&[byte[0] ^ 1])?;
    }
    if serving != Serving::Half {
        io::copy(&mut body, &mut client)?;
    }
    wait_for_hang_up(client)
}
