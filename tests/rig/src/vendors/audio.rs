//! What the vendors' speech sounds like, and how it travels over HTTP.

use std::f32::consts::TAU;
use std::io;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Redirect};
use futures::{StreamExt, stream};

use super::state::{Answer, Asked, Desk, Mishap, Refusal};

const CHARACTERS_A_SECOND: u32 = 15;
/// Odd, so that every other chunk ends in the middle of a sample.
pub(super) const CHUNK_BYTES: usize = 9601;
/// Long enough for a client that is listening to have taken what came before.
pub(super) const BEFORE_A_CUT: Duration = Duration::from_secs(1);

/// The samples for `text`: a tone for each character, at the pace of real speech.
/// Texts joined by a space sound as their parts do, as a space makes no sound of its own.
pub(super) fn speech(text: &str, rate: u32) -> Vec<i16> {
    let tone = move |c: char| {
        let level = 3000.0 + (c as u32 * 7 % 10) as f32 * 2000.0;
        let length = rate / CHARACTERS_A_SECOND * 6 / 5;
        (0..length).map(move |at| (level * (TAU * 450.0 * at as f32 / rate as f32).cos()) as i16)
    };
    text.chars().filter(|c| *c != ' ').flat_map(tone).collect()
}

/// The same, as a vendor sends it.
pub fn speech_bytes(text: &str, rate: u32) -> Vec<u8> {
    speech(text, rate).into_iter().flat_map(i16::to_le_bytes).collect()
}

/// The audio that is sent before `mishap` strikes.
pub(super) fn pcm(text: &str, rate: u32, mishap: Mishap) -> Vec<u8> {
    let mut pcm = speech_bytes(text, rate);
    if let Mishap::StallAt(percent) | Mishap::CutAt(percent) = mishap {
        pcm.truncate(pcm.len() * percent / 100);
    }
    pcm
}

/// Answers a good request. `refuse` words the mishaps that are errors.
pub(super) async fn answer(
    desk: &Desk,
    uri: &Uri,
    asked: Asked,
    rate: u32,
    refuse: fn(Mishap, &Asked) -> Option<Refusal>,
) -> Answer {
    let (mishap, flight) = desk.admit(&asked);
    if let Some(refusal) = refuse(mishap, &asked) {
        return Err(refusal);
    }
    match mishap {
        Mishap::Late => tokio::time::sleep(Duration::from_millis(300)).await,
        Mishap::Stall => std::future::pending().await,
        Mishap::Redirect => return Ok(Redirect::temporary(&uri.to_string()).into_response()),
        Mishap::Page(status, label) => {
            let page = format!("<!DOCTYPE html><p>{} is blocked.</p>", asked.key).repeat(500);
            let status = StatusCode::from_u16(status).expect("a status");
            return Ok((status, [("content-type", label)], page).into_response());
        }
        _ => {}
    }
    let pcm = pcm(&asked.text, rate, mishap);
    let chunks: Vec<Bytes> = pcm.chunks(CHUNK_BYTES).map(Bytes::copy_from_slice).collect();
    let audio = stream::iter(chunks).then(async |chunk| {
        tokio::task::yield_now().await;
        Ok(chunk)
    });
    let audio = audio.inspect(move |_| _ = asked.first_byte.set(Instant::now()));
    let end = stream::once(async move {
        let _until_now = flight;
        match mishap {
            Mishap::StallAt(_) => std::future::pending().await,
            Mishap::CutAt(_) => tokio::time::sleep(BEFORE_A_CUT).await,
            _ => return Ok(Bytes::new()),
        }
        Err(io::Error::other("cut"))
    });
    Ok(([("content-type", "audio/pcm")], Body::from_stream(audio.chain(end))).into_response())
}
