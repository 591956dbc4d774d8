//! A slow stretch of network on loopback, which also counts what crosses it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::Loopback;

const SEGMENT: usize = 1448;
/// IP and TCP headers, on a segment and again on its acknowledgement.
const HEADERS: usize = 2 * 52;

pub struct Relay {
    pub port: u16,
    bytes: Arc<AtomicUsize>,
    _server: Loopback,
}

impl Relay {
    /// Passes connections on to `port`. Each way takes half of `round_trip`, give or take `jitter`.
    pub fn start(port: u16, round_trip: Duration, jitter: Duration) -> Self {
        let bytes = Arc::<AtomicUsize>::default();
        let counted = Arc::clone(&bytes);
        let delay = move || round_trip / 2 - jitter + (2 * jitter).mul_f64(fastrand::f64());
        let server = Loopback::start(move |near| {
            let far = TcpStream::connect(("127.0.0.1", port))?;
            carry(near, &far, delay, counted.clone());
            carry(&far, near, delay, counted.clone());
            Ok(())
        });
        Self { port: server.port(), bytes, _server: server }
    }

    /// Both ways together, with the headers that a real network would add.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }
}

/// In order, as TCP is: what is late holds up what follows it.
fn carry(
    from: &TcpStream,
    to: &TcpStream,
    delay: impl Fn() -> Duration + Send + 'static,
    bytes: Arc<AtomicUsize>,
) {
    let [mut from, mut to] = [from, to].map(|end| end.try_clone().expect("a second handle"));
    to.set_nodelay(true).expect("an open socket");
    let (sent, in_flight) = mpsc::sync_channel::<(Instant, Vec<u8>)>(4096);
    thread::spawn(move || {
        let mut segment = [0; SEGMENT];
        while let Ok(count @ 1..) = from.read(&mut segment) {
            bytes.fetch_add(count + HEADERS, Ordering::Relaxed);
            if sent.send((Instant::now() + delay(), segment[..count].into())).is_err() {
                return;
            }
        }
    });
    thread::spawn(move || {
        let _ = in_flight.iter().try_for_each(|(due, segment)| {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&segment)
        });
        let _ = to.shutdown(Shutdown::Both);
    });
}
