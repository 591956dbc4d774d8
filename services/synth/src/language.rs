//! Language codes, and which languages a piece of writing could be in.

use unicode_script::{Script, UnicodeScript};

/// Each script's languages, the likeliest first. Any other language is in Latin letters.
const WRITTEN_IN: &[(Script, &[&str])] = &[
    (Script::Arabic, &["ar", "fa", "ur", "ps", "sd", "ug"]),
    (Script::Armenian, &["hy", "hyw"]),
    (Script::Bengali, &["bn", "as"]),
    (Script::Cyrillic, &["ru", "uk", "bg", "sr", "be", "kk", "mk", "ky", "mn", "tt", "ba", "cv"]),
    (Script::Devanagari, &["hi", "mr", "ne", "kok"]),
    (Script::Ethiopic, &["am", "ti"]),
    (Script::Georgian, &["ka"]),
    (Script::Greek, &["el", "grc"]),
    (Script::Gujarati, &["gu"]),
    (Script::Gurmukhi, &["pa"]),
    (Script::Han, &["zh", "yue", "hak", "ja"]),
    (Script::Hangul, &["ko"]),
    (Script::Hebrew, &["he"]),
    (Script::Hiragana, &["ja"]),
    (Script::Kannada, &["kn"]),
    (Script::Malayalam, &["ml"]),
    (Script::Myanmar, &["my"]),
    (Script::Oriya, &["or"]),
    (Script::Sinhala, &["si"]),
    (Script::Tamil, &["ta"]),
    (Script::Telugu, &["te"]),
    (Script::Thai, &["th"]),
];
const IN_LATIN_AND_CYRILLIC: [&str; 3] = ["bs", "sr", "uz"];

/// `en` for `en_US`, under the name that most people use for it.
pub(crate) fn base(code: &str) -> String {
    let base = code.split(['-', '_', '+']).next().unwrap_or_default().to_ascii_lowercase();
    match base.as_str() {
        "cmn" => "zh".into(),
        "no" => "nb".into(),
        _ => base,
    }
}

/// `en-US` for `en_US`.
pub(crate) fn tag(code: &str) -> String {
    code.replace('_', "-")
}

/// Whether the codes agree in their region too.
pub(crate) fn same_locale(a: &str, b: &str) -> bool {
    tag(a).eq_ignore_ascii_case(&tag(b))
}

/// The languages whose voices could read `text`, the likeliest first.
pub(crate) fn likely_for(text: &str) -> &'static [&'static str] {
    match main_script(text) {
        None | Some(Script::Latin) => &["en"],
        Some(script) => languages_in(script),
    }
}

/// Whether a voice of this language can make sense of `text`.
pub(crate) fn reads(code: &str, text: &str) -> bool {
    let base = base(code);
    let is_written_in = |script| languages_in(script).contains(&base.as_str());
    match main_script(text) {
        None => true,
        Some(Script::Latin | Script::Cyrillic) if IN_LATIN_AND_CYRILLIC.contains(&&*base) => true,
        // Names from code are in Latin letters in any language.
        Some(Script::Latin) => {
            !WRITTEN_IN.iter().any(|(script, _)| is_written_in(*script))
                || scripts(text).any(is_written_in)
        }
        Some(script) => is_written_in(script),
    }
}

fn languages_in(script: Script) -> &'static [&'static str] {
    let row = WRITTEN_IN.iter().find(|(known, _)| *known == script);
    row.map_or(&[], |(_, languages)| languages)
}

fn scripts(text: &str) -> impl Iterator<Item = Script> {
    text.chars().filter(|c| c.is_alphabetic()).filter_map(|letter| match letter.script() {
        Script::Common | Script::Inherited => None,
        Script::Katakana => Some(Script::Hiragana),
        script => Some(script),
    })
}

pub(crate) fn is_in_latin(text: &str) -> bool {
    main_script(text) == Some(Script::Latin)
}

pub(crate) fn has_kanji(code: &str, text: &str) -> bool {
    base(code) == "ja" && scripts(text).any(|script| script == Script::Han)
}

/// Of the agent's own words, which a long name before them must not outweigh.
fn main_script(text: &str) -> Option<Script> {
    let text = vox_speakable::without_lead_in(text);
    let has_kana = scripts(text).any(|script| script == Script::Hiragana);
    let mut tally: Vec<(Script, usize)> = Vec::new();
    for script in scripts(text) {
        // One of these says as much as a few letters of an alphabet.
        let (script, weight) = match script {
            Script::Han if has_kana => (Script::Hiragana, 3),
            Script::Han | Script::Hangul => (script, 3),
            Script::Hiragana => (script, 2),
            _ => (script, 1),
        };
        match tally.iter_mut().find(|(seen, _)| *seen == script) {
            Some((_, total)) => *total += weight,
            None => tally.push((script, weight)),
        }
    }
    let heaviest =
        tally.into_iter().max_by_key(|&(script, total)| (total, script == Script::Latin));
    heaviest.map(|(script, _)| script)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_script_suggests_the_language() {
        for (text, expected) in [
            ("Set λ to zero.", Some("en")),
            ("42", Some("en")),
            ("payments service asks: Готово?", Some("ru")),
            ("Сборка прошла.", Some("ru")),
            ("構築が完了", Some("ja")),
            ("请先运行测试 cargo test", Some("zh")),
            ("ការស្ថាបនា", None),
        ] {
            assert_eq!(likely_for(text).first().copied(), expected, "{text}");
        }
    }

    #[test]
    fn a_voice_reads_its_own_script_and_the_code_within_it() {
        assert!(reads("de_DE", "Grüße"));
        assert!(reads("cmn", "构建成功"));
        assert!(reads("ru", "Запусти kubectl apply recursive"));
        assert!(!reads("ru", "The build passed"));
        assert!(!reads("en-us", "Сборка прошла"));
        assert!(reads("en-us", "Set λ to zero") && reads("ru", "42!"));
        assert!(!reads("en", "请先运行测试 cargo test") && !reads("de", "बिल्ड सफल रहा"));
    }

    #[test]
    fn serbian_is_read_in_either_alphabet() {
        assert!(reads("sr", "Sve je spremno") && reads("sr_RS", "Све је спремно"));
    }
}
