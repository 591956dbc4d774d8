//! One `Transcribe` call.

use std::fs::File;

use futures::{Stream, TryStreamExt};
use tokio::io::{AsyncSeekExt, AsyncWriteExt};
use tonic::Streaming;
use vox_proto::conversation::{TranscribeRequest, TranscribeResponse, transcribe_request::Step};
use vox_proto::time::to_wire;
use vox_runtime::{Fault, Reason, ReplySender};

use super::{out_of_order, unclear};
use crate::detector::Detector;
use crate::dictation::Dictation;
use crate::recognizer::Input;
use crate::transcribing::find_passages;
use crate::{Heard, Listener, Options, Utterance};

const LARGEST_FILE: u64 = 4 << 30;

pub(super) async fn serve(
    listener: Listener,
    mut requests: Streaming<TranscribeRequest>,
    to: ReplySender<TranscribeResponse>,
) -> Result<(), Fault> {
    let Some(Step::Start(start)) = requests.message().await?.and_then(|it| it.step) else {
        return Err(out_of_order());
    };
    let options = Options { hints: start.hints.unwrap_or_default(), ..Options::default() };
    let settings = listener.context.settings().await;
    let recognizer = listener.recognizers.choose(&settings, &options, Input::File).await?;
    let file = receive(&listener, &mut requests.map_ok(|it| it.step)).await?;
    let detector = Detector::new(listener.recognizers.silero().await.as_ref());
    let (found, mut passages) = tokio::sync::mpsc::channel(1);
    let reading = tokio::task::spawn_blocking(move || find_passages(file, detector, found));
    let (mut has_words, mut has_unclear) = (false, false);
    while let Some(passage) = passages.recv().await {
        let mut dictation = Dictation::new(recognizer.clone(), false);
        dictation.add(passage.samples);
        dictation.cut();
        let Utterance { heard, assurance, .. } = dictation.end(None).await?;
        let text = match heard {
            Heard::Words(words) => words,
            Heard::Unclear => String::new(),
            Heard::Noise => continue,
        };
        (has_words, has_unclear) = (has_words || !text.is_empty(), has_unclear || text.is_empty());
        to.send(TranscribeResponse {
            text,
            is_clear: assurance.is_clear(),
            offset: Some(to_wire(passage.offset)),
        })
        .await;
    }
    // Damage is told after the passages that came before it.
    reading.await??;
    match (has_words, has_unclear) {
        (true, _) => Ok(()),
        (false, true) => Err(unclear()),
        (false, false) => Err(Reason::NothingHeard.because(
            "The file holds no speech, only silence or other sounds. Check the recording.",
        )),
    }
}

/// Some formats keep their index at the end, so the bytes go into a file. It has no name, and is
/// gone when it is closed.
pub(super) async fn receive(
    listener: &Listener,
    steps: &mut (impl Stream<Item = Result<Option<Step>, tonic::Status>> + Unpin),
) -> Result<File, Fault> {
    let home = listener.context.home().clone();
    let nameless = move || Ok::<_, Fault>(tempfile::tempfile_in(home.folder("scratch")?)?);
    let mut file = tokio::fs::File::from_std(tokio::task::spawn_blocking(nameless).await??);
    let mut size = 0;
    loop {
        let step = steps.try_next().await?.ok_or_else(|| {
            Reason::BadRequest.because("The file broke off before its `end`. Send it again.")
        })?;
        match step {
            Some(Step::Data(data)) => {
                size += data.len() as u64;
                if size > LARGEST_FILE {
                    return Err(Reason::MessageTooLarge.because(
                        "The file is over the limit of 4 GiB. Compress it, or split it.",
                    ));
                }
                file.write_all(&data).await?;
            }
            Some(Step::End(_)) if size == 0 => {
                return Err(Reason::NotAudio.because("The file is empty. Check the recording."));
            }
            Some(Step::End(_)) => break,
            Some(Step::Start(_)) => return Err(out_of_order()),
            None => {}
        }
    }
    file.flush().await?;
    file.rewind().await?;
    Ok(file.into_std().await)
}
