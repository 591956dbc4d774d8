//! Vendors that take a whole passage as a WAV file: Scribe, OpenAI and compatible servers.

use std::io::Cursor;
use std::time::Duration;

use serde::Deserialize;
use vox_runtime::{Fault, Reason};
use vox_vendor::multipart::{Form, Part};
use vox_vendor::{Account, Vendor, VendorError, retrying};

use super::parameters::Parameters;
use super::words::heard_in;
use super::{Recognizer, SHORTEST_LULL, Speech};
use crate::{RATE, Utterance};

pub(super) const SCRIBE: &str = "scribe_v2";
/// For one passage, retries included. A compatible server may be slow.
const RECOGNITION_TIMEOUT: Duration = Duration::from_secs(30);
const LONGEST_LULL: Duration = Duration::from_secs(1);

pub(super) struct Cloud {
    vendor: Vendor,
    account: Account,
    path: [&'static str; 2],
    fields: Vec<(&'static str, String)>,
}

#[derive(Deserialize)]
struct Transcript {
    text: String,
}

pub(super) fn openai_model(account: &Account) -> &'static str {
    // Compatible servers know their own model by the older name.
    if account.address().is_openai() { "gpt-transcribe" } else { "whisper-1" }
}

impl Cloud {
    pub(super) fn openai(vendor: &Vendor, account: Account, parameters: Parameters) -> Self {
        let model = parameters.model.clone().unwrap_or_else(|| openai_model(&account).into());
        let mut fields = vec![("response_format", "json".into())];
        if model.starts_with("gpt-transcribe") {
            fields.push(("languages[]", parameters.language_code()));
            fields.extend(parameters.terms.into_iter().map(|term| ("keywords[]", term)));
        } else {
            fields.push(("language", parameters.language_code()));
            fields.extend((!parameters.terms.is_empty()).then(|| ("prompt", parameters.prompt())));
        }
        fields.push(("model", model));
        Self { vendor: vendor.clone(), account, path: ["audio", "transcriptions"], fields }
    }

    pub(super) fn scribe(vendor: &Vendor, account: Account, parameters: Parameters) -> Self {
        let mut fields = vec![
            ("model_id", parameters.model.clone().unwrap_or_else(|| SCRIBE.into())),
            ("language_code", parameters.language_code()),
            ("tag_audio_events", "false".into()),
        ];
        fields.extend(parameters.terms.into_iter().map(|term| ("keyterms", term)));
        Self { vendor: vendor.clone(), account, path: ["v1", "speech-to-text"], fields }
    }

    async fn attempt(&self, wav: &[u8]) -> Result<Transcript, VendorError> {
        let file = Part::bytes(wav.to_vec()).file_name("speech.wav").mime_str("audio/wav")?;
        let fields = self.fields.iter().cloned();
        let form = fields.fold(Form::new(), |form, (name, value)| form.text(name, value));
        let request = self.account.request(&self.path, &[], None)?;
        self.vendor.send_form(request, form.part("file", file)).await?.json().await
    }
}

#[tonic::async_trait]
impl Recognizer for Cloud {
    /// Each try is paid for, so a mere breath does not start one.
    fn lull(&self, pause: Duration) -> Duration {
        (pause / 2).clamp(SHORTEST_LULL, LONGEST_LULL)
    }

    async fn recognize(&self, mut speech: Speech) -> Result<Utterance, Fault> {
        let wav = wav(&speech.whole().await).map_err(|error| {
            Reason::RecognitionFailed.because(format!("No WAV could be made: {error}. Try again."))
        })?;
        let transcript = retrying(RECOGNITION_TIMEOUT, || self.attempt(&wav)).await;
        Ok(heard_in(&transcript.map_err(|trouble| explain(&self.account, trouble))?.text).into())
    }
}

pub(super) fn explain(account: &Account, trouble: VendorError) -> Fault {
    account.explain(match trouble.reason {
        Reason::ModelRetired | Reason::VendorRefused => {
            trouble.advising("Check its address, `listen.model` and `listen.language`.")
        }
        _ => trouble,
    })
}

fn wav(samples: &[i16]) -> hound::Result<Vec<u8>> {
    let sample_format = hound::SampleFormat::Int;
    let spec =
        hound::WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 16, sample_format };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, spec)?;
    let mut quick = writer.get_i16_writer(samples.len() as u32);
    samples.iter().for_each(|sample| quick.write_sample(*sample));
    quick.flush()?;
    writer.finalize()?;
    Ok(file.into_inner())
}
