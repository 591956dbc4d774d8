//! How a caller wants text to sound, checked and tidied.

use std::ops::RangeInclusive;

use vox_proto::synth::Voicing;
use vox_redact::{Redactor, Secret};
use vox_runtime::{Fault, Reason};

const RATES: RangeInclusive<u32> = 25..=400;
const NATURAL_RATE: u32 = 100;
const LONGEST_LABEL: usize = 1024;
const LONGEST_KEY: usize = 4096;
const LONGEST_MOOD: usize = 200;

/// A [`Voicing`] whose numbers are in range. Its names have not been looked up.
#[derive(Clone, Debug)]
pub(crate) struct VoiceRequest {
    pub(crate) provider: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) voice: Option<String>,
    pub(crate) language: Option<String>,
    /// That language, or else the one that the name of its voice shows.
    pub(crate) text_language: Option<String>,
    /// Percent of the voice's natural pace.
    pub(crate) rate: u32,
    /// The vibe and its tags together.
    pub(crate) vibe: String,
    /// Zero whenever a voice is named.
    pub(crate) variant: u32,
    pub(crate) tuning: Tuning,
    /// It is redacted for as long as the request lasts.
    pub(crate) api_key: Option<Secret>,
    pub(crate) is_voice_required: bool,
    /// It is played as it is made.
    pub(crate) is_aloud: bool,
    /// No other voice may stand in, and the cache may not answer.
    pub(crate) is_strict: bool,
    /// For its own words, and the text that it is to speak.
    pub(crate) redactor: Redactor,
}

/// What only some vendors take.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    pub(crate) stability: Option<f64>,
    pub(crate) similarity: Option<f64>,
    pub(crate) style: Option<f64>,
    pub(crate) speaker_boost: Option<bool>,
}

impl VoiceRequest {
    pub(crate) fn new(voicing: Voicing, redactor: &Redactor) -> Result<Self, Fault> {
        let api_key = key(&voicing.api_key)?;
        let Voicing { stability, similarity, style, speaker_boost, .. } = voicing;
        let rate = if voicing.rate == 0 { NATURAL_RATE } else { voicing.rate };
        if !RATES.contains(&rate) {
            let message = format!("A rate of {rate} is out of range. Give 25 to 400 percent.");
            return Err(Reason::BadRequest.because(message));
        }
        check_fraction("stability", stability)?;
        check_fraction("similarity", similarity)?;
        check_fraction("style", style)?;
        let voice = name("voice", &voicing.voice)?;
        Ok(Self {
            provider: name("provider", &voicing.provider)?,
            model: name("model", &voicing.model)?,
            language: name("language", &voicing.language)?,
            text_language: vox_runtime::language_of(&voicing),
            rate,
            vibe: format!("{} {}", voicing.vibe, voicing.vibe_tags),
            variant: if voice.is_some() { 0 } else { voicing.variant },
            voice,
            tuning: Tuning { stability, similarity, style, speaker_boost },
            api_key,
            is_voice_required: voicing.voice_required,
            is_aloud: true,
            is_strict: voicing.strict,
            redactor: redactor.clone(),
        })
    }

    #[cfg(test)]
    pub(crate) fn of(voicing: Voicing) -> Self {
        Self::new(voicing, &Redactor::new([])).unwrap()
    }

    /// The same pace and mood from whichever voice speaks `language`. A key stays with the
    /// provider that it was meant for.
    pub(crate) fn for_stand_in(&self, language: Option<&str>) -> Self {
        let language = language.map(str::to_owned);
        Self { provider: None, model: None, voice: None, api_key: None, language, ..self.clone() }
    }

    /// The rate as a multiple of the natural pace.
    pub(crate) fn speed(&self) -> f64 {
        f64::from(self.rate) / f64::from(NATURAL_RATE)
    }

    /// The vibe, fit to be sent to a vendor.
    pub(crate) fn mood(&self) -> String {
        let mood = self.redactor.redact(&self.vibe).replace(char::is_control, " ");
        mood[..mood.floor_char_boundary(LONGEST_MOOD)].into()
    }

    /// The entry of `table` that the variant picks. Zero picks none.
    pub(crate) fn variant_in<'a, T>(&self, table: &'a [T]) -> Option<&'a T> {
        table.get((self.variant.checked_sub(1)? as usize).checked_rem(table.len())?)
    }
}

pub(crate) fn check_label(field: &str, label: &str) -> Result<(), Fault> {
    if label.len() <= LONGEST_LABEL {
        return Ok(());
    }
    Err(Reason::BadRequest
        .because(format!("`{field}` is over the limit of 1,024 bytes. Give a shorter one.")))
}

fn name(field: &str, typed: &str) -> Result<Option<String>, Fault> {
    check_label(field, typed)?;
    Ok(Some(typed.trim().to_owned()).filter(|name| !name.is_empty()))
}

fn key(typed: &str) -> Result<Option<Secret>, Fault> {
    let typed = typed.trim();
    if typed.len() > LONGEST_KEY || typed.contains(char::is_control) {
        return Err(Reason::BadRequest.because(
            "The key for this call holds a control character or a line break, or is over the \
             limit of 4,096 bytes. Give the key alone.",
        ));
    }
    Ok((!typed.is_empty()).then(|| Secret::new(typed)))
}

fn check_fraction(field: &str, value: Option<f64>) -> Result<(), Fault> {
    match value {
        Some(value) if !(0.0..=1.0).contains(&value) => Err(Reason::BadRequest
            .because(format!("A {field} of {value} is out of range. Give 0 to 1."))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_out_of_range_is_refused_by_name() {
        for (voicing, named) in [
            (Voicing { rate: 24, ..Voicing::default() }, "rate"),
            (Voicing { rate: 401, ..Voicing::default() }, "rate"),
            (Voicing { stability: Some(1.5), ..Voicing::default() }, "stability"),
            (Voicing { style: Some(f64::NAN), ..Voicing::default() }, "style"),
            (Voicing { voice: "v".repeat(1025), ..Voicing::default() }, "voice"),
        ] {
            let fault = VoiceRequest::new(voicing, &Redactor::new([])).unwrap_err();
            assert_eq!(fault.reason(), Reason::BadRequest);
            assert!(fault.to_string().contains(named), "{fault}");
        }
    }

    #[test]
    fn a_key_in_the_vibe_is_not_sent_as_a_mood() {
        let (api_key, vibe) = ("sloeberrykey".into(), "glad [sloeberrykey]".into());
        let wanted = VoiceRequest::of(Voicing { api_key, vibe, ..Voicing::default() });
        assert_eq!(wanted.mood().trim(), "glad [a secret]");
    }

    #[test]
    fn a_variant_wraps_round_and_yields_to_a_named_voice() {
        let pick = |variant, voice: &str| {
            let wanted =
                VoiceRequest::of(Voicing { variant, voice: voice.into(), ..Voicing::default() });
            wanted.variant_in(&['a', 'b']).copied()
        };
        assert_eq!([0, 1, 2, 3].map(|n| pick(n, "")), [None, Some('a'), Some('b'), Some('a')]);
        assert_eq!(pick(1, "john"), None);
    }
}
