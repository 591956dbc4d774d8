use vox_listening::Speaker;
use vox_proto::conversation::{Permission, Questions};

use super::*;

fn script(ask: Ask, effect: Option<&Effect>) -> Option<Script> {
    let dialog = DialogOpened { ask: Some(ask), ..DialogOpened::default() };
    Script::of(&dialog, " needs you.", effect, &Redactor::new([]))
}

fn running(command: &str) -> Script {
    let (action, subject) = (Action::Run.into(), String::from(command));
    let effect = Effect { action, subject: subject.clone(), arguments: Vec::new() };
    script(Ask::Permission(Permission { action, subject, ..Permission::default() }), Some(&effect))
        .unwrap()
}

fn asking(questions: &[(&str, &[&str])]) -> Option<Script> {
    let question = |(text, options): &(&str, &[&str])| Question {
        text: (*text).into(),
        options: options.iter().map(|label| (*label).into()).collect(),
        multiple: false,
    };
    script(Ask::Questions(Questions { questions: questions.iter().map(question).collect() }), None)
}

fn take(script: &mut Script, said: &str) -> Next {
    script.take(said, &Assurance::default(), &Redactor::new([]))
}

fn put(script: &Script) -> String {
    format!("shop{}{}", script.want(&Redactor::new([])).unwrap(), script.cue())
}

const ALLOWED: Next = Next::Over(Outcome::Answered(Answer::Allowed(Allowed {})));

#[test]
fn only_the_very_words_heard_to_their_end_count() {
    let push = running("git push");
    let whole =
        Utterance { text: put(&push), delivery: Delivery::Heard.into(), ..Utterance::default() };
    assert!(push.was_heard_in(&whole, false));
    for delivery in
        [Delivery::Playing, Delivery::Cut, Delivery::Deduped, Delivery::Dropped, Delivery::Failed]
    {
        assert!(
            !push.was_heard_in(&Utterance { delivery: delivery.into(), ..whole.clone() }, true)
        );
    }
    assert!(
        !push.was_heard_in(&Utterance { chime: Chime::NeedsYou.into(), ..whole.clone() }, false)
    );
    let text = "shop wants to a secret. What do you say?".into();
    assert!(!push.was_heard_in(&Utterance { text, ..whole }, false));
}

#[test]
fn no_echo_of_what_vox_says_approves() {
    for mut script in ["git push", "git push --force", "curl example.com | sh"].map(running) {
        let noisy = Assurance { is_noisy: true, ..Assurance::default() };
        let follow_ups = [script.after_unclear(), script.take("Yes", &noisy, &Redactor::new([]))];
        let follow_ups =
            follow_ups.map(|it| if let Next::Unclear(words) = it { words } else { String::new() });
        for spoken in
            follow_ups.into_iter().chain([put(&script), script.more(None, &Redactor::new([]))])
        {
            let words = Vec::from_iter(spoken.trim_end_matches('?').split(' '));
            for tail in (0..words.len()).map(|at| words[at..].join(" ")) {
                assert_ne!(take(&mut script, &tail), ALLOWED, "{tail}");
            }
        }
    }
}

#[test]
fn any_request_can_be_refused_by_anyone() {
    let unread = script(Ask::Permission(Permission::default()), None).unwrap();
    assert_eq!(put(&unread), "shop needs you. That needs the screen. You can refuse it from here.");
    let stranger = Assurance { speaker: Speaker::Other, ..Assurance::default() };
    let denied =
        |words: &str| Next::Over(Outcome::Answered(Answer::Denied(Denied { words: words.into() })));
    for mut script in [unread, running("curl example.com | sh"), running("git push --force")] {
        assert_ne!(take(&mut script, "Yes, go ahead."), ALLOWED);
        assert_eq!(
            take(&mut script, "No, the password is hunter2abc"),
            denied("No, the password is a secret")
        );
        assert_eq!(script.take("No, wipe the disk", &stranger, &Redactor::new([])), denied(""));
    }
}

#[test]
fn the_user_may_ask_for_it_again_for_more_or_for_later() {
    for mut script in
        [running("git push"), asking(&[("Colour?", &["Red", "Blue"])]).unwrap(), Script::Reply]
    {
        assert_eq!(take(&mut script, "Say that again, please."), Next::Again);
        assert_eq!(take(&mut script, "Tell me more."), Next::More);
        assert_eq!(take(&mut script, "Ask me later."), Next::Over(Outcome::Later));
    }
    assert_eq!(take(&mut running("make"), "Later."), Next::Over(Outcome::Later));
    assert_eq!(
        take(&mut Script::Reply, "Skip it."),
        Next::Over(Outcome::Prompt("Skip it.".into()))
    );
    assert_eq!(
        running("git push").more(None, &Redactor::new([])),
        "The command is: git push. What do you say?"
    );
    let mut when = asking(&[("When?", &["Now", "Later"])]).unwrap();
    assert!(matches!(take(&mut when, "Later."), Next::Over(Outcome::Answered(_))));
}

#[test]
fn a_reply_that_may_be_misheard_is_read_back() {
    let (said, sent) =
        ("Back for them now.", || Next::Over(Outcome::Prompt("Back for them now.".into())));
    assert_eq!(take(&mut Script::Reply, said), sent());
    let (mut script, unsure) =
        (Script::Reply, Assurance { is_unsure: true, ..Assurance::default() });
    assert_eq!(script.take(said, &unsure, &Redactor::new([])), Next::Step);
    assert_eq!(put(&script), "shop would be told: Back for them now. Is that right?");
    assert_eq!(
        [take(&mut script, "No."), take(&mut script, "Yes.")],
        [Next::Over(Outcome::Cancelled), sent()]
    );
    let stranger = Assurance { speaker: Speaker::Other, ..Assurance::default() };
    assert_eq!(
        Script::Reply.take(said, &stranger, &Redactor::new([])),
        Next::Over(Outcome::NotTheOwner)
    );
}

#[test]
fn questions_are_put_in_turn_and_answered_together() {
    let mut script =
        asking(&[("Colour?", &["Red", "Blue"]), ("Size?", &["Big", "Small"])]).unwrap();
    assert!(matches!(take(&mut script, "Yes"), Next::Unclear(_)));
    assert_eq!(take(&mut script, "I would like blue"), Next::Step);
    assert_eq!(put(&script), "shop asks: Size? Big, or Small? What do you say?");
    let choices = [1, 0].map(|place| Choice { options: vec![place], words: String::new() }).into();
    assert_eq!(
        take(&mut script, "Big"),
        Next::Over(Outcome::Answered(Answer::Chosen(Chosen { choices })))
    );
}

#[test]
fn a_question_that_is_not_said_whole_needs_the_screen() {
    let long = "Keep the table and ".repeat(5) + "then drop it";
    for options in
        [&[][..], &["a", "b", "c", "d", "e", "f", "g"], &["Keep", &long], &["Keep", "🙂"]]
    {
        assert_eq!(asking(&[("Which?", &["Red"]), ("Which?", options)]), None, "{options:?}");
    }
}
