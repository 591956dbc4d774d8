//! The socket to a vendor: watched for silence, and with its troubles put in words.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::{Instant, timeout};
use vox_runtime::{Fault, Reason};
use vox_vendor::{Account, Frame, Socket, VendorError};

const TO_SEND: Duration = Duration::from_secs(10);
const TO_GREET: Duration = Duration::from_secs(15);
const TO_CLOSE: Duration = Duration::from_secs(2);
const PING_AFTER: Duration = Duration::from_secs(5);
const TO_PONG: Duration = Duration::from_secs(10);

pub(crate) enum Received {
    Message(Value),
    Closed { is_normal: bool, reason: String },
}

pub(crate) struct Link {
    socket: Socket,
    account: Account,
    keep_alive: KeepAlive,
}

/// A network that has gone away ends no connection.
enum KeepAlive {
    Heard(Instant),
    Pinged(Instant),
}

impl KeepAlive {
    fn is_ping_due(&mut self, now: Instant) -> Result<bool, VendorError> {
        match *self {
            Self::Heard(at) if now >= at + PING_AFTER => {
                *self = Self::Pinged(now);
                Ok(true)
            }
            Self::Pinged(at) if now >= at + TO_PONG => {
                Err(VendorError::stalled("the connection went silent"))
            }
            _ => Ok(false),
        }
    }
}

impl Link {
    pub(crate) fn new(socket: Socket, account: Account) -> Self {
        Self { socket, account, keep_alive: KeepAlive::Heard(Instant::now()) }
    }

    /// Sends the first message, and reads on until `accept` makes something of an answer.
    pub(crate) async fn greet<T>(
        &mut self,
        first: &Value,
        mut accept: impl FnMut(Received) -> Result<Option<T>, VendorError>,
    ) -> Result<T, Fault> {
        self.send(first).await?;
        let answering = async {
            loop {
                let accepted = accept(self.next().await?).map_err(|it| self.explain(it))?;
                if let Some(accepted) = accepted {
                    return Ok(accepted);
                }
            }
        };
        let answered = timeout(TO_GREET, answering).await;
        answered.unwrap_or_else(|_| Err(self.explain(VendorError::stalled("it did not answer"))))
    }

    pub(crate) async fn send(&mut self, message: &Value) -> Result<(), Fault> {
        let sent = timeout(TO_SEND, self.socket.send(message)).await;
        // If sending fails, reading goes on to find out why, which a vendor says as it hangs up.
        sent.map(drop).map_err(|_| self.explain(VendorError::stalled("it stopped listening")))
    }

    /// Cancel-safe.
    pub(crate) async fn next(&mut self) -> Result<Received, Fault> {
        loop {
            let frame = self.socket.frame().await.map_err(|it| self.explain(it))?;
            self.keep_alive = KeepAlive::Heard(Instant::now());
            match frame {
                Frame::Json(message) => return Ok(Received::Message(message)),
                Frame::Closed { is_normal, reason } => {
                    return Ok(Received::Closed { is_normal, reason });
                }
                Frame::Unreadable => return Err(self.explain(malformed())),
                Frame::Pulse => {}
            }
        }
    }

    pub(crate) async fn keep_alive(&mut self, now: Instant) -> Result<(), Fault> {
        if self.keep_alive.is_ping_due(now).map_err(|trouble| self.explain(trouble))? {
            drop(timeout(TO_SEND, self.socket.ping()).await);
        }
        Ok(())
    }

    pub(crate) fn explain(&self, trouble: VendorError) -> Fault {
        explain(&self.account, trouble)
    }

    /// After a `farewell`, it is for the vendor to hang up.
    pub(crate) async fn close(mut self, farewell: Option<Value>) {
        if let Some(farewell) = farewell {
            let parting = async {
                self.socket.send(&farewell).await?;
                while !matches!(self.socket.frame().await?, Frame::Closed { .. }) {}
                Ok::<(), VendorError>(())
            };
            drop(timeout(TO_CLOSE, parting).await);
        }
        drop(timeout(TO_CLOSE, self.socket.close()).await);
    }
}

/// The usual advice is about speech, whose settings are not a call's.
pub(crate) fn explain(account: &Account, trouble: VendorError) -> Fault {
    account.explain(match trouble.reason {
        Reason::QuotaSpent => trouble.advising("Add credit there, or set `call.engine` to local."),
        Reason::ModelRetired => trouble.advising("Change or unset `call.model`."),
        Reason::UnknownVoice => trouble.advising("Change or unset `call.voice`."),
        Reason::VendorRefused => trouble.advising(
            "Check `call.model`, `call.voice` and the key's permissions, or start another call.",
        ),
        _ => trouble,
    })
}

/// The parser's own complaint would quote the message.
pub(crate) fn read<T: DeserializeOwned>(message: Value) -> Result<T, VendorError> {
    serde_json::from_value(message).map_err(|_| malformed())
}

pub(crate) fn malformed() -> VendorError {
    VendorError::unavailable("it sent a malformed message")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_socket_is_pinged_once_and_given_up_only_after_time_to_answer() {
        let start = Instant::now();
        let mut keep_alive = KeepAlive::Heard(start);
        // The machine sleeps for most of a minute.
        let due =
            [4, 60, 69, 70].map(|at| keep_alive.is_ping_due(start + Duration::from_secs(at)).ok());
        assert_eq!(due, [Some(false), Some(true), Some(false), None]);
    }
}
