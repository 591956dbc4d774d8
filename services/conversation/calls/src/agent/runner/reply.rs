//! One reply of the agent's, sorted as it streams into clauses to speak and tools to start.

use tokio_util::sync::CancellationToken;

use super::Event;
use crate::agent::clauses::Clauses;
use crate::agent::convention::{Parser, Piece};
use crate::agent::tools::{Pending, Tools, at_once};

const LONGEST: usize = 64 * 1024;
const MOST_REQUESTS: usize = 16;

pub(super) struct Reply {
    tools: Tools,
    takes_requests: bool,
    sure: CancellationToken,
    /// Requests that came before the turn was sure.
    held: Vec<Piece>,
    parser: Parser,
    clauses: Clauses,
    length: usize,
    pub(super) requests: Vec<Pending>,
    pub(super) has_spoken: bool,
}

impl Reply {
    pub(super) fn new(tools: &Tools, takes_requests: bool, sure: &CancellationToken) -> Self {
        Self {
            tools: tools.clone(),
            takes_requests,
            sure: sure.clone(),
            held: Vec::new(),
            parser: Parser::default(),
            clauses: Clauses::new(tools.state().secrets.clone(), tools.setup.redactor.clone()),
            length: 0,
            requests: Vec::new(),
            has_spoken: false,
        }
    }

    pub(super) fn feed(&mut self, delta: &str) -> Vec<Event> {
        self.length += delta.len();
        if self.is_too_long() {
            return Vec::new();
        }
        self.parser.feed(delta).into_iter().filter_map(|piece| self.take(piece)).collect()
    }

    pub(super) fn end_message(&mut self) -> Vec<Event> {
        let last = self.parser.finish().and_then(|piece| self.take(piece));
        let rest = self.clauses.finish().and_then(|rest| self.say(rest));
        last.into_iter().chain(rest).collect()
    }

    pub(super) async fn until_held_may_start(&self) {
        if self.held.is_empty() {
            std::future::pending().await
        }
        self.sure.cancelled().await;
    }

    pub(super) fn start_held(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.held).into_iter().filter_map(|piece| self.take(piece)).collect()
    }

    pub(super) fn is_too_long(&self) -> bool {
        self.length > LONGEST
    }

    fn take(&mut self, piece: Piece) -> Option<Event> {
        let (event, pending) = match piece {
            Piece::Words(words) => return self.clauses.feed(&words).and_then(|it| self.say(it)),
            _ if !self.takes_requests || self.requests.len() >= MOST_REQUESTS => return None,
            _ if !self.sure.is_cancelled() || !self.held.is_empty() => {
                self.held.push(piece);
                return None;
            }
            Piece::Request(name, arguments) => {
                (Some(Event::Working), self.tools.run(&name, arguments))
            }
            Piece::Malformed(fault) => (None, at_once(self.tools.setup.failed("request", fault))),
        };
        self.tools.state().add_news(pending.clone());
        self.requests.push(pending);
        event
    }

    fn say(&mut self, clauses: String) -> Option<Event> {
        self.has_spoken |= !clauses.trim().is_empty();
        self.has_spoken.then_some(Event::Text(clauses))
    }
}
