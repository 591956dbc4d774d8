//! An audio file's words. Its bytes are streamed to conversation, which decodes them.

use futures::{Stream, StreamExt, stream};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::sync::mpsc;
use vox_proto::conversation::{
    TranscribeEnd, TranscribeRequest, TranscribeStart, transcribe_request::Step,
};
use vox_runtime::Fault;

use super::Transcript;
use crate::clients::Clients;

const PIECE_BYTES: usize = 128 * 1024;
const UNCLEAR: &str = "[unclear]";

/// The bytes of a file, and then its end. If it cannot be read, it stops short and says why to `unreadable`.
pub(super) fn pieces(
    audio: impl AsyncRead + Send + Unpin + 'static,
    unreadable: mpsc::Sender<std::io::Error>,
) -> impl Stream<Item = Step> + Send {
    stream::unfold(Some((audio, unreadable)), async |reading| {
        let (mut audio, unreadable) = reading?;
        let mut data = Vec::with_capacity(PIECE_BYTES);
        match audio.read_buf(&mut data).await {
            Ok(0) => Some((Step::End(TranscribeEnd {}), None)),
            Ok(_) => Some((Step::Data(data), Some((audio, unreadable)))),
            Err(error) => unreadable.try_send(error).ok().and(None),
        }
    })
}

/// `passage` is given each line of the text as it comes.
pub(crate) async fn transcribe(
    clients: &Clients,
    audio: impl AsyncRead + Send + Unpin + 'static,
    mut passage: impl FnMut(&str),
) -> Result<Transcript, Fault> {
    let (unreadable, mut read_error) = mpsc::channel(1);
    let bytes = pieces(audio, unreadable);
    let start = Step::Start(TranscribeStart { hints: Some(super::hints(clients)) });
    let requests = stream::iter([start]).chain(bytes);
    let requests = requests.map(|step| TranscribeRequest { step: Some(step) });
    let mut passages = super::listening(clients).await?.transcribe(requests).await?.into_inner();
    let (mut lines, mut shown, mut is_clear) = (Vec::new(), 0, true);
    let failure = loop {
        match passages.message().await {
            Ok(Some(next)) if next.text.is_empty() => lines.push(UNCLEAR.into()),
            Ok(Some(next)) => {
                is_clear &= next.is_clear;
                lines.push(next.text);
                lines[shown..].iter().for_each(|line| passage(line));
                shown = lines.len();
            }
            Ok(None) => break None,
            Err(status) => {
                break Some(read_error.try_recv().map_or(status.into(), Fault::from));
            }
        }
    };
    if let (Some(fault), 0) = (&failure, shown) {
        return Err(fault.clone());
    }
    lines[shown..].iter().for_each(|line| passage(line));
    Ok(Transcript { text: lines.join("\n"), is_clear: Some(is_clear), cut_short: None, failure })
}
