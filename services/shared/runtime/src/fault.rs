//! The one error that crosses between processes and reaches people.

use std::collections::HashMap;
use std::io::ErrorKind;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};
use vox_proto::runtime::Failure;

use crate::Reason;

const DOMAIN: &str = "vox";
/// It travels in a header, twice, and may quote input of any length.
const LONGEST_MESSAGE: usize = 1500;

/// A stable reason, and a sentence that says what to do. It never holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    reason: Reason,
    message: String,
}

impl Reason {
    /// A fault for this reason. `message` is a whole sentence that says what to do.
    pub fn because(self, message: impl Into<String>) -> Fault {
        let mut message =
            vox_redact::redact_message(&message.into()).replace(vox_redact::is_control, " ");
        if message.len() > LONGEST_MESSAGE {
            // The advice is at the end, so the middle goes.
            let half = LONGEST_MESSAGE / 2;
            let middle =
                message.floor_char_boundary(half)..message.ceil_char_boundary(message.len() - half);
            message.replace_range(middle, "…");
        }
        Fault { reason: self, message }
    }
}

impl Fault {
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// Both playback's check and a listener that has heard nothing come to this.
    pub fn silent_microphone() -> Self {
        let permission = match std::env::consts::OS {
            "macos" => " Allow it in System Settings > Privacy & Security > Microphone.",
            "windows" => " Allow it in Settings > Privacy > Microphone.",
            _ => "",
        };
        Reason::MicrophoneSilent.because(format!(
            "The microphone gives only zeros. Unmute it, or choose another from `vox devices`.\
             {permission} A headset with a noise gate does this until you speak."
        ))
    }
}

impl From<Fault> for Status {
    fn from(fault: Fault) -> Self {
        let details = ErrorDetails::with_error_info(fault.reason.name(), DOMAIN, HashMap::new());
        Self::with_error_details(fault.reason.code(), fault.message, details)
    }
}

impl From<Status> for Fault {
    fn from(status: Status) -> Self {
        let message = status.message();
        if let Some(info) = status.get_details_error_info() {
            return Reason::named(&info.reason).unwrap_or(Reason::Internal).because(message);
        }
        let bad_request = || Reason::BadRequest.because(format!("{message}. Check the request."));
        // With no reason attached, it came from the gRPC library and not from a service.
        match status.code() {
            Code::Unimplemented => unknown_method(),
            Code::OutOfRange | Code::ResourceExhausted => too_large(),
            Code::InvalidArgument | Code::NotFound => bad_request(),
            Code::Internal if message.contains("decode") => bad_request(),
            _ => Reason::ServiceUnavailable
                .because(format!("A call broke off ({message}). Run `vox doctor`.")),
        }
    }
}

pub(crate) fn unknown_method() -> Fault {
    Reason::UnknownMethod.because(
        "The service does not have that call. Check its name, and that `vox` and `voxd` are one release.",
    )
}

pub(crate) fn too_large() -> Fault {
    Reason::MessageTooLarge
        .because("The message is over the limit of 4 MiB a gRPC message. Send less at a time.")
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self { reason: fault.reason.name().into(), message: fault.message }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Reason::named(&failure.reason).unwrap_or(Reason::Internal).because(failure.message)
    }
}

/// File errors come through `fs_err`, so they name their file.
impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        let advice = match error.kind() {
            ErrorKind::Other => "",
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => " Free some space on that disk.",
            ErrorKind::ReadOnlyFilesystem => {
                " Use a place that can be written. VOX_HOME moves Vox's own files."
            }
            _ => " Check the path, its permissions and the free space.",
        };
        Reason::Storage.because(format!("{error}.{advice}"))
    }
}

impl From<vox_settings::Error> for Fault {
    fn from(error: vox_settings::Error) -> Self {
        use vox_settings::Error;
        match error {
            Error::Unknown(message) => Reason::UnknownSetting.because(message),
            Error::BadValue(message) => Reason::BadSetting.because(message),
            Error::WrongPlace(message) => Reason::WrongPlace.because(message),
            Error::File(error) => error.into(),
        }
    }
}

impl From<vox_platform::manager::Error> for Fault {
    fn from(error: vox_platform::manager::Error) -> Self {
        Reason::InstallFailed.because(error.to_string())
    }
}

impl From<tokio::task::JoinError> for Fault {
    fn from(error: tokio::task::JoinError) -> Self {
        Reason::Internal
            .because(format!("A task broke ({error}). Try again, and report it if it recurs."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_crosses_the_wire_whole() {
        let fault = Reason::NoSpeaker.because("Plug one in.");
        let status = Status::from(fault.clone());
        assert_eq!(status.code(), Code::Unavailable);
        assert_eq!(Fault::from(status), fault);
    }

    #[test]
    fn a_message_that_quotes_long_input_keeps_its_advice() {
        let fault =
            Reason::UnknownVoice.because(format!("No voice {}. Pick another.", "é ".repeat(9000)));
        assert!(fault.message.len() <= LONGEST_MESSAGE + 3);
        assert!(fault.message.ends_with("Pick another."));
    }

    #[test]
    fn a_message_never_holds_a_secret() {
        let fault = Reason::BadRequest.because("Cannot use password=correct-horse-42 here.");
        assert!(!fault.to_string().contains("horse"));
    }
}
