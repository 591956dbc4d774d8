//! The mixer, stepped by hand at 800 Hz, where a fade is four frames and every value is exact.

use assert_no_alloc::{AllocDisabler, assert_no_alloc};

use super::*;

#[cfg(debug_assertions)]
#[global_allocator]
static ALLOCATOR: AllocDisabler = AllocDisabler;

const RATE: u32 = 800;

fn time(frames: u64) -> Duration {
    frames::duration(frames, RATE)
}

/// Every render in these tests also proves that the callback neither allocates nor frees.
fn render_after(mixer: &mut Mixer, frames: usize, delay: u64) -> Vec<f32> {
    let mut output = vec![9.0; frames];
    assert_no_alloc(|| mixer.render(&mut output, 1, time(delay), |sample| sample));
    output
}

fn render(mixer: &mut Mixer, frames: usize) -> Vec<f32> {
    render_after(mixer, frames, 0)
}

fn play(control: &mut MixerControl, lane: Lane, level: f32, frames: usize) -> Feed {
    let mut feed = control.play(lane).unwrap();
    assert_eq!(feed.push(&vec![[level; 2]; frames]), frames);
    feed
}

#[test]
fn a_sound_begins_in_the_first_frame_and_fades_at_both_ends() {
    let (mut control, mut mixer) = mixer(RATE, 100);
    let feed = play(&mut control, Lane::Speech, 1.0, 8);
    feed.close();
    assert_eq!(render(&mut mixer, 9), [0.25, 0.5, 0.75, 1.0, 1.0, 0.75, 0.5, 0.25, 0.0]);
    assert_eq!(feed.take_underruns(), 0);
}

#[test]
fn a_stop_fades_at_once_and_counts_only_what_sounded() {
    let (mut control, mut mixer) = mixer(RATE, 100);
    let feed = play(&mut control, Lane::Speech, 1.0, 100);
    render(&mut mixer, 10);
    feed.fade_out();
    assert_eq!(render(&mut mixer, 2), [0.75, 0.5]);
    assert_eq!(render(&mut mixer, 3), [0.25, 0.0, 0.0]);
    render(&mut mixer, 1);
    assert_eq!((feed.is_over(), feed.heard()), (true, time(13)));
}

#[test]
fn an_underrun_fades_out_and_in_and_its_padding_is_not_heard() {
    let (mut control, mut mixer) = mixer(RATE, 100);
    let mut feed = play(&mut control, Lane::Speech, 1.0, 5);
    assert_eq!(render(&mut mixer, 8), [0.25, 0.5, 0.75, 0.5, 0.25, 0.0, 0.0, 0.0]);
    feed.push(&[[1.0; 2]; 50]);
    assert_eq!(render_after(&mut mixer, 4, 6), [0.25, 0.5, 0.75, 1.0]);
    assert_eq!(feed.heard(), time(2));
    render_after(&mut mixer, 4, 5);
    assert_eq!(feed.heard(), time(5), "the device is in the padding");
    render_after(&mut mixer, 4, 5);
    assert_eq!((feed.heard(), feed.take_underruns()), (time(8), 1));
}

#[test]
fn a_sound_is_over_only_when_the_device_has_played_it() {
    let (mut control, mut mixer) = mixer(RATE, 100);
    let feed = play(&mut control, Lane::Chime, 1.0, 10);
    feed.close();
    render_after(&mut mixer, 10, 0);
    render_after(&mut mixer, 10, 7);
    assert_eq!((feed.is_over(), feed.heard(), control.voices()), (false, time(3), 1));
    render_after(&mut mixer, 10, 7);
    assert_eq!((feed.is_over(), feed.heard(), control.voices()), (true, time(10), 0));
    assert_eq!(control.played(), time(13));
}

#[test]
fn a_program_ducks_by_12_db_under_speech_and_comes_back_smoothly() {
    let (mut control, mut mixer) = mixer(RATE, 100);
    let _program = play(&mut control, Lane::Program, 0.5, 1600);
    assert_eq!(render(&mut mixer, 10)[9], 0.5);
    let speech = play(&mut control, Lane::Speech, 0.0, 100);
    let mut output = render(&mut mixer, 60);
    assert_eq!(output[59], 0.125);
    drop(speech);
    output.extend(render(&mut mixer, 10).into_iter().chain(render(&mut mixer, 700)));
    assert_eq!(output.last(), Some(&0.5));
    assert!(output.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.01));
}

#[test]
fn volume_is_perceptual_and_changes_by_a_ramp() {
    let (mut control, mut mixer) = mixer(RATE, 50);
    let _feed = play(&mut control, Lane::Speech, 1.0, 100);
    assert_eq!(render(&mut mixer, 4)[3], 0.25);
    control.set_volume(100);
    let expected: Vec<f32> = (1..=32).map(|n| 0.25 + 0.75 * n as f32 / 32.0).collect();
    assert_eq!(render(&mut mixer, 32), expected);
}

#[test]
fn any_channel_count_and_sample_format_is_filled() {
    let fourth_frame = |channels: usize| {
        let (mut control, mut mixer) = mixer(RATE, 100);
        let mut feed = control.play(Lane::Speech).unwrap();
        feed.push(&[[0.5, -0.25]; 20]);
        let mut output = vec![0_u8; 4 * channels];
        mixer.render(&mut output, channels, Duration::ZERO, |s| (128.0 + s * 128.0) as u8);
        output.split_off(3 * channels)
    };
    assert_eq!(fourth_frame(1), [144]);
    assert_eq!(fourth_frame(2), [192, 96]);
    assert_eq!(fourth_frame(4), [192, 96, 128, 128]);
}

#[test]
fn a_full_mixer_refuses_a_voice_and_never_exceeds_full_scale() {
    let (mut control, mut mixer) = mixer(RATE, 100);
    let feeds: Vec<Feed> =
        (0..MOST_VOICES).map(|_| play(&mut control, Lane::Program, 1.0, 50)).collect();
    assert!(control.play(Lane::Speech).is_none());
    assert_eq!(render(&mut mixer, 4), [1.0; 4]);
    drop(feeds);
    render(&mut mixer, 4);
    render(&mut mixer, 4);
    assert!(control.play(Lane::Speech).is_some());
}

#[test]
fn a_tap_copies_what_is_played_and_is_replaced_outside_the_callback() {
    let (mut control, mut mixer) = mixer(RATE, 50);
    drop(control.tap());
    render(&mut mixer, 2 * RATE as usize + 1);
    let mut reference = control.tap().unwrap();
    let mut played = render(&mut mixer, 3);
    let _feed = play(&mut control, Lane::Speech, 1.0, 8);
    played.extend(render(&mut mixer, 6));
    assert_eq!(reference.take(), played);
    assert_eq!(played[6], 0.25);
}

#[test]
fn a_program_ducks_on_request() {
    let (mut control, mut mixer) = mixer(RATE, 100);
    let _feed = play(&mut control, Lane::Program, 1.0, 400);
    control.set_ducked(true);
    assert_eq!(render(&mut mixer, 100)[99], DUCKED);
}
