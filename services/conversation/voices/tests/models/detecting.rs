//! Speech or not.

use vox_voices::RATE;

use crate::SILERO;
use crate::sounds::{MAN, WOMAN, chord, recording, speech, spoken};

#[test]
fn short_words_pass_even_when_quiet() {
    for voice in [MAN, WOMAN] {
        for word in ["yes", "no", "stop"] {
            let sound = spoken(voice, word);
            for divisor in [1, 10, 50] {
                let quieter: Vec<_> = sound.iter().map(|it| it / divisor).collect();
                assert!(speech(&quieter).seconds() > 0.0, "{word} by {voice}, over {divisor}");
            }
        }
    }
}

#[test]
fn a_damaged_word_passes_some_seconds_after_another_voice() {
    let (earlier, word) = (recording("young-man.wav"), recording("stop-over-echo.wav"));
    let mut random = fastrand::Rng::with_seed(1);
    for pause in (5 * RATE..6 * RATE).step_by(3_300) {
        let before = earlier.iter().map(|it| it.saturating_mul(2));
        let before = Vec::from_iter(before.chain((0..pause).map(|_| random.i16(-14..=14))));
        let whole = [before.as_slice(), &word].concat();
        assert!(speech(&whole).seconds() > speech(&before).seconds() + 0.1, "{pause}");
    }
}

#[test]
fn chords_beeps_hum_and_silence_do_not_pass() {
    let sounds = [
        ("a low chord", chord(&[130.8, 164.8], 10, 0.6)),
        ("a high chord", chord(&[440.0, 554.4, 659.3], 5, 1.0)),
        ("a beep", chord(&[1000.0], 1, 0.2)),
        ("hum at 50 Hz", chord(&[50.0], 8, 3.0)),
        ("hum at 60 Hz", chord(&[60.0], 12, 3.0)),
        ("hum at 120 Hz", chord(&[120.0], 3, 3.0)),
        ("silence", vec![0; RATE]),
        ("a stuck microphone", vec![i16::MIN; RATE]),
        ("nothing", Vec::new()),
    ];
    for (name, sound) in sounds {
        let found = speech(&sound);
        assert_eq!((found.seconds(), found.samples().len()), (0.0, 0), "{name}");
    }
}

#[test]
fn a_word_passes_over_hum() {
    let (word, hum) = (spoken(MAN, "yes"), chord(&[50.0], 8, 3.0));
    let mixed: Vec<_> = word.iter().zip(hum).map(|(word, hum)| word / 2 + hum / 4).collect();
    assert!(speech(&mixed).seconds() > 0.0);
}

#[test]
fn pauses_are_cut_out() {
    let phrase = spoken(MAN, "Run the tests");
    let found = speech(&[phrase.as_slice(), &[0; 3 * RATE], &phrase].concat());
    assert!((1.4..2.6).contains(&found.seconds()), "{}", found.seconds());
    assert!(found.samples().len() < 3 * RATE);
}

#[test]
fn streams_on_other_threads_do_not_disturb_each_other() {
    let scores = |sound: &Vec<i16>| {
        let mut stream = SILERO.stream();
        sound.as_chunks().0.iter().map(|frame| stream.score(frame).unwrap()).collect::<Vec<_>>()
    };
    let sounds = [spoken(MAN, "Go ahead"), chord(&[220.0], 4, 1.0)];
    let together = std::thread::scope(|scope| {
        sounds.each_ref().map(|it| scope.spawn(|| scores(it))).map(|it| it.join().unwrap())
    });
    assert_eq!(together, sounds.each_ref().map(scores));
}
