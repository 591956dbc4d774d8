//! The stable reasons, each with its gRPC code. A released name never changes.

use tonic::Code;

macro_rules! reasons {
    ($($variant:ident = $name:literal, $code:ident;)*) => {
        /// Why something failed or was dropped, for programs to branch on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Reason { $($variant),* }

        impl Reason {
            const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name on the wire and in JSON.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub(crate) fn code(self) -> Code {
                match self { $(Self::$variant => Code::$code),* }
            }
        }
    };
}

reasons! {
    // Any call.
    BadToken = "BAD_TOKEN", Unauthenticated;
    NotTheUser = "NOT_THE_USER", PermissionDenied;
    MissingScope = "MISSING_SCOPE", PermissionDenied;
    BadRequest = "BAD_REQUEST", InvalidArgument;
    UnknownMethod = "UNKNOWN_METHOD", Unimplemented;
    MessageTooLarge = "MESSAGE_TOO_LARGE", ResourceExhausted;
    DeadlineExceeded = "DEADLINE_EXCEEDED", DeadlineExceeded;
    ServiceUnavailable = "SERVICE_UNAVAILABLE", Unavailable;
    ShuttingDown = "SHUTTING_DOWN", Unavailable;
    AlreadyRunning = "ALREADY_RUNNING", AlreadyExists;
    BadAddress = "BAD_ADDRESS", InvalidArgument;
    Storage = "STORAGE", FailedPrecondition;
    Internal = "INTERNAL", Internal;

    // Between machines.
    PortTaken = "PORT_TAKEN", AlreadyExists;
    BadCertificate = "BAD_CERTIFICATE", InvalidArgument;
    CertificateChanged = "CERTIFICATE_CHANGED", Unauthenticated;
    VersionMismatch = "VERSION_MISMATCH", FailedPrecondition;
    LinkFailed = "LINK_FAILED", Unavailable;
    UnknownBox = "UNKNOWN_BOX", NotFound;

    // Settings and repos.
    UnknownSetting = "UNKNOWN_SETTING", InvalidArgument;
    BadSetting = "BAD_SETTING", InvalidArgument;
    WrongPlace = "WRONG_PLACE", FailedPrecondition;
    Muted = "MUTED", FailedPrecondition;
    Held = "HELD", FailedPrecondition;
    NotARepo = "NOT_A_REPO", FailedPrecondition;

    // synth.
    TextTooLong = "TEXT_TOO_LONG", InvalidArgument;
    NothingToSay = "NOTHING_TO_SAY", InvalidArgument;
    UnknownProvider = "UNKNOWN_PROVIDER", NotFound;
    UnknownVoice = "UNKNOWN_VOICE", NotFound;
    UnknownModel = "UNKNOWN_MODEL", NotFound;
    ProviderUnavailable = "PROVIDER_UNAVAILABLE", FailedPrecondition;
    ModelMissing = "MODEL_MISSING", FailedPrecondition;
    ModelDamaged = "MODEL_DAMAGED", DataLoss;
    DownloadFailed = "DOWNLOAD_FAILED", Unavailable;
    UnreadableScript = "UNREADABLE_SCRIPT", FailedPrecondition;
    NoNeuralVoice = "NO_NEURAL_VOICE", FailedPrecondition;
    VoiceTooSlow = "VOICE_TOO_SLOW", FailedPrecondition;
    SynthesisFailed = "SYNTHESIS_FAILED", Internal;

    // Vendors.
    NoKey = "NO_KEY", FailedPrecondition;
    BadKey = "BAD_KEY", PermissionDenied;
    QuotaSpent = "QUOTA_SPENT", ResourceExhausted;
    ModelRetired = "MODEL_RETIRED", NotFound;
    RateLimited = "RATE_LIMITED", ResourceExhausted;
    VendorRefused = "VENDOR_REFUSED", FailedPrecondition;
    VendorUnavailable = "VENDOR_UNAVAILABLE", Unavailable;

    // Agent hosts and service managers.
    UnknownHost = "UNKNOWN_HOST", NotFound;
    HostUnsupported = "HOST_UNSUPPORTED", FailedPrecondition;
    InstallFailed = "INSTALL_FAILED", FailedPrecondition;

    // programs.
    BadName = "BAD_NAME", InvalidArgument;
    AmbiguousName = "AMBIGUOUS_NAME", InvalidArgument;
    UnknownAlbum = "UNKNOWN_ALBUM", NotFound;
    UnknownRecording = "UNKNOWN_RECORDING", NotFound;
    AlbumDamaged = "ALBUM_DAMAGED", DataLoss;
    AudioDamaged = "AUDIO_DAMAGED", DataLoss;
    TransferDamaged = "TRANSFER_DAMAGED", DataLoss;
    AlreadyExists = "ALREADY_EXISTS", AlreadyExists;
    InUse = "IN_USE", FailedPrecondition;
    NotPlaying = "NOT_PLAYING", FailedPrecondition;
    AlreadySo = "ALREADY_SO", FailedPrecondition;
    NoSuchPart = "NO_SUCH_PART", FailedPrecondition;
    PromptRefused = "PROMPT_REFUSED", InvalidArgument;
    DailyCap = "DAILY_CAP", ResourceExhausted;

    // launcher.
    UnknownAgent = "UNKNOWN_AGENT", NotFound;
    UnknownProfile = "UNKNOWN_PROFILE", NotFound;
    UnknownSession = "UNKNOWN_SESSION", NotFound;
    ProfileUnsupported = "PROFILE_UNSUPPORTED", FailedPrecondition;
    OutsideRoots = "OUTSIDE_ROOTS", PermissionDenied;
    WorktreeFailed = "WORKTREE_FAILED", FailedPrecondition;
    TooManyAgents = "TOO_MANY_AGENTS", ResourceExhausted;
    NotInstalled = "NOT_INSTALLED", FailedPrecondition;
    TerminalFailed = "TERMINAL_FAILED", FailedPrecondition;
    AgentNotReady = "AGENT_NOT_READY", FailedPrecondition;
    AgentLoggedOut = "AGENT_LOGGED_OUT", FailedPrecondition;
    AgentEnded = "AGENT_ENDED", FailedPrecondition;

    // Listening.
    NoMicrophone = "NO_MICROPHONE", Unavailable;
    MicrophoneSilent = "MICROPHONE_SILENT", FailedPrecondition;
    MicrophoneLost = "MICROPHONE_LOST", Unavailable;
    MicrophoneBusy = "MICROPHONE_BUSY", FailedPrecondition;
    NothingHeard = "NOTHING_HEARD", NotFound;
    NotACommand = "NOT_A_COMMAND", InvalidArgument;
    NoKeyboard = "NO_KEYBOARD", FailedPrecondition;
    NotAudio = "NOT_AUDIO", InvalidArgument;
    RecognitionFailed = "RECOGNITION_FAILED", Internal;
    NeedsTerminal = "NEEDS_TERMINAL", FailedPrecondition;
    NoPane = "NO_PANE", FailedPrecondition;
    NobodyWaiting = "NOBODY_WAITING", FailedPrecondition;
    NotShared = "NOT_SHARED", PermissionDenied;

    // Calls.
    CallInProgress = "CALL_IN_PROGRESS", AlreadyExists;
    NoCall = "NO_CALL", NotFound;
    CallAgentFailed = "CALL_AGENT_FAILED", Unavailable;
    UnknownTool = "UNKNOWN_TOOL", NotFound;

    // The desktop and the phone.
    InMeeting = "IN_MEETING", Aborted;
    NoBanners = "NO_BANNERS", FailedPrecondition;
    NoPhone = "NO_PHONE", FailedPrecondition;
    PhoneFailed = "PHONE_FAILED", Unavailable;
    AlertFailed = "ALERT_FAILED", Unavailable;

    // playback.
    NoSpeaker = "NO_SPEAKER", Unavailable;
    QueueFull = "QUEUE_FULL", ResourceExhausted;
    Starved = "STARVED", DeadlineExceeded;
    NothingToRepeat = "NOTHING_TO_REPEAT", NotFound;
    Hushed = "HUSHED", Cancelled;
    Cancelled = "CANCELLED", Cancelled;
    Superseded = "SUPERSEDED", Aborted;
    Stale = "STALE", Aborted;
}

impl Reason {
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|reason| reason.name() == name)
    }
}
