use crate::{Lexicon, sentences};

fn spoken(text: &str, lexicon: &Lexicon) -> String {
    sentences(text, lexicon, &vox_redact::Redactor::new([])).remove(0).spoken
}

#[test]
fn respellings_change_only_what_is_spoken() {
    let found = sentences(
        "Pipe JSON's stdout to kubectl. All done.",
        &Lexicon::default(),
        &vox_redact::Redactor::new([]),
    );
    assert_eq!(found[0].text, "Pipe JSON's stdout to kubectl.");
    assert_eq!(found[0].spoken, "Pipe jay-sahn's standard out to cube control.");
    assert_eq!(found[1].spoken, found[1].text);
}

#[test]
fn the_built_in_lexicon_is_well_formed_and_only_for_latin_text() {
    let (_, problems) = Lexicon::with_user_file(include_str!("../lexicon/developer.txt"));
    assert_eq!(problems, []);
    assert_eq!(spoken("Пишем в stdout", &Lexicon::default()), "Пишем в stdout");
}

#[test]
fn a_user_file_is_read_leniently_and_wins() {
    let file = "\u{feff}# mine\r\nJSON = jason # short\r\n\"pull request\" => 'P R'\r\n\
        Node.js:\tnode\nmyapp\tmy app\nC# = see sharp\n東京 = とうきょう";
    let (lexicon, problems) = Lexicon::with_user_file(file);
    assert_eq!(problems, []);
    assert_eq!(
        spoken("A json Pull Request for node.js, MyApp, C# and stdin", &lexicon),
        "A jason P R for node, my app, see sharp and standard in"
    );
    assert_eq!(spoken("東京に行く", &lexicon), "とうきょうに行く");
}

#[test]
fn the_letter_a_is_told_from_the_article() {
    assert_eq!(
        spoken("A fix, 9fa1b02, at 5am", &Lexicon::default()),
        "A fix, hash 9 F eigh 1, at 5 eigh em"
    );
}

#[test]
fn a_bad_line_is_named_and_the_rest_apply() {
    let (lexicon, problems) = Lexicon::with_user_file("oops\n= x\nx =\ny = [[waI]]\nfoo = fu");
    assert_eq!(problems.len(), 4);
    assert_eq!(problems[0].to_string(), "line 1: there is no `=`; write `word = how to say it`");
    assert_eq!(spoken("foo", &lexicon), "fu");
}

#[test]
fn accents_match_however_they_are_encoded() {
    let spellings = ["caf\u{e9}", "cafe\u{301}"];
    for entry in spellings {
        let (lexicon, _) = Lexicon::with_user_file(&format!("{entry} = kaff ay"));
        for text in spellings {
            assert_eq!(spoken(text, &lexicon), "kaff ay");
        }
    }
}
