//! What Vox says in its own voice during a cloud call.
//!
//! A vendor's model rewords what it is given, so it is never trusted to ask for a confirmation.

use std::collections::VecDeque;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::time::Instant;
use vox_runtime::Fault;

use crate::agent::{Question, QuestionId};
use crate::voice::Voice;

const MOST_WAITING: usize = 8;

pub(super) struct Announcements {
    voice: Voice,
    /// Only the first is being said.
    lines: VecDeque<Announcement>,
    question: Option<Asked>,
}

struct Announcement {
    is_question: bool,
    saying: BoxFuture<'static, Result<bool, Fault>>,
}

/// A question that has not been answered.
pub(super) struct Asked {
    pub(super) id: QuestionId,
    /// When it ended, if all of it has been heard.
    pub(super) heard_at: Option<Instant>,
}

impl Announcements {
    pub(super) fn new(voice: Voice) -> Self {
        Self { voice, lines: VecDeque::new(), question: None }
    }

    pub(super) fn say(&mut self, words: String) {
        if self.lines.len() < MOST_WAITING {
            self.queue(words, false);
        }
    }

    pub(super) fn ask(&mut self, question: &Question) {
        self.take_question();
        self.question = Some(Asked { id: question.id, heard_at: None });
        self.queue(question.words.clone(), true);
    }

    fn queue(&mut self, words: String, is_question: bool) {
        let voice = self.voice.clone();
        let saying = async move { voice.say(&words).await }.boxed();
        self.lines.push_back(Announcement { is_question, saying });
    }

    pub(super) fn is_speaking(&self) -> bool {
        !self.lines.is_empty()
    }

    /// Stops the question too, if it is still being said.
    pub(super) fn take_question(&mut self) -> Option<Asked> {
        self.lines.retain(|line| !line.is_question);
        self.question.take()
    }

    /// Says the next line. For a question, returns whether all of it was heard. Cancel-safe.
    pub(super) async fn next(&mut self) -> Result<Option<bool>, Fault> {
        let Some(line) = self.lines.front_mut() else { return std::future::pending().await };
        let (said, is_question) = (line.saying.as_mut().await, line.is_question);
        self.lines.pop_front();
        let was_heard = said?;
        let Some(question) = self.question.as_mut().filter(|_| is_question) else {
            return Ok(None);
        };
        question.heard_at = was_heard.then(Instant::now);
        Ok(Some(was_heard))
    }
}
