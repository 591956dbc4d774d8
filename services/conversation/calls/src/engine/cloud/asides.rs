//! What Vox says in its own voice during a cloud call, and the launch that a yes sets off.
//!
//! A vendor's model rewords what it is given, so it is never trusted to ask for a confirmation.

use std::collections::VecDeque;

use crate::agent::{Outcome, QuestionId, Running, Tools};
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::time::Instant;
use vox_runtime::Fault;

use crate::voice::Voice;

const MOST_WAITING: usize = 8;

pub(super) enum News {
    Said,
    /// The question is over, and whether it was heard to its end.
    Asked(bool),
    Launched(Outcome),
}

/// What the user's words did about a launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    Unasked,
    Confirmed,
    Unconfirmed,
}

pub(super) struct Asides {
    voice: Voice,
    tools: Tools,
    /// Only the first is being said.
    lines: VecDeque<Aside>,
    question: Option<Question>,
    launches: FuturesUnordered<Running>,
}

struct Aside {
    is_question: bool,
    saying: BoxFuture<'static, Result<bool, Fault>>,
}

enum Question {
    Asking(QuestionId),
    /// To its end, at that time.
    Heard(QuestionId, Instant),
    Unheard,
}

impl Asides {
    pub(super) fn new(voice: Voice, tools: Tools) -> Self {
        let (lines, launches) = Default::default();
        Self { voice, tools, lines, question: None, launches }
    }

    pub(super) fn say(&mut self, words: String) {
        if self.lines.len() < MOST_WAITING {
            self.queue(words, false);
        }
    }

    pub(super) fn ask(&mut self, question: &crate::agent::Question) {
        self.lines.retain(|line| !line.is_question);
        self.question = Some(Question::Asking(question.id));
        self.queue(question.words.clone(), true);
    }

    fn queue(&mut self, words: String, is_question: bool) {
        let voice = self.voice.clone();
        let saying = async move { voice.say(&words).await }.boxed();
        self.lines.push_back(Aside { is_question, saying });
    }

    pub(super) fn is_speaking(&self) -> bool {
        !self.lines.is_empty()
    }

    pub(super) fn is_launching(&self) -> bool {
        !self.launches.is_empty()
    }

    /// Words that `began` before the question had ended do not answer it.
    pub(super) fn user_said(&mut self, words: &str, began: Instant) -> Answer {
        self.lines.retain(|line| !line.is_question);
        let question = self.question.take();
        if let Some(Question::Heard(id, ended)) = question
            && ended <= began
        {
            self.tools.question_heard(id, ended.into_std());
        }
        match self.tools.user_said(words) {
            Some(launch) => {
                self.launches.push(launch);
                Answer::Confirmed
            }
            None if question.is_some() => Answer::Unconfirmed,
            None => Answer::Unasked,
        }
    }

    /// Cancel-safe.
    pub(super) async fn next(&mut self) -> Result<News, Fault> {
        let first = async {
            match self.lines.front_mut() {
                Some(line) => (line.saying.as_mut().await, line.is_question),
                None => std::future::pending().await,
            }
        };
        let (said, is_question) = tokio::select! {
            Some(outcome) = self.launches.next() => return Ok(News::Launched(outcome)),
            said = first => said,
        };
        self.lines.pop_front();
        let was_heard = said?;
        if is_question && let Some(Question::Asking(id)) = self.question {
            let heard = Question::Heard(id, Instant::now());
            self.question = Some(if was_heard { heard } else { Question::Unheard });
            return Ok(News::Asked(was_heard));
        }
        Ok(News::Said)
    }
}
