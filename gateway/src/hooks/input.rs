//! Reads a hook's payload, from a pipe that may never close.

mod extent;

use std::io::{self, Read};
use std::time::{Duration, Instant};

use serde_json::Value;
use vox_hosts::read_json;
use vox_platform::stdin;
use vox_runtime::{Fault, Reason};

use self::extent::Extent;

const LIMIT: u64 = 16 * 1024 * 1024;
/// Two bytes of JSON can take hundreds once parsed.
const MOST_VALUES: usize = 250_000;
/// How long a host may fall silent before its payload is whole. A busy machine can stall it.
const STALL: Duration = Duration::from_secs(2);
/// The same where most runs are given no payload.
const TO_OFFER: Duration = Duration::from_millis(500);
/// How long a payload that trickles in may keep the hook waiting, in all.
const STDIN_TIMEOUT: Duration = Duration::from_secs(5);
const CHUNK: usize = 64 * 1024;
/// PowerShell puts one before what it pipes.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Returns as soon as one JSON object is whole. No input at all is null.
pub(super) fn read() -> Result<Value, Fault> {
    parse(TimedStdin { time_limit: STDIN_TIMEOUT })
}

/// Whether there is anything to read, or soon is.
pub(super) fn is_offered() -> bool {
    stdin::wait(TO_OFFER).is_ok() && stdin::waiting_bytes(io::stdin()) > 0
}

/// Fails when its writer is slow. Time that its reader takes does not count.
struct TimedStdin {
    time_limit: Duration,
}

impl Read for TimedStdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let asked = Instant::now();
        if !stdin::wait(STALL.min(self.time_limit))? {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.time_limit = self.time_limit.saturating_sub(asked.elapsed());
        stdin::read(io::stdin(), buffer)
    }
}

pub(super) fn parse(input: impl Read) -> Result<Value, Fault> {
    let refuse = |why: &str| Reason::BadRequest.because(format!("The payload {why}."));
    let (mut input, mut extent) = (input.take(LIMIT), Extent::default());
    let (mut bytes, mut chunk) = (Vec::new(), vec![0; CHUNK]);
    loop {
        let count = input.read(&mut chunk).map_err(|_| {
            Reason::BadRequest
                .because("No whole payload came. A hook takes one JSON object on stdin.")
        })?;
        let mut came = &chunk[..count];
        if bytes.is_empty() {
            came = came.strip_prefix(BYTE_ORDER_MARK).unwrap_or(came);
        }
        let end = extent.end_in(came);
        bytes.extend_from_slice(&came[..end.unwrap_or(came.len())]);
        match end {
            _ if extent.values > MOST_VALUES => {
                return Err(refuse("is over the limit of 250,000 JSON values"));
            }
            None if input.limit() == 0 => {
                return Err(refuse("is over the limit of 16 MiB a hook payload"));
            }
            None if count > 0 => {}
            None if bytes.is_empty() => return Ok(Value::Null),
            _ => {
                return read_json(&bytes).map_err(|error| refuse(&vox_hosts::json_problem(&error)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_stops_at_the_end_of_the_object() {
        let endless = br#"{"b":["}\"]\\"],"a":1}"#.chain(io::repeat(b'x'));
        assert_eq!(parse(endless).unwrap()["a"], 1);
    }

    #[test]
    fn what_powershell_puts_around_a_payload_is_passed_over() {
        assert_eq!(parse("\u{feff}{\r\n\"a\":1}\r\n".as_bytes()).unwrap()["a"], 1);
        assert_eq!(parse(BYTE_ORDER_MARK.chain(&b"{\"a\":1}"[..])).unwrap()["a"], 1);
    }

    #[test]
    fn each_limit_is_named() {
        let too_deep = parse(io::repeat(b'[')).unwrap_err();
        assert!(too_deep.to_string().contains("128 deep"), "{too_deep}");
        let too_long = parse(b"[".chain(io::repeat(b' '))).unwrap_err();
        assert!(too_long.to_string().contains("16 MiB"), "{too_long}");
        let too_many = parse(b"[".chain(io::repeat(b','))).unwrap_err();
        assert!(too_many.to_string().contains("250,000"), "{too_many}");
    }
}
