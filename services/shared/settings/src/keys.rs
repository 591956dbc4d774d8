//! The registry: every setting is declared here and nowhere else.
//!
//! A cloned repo is not trusted, so only what chooses how Vox sounds may be stored in one.

use crate::Kind::{
    Folder, Folders, Id, Language, Name, Number, Region, Secret, ServiceAddress, Tags, Text,
    Variables, WebAddress, Words, YesNo,
};
use crate::setting::{choice, registry};
use crate::{Error, Hours, Kind, Setting, did_you_mean};

choice! {
    /// How much an agent session is heard from.
    Notify { Normal = "y", Continuous = "c", Off = "n" }
}
choice! {
    /// Which finished turns are spoken.
    Trigger { All = "all", QuestionsOnly = "questions-only" }
}
choice! {
    /// Who words a finished turn's summary.
    Summary { Local = "local", Agent = "agent" }
}
choice! {
    /// Who sets the mood.
    VibeMode { Auto = "auto", Manual = "manual", Off = "off" }
}
choice! {
    /// When an output gets silence first, to wake up in.
    LeadIn { Auto = "auto", Always = "always", Never = "never" }
}
choice! {
    /// Who turns speech into text.
    Recognizer { Local = "local", ElevenLabs = "elevenlabs", ElevenLabsRealtime = "elevenlabs-realtime", OpenAi = "openai" }
}
choice! {
    /// Who takes the turns in a call.
    CallEngine { Local = "local", ElevenLabs = "elevenlabs", OpenAiLive = "openai-live" }
}
choice! {
    /// The program that does a call's thinking.
    CallAgent { Auto = "auto", Pi = "pi", Claude = "claude", None = "none" }
}
choice! {
    /// When a need goes to the phone.
    PhoneWhen { Away = "away", Always = "always", Never = "never" }
}
choice! {
    /// When the user's own players are paused.
    PausePlayers { Listening = "listening", Speaking = "speaking", Never = "never" }
}
choice! {
    /// How much goes into the log.
    LogLevel { Info = "info", Debug = "debug" }
}

// KEY: type = name, kind, default, places, effect, variable, help
registry! {
    NOTIFY: Notify = "notify", Notify::KIND, "y", [Repo, User, Session], Live, None,
        "y speaks when an agent needs you or is done, c adds a running commentary, n is silence.";
    SPEAK: bool = "speak", YesNo, "y", [Repo, User, Session], Live, None,
        "n plays chimes in place of an agent's words.";
    TRIGGER: Trigger = "trigger", Trigger::KIND, "all", [Repo, User], Live, None,
        "questions-only keeps quiet about finished turns that ask for nothing.";
    SUMMARY: Summary = "summary", Summary::KIND, "local", [Repo, User], Live, None,
        "local reads the reply's opening. agent asks for a spoken summary, which costs a model turn.";
    MAX_CHARS: u32 = "max_chars", Number(20, 2000), "200", [Repo, User], Live, None,
        "How much is read of one reply, in characters. Bad news may add 300.";
    MIN_TURN_SECONDS: u32 = "min_turn_seconds", Number(0, 86_400), "0", [Repo, User], Live, None,
        "A quicker turn ends in silence, unless it asks for something.";
    REMINDERS: bool = "reminders", YesNo, "y", [User], Live, None,
        "A need that nobody has answered is brought up again, a few times at most.";
    QUIET_HOURS: Option<Hours> = "quiet_hours", Kind::Hours, "", [User], Live, None,
        "Notices are held between these local times, such as 22:00-07:00.";
    EVERY_REPO: bool = "every_repo", YesNo, "n", [User], Live, None,
        "Agents speak everywhere but in repos that were disabled. `vox enable --global` sets it.";
    MUTE: bool = "mute", YesNo, "n", [], Live, Some("VOX_MUTE"),
        "Silences one shell, and the agents started from it.";

    PRESENCE_PANE: bool = "presence.pane", YesNo, "y", [User], Live, None,
        "y says nothing of a session whose tmux pane you are looking at.";
    PRESENCE_MEETING: bool = "presence.meeting", YesNo, "y", [User], Live, None,
        "y makes no sound while another program records from a microphone.";
    PRESENCE_IGNORE: Option<String> = "presence.ignore", Name, "", [User], Live, None,
        "Programs whose recording is no meeting, as `vox status` names them, with commas between.";
    PRESENCE_DO_NOT_DISTURB: bool = "presence.do_not_disturb", YesNo, "y", [User], Live, None,
        "y holds everything while your desktop is in do-not-disturb.";
    PRESENCE_AWAY: bool = "presence.away", YesNo, "y", [User], Live, None,
        "y takes you for away while the screen is locked or idle.";
    PRESENCE_IDLE_SECONDS: u32 = "presence.idle_seconds", Number(1, 86_400), "300", [User], Live, None,
        "With no key or mouse for this long, you are away.";
    PRESENCE_WAIT_SECONDS: u32 = "presence.wait_seconds", Number(0, 3600), "30", [User], Live, None,
        "How long a need stays unanswered before it is said in spite of your looking, or goes to the phone.";
    BANNERS: bool = "banners", YesNo, "y", [User], Live, None,
        "y shows each need on your desktop, with buttons to answer it.";
    PHONE_WHEN: PhoneWhen = "phone.when", PhoneWhen::KIND, "away", [User], Live, None,
        "When a need goes to a paired phone, and to `alert.command`.";
    ALERT_COMMAND: Option<String> = "alert.command", Text, "", [User], Live, None,
        "A shell command that is given each such need as JSON on stdin.";
    PAUSE_PLAYERS: PausePlayers = "pause_players", PausePlayers::KIND, "listening", [User], Live, None,
        "When your own music is paused: listening is for the microphone and calls, and speaking adds notices.";

    VIBE: Option<String> = "vibe", Text, "", [Local, Session], Live, None,
        "The mood that colours the voice, in a word or two.";
    VIBE_TAGS: Option<String> = "vibe_tags", Tags, "", [Local, Session], Live, None,
        "Expressive tags such as `[warm]`, for models that take them.";
    VIBE_MODE: VibeMode = "vibe_mode", VibeMode::KIND, "auto", [Local, User, Session], Live, None,
        "auto nudges the agent to keep the mood current, manual pins it, off leaves the voice plain.";

    PROVIDER: String = "provider", Name, "local", [Repo, User, Session], Live, Some("TTS_PROVIDER"),
        "Who makes the speech.";
    MODEL: Option<String> = "model", Name, "", [Repo, User, Session], Live, Some("TTS_MODEL"),
        "The provider's model, where it has several.";
    VOICE: Option<String> = "voice", Name, "", [Repo, User, Session], Live, Some("VOX_VOICE"),
        "One of the provider's voices.";
    RATE: u32 = "rate", Number(25, 400), "100", [User, Repo], Live, Some("VOX_RATE"),
        "Speaking rate, in percent of the voice's natural pace.";

    ELEVENLABS_API_KEY: Option<String> = "elevenlabs.api_key", Secret, "", [Keys], Live, Some("ELEVENLABS_API_KEY"),
        "Your ElevenLabs key.";
    ELEVENLABS_BASE_URL: String = "elevenlabs.base_url", WebAddress, "https://api.elevenlabs.io", [User, Keys], Live, Some("ELEVENLABS_BASE_URL"),
        "Where ElevenLabs is, such as one of its regional addresses.";
    OPENAI_API_KEY: Option<String> = "openai.api_key", Secret, "", [Keys], Live, Some("OPENAI_API_KEY"),
        "Your OpenAI key, or a compatible server's.";
    OPENAI_BASE_URL: String = "openai.base_url", WebAddress, "https://api.openai.com/v1", [User, Keys], Live, Some("OPENAI_BASE_URL"),
        "Where OpenAI is, or a compatible server such as http://localhost:8880/v1.";
    AWS_ACCESS_KEY_ID: Option<String> = "aws.access_key_id", Secret, "", [Keys], Live, Some("AWS_ACCESS_KEY_ID"),
        "The id of your AWS key, for Polly.";
    AWS_SECRET_ACCESS_KEY: Option<String> = "aws.secret_access_key", Secret, "", [Keys], Live, Some("AWS_SECRET_ACCESS_KEY"),
        "The secret part of that key.";
    AWS_SESSION_TOKEN: Option<String> = "aws.session_token", Secret, "", [Keys], Live, Some("AWS_SESSION_TOKEN"),
        "What goes with a temporary AWS key.";
    AWS_PROFILE: String = "aws.profile", Name, "default", [Keys, User], Live, Some("AWS_PROFILE"),
        "The AWS profile that gives Polly its key and region, where they are not set here.";
    AWS_REGION: Option<String> = "aws.region", Region, "", [Keys, User], Live, Some("AWS_DEFAULT_REGION"),
        "Polly's region. Unset is the profile's, or else us-east-1.";
    AWS_INSTANCE_METADATA: bool = "aws.instance_metadata", YesNo, "n", [User], Live, None,
        "y lets Polly ask an EC2 instance's metadata service for a key when it has no other.";
    POLLY_BASE_URL: Option<String> = "polly.base_url", WebAddress, "", [User, Keys], Live, Some("AWS_ENDPOINT_URL_POLLY"),
        "Where Polly is. Unset is the region's own address.";

    DEVICE: Option<String> = "device", Name, "", [User], Live, None,
        "The output, by an id or name from `vox devices`. Unset follows the system's default.";
    VOLUME: u32 = "volume", Number(0, 100), "100", [User], Live, None,
        "Loudness of everything that Vox plays, in percent.";
    LEAD_IN: LeadIn = "lead_in", LeadIn::KIND, "auto", [User], Live, None,
        "Half a second of lead-in after a 2 s rest. auto gives it to Bluetooth outputs only.";
    BUFFER_FRAMES: u32 = "buffer_frames", Number(240, 9600), "1440", [User], Live, None,
        "The device buffer. Smaller answers sooner and breaks up more on a busy machine.";

    MICROPHONE: Option<String> = "microphone", Name, "", [User], Live, None,
        "The input, by an id or name from `vox devices`. Unset follows the system's default.";
    LISTEN_PROVIDER: Recognizer = "listen.provider", Recognizer::KIND, "local", [User], Live, None,
        "Who turns your speech into text. Any but local is sent your audio.";
    LISTEN_MODEL: Option<String> = "listen.model", Id, "", [User], Live, None,
        "That provider's model. Unset is its usual one.";
    LISTEN_LANGUAGE: String = "listen.language", Language, "en", [User], Live, None,
        "The language that you speak, as a two-letter code.";
    LISTEN_VOCABULARY: Option<String> = "listen.vocabulary", Words, "", [User], Live, None,
        "Names and terms that recognition should expect, with commas between.";
    LISTEN_PAUSE_MS: u32 = "listen.pause_ms", Number(200, 10_000), "1200", [User], Live, None,
        "How long you may pause to think before an utterance ends.";
    LISTEN_SECONDS: u32 = "listen.seconds", Number(1, 300), "10", [User], Live, None,
        "How long Vox listens for you to begin.";
    COMMAND_KEY: Option<String> = "listen.command_key", Name, "", [User], Live, None,
        "A key to hold while you say a command, such as F9 or ctrl+alt+Space. It needs X11 or Windows.";
    TYPE_KEY: Option<String> = "listen.type_key", Name, "", [User], Live, None,
        "A key to hold while you dictate into the focused program. It needs X11 or Windows.";
    VOICEPRINT_FOLDER: Option<String> = "voiceprint.model_dir", Folder, "", [User], Live, None,
        "A folder with your own export of CAM++, as campplus.onnx. Unset fetches the usual one.";
    ANSWER_BY_VOICE: bool = "answer_by_voice", YesNo, "n", [User], Live, None,
        "y listens for your answer after a permission request or a multiple-choice question.";
    HANDS_FREE: bool = "hands_free", YesNo, "n", [User], Live, None,
        "y listens after a turn ends, and makes what you say the next prompt.";

    CONTEXT_KEEP: bool = "context.keep", YesNo, "y", [User], Live, None,
        "n keeps no record of agent sessions for calls, and none of your spoken answers for `vox history`.";
    CONTEXT_DAYS: u32 = "context.days", Number(1, 365), "7", [User], Live, None,
        "How long that is kept.";
    CONTEXT_SHARE: bool = "context.share", YesNo, "n", [User], Live, None,
        "y lets one session, or a call that it starts, read another's.";

    CALL_ENGINE: CallEngine = "call.engine", CallEngine::KIND, "local", [User], Live, None,
        "Who listens, speaks and takes the turns in a call. Any but local is sent your audio.";
    CALL_AGENT: CallAgent = "call.agent", CallAgent::KIND, "auto", [User], Live, None,
        "The program that thinks and reads the code in a call. auto is whichever is installed.";
    CALL_AGENT_MODEL: Option<String> = "call.agent_model", Id, "", [User], Live, None,
        "That program's model. Unset is its own default.";
    CALL_MODEL: Option<String> = "call.model", Id, "", [User], Live, None,
        "A cloud engine's model. Unset is its usual one.";
    CALL_VOICE: Option<String> = "call.voice", Name, "", [User], Live, None,
        "A cloud engine's voice. Unset is its usual one.";
    CALL_PAUSE_MS: u32 = "call.pause_ms", Number(200, 10_000), "600", [User], Live, None,
        "The pause that ends your turn in a local call.";
    CALL_IDLE_SECONDS: u32 = "call.idle_seconds", Number(1, 3600), "120", [User], Live, None,
        "A call in which nobody speaks for this long hangs up.";
    CALL_DAYS: u32 = "call.days", Number(1, 3650), "30", [User], Live, None,
        "How long transcripts, notes and summaries of calls are kept.";
    CALL_WAKE_PHRASE: Option<String> = "call.wake_phrase", Words, "", [User], Live, None,
        "Words that start a command or a call. Setting them keeps the microphone open; they are recognized locally.";

    OUTPUT_DIR: Option<String> = "output_dir", Folder, "", [User], Restart, Some("VOX_OUTPUT_DIR"),
        "Where albums are kept. Unset is `vox` in your music folder.";
    TRACKS_PER_DAY: u32 = "tracks_per_day", Number(0, 10_000), "0", [User], Live, None,
        "The most tracks of music that are generated in a day. 0 is no cap.";

    LAUNCHER_ROOTS: Option<String> = "launcher.roots", Folders, "", [User], Live, None,
        "The folders under which agents may be launched, as full paths or from ~, with commas between.";
    LAUNCHER_MAX_AGENTS: u32 = "launcher.max_agents", Number(0, 100), "4", [User], Live, None,
        "How many launched agents may live at once.";
    AGENTS_PASS_ENV: Option<String> = "agents.pass_env", Variables, "", [User], Live, None,
        "More variables for launched agents, with commas between. Vox's own keys and tokens never pass.";

    CACHE_MB: u32 = "cache_mb", Number(0, 100_000), "200", [User], Live, None,
        "The size that the audio cache is kept under, in MiB. 0 turns it off.";
    MODEL_IDLE_SECONDS: u32 = "model_idle_seconds", Number(1, 604_800), "900", [User], Live, None,
        "A local voice or recognizer that has gone unused for this long gives its memory back.";
    LOG_LEVEL: LogLevel = "log_level", LogLevel::KIND, "info", [User], Live, None,
        "How much goes into the log. A running daemon learns of it from `vox log` or `vox config set`.";

    SYNTH_URL: Option<String> = "synth.url", ServiceAddress, "", [User], Live, Some("VOX_SYNTH_URL"),
        "Where synth is, if not on this home's own socket.";
    SYNTH_TOKEN: Option<String> = "synth.token", Secret, "", [User], Live, Some("VOX_SYNTH_TOKEN"),
        "The token for `synth.url`.";
    PLAYBACK_URL: Option<String> = "playback.url", ServiceAddress, "", [User], Live, Some("VOX_PLAYBACK_URL"),
        "Where playback is, if not on this home's own socket.";
    PLAYBACK_TOKEN: Option<String> = "playback.token", Secret, "", [User], Live, Some("VOX_PLAYBACK_TOKEN"),
        "The token for `playback.url`.";
    PROGRAMS_URL: Option<String> = "programs.url", ServiceAddress, "", [User], Live, Some("VOX_PROGRAMS_URL"),
        "Where programs is, if not on this home's own socket.";
    PROGRAMS_TOKEN: Option<String> = "programs.token", Secret, "", [User], Live, Some("VOX_PROGRAMS_TOKEN"),
        "The token for `programs.url`.";
    CONVERSATION_URL: Option<String> = "conversation.url", ServiceAddress, "", [User], Live, Some("VOX_CONVERSATION_URL"),
        "Where conversation is, if not on this home's own socket.";
    CONVERSATION_TOKEN: Option<String> = "conversation.token", Secret, "", [User], Live, Some("VOX_CONVERSATION_TOKEN"),
        "The token for `conversation.url`.";
    LAUNCHER_URL: Option<String> = "launcher.url", ServiceAddress, "", [User], Live, Some("VOX_LAUNCHER_URL"),
        "Where launcher is, if not on this home's own socket.";
    LAUNCHER_TOKEN: Option<String> = "launcher.token", Secret, "", [User], Live, Some("VOX_LAUNCHER_TOKEN"),
        "The token for `launcher.url`.";
}

/// The setting of this name or variable, or an error that offers the near ones.
pub fn find(name: &str) -> Result<&'static Setting, Error> {
    named(name).ok_or_else(|| {
        let hint = did_you_mean(name, ALL.iter().map(|setting| setting.name));
        Error::Unknown(format!("There is no setting {name:?}. {hint}"))
    })
}

/// Like [`find`], without the search for a near match, which is slow.
pub(crate) fn named(name: &str) -> Option<&'static Setting> {
    let typed = name.trim().to_lowercase().replace('-', "_");
    ALL.iter().copied().find(|it| it.name == typed || it.has_variable(&typed))
}

/// The variables that may hold a secret. A program that is not Vox must be started without them.
pub fn secret_variables() -> impl Iterator<Item = &'static str> {
    let secrets = ALL.iter().filter(|setting| setting.kind == Secret);
    secrets.filter_map(|setting| setting.variable).chain(["VOX_API_KEY", "VOXD_TOKEN"])
}

/// The providers that send words to a server, the best first. Each has a `NAME.base_url`.
pub fn vendors() -> impl Iterator<Item = &'static str> {
    ALL.iter().filter_map(|setting| setting.name.strip_suffix(".base_url"))
}

/// Fails if any declaration disagrees with the type that the code reads it as.
pub fn check() -> Result<(), String> {
    ALL.iter().try_for_each(|setting| setting.check())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Place;

    #[test]
    fn the_declarations_agree_with_the_code() {
        assert_eq!(check(), Ok(()));
    }

    #[test]
    fn no_address_or_secret_can_come_from_a_repo() {
        for setting in ALL.iter().filter(|s| s.is_private() || s.name.ends_with("url")) {
            let in_repo = |place| matches!(place, &Place::Repo | &Place::Local);
            assert!(!setting.places.iter().any(in_repo), "{}", setting.name);
        }
    }
}
