//! The gRPC contracts, as generated code.

// The generator decides how a oneof is laid out.
#![allow(clippy::large_enum_variant)]

pub mod context;
mod event;
pub mod prompt;
pub mod time;

/// Every Vox descriptor with its comments, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// A package's messages, clients and servers, all under the package's own name.
macro_rules! package {
    ($name:ident, $path:tt, $($service:ident),*) => {
        // Each server has a `SERVICE_NAME`.
        #[allow(ambiguous_glob_reexports)]
        pub mod $name {
            pub use self::v1::{$($service::*,)* *};

            #[doc(hidden)]
            pub mod v1 {
                tonic::include_proto!($path);
            }
        }
    };
}

package! { conversation, "vox.conversation.v1", call_service_client, call_service_server,
command_service_client, command_service_server,
context_service_client, context_service_server,
conversation_service_client, conversation_service_server,
inbox_service_client, inbox_service_server,
listening_service_client, listening_service_server,
phone_service_client, phone_service_server }
package! { launcher, "vox.launcher.v1", launcher_service_client, launcher_service_server }
package! { playback, "vox.playback.v1", desktop_service_client, desktop_service_server,
playback_service_client, playback_service_server }
package! { programs, "vox.programs.v1", programs_service_client, programs_service_server }
package! { runtime, "vox.runtime.v1", runtime_service_client, runtime_service_server }
package! { synth, "vox.synth.v1", synth_service_client, synth_service_server }
