//! The questions that Vox asks about a command: which one, what words, and whether to go ahead.

use vox_listening::{Assurance, Options, Speaker};
use vox_settings::keys;
use vox_speakable::{Verdict, verdict};

use super::{Dialogue, Ended, refuse_a_stranger};
use crate::grammar::{Command, after_phrase, parse};
use crate::names::{self, Found};
use crate::roster::Agent;
use crate::talk::Said;
use crate::wording;
use crate::words::{is_among, number, words};

/// A question, and twice more for an answer that settles nothing.
const MOST_TRIES: usize = 3;

/// Whether words that were said in place of an answer are a command. Free speech for an agent can
/// look like one, as "deny billing requests with no token" does, so less counts there.
pub(crate) fn interrupts(said: &str, is_dictated: bool, names: &[String]) -> bool {
    let is_named = |found: Found| if is_dictated { found.is_whole } else { found.is_sure };
    // "What's next?" and "what's the status?" are good questions for an agent too.
    let suits_an_agent = is_dictated
        && ["what's", "what is", "status"].iter().any(|it| said.to_lowercase().starts_with(it));
    match parse(said) {
        Some(Command::Next | Command::RollCall) => !suits_an_agent,
        Some(Command::Snooze(_)) => true,
        Some(Command::Help | Command::Player(_) | Command::Start(..)) => !is_dictated,
        Some(
            Command::Approve(who)
            | Command::Describe(who)
            | Command::Interrupt(who)
            | Command::Jump(who),
        ) => is_named(names::find(&who, names)),
        Some(Command::Deny(rest)) if is_dictated => {
            is_named(names::find(rest.split(',').next().unwrap_or_default(), names))
        }
        Some(Command::Deny(rest) | Command::Tell(rest)) => is_named(names::split(&rest, names)),
        _ => false,
    }
}

/// The place among `names` that the answer to [`wording::which`] gives.
fn chosen(said: &str, found: &Found, names: &[String]) -> Option<usize> {
    let telling = Vec::from_iter(
        words(said).into_iter().map(|it| it.plain).filter(|it| !is_among(it, "the number please")),
    );
    let ordinal =
        |word: &str| "first second third fourth fifth".split(' ').position(|it| it == word);
    let place = match &telling[..] {
        _ if found.options.len() == 1 && verdict(said) == Verdict::Yes => Some(0),
        [word] | [word, _] if telling.len() == 1 || telling[1] == "one" => {
            ordinal(word).or_else(|| usize::try_from(number(word)?).ok()?.checked_sub(1))
        }
        _ => None,
    };
    let by_name =
        || Some(names::find(&telling.join(" "), names)).filter(|it| it.is_sure)?.options.pop();
    place.and_then(|place| found.options.get(place).cloned()).or_else(by_name).map(|(at, _)| at)
}

impl Dialogue<'_> {
    pub(super) async fn ask(
        &mut self,
        words: &str,
        facts: &str,
        expected: &[String],
        is_dictated: bool,
    ) -> Result<Said, Ended> {
        let options = Options {
            expected: expected.into(),
            is_short: !is_dictated,
            checks_speaker: true,
            ..Options::default()
        };
        let said = self.talk.ask(words, facts, options).await?.ok_or(Ended::Silence)?;
        let phrase =
            self.context().settings().await.get(&keys::CALL_WAKE_PHRASE).unwrap_or_default();
        if let Some(words) = after_phrase(&said.words, &phrase).map(String::from) {
            return Err(Ended::Command(Said { words, ..said }));
        }
        let is_an_option = !is_dictated && names::find(&said.words, expected).is_sure;
        if !is_an_option && interrupts(&said.words, is_dictated, &self.roster.names()) {
            return Err(Ended::Command(said));
        }
        Ok(said)
    }

    /// The place of the one that is meant, and the words after its name.
    pub(super) async fn choose(
        &mut self,
        mut found: Found,
        names: &[String],
        noun: &str,
        heard: &mut Assurance,
    ) -> Result<(usize, String), Ended> {
        if found.is_sure {
            return Ok(found.options.remove(0));
        }
        if names.is_empty() {
            return Err(Ended::Saying(format!("There is no {noun}.")));
        }
        for _ in 0..MOST_TRIES {
            let said = self
                .ask(&wording::which(&found, names, noun), "", &names::hints(names.to_vec()), false)
                .await?;
            if let Some(at) = chosen(&said.words, &found, names) {
                *heard = heard.clone().and(said.assurance);
                // Where the name ended is then a guess.
                heard.is_unsure |= found.options.is_empty() && !found.heard.1.is_empty();
                let rest = found.options.into_iter().find(|(other, _)| *other == at);
                return Ok(rest.unwrap_or((at, found.heard.1)));
            }
            if verdict(&said.words) == Verdict::No || parse(&said.words) == Some(Command::Hush) {
                break;
            }
        }
        Err(Ended::Saying("I have done nothing.".into()))
    }

    pub(super) async fn named(&mut self, who: &str, heard: &mut Assurance) -> Result<Agent, Ended> {
        let names = self.roster.names();
        let (at, _) = self.choose(names::find(who, &names), &names, "session", heard).await?;
        Ok(self.roster.agents[at].clone())
    }

    /// The session that `rest` begins with, and the words after its name.
    pub(super) async fn named_first(
        &mut self,
        rest: &str,
        heard: &mut Assurance,
    ) -> Result<(Agent, String), Ended> {
        let names = self.roster.names();
        let (at, rest) = self.choose(names::split(rest, &names), &names, "session", heard).await?;
        Ok((self.roster.agents[at].clone(), rest))
    }

    /// `text`, or if that is empty the answer to `question`.
    pub(super) async fn or_dictated(
        &mut self,
        text: String,
        question: &str,
        heard: &mut Assurance,
    ) -> Result<String, Ended> {
        if !text.is_empty() {
            return Ok(text);
        }
        let said = self.ask(question, "", &[], true).await?;
        if said.words.is_empty() || parse(&said.words) == Some(Command::Hush) {
            return Err(Ended::Saying("I have done nothing.".into()));
        }
        *heard = heard.clone().and(said.assurance);
        Ok(said.words)
    }

    /// Whether the owner says yes to `facts`.
    pub(super) async fn confirm(&mut self, facts: &str) -> Result<bool, Ended> {
        let mut said = self.ask(&format!("{facts} What do you say?"), facts, &[], false).await?;
        for tries in 1..=MOST_TRIES {
            let again = match verdict(&said.words) {
                _ if said.assurance.takes_for_a_yes(&said.words) => return Ok(true),
                _ if tries == MOST_TRIES || parse(&said.words) == Some(Command::Hush) => break,
                Verdict::No => break,
                Verdict::Doubt => "Yes or no?",
                Verdict::Yes if said.assurance.speaker == Speaker::Doubtful => {
                    "Say: yes, go ahead, and allow it this time. What do you say?"
                }
                Verdict::Yes => "Say: yes, go ahead. What do you say?",
            };
            refuse_a_stranger(&said.assurance)?;
            said = self.ask(again, "", &[], false).await?;
        }
        Ok(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn which_one_is_answered_by_name_or_number_and_a_guess_by_a_yes() {
        let names = ["cart", "kart", "billing"].map(String::from);
        for (heard, answer, expected) in [
            ("cart", "Number two.", Some(1)),
            ("cart", "The first one, please.", Some(0)),
            ("cart", "Billing", Some(2)),
            ("cart", "Cart.", None),
            ("cart", "Yes.", None),
            ("cart", "Three.", None),
            ("building", "Yes.", Some(2)),
            ("building", "Building.", None),
            ("garden", "Yes.", None),
        ] {
            assert_eq!(chosen(answer, &names::find(heard, &names), &names), expected, "{answer}");
        }
    }

    #[test]
    fn little_of_a_reply_to_an_agent_is_taken_for_a_command() {
        for (said, in_an_answer, in_a_reply) in [
            ("Next.", true, true),
            ("Tell billing to wait.", true, true),
            ("Approve billing.", true, true),
            ("Who is waiting?", true, true),
            ("Deny billing, not yet.", true, true),
            ("Tell the user that it failed.", true, false),
            ("Deny billing requests with no token.", true, false),
            ("What's the status?", true, false),
            ("Approve it.", false, false),
            ("Stop the server.", false, false),
            ("Tell me more.", false, false),
        ] {
            let is_it = |is_dictated| {
                interrupts(said, is_dictated, &["billing".into(), "shop users".into()])
            };
            assert_eq!((is_it(false), is_it(true)), (in_an_answer, in_a_reply), "{said}");
        }
    }
}
