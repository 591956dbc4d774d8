//! Amazon Polly. Its engines are its models.

mod credentials;
mod metadata;
mod profile;

use std::sync::Arc;
use std::time::SystemTime;

use async_trait::async_trait;
use aws_credential_types::Credentials;
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4;
use serde::Deserialize;
use serde_json::{Value, json};
use vox_redact::Secret;
use vox_runtime::{Fault, Reason};
use vox_settings::keys::{AWS_PROFILE, AWS_REGION, POLLY_BASE_URL};
use vox_settings::{Settings, Snapshot};
use vox_vendor::{Address, Reply, Request, Vendor, VendorError, json_request, retrying};

use super::account::{
    ANSWER_TIMEOUT, Account, AccountInfo, Api, LONGEST_REQUEST, Speech, SpeechParams, secrets,
};
use super::listed::Listed;
use crate::provider::unknown_model;
use crate::voice_request::VoiceRequest;
use credentials::{Leases, Source};
use profile::Profile;

const NAME: &str = "polly";
const TITLE: &str = "Amazon Polly";
const MOST_AT_ONCE: usize = 8;
const DEFAULT_VOICE: &str = "Joanna";
const DEFAULT_REGION: &str = "us-east-1";

/// A voice gets the first that it has. The two after neural are slower and cost more.
const ENGINES: &[&str] = &["neural", "generative", "long-form", "standard"];
const BEST_ENGINE: &str = "";

const CODES: &[(&str, Reason)] = &[
    ("ThrottlingException", Reason::RateLimited),
    ("UnrecognizedClientException", Reason::BadKey),
    ("InvalidSignatureException", Reason::BadKey),
    ("ExpiredTokenException", Reason::BadKey),
];

pub(in crate::provider) struct Polly(Vendor, Leases);

impl Default for Polly {
    fn default() -> Self {
        Self(Vendor::new(MOST_AT_ONCE, CODES), Leases::default())
    }
}

/// The region, and Polly's address in it.
fn place(settings: &Settings, profile: &Profile) -> Result<(String, Address), Fault> {
    let region = settings.get(&AWS_REGION);
    let region = region.as_deref().or(profile.get("region")).unwrap_or(DEFAULT_REGION);
    if !region.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-') {
        return Err(Reason::BadSetting
            .because("The AWS region is not a name such as us-east-1. Set `aws.region`."));
    }
    let base = settings.get(&POLLY_BASE_URL).unwrap_or_else(|| own_address(region));
    Ok((region.into(), Address::parse(&base, POLLY_BASE_URL.setting.name)?))
}

fn own_address(region: &str) -> String {
    let ending = match region.split('-').next() {
        Some("cn") => "com.cn",
        Some("eusc") => "eu",
        _ => "com",
    };
    format!("https://polly.{region}.amazonaws.{ending}")
}

impl Api for Polly {
    fn name(&self) -> &'static str {
        NAME
    }

    fn models(&self) -> &'static [&'static str] {
        ENGINES
    }

    fn destination(&self, settings: &Settings) -> Result<(String, bool), Fault> {
        let (_, address) = place(settings, &Profile::read(&settings.get(&AWS_PROFILE)))?;
        Ok((format!("{TITLE} ({})", address.host()), true))
    }

    fn account(&self, settings: &Snapshot, key: Option<Secret>) -> Result<Arc<dyn Account>, Fault> {
        let profile = Profile::read(&settings.get(&AWS_PROFILE));
        let (region, address) = place(settings, &profile)?;
        let (source, key_advice) = Source::find(settings, &profile, key.as_ref())?;
        let identity = key.is_none().then(|| source.identity(&address));
        let secrets = secrets(settings, key.as_ref());
        let info = AccountInfo { title: TITLE.into(), address, identity, key_advice, secrets };
        let (vendor, leases) = (self.0.clone(), self.1.clone());
        Ok(Arc::new(VendorAccount { vendor, leases, info, region, source }))
    }
}

struct VendorAccount {
    vendor: Vendor,
    leases: Leases,
    info: AccountInfo,
    region: String,
    source: Source,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Page {
    voices: Vec<Entry>,
    next_token: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Entry {
    id: String,
    gender: String,
    language_code: String,
    supported_engines: Vec<String>,
}

impl From<Entry> for Listed {
    fn from(Entry { id, gender, language_code, supported_engines }: Entry) -> Self {
        Self {
            description: format!("{language_code}, {}", gender.to_lowercase()),
            language: if language_code == "arb" { "ar".into() } else { language_code },
            models: supported_engines,
            ..Self::named(&id)
        }
    }
}

impl VendorAccount {
    async fn call(
        &self,
        action: &str,
        query: &[(&str, &str)],
        body: Option<&Value>,
    ) -> Result<Reply, VendorError> {
        let mut request = json_request(self.info.address.join(&["v1", action], query), body);
        let credentials = self.leases.credentials(&self.source, &self.info).await?;
        add_signature(&mut request, credentials, &self.region)?;
        self.vendor.send(request).await
    }

    async fn page(
        &self,
        token: Option<String>,
    ) -> Result<(Vec<Entry>, Option<String>), VendorError> {
        let query: Vec<_> = token.iter().map(|token| ("NextToken", token.as_str())).collect();
        let attempt = || async { self.call("voices", &query, None).await?.json().await };
        let page: Page = retrying(ANSWER_TIMEOUT, attempt).await?;
        Ok((page.voices, page.next_token))
    }
}

fn add_signature(request: &mut Request, key: Credentials, region: &str) -> Result<(), VendorError> {
    let unsignable = || VendorError::new(Reason::BadKey, "nothing can be signed with it");
    let identity = key.into();
    let parameters = v4::SigningParams::builder()
        .identity(&identity)
        .region(region)
        .name(NAME)
        .time(SystemTime::now())
        .settings(SigningSettings::default())
        .build()
        .map_err(|_| unsignable())?;
    let body = request.body().and_then(|body| body.as_bytes()).unwrap_or_default();
    let headers =
        request.headers().iter().filter_map(|(name, it)| Some((name.as_str(), it.to_str().ok()?)));
    let (method, url) = (request.method().as_str(), request.url().as_str());
    let signed = SignableRequest::new(method, url, headers, SignableBody::Bytes(body))
        .and_then(|signable| sign(signable, &parameters.into()))
        .map_err(|_| unsignable())?;
    let (headers, _) = signed.into_parts().0.into_parts();
    headers.iter().try_for_each(|it| vox_vendor::add_secret(request, it.name(), it.value()))
}

#[async_trait]
impl Account for VendorAccount {
    fn info(&self) -> &AccountInfo {
        &self.info
    }

    fn model(&self, typed: Option<&str>) -> Result<String, Fault> {
        let Some(typed) = typed else { return Ok(BEST_ENGINE.into()) };
        let engine = ENGINES.iter().find(|engine| engine.eq_ignore_ascii_case(typed));
        engine.map(|engine| (*engine).into()).ok_or_else(|| unknown_model(NAME, typed, ENGINES))
    }

    async fn voice_list(&self) -> Result<Vec<Listed>, VendorError> {
        let mut entries = vox_vendor::pages(|token| self.page(token)).await?;
        entries.sort_by_key(|it| {
            let rank =
                ENGINES.iter().position(|best| it.supported_engines.iter().any(|own| own == best));
            (it.id != DEFAULT_VOICE, it.language_code != "en-US", rank, it.id.clone())
        });
        Ok(entries.into_iter().map(Into::into).collect())
    }

    fn offers(&self, engine: &str, voice: &Listed) -> bool {
        engine == BEST_ENGINE || voice.models.iter().any(|own| own == engine)
    }

    fn params(&self, engine: &str, voice: &Listed, wanted: &VoiceRequest) -> SpeechParams {
        let best = ENGINES.iter().find(|engine| self.offers(engine, voice)).unwrap_or(&"standard");
        SpeechParams {
            model: if engine == BEST_ENGINE { best } else { engine }.into(),
            voice: voice.id.clone(),
            options: Value::Null,
            sample_rate: 16_000,
            speed: wanted.speed().min(2.0),
            longest: LONGEST_REQUEST,
        }
    }

    async fn speak(&self, params: &SpeechParams, text: &str) -> Result<Speech, VendorError> {
        let (kind, text) = match params.speed {
            1.0 => ("text", text.to_owned()),
            speed => ("ssml", ssml(text, speed)),
        };
        let body = json!({
            "Text": text,
            "TextType": kind,
            "VoiceId": params.voice,
            "Engine": params.model,
            "OutputFormat": "pcm",
            "SampleRate": "16000",
        });
        Ok(Speech::of(self.call("speech", &[], Some(&body)).await?, params))
    }
}

fn ssml(text: &str, speed: f64) -> String {
    let escapes = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&apos;")];
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    let text = escapes.iter().fold(text, |text, (sign, entity)| text.replace(*sign, entity));
    format!(r#"<speak><prosody rate="{:.0}%">{text}</prosody></speak>"#, speed * 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_partition_has_its_own_domain() {
        for (region, ending) in
            [("us-east-1", "com"), ("cn-northwest-1", "com.cn"), ("eusc-de-east-1", "eu")]
        {
            assert_eq!(own_address(region), format!("https://polly.{region}.amazonaws.{ending}"));
        }
    }

    #[test]
    fn markup_in_the_words_stays_words() {
        assert_eq!(
            ssml("a</prosody>&lt; \"b's\"\u{1}", 1.1),
            "<speak><prosody rate=\"110%\">a&lt;/prosody&gt;&amp;lt; &quot;b&apos;s&quot; </prosody></speak>"
        );
    }
}
