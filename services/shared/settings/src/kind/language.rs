//! Languages, by their codes.

/// Those that Whisper knows, each code with its English name.
const LOCAL: &str = "af:afrikaans am:amharic ar:arabic as:assamese az:azerbaijani ba:bashkir \
    be:belarusian bg:bulgarian bn:bengali bo:tibetan br:breton bs:bosnian ca:catalan cs:czech \
    cy:welsh da:danish de:german el:greek en:english es:spanish et:estonian eu:basque fa:persian \
    fi:finnish fo:faroese fr:french gl:galician gu:gujarati ha:hausa haw:hawaiian he:hebrew \
    hi:hindi hr:croatian ht:haitian hu:hungarian hy:armenian id:indonesian is:icelandic \
    it:italian ja:japanese jw:javanese ka:georgian kk:kazakh km:khmer kn:kannada ko:korean \
    la:latin lb:luxembourgish ln:lingala lo:lao lt:lithuanian lv:latvian mg:malagasy mi:maori \
    mk:macedonian ml:malayalam mn:mongolian mr:marathi ms:malay mt:maltese my:burmese ne:nepali \
    nl:dutch nn:nynorsk no:norwegian oc:occitan pa:punjabi pl:polish ps:pashto pt:portuguese \
    ro:romanian ru:russian sa:sanskrit sd:sindhi si:sinhala sk:slovak sl:slovenian sn:shona \
    so:somali sq:albanian sr:serbian su:sundanese sv:swedish sw:swahili ta:tamil te:telugu \
    tg:tajik th:thai tk:turkmen tl:tagalog tr:turkish tt:tatar uk:ukrainian ur:urdu uz:uzbek \
    vi:vietnamese yi:yiddish yo:yoruba zh:chinese";
/// The rest of ISO 639-1, which a vendor may know.
const OTHERS: &str = "aa ab ae ak an av ay bi bm ce ch co cr cu cv dv dz ee eo ff fj fy ga gd gn gv \
    ho hz ia ie ig ii ik io iu jv kg ki kj kl kr ks ku kv kw ky lg li lu mh na nb nd ng nr nv ny \
    oj om or os pi qu rm rn rw sc se sg sm ss st ti tn to ts tw ty ug ve vo wa wo xh za zu";

fn local() -> impl Iterator<Item = (&'static str, &'static str)> {
    LOCAL.split(' ').filter_map(|entry| entry.split_once(':'))
}

/// From a code, with or without a region, or from a language's English name.
pub(super) fn code(typed: &str) -> Option<String> {
    if let Some((code, _)) = local().find(|(_, name)| name.eq_ignore_ascii_case(typed)) {
        return Some(code.into());
    }
    // A locale ends in its encoding, as in de_DE.UTF-8.
    let tag = typed.split('.').next()?.replace('_', "-");
    let mut parts = tag.split('-');
    let language = parts.next()?.to_ascii_lowercase();
    let is_known = is_local(&language)
        || OTHERS.split(' ').any(|other| other == language)
        // ElevenLabs also takes ISO 639-3.
        || (language.len() == 3 && language.bytes().all(|b| b.is_ascii_lowercase()));
    let is_subtag = |part: &str| {
        (2..=4).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_alphanumeric())
    };
    (is_known && parts.all(is_subtag)).then(|| format!("{language}{}", &tag[language.len()..]))
}

/// Whether local recognition knows the language of this kept code.
pub(crate) fn is_local(kept: &str) -> bool {
    local().any(|(code, _)| kept.split('-').next() == Some(code))
}
