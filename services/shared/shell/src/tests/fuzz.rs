use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::sample::select;

use super::{dangers, ordinary, read, screen, spoken};
use crate::Approval;

const HARMLESS: [&str; 8] = [
    "ls -la src",
    "cargo test 2>&1 | tail -5",
    "git status",
    "echo 'a; b'",
    "cd web",
    "grep -rn \"a|b\" .",
    "git commit -m \"$(cat <<'EOF'\nIt's done (at last\nEOF\n)\"",
    "npm run build",
];
/// Each with words that say it.
const DANGEROUS: [(&str, &str); 8] = [
    ("rm -rf build", "delete"),
    ("git push --force", "force push"),
    ("git reset --hard", "discard"),
    ("sudo ls", "as root"),
    ("cat .env", "secrets"),
    ("tee /etc/hosts", "outside the repo"),
    ("touch .git/hooks/pre-push", "hidden"),
    ("npm publish", "publish"),
];
/// Places where a shell runs what stands for the `@`.
const SETTINGS: [&str; 24] = [
    "@",
    "( @ )",
    "{ @; }",
    "! @",
    "time @",
    "echo $( @ )",
    "echo \"a $( @ ) b\"",
    "x=$( @ )",
    "cat <( @ )",
    "ls > >( @ )",
    "cat <<< \"$( @ )\"",
    "if true; then @; fi",
    "if @; then ls; fi",
    "for x in a b; do @; done",
    "while @; do ls; done",
    "case a in a) @;; esac",
    "f() { @; }",
    "[[ -n $( @ ) ]]",
    "echo ${x:-$( @ )}",
    "true || @",
    "ls | { @; }",
    "git log --grep \"$( @ )\"",
    "CI=$( @ ) make",
    "cat < \"$( @ )\"",
];
const WRAPPERS: [&str; 9] = [
    "@",
    "env CI=1 @",
    "timeout 5 @",
    "nice -n 5 nohup @",
    "command @",
    "bash -c '@'",
    "eval '@'",
    "echo `@`",
    "uv run @",
];

fn samples() -> impl Iterator<Item = &'static str> {
    let rows = dangers::ROWS.iter().chain(screen::ROWS).map(|row| row.0);
    rows.chain(ordinary::ROWS.iter().map(|row| row.0))
}

fn is_said_as_written(command: &str) {
    let wish = read(command).wish;
    assert!(wish.chars().all(|c| c.is_ascii_alphanumeric() || " ,".contains(c)), "{wish}");
    let notice = format!("shop wants to {wish}.");
    assert_eq!(spoken(&notice), [notice.as_str()], "{command}");
}

#[test]
fn fuzz_a_wish_is_one_sentence_that_speech_leaves_alone() {
    samples().for_each(is_said_as_written);
    vox_fuzz::check(vox_fuzz::text(samples()), |command| is_said_as_written(&command));
    let commands =
        "(cat|rm|touch|tool|git push|make|curl|sed -i) '[ -~]{1,24}' [a-zA-Z0-9._-]{0,8}";
    vox_fuzz::check(commands, |command| is_said_as_written(&command));
}

#[test]
fn fuzz_any_run_of_syntax_is_read() {
    let parts = "$( ) ( ${ } { $(( )) $[ [[ ]] ` ' \" \\ << <<- <<< < > >& | & ; ;; # $ E a 1 = \
        cat if then fi case in esac é";
    let parts: Vec<&str> = parts.split(' ').chain([" ", " ", "\n", "\n", "\t"]).collect();
    vox_fuzz::check(prop::collection::vec(select(parts), 0..24), |parts| {
        is_said_as_written(&parts.concat());
    });
}

#[test]
fn fuzz_a_here_document_never_stalls_the_parser() {
    let parts = [
        "$(", "${", "$((", ")", "}", "<<", "<<-", " ", "\t", "\n", "E", "''", "\\", "#", ">&", "\"",
    ];
    vox_fuzz::check(prop::collection::vec(select(parts.to_vec()), 0..14), |parts| {
        read(&parts.concat());
    });
}

#[test]
fn fuzz_a_danger_is_said_wherever_it_stands() {
    let steps = prop::collection::vec(
        (select(&HARMLESS[..]), select(&[" && ", "; ", "\n", " || ", " & "][..])),
        0..4,
    );
    let settings = prop::collection::vec(select(&SETTINGS[..]), 0..3);
    let inputs = (steps, 0..4_usize, select(&DANGEROUS[..]), select(&WRAPPERS[..]), settings);
    vox_fuzz::check(inputs, |(steps, at, (danger, words), wrapper, settings)| {
        let hidden = settings
            .iter()
            .fold(wrapper.replace('@', danger), |inner, outer| outer.replace('@', &inner));
        let mut parts: Vec<String> =
            steps.iter().map(|(step, end)| format!("{step}{end}")).collect();
        parts.insert(at.min(parts.len()), hidden + "\n");
        let command = parts.concat() + "true";
        let reading = read(&command);
        assert_ne!(reading.approval, Approval::Yes, "{command}");
        // The parser ends a substitution at the bracket of a case's pattern.
        let is_unparsed =
            matches!(reading.approval, Approval::Screen(_)) && command.contains("( case");
        assert!(reading.wish.contains(words) || is_unparsed, "{command}: {reading:?}");
    });
}

#[test]
fn deep_or_long_commands_are_read_quickly_on_a_small_stack() {
    let openers = "$( ( ${a:- $(( $[ `( \"$( <( {_ if_ !_ [[_!_ env_ eval_ sudo_ tool_git_ {a,b} \
        a=$a$a; for_a_in_1_2_3_4_5_6_7_8;do_ case_a_in_a) $(cat_<<E\n ${a[ a[ a[$( a[${a:- [ $\\\n( a=( ../ cd_a;";
    let work = move || {
        for opener in openers.split(' ').map(|opener| opener.replace('_', " ")) {
            for (count, closer) in [7, 8, 39, 250, 4000]
                .into_iter()
                .flat_map(|count| ["", ")", "}", ";done"].map(|it| (count, it)))
            {
                for start in ["", "echo ", "echo $("] {
                    let (command, began) = (
                        format!("{start}{}a{}", opener.repeat(count), closer.repeat(count)),
                        Instant::now(),
                    );
                    read(&command);
                    assert!(began.elapsed() < Duration::from_secs(5), "{command:.80}");
                }
            }
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}
