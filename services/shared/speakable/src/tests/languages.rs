use vox_redact::Redactor;

use super::{check, said};
use crate::{is_question, language, paragraphs_in, without_lead_in};

#[test]
fn a_sentence_or_two_tells_the_language() {
    let wrong: Vec<_> = [
        ("it", "Ho finito la migrazione e tutti i test passano. Vuoi che apra una richiesta?"),
        ("it", "shop asks: Vuoi che faccia il push del branch?"),
        ("de", "Fertig. Soll ich z. B. die Tests bzw. die Doku löschen?"),
        ("de", "payments service: Ich habe `retry_after_ms` in src/auth.rs geändert und alle Tests laufen."),
        ("fr", "J'ai corrigé le bug et tous les tests passent."),
        ("fr", "Still waiting. shop asks: Veux-tu que je pousse la branche ?"),
        ("es", "He terminado la migración y todas las pruebas pasan."),
        ("es", "¿Quieres que suba los cambios?"),
        ("pt", "Terminei a migração e todos os testes passam. Quer que eu abra um pedido?"),
        ("nl", "Ik heb de fout opgelost en alle tests slagen."),
        ("pl", "Skończyłem migrację i wszystkie testy przechodzą. Czy mam wysłać zmiany?"),
        ("cs", "Opravil jsem chybu a všechny testy procházejí."),
        ("sv", "Jag har rättat felet och alla tester går igenom."),
        ("da", "Jeg er færdig med ændringen, og alle tests består nu."),
        ("fi", "Korjasin virheen ja kaikki testit menevät nyt läpi."),
        ("ro", "Am terminat migrarea și toate testele trec acum."),
        ("hu", "Kijavítottam a hibát, és minden teszt sikeres."),
        ("tr", "Hatayı düzelttim ve tüm testler geçiyor."),
        ("id", "Saya sudah memperbaiki bug itu dan semua tes lulus."),
        ("vi", "Tôi đã sửa lỗi và tất cả các bài kiểm tra đều đạt."),
        ("ru", "Я исправил ошибку в обработчике, и теперь все тесты проходят. Хотите, чтобы я отправил изменения?"),
        ("el", "shop asks: Να κάνω push;"),
        ("ja", "設定を変更しました。"),
        ("zh", "payments service asks: 要继续吗？"),
        ("ko", "빌드가 성공했습니다."),
        ("en", "I fixed the parser and it passes now."),
    ]
    .into_iter()
    .filter(|(code, text)| language(text) != Some(code))
    .map(|(_, text)| (language(text), text))
    .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn english_is_never_taken_for_another_language() {
    for text in [
        "",
        "Done.",
        "Push it?",
        "Merged.",
        "la casa: No errors.",
        "Refactor serde deserializer, normalize locale data, validate input.",
        "Locales: de, en, es, la.",
        "Supported locales de, en, es, et, el, da",
        "Renamed café to résumé.",
        "Use os dot path, de dupe via set.",
        "Run ls -la -e, du -sh, de_DE.UTF-8",
        "Los Angeles, Las Vegas, El Paso regions deployed.",
        "Set λ to zero.",
    ] {
        assert!(matches!(language(text), None | Some("en")), "{text}: {:?}", language(text));
    }
}

#[test]
fn only_a_lead_in_is_left_out() {
    for (text, expected) in [
        ("payments service asks: Запушить ветку?", "Запушить ветку?"),
        ("While you were away. shop two: Готово.", "Готово."),
        ("Готово: ok", "Готово: ok"),
        ("Ich habe das gemacht: nichts", "Ich habe das gemacht: nichts"),
    ] {
        assert_eq!(without_lead_in(text), expected);
    }
}

#[test]
fn a_known_language_keeps_its_signs_and_abbreviations() {
    for (code, written, expected) in [
        (
            "de",
            "Es sind 15 % und 1.234,56 € in 3 s. Gut.",
            "Es sind 15 % und 1.234,56 € in 3 s.|Gut.",
        ),
        (
            "de_DE",
            "Am 3. Juni, ca. 5 kg. Es sind 12. Gut.",
            "Am 3. Juni, ca. 5 kg.|Es sind 12.|Gut.",
        ),
        ("fr-CA", "Voir M. Dupont, p. ex. Lundi. Bien.", "Voir M. Dupont, p. ex. Lundi.|Bien."),
        ("es", "El Sr. García paga 5 $. Así es. Bien.", "El Sr. García paga 5 $.|Así es.|Bien."),
        ("pl", "To 3. próba, np. Linux.", "To 3. próba, np. Linux."),
        ("de", "It is 15% and that is all.", "It is 15 percent and that is all."),
        ("en_GB", "Es sind die 15%.", "Es sind die 15 percent."),
    ] {
        let found = paragraphs_in(written, Some(code), &Redactor::new([]));
        assert_eq!(found[0].sentences.join("|"), expected);
    }
}

#[test]
fn a_found_language_does_too() {
    for sentence in [
        "Es sind 15 % und 1.234,56 € in 3 s.",
        "Das Release kommt am 3. Juni, z. B. mit Tests bzw. Doku.",
        "Le paquet de M. Dupont est à 20 € pour 5 kg.",
        "El Sr. García ya tiene los 3 GB.",
        "Tests bzw. Doku?",
        "Это быстро, т. е. без кэша.",
    ] {
        assert_eq!(said(sentence), sentence);
    }
}

#[test]
fn questions_are_known_in_any_language() {
    check(&[("Να κάνω push; Είναι έτοιμο.", "Να κάνω push;\nΕίναι έτοιμο.")]);
    for sentence in ["Push it?", "Να κάνω push;", "プッシュしますか。", "要继续吗。", "هل أتابع؟"]
    {
        assert!(is_question(sentence), "{sentence}");
    }
    for sentence in ["Set λ to zero;", "完了しました。", "とても静か。", "Why not."] {
        assert!(!is_question(sentence), "{sentence}");
    }
}
