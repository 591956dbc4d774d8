//! Rewrites eSpeak's phonemes as the ones that Kokoro was trained on.
//!
//! Those are the phonemes of Misaki, its makers' phonemizer, where a diphthong or an affricate is
//! one symbol. The rules are the ones that Misaki applies to words that it leaves to eSpeak.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Accent {
    American,
    British,
}

/// The first rule that matches is used, so a longer one comes before its own beginning.
type Rules = &'static [(&'static str, &'static str)];

const AMERICAN: Rules = &[
    // The built-in eSpeak gives "ninety" three syllables.
    ("nˈaɪnɪti", "nˈIndi"),
    ("oʊ", "O"),
    ("ɜːɹ", "ɜɹ"),
    ("ɜː", "ɜɹ"),
    ("ɪə", "iə"),
    ("ː", ""),
];

const BRITISH: Rules = &[
    ("nˈaɪnɪti", "nˈInti"),
    ("əʊ", "Q"),
    ("eə", "ɛː"),
    ("iə", "ɪə"),
    // The built-in eSpeak links an r to the next vowel even across a pause.
    ("ɹ,", ","),
];

const BOTH: Rules = &[
    ("aɪ", "I"),
    ("aʊ", "W"),
    ("eɪ", "A"),
    ("e", "A"),
    ("ɔɪ", "Y"),
    ("o", "ɔ"),
    ("ɐ", "ə"),
    ("ɚɹ", "əɹ"),
    ("ɚ", "əɹ"),
    ("dʒ", "ʤ"),
    ("tʃ", "ʧ"),
    ("ʔˌn\u{329}", "tn"),
    ("ʔn\u{329}", "tn"),
    ("ʔ", "t"),
    ("ɾ", "T"),
    ("l\u{329}", "ᵊl"),
    ("m\u{329}", "ᵊm"),
    ("n\u{329}", "ᵊn"),
    ("r", "ɹ"),
    ("x", "k"),
    ("ç", "k"),
    ("ɬ", "l"),
    ("\u{303}", ""),
];

/// What may start a syllable's vowel in eSpeak's output.
const VOWELS_AND_STRESSES: &str = "aeiouæɐɑɒɔəɚɛɜɪʊʌᵻˈˌ";

pub(crate) fn from_espeak(phonemes: &str, accent: Accent) -> String {
    let mut rewritten = String::with_capacity(phonemes.len());
    let mut rest = phonemes;
    while let Some(first) = rest.chars().next() {
        let unchanged = &rest[..first.len_utf8()];
        let (old, new) = rule_for(rest, accent).unwrap_or((unchanged, unchanged));
        rewritten.push_str(new);
        rest = &rest[old.len()..];
    }
    rewritten
}

fn rule_for(rest: &str, accent: Accent) -> Option<(&'static str, &'static str)> {
    // eSpeak writes the l of "table" like the start of "police". Only the vowel after tells.
    if let Some(after) = rest.strip_prefix("əl")
        && !after.starts_with(|c| VOWELS_AND_STRESSES.contains(c))
    {
        return Some(("əl", "ᵊl"));
    }
    if let Some(after) = rest.strip_prefix('ʲ') {
        return Some(("ʲ", if after.starts_with(['o', 'ə']) { "j" } else { "" }));
    }
    let own = match accent {
        Accent::American => AMERICAN,
        Accent::British => BRITISH,
    };
    own.iter().chain(BOTH).copied().find(|(old, _)| rest.starts_with(old))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn american_phonemes_become_kokoros() {
        for (espeak, kokoro) in [
            ("ɡˌoʊ hˈoʊm nˈaʊ: maɪ bˈɔɪ", "ɡˌO hˈOm nˈW: mI bˈY"),
            ("tʃˈeɪndʒ ɐ lˈɑːɹdʒ", "ʧˈAnʤ ə lˈɑɹʤ"),
            ("bˈɜːd hˈɜːɹi", "bˈɜɹd hˈɜɹi"),
            ("wˈɔːɾɚ fˈaɪɚɹ,", "wˈɔTəɹ fˈIəɹ,"),
            ("bˈʌʔn̩ ɹˈɪðm̩", "bˈʌtn ɹˈɪðᵊm"),
            ("tˈeɪbəlz pəlˈiːs", "tˈAbᵊlz pəlˈis"),
            ("fˈoːɹ lˈɑːx kwˈɑːsɑ̃", "fˈɔɹ lˈɑk kwˈɑsɑ"),
            ("ðɪʲ ˈɛɹiʲə", "ðɪ ˈɛɹijə"),
            ("nˈaɪnɪti", "nˈIndi"),
            ("", ""),
        ] {
            assert_eq!(from_espeak(espeak, Accent::American), kokoro);
        }
    }

    #[test]
    fn british_phonemes_become_kokoros() {
        for (espeak, kokoro) in [
            ("ɡˌəʊ hˈəʊm", "ɡˌQ hˈQm"),
            ("hˈiə ðeəɹ ɑː", "hˈɪə ðɛːɹ ɑː"),
            ("bˈɜːd bˈaθ sˈɒɹi", "bˈɜːd bˈaθ sˈɒɹi"),
            ("fˈaɪəɹ, ˈaʊə.", "fˈIə, ˈWə."),
            ("lˈɪtəl nˈaɪnɪti", "lˈɪtᵊl nˈInti"),
        ] {
            assert_eq!(from_espeak(espeak, Accent::British), kokoro);
        }
    }
}
