use std::collections::HashMap;

use vox_redact::Redactor;

use super::spoken;

fn spelled(text: &str) -> Option<String> {
    crate::spelled(text, &Redactor::new([]))
}

#[test]
fn every_mark_is_named() {
    for (written, said) in [
        ("git push --force origin +main", "git push dash dash force origin space plus main"),
        ("git branch -D fix-login", "git branch dash capital D space fix hyphen login"),
        ("rm -rf /tmp", "rm dash R F space slash tmp"),
        ("rm -rf / tmp", "rm dash R F space slash space tmp"),
        ("ls|wc>out", "ls pipe wc greater than out"),
        ("ls && pwd", "ls space ampersand ampersand space pwd"),
        ("CI=1 make", "uppercase ci equals 1 space make"),
        ("cat README.md Makefile", "cat uppercase readme dot md capital makefile"),
        ("rm slash", "rm word slash"),
        ("cat useAuth2", "cat use then capital auth then 2"),
    ] {
        assert_eq!(spelled(written).as_deref(), Some(said));
    }
}

#[test]
fn what_would_be_misheard_or_left_out_is_refused() {
    for written in [
        "",
        "g\u{456}t push",
        "git\u{a0}push",
        "ls \u{1b}[2K",
        "ls\rrm",
        "mysql --password=hunter2abc",
        "ls abcdefghijklmnopqrstuvwxyz",
        &"ls a ".repeat(50),
    ] {
        assert_eq!(spelled(written), None, "{written:?}");
    }
}

#[test]
fn no_two_commands_sound_alike() {
    let ends = [" ", "ab", "a", "A", "1", "/", "-", "|", "dash", "word", "sign", "@"];
    let (mut seen, mut commands) = (HashMap::new(), vec![String::new()]);
    for _ in 0..4 {
        commands =
            commands.iter().flat_map(|start| ends.map(|end| format!("{start}{end}"))).collect();
        for command in &commands {
            let Some(said) = spelled(command) else { continue };
            let other = seen.insert(said.to_lowercase(), command.clone());
            assert!(other.as_ref().is_none_or(|other| other == command), "{command:?}, {other:?}");
        }
    }
    assert!(seen.len() > 10_000);
}

#[test]
fn fuzz_speech_leaves_a_spelling_alone() {
    vox_fuzz::check("[ -~]{1,24}|[a-z0-9 ]{1,24}", |written| {
        if let Some(said) = spelled(&written) {
            let sentence = format!("It is {said} there.");
            assert_eq!(spoken(&sentence).join(" "), sentence);
        }
    });
}
