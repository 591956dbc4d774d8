use std::cell::RefCell;

use vox_inference::Stop;

use super::tiny_model::{PIECES, TinyModel};
use crate::Transcript;
use crate::search::{MAX_TOKENS_PER_FRAME, Scorer, Token, search};
use crate::vocabulary::Vocabulary;

const BLANK: u32 = 3;
const DURATIONS: [u8; 3] = [0, 1, 4];

/// A token, and a number of frames to move on by.
type Choice = (u32, u8);

/// Makes its choices in turn, and then repeats the last.
struct Script<'a> {
    choices: &'a [Choice],
    frames: usize,
    asked: RefCell<Vec<usize>>,
    text: Vec<u32>,
}

impl Scorer for Script<'_> {
    fn frames(&self) -> usize {
        self.frames
    }

    fn push(&mut self, token: u32) -> Result<(), Stop> {
        self.text.push(token);
        Ok(())
    }

    fn logits(&self, frame: usize) -> Result<Vec<f32>, Stop> {
        let mut asked = self.asked.borrow_mut();
        let (token, duration) = self.choices[asked.len().min(self.choices.len() - 1)];
        asked.push(frame);
        // The chosen token has a probability of a half, as long as the durations are not counted.
        let tokens = (0..=BLANK).map(|it| if it == token { 3_f32.ln() } else { 0.0 });
        Ok(tokens.chain(DURATIONS.map(|it| if it == duration { 9.0 } else { 0.0 })).collect())
    }
}

/// Gives the tokens that were written, and the frames that were looked at.
fn follow(choices: &[Choice], frames: usize) -> (Vec<u32>, Vec<usize>) {
    let mut script = Script { choices, frames, asked: RefCell::default(), text: Vec::new() };
    let tokens = search(&mut script, BLANK, &DURATIONS, &|| false).unwrap();
    assert!(tokens.iter().all(|token| (token.log_probability.exp() - 0.5).abs() < 1e-6));
    let tokens: Vec<_> = tokens.iter().map(|token| token.id).collect();
    assert_eq!(script.text, [&[BLANK], &tokens[..]].concat());
    (tokens, script.asked.into_inner())
}

#[test]
fn each_choice_says_which_frame_is_next() {
    let check = |choices: &[Choice], frames, tokens: &[u32], asked: &[usize]| {
        assert_eq!(follow(choices, frames), (tokens.to_vec(), asked.to_vec()), "{choices:?}");
    };
    check(&[(BLANK, 4)], 9, &[], &[0, 4, 8]);
    check(&[(BLANK, 0)], 3, &[], &[0, 1, 2]);
    check(&[(1, 1)], 2, &[1, 1], &[0, 1]);
    check(&[(0, 0), (1, 0), (2, 4), (BLANK, 1)], 6, &[0, 1, 2], &[0, 0, 0, 4, 5]);
    check(&[(BLANK, 1), (2, 4)], 2, &[2], &[0, 1]);
    check(&[(1, 1)], 0, &[], &[]);
}

#[test]
fn a_model_that_stays_at_a_frame_is_moved_on() {
    let asked = [[0; MAX_TOKENS_PER_FRAME], [1; MAX_TOKENS_PER_FRAME]].concat();
    assert_eq!(follow(&[(1, 0)], 2).1, asked);
}

#[test]
fn tokens_become_a_text_whose_confidence_leaves_out_punctuation() {
    let vocabulary = Vocabulary::load(TinyModel::new().write().path(), PIECES.len()).unwrap();
    let check = |tokens: &[(&str, f32)],
                 text: &str,
                 mean_log_probability,
                 least_log_probability| {
        let id = |piece| PIECES.iter().position(|it| *it == piece).unwrap() as u32;
        let token = |&(piece, log_probability)| Token { id: id(piece), log_probability };
        let transcript =
            Transcript::new(&tokens.iter().map(token).collect::<Vec<_>>(), &vocabulary);
        let text = text.to_owned();
        assert_eq!(transcript, Transcript { text, mean_log_probability, least_log_probability });
    };
    check(&[("▁Re", -0.5), ("base", -1.0), ("▁it", 0.0), (".", -3.0)], "Rebase it.", -0.5, -1.0);
    check(&[("▁it", 0.0), ("▁", 0.0), ("<unk>", -3.0), ("▁", 0.0), ("7", 0.0)], "it 7", -1.0, -3.0);
    check(&[("<unk>", -1.0), (".", -1.0)], "", 0.0, 0.0);
    check(&[], "", 0.0, 0.0);
}
