use super::*;
use crate::detector::Detector;

const RULES: Rules = Rules { lull: millis(240), pause: millis(1200), longest: millis(300_000) };

#[derive(Debug, Default)]
struct Seen {
    /// Every step but audio.
    marks: Vec<Step>,
    /// The numbers of each passage's frames.
    passages: Vec<Vec<i16>>,
    lack_starts: Vec<bool>,
}

/// `spans` are milliseconds of quiet and of voice by turns. Each frame holds its own number.
fn segment(rules: Rules, spans: &[u64]) -> Seen {
    let mut segmenter = Segmenter::new(rules);
    let verdicts = spans.iter().enumerate().flat_map(|(at, span)| vec![at % 2 == 1; millis(*span)]);
    let (mut seen, mut passage) = (Seen::default(), Vec::new());
    for (number, is_voice) in verdicts.enumerate() {
        for step in segmenter.push(&Frame {
            samples: [number as i16; FRAME],
            is_voice,
            is_confirmed: false,
        }) {
            if matches!(step, Step::Ended { .. }) {
                seen.lack_starts.push(segmenter.take_lacks_start());
            }
            match step {
                Step::Audio(audio) => passage.extend(audio.into_iter().step_by(FRAME)),
                Step::Cut => seen.passages.push(std::mem::take(&mut passage)),
                mark => seen.marks.push(mark),
            }
        }
    }
    seen
}

const ENDED: Step = Step::Ended { is_at_limit: false };

#[test]
fn a_short_word_is_kept_with_what_came_just_before() {
    let seen = segment(RULES, &[1600, 304, 2000]);
    assert_eq!(seen.marks, [Step::Began, Step::Lull, ENDED]);
    assert_eq!(seen.passages, [Vec::from_iter(100 - 25..100 + 19 + 15)]);
}

#[test]
fn speech_that_the_stream_opens_on_lacks_its_start() {
    for (quiet, lacks_start) in [(0, true), (128, true), (240, false)] {
        let seen = segment(RULES, &[quiet, 304, 2000, 304, 2000]);
        assert_eq!(seen.lack_starts, [lacks_start, false], "{quiet}");
    }
}

#[test]
fn clicks_neither_begin_an_utterance_nor_keep_one_going() {
    assert!(segment(RULES, &[500, 64, 100, 64, 2000]).marks.is_empty());
    let seen = segment(RULES, &[0, 500, 600, 32, 600]);
    assert_eq!(seen.marks, [Step::Began, Step::Sustained, Step::Lull, ENDED]);
}

#[test]
fn a_pause_to_think_leaves_one_unbroken_passage() {
    let seen = segment(RULES, &[0, 800, 1184, 800, 1200]);
    assert_eq!(seen.marks, [Step::Began, Step::Sustained, Step::Lull, Step::Lull, ENDED]);
    assert_eq!(seen.passages, [Vec::from_iter(0..50 + 74 + 50 + 15)]);
    assert_eq!(segment(RULES, &[0, 800, 1200, 800, 1200]).passages.len(), 2);
}

#[test]
fn with_no_closing_pause_a_long_silence_is_left_out() {
    let seen = segment(Rules { pause: usize::MAX, ..RULES }, &[0, 800, 60_000, 10_000, 60_000]);
    assert!(!seen.marks.contains(&ENDED));
    assert!(seen.passages[0].len() < millis(14_000));
}

#[test]
fn long_speech_is_cut_at_its_gaps_and_loses_no_frame() {
    for (gap, longest) in [(320, 16_000), (64, 24_000), (0, 30_000)] {
        let spans = [[gap, 3200].repeat(25), vec![2000]].concat();
        let seen = segment(RULES, &spans);
        assert!(seen.passages.iter().all(|it| it.len() <= millis(longest)), "{gap}");
        let all = seen.passages.concat();
        assert!(all.len() >= 25 * millis(gap + 3200) && all.is_sorted_by(|a, b| a + 1 == *b));
        assert_eq!(seen.marks.iter().filter(|it| **it == ENDED).count(), 1);
    }
}

#[test]
fn an_endless_utterance_stops_at_the_limit_with_all_that_it_had() {
    let seen = segment(RULES, &[0, 300_100]);
    assert!(seen.marks.contains(&Step::Ended { is_at_limit: true }));
    assert!(seen.passages.concat().len() >= RULES.longest);
}

fn begins(sound: impl Iterator<Item = f32>) -> bool {
    let samples: Vec<i16> = sound.map(|it| (it * 32_767.0) as i16).collect();
    let mut segmenter = Segmenter::new(RULES);
    let frames = Detector::new(None).push(&samples);
    frames.iter().any(|frame| segmenter.push(frame).contains(&Step::Began))
}

#[test]
fn the_detector_takes_no_silence_hiss_click_or_tone_for_speech() {
    let second = RATE as usize;
    for (seed, level) in [0.0, 0.003, 0.03, 0.05, 0.1, 0.3].into_iter().enumerate() {
        for start in [0, second] {
            let from = |sound: &mut dyn FnMut(usize) -> f32| {
                begins((0..4 * second).map(|at| at.checked_sub(start).map_or(0.0, &mut *sound)))
            };
            let mut random = fastrand::Rng::with_seed(seed as u64);
            let mut hiss = |_| level * (random.f32() * 2.0 - 1.0);
            assert!(!from(&mut hiss), "hiss at {level} from {start}");
            let mut click = |at| if at % second < 40 { level } else { 0.0 };
            assert!(!from(&mut click), "clicks at {level} from {start}");
            // Ours is softer than this. A loud beep can pass, and is left to the recognizer.
            let level = level.min(0.1);
            let mut tone = |at| if at < second / 5 { level * (at as f32 * 0.3).sin() } else { 0.0 };
            assert!(!from(&mut tone), "a tone at {level} from {start}");
        }
    }
}
