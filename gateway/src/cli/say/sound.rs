//! The flags that choose a voice for one command.

use vox_proto::synth::Voicing;
use vox_runtime::Fault;
use vox_settings::{Origin, Settings, keys};

use super::key::check_recipient;
use crate::clients::Clients;
use crate::ops::library;

#[derive(clap::Args)]
#[command(next_help_heading = "Voice")]
pub(in crate::cli) struct Sound {
    /// One of the provider's voices
    #[arg(long)]
    voice: Option<String>,
    /// A language code such as de; with no --voice it picks one
    #[arg(long, visible_alias = "lang")]
    language: Option<String>,
    /// Percent of the voice's natural pace
    #[arg(long, value_parser = clap::value_parser!(u32).range(25..=400))]
    rate: Option<u32>,
    /// Who makes the speech
    #[arg(long)]
    provider: Option<String>,
    /// The provider's model
    #[arg(long)]
    model: Option<String>,
    /// 0 to 1 (ElevenLabs)
    #[arg(long, value_parser = fraction)]
    stability: Option<f64>,
    /// 0 to 1 (ElevenLabs)
    #[arg(long, value_parser = fraction)]
    similarity: Option<f64>,
    /// 0 to 1 (ElevenLabs)
    #[arg(long, value_parser = fraction)]
    style: Option<f64>,
    /// Stay closer to the original speaker (ElevenLabs)
    #[arg(long)]
    speaker_boost: bool,
    /// Fail unless this very voice speaks: no other stands in, and the cache is not used
    #[arg(long)]
    strict: bool,
}

fn fraction(typed: &str) -> Result<f64, &'static str> {
    let number = typed.parse().ok().filter(|number| (0.0..=1.0).contains(number));
    number.ok_or("it takes a number from 0 to 1")
}

impl Sound {
    pub(in crate::cli) async fn voicing(
        self,
        clients: &Clients,
        api_key: String,
    ) -> Result<Voicing, Fault> {
        let mut settings = clients.settings.clone();
        // A language asks for a voice that speaks it, whatever voice is stored.
        let voice_required = self.voice.is_some();
        let by_language = self.language.is_some() && !voice_required;
        for (setting, typed) in [
            (&keys::PROVIDER.setting, self.provider),
            (&keys::MODEL.setting, self.model),
            (&keys::VOICE.setting, self.voice),
            (&keys::RATE.setting, self.rate.map(|rate| rate.to_string())),
        ] {
            settings.put(Origin::Argument, setting, &typed.unwrap_or_default())?;
        }
        check_recipient(&api_key, &settings)?;
        if !voice_required && let Some(voice) = shells_voice(clients, &settings).await {
            settings.put(Origin::Argument, &keys::VOICE.setting, &voice)?;
        }
        let stored = vox_runtime::voicing(&settings);
        Ok(Voicing {
            voice: if by_language { String::new() } else { stored.voice.clone() },
            language: self.language.unwrap_or_default(),
            stability: self.stability,
            similarity: self.similarity,
            style: self.style,
            speaker_boost: self.speaker_boost.then_some(true),
            voice_required,
            strict: self.strict,
            api_key,
            ..stored
        })
    }
}

/// The environment's voice, if `--provider` has set it aside and yet has a voice of that name.
async fn shells_voice(clients: &Clients, settings: &Settings) -> Option<String> {
    let in_shell = |setting| settings.given_by(Origin::Environment, setting);
    let voice = in_shell(&keys::VOICE.setting)?;
    if settings.get(&keys::VOICE).is_some() || in_shell(&keys::PROVIDER.setting).is_some() {
        return None;
    }
    let listed = library::voices(clients, &settings.get(&keys::PROVIDER)).await.ok()?;
    listed.voices.into_iter().map(|it| it.name).find(|name| name.eq_ignore_ascii_case(voice))
}
